//! `indvars`: what follows from a loop's induction variables. Comparisons that they decide fold, values after the loop
//! are computed without it, narrow ones are widened, and equal ones merged.

mod exits;
mod widen;

use limpid_ir::{Inst, InstFlags, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::for_each_loop;
use crate::analysis::Shape;
use crate::analysis::evolution::{Comparison, Evolution, Recurrence, Width, bits_of, may_recur};
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;

/// The most induction variables of one loop that are looked at.
const MOST_COUNTERS: usize = 16;

/// Instructions that may have lost their last use. They go at the end, since the evolution may name them.
type Leftovers = SmallVec<[Value; 16]>;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, visit)
}

fn visit(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    if !body.phis(shape.header).any(|phi| may_recur(body, shape, phi.into())) {
        return false;
    }
    let evolution = &mut Evolution::new(body, &cx.flow, shape);
    let mut leftovers = Leftovers::new();
    fold_comparisons(body, cx, evolution, &mut leftovers);
    exits::simplify(body, cx, evolution, &mut leftovers);
    widen::run(body, cx, evolution, &mut leftovers);
    merge_counters(body, evolution, &mut leftovers);
    let changed = infer_flags(body, evolution) || !leftovers.is_empty();
    if !leftovers.is_empty() {
        // Only edges that leave the loop go, so that its blocks stay as the visits of its neighbours expect them.
        for exit in &shape.exits {
            let condition = body.conditional_branch(exit.from).map(|branch| branch.0);
            let known = condition.and_then(|it| cfg::known_successor(body, body.terminator(exit.from), it));
            if known.is_some_and(|to| to != exit.to) {
                cfg::fold_terminator(body, exit.from);
            }
        }
        leftovers.into_iter().for_each(|value| body.erase_if_dead(value));
        erase_idle_counters(body, shape);
    }
    changed
}

/// The header's phis that have a recurrence.
fn counters(body: &Body<'_>, evolution: &mut Evolution<'_>) -> SmallVec<[(Inst, Recurrence); 2]> {
    let phis = body.phis(evolution.shape.header).filter(|&phi| body.is_used(phi));
    phis.filter_map(|phi| Some((phi, evolution.recurrence(body, phi.into())?))).take(MOST_COUNTERS).collect()
}

/// The instruction that steps a counter, if it is just one.
fn increment(body: &Body<'_>, shape: &Shape, phi: Inst) -> Option<Inst> {
    let next = body.incoming_value(phi, shape.latch).as_inst()?;
    (may_recur(body, shape, phi.into()) && body.operand(next, 0) == phi.into()).then_some(next)
}

fn fold_comparisons(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    evolution: &mut Evolution<'_>,
    leftovers: &mut Leftovers,
) {
    const MOST_COMPARISONS: usize = 64;
    let shape = evolution.shape;
    let all: SmallVec<[Inst; 8]> = shape.insts(body).filter(|&inst| body[inst].opcode == Opcode::ICmp).collect();
    let mut budget = MOST_COMPARISONS;
    for inst in all {
        let Some(comparison) = Comparison::of(body, inst.into(), true) else { continue };
        let user =
            body.only_user(inst).filter(|&it| body[it].opcode != Opcode::PHI && shape.contains(body.block_of(it)));
        let is_last_test = user == Some(body.terminator(shape.latch)) && shape.exits.len() == 1;
        if is_last_test
            || budget == 0
            || evolution.recurrence(body, comparison.left).is_none()
            || evolution.recurrence(body, comparison.right).is_none()
        {
            continue;
        }
        budget -= 1;
        let block = body.block_of(user.unwrap_or(inst));
        let is_decided = |&outcome: &bool| {
            let predicate = if outcome { comparison.predicate } else { comparison.predicate.inverse() };
            evolution.always_holds(body, &cx.flow, Comparison { predicate, ..comparison }, block)
        };
        let Some(outcome) = [true, false].into_iter().find(is_decided) else { continue };
        cx.remark(body, inst, RemarkKind::Passed, "ComparisonFolded", |remark| {
            remark.text("comparison is ").arg("Outcome", outcome).text(" in every iteration");
        });
        cx.observer.add(Counter::NumElimCmp, 1);
        let outcome = body.bool(outcome);
        body.replace_all_uses(inst, outcome);
        leftovers.push(inst.into());
    }
}

/// Makes one counter of those that have the same type, start and step.
fn merge_counters(body: &mut Body<'_>, evolution: &mut Evolution<'_>, leftovers: &mut Leftovers) {
    let shape = evolution.shape;
    let mut kept: SmallVec<[(Inst, Inst, Recurrence); 2]> = SmallVec::new();
    for (phi, recurrence) in counters(body, evolution) {
        let Some(next) = increment(body, shape, phi) else { continue };
        let is_twin = |other: &&(Inst, Inst, Recurrence)| {
            other.2 == recurrence
                && body[other.0].ty == body[phi].ty
                && body[other.1].opcode == body[next].opcode
                && body[next].opcode != Opcode::Or
                && body.operand(other.1, 1) == body.operand(next, 1)
                && shape.phi_values(body, other.0).0 == shape.phi_values(body, phi).0
        };
        match kept.iter().find(is_twin) {
            Some(&(twin, twin_next, _)) => {
                body.intersect(twin_next, next);
                body.replace_all_uses(phi, twin.into());
                leftovers.push(phi.into());
            }
            None => kept.push((phi, next, recurrence)),
        }
    }
}

/// Marks the increments that the trip count keeps from wrapping.
fn infer_flags(body: &mut Body<'_>, evolution: &mut Evolution<'_>) -> bool {
    let mut changed = false;
    for (phi, recurrence) in counters(body, evolution) {
        let Some(next) = increment(body, evolution.shape, phi).filter(|&it| body[it].opcode == Opcode::Add) else {
            continue;
        };
        let (Some(bits), Some(step)) = (bits_of(body, phi.into()), body.as_signed(body.operand(next, 1))) else {
            continue;
        };
        for (flag, is_signed) in [(InstFlags::NSW, true), (InstFlags::NUW, false)] {
            if body[next].flags.contains(flag)
                || evolution.bounds_on_count().next().is_none()
                || (!is_signed && step < 0)
                || body[next].ty == Type::I1
            {
                continue;
            }
            let width = Width { bits, is_signed };
            let Some(before) = evolution.within(&recurrence, width, None) else { continue };
            let after = Recurrence { start: before.start + step.into(), step: before.step };
            if evolution.within(&after, width, None).is_some_and(|exact| exact == after) {
                body.update(next, |data| data.with_flags(data.flags | flag));
                changed = true;
            }
        }
    }
    changed
}

/// Erases the counters that only step themselves.
fn erase_idle_counters(body: &mut Body<'_>, shape: &Shape) {
    body.for_each_phi(shape.header, |body, phi| {
        let next = body.only_user(phi).filter(|&next| body.only_user(next) == Some(phi));
        if next.is_some_and(|next| body.effects(next).is_removable()) {
            let poison = body.poison(body[phi].ty);
            body.replace_all_uses(phi, poison);
            body.erase_with_operands(phi);
        }
    });
}
