//! Constants as a linker sees them: bytes, and fields that hold an address or a distance.
//!
//! Initializers and both tiers use this, so a constant has one meaning everywhere.

mod encode;
mod evaluate;

use limpid_ir::{Block, Const, Constant, Constants, GlobalId};

pub use encode::{Field, encode, is_zero};
pub use evaluate::{Sum, evaluate};

use crate::Target;

/// An address that only the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Global(GlobalId),
    Block(GlobalId, Block),
    /// `dso_local_equivalent`: the function, or its entry in the PLT.
    Plt(GlobalId),
}

impl Base {
    pub fn target(self) -> Target {
        match self {
            Self::Global(global) | Self::Plt(global) => Target::Global(global),
            Self::Block(function, block) => Target::BlockAddress(function, block),
        }
    }
}

/// The global and offset that a constant is the address of, through casts and `getelementptr`s.
#[inline]
pub fn global_offset(constants: Constants, constant: Const) -> Option<(GlobalId, i64)> {
    if let Constant::Global(global) = constants.get(constant) {
        return Some((global, 0));
    }
    match evaluate(constants, constant)? {
        Sum { plus: Some(Base::Global(global) | Base::Plt(global)), minus: None, offset }
            if constants.module.types.store_size(constants.ty(constant)) == 8 =>
        {
            Some((global, offset))
        }
        _ => None,
    }
}
