//! Branch weights: the `!prof` of a `br`, `switch` or `select`, with one weight for each target in operand order.

use limpid_ir::Inst;
use limpid_ir::metadata::{NewNode, NodeKind, Operand, kinds};
use smallvec::SmallVec;

use crate::body::Body;

/// The weights that `llvm.expect` gives.
pub const LIKELY: u64 = 2000;
pub const UNLIKELY: u64 = 1;

pub fn get(body: &Body<'_>, inst: Inst) -> Option<SmallVec<[u64; 2]>> {
    let node = body.module.metadata.node(body.attachment(inst, kinds::PROF)?);
    (node.element(0)?.as_string()? == b"branch_weights").then_some(())?;
    Some(node.elements().filter_map(|weight| body.module.metadata_int(weight)).collect())
}

/// The weights are scaled and rounded, which keeps their ratios to within about a fifth.
pub fn set(body: &mut Body<'_>, inst: Inst, weights: &[u64]) {
    let shift =
        weights.iter().map(|weight| (weight >> 31).checked_ilog2().map_or(0, |bits| bits + 1)).max().unwrap_or(0);
    let nodes = body.program.weight_nodes();
    let all = std::iter::once(nodes.tag).chain(weights.iter().map(|&weight| nodes.nearest(weight >> shift)));
    let operands: SmallVec<[Operand; 4]> = all.map(Operand::Node).collect();
    let node =
        body.module.metadata.intern(NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands: &operands });
    body.attach(inst, kinds::PROF, Some(node));
}

/// For a `br` or `select` whose two targets have changed places.
pub fn swap(body: &mut Body<'_>, inst: Inst) {
    if let Some(&[first, second]) = get(body, inst).as_deref() {
        set(body, inst, &[second, first]);
    }
}

/// Whether a `br` or `select` almost always goes one way: `Some(true)` for its first target.
pub fn bias(body: &Body<'_>, inst: Inst) -> Option<bool> {
    const RATIO: u64 = 99;
    let &[first, second] = &get(body, inst)?[..] else { return None };
    (first.max(second) / RATIO > first.min(second)).then_some(first > second)
}
