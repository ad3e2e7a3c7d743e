//! From opcodes and operands to instruction words.

mod branch;
mod emit;
pub(crate) mod fields;
mod general;
mod operand;
mod probes;

pub use branch::{PADDING, reach_all_labels};
pub use emit::Emit;
pub(crate) use general::{Word, takes_immediate, try_encode};
pub use general::{encode, encode_written};
pub(crate) use operand::FixupKind;
pub use operand::{Mem, Modifier, Operand, Symbol};
pub use probes::{MAX_UNPROBED, lower_stack_pointer};
