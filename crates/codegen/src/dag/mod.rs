//! The selection DAG, which takes a function from IR to machine IR one block at a time.
//!
//! A block is built, combined, legalized (types, then vectors, then operations), combined again, and selected
//! straight into machine instructions. A stage that has nothing to do is skipped. Values that cross blocks sit in
//! virtual registers of legal types.

pub mod graph;
mod lowering;
pub mod select;

pub use graph::*;
pub use lowering::*;
