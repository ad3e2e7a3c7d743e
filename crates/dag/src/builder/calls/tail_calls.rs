//! Calls that leave the function by a jump: sibling calls where they happen to be possible, and those that `musttail`
//! or the calling convention demands.

use limpid_ir::{Constant, Inst, Opcode, TailKind, Value};
use limpid_lowering::abi::{Assignment, Location};
use limpid_lowering::stack_protector;
use limpid_mir::Operand;
use limpid_target::Error;

use crate::builder::{Builder, Result, bytes, memory};
use crate::call::Outgoing;
use crate::{MemFlags, MemRef, Op, Val, Vt};

/// If a call marked `tail` is the last thing that the function does, whether its result is what is returned.
///
/// The return may be in a successor that does nothing else: it is then as if duplicated here.
pub fn returned_by_tail_call(cx: &Builder, inst: Inst) -> Option<bool> {
    let function = cx.function;
    let data = &cx.function[inst];
    if data.opcode != Opcode::Call || data.tail_kind() != TailKind::Tail {
        return None;
    }
    let mut last = cx.scope.next_with_code(inst.0 + 1);
    let mut successor = None;
    if let (Opcode::Br, &[to]) = (function[last].opcode, function.operands(last)) {
        last = cx.scope.next_with_code(function.block_range(to.to_block()).start);
        successor = Some(to.to_block());
    }
    let is_guaranteed = cx.layout.assignment.callee_pops != 0;
    let is_disabled = || cx.scope.attrs().function().string("disable-tail-calls") == Some(b"true");
    if function[last].opcode != Opcode::Ret
        || cx.machine.frame.guard.is_some() && !stack_protector::may_leave_by(cx.scope, inst)
        || cx.exit_hook.is_some()
        || !is_guaranteed && is_disabled()
    {
        return None;
    }
    let Some(mut returned) = function.operands(last).first().copied() else { return Some(false) };
    if let Some(input) = cx.prepared.info.phi_inputs(cx.block).find(|input| Value::from(input.phi) == returned)
        && successor.is_some()
    {
        returned = input.value;
    }
    match returned.as_const().map(|constant| cx.scope.constant(constant)) {
        Some(Constant::Undef | Constant::Poison) => Some(false),
        _ => (returned == Value::from(inst)).then_some(true),
    }
}

/// Puts a tail call's `byval` arguments where the function's own were, by way of copies: they may overlap.
fn copy_byvals_over_own(cx: &mut Builder, pointers: &[Value], assignment: &Assignment, shift: i64) -> Result<()> {
    let mut staged = Vec::new();
    for (copy, &pointer) in assignment.args.iter().zip(pointers).filter_map(|(it, pointer)| Some((it.byval?, pointer)))
    {
        let temporary = cx.temporary(copy.size.into(), 8)?;
        let from = memory::mem_operand(cx, pointer, 1)?;
        bytes::copy_bytes(cx, temporary, from, copy.size.into())?;
        staged.push((copy, temporary));
    }
    for (copy, temporary) in staged {
        let slot = cx.incoming_slot(i64::from(copy.offset) + shift, copy.size.into(), false);
        let to = (cx.dag.frame_index(slot), MemRef::new(Vt::I8, 8));
        bytes::copy_bytes(cx, to, temporary, copy.size.into())?;
    }
    Ok(())
}

/// Writes over the function's own stack arguments, or beside them.
fn overwrite_incoming(cx: &mut Builder, value: Val, offset: i64) {
    let vt = cx.dag.vt(value);
    let slot = cx.incoming_slot(offset, vt.bytes().into(), false);
    let address = cx.dag.frame_index(slot);
    // The slot overlaps those that the arguments came from, so the store must not claim to be apart.
    cx.write(value, address, MemRef { flags: MemFlags::VOLATILE, ..MemRef::new(vt, 8) });
}

/// Leaves the function by a jump. `byvals` are the pointers of the callee's arguments, if it has `byval` ones.
pub fn emit(cx: &mut Builder, outgoing: Outgoing, byvals: &[Value]) -> Result<()> {
    let differs = || Error::unsupported("a musttail call whose stack arguments differ in size from its caller's");
    let shift = cx.layout.assignment.stack_shift(outgoing.assignment).ok_or_else(differs)?;
    let moved = Some(cx.lowering.conventions().return_address_size()).filter(|&size| shift != 0 && size != 0);
    let return_address = moved.map(|size| {
        let slot = cx.incoming_slot(-i64::from(size), size.into(), false);
        let address = cx.dag.frame_index(slot);
        (cx.read(address, MemRef { flags: MemFlags::VOLATILE, ..MemRef::new(Vt::PTR, 8) }), size)
    });
    copy_byvals_over_own(cx, byvals, outgoing.assignment, shift)?;
    for (part, &carrier) in outgoing.assignment.parts.iter().zip(outgoing.carriers) {
        if let Location::Stack(offset) = part.location {
            overwrite_incoming(cx, carrier, i64::from(offset) + shift);
        }
    }
    if let Some((address, size)) = return_address {
        overwrite_incoming(cx, address, shift - i64::from(size));
    }
    // Nothing after the call will read what was to be exported.
    cx.chain.drop_exports();
    let (operands, site) = outgoing.operands(cx.ordered_chain());
    cx.chain.set_root(cx.dag.site_node(Op::TAIL_CALL, &[Vt::CHAIN], &operands, site).value());
    cx.has_left = true;
    cx.finish_dag()?;
    if let Some(jump) = cx.machine.last(cx.mblock).filter(|_| shift != 0) {
        cx.machine.add_operands(jump, &[Operand::Imm(shift)]);
        cx.machine.frame.tail_call_room = cx.machine.frame.tail_call_room.max((-shift).max(0) as u32);
    }
    Ok(())
}
