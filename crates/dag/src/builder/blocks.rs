//! Which machine blocks stand for each IR block.
//!
//! Machine block `n` is IR block `n`. The blocks that switches, merged conditions and retry loops add come after those
//! in number, and beside their IR block in the layout.

use std::ops::Range;

use limpid_ir::{Block, Function};
use limpid_mir::{MBlock, MachineFunction};

/// The machine block in which an IR block starts.
pub fn start_of(block: Block) -> MBlock {
    MBlock::from_u32(block.0)
}

#[derive(Default)]
pub struct BlockMap {
    /// For each IR block that was built, the machine blocks that were added for it.
    added: Vec<Option<Range<u32>>>,
    /// Whether some machine block leads to each IR block.
    is_reached: Vec<bool>,
    /// The machine block of each split edge, once a branch has taken it.
    splits: Vec<Option<MBlock>>,
    /// The machine edges from the current IR block's machine blocks to IR blocks.
    edges: Vec<(Block, MBlock)>,
}

impl BlockMap {
    pub fn reset(&mut self, function: &Function, splits: usize) {
        self.added.clear();
        self.added.resize(function.block_count(), None);
        self.is_reached.clear();
        self.is_reached.resize(function.block_count(), false);
        self.is_reached[0] = true;
        self.splits.clear();
        self.splits.resize(splits, None);
        self.edges.clear();
    }

    #[inline]
    pub fn add_edge(&mut self, from: MBlock, to: MBlock) {
        if let Some(is_reached) = self.is_reached.get_mut(to.as_u32() as usize) {
            *is_reached = true;
            self.edges.push((Block(to.as_u32()), from));
        }
    }

    /// The edges to IR blocks since [`BlockMap::forget_edges`], sorted by their targets.
    pub fn sorted_edges(&mut self) -> &[(Block, MBlock)] {
        self.edges.sort_unstable();
        self.edges.dedup();
        &self.edges
    }

    pub fn forget_edges(&mut self) {
        self.edges.clear();
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.is_reached[block.0 as usize]
    }

    /// The machine block of a split edge that leads to `to`, which is made when it is first taken.
    pub fn take_split(&mut self, number: usize, to: Block, machine: &mut MachineFunction) -> MBlock {
        *self.splits[number].get_or_insert_with(|| machine.add_block(Some(to)))
    }

    pub fn split_block(&self, number: usize) -> Option<MBlock> {
        self.splits[number]
    }

    /// Notes that `block` is built, and which machine blocks were `added` for it.
    pub fn finish(&mut self, block: Block, added: Range<u32>) {
        self.added[block.0 as usize] = Some(added);
    }

    pub fn built_count(&self) -> usize {
        self.added.iter().flatten().count()
    }

    pub fn lay_out(&self, machine: &mut MachineFunction) {
        machine.layout.clear();
        for (block, added) in (0..).zip(&self.added) {
            let blocks = added.iter().flat_map(|added| std::iter::once(block).chain(added.clone()));
            machine.layout.extend(blocks.map(MBlock::from_u32));
        }
    }
}
