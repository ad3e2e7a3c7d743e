//! `loop-rotate`: moves a loop's test from its top to its bottom, and puts a copy before the loop as a guard.

use limpid_ir::metadata::{RecordKind, kinds};
use limpid_ir::{AttrKind, Block, Inst, Opcode, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::{copy, for_each_loop, is_dead_end, remark, size_of};
use crate::analysis::{Shape, is_movable, is_pure, is_speculatable};
use crate::body::{At, Body};
use crate::pipeline::Context;
use crate::transform::cfg;
use crate::transform::clone::{ValueMap, can_copy};

/// The most that a header may cost to copy.
const LARGEST_HEADER: u32 = 16;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, visit)
}

fn visit(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    let exit = shape.exits.first().filter(|exit| exit.from == shape.header && shape.header != shape.latch);
    let Some((exit, (_, if_true, if_false))) = exit.zip(body.conditional_branch(shape.header)) else {
        return fold_latch(body, shape);
    };
    // A latch that only checks for an error is no test of the loop's end.
    if shape.latch_exit().is_some_and(|other| !is_dead_end(body, other) || is_dead_end(body, exit.to)) {
        return false;
    }
    if shape.blocks.len() == 2 && fold_latch(body, shape) {
        return true;
    }
    let next = if if_true == exit.to { if_false } else { if_true };
    let size: u32 = body.insts(shape.header).map(|inst| size_of(body, inst)).sum();
    let limit = if body.has_attr(AttrKind::MinSize) { 2 } else { LARGEST_HEADER };
    if size > limit || !can_copy(body, shape.header) || body.only_predecessor(next).is_none() {
        remark(body, cx, shape, RemarkKind::Missed, "NotRotated", |remark| {
            remark.text("loop not rotated: its header, of size ").arg("Size", size).text(", cannot be copied");
        });
        return fold_latch(body, shape);
    }
    remark(body, cx, shape, RemarkKind::Passed, "Rotated", |remark| _ = remark.text("rotated loop"));
    rotate(body, cx, shape, next);
    cx.observer.add(Counter::NumRotated, 1);
    true
}

/// Moves a latch that only steps a counter above the exit test before it, which then ends the loop.
fn fold_latch(body: &mut Body<'_>, shape: &Shape) -> bool {
    const MOST_STEPS: usize = 2;
    let is_test = |&from: &Block| {
        body.conditional_branch(from).is_some()
            && shape.exits.iter().any(|it| it.from == from && it.is_tested_each_time)
    };
    let Some(test) = body.only_predecessor(shape.latch).filter(is_test) else { return false };
    let jump = body.terminator(shape.latch);
    let steps: SmallVec<[Inst; 4]> = body.insts(shape.latch).take(MOST_STEPS + 1).filter(|&it| it != jump).collect();
    let is_cheap = |&inst: &Inst| {
        use Opcode::*;
        matches!(body[inst].opcode, Add | Sub | GetElementPtr | Shl | LShr | AShr | Trunc | ZExt | SExt)
            && is_speculatable(body, inst)
    };
    if body.jump_target(shape.latch).is_none()
        || body.is_address_taken(shape.latch)
        || steps.len() > MOST_STEPS
        || !steps.iter().all(is_cheap)
    {
        return false;
    }
    let branch = body.terminator(test);
    steps.into_iter().for_each(|inst| body.speculate(inst, branch));
    cfg::forget_assignments(body, shape.latch, branch);
    body.attach(branch, kinds::LOOP, body.attachment(jump, kinds::LOOP));
    body.copy_incoming(shape.header, shape.latch, test);
    body.redirect(test, shape.latch, shape.header);
    body.erase_blocks(&[shape.latch]);
    true
}

/// `next` is the header's successor in the loop, which becomes the header.
fn rotate(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape, next: Block) {
    let &Shape { preheader, header, latch, .. } = shape;
    copy::close_blocks(body, cx, shape, &[header]);
    let (entry, test) = (body.terminator(preheader), body.terminator(header));
    let mut map = ValueMap::default();
    let mut copied: SmallVec<[Inst; 16]> = SmallVec::new();
    let mut cursor = body.cursor(header);
    while let Some(inst) = cursor.next(body).filter(|&inst| inst != test) {
        if body[inst].opcode == Opcode::PHI {
            map.insert(inst, body.incoming_value(inst, preheader));
        } else if is_pure(body, inst)
            && is_movable(body, inst)
            && body.operands(inst).iter().all(|&operand| shape.is_invariant(body, operand))
        {
            // Two copies and a phi would hide that it is invariant.
            body.move_to(inst, At::Before(entry));
            continue;
        } else {
            map.copy_records(body, inst, entry);
            let limit = body.inst_limit();
            map.copy(body, inst, At::Before(entry));
            if let Some(copy) = body.previous(entry).filter(|_| body.inst_limit() != limit) {
                body.debug.move_records(entry, copy);
            }
        }
        copied.push(inst);
    }
    map.copy_records(body, test, entry);
    let operands: SmallVec<[Value; 3]> = body.operands(test).iter().map(|&operand| map.get(operand)).collect();
    body.set_terminator(preheader, body[test], &operands);
    body.copy_attachments(test, entry);
    body.attach(entry, kinds::LOOP, None);
    body.set_loc(entry, body.loc(test));
    for successor in body.distinct_successors(header) {
        body.for_each_phi(successor, |body, phi| {
            body.add_incoming(phi, map.get(body.incoming_value(phi, header)), preheader);
        });
    }

    let mut merged = ValueMap::default();
    // The header's values are closed, so `next` dominates all their uses in other blocks.
    for &inst in &copied {
        body.forget_records_outside(inst, |block| block == header);
        if body.uses(inst).any(|each| body.use_block(each) != header) {
            let phi = body.insert_phi(next, body[inst].ty);
            body.replace_uses_if(inst, phi.into(), |body, each| body.use_block(each) != header);
            body.set_operands(phi, &[inst.into(), header.into(), map.get(inst), preheader.into()]);
            merged.insert(inst, phi);
        }
    }
    restate_variables(body, header, next, &merged);
    let back_edge = body.terminator(latch);
    body.attach(test, kinds::LOOP, body.attachment(back_edge, kinds::LOOP));
    body.attach(back_edge, kinds::LOOP, None);
    // A guard that skips the loop is left for `simplifycfg`, since the loop's blocks must stay reachable here.
    if cfg::known_successor(body, entry, operands[0]) == Some(next) {
        body.set_jump(preheader, next);
    }
    cfg::merge_successor(body, latch);
}

/// Says again at the new header what the old one said of variables, now in terms of its phis.
fn restate_variables(body: &mut Body<'_>, old: Block, new: Block, merged: &ValueMap) {
    let records = body.insts(old).flat_map(|inst| body.debug.records_before(inst));
    let records: SmallVec<[_; 8]> = records.filter(|&id| body.debug.record(id).kind == RecordKind::Value).collect();
    let first = body.first_non_phi(new);
    for &id in records.iter().rev() {
        let values: SmallVec<[Value; 2]> = body.debug.values(id).iter().map(|&value| merged.get(value)).collect();
        body.debug.add_record_first(first, *body.debug.record(id), &values);
    }
}
