//! `memcpyopt`: reads a copy's source from where that was copied, and removes the temporaries that copies lead into or
//! out of.

mod temporaries;

use limpid_ir::{Block, Inst, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;

use super::{is_copy, is_fill, is_marker_of, written_by};
use crate::analysis::{Location, known_alignment};
use crate::body::Body;
use crate::pipeline::Context;

/// How many instructions a search may pass.
const MOST_STEPS: usize = 160;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if !body.has_any(Opcode::Call) {
        return false;
    }
    let is_plain_copy = |&inst: &Inst| {
        is_copy(body, inst) && [1, 2].iter().all(|&index| body.ty(body.operand(inst, index)) == Type::PTR)
    };
    let mut copies: Vec<Inst> = cx.flow.rpo().flat_map(|block| body.insts(block)).filter(is_plain_copy).collect();
    if copies.is_empty() {
        return false;
    }
    let mut changed = false;
    cx.flow.update_loops(body);
    cx.flow.update_dominators(body);
    for copy in &mut copies {
        if let Some(new) = forward(body, cx, *copy) {
            *copy = new;
            changed = true;
        }
    }
    // Which accesses follow which is not known if a `longjmp` may come back.
    let removes_temporaries = !body.calls_returns_twice();
    for copy in copies.into_iter().filter(|_| removes_temporaries) {
        if !body.is_erased(copy) && is_copy(body, copy) && temporaries::remove(body, cx, copy) {
            cx.alias.forget();
            cx.observer.count(Counter::NumMemCpyInstr);
            changed = true;
        }
    }
    changed
}

/// The instructions that a search back from `inst` looks at.
fn before(body: &Body<'_>, inst: Inst) -> impl Iterator<Item = Inst> {
    body.preceding(inst).take(MOST_STEPS)
}

fn alignment(body: &Body<'_>, call: Inst, index: usize) -> (Value, limpid_ir::Align) {
    let pointer = body.call_args(call)[index];
    (pointer, known_alignment(body, pointer).max(body.call(call).site_attrs().param(index).align().unwrap_or_default()))
}

/// Replaces a copy by what wrote its source. Returns what stands in its place, or itself if it is erased.
fn forward(body: &mut Body<'_>, cx: &mut Context<'_>, copy: Inst) -> Option<Inst> {
    let (to, from) = (Location::of_argument(body, copy, 0), Location::of_argument(body, copy, 1));
    let ends_search = |&inst: &Inst| from.object == inst.into() || cx.alias.may_write(body, inst, &from);
    let writer = before(body, copy).find(ends_search);
    let is_unwritten = |writer| {
        is_marker_of(body, writer, Intrinsic::LifetimeStart, from.object) || body[writer].opcode == Opcode::Alloca
    };
    if to.address == from.address || writer.is_some_and(is_unwritten) {
        body.erase(copy);
        cx.observer.count(Counter::NumMemCpyInstr);
        return Some(copy);
    }
    let (destination, size) = (alignment(body, copy, 0), body.operand(copy, 3));
    let covering = writer
        .filter(|&it| body[it].opcode == Opcode::Call)
        .and_then(|writer| Some((writer, written_by(body, writer)?.offset_of(&from)?)));
    let new = match covering {
        Some((writer, _)) if is_fill(body, writer) => {
            let byte = body.operand(writer, 2);
            body.before(copy).memset(destination, byte, size)
        }
        Some((writer, offset)) if body.ty(body.operand(writer, 2)) == Type::PTR => {
            let origin = Location::of_argument(body, writer, 1);
            // A `memmove` may change its own source.
            let mut between = before(body, copy).take_while(|&inst| inst != writer);
            let is_changed = between.any(|inst| cx.alias.may_write(body, inst, &origin))
                || (body.intrinsic(writer) == Some(Intrinsic::Memmove) && cx.alias.may_write(body, writer, &origin));
            drop(between);
            let may_overlap = cx.alias.may_alias(body, &to, &origin);
            if is_changed || (may_overlap && from.size.is_none_or(|size| size > 64)) {
                return None;
            }
            let (pointer, align) = alignment(body, writer, 1);
            let mut builder = body.before(copy);
            let source = (builder.offset(pointer, offset as i64), align.at_offset(offset));
            builder.transfer(
                if may_overlap { Intrinsic::Memmove } else { Intrinsic::Memcpy },
                destination,
                source,
                size,
            )
        }
        _ if body.intrinsic(copy) == Some(Intrinsic::Memmove) && !cx.alias.may_write(body, copy, &from) => {
            let source = alignment(body, copy, 1);
            body.before(copy).transfer(Intrinsic::Memcpy, destination, source, size)
        }
        _ => return None,
    };
    body.erase(copy);
    Some(new)
}

/// Whether a block has just one successor that is no landing pad.
fn leads_straight_on(body: &Body<'_>, block: Block) -> bool {
    body.jump_target(block).is_some() || body[body.terminator(block)].opcode == Opcode::Invoke
}
