//! What a target's primitives take besides registers: addresses, callees, and the steps of wide arithmetic.

use limpid_ir::GlobalId;
use limpid_lowering::libcalls::Libcall;
use limpid_mc::PhysReg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Reg(PhysReg),
    /// Only on a target that says `ADDRESSES_GLOBALS`, and never with an index.
    Global(GlobalId),
}

/// `anchor + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub anchor: Anchor,
    pub index: Option<PhysReg>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub offset: i32,
}

impl Address {
    #[inline]
    pub const fn at(base: PhysReg, offset: i32) -> Address {
        Address { anchor: Anchor::Reg(base), index: None, scale: 1, offset }
    }

    #[inline]
    pub fn plus(self, bytes: u32) -> Address {
        Address { offset: self.offset.wrapping_add_unsigned(bytes), ..self }
    }

    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        self.index.is_none() && matches!(self.anchor, Anchor::Reg(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Global(GlobalId),
    Library(Libcall),
    /// The address is in the target's `call_target` register.
    Indirect,
}

/// An operation on one word of a wide integer. `Add` and `Sub` leave their carry to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordOp {
    Add,
    AddWithCarry,
    Sub,
    SubWithBorrow,
    And,
    Or,
    Xor,
}
