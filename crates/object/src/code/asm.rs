//! What only inline and module-level assembly can make: further sections, and symbols that the IR does not have.

use super::{NameId, Reloc, Target};
use crate::elf::ElfFileInfo;
use crate::format::ObjectFileInfo;
use crate::image::{Binding, SectionFlags, SectionSpec, SectionType, SymbolType, Visibility};

/// A piece of a section. The pieces of one section are joined by subsection, and then in the order of the functions.
#[derive(Clone, Debug, Default)]
pub struct AsmSection {
    /// Empty for the section that the code itself is in.
    pub name: Vec<u8>,
    /// `None` for the type that the name implies.
    pub ty: Option<SectionType>,
    /// Besides those that the name implies. `None` for those that the section had before.
    pub flags: Option<SectionFlags>,
    pub entry_size: u64,
    pub group: Option<AsmGroup>,
    /// The section stays only as long as this target's does.
    pub linked_to: Option<Target>,
    /// Tells it from sections that are otherwise the same.
    pub unique: Option<u32>,
    pub subsection: u32,
    pub align_log2: u8,
    pub bytes: Vec<u8>,
    pub relocs: Vec<Reloc>,
}

impl AsmSection {
    pub fn named(name: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn all_flags(&self) -> SectionFlags {
        self.implied().flags | self.flags.unwrap_or(SectionFlags::empty())
    }

    /// The assembler reads only ELF's directives.
    pub(crate) fn implied(&self) -> SectionSpec {
        ElfFileInfo.implied_by_name(&self.name).unwrap_or(SectionSpec::UNLOADED)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AsmGroup {
    Named {
        signature: Vec<u8>,
        is_comdat: bool,
    },
    /// That of the section which the code itself is in, if it has one.
    OfCode,
}

/// What a symbol is, if not just the place that its value names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AsmRole {
    #[default]
    Plain,
    Absolute(i64),
    Common {
        align_log2: u8,
    },
    /// `.weakref`: another name for its value, which is weak if nothing names that directly.
    WeakReference,
    /// `.symver`: a versioned name for its value, beside the plain name unless it `replaces` that.
    Version {
        replaces: bool,
    },
}

/// What assembly said about a symbol. A field that is `None` leaves that attribute as it is.
#[derive(Clone, Copy, Debug)]
pub struct AsmSymbol {
    pub name: NameId,
    /// A label is `Target::Code` or `Target::Section` and an offset; `.set` may name any target.
    pub value: Option<(Target, i64)>,
    pub role: AsmRole,
    pub binding: Option<Binding>,
    pub visibility: Option<Visibility>,
    pub ty: Option<SymbolType>,
    pub size: Option<u64>,
    pub has_variant_pcs: bool,
}

impl AsmSymbol {
    /// A symbol about which nothing is said yet.
    pub fn new(name: NameId) -> Self {
        Self {
            name,
            value: None,
            role: AsmRole::Plain,
            binding: None,
            visibility: None,
            ty: None,
            size: None,
            has_variant_pcs: false,
        }
    }
}
