//! One symbol's attributes.

use std::borrow::Cow;

use super::{SectionId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// An assembler's `.L` label: left out of the symbol table unless a relocation cannot do without it.
    Temporary,
    Local,
    Global,
    Weak,
    /// One definition serves the whole process.
    Unique,
}

/// Of two that assembly gives a symbol, the later in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolType {
    Unknown,
    Object,
    Function,
    /// A function that the loader finds by calling the resolver at this address.
    IFunc,
    ThreadLocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    /// Hidden, and never called from another shared object, even through a pointer.
    Internal,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    At(SectionId, u64),
    /// Another symbol and an offset. A finished image has these only for symbols that it does not define.
    Alias(SymbolId, i64),
    Absolute(i64),
    Common {
        align_log2: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Symbol<'m> {
    /// Without the private prefix of a temporary symbol, which may have no name at all.
    pub name: Cow<'m, [u8]>,
    pub binding: Binding,
    pub ty: SymbolType,
    pub visibility: Visibility,
    /// On AArch64: the function uses or preserves registers that lazy binding would destroy.
    pub has_variant_pcs: bool,
    pub definition: Definition,
    pub size: u64,
    /// It is written even if it is undefined and unused, which makes the linker seek its definition.
    pub is_kept: bool,
}

impl<'m> Symbol<'m> {
    /// A symbol that another object is to define.
    pub fn external(name: impl Into<Cow<'m, [u8]>>) -> Self {
        Self {
            name: name.into(),
            binding: Binding::Global,
            ty: SymbolType::Unknown,
            visibility: Visibility::Default,
            has_variant_pcs: false,
            definition: Definition::Undefined,
            size: 0,
            is_kept: false,
        }
    }

    pub fn temporary() -> Self {
        Self { binding: Binding::Temporary, ..Self::external(&[]) }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.binding, Binding::Temporary | Binding::Local)
    }
}
