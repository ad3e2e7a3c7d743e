//! Machine code, in terms that every target shares: registers and instructions as a target describes them, the buffer
//! that encoders write to ([`code`]), and the assembler ([`asm`]).
//!
//! There are no sub-registers: a register has one number whatever its width, and the opcode gives the width.

pub mod asm;
pub mod code;

mod banks;
mod desc;
mod opcode;
mod preserved;
mod registers;

pub use banks::{BankInfo, ClassInfo, RegBank, RegClass, RegisterInfo, TypeBanks};
pub use desc::{Fold, InstrDesc, InstrFlags, InstrTable, Role, SchedClass};
pub use opcode::Opcode;
pub use preserved::Preserved;
pub use registers::{PhysReg, RegSet};
