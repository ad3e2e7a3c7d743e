//! From opcodes and operands to bytes.
//!
//! The encoder picks the shortest of an opcode's equivalent forms, as GNU `as` does, so that printed code assembles to
//! the same length. Operands must be of the kinds that the row names.

mod branch;
mod emit;
mod fields;
mod general;
mod operand;
mod probes;
mod tls;

pub(crate) use branch::fixed_jump;
pub use branch::{PADDING, fill_with_nops};
pub use emit::Emit;
pub use general::{encode, encode_written};
pub use operand::{Mem, Modifier, Operand, Symbol};
pub use probes::lower_stack_pointer;
pub(crate) use tls::tls_descriptor_call;
