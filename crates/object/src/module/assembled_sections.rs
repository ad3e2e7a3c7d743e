//! Adds the pieces of sections that inline and module-level assembly made.

use limpid_ir::{ComdatId, ComdatKind, Invalid};
use rustc_hash::FxHashMap;

use super::ObjectBuilder;
use super::functions::{Labels, PlacedFunction};
use crate::format::SectionKind;
use crate::image::{
    Binding, CodeRange, Definition, Group, GroupId, RelocKind, Relocation, SectionFlags, SectionId, SectionSpec,
    Symbol, SymbolId,
};
use crate::{AsmGroup, AsmSection, FunctionCode};

/// What tells a section from others, for an assembler.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: Vec<u8>,
    group: Option<GroupId>,
    linked_to: Option<SymbolId>,
    unique: Option<u32>,
}

/// A piece on its way into its section.
struct Piece {
    section: SectionId,
    subsection: u32,
    /// A label at its start, which is defined when it has its place.
    start: SymbolId,
    align_log2: u8,
    relocations: Vec<Relocation>,
}

#[derive(Default)]
pub(super) struct AssembledSections<'m> {
    known: FxHashMap<Key, SectionId>,
    groups: FxHashMap<Vec<u8>, GroupId>,
    /// The module's comdats by name, once assembly has named a group.
    comdats: Option<FxHashMap<&'m [u8], ComdatId>>,
    /// Pieces of later subsections, which wait for the module's end.
    waiting: Vec<(Piece, Vec<u8>)>,
}

impl ObjectBuilder<'_> {
    /// Adds the module's own assembly, whose bytes go in `.text`.
    pub fn add_module_assembly(&mut self, code: &FunctionCode) -> Result<(), Invalid> {
        let section = self.common_section(SectionKind::Text);
        let offset = self.image.sections[section].align(code.align_log2, self.image.platform.arch.trap_fill());
        self.image.sections[section].bytes.extend_from_slice(&code.bytes);
        let size = code.bytes.len() as u32;
        if self.options.assembly && size != 0 {
            let end = offset + u64::from(size);
            self.image.code_ranges.push(CodeRange { section, start: offset, end, cfi: None, eh_info: None });
        }
        let start = self.image.label(section, offset);
        self.link(None, PlacedFunction { section, offset, start, size }, code)
    }

    /// `home` is the section of the code itself.
    pub(super) fn add_assembled(
        &mut self,
        code: &FunctionCode,
        home: SectionId,
        labels: &mut Labels,
    ) -> Result<(), Invalid> {
        labels.sections.extend(code.sections.iter().map(|_| self.image.symbols.push(Symbol::temporary())));
        let mut sections = Vec::new();
        for (asm, &start) in code.sections.iter().zip(&labels.sections) {
            let section = if asm.name.is_empty() { home } else { self.assembled_section(asm, home, code, labels) };
            sections.push(section);
            let relocations = asm.relocs.iter().map(|reloc| Relocation {
                offset: reloc.offset.into(),
                kind: reloc.kind,
                symbol: self.target_symbol(reloc.target, reloc.kind, code, labels),
                addend: reloc.addend,
            });
            let AsmSection { subsection, align_log2, .. } = *asm;
            let piece = Piece { section, subsection, start, align_log2, relocations: relocations.collect() };
            match subsection {
                0 => self.place_piece(piece, &asm.bytes)?,
                _ => self.assembled_sections.waiting.push((piece, asm.bytes.clone())),
            }
        }
        code.symbols.iter().try_for_each(|symbol| self.add_assembled_symbol(symbol, code, &sections, labels))
    }

    fn place_piece(&mut self, piece: Piece, bytes: &[u8]) -> Result<(), Invalid> {
        let section = &mut self.image.sections[piece.section];
        let offset = section.align(piece.align_log2, 0);
        if section.spec.has(SectionFlags::EXECUTE) {
            section.align_log2 = section.align_log2.max(self.image.platform.arch.min_instruction_size().ilog2() as u8);
        }
        if !section.is_zero_fill() {
            section.bytes.extend_from_slice(bytes);
        } else if piece.relocations.is_empty() && bytes.iter().all(|&byte| byte == 0) {
            section.grow_to(offset + bytes.len() as u64, 0);
        } else {
            return Err(self.invalid_section(piece.section, "can hold only zeros"));
        }
        section.relocations.extend(piece.relocations.iter().map(|it| Relocation { offset: offset + it.offset, ..*it }));
        self.image.symbols[piece.start].definition = Definition::At(piece.section, offset);
        Ok(())
    }

    pub(super) fn place_subsections(&mut self) -> Result<(), Invalid> {
        let mut waiting = std::mem::take(&mut self.assembled_sections.waiting);
        waiting.sort_by_key(|(piece, _)| piece.subsection);
        waiting.into_iter().try_for_each(|(piece, bytes)| self.place_piece(piece, &bytes))
    }

    fn assembled_section(
        &mut self,
        asm: &AsmSection,
        home: SectionId,
        code: &FunctionCode,
        labels: &Labels,
    ) -> SectionId {
        let group = asm.group.as_ref().and_then(|group| match group {
            AsmGroup::Named { signature, is_comdat } => Some(self.group_named(signature, *is_comdat)),
            AsmGroup::OfCode => self.image.sections[home].spec.group,
        });
        let linked_to = asm.linked_to.map(|target| self.target_symbol(target, RelocKind::None, code, labels));
        let key = Key { name: asm.name.clone(), group, linked_to, unique: asm.unique };
        let ty = asm.ty.unwrap_or(asm.implied().ty);
        let spec = SectionSpec { ty, flags: asm.all_flags(), entry_size: asm.entry_size as u32, group, linked_to };
        let section = match self.assembled_sections.known.get(&key) {
            Some(&known) if asm.flags.is_none() || asm.unique.is_some() => known,
            _ if asm.unique.is_some() => self.image.unique_section(asm.name.clone(), spec),
            _ => self.image.section(asm.name.clone(), spec),
        };
        self.assembled_sections.known.insert(key, section);
        section
    }

    /// The group with this signature, which may be a comdat of the module.
    fn group_named(&mut self, name: &[u8], is_comdat: bool) -> GroupId {
        if let Some(&group) = self.assembled_sections.groups.get(name) {
            return group;
        }
        let module = self.module;
        let by_name = || module.comdats.iter().map(|(id, comdat)| (module.text(comdat.name), id)).collect();
        let comdat = self.assembled_sections.comdats.get_or_insert_with(by_name).get(name).copied();
        let group = comdat.and_then(|id| self.groups[id].expand()).unwrap_or_else(|| {
            let signature =
                self.image.symbols.push(Symbol { binding: Binding::Local, ..Symbol::external(name.to_vec()) });
            let is_comdat = comdat.map_or(is_comdat, |id| module.comdats[id].kind != ComdatKind::NoDeduplicate);
            self.image.groups.push(Group { signature, is_comdat })
        });
        if let Some(id) = comdat {
            self.groups[id] = group.into();
        }
        self.assembled_sections.groups.insert(name.to_vec(), group);
        group
    }

    /// Once every symbol has its place: gives groups their signatures, and checks what sections are linked to.
    pub(super) fn settle_assembled_sections(&mut self) -> Result<(), Invalid> {
        for (name, group) in std::mem::take(&mut self.assembled_sections.groups) {
            let found = self.find_symbol(false, &name);
            let is_placed = |&id: &SymbolId| matches!(self.image.symbols[id].definition, Definition::At(..));
            if let Some(symbol) = found.filter(is_placed) {
                self.image.groups[group].signature = symbol;
            }
        }
        let is_lost = |symbol| !matches!(self.image.symbols[symbol].definition, Definition::At(..));
        match self.assembled_sections.known.iter().find(|(key, _)| key.linked_to.is_some_and(is_lost)) {
            Some((_, &section)) => Err(self.invalid_section(section, "is linked to a symbol that is in no section")),
            None => Ok(()),
        }
    }

    fn invalid_section(&self, section: SectionId, fault: &str) -> Invalid {
        let key = self.assembled_sections.known.iter().find(|entry| *entry.1 == section);
        let name = key.map_or(&[][..], |(key, _)| &key.name);
        Invalid::new(format!("the section '{}' {fault}", name.escape_ascii()))
    }
}
