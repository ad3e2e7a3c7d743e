//! The instruction set: registers, conditions, immediates, features, and the table that `table/*.tbl` compiles to.

mod banks;
mod cond;
mod demands;
mod features;
mod immediate;
mod names;
pub mod reg;
mod table;

pub use cond::Cond;
pub use features::Features;
pub use immediate::*;
pub use names::Names;
pub use table::{Field, Form, INSTRS, Kind, Mode, Row, Shape, Usage, desc_of, intrinsic, opcodes};

/// Every opcode, under LLVM's name for it. Aliases such as `CMPXri` are opcodes too.
#[expect(non_upper_case_globals, reason = "LLVM's names tell the forms apart by case")]
pub mod op {
    use limpid_mc::Opcode;

    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}
pub use banks::{REGISTERS, bank, class};
pub use demands::FEATURE_DEMANDS;
