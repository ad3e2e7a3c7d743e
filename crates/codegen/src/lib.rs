//! The top of the target-independent code generator, which sends each function through the fast tier or the DAG.
//!
//! Internal to limpid: this interface changes without notice.

mod backend;
mod tiers;

pub use backend::Backend;
/// The passes before instruction selection, as `-print-after` names them.
pub use limpid_dag::pass_names as preparation_pass_names;
pub use tiers::{Subtarget, Tiers};
