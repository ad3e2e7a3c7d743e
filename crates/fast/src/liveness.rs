//! The one pass before selection: it counts each value's uses, and finds the last.
//!
//! A value that only its own block uses dies when its count runs out. Any other lives for an interval of positions in
//! the block order, so nothing here is a set for each block. A phi uses its input at the end of the predecessor.

use std::hint::select_unpredictable;
use std::ops::Range;

use limpid_ir::{Block, Function, Inst, InstData, Opcode, Scope, Value};

use crate::blocks::{BlockOrder, NOWHERE};
use crate::class::{Class, Kind};
use crate::values::{ValueMap, ValueState};

/// What a phi takes on the edge from the block at position `from`.
#[derive(Clone, Copy, Debug)]
pub struct PhiInput {
    pub from: u32,
    pub phi: Inst,
    pub value: Value,
}

#[derive(Default)]
pub struct Liveness {
    /// Sorted by predecessor, then by phi.
    phi_inputs: Vec<PhiInput>,
    /// By position: the first, in `deaths`, of the values that die with that block.
    first_deaths: Vec<Option<u32>>,
    /// Linked lists of values.
    deaths: Vec<(Inst, Option<u32>)>,
}

impl Liveness {
    /// Starts `values` anew with the function's uses. `has_markers` says that some calls may make no code.
    pub fn compute(&mut self, scope: Scope, has_markers: bool, blocks: &BlockOrder, values: &mut ValueMap) {
        let function = scope.function;
        values.reset(function);
        self.phi_inputs.clear();
        self.deaths.clear();
        self.first_deaths.clear();
        self.first_deaths.resize(blocks.count() as usize, None);
        for run in blocks.all().chunk_by(|block, next| block.0 + 1 == next.0) {
            let mut next = function.block_range(run[0]).start;
            let end = function.block_range(run[run.len() - 1]).end;
            // The arguments count as the entry block's.
            let mut walk = Walk { block_start: if run[0] == Block::ENTRY { 0 } else { next }, last_write: 0 };
            let is_static = |data: &&InstData| {
                data.opcode == Opcode::Alloca && function.operand_pool[data.operands.start as usize].as_inst().is_none()
            };
            next += function.insts[next as usize..end as usize].iter().take_while(is_static).count() as u32;
            loop {
                next = match has_markers {
                    true => walk.count_uses(function, values.as_mut_slice(), next..end, |data| {
                        data.opcode == Opcode::PHI || data.opcode == Opcode::Call && is_marker(scope, data)
                    }),
                    false => {
                        walk.count_uses(function, values.as_mut_slice(), next..end, |data| data.opcode == Opcode::PHI)
                    }
                };
                if next == end {
                    break;
                }
                if function[Inst(next)].opcode == Opcode::PHI {
                    note_phi(function, Inst(next), values, blocks, &mut self.phi_inputs);
                }
                next += 1;
            }
        }
        self.phi_inputs.sort_unstable_by_key(|input| (input.from, input.phi));
        for input in &self.phi_inputs {
            // The phi is written at each predecessor, so it is needed until the last.
            for inst in [Some(input.phi), input.value.as_inst()].into_iter().flatten() {
                let value = &mut values[inst];
                if blocks.position_near(function, value.last_use(), input.from) < input.from {
                    value.set_last_use(function.terminator(blocks.at(input.from)));
                }
                value.mark_non_local();
            }
        }
    }

    #[inline]
    pub fn has_phis(&self) -> bool {
        !self.phi_inputs.is_empty()
    }

    /// What the phis among `insts` take from the block at position `from`.
    #[inline]
    pub fn phi_inputs(&self, from: u32, insts: Range<u32>) -> impl Iterator<Item = &PhiInput> {
        let first = self.phi_inputs.partition_point(|input| (input.from, input.phi.0) < (from, insts.start));
        self.phi_inputs[first..].iter().take_while(move |input| input.from == from && input.phi.0 < insts.end)
    }

    /// The phis that are worth a callee-saved register. There are no more such registers than this to save.
    #[inline]
    pub fn count_hot_phis(&self, scope: Scope, blocks: &BlockOrder) -> usize {
        if !self.has_phis() || !blocks.has_loops() {
            return 0;
        }
        let hot_blocks = (0..).zip(blocks.all()).filter(|&(position, _)| blocks.is_hot(position));
        let phis = hot_blocks.flat_map(|(_, &block)| scope.function.phis(block));
        phis.filter(|&phi| Class::of(scope.types(), scope.function[phi].ty).kind == Kind::Int).count()
    }

    /// Has a value die with the block at `position`.
    #[inline]
    pub fn schedule_death(&mut self, inst: Inst, position: u32) {
        let next = self.first_deaths[position as usize].replace(self.deaths.len() as u32);
        self.deaths.push((inst, next));
    }

    #[inline]
    pub fn has_deaths(&self, position: u32) -> bool {
        self.first_deaths[position as usize].is_some()
    }

    #[inline]
    pub fn pop_death(&mut self, position: u32) -> Option<Inst> {
        let first = &mut self.first_deaths[position as usize];
        let (inst, next) = self.deaths[(*first)? as usize];
        *first = next;
        Some(inst)
    }
}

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
                let is_non_local = operand.wrapping_sub(block_start) >= index - block_start;
                values[spare.min(operand as usize)].count_use(Inst(index), is_non_local, last_write > operand);
            };
            let traits = &TRAITS[data.opcode as usize];
            let start = data.operands.start as usize;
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
        self.block_start = block_start;
        self.last_write = last_write;
        index
    }
}

#[inline(never)]
fn note_phi(function: &Function, phi: Inst, values: &mut ValueMap, blocks: &BlockOrder, inputs: &mut Vec<PhiInput>) {
    values[phi].mark_non_local();
    for (value, predecessor) in function.incoming(phi) {
        let from = blocks.position(predecessor);
        if from != NOWHERE {
            inputs.push(PhiInput { from, phi, value });
            if let Some(input) = value.as_inst() {
                values[input].count_phi_use();
            }
        }
    }
}

fn is_marker(scope: Scope, call: &InstData) -> bool {
    let callee = scope.as_global(scope.function.operands_of(call)[0]);
    let intrinsic = callee.and_then(|callee| scope.module[callee].as_function()?.intrinsic);
    intrinsic.is_some_and(|intrinsic| intrinsic.is_marker())
}
