//! Unrolling by a factor. A counted loop gets a main loop without tests, and itself runs the iterations that are left.
//! Any other is unrolled only if a pragma says so, and each copy keeps its tests.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::iterations::Iterations;
use super::{BACK_EDGE_COST, PRAGMA_THRESHOLD, Pragma, THRESHOLD};
use crate::analysis::Shape;
use crate::analysis::evolution::{Comparison, Evolution, Linear};
use crate::body::Body;
use crate::loops::{copy, expand, properties, remark};
use crate::pipeline::Context;

const LARGEST_FACTOR: u64 = 8;
const MOST_COUNT_COST: u32 = 6;

pub(super) fn try_unroll(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    evolution: &mut Evolution<'_>,
    size: u64,
    pragma: Pragma,
    objection: Option<&'static str>,
) -> bool {
    let shape = evolution.shape;
    let counted = counted(body, evolution);
    let count = counted.as_ref().map(|it| &it.0);
    let factor = match objection.map_or_else(|| choose_factor(evolution, count, room(body, size, pragma), pragma), Err)
    {
        Ok(factor) => factor,
        Err(why) => {
            remark(body, cx, shape, RemarkKind::Missed, "NotUnrolled", |remark| {
                remark.text("loop not unrolled: ").arg("Reason", why);
            });
            return false;
        }
    };
    remark(body, cx, shape, RemarkKind::Passed, "PartialUnrolled", |remark| {
        remark.text("unrolled loop by a factor of ").arg("UnrollCount", factor);
        if counted.as_ref().is_some_and(|it| it.0.as_constant().is_none()) {
            remark.text(" with run-time trip count");
        }
    });
    cx.observer.add(Counter::NumUnrolled, 1);
    properties::add(body, shape.latch, &["unroll.disable"], &["unroll."]);
    copy::close(body, cx, shape);
    match counted {
        Some((count, counter)) => unroll_counted(body, evolution, &count, counter, factor),
        None => {
            let (iterations, header, phis) = add_main_loop(body, shape, factor, true);
            close_main_loop(body, shape, &iterations, header, &phis);
            body.erase_blocks(&shape.blocks);
        }
    }
    true
}

/// The count of a loop that only its latch leaves, and the value with a recurrence that the latch tests.
fn counted(body: &Body<'_>, evolution: &mut Evolution<'_>) -> Option<(Linear, Value)> {
    let shape = evolution.shape;
    let condition = body.conditional_branch(shape.latch).filter(|_| shape.exits.len() == 1)?.0;
    let test = Comparison::of(body, condition, true)?;
    let counter = if shape.is_invariant(body, test.left) { test.right } else { test.left };
    let is_usable = shape.is_invariant(body, test.left) != shape.is_invariant(body, test.right)
        && (body.ty(counter) != Type::PTR
            || evolution.base(body, counter).is_some_and(|it| !body.is_undef_or_poison(it)));
    Some((evolution.count().filter(|_| is_usable)?, counter))
}

/// How many copies of a loop of this size there is room for.
fn room(body: &Body<'_>, size: u64, pragma: Pragma) -> u64 {
    let threshold = if pragma == Pragma::Enable { Some(THRESHOLD) } else { body.program.options.target.loop_buffer };
    threshold.map_or(0, |threshold| ((threshold - BACK_EDGE_COST) / (size - BACK_EDGE_COST)).min(LARGEST_FACTOR))
}

/// A reason not to unroll that needs no trip count.
pub(super) fn objection(body: &Body<'_>, shape: &Shape, size: u64, pragma: Pragma) -> Option<&'static str> {
    let is_call = |inst: Inst| {
        use Intrinsic::*;
        body[inst].opcode == Opcode::FRem
            || (body[inst].opcode.is_call() && matches!(body.intrinsic(inst), None | Some(Memcpy | Memmove | Memset)))
    };
    let has = |name| properties::has(body, shape.latch, name);
    Some(match pragma {
        Pragma::Count(factor) => return (factor.saturating_mul(size) > PRAGMA_THRESHOLD).then_some("it is too large"),
        _ if has("unroll.runtime.disable") || has("isvectorized") => "it is vectorized, or ends a loop that is",
        Pragma::None if body.program.options.target.loop_buffer.is_none() => "it does not pay on this target",
        _ if room(body, size, pragma) < 2 => "it is too large",
        _ if shape.exits.len() > 1 => "it has several exits",
        Pragma::Enable => return None,
        _ if !shape.is_innermost => "it holds another loop",
        _ if shape.insts(body).any(is_call) => "it makes a call",
        _ => return None,
    })
}

fn choose_factor(
    evolution: &Evolution<'_>,
    count: Option<&Linear>,
    room: u64,
    pragma: Pragma,
) -> Result<u64, &'static str> {
    if let Pragma::Count(factor) = pragma {
        return Ok(factor);
    }
    let count = count.ok_or("its trip count is not known on entry")?;
    if let Some(count) = count.as_constant() {
        let dividing = (2..=room).rev().find(|&factor| (count + 1) % i128::from(factor) == 0);
        return Ok(dividing.unwrap_or(1 << room.ilog2()));
    }
    if evolution.max_count().is_some_and(|most| most < LARGEST_FACTOR) {
        return Err("it runs only a few times");
    }
    if expand::cost(&evolution.solver, count) > MOST_COUNT_COST {
        return Err("its trip count is costly to compute");
    }
    Ok(1 << room.ilog2())
}

/// Makes the preheader lead to a new header with phis, and then to `factor` iterations.
fn add_main_loop<'s>(
    body: &mut Body<'_>,
    shape: &'s Shape,
    factor: u64,
    keeps_tests: bool,
) -> (Iterations<'s>, Block, SmallVec<[Inst; 4]>) {
    let header = body.add_block();
    body.append_to(header, body.loc(body.terminator(shape.preheader))).jump(shape.header);
    body.redirect(shape.preheader, shape.header, header);
    let mut iterations = Iterations::after(body, shape, header);
    let mut phis = SmallVec::new();
    for value in &mut iterations.values {
        let phi = body.insert_phi(header, body.ty(*value));
        body.add_incoming(phi, std::mem::replace(value, phi.into()), shape.preheader);
        phis.push(phi);
    }
    for left in (0..factor).rev() {
        iterations.add(body);
        if !keeps_tests && left > 0 {
            iterations.stay(body, &shape.exits[0]);
        }
    }
    (iterations, header, phis)
}

/// Adds the main loop's back edge, and returns its latch.
fn close_main_loop(
    body: &mut Body<'_>,
    shape: &Shape,
    iterations: &Iterations<'_>,
    header: Block,
    phis: &[Inst],
) -> Block {
    let latch = iterations.lead_to(body, header);
    phis.iter().zip(&iterations.values).for_each(|(&phi, &value)| body.add_incoming(phi, value, latch));
    body.attach(body.terminator(latch), kinds::LOOP, body.attachment(body.terminator(shape.latch), kinds::LOOP));
    properties::add(body, latch, &[], &[]);
    latch
}

fn unroll_counted(body: &mut Body<'_>, evolution: &mut Evolution<'_>, count: &Linear, counter: Value, factor: u64) {
    let shape = evolution.shape;
    let exit = shape.exits[0].to;
    let trips = expand::integer(body, evolution, &(count.clone() + 1), Type::I64);
    let mut builder = body.before_terminator(shape.preheader);
    let left = match factor.is_power_of_two() {
        true => builder.with_int(Opcode::And, trips, factor as i64 - 1),
        false => builder.with_int(Opcode::URem, trips, factor as i64),
    };
    // With 2⁶⁴ iterations `trips` is 0, and the loop runs them all as it is.
    let [factor_value, zero] = [factor, 0].map(|it| builder.body.int(Type::I64, it));
    let is_short = builder.icmp(IntPredicate::Ult, trips, factor_value);
    let left_sum = evolution.recurrence(body, left).expect("an invariant integer has a recurrence").start;
    let end = expand::value_at(body, evolution, counter, &(count - &left_sum)).expect("the counter has a recurrence");

    let (iterations, header, phis) = add_main_loop(body, shape, factor, false);
    let latch = close_main_loop(body, shape, &iterations, header, &phis);
    let (middle, loc) = (body.add_block(), body.loc(body.terminator(shape.latch)));
    let is_done = body.append_to(middle, loc).icmp(IntPredicate::Eq, left, zero);
    body.append_to(middle, loc).branch(is_done, exit, shape.header);
    body.rename_incoming(exit, latch, middle);
    let goes_on = body.before_terminator(latch).icmp(IntPredicate::Ne, iterations.map.get(counter), end);
    body.set_branch(latch, goes_on, header, middle);
    for (&phi, &value) in iterations.phis.iter().zip(&iterations.values) {
        body.add_incoming(phi, value, middle);
    }
    // The header's phis still have their entries for the preheader.
    body.set_branch(shape.preheader, is_short, shape.header, header);
}
