//! Changes to the control-flow graph that keep phis right.

use limpid_ir::metadata::RecordKind;
use limpid_ir::{Block, Inst, InstData, Opcode, TailKind, Type, Value};
use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::body::{At, Body, DebugInfo, Loc};

/// Whether the edges that leave a block can be given other targets. Those to a landing pad still cannot be split.
pub fn can_redirect(body: &Body<'_>, block: Block) -> bool {
    !matches!(body[body.terminator(block)].opcode, Opcode::IndirectBr | Opcode::CallBr)
}

/// Moves `first` and what follows it to a new block, to which the old one then jumps.
pub fn split_before(body: &mut Body<'_>, first: Inst) -> Block {
    let (head, tail) = (body.block_of(first), body.add_block());
    body.move_tail(first, tail);
    body.append_to(head, body.loc(first)).jump(tail);
    tail
}

/// Puts a new block on the edges from `from` to `to`; `None` if that cannot be done.
pub fn split_edge(body: &mut Body<'_>, from: Block, to: Block) -> Option<Block> {
    split_predecessors(body, to, &[from])
}

/// Leads the edges from `chosen`, which are distinct, through one new block; `None` if that cannot be done.
pub fn split_predecessors(body: &mut Body<'_>, block: Block, chosen: &[Block]) -> Option<Block> {
    if body.is_landing_pad(block) || !chosen.iter().all(|&from| can_redirect(body, from)) {
        return None;
    }
    let middle = body.add_block();
    let loc = if let &[only] = chosen { body.loc(body.terminator(only)) } else { Loc::NONE };
    body.append_to(middle, loc).jump(block);
    for &from in chosen {
        body.redirect(from, block, middle);
    }
    if let &[only] = chosen {
        body.rename_incoming(block, only, middle);
        return Some(middle);
    }
    let mut sorted: SmallVec<[Block; 8]> = chosen.into();
    sorted.sort_unstable();
    body.for_each_phi(block, |body, phi| {
        let mut parts: [SmallVec<[Value; 16]>; 2] = Default::default();
        for (value, from) in body.incoming(phi) {
            parts[usize::from(sorted.binary_search(&from).is_ok())].extend([value, from.into()]);
        }
        let [mut kept, moved] = parts;
        let merged = match moved.iter().step_by(2).all(|&value| value == moved[0]) {
            true => moved[0],
            false => body.insert(At::Before(body.first(middle)), body[phi], &moved, Loc::NONE).into(),
        };
        kept.extend([merged, middle.into()]);
        body.set_operands(phi, &kept);
    });
    Some(middle)
}

/// Replaces the phis of a block that has one predecessor with their values.
pub fn fold_single_entry_phis(body: &mut Body<'_>, block: Block) {
    body.for_each_phi(block, |body, phi| {
        let value = body.operand(phi, 0);
        let value = if value == phi.into() { body.poison(body[phi].ty) } else { value };
        body.replace_and_erase(phi, value);
    });
}

/// Appends a block's successor to it, if each is the other's only neighbour there. Returns whether it did.
pub fn merge_successor(body: &mut Body<'_>, block: Block) -> bool {
    let is_mergeable =
        |&next: &Block| next != block && body.only_predecessor(next).is_some() && !body.is_address_taken(next);
    let Some(next) = body.jump_target(block).filter(is_mergeable) else { return false };
    fold_single_entry_phis(body, next);
    let (jump, first) = (body.terminator(block), body.first(next));
    body.debug.move_records(jump, first);
    body.erase(jump);
    body.move_tail(first, block);
    body.erase_blocks(&[next]);
    true
}

/// Erases the blocks that the entry does not reach, and leaves the order up to date. Returns whether there were any.
pub fn remove_unreachable(body: &mut Body<'_>, flow: &mut Flow) -> bool {
    flow.update_order(body);
    if flow.rpo().len() == body.properties().blocks {
        return false;
    }
    let is_stub = |block| {
        let first = body.first(block);
        body.is_address_taken(block) && body[first].opcode == Opcode::Unreachable
    };
    let dead: Vec<Block> = body.blocks().rev().filter(|&block| !flow.is_reachable(block) && !is_stub(block)).collect();
    if !dead.is_empty() {
        body.erase_blocks(&dead);
        flow.update_order(body);
    }
    !dead.is_empty()
}

/// For a block whose work is done without it from `before` on: the variables that it set are unknown from there.
/// Those that it declared stay where they live.
pub fn forget_assignments(body: &mut Body<'_>, block: Block, before: Inst) {
    if body.debug.has_records() {
        let records: SmallVec<[_; 8]> = body.insts(block).flat_map(|inst| body.debug.records_before(inst)).collect();
        for id in records {
            let (record, count) = (*body.debug.record(id), body.debug.values(id).len());
            let values: SmallVec<[Value; 2]> = match record.kind {
                RecordKind::Value => smallvec::smallvec![DebugInfo::GONE; count],
                RecordKind::Declare => body.debug.values(id).into(),
                _ => continue,
            };
            body.debug.add_record(before, record, &values);
        }
    }
}

/// Ends a block with `unreachable` in place of `first` and all that follows it.
pub fn make_unreachable(body: &mut Body<'_>, first: Inst) {
    let (block, loc) = (body.block_of(first), body.loc(first));
    for successor in body.distinct_successors(block) {
        body.for_each_phi(successor, |body, phi| _ = body.remove_incoming(phi, block));
    }
    let end = body.insert(At::Before(first), InstData::new(Opcode::Fence, Type::VOID), &[], loc);
    body.debug.move_records(first, end);
    while body.terminator(block) != end {
        let last = body.terminator(block);
        if body.is_used(last) {
            let poison = body.poison(body[last].ty);
            body.replace_all_uses(last, poison);
        }
        body.erase(last);
    }
    body.append_to(block, loc).unreachable();
    body.erase(end);
}

/// Makes an `invoke` a call and a jump to its normal block, and returns the call.
pub fn change_to_call(body: &mut Body<'_>, invoke: Inst) -> Inst {
    let mut data = body[invoke].with_detail(TailKind::None as u8);
    data.opcode = Opcode::Call;
    let operands: SmallVec<[Value; 8]> = body.operands(invoke).into();
    let &[ref operands @ .., normal, _] = &operands[..] else { unreachable!("an invoke ends with two blocks") };
    let call = body.insert(At::Before(invoke), data, operands, body.loc(invoke));
    body.copy_attachments(invoke, call);
    body.retain_attachments(call, |kind, _| kind != limpid_ir::metadata::kinds::PROF);
    body.debug.move_records(invoke, call);
    body.replace_all_uses(invoke, call.into());
    body.set_jump(body.block_of(invoke), normal.to_block());
    body.set_attachments(invoke, []);
    call
}

/// The block to which a terminator certainly leads, if its condition is constant or its targets are one. With an
/// undefined condition that is any of them.
pub fn known_successor(body: &Body<'_>, terminator: Inst, condition: Value) -> Option<Block> {
    let operands = body.operands(terminator);
    let mut successors = operands.iter().filter_map(|operand| operand.as_block());
    let first = successors.next()?;
    match body[terminator].opcode {
        Opcode::Br | Opcode::Switch if body.is_undef_or_poison(condition) || successors.all(|to| to == first) => {
            Some(first)
        }
        Opcode::Br => Some(operands[2 - body.as_int(condition)? as usize].to_block()),
        Opcode::Switch => {
            body.as_wide_int(condition)?;
            Some(body.cases(terminator).find(|case| case.0 == condition).map_or(first, |case| case.1))
        }
        Opcode::IndirectBr => body.addressed_block(condition).filter(|&target| operands.contains(&target.into())),
        _ => None,
    }
}

/// Makes a block's terminator a jump, if it can lead to one block only. Returns whether it did.
pub fn fold_terminator(body: &mut Body<'_>, block: Block) -> bool {
    let terminator = body.terminator(block);
    let &[condition, _, ..] = body.operands(terminator) else { return false };
    if let &[_, if_true, if_false] = body.operands(terminator)
        && condition.as_inst().is_some()
        && if_true != if_false
    {
        return false;
    }
    let Some(target) = known_successor(body, terminator, condition) else { return false };
    body.set_jump(block, target);
    body.erase_if_dead(condition);
    true
}
