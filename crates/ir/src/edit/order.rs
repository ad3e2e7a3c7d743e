//! The order of blocks, and of the instructions in each.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;

use super::uses::NO_SLOT;
use super::{Editor, Position};
use crate::analysis::Cfg;
use crate::{Block, Function, Inst, InstData, Opcode, Type};

#[derive(Clone, Copy)]
pub(super) struct InstLinks {
    /// None for an argument, and for an instruction that was removed.
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
    pub origin: Inst,
    pub first_use: u32,
}

impl InstLinks {
    pub fn new(origin: Inst) -> InstLinks {
        InstLinks { block: None.into(), previous: None.into(), next: None.into(), origin, first_use: NO_SLOT }
    }
}

#[derive(Clone, Copy)]
pub(super) struct BlockLinks {
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    next: PackedOption<Block>,
    is_removed: bool,
    pub first_use: u32,
}

impl BlockLinks {
    fn new(next: Option<Block>) -> BlockLinks {
        BlockLinks { first: None.into(), last: None.into(), next: next.into(), is_removed: false, first_use: NO_SLOT }
    }
}

impl Editor {
    pub(super) fn load_order(&mut self, source: &Function) {
        self.insts.clear();
        self.insts.extend((0..source.insts.len() as u32).map(|index| InstLinks::new(Inst(index))));
        self.blocks.clear();
        self.last_block = None;
        for block in source.blocks() {
            self.add_block();
            source.block_insts(block).for_each(|inst| self.place(inst, Position::End(block)));
        }
    }

    /// One more than the highest number of a block, removed ones included.
    pub fn block_limit(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the highest number of an instruction, removed ones included.
    pub fn inst_limit(&self) -> usize {
        self.insts.len()
    }

    /// The blocks in their order, from the entry.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        let all =
            successors(self.last_block.map(|_| Block::ENTRY), |block| self.blocks[block.0 as usize].next.expand());
        all.filter(|block| !self.blocks[block.0 as usize].is_removed)
    }

    pub fn block_insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.block_insts(block).take_while(|&inst| self[inst].opcode == Opcode::PHI)
    }

    /// `None` for an argument, and for an instruction that was removed.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.insts[inst.0 as usize].block.expand()
    }

    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block.0 as usize].first.expand()
    }

    /// The block's last instruction, if that is a terminator.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.blocks[block.0 as usize].last.expand().filter(|&last| self[last].opcode.is_terminator())
    }

    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst.0 as usize].next.expand()
    }

    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst.0 as usize].previous.expand()
    }

    /// The position directly after an instruction that is in a block.
    pub fn after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or_else(|| Position::End(self.home(inst)), Position::Before)
    }

    /// The first position in a block that is past its phis and its landing pad.
    pub fn start_of(&self, block: Block) -> Position {
        let mut insts = self.block_insts(block);
        let first = insts.find(|&inst| !matches!(self[inst].opcode, Opcode::PHI | Opcode::LandingPad));
        first.map_or(Position::End(block), Position::Before)
    }

    /// A block's successors in operand order, with repeats.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let operands = self.terminator(block).map_or(&[][..], |terminator| self.operands(terminator));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// Rebuilds `cfg` with a node for each block number.
    pub fn compute_cfg(&self, cfg: &mut Cfg) {
        cfg.compute(self.blocks.len(), |block, out| out.extend(self.successors(Block(block)).map(|to| to.0)));
    }

    fn home(&self, inst: Inst) -> Block {
        self.block_of(inst).expect("the instruction is in a block")
    }

    /// Adds an empty block after all others.
    pub fn add_block(&mut self) -> Block {
        if let Some(last) = self.last_block {
            return self.add_block_after(last);
        }
        self.blocks.push(BlockLinks::new(None));
        *self.last_block.insert(Block::ENTRY)
    }

    pub fn add_block_after(&mut self, previous: Block) -> Block {
        let block = Block(self.blocks.len() as u32);
        let next = std::mem::replace(&mut self.blocks[previous.0 as usize].next, block.into());
        self.blocks.push(BlockLinks::new(next.expand()));
        if next.is_none() {
            self.last_block = Some(block);
        }
        block
    }

    /// Removes a block with its instructions. Whatever still names it, phis too, must change or go.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.first_inst(block) {
            self.remove(inst);
        }
        self.blocks[block.0 as usize].is_removed = true;
    }

    /// Moves an instruction. The debug records before it stay.
    pub fn move_to(&mut self, inst: Inst, at: Position) {
        if at != Position::Before(inst) {
            self.unplace(inst);
            self.place(inst, at);
        }
    }

    /// Moves `first` and all that follows it to the end of `tail`, and makes the successors' phis name `tail`. The old
    /// block is left without a terminator.
    pub fn split_before(&mut self, first: Inst, tail: Block) {
        let head = self.home(first);
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.detach(inst);
            self.place(inst, Position::End(tail));
        }
        let in_phis: Vec<_> = self.uses(head.into()).filter(|each| self[each.user].opcode == Opcode::PHI).collect();
        in_phis.into_iter().for_each(|each| self.set_use(each, tail.into()));
    }

    /// Sends every edge from `from` to `to` through a new block, after all others, and returns that. `to` must not be
    /// a landing pad.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.add_block();
        let terminator = self.terminator(from).expect("an edge leaves a terminator");
        self.insert_for(terminator, Position::End(middle), InstData::new(Opcode::Br, Type::VOID), &[to.into()]);
        for index in 0..self.operands(terminator).len() {
            if self.operands(terminator)[index] == to.into() {
                self.set_operand(terminator, index, middle.into());
            }
        }
        for phi in self.phis(to).collect::<Vec<_>>() {
            self.replace_incoming(phi, from, &[middle]);
        }
        middle
    }

    pub(super) fn place(&mut self, inst: Inst, at: Position) {
        let (block, previous, next) = match at {
            Position::Before(next) => (self.home(next), self.previous_inst(next), Some(next)),
            Position::End(block) => (block, self.blocks[block.0 as usize].last.expand(), None),
        };
        self.insts[inst.0 as usize].block = block.into();
        self.join(block, previous, Some(inst));
        self.join(block, Some(inst), next);
        if next.is_none() {
            self.move_records(at, Position::Before(inst));
        }
        self.touch(inst);
    }

    pub(super) fn unplace(&mut self, inst: Inst) {
        self.move_records(Position::Before(inst), self.after(inst));
        self.detach(inst);
    }

    fn detach(&mut self, inst: Inst) {
        self.join(self.home(inst), self.previous_inst(inst), self.next_inst(inst));
        let links = &mut self.insts[inst.0 as usize];
        (links.block, links.previous, links.next) = Default::default();
        self.touch(inst);
    }

    /// Makes `next` follow `previous` in `block`, where `None` stands for its ends.
    #[inline]
    fn join(&mut self, block: Block, previous: Option<Inst>, next: Option<Inst>) {
        match previous {
            Some(previous) => self.insts[previous.0 as usize].next = next.into(),
            None => self.blocks[block.0 as usize].first = next.into(),
        }
        match next {
            Some(next) => self.insts[next.0 as usize].previous = previous.into(),
            None => self.blocks[block.0 as usize].last = previous.into(),
        }
    }

    /// Puts the debug records at `from` before those at `to`.
    #[inline]
    fn move_records(&mut self, from: Position, to: Position) {
        if !self.records.is_empty()
            && let Some(mut moved) = self.records.remove(&from)
        {
            let later = self.records.entry(to).or_default();
            moved.append(later);
            *later = moved;
        }
    }
}
