//! What the boundary asks of the optimizer and the code generator, in safe code.

pub mod machine;
pub mod pipeline;
pub mod triple;
