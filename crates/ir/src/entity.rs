//! The 32-bit handles that name everything in a module, and ranges in its pools.

use cranelift_entity::entity_impl;
use std::ops::Range;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An interned type: two types are equal exactly when their handles are.
    Type "type";
    /// A function, variable, alias or ifunc.
    GlobalId "global";
    /// A comdat group.
    ComdatId "comdat";
    /// A basic block, numbered in file order from the entry block.
    Block "block";
    /// An argument or an instruction, numbered in file order with the arguments first.
    Inst "inst";
    /// A constant in the module's pool or in the current function's. Equal constants may have different handles.
    Const "const";
    /// A metadata node, string or wrapped value.
    Md "md";
    /// The attributes of one function, result or parameter.
    AttrSetId "attrs";
    /// The attributes of a function or call, with those of its result and parameters.
    AttrListId "attrlist";
}

impl Block {
    pub const ENTRY: Block = Block(0);
}

impl Const {
    /// Set in the handles of constants that belong to one function.
    pub(crate) const LOCAL: u32 = 1 << 29;

    #[inline]
    pub fn is_local(self) -> bool {
        self.0 & Self::LOCAL != 0
    }

    /// The position in the pool that holds this constant.
    #[inline]
    pub fn position(self) -> usize {
        (self.0 & !Self::LOCAL) as usize
    }
}

/// One operand of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

/// A [`Value`], unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(Inst),
    Const(Const),
    Block(Block),
    /// A plain number, such as an index of `extractvalue`.
    Index(u32),
}

impl Value {
    const TAG_SHIFT: u32 = 30;
    /// The largest number that an operand can hold.
    pub const MAX_INDEX: u32 = (1 << Self::TAG_SHIFT) - 1;

    #[inline]
    const fn tagged(tag: u32, index: u32) -> Value {
        debug_assert!(index <= Self::MAX_INDEX);
        Value(tag << Self::TAG_SHIFT | index)
    }

    #[inline]
    fn untagged(self, tag: u32) -> Option<u32> {
        (self.0 >> Self::TAG_SHIFT == tag).then_some(self.0 & Self::MAX_INDEX)
    }

    #[inline]
    pub const fn inst(inst: Inst) -> Value {
        Self::tagged(0, inst.0)
    }

    #[inline]
    pub const fn constant(constant: Const) -> Value {
        Self::tagged(1, constant.0)
    }

    #[inline]
    pub const fn block(block: Block) -> Value {
        Self::tagged(2, block.0)
    }

    #[inline]
    pub const fn index(index: u32) -> Value {
        Self::tagged(3, index)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 & Self::MAX_INDEX;
        match self.0 >> Self::TAG_SHIFT {
            0 => ValueKind::Inst(Inst(index)),
            1 => ValueKind::Const(Const(index)),
            2 => ValueKind::Block(Block(index)),
            _ => ValueKind::Index(index),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        (self.0 <= Self::MAX_INDEX).then_some(Inst(self.0))
    }

    /// The number of the instruction that this is, or else a number above all of those.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn as_const(self) -> Option<Const> {
        self.untagged(1).map(Const)
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        self.untagged(2).map(Block)
    }

    /// The block in a position that [`Opcode`](crate::Opcode) says holds one.
    #[inline]
    pub fn to_block(self) -> Block {
        debug_assert!(self.as_block().is_some());
        Block(self.0 & Self::MAX_INDEX)
    }

    /// The constant in a position that [`Opcode`](crate::Opcode) says holds one.
    #[inline]
    pub fn to_const(self) -> Const {
        debug_assert!(self.as_const().is_some());
        Const(self.0 & Self::MAX_INDEX)
    }

    /// The number in a position that [`Opcode`](crate::Opcode) says holds one.
    #[inline]
    pub fn to_index(self) -> u32 {
        debug_assert!(self.untagged(3).is_some());
        self.0 & Self::MAX_INDEX
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Value {
        Value::inst(inst)
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Value {
        Value::constant(constant)
    }
}

impl From<Block> for Value {
    #[inline]
    fn from(block: Block) -> Value {
        Value::block(block)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(formatter)
    }
}

/// A run of items in a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub const EMPTY: Span = Span { start: 0, len: 0 };

    /// Appends `items` to `pool` and returns where they went.
    #[inline]
    pub fn push<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Span {
        let start = pool.len() as u32;
        pool.extend_from_slice(items);
        Span { start, len: items.len() as u32 }
    }

    /// Everything in `pool` from `start` on.
    #[inline]
    pub fn since<T>(pool: &[T], start: usize) -> Span {
        Span { start: start as u32, len: (pool.len() - start) as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// An alignment in bytes: a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    /// LLVM's largest alignment is 4 GiB.
    pub const MAX_LOG2: u8 = 32;

    #[inline]
    pub const fn from_log2(log2: u8) -> Align {
        debug_assert!(log2 <= Self::MAX_LOG2);
        Align(log2)
    }

    /// `None` unless `bytes` is a power of two that LLVM allows.
    pub fn from_bytes(bytes: u64) -> Option<Align> {
        (bytes.is_power_of_two() && bytes <= 1 << Self::MAX_LOG2).then(|| Align(bytes.trailing_zeros() as u8))
    }

    #[inline]
    pub const fn log2(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// Rounds `offset` up to a multiple of this alignment.
    #[inline]
    pub const fn round_up(self, offset: u64) -> u64 {
        (offset + self.bytes() - 1) & !(self.bytes() - 1)
    }

    /// The alignment of an address `offset` bytes past one with this alignment.
    #[inline]
    pub fn at_offset(self, offset: u64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }
}
