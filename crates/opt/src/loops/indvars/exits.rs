//! A loop's exits, by their counts: those that are never taken, the values at the others, and checks that can be
//! decided before the loop.

use limpid_ir::{Inst, IntPredicate, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::Leftovers;
use crate::analysis::evolution::{Evolution, Linear};
use crate::analysis::{Exit, Flow, Shape};
use crate::body::{Body, Use};
use crate::loops::{expand, has_effects, is_dead_end};
use crate::pipeline::Context;

/// The most that a value after the loop may cost to compute.
const CHEAP: u32 = 3;
/// The same, if the loop may then go, or lose its checks.
const AFFORDABLE: u32 = 16;
const MOST_EXITS: usize = 12;

pub(super) fn simplify(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    evolution: &mut Evolution<'_>,
    leftovers: &mut Leftovers,
) {
    let shape = evolution.shape;
    if shape.exits.len() > MOST_EXITS || evolution.bounds_on_count().next().is_none() {
        return;
    }
    let mut live: SmallVec<[usize; 4]> = SmallVec::new();
    for (index, exit) in shape.exits.iter().enumerate() {
        let branch = body.conditional_branch(exit.from);
        if branch.is_some_and(|(condition, if_true, _)| body.as_int(condition) == Some((if_true != exit.to).into())) {
            continue;
        }
        if is_preceded(evolution, index) {
            cx.remark(body, body.terminator(exit.from), RemarkKind::Passed, "ExitRemoved", |remark| {
                remark.text("removed an exit: the loop always ends before it would be taken");
            });
            cx.observer.add(Counter::NumElimCmp, 1);
            let never = body.bool(false);
            set_condition(body, exit, never, leftovers);
        } else {
            live.push(index);
        }
    }
    let is_idle = shape.is_innermost && !has_effects(body, shape);
    let outside = outside_uses(body, &cx.flow, shape);
    let is_computable = |evolution: &mut Evolution<'_>, (inst, _, exit): (Inst, Use, Option<usize>), limit| {
        exit.and_then(|exit| cost_at(body, evolution, inst, exit)).is_some_and(|cost| cost <= limit)
    };
    let is_counted = is_idle && live.iter().all(|&index| evolution.exits[index].exact().is_some());
    let is_dead = is_counted && outside.iter().all(|&each| is_computable(evolution, each, AFFORDABLE));
    // If the loop has no effects, a check that would fail in the end may as well fail at once.
    let checks = live.iter().take_while(|&&index| {
        let exit = &shape.exits[index];
        let mut uses = outside.iter().filter(|each| each.2.is_none_or(|exit| exit == index));
        is_counted
            && Some(&index) != live.last()
            && (is_dead || is_dead_end(body, exit.to))
            && uses.all(|&each| is_computable(evolution, each, AFFORDABLE))
    });
    let checks: SmallVec<[usize; 4]> = checks.copied().collect();
    let chosen = outside.iter().filter(|&&each| match each.2 {
        Some(exit) if is_dead || checks.contains(&exit) => true,
        Some(exit) if shape.exits[exit].from == shape.latch => is_computable(evolution, each, CHEAP),
        _ => is_computable(evolution, each, 0),
    });
    let chosen: SmallVec<[_; 4]> = chosen.copied().collect();
    let mut last: Option<(Inst, usize, Value)> = None;
    for (inst, each, exit) in chosen {
        let exit = exit.expect("the use follows one exit");
        let count = evolution.exits[exit].exact().expect("the exit is counted").clone();
        let known = last.filter(|last| (last.0, last.1) == (inst, exit)).map(|last| last.2);
        let value = known.or_else(|| expand::value_at(body, evolution, inst.into(), &count)).expect("it has a cost");
        last = Some((inst, exit, value));
        body.set_use(each, value);
        leftovers.push(inst.into());
        cx.observer.add(Counter::NumReplaced, 1);
    }
    decide_before(body, cx, evolution, &checks, &live, leftovers);
}

/// Whether another exit is always taken before this one would be.
fn is_preceded(evolution: &Evolution<'_>, index: usize) -> bool {
    let Some(own) = evolution.exits[index].exact() else { return false };
    let mut others = evolution.exits.iter().enumerate().filter(|other| other.0 != index);
    others.any(|(other, count)| {
        let bound = count.bound.clone().map(|bound| bound + i128::from(other > index));
        bound.is_some_and(|bound| evolution.solver.is_at_most(&bound, own))
    })
}

/// Makes the exit be taken just when `condition` holds.
fn set_condition(body: &mut Body<'_>, exit: &Exit, condition: Value, leftovers: &mut Leftovers) {
    let (old, if_true, _) = body.conditional_branch(exit.from).expect("a counted exit is a branch");
    let condition = match condition.as_inst() {
        _ if if_true == exit.to => condition,
        Some(inst) => body.before_terminator(body.block_of(inst)).not(condition),
        None => body.bool(body.is_zero(condition)),
    };
    body.set_operand(body.terminator(exit.from), 0, condition);
    leftovers.push(old);
}

/// Each use after the loop of a value in it, with the exit that alone leads there.
fn outside_uses(body: &Body<'_>, flow: &Flow, shape: &Shape) -> SmallVec<[(Inst, Use, Option<usize>); 4]> {
    let exit_of = |each: Use| {
        let (block, needed_in) = (body.block_of(each.user), body.use_block(each));
        shape.exits.iter().position(|exit| match body[each.user].opcode {
            Opcode::PHI if needed_in == exit.from => block == exit.to,
            _ => body.only_predecessor(exit.to).is_some() && flow.dominates(exit.to, needed_in),
        })
    };
    let uses = shape.insts(body).flat_map(|inst| body.uses(inst).map(move |each| (inst, each)));
    let outside = uses.filter(|(_, each)| !shape.contains(body.block_of(each.user)));
    outside.map(|(inst, each)| (inst, each, exit_of(each))).collect()
}

/// What it costs to compute an instruction's value at an exit.
fn cost_at(body: &Body<'_>, evolution: &mut Evolution<'_>, inst: Inst, exit: usize) -> Option<u32> {
    let count = evolution.exits[exit].exact()?.clone();
    let recurrence = evolution.recurrence(body, inst.into())?;
    if body[inst].ty == Type::PTR {
        let base = evolution.base(body, inst.into())?;
        evolution.recurrence(body, base)?;
    }
    let value = evolution.at(&recurrence, &count);
    Some(expand::cost(&evolution.solver, &value))
}

/// Gives each of the first exits, `checks`, an invariant condition: that no later one has a lower count.
fn decide_before(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    evolution: &mut Evolution<'_>,
    checks: &[usize],
    live: &[usize],
    leftovers: &mut Leftovers,
) {
    if checks.is_empty() {
        return;
    }
    let shape = evolution.shape;
    let counts: SmallVec<[Linear; 4]> = live.iter().filter_map(|&index| evolution.exits[index].bound.clone()).collect();
    let mut least: Option<Value> = None;
    for (place, count) in counts.iter().enumerate().rev() {
        let own = expand::integer(body, evolution, count, Type::I64);
        let mut builder = body.before_terminator(shape.preheader);
        let own = if own.as_const().is_some() { own } else { builder.freeze(own) };
        let Some(later) = least else {
            least = Some(own);
            continue;
        };
        let is_first = builder.icmp(IntPredicate::Ule, own, later);
        least = Some(builder.select(is_first, own, later));
        if let Some(&index) = checks.get(place) {
            let exit = &shape.exits[index];
            cx.remark(body, body.terminator(exit.from), RemarkKind::Passed, "CheckHoisted", |remark| {
                remark.text("this check is decided before the loop");
            });
            set_condition(body, exit, is_first, leftovers);
        }
    }
    leftovers.extend(least);
}
