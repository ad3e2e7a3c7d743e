//! Which section each function and variable goes in.

use limpid_ir::metadata::kinds;
use limpid_ir::{ComdatKind, Constants, GlobalId, Md};

use super::large::is_large;
use super::{ObjectBuilder, symbol_of};
use crate::constant::global_offset;
use crate::format::SectionKind;
use crate::image::{Binding, Group, GroupId, SectionFlags, SectionId, SectionSpec, SectionType, Symbol};

/// The attribute with which `#pragma clang section` moves variables of this kind.
fn pragma_attribute(kind: SectionKind) -> Option<&'static str> {
    match kind {
        SectionKind::ReadOnly => Some("rodata-section"),
        SectionKind::ReadOnlyWithRel => Some("relro-section"),
        SectionKind::Data => Some("data-section"),
        SectionKind::Bss => Some("bss-section"),
        _ => None,
    }
}

impl<'m> ObjectBuilder<'m> {
    pub(super) fn common_section(&mut self, kind: SectionKind) -> SectionId {
        self.common_sections[kind as usize].expand().unwrap_or_else(|| {
            let (name, spec) = self.image.file_info().standard_section(kind);
            let section = self.image.section(name.as_bytes(), spec);
            self.common_sections[kind as usize] = section.into();
            section
        })
    }

    pub(super) fn group_of(&mut self, global: GlobalId) -> Option<GroupId> {
        let id = self.module[global].comdat?;
        if self.groups[id].is_none() {
            let comdat = &self.module.comdats[id];
            let name = self.module.text(comdat.name);
            let symbol = &self.image.symbols[symbol_of(global)];
            // The two mostly share their bytes, which then need not be read.
            let is_namesake = std::ptr::eq(&*symbol.name, name) || *symbol.name == *name;
            let signature = if symbol.binding != Binding::Temporary && is_namesake {
                symbol_of(global)
            } else {
                self.find_symbol(false, name).unwrap_or_else(|| {
                    self.image.symbols.push(Symbol { binding: Binding::Local, ..Symbol::external(name) })
                })
            };
            let group = Group { signature, is_comdat: comdat.kind != ComdatKind::NoDeduplicate };
            self.groups[id] = self.image.groups.push(group).into();
        }
        self.groups[id].expand()
    }

    /// The section for a function or variable itself. A function's `!associated` comes with its body.
    pub(super) fn section_for_global(&mut self, id: GlobalId, kind: SectionKind, associated: Option<Md>) -> SectionId {
        let module = self.module;
        let file_info = self.image.file_info();
        let is_large = self.is_large(id);
        let (prefix, mut spec) =
            if is_large { file_info.large_section(kind) } else { file_info.standard_section(kind) };
        let shared_flags = spec.flags;
        spec.group = self.group_of(id);
        if self.retained[id] {
            spec.flags |= SectionFlags::RETAIN;
        }
        if let Some(node) = associated {
            self.associate(node, &mut spec);
        }
        let mut name = module.text(module[id].section);
        if let Some(function) = module[id].as_function() {
            // `#pragma clang section text`, as clang 18 and earlier write it.
            name = module.attributes.list(function.attrs).function().string("implicit-section-name").unwrap_or(name);
        }
        if let Some(variable) = module[id].as_variable() {
            if let ([], Some(pragma)) = (name, pragma_attribute(kind)) {
                name = module.attributes.set(variable.attrs).string(pragma).unwrap_or_default();
            }
            self.apply_attachments(id, &mut spec);
        }
        if !name.is_empty() {
            if let Some(implied) = file_info.implied_by_name(name) {
                spec.ty = implied.ty;
                if implied.ty == SectionType::ZeroFill || implied.has(SectionFlags::THREAD_LOCAL) {
                    spec.flags |= implied.flags;
                }
            }
            return self.image.section(name, spec);
        }
        let split = if kind == SectionKind::Text { self.options.function_sections } else { self.options.data_sections };
        if split || spec.group.is_some() || spec.linked_to.is_some() || spec.flags != shared_flags {
            self.image.own_section(prefix, symbol_of(id), spec)
        } else if is_large {
            self.image.section(prefix.as_bytes(), spec)
        } else {
            self.common_section(kind)
        }
    }

    #[inline(always)]
    fn is_large(&self, id: GlobalId) -> bool {
        is_large(self.module, id, self.options.platform.arch, self.options.large_data_threshold)
    }

    /// Links a section to the global that an `!associated` names. That may have been deleted.
    fn associate(&self, node: Md, spec: &mut SectionSpec) {
        let other = self.module.metadata.node(node).element(0).and_then(|node| node.as_value());
        match other.and_then(|constant| global_offset(Constants::of_module(self.module), constant)) {
            Some((global, _)) => spec.linked_to = Some(symbol_of(global)),
            None => spec.flags |= SectionFlags::LINK_ORDER,
        }
    }

    fn apply_attachments(&self, id: GlobalId, spec: &mut SectionSpec) {
        let module = self.module;
        for attachment in module.attachments_of(id) {
            if attachment.kind == kinds::ASSOCIATED {
                self.associate(attachment.node, spec);
            } else if module.metadata.kind_name(attachment.kind) == b"exclude" {
                spec.flags = SectionFlags::EXCLUDE;
            }
        }
    }

    /// Whether a variable may share a section with all others of its kind.
    pub(super) fn is_ordinary(&self, id: GlobalId) -> bool {
        let module = self.module;
        let global = &self.module[id];
        global.section.is_empty()
            && global.comdat.is_none()
            && !self.retained[id]
            && !self.is_large(id)
            && global.as_variable().is_some_and(|variable| module.attributes.set(variable.attrs).is_empty())
            && module.attachments_of(id).all(|attachment| attachment.kind != kinds::ASSOCIATED)
    }

    /// The section for something that belongs to a function, and must be dropped along with its code.
    pub(super) fn companion_section(&mut self, function: GlobalId, code: SectionId, kind: SectionKind) -> SectionId {
        if self.common_sections[SectionKind::Text as usize] == code.into() {
            return self.common_section(kind);
        }
        let (prefix, spec) = self.image.file_info().standard_section(kind);
        let spec = SectionSpec { group: self.image.sections[code].spec.group, ..spec };
        self.image.own_section(prefix, symbol_of(function), spec)
    }
}
