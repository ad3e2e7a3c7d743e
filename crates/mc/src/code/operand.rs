//! The operands that encoders take. A target brings its own addresses, and its own modifiers of symbols.

use std::fmt::Debug;

use limpid_object::Target;

use super::{Label, Referent};
use crate::PhysReg;

/// A target's address.
pub trait Memory: Copy {
    /// What is wanted of a symbol, such as its entry in the global offset table. The default is its address.
    type Modifier: Copy + Debug + Default + Eq;
}

/// An address that is not known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol<Modifier> {
    pub referent: Referent,
    pub modifier: Modifier,
}

impl<Modifier> Symbol<Modifier> {
    #[inline]
    pub fn new(referent: impl Into<Referent>, modifier: Modifier) -> Self {
        Symbol { referent: referent.into(), modifier }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<M: Memory> {
    Reg(PhysReg),
    /// An integer, or whatever else the target writes as a number, such as a condition.
    Imm(i64),
    Mem(M),
    /// A symbol plus an offset, as an immediate or as where a branch or call goes.
    Symbol(Symbol<M::Modifier>, i64),
}

macro_rules! conversions {
    ($(<$parameter:ident: $bound:ident> $value:ident: $from:ty => $to:ty = $result:expr;)*) => {$(
        impl<$parameter: $bound> From<$from> for $to {
            #[inline]
            fn from($value: $from) -> $to {
                $result
            }
        }
    )*};
}

conversions! {
    <M: Default> target: Target => Symbol<M> = Symbol::new(target, M::default());
    <M: Default> label: Label => Symbol<M> = Symbol::new(label, M::default());
    <M: Memory> register: PhysReg => Operand<M> = Operand::Reg(register);
    <M: Memory> value: i64 => Operand<M> = Operand::Imm(value);
    <M: Memory> memory: M => Operand<M> = Operand::Mem(memory);
    <M: Memory> symbol: Symbol<M::Modifier> => Operand<M> = Operand::Symbol(symbol, 0);
    <M: Memory> label: Label => Operand<M> = Operand::Symbol(label.into(), 0);
}
