//! The symbol table: which symbols are in it, their numbers, and what each relocation names.
//!
//! Locals come first, as ELF demands. Undefined and temporary symbols are left out unless something needs them.

use cranelift_entity::SecondaryMap;
use limpid_platform::Arch;
use object::{LittleEndian as LE, U16, U32, U64, elf};

use super::attributes::{symbol_info, visibility};
use super::strings::Strings;
use crate::image::{Binding, Definition, Image, Relocation, SectionFlags, SectionId, SymbolId, SymbolType};

/// Marks, before they are numbered, the symbols that something needs.
const NEEDED: u32 = u32::MAX;

/// A symbol's `st_shndx`.
#[derive(Clone, Copy)]
enum SectionIndex {
    Ordinary(u32),
    Reserved(u16),
}

#[derive(Default)]
pub(super) struct SymbolTable {
    pub entries: Vec<elf::Sym64<LE>>,
    /// `.symtab_shndx`. Empty unless some section's number does not fit in a symbol.
    pub extended_indices: Vec<U32<LE>>,
    pub first_global: u32,
    pub uses_gnu_extension: bool,
    of_symbol: SecondaryMap<SymbolId, u32>,
    of_section: SecondaryMap<SectionId, u32>,
}

impl SymbolTable {
    pub fn new<'a>(
        image: &'a Image,
        section_indices: &SecondaryMap<SectionId, u32>,
        strings: &mut Strings<'a>,
    ) -> Self {
        let mut table = Self::default();
        table.of_symbol.resize(image.symbols.len());
        table.of_section.resize(image.sections.len());
        for relocation in image.sections.values().flat_map(|section| &section.relocations) {
            match section_relative(image, relocation) {
                Some((section, _)) => table.of_section[section] = NEEDED,
                None => table.of_symbol[relocation.symbol] = NEEDED,
            }
        }
        // A signature that names nothing else is defined in its group's own section.
        let mut signature_sections = SecondaryMap::<SymbolId, u32>::new();
        for (index, group) in (1..).zip(image.groups.values()) {
            table.of_symbol[group.signature] = NEEDED;
            if image.symbols[group.signature].is_local() {
                signature_sections[group.signature] = index;
            }
        }

        table.entries.reserve(image.symbols.len() + 2);
        table.push(0, 0, SectionIndex::Reserved(elf::SHN_UNDEF), 0);
        if !image.source_name.is_empty() {
            table.push(strings.add(image.source_name), elf::STT_FILE, SectionIndex::Reserved(elf::SHN_ABS), 0);
        }
        let mapping_symbol = (image.platform.arch == Arch::AArch64).then(|| strings.add(b"$x"));
        for (id, section) in &image.sections {
            let shndx = SectionIndex::Ordinary(section_indices[id]);
            if table.of_section[id] == NEEDED {
                table.of_section[id] = table.push(0, elf::STT_SECTION, shndx, 0);
            }
            if let Some(name) = mapping_symbol.filter(|_| section.spec.has(SectionFlags::EXECUTE)) {
                table.push(name, elf::STT_NOTYPE, shndx, 0);
            }
        }
        for locals in [true, false] {
            table.first_global = table.entries.len() as u32;
            for (id, symbol) in image.symbols.iter().filter(|(_, symbol)| symbol.is_local() == locals) {
                let needed = table.of_symbol[id] == NEEDED;
                let (shndx, value) = match symbol.definition {
                    Definition::Alias(..) => continue,
                    Definition::Undefined if !needed && !symbol.is_kept => continue,
                    _ if symbol.binding == Binding::Temporary && !needed => continue,
                    Definition::Undefined if locals => (SectionIndex::Ordinary(signature_sections[id]), 0),
                    Definition::Undefined => (SectionIndex::Reserved(elf::SHN_UNDEF), 0),
                    Definition::At(section, offset) => (SectionIndex::Ordinary(section_indices[section]), offset),
                    Definition::Absolute(value) => (SectionIndex::Reserved(elf::SHN_ABS), value as u64),
                    Definition::Common { align_log2 } => (SectionIndex::Reserved(elf::SHN_COMMON), 1 << align_log2),
                };
                let index = table.push(strings.symbol_name(id), symbol_info(symbol.binding, symbol.ty), shndx, value);
                table.of_symbol[id] = index;
                let variant = if symbol.has_variant_pcs { elf::STO_AARCH64_VARIANT_PCS } else { 0 };
                table.entries[index as usize].st_other = visibility(symbol.visibility) | variant;
                table.entries[index as usize].st_size.set(LE, symbol.size);
                table.uses_gnu_extension |= symbol.ty == SymbolType::IFunc || symbol.binding == Binding::Unique;
            }
        }
        if !table.extended_indices.is_empty() {
            table.extended_indices.resize(table.entries.len(), U32::new(LE, 0));
        }
        table
    }

    fn push(&mut self, name: u32, info: u8, shndx: SectionIndex, value: u64) -> u32 {
        let section = match shndx {
            SectionIndex::Reserved(section) => section,
            SectionIndex::Ordinary(index) if index < elf::SHN_LORESERVE.into() => index as u16,
            SectionIndex::Ordinary(index) => {
                self.extended_indices.resize(self.entries.len(), U32::new(LE, 0));
                self.extended_indices.push(U32::new(LE, index));
                elf::SHN_XINDEX
            }
        };
        self.entries.push(elf::Sym64 {
            st_name: U32::new(LE, name),
            st_info: info,
            st_other: elf::STV_DEFAULT,
            st_shndx: U16::new(LE, section),
            st_value: U64::new(LE, value),
            st_size: U64::new(LE, 0),
        });
        self.entries.len() as u32 - 1
    }

    pub fn index(&self, symbol: SymbolId) -> u32 {
        self.of_symbol[symbol]
    }

    /// The symbol number and the addend with which a relocation is written.
    #[inline]
    pub fn target(&self, image: &Image, relocation: &Relocation) -> (u32, i64) {
        match section_relative(image, relocation) {
            Some((section, offset)) => (self.of_section[section], relocation.addend.wrapping_add_unsigned(offset)),
            None => (self.of_symbol[relocation.symbol], relocation.addend),
        }
    }
}

/// The place of a relocation's symbol, if the symbol itself can be left out of the table.
#[inline]
fn section_relative(image: &Image, relocation: &Relocation) -> Option<(SectionId, u64)> {
    let symbol = &image.symbols[relocation.symbol];
    let Definition::At(section, offset) = symbol.definition else { return None };
    if symbol.binding != Binding::Temporary || symbol.ty == SymbolType::IFunc || !relocation.kind.needs_only_address() {
        return None;
    }
    // The linker moves the pieces of a mergeable section apart, and finds the piece by the section offset alone.
    // Unloaded ones are only ever named by an offset that is meant that way.
    let spec = image.sections[section].spec;
    (relocation.addend == 0 || !spec.has(SectionFlags::MERGE) || !spec.has(SectionFlags::ALLOC))
        .then_some((section, offset))
}
