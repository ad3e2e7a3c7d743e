//! `simple-loop-unswitch`: moves branches on invariant conditions out of a loop. One that leaves the loop before any
//! effect simply moves. For any other the loop is copied, if it is small.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Opcode, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::{copy, for_each_loop, properties, size_of};
use crate::analysis::evolution::conjuncts;
use crate::analysis::{Effects, Shape};
use crate::body::Body;
use crate::pipeline::{Context, Level};
use crate::transform::cfg;
use crate::transform::clone::ValueMap;

/// The largest loop that is copied, at `-O2` and at `-O3`.
const SMALL: u32 = 24;
const LARGE: u32 = 100;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, |body, cx, shape| hoist_exits(body, cx, shape) || duplicate(body, cx, shape))
}

fn hoist_exits(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    const MOST_BLOCKS: usize = 16;
    let (mut preheader, mut block) = (shape.preheader, shape.header);
    let mut is_closed = false;
    for _ in 0..MOST_BLOCKS {
        let branch = body.terminator(block);
        let is_harmless = |inst: Inst| (body.effects(inst) - Effects::PINNED).is_removable();
        if !body.insts(block).all(is_harmless) {
            break;
        }
        if let Some((condition, if_true, if_false)) = body.conditional_branch(block) {
            let (inside, exit) = if shape.contains(if_true) { (if_true, if_false) } else { (if_false, if_true) };
            let mut parts = conjuncts(body, condition, inside == if_true);
            let is_whole = shape.is_invariant(body, condition);
            if is_whole {
                parts = smallvec::smallvec![(condition, inside == if_true)];
            }
            parts.retain(|part| part.0.as_const().is_none() && shape.is_invariant(body, part.0));
            if shape.contains(exit) || parts.is_empty() {
                break;
            }
            if !std::mem::replace(&mut is_closed, true) {
                copy::close(body, cx, shape);
            }
            if !body.phis(exit).all(|phi| shape.is_invariant(body, body.incoming_value(phi, block))) {
                break;
            }
            note(body, cx, branch, "moved an invariant exit before the loop");
            for (part, stays) in parts {
                // A part of a condition may be poison where the whole is not.
                let tested = if is_whole { part } else { body.before_terminator(preheader).freeze(part) };
                let next = cfg::split_edge(body, preheader, shape.header).expect("a preheader ends in a jump");
                body.copy_incoming(exit, block, preheader);
                body.set_branch(preheader, tested, if stays { next } else { exit }, if stays { exit } else { next });
                body.set_loc(body.terminator(preheader), body.loc(branch));
                if is_whole {
                    body.attach(body.terminator(preheader), kinds::PROF, body.attachment(branch, kinds::PROF));
                }
                assume(body, shape, part, stays);
                preheader = next;
            }
            if is_whole {
                body.set_jump(block, inside);
            }
        }
        match body.jump_target(block) {
            Some(next) if next != shape.header && shape.contains(next) => block = next,
            _ => break,
        }
    }
    is_closed
}

/// Replaces a condition within the loop.
fn assume(body: &mut Body<'_>, shape: &Shape, condition: Value, outcome: bool) {
    let outcome = body.bool(outcome);
    if let Some(inst) = condition.as_inst() {
        body.replace_uses_if(inst, outcome, |body, each| shape.contains(body.use_block(each)));
    }
}

fn note(body: &Body<'_>, cx: &mut Context<'_>, branch: Inst, text: &str) {
    cx.remark(body, branch, RemarkKind::Passed, "Unswitched", |remark| _ = remark.text(text));
    cx.observer.add(Counter::NumBranches, 1);
}

fn duplicate(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    if cx.options.level.speed() < 2 || body.optimizes_for_size() || shape.blocks.len() < 2 {
        return false;
    }
    let invariant_part = |&block: &Block| {
        let condition = body.conditional_branch(block)?.0;
        let parts: SmallVec<[_; 8]> = [true, false].into_iter().flat_map(|it| conjuncts(body, condition, it)).collect();
        let part = parts.into_iter().find(|part| part.0.as_const().is_none() && shape.is_invariant(body, part.0))?;
        Some((body.terminator(block), part.0))
    };
    let Some((branch, condition)) = shape.blocks.iter().find_map(invariant_part) else { return false };
    let size: u32 = shape.insts(body).map(|inst| size_of(body, inst)).sum();
    // Beside a call, a branch that always goes one way costs nothing.
    let calls = || shape.insts(body).any(|inst| body[inst].opcode.is_call() && body.intrinsic(inst).is_none());
    let limit = match cx.options.level {
        Level::O3 => LARGE,
        _ if shape.is_innermost && !calls() => SMALL,
        _ => 0,
    };
    if size > limit || !copy::can_copy(body, shape) || properties::has(body, shape.latch, "unswitch.nontrivial.disable")
    {
        cx.remark(body, branch, RemarkKind::Missed, "TooCostly", |remark| {
            remark.text("invariant branch not unswitched: the loop's size is ").arg("Size", size);
            remark.text(", and the threshold ").arg("Threshold", limit);
        });
        return false;
    }
    note(body, cx, branch, "copied the loop for each outcome of an invariant branch");
    let is_frozen = body.def(condition, Opcode::Freeze).is_some();
    let frozen = if is_frozen { condition } else { body.before_terminator(shape.preheader).freeze(condition) };
    let mut map = ValueMap::default();
    map.insert(condition, body.bool(false));
    let versions = copy::version_with(body, cx, shape, frozen, map);
    assume(body, shape, condition, true);
    // Each copy may have more such branches, and this pass runs again in each caller.
    for latch in [shape.latch, versions.map.block(shape.latch)] {
        properties::add(body, latch, &["unswitch.nontrivial.disable"], &[]);
    }
    true
}
