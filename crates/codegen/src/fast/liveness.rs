//! The one pass before selection: it counts each value's uses, and finds the last.
//!
//! A value that only its own block uses dies when its count runs out. Any other lives for an interval of positions in
//! the block order, so nothing here is a set for each block. A phi uses its input at the end of the predecessor.

use super::blocks::NOWHERE;
use super::edges::PhiInput;
use super::values::{Flags, ValueState};
use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::{Block, Inst, InstData, Opcode, Scope};
use std::hint::select_unpredictable;

/// A bit for each opcode that may write memory.
const WRITERS: u128 = {
    use Opcode::*;
    let calls = 1 << Call as u8 | 1 << Invoke as u8 | 1 << VAArg as u8;
    calls | 1 << Store as u8 | 1 << Fence as u8 | 1 << AtomicCmpXchg as u8 | 1 << AtomicRMW as u8
};

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn find_uses(&mut self) {
        let (scope, function, state) = (self.scope, self.scope.function, &mut *self.state);
        state.values.clear();
        // Operands that are no instructions are counted in a spare entry, which is cheaper than telling them apart.
        let spare = Inst(function.insts.len() as u32);
        state.values.resize(function.insts.len() + 1, ValueState::default());
        state.phi_inputs.clear();
        state.allocas.clear();
        state
            .allocas
            .extend(function.block_insts(Block::ENTRY).filter(|&inst| function[inst].opcode == Opcode::Alloca));
        let values = state.values.as_mut_slice();
        let (mut indirect_branches, has_markers) = (0, self.facts.has_markers);
        for (position, &block) in (0..).zip(&state.blocks.order) {
            let range = function.block_range(block);
            // The arguments count as the entry block's.
            let first = if position == 0 { 0 } else { range.start };
            let mut last_write = 0;
            for (index, data) in range.clone().zip(&function.insts[range.start as usize..range.end as usize]) {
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
                    _ if has_markers && data.opcode == Opcode::Call && is_marker(scope, data) => continue,
                    _ => {}
                }
                for &operand in function.operands_of(data) {
                    let Inst(operand) = operand.inst_or(spare);
                    let is_far = operand.wrapping_sub(first) >= index - first;
                    values[operand as usize].count_use(index, position, is_far, last_write > operand);
                }
                let writes = (WRITERS >> data.opcode as u8 & 1 != 0) | data.is_atomic();
                last_write = select_unpredictable(writes, index, last_write);
            }
            indirect_branches += usize::from(function[Inst(range.end - 1)].opcode == Opcode::IndirectBr);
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
    /// Notes a use by instruction `index`, in the block at `position`. It does not branch, as no predictor could follow.
    #[inline(always)]
    fn count_use(&mut self, index: u32, position: u32, is_far: bool, follows_write: bool) {
        let was_far = self.flags.contains(Flags::NON_LOCAL);
        self.uses = self.uses.wrapping_add(1);
        self.last =
            select_unpredictable(is_far | was_far, position, index).max(select_unpredictable(was_far, self.last, 0));
        let flag = |is_set, flag| select_unpredictable(is_set, flag, Flags::empty());
        self.flags |= flag(is_far, Flags::NON_LOCAL) | flag(follows_write, Flags::CROSSES_WRITE);
    }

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
