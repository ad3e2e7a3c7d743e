//! What a target says about its registers and instructions, in terms that every target shares.
//!
//! There are no sub-registers: a register has one number whatever its width, and the opcode gives the width.

mod desc;
mod opcode;
mod registers;

pub use desc::{Fold, InstrDesc, InstrFlags, InstrTable, Role, SchedClass};
pub use opcode::Opcode;
pub use registers::{PhysReg, RegClass, RegMask, RegSet, members};
