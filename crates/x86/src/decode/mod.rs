//! From bytes back to rows of the table, and on to assembly text.

mod instruction;
mod printer;
mod syntax;

pub use instruction::{Instruction, decode};
pub use printer::Printer;
pub(crate) use syntax::SIZE_NAMES;
