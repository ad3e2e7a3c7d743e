//! Adds what inline and module-level assembly made: pieces of other sections, and symbols of its own.

use limpid_ir::Invalid;
use object::elf;

use super::ObjectBuilder;
use super::functions::{Labels, PlacedFunction};
use super::sections::{Class, implied_by_name};
use crate::Machine;
use crate::image::{Binding, CodeRange, Definition, SectionId, SectionSpec};
use crate::{AsmBinding, AsmSection, AsmSymbol, AsmSymbolKind, AsmVisibility, FunctionCode};

impl ObjectBuilder<'_> {
    /// Adds the module's own assembly, whose bytes go in `.text`.
    pub fn add_module_assembly(&mut self, code: &FunctionCode) -> Result<(), Invalid> {
        let section = self.common_section(Class::Text);
        let offset = self.image.sections[section].align(code.align_log2, self.image.machine.trap_fill());
        self.image.sections[section].bytes.extend_from_slice(&code.bytes);
        let size = code.bytes.len() as u32;
        if self.options.assembly && size != 0 {
            let end = offset + u64::from(size);
            self.image.code_ranges.push(CodeRange { section, start: offset, end, cfi: None, handlers: None });
        }
        let start = self.image.label(section, offset);
        self.link(None, PlacedFunction { section, offset, start, size }, code)
    }

    pub(super) fn add_assembled(&mut self, code: &FunctionCode, labels: &mut Labels) -> Result<(), Invalid> {
        let mut places = Vec::new();
        for piece in &code.sections {
            let id = self.assembled_section(piece);
            let section = &mut self.image.sections[id];
            let offset = section.align(piece.align_log2, 0);
            if !section.holds_only_zeros() {
                section.bytes.extend_from_slice(&piece.bytes);
            } else if piece.relocs.is_empty() && piece.bytes.iter().all(|&byte| byte == 0) {
                section.grow_to(offset + piece.bytes.len() as u64, 0);
            } else {
                return Err(Invalid::new(format!("the section '{}' can hold only zeros", piece.name.escape_ascii())));
            }
            labels.sections.push(self.image.label(id, offset));
            places.push((id, offset));
        }
        for (piece, (section, offset)) in code.sections.iter().zip(places) {
            self.add_relocations(section, offset, &piece.relocs, code, labels);
        }
        code.symbols.iter().try_for_each(|symbol| self.add_assembled_symbol(symbol, code, labels))
    }

    fn assembled_section(&mut self, piece: &AsmSection) -> SectionId {
        if let (None, Some(&known)) = (piece.flags, self.assembled_sections.get(&piece.name)) {
            return known;
        }
        let implied = implied_by_name(&piece.name).unwrap_or(SectionSpec::UNLOADED);
        let spec = SectionSpec {
            kind: piece.kind.unwrap_or(implied.kind),
            flags: piece.flags.map_or(implied.flags, |flags| flags as u32 & !(elf::SHF_GROUP | elf::SHF_LINK_ORDER)),
            entry_size: piece.entry_size as u32,
            ..implied
        };
        let section = self.image.section(piece.name.clone(), spec);
        self.assembled_sections.insert(piece.name.clone(), section);
        section
    }

    fn add_assembled_symbol(&mut self, said: &AsmSymbol, code: &FunctionCode, labels: &Labels) -> Result<(), Invalid> {
        let id = self.symbol_named(code.name(said.name));
        if let Some((target, offset)) = said.value {
            let target = self.target_symbol(target, 0, code, labels);
            self.define(id, Definition::Alias(target, offset), self.image.symbols[id].size)?;
        }
        let symbol = &mut self.image.symbols[id];
        if let Some(binding) = said.binding {
            self.bound_by_assembly.insert(id);
            symbol.binding = match binding {
                AsmBinding::Local => Binding::Local,
                AsmBinding::Global => Binding::Global,
                AsmBinding::Weak => Binding::Weak,
            };
        } else if said.value.is_some() && symbol.binding == Binding::Global && !self.bound_by_assembly.contains(&id) {
            symbol.binding = Binding::Local;
        }
        symbol.visibility = said.visibility.map_or(symbol.visibility, |visibility| match visibility {
            AsmVisibility::Internal => elf::STV_INTERNAL,
            AsmVisibility::Hidden => elf::STV_HIDDEN,
            AsmVisibility::Protected => elf::STV_PROTECTED,
        });
        symbol.kind = said.kind.map_or(symbol.kind, |kind| match kind {
            AsmSymbolKind::Function => elf::STT_FUNC,
            AsmSymbolKind::Object => elf::STT_OBJECT,
            AsmSymbolKind::ThreadLocal => elf::STT_TLS,
            AsmSymbolKind::Indirect => elf::STT_GNU_IFUNC,
        });
        symbol.has_variant_pcs |= said.has_variant_pcs && self.image.machine == Machine::AArch64;
        symbol.size = said.size.unwrap_or(symbol.size);
        Ok(())
    }
}
