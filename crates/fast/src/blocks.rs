//! The order in which blocks are emitted, and the loops of that order.
//!
//! Every block comes after one of its predecessors, and therefore after its dominators. Unreachable blocks are left
//! out. A *loop* here is just a run of positions that a backward edge spans; runs that overlap are made to nest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use limpid_ir::{Block, Function, Inst, Opcode};

pub const NOWHERE: u32 = u32::MAX;

/// A value that is used more deeply in loops than this, counted from its definition, lives to the function's end.
const MAX_LOOP_CLIMB: usize = 16;

#[derive(Clone, Copy)]
struct Position {
    /// The last position of the loop that starts here, or `NOWHERE`.
    loop_end: u32,
    /// The start of the innermost loop that holds this position.
    innermost: u32,
    /// For the start of a loop: the start of the loop around it.
    parent: u32,
    has_inner_loop: bool,
}

#[derive(Default)]
pub struct BlockOrder {
    order: Vec<Block>,
    /// Each block's index in `order`, or `NOWHERE`.
    positions: Vec<u32>,
    /// How many of the blocks end in an `indirectbr`.
    indirect_branches: usize,
    /// Pairs of target and source positions.
    back_edges: Vec<(u32, u32)>,
    /// Empty until `find_loops`, and if there are none.
    loops: Vec<Position>,
    open: Vec<u32>,
}

impl BlockOrder {
    pub fn arrange(&mut self, function: &Function) {
        self.loops.clear();
        if !self.try_file_order(function) {
            self.order_by_reach(function);
        }
    }

    #[inline]
    pub fn all(&self) -> &[Block] {
        &self.order
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.order.len() as u32
    }

    #[inline]
    pub fn at(&self, position: u32) -> Block {
        self.order[position as usize]
    }

    /// `NOWHERE` for a block that is unreachable.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block.0 as usize]
    }

    #[inline]
    pub fn indirect_branches(&self) -> usize {
        self.indirect_branches
    }

    fn restart(&mut self, function: &Function) {
        self.order.clear();
        self.back_edges.clear();
        self.indirect_branches = 0;
        self.positions.clear();
        self.positions.resize(function.block_count(), NOWHERE);
        self.positions[0] = 0;
    }

    /// Fails if some block is reached only from later ones. Until a block is placed, its position just marks it.
    fn try_file_order(&mut self, function: &Function) -> bool {
        self.restart(function);
        for block in function.blocks() {
            if self.positions[block.0 as usize] == NOWHERE {
                continue;
            }
            let (position, successors) = self.location(function, block);
            for successor in successors {
                match &mut self.positions[successor.0 as usize] {
                    mark if successor > block => *mark = 0,
                    &mut NOWHERE => return false,
                    &mut target => self.back_edges.push((target, position)),
                }
            }
        }
        true
    }

    /// Always takes the reached block that is first in the file, and so stays close to the file's order.
    #[cold]
    fn order_by_reach(&mut self, function: &Function) {
        const WAITING: u32 = NOWHERE - 1;
        self.restart(function);
        let mut reached = BinaryHeap::from([Reverse(Block::ENTRY)]);
        while let Some(Reverse(block)) = reached.pop() {
            let (position, successors) = self.location(function, block);
            for successor in successors {
                match self.positions[successor.0 as usize] {
                    NOWHERE => {
                        self.positions[successor.0 as usize] = WAITING;
                        reached.push(Reverse(successor));
                    }
                    WAITING => {}
                    target => self.back_edges.push((target, position)),
                }
            }
        }
    }

    /// Returns the block's position and its successors.
    #[inline(always)]
    fn location<'f>(&mut self, function: &'f Function, block: Block) -> (u32, impl Iterator<Item = Block> + use<'f>) {
        let position = self.order.len() as u32;
        let terminator = &function[function.terminator(block)];
        self.indirect_branches += usize::from(terminator.opcode == Opcode::IndirectBr);
        self.positions[block.0 as usize] = position;
        self.order.push(block);
        (position, function.operands_of(terminator).iter().filter_map(|operand| operand.as_block()))
    }

    pub fn find_loops(&mut self) {
        if self.back_edges.is_empty() {
            return;
        }
        let none = Position { loop_end: NOWHERE, innermost: NOWHERE, parent: NOWHERE, has_inner_loop: false };
        self.loops.resize(self.order.len(), none);
        // Sources ascend, so the last edge to a target is its longest.
        for &(target, source) in &self.back_edges {
            self.loops[target as usize].loop_end = source;
        }
        self.open.clear();
        for start in (0..self.loops.len()).rev() {
            let mut end = self.loops[start].loop_end;
            if end == NOWHERE {
                continue;
            }
            while let Some(inner) = self.open.pop_if(|inner| *inner <= end) {
                end = end.max(self.loops[inner as usize].loop_end);
                self.loops[inner as usize].parent = start as u32;
                self.loops[start].has_inner_loop = true;
            }
            self.loops[start].loop_end = end;
            self.open.push(start as u32);
        }
        let mut current = NOWHERE;
        for position in 0..self.loops.len() as u32 {
            while current != NOWHERE && self.loops[current as usize].loop_end < position {
                current = self.loops[current as usize].parent;
            }
            if self.loops[position as usize].loop_end != NOWHERE {
                current = position;
            }
            self.loops[position as usize].innermost = current;
        }
    }

    /// The position of the block that holds `inst`, which is likely to be at or just after `near`.
    #[inline]
    pub fn position_near(&self, function: &Function, inst: Inst, near: u32) -> u32 {
        let first = self.order[near as usize];
        let block = match function.block_ends[first.0 as usize..].first_chunk::<4>() {
            Some(ends) if (function.block_range(first).start..ends[3]).contains(&inst.0) => {
                first.0 + ends.iter().map(|&end| u32::from(end <= inst.0)).sum::<u32>()
            }
            _ => function.block_of(inst).0,
        };
        self.positions[block as usize]
    }

    pub fn has_loops(&self) -> bool {
        !self.loops.is_empty()
    }

    fn innermost(&self, position: u32) -> u32 {
        self.loops.get(position as usize).map_or(NOWHERE, |entry| entry.innermost)
    }

    /// Whether the position is in a loop that holds no other.
    pub fn is_hot(&self, position: u32) -> bool {
        self.loops.get(self.innermost(position) as usize).is_some_and(|header| !header.has_inner_loop)
    }

    /// The last position at which a value is live: every loop that holds its last use but not its definition runs on.
    pub fn live_until(&self, definition: u32, last_use: u32) -> u32 {
        let mut end = last_use.max(definition);
        let mut header = self.innermost(last_use);
        for _ in 0..MAX_LOOP_CLIMB {
            if header == NOWHERE || header <= definition {
                return end;
            }
            let entry = &self.loops[header as usize];
            end = entry.loop_end;
            header = entry.parent;
        }
        self.order.len() as u32 - 1
    }
}
