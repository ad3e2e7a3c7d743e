//! Control flow: edits that keep branches and successors in step, and the analyses that are cached between passes.

use limpid_ir::analysis::{Cfg, Dominators, Loops};
use limpid_mc::InstrFlags;

use super::{MBlock, MInst, MachineFunction, Operand};

/// Analyses of the control-flow graph, whose nodes are the blocks' numbers. Each is valid after its `update_`.
#[derive(Default)]
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    has_graph: bool,
    has_dominators: bool,
    has_loops: bool,
}

impl Flow {
    /// To be called when an edge or a block has come or gone.
    pub fn invalidate(&mut self) {
        self.has_graph = false;
        self.has_dominators = false;
        self.has_loops = false;
    }

    pub fn update_graph(&mut self, function: &MachineFunction) {
        if !std::mem::replace(&mut self.has_graph, true) {
            self.cfg.compute(function.blocks.len(), |block, out| {
                function.successors(MBlock::from_u32(block)).for_each(|to| out.push(to.as_u32()));
            });
        }
    }

    pub fn update_dominators(&mut self, function: &MachineFunction) {
        self.update_graph(function);
        if !std::mem::replace(&mut self.has_dominators, true) {
            self.dominators.compute(&self.cfg);
        }
    }

    /// Updates the graph and the loops, and the dominators if there are any loops.
    pub fn update_loops(&mut self, function: &MachineFunction) {
        self.update_graph(function);
        if std::mem::replace(&mut self.has_loops, true) {
            return;
        }
        if self.cfg.has_cycles() {
            self.update_dominators(function);
            self.loops.compute(&self.cfg, &self.dominators);
        } else {
            self.loops.clear(&self.cfg);
        }
    }

    pub fn predecessors(&self, block: MBlock) -> impl ExactSizeIterator<Item = MBlock> + '_ {
        self.cfg.predecessors(block.as_u32()).iter().map(|&from| MBlock::from_u32(from))
    }

    /// The reachable blocks, each before its successors except along retreating edges.
    pub fn reverse_postorder(&self) -> impl DoubleEndedIterator<Item = MBlock> + '_ {
        self.cfg.reverse_postorder().iter().map(|&block| MBlock::from_u32(block))
    }

    pub fn dominates(&self, a: MBlock, b: MBlock) -> bool {
        self.dominators.dominates(a.as_u32(), b.as_u32())
    }
}

impl MachineFunction {
    /// Whether the block ends in an `indirectbr`.
    #[inline]
    pub fn ends_in_computed_goto(&self, block: MBlock) -> bool {
        self[block].jump_table.is_none() && self.last(block).is_some_and(|inst| self[inst].is(InstrFlags::INDIRECT))
    }

    /// Sends each edge out of `block` to where `new_target` says, if anywhere. `PHI`s are the caller's to mend, and so
    /// are repeated edges. An `indirectbr`'s edge takes the block's address with it, so no other may share that.
    pub fn redirect(&mut self, block: MBlock, new_target: impl Fn(MBlock) -> Option<MBlock>) {
        let follow = |to: &mut MBlock| *to = new_target(*to).unwrap_or(*to);
        let mut next = self.first_terminator(block);
        while let Some(inst) = next {
            next = self.next(inst);
            for operand in self.operands_mut(inst) {
                if let Operand::Block(to) = operand {
                    follow(to);
                }
            }
        }
        if let Some(table) = self[block].jump_table {
            self.jump_tables[table as usize].iter_mut().for_each(follow);
        }
        let is_computed = self.ends_in_computed_goto(block);
        for at in 0..self[block].successors.len() {
            let old = self[block].successors[at].to;
            let Some(new) = new_target(old) else { continue };
            self[block].successors[at].to = new;
            if is_computed && let Some(named) = self[old].address_taken.take() {
                self[new].address_taken = Some(named);
            }
        }
    }

    /// Moves what follows `inst`, and all successors, to a new block. `PHI`s are the caller's to mend.
    pub fn split_after(&mut self, inst: MInst) -> MBlock {
        let block = self.block_of(inst);
        let tail = self.add_block(self[block].origin);
        while let Some(next) = self.next(inst) {
            self.move_to(tail, None, next);
        }
        self[tail].successors = std::mem::take(&mut self[block].successors);
        self[tail].jump_table = self[block].jump_table.take();
        self[tail].frequency = self[block].frequency;
        tail
    }

    /// Renames the predecessors in the `PHI`s of `block`.
    pub fn rename_phi_blocks(&mut self, block: MBlock, rename: impl Fn(MBlock) -> MBlock) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&inst| self[inst].opcode == limpid_mc::Opcode::PHI) {
            next = self.next(phi);
            for operand in self.operands_mut(phi) {
                if let Operand::Block(from) = operand {
                    *from = rename(*from);
                }
            }
        }
    }

    /// Drops the blocks that `flow` cannot reach. Returns whether there were any.
    pub fn drop_unreachable(&mut self, flow: &mut Flow) -> bool {
        flow.update_graph(self);
        if flow.cfg.reverse_postorder().len() == self.layout.len() {
            return false;
        }
        self.layout.retain(|&block| {
            let is_reachable = flow.cfg.is_reachable(block.as_u32());
            if !is_reachable {
                self.blocks[block].successors.clear();
            }
            is_reachable
        });
        flow.invalidate();
        true
    }
}
