//! Horizontal reductions: sums of many like terms, and so with any other [`Reducer`].

use limpid_ir::{Inst, InstFlags, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::pricing::Price;
use super::tree::{Lanes, Tree};
use crate::analysis::strip_offset;
use crate::body::Body;
use crate::pipeline::Context;
use crate::vectorize::bits;
use crate::vectorize::cost::{self, Costs};
use crate::vectorize::operation::Operation;
use crate::vectorize::reduction::Reducer;

const FEWEST_TERMS: usize = 4;
const MOST_TERMS: usize = 65;

/// A quick test: `inst` continues an operation of its own kind, and nothing continues it.
#[inline]
pub(super) fn may_end_at(body: &Body<'_>, inst: Inst) -> bool {
    use Intrinsic::*;
    let is_candidate = match body[inst].opcode {
        Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor => body[inst].ty != Type::I1,
        Opcode::FAdd | Opcode::FMul => body[inst].flags.contains(InstFlags::REASSOC),
        _ => matches!(body.intrinsic(inst), Some(SMin | SMax | UMin | UMax | Minnum | Maxnum)),
    };
    is_candidate
        && body.operands(inst).iter().any(|operand| operand.as_inst().is_some_and(|it| continues(body, it, inst)))
        && !body.only_user(inst).is_some_and(|user| continues(body, inst, user))
}

fn continues(body: &Body<'_>, inner: Inst, outer: Inst) -> bool {
    (body[inner].opcode, body.intrinsic(inner)) == (body[outer].opcode, body.intrinsic(outer))
        && body.block_of(inner) == body.block_of(outer)
        && body.has_one_use(inner)
}

struct Sum {
    reducer: Reducer,
    /// The instructions that combine the terms.
    links: SmallVec<[Inst; 8]>,
    terms: Lanes,
}

impl Sum {
    fn ending_at(body: &Body<'_>, root: Inst) -> Option<Sum> {
        let of = |inst| Reducer::of(Operation::of(body, inst)?.0).filter(|reducer| reducer.may_reorder());
        let mut sum = Sum { reducer: of(root)?, links: SmallVec::new(), terms: Lanes::new() };
        let mut pending: Lanes = smallvec::smallvec![root.into()];
        while let Some(value) = pending.pop() {
            let has_room = sum.links.len() + 1 < MOST_TERMS;
            let link = value.as_inst().filter(|&inst| inst == root || (has_room && continues(body, inst, root)));
            match link.and_then(|link| Some((link, sum.reducer.merged(of(link)?)?))) {
                Some((link, reducer)) => {
                    sum.reducer = reducer;
                    sum.links.push(link);
                    pending.extend(Operation::of(body, link)?.1.iter().rev().copied());
                }
                None => sum.terms.push(value),
            }
        }
        (sum.terms.len() >= FEWEST_TERMS).then_some(sum)
    }

    /// The most terms that have one opcode, in their block's order; loads in that of their offsets.
    fn like_terms(&self, body: &Body<'_>, root: Inst) -> Option<SmallVec<[Inst; 8]>> {
        let is_local = |&inst: &Inst| {
            !matches!(body[inst].opcode, Opcode::Argument | Opcode::PHI) && body.block_of(inst) == body.block_of(root)
        };
        let mut insts: SmallVec<[Inst; 8]> =
            self.terms.iter().filter_map(|term| term.as_inst()).filter(is_local).collect();
        let offset =
            |inst| body.def(Value::from(inst), Opcode::Load).map(|it| strip_offset(body, body.operand(it, 0)).1);
        insts.sort_by_cached_key(|&inst| (body[inst].opcode, offset(inst), body.position(inst)));
        insts.dedup();
        let alike = insts.chunk_by(|&one, &other| body[one].opcode == body[other].opcode).max_by_key(|it| it.len())?;
        (alike.len() >= FEWEST_TERMS).then(|| alike.into())
    }
}

pub(super) fn vectorize(body: &mut Body<'_>, cx: &mut Context<'_>, costs: Costs, root: Inst) -> bool {
    let mut end = root;
    let mut changed = false;
    for _ in 0..MOST_TERMS / FEWEST_TERMS {
        let Some(next) = reduce_part(body, cx, costs, end) else { break };
        end = next;
        changed = true;
    }
    changed
}

/// Reduces some terms as one vector. Returns the sum's new end, or the erased one if it has become a constant.
fn reduce_part(body: &mut Body<'_>, cx: &mut Context<'_>, costs: Costs, root: Inst) -> Option<Inst> {
    const MOST_REGISTERS: u32 = 4;
    let sum = Sum::ending_at(body, Some(root).filter(|&root| !body.is_erased(root))?)?;
    let alike = sum.like_terms(body, root)?;
    let len = 1 << (alike.len() as u32).min(MOST_REGISTERS * costs.width / bits(sum.reducer.0.ty)).ilog2();
    let chosen: Lanes = alike[..len as usize].iter().map(|&inst| inst.into()).collect();
    let mut rest = sum.terms.clone();
    for term in &chosen {
        rest.remove(rest.iter().position(|it| it == term)?);
    }
    let tree = Tree::grow(body, &mut cx.alias, body.block_of(root), chosen)?;
    let price = Price::of(body, costs, &tree, root, &sum.links, &rest);
    let cost = price.cost + costs.reduction(sum.reducer, len) as i32 - ((len - 1) * cost::of_scalar(body, root)) as i32;
    if !super::pays(body, cx, root, ("VectorizedHorizontalReduction", "Horizontal reduction"), cost, tree.nodes.len()) {
        return None;
    }
    let vector = price.commit(body, cx, &tree, root);
    // What a loop carries comes last, to keep its chain short.
    rest.sort_by_key(|&term| body.def(term, Opcode::PHI).is_some());
    let mut builder = body.before(root);
    let reduced = sum.reducer.reduce(&mut builder, &[vector]);
    let result = rest.iter().fold(reduced, |all, &term| sum.reducer.0.emit(&mut builder, &[all, term]));
    body.replace_all_uses(root, result);
    body.erase_with_operands(root);
    Some(result.as_inst().unwrap_or(root))
}
