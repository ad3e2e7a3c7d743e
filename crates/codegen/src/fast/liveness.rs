//! The one pass before selection: it counts each value's uses, and finds the last.
//!
//! A value that only its own block uses dies when its count runs out. Any other lives for an interval of positions in
//! the block order, so nothing here is a set for each block. A phi uses its input at the end of the predecessor.

use super::blocks::{Blocks, NOWHERE};
use super::edges::PhiInput;
use super::selector::State;
use super::values::{Flags, ValueState};
use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::{Function, Inst, InstData, Opcode, Scope};
use std::hint::select_unpredictable;
use std::ops::Range;

/// What sets an opcode apart in this pass.
const WRITES: u8 = 1;
const PHI: u8 = 2;
const ALLOCA: u8 = 4;
const CALL: u8 = 8;

static TRAITS: [u8; 256] = {
    use Opcode::*;
    let mut traits = [0; 256];
    (traits[Store as usize], traits[Invoke as usize], traits[VAArg as usize]) = (WRITES, WRITES, WRITES);
    (traits[Fence as usize], traits[AtomicCmpXchg as usize], traits[AtomicRMW as usize]) = (WRITES, WRITES, WRITES);
    (traits[Call as usize], traits[Alloca as usize], traits[Opcode::PHI as usize]) = (WRITES | CALL, ALLOCA, self::PHI);
    traits
};

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn find_uses(&mut self) {
        let (scope, function, state) = (self.scope, self.scope.function, &mut *self.state);
        state.values.clear();
        state.values.resize(function.insts.len() + 1, ValueState::default());
        state.phi_inputs.clear();
        state.allocas.clear();
        let mut indirect_branches = 0;
        let notable = if self.facts.has_markers { PHI | CALL } else { PHI };
        for position in 0..state.blocks.order.len() as u32 {
            let range = function.block_range(state.blocks.order[position as usize]);
            indirect_branches += usize::from(function[Inst(range.end - 1)].opcode == Opcode::IndirectBr);
            count_uses(scope, state, range, if position == 0 { notable | ALLOCA } else { notable });
        }
        state.phi_inputs.sort_unstable_by_key(|input| (input.from, input.phi));
        for input in &state.phi_inputs {
            // The phi's place is written at each predecessor, so it is needed until the last.
            for inst in [Some(input.phi), input.value.as_inst()].into_iter().flatten() {
                let value = &mut state.values[inst.0 as usize];
                if state.blocks.position_of(function, Inst(value.last)) < input.from {
                    value.last = function.terminator(state.blocks.order[input.from as usize]).0;
                }
                value.flags |= Flags::NON_LOCAL;
            }
        }
        state.blocks.find_loops();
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

/// Counts the uses in one block. It hardly branches, as no predictor could follow.
#[inline(never)]
fn count_uses(scope: Scope, state: &mut State, block: Range<u32>, notable: u8) {
    let (function, State { values, blocks, phi_inputs, allocas, .. }) = (scope.function, state);
    let (values, pool) = (values.as_mut_slice(), function.operand_pool.as_slice());
    // Operands that are no instructions are counted in a spare entry, which is cheaper than telling them apart.
    let Some(spare) = values.len().checked_sub(1) else { return };
    // The arguments count as the entry block's.
    let first = if block.start == function.arg_count { 0 } else { block.start };
    let mut last_write = 0;
    for (index, data) in (block.start..).zip(&function.insts[block.start as usize..block.end as usize]) {
        let traits = TRAITS[data.opcode as usize];
        if traits & notable != 0 {
            match data.opcode {
                Opcode::PHI => {
                    note_phi(function, Inst(index), values, blocks, phi_inputs);
                    continue;
                }
                Opcode::Alloca => allocas.push(Inst(index)),
                _ if is_marker(scope, data) => continue,
                _ => {}
            }
        }
        for &operand in &pool[data.operands.range()] {
            let operand = operand.inst_index_or(spare);
            let is_far = (operand as u32).wrapping_sub(first) >= index - first;
            let flags = u8::from(is_far) * Flags::NON_LOCAL.bits()
                + u8::from(last_write > operand as u32) * Flags::CROSSES_WRITE.bits();
            let value = &mut values[operand];
            (value.uses, value.last) = (value.uses.wrapping_add(1), index);
            value.flags |= Flags::from_bits_retain(flags);
        }
        last_write = select_unpredictable((traits & WRITES != 0) | data.is_atomic(), index, last_write);
    }
}

#[inline(never)]
fn note_phi(function: &Function, phi: Inst, values: &mut [ValueState], blocks: &Blocks, inputs: &mut Vec<PhiInput>) {
    values[phi.0 as usize].flags |= Flags::NON_LOCAL;
    for (value, predecessor) in function.incoming(phi) {
        let from = blocks.positions[predecessor.0 as usize];
        if from != NOWHERE {
            inputs.push(PhiInput { from, phi, value });
            if let Some(input) = value.as_inst() {
                values[input.0 as usize].uses += 1;
            }
        }
    }
}

#[inline(never)]
fn is_marker(scope: Scope, call: &InstData) -> bool {
    let callee = scope.as_global(scope.function.operands_of(call)[0]);
    let intrinsic = callee.and_then(|callee| scope.module[callee].as_function()?.intrinsic);
    intrinsic.is_some_and(|intrinsic| intrinsic.is_marker())
}
