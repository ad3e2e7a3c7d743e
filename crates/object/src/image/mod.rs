//! The object file in memory: sections, symbols and relocations, with no IR left in them.
//!
//! The ELF writer and the assembly printer both read an [`Image`], so they cannot disagree. Every relocation names a
//! symbol; a place without a name gets a temporary one, which ELF turns into a section and an offset.

mod section;
mod symbol;

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf;
use rustc_hash::FxHashMap;

pub(crate) use section::CStrings;
pub use section::{Relocation, Section, SectionName, SectionSpec};
pub use symbol::{Binding, Definition, Symbol};

use crate::{Cfi, Machine};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(u32);
entity_impl!(SectionId, "section");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(u32);
entity_impl!(GroupId, "group");

/// Sections that the linker keeps or drops together.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub signature: SymbolId,
    /// Whether the linker keeps only one group with this signature.
    pub deduplicate: bool,
}

/// How an unwinder finds a function's handlers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handlers {
    /// A pointer to the personality routine.
    pub personality: SymbolId,
    pub table: SymbolId,
}

/// Bytes that are instructions. Kept only for assembly output.
#[derive(Clone, Debug)]
pub(crate) struct CodeRange {
    pub section: SectionId,
    pub start: u64,
    pub end: u64,
    /// `None` if the code has no unwind entry.
    pub cfi: Option<Vec<Cfi>>,
    pub handlers: Option<Handlers>,
}

pub struct Image<'m> {
    pub machine: Machine,
    pub sections: PrimaryMap<SectionId, Section<'m>>,
    pub symbols: PrimaryMap<SymbolId, Symbol<'m>>,
    pub groups: PrimaryMap<GroupId, Group>,
    pub(crate) source_name: &'m [u8],
    pub(crate) code_ranges: Vec<CodeRange>,
    shared_sections: FxHashMap<(Cow<'m, [u8]>, SectionSpec), SectionId>,
}

impl<'m> Image<'m> {
    pub(crate) fn new(machine: Machine, source_name: &'m [u8]) -> Self {
        Self {
            machine,
            sections: PrimaryMap::new(),
            symbols: PrimaryMap::new(),
            groups: PrimaryMap::new(),
            source_name,
            code_ranges: Vec::new(),
            shared_sections: FxHashMap::default(),
        }
    }

    /// An image with no sections and no symbols.
    pub fn empty(machine: Machine) -> Self {
        Self::new(machine, b"")
    }

    /// The section with this name and these attributes, which is added on first use.
    pub fn section(&mut self, name: impl Into<Cow<'m, [u8]>>, spec: SectionSpec) -> SectionId {
        *self
            .shared_sections
            .entry((name.into(), spec))
            .or_insert_with_key(|(name, _)| self.sections.push(Section::new(SectionName::Plain(name.clone()), spec)))
    }

    /// A new section, even if there is one like it.
    pub(crate) fn unique_section(&mut self, name: Vec<u8>, spec: SectionSpec) -> SectionId {
        self.sections.push(Section::new(SectionName::Plain(name.into()), spec))
    }

    /// A new section for one symbol, named `stem`, a dot and the symbol's name.
    pub fn own_section(&mut self, stem: &'static str, symbol: SymbolId, spec: SectionSpec) -> SectionId {
        self.sections.push(Section::new(SectionName::PerSymbol(stem, symbol), spec))
    }

    /// Keeps the linker from rewriting x86's loads from the GOT.
    pub fn forbid_relaxation(&mut self) {
        use object::elf::{R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX};
        let is_x86 = self.machine == Machine::X86_64;
        for relocation in self.sections.values_mut().flat_map(|section| &mut section.relocations) {
            if is_x86 && matches!(relocation.kind, R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX) {
                relocation.kind = R_X86_64_GOTPCREL;
            }
        }
    }

    /// A nameless symbol at `offset` in `section`.
    pub fn label(&mut self, section: SectionId, offset: u64) -> SymbolId {
        self.symbols.push(Symbol { definition: Definition::At(section, offset), ..Symbol::temporary() })
    }

    /// Appends a field of zeros that the linker fills in with the address `symbol + addend`.
    pub fn append_pointer(&mut self, section: SectionId, symbol: SymbolId, addend: i64) {
        let kind = self.machine.absolute(8).expect("pointers have a relocation");
        self.sections[section].append_field(8, kind, symbol, addend);
    }

    /// Appends four bytes that the linker fills in with the distance from them to `symbol`.
    pub(crate) fn append_distance(&mut self, section: SectionId, symbol: SymbolId) {
        let kind = self.machine.relative(4).expect("32-bit distances have a relocation");
        self.sections[section].append_field(4, kind, symbol, 0);
    }

    /// Gives each alias the place of what it names. Returns an alias that leads back to itself, if there is one.
    pub(crate) fn resolve_aliases(&mut self) -> Result<(), SymbolId> {
        let mut chain = Vec::new();
        let mut any_undefined = false;
        for first in self.symbols.keys() {
            let mut end = first;
            while let Definition::Alias(next, offset) = self.symbols[end].definition {
                if chain.len() > self.symbols.len() {
                    return Err(first);
                }
                chain.push((end, offset));
                end = next;
            }
            let Symbol { definition, mut kind, mut size, .. } = self.symbols[end];
            let mut total = 0_i64;
            while let Some((alias, offset)) = chain.pop() {
                total = total.wrapping_add(offset);
                let symbol = &mut self.symbols[alias];
                if symbol.kind == elf::STT_NOTYPE || kind == elf::STT_GNU_IFUNC {
                    symbol.kind = kind;
                }
                // An ifunc is itself an alias, of its resolver, so the kind is handed on link by link.
                kind = symbol.kind;
                if symbol.size == 0 && offset == 0 {
                    symbol.size = size;
                }
                size = symbol.size;
                symbol.definition = match definition {
                    Definition::At(section, base) => Definition::At(section, base.wrapping_add_signed(total)),
                    Definition::Absolute(base) => Definition::Absolute(base.wrapping_add(total)),
                    _ => {
                        any_undefined = true;
                        Definition::Alias(end, total)
                    }
                };
            }
        }
        if any_undefined {
            self.bypass_aliases();
        }
        Ok(())
    }

    /// An alias of a symbol that is defined elsewhere has no place, so its users name that symbol instead.
    fn bypass_aliases(&mut self) {
        for relocation in self.sections.values_mut().flat_map(|section| &mut section.relocations) {
            if let Definition::Alias(target, offset) = self.symbols[relocation.symbol].definition {
                relocation.symbol = target;
                relocation.addend = relocation.addend.wrapping_add(offset);
            }
        }
    }
}
