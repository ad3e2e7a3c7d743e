//! Which section each function and variable goes in. The names and flags are those that `llc` chooses.

use limpid_ir::metadata::kinds;
use limpid_ir::{ComdatKind, Constants, GlobalId, Md};
use object::elf;

use super::large::{SHF_X86_64_LARGE, is_large};
use super::{ObjectBuilder, symbol_of};
use crate::constant::global_offset;
use crate::image::{Binding, Group, GroupId, SectionId, SectionSpec, Symbol};

/// What a piece of the program needs of its section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Text,
    ReadOnly,
    /// Read-only once the loader has filled in addresses.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
    ExceptionTable,
}

impl Class {
    pub const COUNT: usize = Self::ExceptionTable as usize + 1;

    pub fn section(self) -> (&'static str, SectionSpec) {
        match self {
            Self::Text => (".text", SectionSpec::TEXT),
            Self::ReadOnly => (".rodata", SectionSpec::READ_ONLY),
            Self::Relocated => (".data.rel.ro", SectionSpec::DATA),
            Self::Data => (".data", SectionSpec::DATA),
            Self::Zeros => (".bss", SectionSpec::ZEROS),
            Self::ThreadData => (".tdata", SectionSpec::DATA.plus(elf::SHF_TLS)),
            Self::ThreadZeros => (".tbss", SectionSpec::ZEROS.plus(elf::SHF_TLS)),
            Self::ExceptionTable => (".gcc_except_table", SectionSpec::READ_ONLY),
        }
    }

    /// The name of the section for large data of this class.
    fn large_stem(self) -> &'static str {
        match self {
            Self::ReadOnly => ".lrodata",
            Self::Relocated => ".ldata.rel.ro",
            Self::Data => ".ldata",
            Self::Zeros => ".lbss",
            _ => self.section().0,
        }
    }

    /// The attribute with which `#pragma clang section` moves variables of this class.
    fn pragma(self) -> Option<&'static str> {
        match self {
            Self::ReadOnly => Some("rodata-section"),
            Self::Relocated => Some("relro-section"),
            Self::Data => Some("data-section"),
            Self::Zeros => Some("bss-section"),
            _ => None,
        }
    }
}

/// The type and flags that ELF's conventions give a section of this name.
pub(crate) fn implied_by_name(name: &[u8]) -> Option<SectionSpec> {
    if name == b".init" || name == b".fini" {
        return Some(SectionSpec::TEXT);
    }
    let of_kind = |kind| SectionSpec { kind, ..SectionSpec::DATA };
    let table = [
        Class::Text.section(),
        Class::ReadOnly.section(),
        Class::Data.section(),
        Class::Zeros.section(),
        Class::ThreadData.section(),
        Class::ThreadZeros.section(),
        (".lbss", SectionSpec::ZEROS),
        Class::ExceptionTable.section(),
        (".eh_frame", SectionSpec::READ_ONLY),
        (".init_array", of_kind(elf::SHT_INIT_ARRAY)),
        (".fini_array", of_kind(elf::SHT_FINI_ARRAY)),
        (".preinit_array", of_kind(elf::SHT_PREINIT_ARRAY)),
        (".note.GNU-stack", SectionSpec::UNLOADED),
        (".note", SectionSpec { kind: elf::SHT_NOTE, ..SectionSpec::UNLOADED }),
    ];
    let names_it = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
    table.into_iter().find(|(stem, _)| names_it(stem)).map(|(_, spec)| spec)
}

impl<'m> ObjectBuilder<'m> {
    pub(super) fn common_section(&mut self, class: Class) -> SectionId {
        self.common_sections[class as usize].expand().unwrap_or_else(|| {
            let (name, spec) = class.section();
            let section = self.image.section(name.as_bytes(), spec);
            self.common_sections[class as usize] = section.into();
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
            let group = Group { signature, deduplicate: comdat.kind != ComdatKind::NoDeduplicate };
            self.groups[id] = self.image.groups.push(group).into();
        }
        self.groups[id].expand()
    }

    /// The section for a function or variable itself. A function's `!associated` comes with its body.
    pub(super) fn home_section(&mut self, id: GlobalId, class: Class, associated: Option<Md>) -> SectionId {
        let module = self.module;
        let (mut stem, mut spec) = class.section();
        let is_large = self.is_large(id);
        if is_large {
            stem = class.large_stem();
            spec.flags |= SHF_X86_64_LARGE;
        }
        let shared_spec = spec;
        spec.group = self.group_of(id);
        if self.retained[id] {
            spec.flags |= elf::SHF_GNU_RETAIN;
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
            if let ([], Some(pragma)) = (name, class.pragma()) {
                name = module.attributes.set(variable.attrs).string(pragma).unwrap_or_default();
            }
            self.apply_attachments(id, &mut spec);
        }
        if !name.is_empty() {
            if let Some(implied) = implied_by_name(name) {
                spec.kind = implied.kind;
                spec.flags |=
                    if implied.kind == elf::SHT_NOBITS || implied.has(elf::SHF_TLS) { implied.flags } else { 0 };
            }
            return self.image.section(name, spec);
        }
        let split = if class == Class::Text { self.options.function_sections } else { self.options.data_sections };
        if split || spec != shared_spec {
            self.image.own_section(stem, symbol_of(id), spec)
        } else if is_large {
            self.image.section(stem.as_bytes(), spec)
        } else {
            self.common_section(class)
        }
    }

    fn is_large(&self, id: GlobalId) -> bool {
        is_large(self.module, id, self.options.machine, self.options.large_data_threshold)
    }

    /// Links a section to the global that an `!associated` names. That may have been deleted.
    fn associate(&self, node: Md, spec: &mut SectionSpec) {
        let other = self.module.metadata.node(node).element(0).and_then(|node| node.as_value());
        match other.and_then(|constant| global_offset(Constants::of_module(self.module), constant)) {
            Some((global, _)) => spec.linked_to = Some(symbol_of(global)),
            None => spec.flags |= elf::SHF_LINK_ORDER,
        }
    }

    fn apply_attachments(&self, id: GlobalId, spec: &mut SectionSpec) {
        let module = self.module;
        for attachment in module.attachments_of(id) {
            if attachment.kind == kinds::ASSOCIATED {
                self.associate(attachment.node, spec);
            } else if module.metadata.kind_name(attachment.kind) == b"exclude" {
                spec.flags = elf::SHF_EXCLUDE;
            }
        }
    }

    /// Whether a variable may share a section with all others of its class.
    pub(super) fn is_ordinary(&self, id: GlobalId) -> bool {
        let (module, global) = (self.module, &self.module[id]);
        global.section.is_empty()
            && global.comdat.is_none()
            && !self.retained[id]
            && !self.is_large(id)
            && global.as_variable().is_some_and(|variable| module.attributes.set(variable.attrs).is_empty())
            && module.attachments_of(id).all(|attachment| attachment.kind != kinds::ASSOCIATED)
    }

    /// The section for something that belongs to a function, and must be dropped along with its code.
    pub(super) fn companion_section(&mut self, function: GlobalId, code: SectionId, class: Class) -> SectionId {
        if self.common_sections[Class::Text as usize] == code.into() {
            return self.common_section(class);
        }
        let (stem, spec) = class.section();
        let spec = SectionSpec { group: self.image.sections[code].spec.group, ..spec };
        self.image.own_section(stem, symbol_of(function), spec)
    }
}
