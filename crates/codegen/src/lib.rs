//! The top of the target-independent code generator, which sends each function through the fast tier or the DAG.
//!
//! Internal to limpid: this interface changes without notice.

mod backend;
mod tiers;

pub use backend::Backend;
pub use tiers::{Subtarget, Tiers};

/// The code generator's passes, in order, as `-print-after` names them.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    limpid_dag::pass_names().chain(limpid_machine::pass_names())
}
