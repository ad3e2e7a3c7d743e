//! The passes that take machine IR from instruction selection to bytes. [`Pipeline`] lists them in order.
//!
//! Internal to limpid: this interface changes without notice.

pub mod passes;
pub mod sched;
pub mod target;
pub mod text;

mod pipeline;
mod regalloc;

pub use pipeline::{Job, PassSelection, PassTable, Pipeline, TargetPass, TextJob};
