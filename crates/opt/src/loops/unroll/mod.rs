//! `loop-unroll-full` unrolls loops of a small constant trip count, and peels a first iteration that is special.
//! `loop-unroll`, which runs late, also unrolls small inner loops by a factor. Both honour pragmas.

mod iterations;
mod partial;

use limpid_ir::{Inst, IntPredicate, Opcode, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use rustc_hash::FxHashSet;

use super::{copy, for_each_loop, properties, remark, size_of};
use crate::analysis::evolution::{Comparison, Evolution};
use crate::analysis::{Shape, is_pure, underlying_object};
use crate::body::{Body, Loc};
use crate::pipeline::{Context, Level};
use iterations::Iterations;

/// The most that a fully unrolled loop may cost, at `-O2`, at `-O3`, and if a pragma asks for it.
const THRESHOLD: u64 = 150;
const AGGRESSIVE_THRESHOLD: u64 = 300;
const PRAGMA_THRESHOLD: u64 = 16 * 1024;
/// The comparison and the branch, which copies do not need.
const BACK_EDGE_COST: u64 = 2;
const LARGEST_PEELED: u64 = 40;

pub fn run_full(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, |body, cx, shape| visit(body, cx, shape, false))
}

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, |body, cx, shape| visit(body, cx, shape, true))
}

/// What the source asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pragma {
    None,
    Disable,
    /// Fully if possible, and otherwise as seems best.
    Enable,
    Count(u64),
}

impl Pragma {
    fn of(body: &Body<'_>, shape: &Shape) -> Pragma {
        let has = |name| properties::has(body, shape.latch, name);
        match properties::get(body, shape.latch, "unroll.count") {
            _ if has("unroll.disable") => Pragma::Disable,
            Some(0 | 1) => Pragma::Disable,
            Some(count) => Pragma::Count(count),
            None if has("unroll.full") || has("unroll.enable") => Pragma::Enable,
            None if has("disable_nonforced") => Pragma::Disable,
            None => Pragma::None,
        }
    }
}

fn visit(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape, is_late: bool) -> bool {
    let pragma = Pragma::of(body, shape);
    let threshold = match (pragma, cx.options.level) {
        (Pragma::Disable, _) => 0,
        (Pragma::Enable | Pragma::Count(_), _) => PRAGMA_THRESHOLD,
        (_, level) if body.optimizes_for_size() || level.speed() < 2 => 0,
        (_, Level::O3) => AGGRESSIVE_THRESHOLD,
        _ => THRESHOLD,
    };
    let size = shape.insts(body).map(|inst| u64::from(size_of(body, inst))).sum::<u64>().max(BACK_EDGE_COST + 1);
    const LARGEST_SIMULATED: u64 = 4 * AGGRESSIVE_THRESHOLD;
    if size > threshold.max(LARGEST_SIMULATED) || shape.exits.is_empty() || !copy::can_copy(body, shape) {
        return false;
    }
    let objection = if is_late { partial::objection(body, shape, size, pragma) } else { None };
    let evolution = &mut match is_late && objection.is_none() {
        true => Evolution::new(body, &cx.flow, shape),
        false => Evolution::without_guards(body, shape),
    };
    let exact = evolution.exits.iter().filter_map(|exit| u64::try_from(exit.exact()?.as_constant()?).ok()).min();
    // With only a bound, each copy keeps its tests. That pays for two copies at most.
    let bounded = evolution.max_count().filter(|&most| most <= 1 || (pragma == Pragma::Enable && most < 8));
    let count = exact.into_iter().chain(bounded).min().or_else(|| simulate(body, shape));
    if let Some(count) = count.filter(|&count| !matches!(pragma, Pragma::Count(factor) if factor <= count)) {
        let trips = count.saturating_add(1);
        let cost = (size - BACK_EDGE_COST).saturating_mul(trips).saturating_add(BACK_EDGE_COST);
        if count == 0 || cost < threshold || folds_enough(body, shape, size, trips, threshold) {
            remark(body, cx, shape, RemarkKind::Passed, "FullyUnrolled", |remark| {
                remark.text("completely unrolled loop with ").arg("UnrollCount", trips).text(" iterations");
            });
            cx.observer.add(Counter::NumCompletelyUnrolled, 1);
            cx.observer.add(Counter::NumUnrolled, 1);
            unroll_fully(body, cx, evolution, count);
            return true;
        }
        remark(body, cx, shape, RemarkKind::Missed, "TooCostly", |remark| {
            remark.text("loop with ").arg("TripCount", trips).text(" iterations not completely unrolled: cost=");
            remark.arg("Cost", cost).text(", threshold=").arg("Threshold", threshold);
        });
    }
    if threshold == 0 {
        return false;
    }
    if is_late {
        return partial::try_unroll(body, cx, evolution, size, pragma, objection);
    }
    let is_peeled = pragma == Pragma::None
        && size <= LARGEST_PEELED
        && shape.is_innermost
        && shape.latch_exit().is_some()
        && !properties::has(body, shape.latch, "peeled")
        && is_first_iteration_special(body, evolution);
    if is_peeled {
        remark(body, cx, shape, RemarkKind::Passed, "Peeled", |remark| {
            remark.text("peeled loop by ").arg("PeelCount", 1).text(" iterations");
        });
        peel(body, cx, shape);
    }
    is_peeled
}

/// The count of a loop whose latch tests a phi that is shifted, multiplied or the like, found by running that.
fn simulate(body: &mut Body<'_>, shape: &Shape) -> Option<u64> {
    const MOST_ITERATIONS: u64 = 32;
    let (condition, if_true, _) = body.conditional_branch(shape.latch).filter(|_| shape.latch_exit().is_some())?;
    let test = body.def(condition, Opcode::ICmp)?;
    let (tested, limit) = (body.operand(test, 0), body.operand(test, 1));
    body.as_int(limit)?;
    let phi = body.phis(shape.header).find(|&it| tested == it.into() || tested == shape.phi_values(body, it).1)?;
    let (mut value, next) = shape.phi_values(body, phi);
    let next = next.as_inst().filter(|&it| body[it].opcode.is_binary() && body[it].opcode != Opcode::Add)?;
    let (step, comparison, operand) = (body[next], body[test], body.operand(next, 1));
    if body.operand(next, 0) != phi.into() || body.as_int(operand).is_none() {
        return None;
    }
    for count in 0..MOST_ITERATIONS {
        body.as_int(value)?;
        let stepped = crate::simplify::simplify(body, &step, &[value, operand])?;
        let seen = if tested == phi.into() { value } else { stepped };
        let outcome = crate::simplify::simplify(body, &comparison, &[seen, limit])?;
        if (body.as_int(outcome)? != 0) != (if_true == shape.header) {
            return Some(count);
        }
        value = stepped;
    }
    None
}

/// Whether so much becomes constant in each copy that the loop is worth up to four times the threshold.
fn folds_enough(body: &Body<'_>, shape: &Shape, size: u64, trips: u64, threshold: u64) -> bool {
    const MOST_TRIPS: u64 = 16;
    const MOST_BOOST: u64 = 4;
    if trips > MOST_TRIPS || !shape.is_innermost || threshold == 0 {
        return false;
    }
    let mut constants: FxHashSet<Value> = FxHashSet::default();
    let mut left = 0;
    for inst in shape.insts(body) {
        let is_constant = |value: &Value| value.as_inst().is_none() || constants.contains(value);
        let operands = body.operands(inst);
        let folds = match body[inst].opcode {
            Opcode::PHI => body.block_of(inst) == shape.header && is_constant_counter(body, shape, inst),
            Opcode::Br | Opcode::Switch => is_constant(&operands[0]),
            Opcode::Load => {
                let table = || body.as_global(underlying_object(body, operands[0]));
                is_constant(&operands[0]) && table().is_some_and(|it| body.program.constant_initializer(it).is_some())
            }
            _ => is_pure(body, inst) && operands.iter().all(is_constant),
        };
        if folds {
            constants.insert(inst.into());
        } else if !(body[inst].opcode == Opcode::GetElementPtr && is_constant(&operands[1])) {
            left += u64::from(size_of(body, inst));
        }
    }
    left * trips * left < threshold * size.min(MOST_BOOST * left).max(1)
}

fn is_constant_counter(body: &Body<'_>, shape: &Shape, phi: Inst) -> bool {
    let (start, next) = shape.phi_values(body, phi);
    let is_known = |&operand: &Value| operand == phi.into() || operand.as_const().is_some();
    start.as_const().is_some()
        && next.as_inst().is_some_and(|it| is_pure(body, it) && body.operands(it).iter().all(is_known))
}

/// The back edge is taken at most `count` times.
fn unroll_fully(body: &mut Body<'_>, cx: &mut Context<'_>, evolution: &Evolution<'_>, count: u64) {
    let shape = evolution.shape;
    copy::close(body, cx, shape);
    let mut iterations = Iterations::after(body, shape, shape.preheader);
    for iteration in 0..=count {
        iterations.add(body);
        for (exit, own) in shape.exits.iter().zip(&evolution.exits) {
            if own.exact().is_some_and(|own| evolution.solver.bounds(own).0 > iteration.into()) {
                iterations.stay(body, exit);
            }
        }
    }
    let end = body.add_block();
    body.append_to(end, Loc::NONE).unreachable();
    let latch = iterations.lead_to(body, end);
    if let Some(exit) = body.distinct_successors(latch).into_iter().find(|&to| to != end) {
        body.set_jump(latch, exit);
    }
    body.erase_blocks(&shape.blocks);
}

/// Whether a phi is invariant, or a branch decided, in all iterations but the first.
fn is_first_iteration_special(body: &Body<'_>, evolution: &mut Evolution<'_>) -> bool {
    let shape = evolution.shape;
    let settles = |phi| {
        let (start, next) = shape.phi_values(body, phi);
        start != next && shape.is_invariant(body, next)
    };
    let mut tests_for_start = |block| {
        let (condition, if_true, if_false) = body.conditional_branch(block)?;
        let test =
            Comparison::of(body, condition, true).filter(|_| shape.contains(if_true) && shape.contains(if_false))?;
        let (left, right) = (evolution.recurrence(body, test.left)?, evolution.recurrence(body, test.right)?);
        let is_equality = matches!(test.predicate, IntPredicate::Eq | IntPredicate::Ne);
        Some(is_equality && left.start == right.start && left.step != right.step)
    };
    body.phis(shape.header).any(settles) || shape.blocks.iter().any(|&block| tests_for_start(block) == Some(true))
}

fn peel(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) {
    copy::close(body, cx, shape);
    let mut iterations = Iterations::after(body, shape, shape.preheader);
    iterations.add(body);
    let latch = iterations.lead_to(body, shape.header);
    body.rename_incoming(shape.header, shape.preheader, latch);
    for (&phi, &value) in iterations.phis.iter().zip(&iterations.values) {
        body.set_operand(phi, body.incoming_index(phi, latch).expect("the entry was renamed"), value);
    }
    properties::add(body, shape.latch, &["peeled"], &[]);
}
