//! Machine code in the making: the buffer that encoders write to.

mod buffer;
mod finish;
mod rearrange;
mod relax;

pub use buffer::{BranchKind, CodeBuffer, Field, Label, Padding, Referent, Site, Writer};
pub use finish::CodeError;
pub use rearrange::PrologueMark;
