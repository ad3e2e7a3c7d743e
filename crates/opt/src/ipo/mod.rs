//! What spans functions: the module between stages, the view of it that passes share, and the passes over all of it.

pub(crate) mod arguments;
pub(crate) mod function_attrs;
pub(crate) mod global_opt;
pub(crate) mod infer_attrs;
pub(crate) mod inline;
pub(crate) mod reachability;

mod call_graph;
mod compact;
mod program;
mod unit;

pub(crate) use call_graph::CallGraph;
pub use call_graph::Rank;
pub(crate) use compact::compact;
pub(crate) use program::Finished;
pub use program::{Program, Summary, WeightNodes};
pub use unit::Unit;
