//! `slp-vectorizer`: finds scalars in one block that are computed alike, and computes them as a vector.
//!
//! The search starts from [`stores`] to adjacent addresses and from [`sums`] of many terms, and grows a [`tree`] up
//! through their operands. Nothing is scheduled: the loads of a vector move down to the last of them, and all else to
//! the last store or the end of the sum.

mod pricing;
mod stores;
mod sums;
mod tree;

use limpid_ir::{Inst, Opcode};
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::cost::Costs;
use super::element_size;
use crate::body::Body;
use crate::pipeline::{Context, Level};

pub(crate) fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let (mut stores, mut sums): (SmallVec<[Inst; 32]>, SmallVec<[Inst; 8]>) = Default::default();
    let mut changed = false;
    for block in (0..body.block_limit() as u32).map(limpid_ir::Block) {
        stores.clear();
        sums.clear();
        for inst in body.insts(block) {
            if body[inst].opcode != Opcode::Store {
                sums.extend(sums::may_end_at(body, inst).then_some(inst));
            } else if body[inst].is_simple_access() && element_size(body.accessed_type(inst)).is_some() {
                stores.push(inst);
            }
        }
        if stores.len() < 2 && sums.is_empty() {
            continue;
        }
        let Some(costs) = Costs::of(body, cx).ok().filter(|_| cx.options.level != Level::Oz) else { return false };
        changed |= stores::vectorize(body, cx, costs, &stores);
        for &sum in &sums {
            changed |= sums::vectorize(body, cx, costs, sum);
        }
    }
    changed
}

/// Says whether a tree's cost, which is relative to the scalar code's, is a gain.
fn pays(
    body: &Body<'_>,
    cx: &mut Context<'_>,
    root: Inst,
    (name, what): (&'static str, &str),
    cost: i32,
    size: usize,
) -> bool {
    let (kind, name) = if cost < 0 { (RemarkKind::Passed, name) } else { (RemarkKind::Missed, "NotBeneficial") };
    cx.remark(body, root, kind, name, |remark| {
        remark.text(what).text(if cost < 0 { " SLP vectorized" } else { " not SLP vectorized" });
        remark.text(" with cost ").arg("Cost", cost).text(" and with tree size ").arg("TreeSize", size);
    });
    cost < 0
}
