//! Machine code, in terms that every target shares: registers and instructions as a target describes them, the buffer
//! that encoders write to ([`code`]), and the assembler ([`asm`]).
//!
//! There are no sub-registers: a register has one number whatever its width, and the opcode gives the width.

pub mod asm;
pub mod code;

mod desc;
mod opcode;
mod registers;

pub use desc::{Fold, InstrDesc, InstrFlags, InstrTable, Role, SchedClass};
pub use opcode::Opcode;
pub use registers::{PhysReg, RegClass, RegMask, RegSet, Registers, members};
