//! The order of the code: block placement, loop rotation, tail duplication and alignment.

pub mod placement;
mod rotation;
pub mod tail_duplication;

use limpid_mir::{MBlock, MachineFunction};

use crate::passes::Context;

const LOOP_ALIGN_LOG2: u8 = 4;
/// A loop of one short block takes about a cycle a round, and twice that if it crosses a cache line.
const TIGHT_LOOP_ALIGN_LOG2: u8 = 5;
const LONGEST_TIGHT_LOOP: usize = 8;
/// A block is aligned if jumps back to it run at least so often for each call.
const MIN_ALIGNED_FREQUENCY: f32 = 2.0;

/// How often control goes from one block to the other.
fn edge_frequency(function: &MachineFunction, from: MBlock, to: MBlock) -> f32 {
    let edge = function[from].successors.iter().take(2).find(|edge| edge.to == to);
    edge.map_or(0.0, |edge| edge.weight * function[from].frequency)
}

/// Aligns the blocks that loops often jump back to, unless the padding would often run.
#[derive(Default)]
pub struct LoopAlignment {
    /// By block: how often it is reached from further down.
    from_below: Vec<f32>,
}

impl LoopAlignment {
    pub fn run(&mut self, cx: &mut Context) {
        let function = &mut *cx.function;
        if cx.info.optimize_for_size || function.layout.len() == 1 {
            return;
        }
        self.from_below.clear();
        self.from_below.resize(function.blocks.len(), 0.0);
        for at in (1..function.layout.len()).rev() {
            let block = function.layout[at];
            let frequency = function[block].frequency;
            for edge in &function[block].successors {
                self.from_below[edge.to.as_u32() as usize] += frequency * edge.weight;
            }
            let from_below = self.from_below[block.as_u32() as usize];
            let falling_in = edge_frequency(function, function.layout[at - 1], block);
            if from_below >= MIN_ALIGNED_FREQUENCY && from_below >= frequency * 0.4 && falling_in <= frequency * 0.2 {
                let is_tight = edge_frequency(function, block, block) > 0.0
                    && function.insts(block).nth(LONGEST_TIGHT_LOOP).is_none();
                function[block].align_log2 = if is_tight { TIGHT_LOOP_ALIGN_LOG2 } else { LOOP_ALIGN_LOG2 };
            }
        }
    }
}
