//! The instruction set: registers, conditions, features, and the table that `table/*.tbl` compiles to.

mod cond;
mod features;
pub mod reg;
mod table;

pub use cond::Cond;
pub use features::Features;
pub(crate) use table::{Encoding, Traits};
pub use table::{Form, INSTRS, Kind, Row, Slot, desc_of, intrinsic, opcodes};

/// Every opcode, under LLVM's name for it.
#[expect(non_upper_case_globals, reason = "LLVM's names tell the forms apart by case")]
pub mod op {
    use limpid_codegen::mc::Opcode;

    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}
