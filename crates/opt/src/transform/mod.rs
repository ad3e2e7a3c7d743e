//! Changes that several passes make: to the control-flow graph, by copying blocks, and to restore SSA form.

pub mod bytes;
pub mod cfg;
pub mod clone;
pub mod ssa;
pub mod weights;
