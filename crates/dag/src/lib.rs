//! The selection DAG, which takes a function from IR to machine IR one block at a time.
//!
//! A block is built, combined, legalized (types, then vectors, then operations), combined again, and selected
//! straight into machine instructions. A stage that has nothing to do is skipped. Values that cross blocks sit in
//! virtual registers of legal types.

mod builder;
mod call;
mod combine;
mod conventions;
mod dump;
pub mod graph;
mod job;
mod known;
pub mod legalize;
mod lowering;
mod prepare;
pub mod select;
mod stages;
mod verify;

pub use builder::DagSelector;
pub use call::library_call;
pub use conventions::{Conventions, VaList};
pub use graph::*;
pub use known::KnownBits;
pub use lowering::*;
pub use prepare::pass_names;
