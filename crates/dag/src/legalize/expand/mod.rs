//! Rewrites an operation with simpler ones. Every rewrite holds at any type, legal or not.
//!
//! A rewrite never leads back to the operation that it started from: where two can be written with each other, each
//! does so only if the target has the other.

mod bits;
mod convert;
mod float;
mod integer;
mod memory;
mod vector;

pub use float::Format;

use smallvec::smallvec;

pub(super) use convert::odd_sum;
pub(super) use memory::{pooled_constant, through_memory};

use super::shape::{Shape, shape};
use super::{Term, Terms};
use crate::{Dag, Lowering, Node, NodeId, Op, Vals, Vt};

/// A node that is being rewritten. Operands that it lacks repeat its last.
#[derive(Clone, Copy)]
pub(super) struct Rewrite<'t> {
    pub id: NodeId,
    pub node: Node,
    /// The type of the last result.
    pub second: Vt,
    pub a: Term<'t>,
    pub b: Term<'t>,
    pub c: Term<'t>,
}

impl<'t> Rewrite<'t> {
    /// `None` for a leaf.
    pub fn of(terms: &'t Terms, id: NodeId) -> Option<Rewrite<'t>> {
        terms.of(id.value()).dag(|dag| {
            let last = dag[id].operand_count().checked_sub(1)?;
            let [a, b, c] = [0, 1, 2].map(|index: usize| terms.of(dag.operand(id, index.min(last))));
            Some(Rewrite { id, node: dag[id], second: *dag.types(id).last()?, a, b, c })
        })
    }
}

/// `None` if the operation has no simpler form but a library call or one for each lane.
pub(super) fn node(dag: &mut Dag, target: &dyn Lowering, id: NodeId) -> Option<Vals> {
    let terms = Terms::new(dag);
    let rewrite = Rewrite::of(&terms, id)?;
    let Rewrite { node, a, .. } = rewrite;
    let register = match shape(target, node.vt) {
        Shape::Lanes { part, .. } if part.element() == node.vt.element() => part,
        _ => node.vt,
    };
    let has = |op| target.is_legal_or_custom(op, register);
    if node.has_chain() {
        return memory::access(rewrite);
    }
    if node.result_count() == 2 {
        return integer::pair(rewrite, &has).map(|(first, second)| smallvec![first.val, second.val]);
    }
    let result = match node.op {
        Op::ASSERT_ZEXT | Op::ASSERT_SEXT => a,
        Op::BITCAST => a.map(|dag, x| through_memory(dag, x, node.vt)),
        _ => integer::single(rewrite, &has)
            .or_else(|| bits::single(rewrite, &has))
            .or_else(|| float::single(rewrite, &has))
            .or_else(|| convert::single(rewrite, target))
            .or_else(|| vector::single(rewrite))?,
    };
    Some(smallvec![result.val])
}

/// Whether the target has an operation at the type of the node that is being rewritten.
type Has<'a> = &'a dyn Fn(Op) -> bool;

/// The sign extension if `is_signed`, else the zero extension.
fn extension(is_signed: bool) -> Op {
    if is_signed { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND }
}
