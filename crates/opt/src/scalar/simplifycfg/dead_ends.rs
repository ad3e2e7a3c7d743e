//! Code after which nothing runs, edges that lead only to undefined behaviour, and landing pads that do nothing.

use limpid_ir::{AttrKind, Block, Inst, InstFlags, Intrinsic, Opcode, TailKind, Type, Value};
use smallvec::SmallVec;

use crate::analysis::Effects;
use crate::body::Body;
use crate::transform::{cfg, weights};

/// Ends a block where execution cannot go on, and makes an `invoke` that cannot unwind a call.
pub(super) fn cut_block(body: &mut Body<'_>, block: Block) -> bool {
    let terminator = body.terminator(block);
    let is_invoke = body[terminator].opcode == Opcode::Invoke;
    let is_plain_call = is_invoke && !body.effects(terminator).contains(Effects::MAY_UNWIND);
    if is_plain_call {
        cfg::change_to_call(body, terminator);
    } else if is_invoke && body.effects(terminator).contains(Effects::NEVER_RETURNS) {
        return cut_normal_edge(body, block);
    }
    let end = body.insts(block).find_map(|inst| match body[inst].opcode {
        Opcode::Store | Opcode::Load if body.pointer_operand(inst).as_inst().is_some() => None,
        Opcode::Call | Opcode::Store | Opcode::Load if is_undefined(body, inst) => Some(inst),
        Opcode::Call if body[inst].tail_kind() == TailKind::MustTail => None,
        Opcode::Call if body.effects(inst).contains(Effects::NEVER_RETURNS) => body.next(inst),
        _ => None,
    });
    let end = end.filter(|&end| body[end].opcode != Opcode::Unreachable);
    end.into_iter().for_each(|end| cfg::make_unreachable(body, end));
    is_plain_call || end.is_some()
}

fn cut_normal_edge(body: &mut Body<'_>, block: Block) -> bool {
    let normal = body.successors(block).next().expect("an invoke has a normal block");
    if body[body.first(normal)].opcode == Opcode::Unreachable {
        return false;
    }
    let end = body.add_block();
    body.append_to(end, body.loc(body.terminator(block))).unreachable();
    body.redirect(block, normal, end);
    body.for_each_phi(normal, |body, phi| _ = body.remove_incoming(phi, block));
    true
}

fn is_undefined(body: &Body<'_>, inst: Inst) -> bool {
    if body.intrinsic(inst) == Some(Intrinsic::Assume) {
        return body.is_zero(body.operand(inst, 1));
    }
    let pointer = body.operand(inst, usize::from(body[inst].opcode == Opcode::Store));
    let is_null =
        || body.is_zero(pointer) && body.ty(pointer) == Type::PTR && !body.has_attr(AttrKind::NullPointerIsValid);
    pointer.as_const().is_some()
        && !body[inst].flags.contains(InstFlags::VOLATILE)
        && (body.is_undef_or_poison(pointer) || is_null())
}

pub(super) fn is_dead_end(body: &Body<'_>, block: Block) -> bool {
    const MOST_SKIPPED: usize = 8;
    let is_passed = |&inst: &Inst| body.effects(inst).always_continues() && !body[inst].opcode.is_terminator();
    body[body.terminator(block)].opcode == Opcode::Unreachable
        && body.insts(block).take(MOST_SKIPPED).find(|inst| !is_passed(inst)) == Some(body.terminator(block))
}

/// Takes from a block's terminator the edges that lead straight to `unreachable`.
pub(super) fn avoid_unreachable(body: &mut Body<'_>, block: Block) -> bool {
    let terminator = body.terminator(block);
    match (body[terminator].opcode, body.operands(terminator)) {
        (Opcode::Br, &[target]) if is_dead_end(body, target.to_block()) => cfg::make_unreachable(body, terminator),
        (Opcode::Br, &[condition, if_true, if_false]) => {
            let target = match [if_true, if_false].map(|target| is_dead_end(body, target.to_block())) {
                [true, _] => if_false,
                [_, true] => if_true,
                _ => return false,
            };
            body.set_jump(block, target.to_block());
            body.erase_if_dead(condition);
        }
        (Opcode::Invoke, &[.., pad]) if is_dead_end(body, pad.to_block()) => _ = cfg::change_to_call(body, terminator),
        (Opcode::Switch, &[_, default, ..]) => {
            // A default that is a dead end stays: it spares the check of the range.
            let is_default_dead = is_dead_end(body, default.to_block());
            let is_needed =
                |target: Block| target != default.to_block() && !(is_default_dead && is_dead_end(body, target));
            return retain_cases(
                body,
                block,
                &body.cases(terminator).map(|case| is_needed(case.1)).collect::<Vec<_>>(),
            );
        }
        _ => return false,
    }
    true
}

/// Keeps the cases of a block's switch for which `kept` is true. Returns whether any went.
pub fn retain_cases(body: &mut Body<'_>, block: Block, kept: &[bool]) -> bool {
    if kept.iter().all(|&is_kept| is_kept) {
        return false;
    }
    let switch = body.terminator(block);
    let is_kept = || std::iter::once(true).chain(kept.iter().copied());
    let pairs = body.operands(switch).chunks_exact(2).zip(is_kept()).filter(|it| it.1);
    let operands: Vec<Value> = pairs.flat_map(|it| it.0).copied().collect();
    let weights = weights::get(body, switch).filter(|weights| weights.len() == kept.len() + 1);
    body.set_terminator(block, body[switch], &operands);
    if let Some(weights) = weights {
        weights::set(
            body,
            switch,
            &weights.into_iter().zip(is_kept()).filter(|it| it.1).map(|it| it.0).collect::<Vec<_>>(),
        );
    }
    true
}

/// Makes calls of the `invoke`s whose landing pad, `block`, only resumes.
pub(super) fn remove_empty_cleanup(body: &mut Body<'_>, block: Block) -> bool {
    let is_marker = |&inst: &Inst| body.intrinsic(inst) == Some(Intrinsic::LifetimeEnd);
    let pad = body.first_non_phi(block);
    if body[pad].opcode != Opcode::LandingPad || !body.operands(pad).is_empty() {
        return false;
    }
    let after =
        |first: Option<Inst>| std::iter::successors(first, |&inst| body.next(inst)).find(|inst| !is_marker(inst));
    let (mut last, mut exception) = (after(body.next(pad)), None);
    if let Some(next) = body.jump_target(block).filter(|_| last == Some(body.terminator(block))) {
        last = after(Some(body.first_non_phi(next)));
        exception = last.and_then(|last| Some(body.translate(*body.operands(last).first()?, next, block)));
    }
    let Some(resume) = last.filter(|&last| body[last].opcode == Opcode::Resume) else { return false };
    if exception.unwrap_or(body.operand(resume, 0)) != pad.into() {
        return false;
    }
    for from in SmallVec::<[Block; 8]>::from_slice(body.predecessors(block)).into_iter().rev() {
        cfg::change_to_call(body, body.terminator(from));
    }
    true
}
