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
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Traits {
    /// All ones, which no instruction's number is, unless the second operand may be an instruction.
    hides_second: u32,
    /// Only the first operand, or the first two, may be instructions.
    has_few: bool,
    writes: bool,
    ends_block: bool,
}

static TRAITS: [Traits; 256] = {
    use Opcode::*;
    let mut traits = [Traits { hides_second: 0, has_few: false, writes: false, ends_block: false }; 256];
    let mut index = 0;
    while index < Opcode::ALL.len() {
        let opcode = Opcode::ALL[index];
        let has_one = opcode.is_cast() || matches!(opcode, Load | Br | Switch | Alloca | ExtractValue | FNeg | Freeze);
        let has_two = opcode.is_binary() || matches!(opcode, Store | ICmp | FCmp | InsertValue | ExtractElement);
        traits[index] = Traits {
            hides_second: if has_one { u32::MAX } else { 0 },
            has_few: has_one || has_two,
            writes: matches!(opcode, Store | Call | Invoke | VAArg | Fence | AtomicCmpXchg | AtomicRMW),
            ends_block: opcode.is_terminator(),
        };
        index += 1;
    }
    traits
};

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn find_uses(&mut self) {
        let (scope, function, state) = (self.scope, self.scope.function, &mut *self.state);
        state.values.clear();
        state.values.resize(function.insts.len() + 1, ValueState::default());
        state.phi_inputs.clear();
        let has_markers = self.facts.has_markers;
        for run in state.blocks.order.chunk_by(|block, next| block.0 + 1 == next.0) {
            let (mut next, end) = (function.block_range(run[0]).start, function.block_range(run[run.len() - 1]).end);
            // The arguments count as the entry block's.
            let mut walk = Walk { block_start: if run[0] == Block::ENTRY { 0 } else { next }, last_write: 0 };
            let is_static = |data: &&InstData| {
                data.opcode == Opcode::Alloca && function.operand_pool[data.operands.start as usize].as_inst().is_none()
            };
            next += function.insts[next as usize..end as usize].iter().take_while(is_static).count() as u32;
            loop {
                next = match has_markers {
                    true => walk.count_uses(function, &mut state.values, next..end, |data| {
                        data.opcode == Opcode::PHI || data.opcode == Opcode::Call && is_marker(scope, data)
                    }),
                    false => walk.count_uses(function, &mut state.values, next..end, |data| data.opcode == Opcode::PHI),
                };
                if next == end {
                    break;
                }
                if function[Inst(next)].opcode == Opcode::PHI {
                    note_phi(function, Inst(next), &mut state.values, &state.blocks, &mut state.phi_inputs);
                }
                next += 1;
            }
        }
        state.phi_inputs.sort_unstable_by_key(|input| (input.from, input.phi));
        for input in &state.phi_inputs {
            // The phi's place is written at each predecessor, so it is needed until the last.
            for inst in [Some(input.phi), input.value.as_inst()].into_iter().flatten() {
                let value = &mut state.values[inst.0 as usize];
                if state.blocks.position_near(function, Inst(value.last), input.from) < input.from {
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
        if self.state.phi_inputs.is_empty() || !blocks.has_loops() {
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
}

impl Walk {
    /// Counts the uses by `insts`, up to the first that `is_special`, and returns where it stopped. It hardly branches,
    /// as no predictor could follow.
    #[inline(never)]
    fn count_uses(
        &mut self,
        function: &Function,
        values: &mut [ValueState],
        insts: Range<u32>,
        is_special: impl Fn(&InstData) -> bool,
    ) -> u32 {
        let Walk { mut block_start, mut last_write } = *self;
        let pool = &function.operand_pool[..];
        // Operands that are no instructions are counted in a spare entry, which is cheaper than telling them apart.
        let Some(spare) = values.len().checked_sub(1) else { return insts.end };
        let mut index = insts.start;
        for data in &function.insts[insts.start as usize..insts.end as usize] {
            let mut count = |operand: u32| {
                let is_far = operand.wrapping_sub(block_start) >= index - block_start;
                let flags = u8::from(is_far) * Flags::NON_LOCAL.bits()
                    + u8::from(last_write > operand) * Flags::CROSSES_WRITE.bits();
                let value = &mut values[spare.min(operand as usize)];
                (value.uses, value.last) = (value.uses.wrapping_add(1), index);
                value.flags |= Flags::from_bits_retain(flags);
            };
            let (traits, start) = (&TRAITS[data.opcode as usize], data.operands.start as usize);
            match pool.get(start..start + 2) {
                Some(&[first, second]) if traits.has_few => {
                    count(first.bits());
                    count(second.bits() | traits.hides_second);
                }
                _ if is_special(data) => break,
                _ => pool[data.operands.range()].iter().for_each(|operand| count(operand.bits())),
            }
            last_write = select_unpredictable(traits.writes | data.is_atomic(), index, last_write);
            index += 1;
            block_start = select_unpredictable(traits.ends_block, index, block_start);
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
