//! The instruction set: registers, conditions, features, and the table that `table/*.tbl` compiles to.

mod banks;
mod cond;
mod demands;
mod features;
mod kind;
pub mod reg;
mod table;

pub use cond::Cond;
pub use features::Features;
pub use kind::{Kind, Slot};
pub(crate) use table::{Encoding, Traits};
pub use table::{Form, INSTRS, Row, desc_of, intrinsic, opcodes};

type FixedRegister = limpid_mc::PhysReg;

/// Every opcode, under LLVM's name for it.
#[expect(non_upper_case_globals, reason = "LLVM's names tell the forms apart by case")]
pub mod op {
    use limpid_mc::Opcode;

    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}

/// The prefix that exempts an indirect branch from tracking.
pub const NOTRACK: u8 = 0x3E;
pub use banks::{ALL_GPRS, ALL_VECTORS, REGISTERS, bank, class};
pub use demands::FEATURE_DEMANDS;
