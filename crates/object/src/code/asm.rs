//! What only inline and module-level assembly can make: further sections, and symbols that the IR does not have.

use super::{NameId, Reloc, Target};

/// A piece of a section. Pieces with the same name are joined in the order of the functions.
#[derive(Clone, Debug, Default)]
pub struct AsmSection {
    pub name: Vec<u8>,
    /// `SHT_*`, or `None` for the type that the name implies.
    pub kind: Option<u32>,
    /// `SHF_*`, or `None` for the flags that the name implies.
    pub flags: Option<u64>,
    pub entry_size: u64,
    pub align_log2: u8,
    pub bytes: Vec<u8>,
    pub relocs: Vec<Reloc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmBinding {
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmVisibility {
    Internal,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmSymbolKind {
    Function,
    Object,
    ThreadLocal,
    Indirect,
}

/// What assembly said about a symbol. A field that is `None` leaves that attribute as it is.
#[derive(Clone, Copy, Debug)]
pub struct AsmSymbol {
    pub name: NameId,
    /// A label is `Target::Code` or `Target::Section` and an offset; `.set` may name any target.
    pub value: Option<(Target, i64)>,
    pub binding: Option<AsmBinding>,
    pub visibility: Option<AsmVisibility>,
    pub kind: Option<AsmSymbolKind>,
    pub size: Option<u64>,
    pub has_variant_pcs: bool,
}

impl AsmSymbol {
    /// A symbol about which nothing is said yet.
    pub fn new(name: NameId) -> Self {
        Self { name, value: None, binding: None, visibility: None, kind: None, size: None, has_variant_pcs: false }
    }
}
