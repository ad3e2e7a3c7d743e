//! Machine code in the making: the buffer that encoders write to.

mod buffer;
mod finish;
mod operand;
mod rearrange;
mod relax;

pub use buffer::{BranchKind, CodeBuffer, Field, Label, Padding, Referent, Site, Writer};
pub use finish::CodeError;
pub use operand::{Memory, Operand, Symbol};
pub use rearrange::PrologueMark;
