//! The object file in memory: sections, symbols and relocations, with no IR left in them.
//!
//! Its attributes say what they mean, and hold no format's numbers. The object writer and the assembly printer both read
//! an [`Image`], so they cannot disagree. Every relocation names a symbol; a place without a name gets a temporary
//! one, which a writer may turn into a section and an offset.

mod relocation;
mod section;
mod symbol;

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, entity_impl};
use limpid_platform::Platform;
use rustc_hash::FxHashMap;

pub use relocation::{RelocKind, Relocation};
pub(crate) use section::CStrings;
pub use section::{Section, SectionFlags, SectionName, SectionSpec, SectionType};
pub use symbol::{Binding, Definition, Symbol, SymbolType, Visibility};

use crate::Cfi;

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
    pub is_comdat: bool,
}

/// How an unwinder finds a function's handlers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EhInfo {
    /// A pointer to the personality routine.
    pub personality: SymbolId,
    pub lsda: SymbolId,
}

/// Bytes that are instructions. Kept only for assembly output.
#[derive(Clone, Debug)]
pub(crate) struct CodeRange {
    pub section: SectionId,
    pub start: u64,
    pub end: u64,
    /// `None` if the code has no unwind entry.
    pub cfi: Option<Vec<Cfi>>,
    pub eh_info: Option<EhInfo>,
}

/// The bytes that an [`EntryStub`] takes.
pub const STUB_SIZE: u64 = 16;

/// Room at a function's address, where a JIT puts a jump that it can redirect.
#[derive(Clone, Copy, Debug)]
pub struct EntryStub {
    pub symbol: SymbolId,
    /// How far the function's code is from the stub, if the image has it.
    pub body: Option<u64>,
}

pub struct Image<'m> {
    pub platform: Platform,
    pub sections: PrimaryMap<SectionId, Section<'m>>,
    pub symbols: PrimaryMap<SymbolId, Symbol<'m>>,
    pub groups: PrimaryMap<GroupId, Group>,
    pub stubs: Vec<EntryStub>,
    pub(crate) source_name: &'m [u8],
    pub(crate) code_ranges: Vec<CodeRange>,
    shared_sections: FxHashMap<(Cow<'m, [u8]>, SectionSpec), SectionId>,
}

impl<'m> Image<'m> {
    pub(crate) fn new(platform: Platform, source_name: &'m [u8]) -> Self {
        Self {
            platform,
            sections: PrimaryMap::new(),
            symbols: PrimaryMap::new(),
            groups: PrimaryMap::new(),
            stubs: Vec::new(),
            source_name,
            code_ranges: Vec::new(),
            shared_sections: FxHashMap::default(),
        }
    }

    /// An image with no sections and no symbols.
    pub fn empty(platform: Platform) -> Self {
        Self::new(platform, b"")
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

    /// A new section for one symbol, named `prefix`, a dot and the symbol's name.
    pub fn own_section(&mut self, prefix: &'static str, symbol: SymbolId, spec: SectionSpec) -> SectionId {
        self.sections.push(Section::new(SectionName::PerSymbol(prefix, symbol), spec))
    }

    /// Keeps the linker from rewriting loads from the GOT.
    pub fn forbid_relaxation(&mut self) {
        for relocation in self.sections.values_mut().flat_map(|section| &mut section.relocations) {
            relocation.kind = relocation.kind.without_relaxation();
        }
    }

    /// What comes before a symbol's name in the object and in assembly.
    pub(crate) fn name_prefix(&self, symbol: &Symbol) -> &'static str {
        if symbol.binding == Binding::Temporary { self.platform.object_format.private_prefix() } else { "" }
    }

    /// Whether the object format has this relocation for this architecture.
    pub(crate) fn has_relocation(&self, kind: RelocKind) -> bool {
        self.file_info().has_relocation(self.platform.arch, kind)
    }

    /// A nameless symbol at `offset` in `section`.
    pub fn label(&mut self, section: SectionId, offset: u64) -> SymbolId {
        self.symbols.push(Symbol { definition: Definition::At(section, offset), ..Symbol::temporary() })
    }

    /// Appends a field of zeros that the linker fills in with the address `symbol + addend`.
    pub fn append_pointer(&mut self, section: SectionId, symbol: SymbolId, addend: i64) {
        self.sections[section].append_field(8, RelocKind::Abs64, symbol, addend);
    }

    /// Appends four bytes that the linker fills in with the distance from them to `symbol`.
    pub(crate) fn append_distance(&mut self, section: SectionId, symbol: SymbolId) {
        self.sections[section].append_field(4, RelocKind::PcRel32, symbol, 0);
    }

    /// Gives each alias the place of what it names. Returns an alias that leads back to itself, if there is one.
    pub(crate) fn resolve_aliases(&mut self) -> Result<(), SymbolId> {
        let mut chain = Vec::new();
        let mut any_undefined = false;
        for first in self.symbols.keys() {
            if !matches!(self.symbols[first].definition, Definition::Alias(..)) {
                continue;
            }
            let mut end = first;
            while let Definition::Alias(next, offset) = self.symbols[end].definition {
                if chain.len() > self.symbols.len() {
                    return Err(first);
                }
                chain.push((end, offset));
                end = next;
            }
            let Symbol { definition, mut ty, mut size, .. } = self.symbols[end];
            let mut total = 0_i64;
            while let Some((alias, offset)) = chain.pop() {
                total = total.wrapping_add(offset);
                let symbol = &mut self.symbols[alias];
                if symbol.ty == SymbolType::Unknown || ty == SymbolType::IFunc {
                    symbol.ty = ty;
                }
                // An ifunc is itself an alias, of its resolver, so the type is handed on link by link.
                ty = symbol.ty;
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
