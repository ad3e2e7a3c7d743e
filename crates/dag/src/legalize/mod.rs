//! Rewrites a DAG until it has only the types and operations that the target selects.
//!
//! Nothing here knows a target. Any generic node at any type comes out right given integer arithmetic, comparisons,
//! selects, loads and stores; whatever else the target has only makes the code better.
//!
//! - `types` spreads each value of an illegal type over registers, as `shape` lays it out.
//! - `operations` applies the target's [`Action`](super::Action) to each node.
//! - Both draw on the same rewrites, which work at any type: `promote`, `expand`, `unroll` and `library`. A rewrite,
//!   and a target's lowering too, may make illegal types and operations, which are legalized in their turn.

mod expand;
mod library;
mod misaligned;
mod operations;
mod promote;
mod shape;
mod term;
mod types;
mod unroll;

pub(super) use expand::Format;
pub(super) use library::call as as_library_call;
pub use misaligned::split_misaligned;
pub use shape::register_shape;
pub use term::{Term, Terms};

use limpid_target::Error;

use super::{Dag, Lowering};
use operations::Stage;

/// The three stages, with the buffers that they reuse. Each says whether it changed anything.
#[derive(Default)]
pub struct Legalizer {
    types: types::Tables,
}

impl Legalizer {
    pub fn types(&mut self, dag: &mut Dag, target: &dyn Lowering) -> Result<bool, Error> {
        let before = dag.node_count();
        let mut root = [dag.root];
        types::legalize(dag, target, &mut self.types, 0, &mut root)?;
        dag.root = root[0];
        dag.remove_dead_nodes();
        dag.recount_types();
        Ok(dag.node_count() != before)
    }

    /// Legalizes computation on vectors, but leaves their shuffles and lanes for the combiner to simplify.
    pub fn vectors(&mut self, dag: &mut Dag, target: &dyn Lowering) -> Result<bool, Error> {
        operations::legalize(dag, target, &mut self.types, Stage::Vectors)
    }

    pub fn operations(&mut self, dag: &mut Dag, target: &dyn Lowering) -> Result<bool, Error> {
        operations::legalize(dag, target, &mut self.types, Stage::All)
    }
}
