//! Calls that leave the function by a jump: sibling calls where they happen to be possible, and those that `musttail`
//! or the calling convention demands.

use limpid_ir::{Constant, Inst, Opcode, TailKind, Value};
use limpid_lowering::abi::{Location, Assignment};
use limpid_mir::Operand;
use limpid_target::Error;

use super::calls::Outgoing;
use super::{Builder, Result};
use crate::{MemFlags, MemRef, Op, Val, Vt};

impl Builder<'_> {
    /// If a call marked `tail` is the last thing that the function does, whether its result is what is returned.
    ///
    /// The return may be in a successor that does nothing else: it is then as if duplicated here.
    pub(super) fn returned_by_tail_call(&self, inst: Inst) -> Option<bool> {
        let (function, data) = (self.function, &self.function[inst]);
        if data.opcode != Opcode::Call || data.tail_kind() != TailKind::Tail {
            return None;
        }
        let (mut last, mut successor) = (self.scope.next_with_code(inst.0 + 1), None);
        if let (Opcode::Br, &[to]) = (function[last].opcode, function.operands(last)) {
            (last, successor) =
                (self.scope.next_with_code(function.block_range(to.to_block()).start), Some(to.to_block()));
        }
        let is_guaranteed = self.layout.assignment.callee_pops != 0;
        let is_disabled = || self.scope.attrs().function().string("disable-tail-calls") == Some(b"true");
        if function[last].opcode != Opcode::Ret
            || self.machine.frame.guard.is_some() && !limpid_lowering::stack_protector::may_leave_by(self.scope, inst)
            || self.exit_hook.is_some()
            || !is_guaranteed && is_disabled()
        {
            return None;
        }
        let Some(mut returned) = function.operands(last).first().copied() else { return Some(false) };
        if let Some(input) = self.plan.phi_inputs(self.block).find(|input| Value::from(input.phi) == returned)
            && successor.is_some()
        {
            returned = input.value;
        }
        match returned.as_const().map(|constant| self.scope.constant(constant)) {
            Some(Constant::Undef | Constant::Poison) => Some(false),
            _ => (returned == Value::from(inst)).then_some(true),
        }
    }

    /// Puts a tail call's `byval` arguments where the function's own were, by way of copies: they may overlap.
    fn copy_byvals_over_own(&mut self, pointers: &[Value], assignment: &Assignment, shift: i64) -> Result<()> {
        let mut staged = Vec::new();
        for (copy, &pointer) in assignment.args.iter().zip(pointers).filter_map(|(it, pointer)| Some((it.byval?, pointer)))
        {
            let (temporary, from) = (self.temporary(copy.size.into(), 8)?, self.place(pointer, 1)?);
            self.copy_bytes(temporary, from, copy.size.into())?;
            staged.push((copy, temporary));
        }
        for (copy, temporary) in staged {
            let slot = self.incoming_slot(i64::from(copy.offset) + shift, copy.size.into(), false);
            let to = (self.dag.frame_index(slot), MemRef::new(Vt::I8, 8));
            self.copy_bytes(to, temporary, copy.size.into())?;
        }
        Ok(())
    }

    /// Writes over the function's own stack arguments, or beside them.
    fn overwrite_incoming(&mut self, value: Val, offset: i64) {
        let vt = self.dag.vt(value);
        let slot = self.incoming_slot(offset, vt.bytes().into(), false);
        let address = self.dag.frame_index(slot);
        // The slot overlaps those that the arguments came from, so the store must not claim to be apart.
        self.write(value, address, MemRef { flags: MemFlags::VOLATILE, ..MemRef::new(vt, 8) });
    }

    /// Leaves the function by a jump. `byvals` are the pointers of the callee's arguments, if it has `byval` ones.
    pub(super) fn tail_call(&mut self, outgoing: Outgoing, byvals: &[Value]) -> Result<()> {
        let differs = || Error::unsupported("a musttail call whose stack arguments differ in size from its caller's");
        let shift = self.layout.assignment.stack_shift(outgoing.assignment).ok_or_else(differs)?;
        let moved = Some(self.lowering.conventions().return_address_size()).filter(|&size| shift != 0 && size != 0);
        let return_address = moved.map(|size| {
            let slot = self.incoming_slot(-i64::from(size), size.into(), false);
            let address = self.dag.frame_index(slot);
            (self.read(address, MemRef { flags: MemFlags::VOLATILE, ..MemRef::new(Vt::PTR, 8) }), size)
        });
        self.copy_byvals_over_own(byvals, outgoing.assignment, shift)?;
        for (part, &carrier) in outgoing.assignment.parts.iter().zip(outgoing.carriers) {
            if let Location::Stack(offset) = part.location {
                self.overwrite_incoming(carrier, i64::from(offset) + shift);
            }
        }
        if let Some((address, size)) = return_address {
            self.overwrite_incoming(address, shift - i64::from(size));
        }
        // Nothing after the call will read what was to be exported.
        self.tables.exports.clear();
        let (operands, site) = outgoing.operands(self.ordered_chain());
        self.chain = self.dag.site_node(Op::TAIL_CALL, &[Vt::CHAIN], &operands, site).value();
        self.has_left = true;
        self.finish_dag()?;
        if let Some(jump) = self.machine.last(self.mblock).filter(|_| shift != 0) {
            self.machine.add_operands(jump, &[Operand::Imm(shift)]);
            self.machine.frame.tail_call_room = self.machine.frame.tail_call_room.max((-shift).max(0) as u32);
        }
        Ok(())
    }
}
