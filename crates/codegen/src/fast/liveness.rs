//! The one pass before selection: it counts each value's uses, and finds the last.
//!
//! A value that only its own block uses dies when its count runs out. Any other lives for an interval of positions in
//! the block order, so nothing here is a set for each block. A phi uses its input at the end of the predecessor.

use super::blocks::{Blocks, NOWHERE};
use super::edges::PhiInput;
use super::values::{Flags, ValueState};
use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::{Block, Function, Inst, InstData, Opcode, Scope};
use std::hint::select_unpredictable;
use std::ops::Range;

/// What sets an opcode apart in this pass.
const WRITES: u8 = 1;
const PHI: u8 = 2;
const CALL: u8 = 4;

static TRAITS: [u8; 256] = {
    use Opcode::*;
    let mut traits = [0; 256];
    (traits[Store as usize], traits[Invoke as usize], traits[VAArg as usize]) = (WRITES, WRITES, WRITES);
    (traits[Fence as usize], traits[AtomicCmpXchg as usize], traits[AtomicRMW as usize]) = (WRITES, WRITES, WRITES);
    (traits[Call as usize], traits[Opcode::PHI as usize]) = (WRITES | CALL, self::PHI);
    traits
};

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn find_uses(&mut self) {
        let (scope, function, state) = (self.scope, self.scope.function, &mut *self.state);
        state.values.clear();
        state.values.resize(function.insts.len() + 1, ValueState::default());
        state.phi_inputs.clear();
        let notable = if self.facts.has_markers { PHI | CALL } else { PHI };
        for run in state.blocks.order.chunk_by(|block, next| block.0 + 1 == next.0) {
            let (mut next, end) = (function.block_range(run[0]).start, function.block_range(run[run.len() - 1]).end);
            // The arguments count as the entry block's.
            let mut walk = Walk { block_start: if run[0] == Block::ENTRY { 0 } else { next }, last_write: 0, notable };
            while next < end {
                let data = &function[Inst(next)];
                match data.opcode {
                    Opcode::PHI => {
                        note_phi(function, Inst(next), &mut state.values, &state.blocks, &mut state.phi_inputs)
                    }
                    Opcode::Call if notable & CALL != 0 && is_marker(scope, data) => {}
                    _ => next = walk.count_uses(function, &mut state.values, next..end),
                }
                next += 1;
            }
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

/// A walk over blocks that follow one another in the file.
struct Walk {
    block_start: u32,
    last_write: u32,
    /// The traits of the instructions that need a closer look.
    notable: u8,
}

impl Walk {
    /// Counts the uses by the first of `insts` and those up to the next notable one, and returns the last that it took.
    /// It hardly branches, as no predictor could follow.
    #[inline(never)]
    fn count_uses(&mut self, function: &Function, values: &mut [ValueState], insts: Range<u32>) -> u32 {
        let Walk { mut block_start, mut last_write, notable } = *self;
        let (pool, mut rest) = (&function.operand_pool[..], &function.insts[insts.start as usize..insts.end as usize]);
        // Operands that are no instructions are counted in a spare entry, which is cheaper than telling them apart.
        let Some(spare) = values.len().checked_sub(1) else { return insts.end };
        let mut index = insts.start;
        while let Some(data) = rest.split_off_first() {
            let mut count = |operand: usize| {
                let is_far = (operand as u32).wrapping_sub(block_start) >= index - block_start;
                let flags = u8::from(is_far) * Flags::NON_LOCAL.bits()
                    + u8::from(last_write > operand as u32) * Flags::CROSSES_WRITE.bits();
                let value = &mut values[operand.min(spare)];
                (value.uses, value.last) = (value.uses.wrapping_add(1), index);
                value.flags |= Flags::from_bits_retain(flags);
            };
            let operands = data.operands.range();
            // Most instructions have one or two operands, and the third of a branch is a block.
            let has_few = (operands.len().wrapping_sub(1) < 2) | (data.opcode == Opcode::Br);
            match pool.get(operands.start..operands.start + 2) {
                Some(&[first, second]) if has_few => {
                    count(first.inst_index_or(usize::MAX));
                    count(select_unpredictable(operands.len() > 1, second.inst_index_or(usize::MAX), spare));
                }
                _ => pool[operands].iter().for_each(|operand| count(operand.inst_index_or(usize::MAX))),
            }
            let writes = (TRAITS[data.opcode as usize] & WRITES != 0) | data.is_atomic();
            last_write = select_unpredictable(writes, index, last_write);
            block_start = select_unpredictable(data.opcode.is_terminator(), index + 1, block_start);
            if rest.first().is_none_or(|next| TRAITS[next.opcode as usize] & notable != 0) {
                break;
            }
            index += 1;
        }
        (self.block_start, self.last_write) = (block_start, last_write);
        index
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

fn is_marker(scope: Scope, call: &InstData) -> bool {
    let callee = scope.as_global(scope.function.operands_of(call)[0]);
    let intrinsic = callee.and_then(|callee| scope.module[callee].as_function()?.intrinsic);
    intrinsic.is_some_and(|intrinsic| intrinsic.is_marker())
}
