//! The one pass before selection: it counts each value's uses, and finds the last.
//!
//! A value that only its own block uses dies when its count runs out. Any other lives for an interval of positions in
//! the block order, so nothing here is a set for each block. A phi uses its input at the end of the predecessor.

use super::blocks::NOWHERE;
use super::edges::PhiInput;
use super::values::{Flags, ValueState};
use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::{Inst, InstData, Opcode, Scope};

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn find_uses(&mut self) {
        let (scope, function, state) = (self.scope, self.scope.function, &mut *self.state);
        state.values.clear();
        state.values.resize(function.insts.len(), ValueState::default());
        state.phi_inputs.clear();
        state.allocas.clear();
        let values = state.values.as_mut_slice();
        let mut indirect_branches = 0;
        for (position, &block) in (0..).zip(&state.blocks.order) {
            let range = function.block_range(block);
            // The arguments count as the entry block's.
            let first = if position == 0 { 0 } else { range.start };
            let mut last_write = 0;
            for (index, data) in range.clone().zip(&function.insts[range.start as usize..range.end as usize]) {
                let mut writes = false;
                match data.opcode {
                    Opcode::PHI => {
                        values[index as usize].use_at(position);
                        for (value, predecessor) in function.incoming(Inst(index)) {
                            let from = state.blocks.positions[predecessor.0 as usize];
                            if from == NOWHERE {
                                continue;
                            }
                            // The phi's place is written at each predecessor, so it is needed until the last.
                            values[index as usize].use_at(from);
                            state.phi_inputs.push(PhiInput { from, phi: Inst(index), value });
                            if let Some(input) = value.as_inst() {
                                values[input.0 as usize].uses += 1;
                                values[input.0 as usize].use_at(from);
                            }
                        }
                        continue;
                    }
                    Opcode::Alloca if position == 0 => state.allocas.push(Inst(index)),
                    Opcode::Call if is_marker(scope, data) => continue,
                    Opcode::Store | Opcode::Call | Opcode::Invoke | Opcode::VAArg => writes = true,
                    Opcode::Fence | Opcode::AtomicCmpXchg | Opcode::AtomicRMW => writes = true,
                    Opcode::Load => writes = data.is_atomic(),
                    Opcode::IndirectBr => indirect_branches += 1,
                    _ => {}
                }
                for operand in function.operands_of(data).iter().filter_map(|operand| operand.as_inst()) {
                    let value = &mut values[operand.0 as usize];
                    value.uses += 1;
                    if operand.0.wrapping_sub(first) >= index - first {
                        value.use_at(position);
                    } else if !value.flags.contains(Flags::NON_LOCAL) {
                        value.last = index;
                        value.flags.set(Flags::CROSSES_WRITE, last_write > operand.0);
                    }
                }
                if writes {
                    last_write = index;
                }
            }
        }
        state.blocks.find_loops();
        state.phi_inputs.sort_unstable_by_key(|input| (input.from, input.phi));
        state.control.indirect_branches = indirect_branches;
        let pins = if self.assumed.returns_twice { 0 } else { self.count_hot_phis().min(T::REGISTERS.pinnable.len()) };
        self.state.registers.offer_pins(&T::REGISTERS.pinnable[..pins]);
        self.state.frame.start(pins, !self.assumed.returns_twice);
    }

    /// The phis that are worth a callee-saved register. There are no more such registers than this to save.
    fn count_hot_phis(&self) -> usize {
        let (function, blocks) = (self.scope.function, &self.state.blocks);
        if self.state.phi_inputs.is_empty() {
            return 0;
        }
        let hot_blocks = (0..).zip(&blocks.order).filter(|&(position, _)| blocks.is_hot(position));
        let phis = hot_blocks.flat_map(|(_, &block)| function.phis(block));
        phis.filter(|&phi| Class::of(self.scope.types(), function[phi].ty).kind == Kind::Int).count()
    }
}

impl ValueState {
    /// Notes a use that is not simply later in the value's own block.
    #[inline]
    fn use_at(&mut self, position: u32) {
        self.last = if self.flags.contains(Flags::NON_LOCAL) { self.last.max(position) } else { position };
        self.flags |= Flags::NON_LOCAL;
    }
}

#[inline]
fn is_marker(scope: Scope, call: &InstData) -> bool {
    let callee = scope.as_global(scope.function.operands_of(call)[0]);
    let intrinsic = callee.and_then(|callee| scope.module[callee].as_function()?.intrinsic);
    intrinsic.is_some_and(|intrinsic| intrinsic.is_marker())
}
