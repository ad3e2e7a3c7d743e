//! The order of blocks, the dominator tree and the loops, each computed when it is first asked for after a change.
//!
//! Queries answer for the graph as it was at the last `update…`. A pass that only removes edges may go on asking
//! about dominance: what held still holds. A block that was added since is unknown, and asking of it panics.

use limpid_ir::analysis::{Cfg, Dominators, Loop, Loops};
use limpid_ir::{Block, Inst, Opcode, Value};

use crate::body::Body;

#[derive(Default)]
pub struct Flow {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    /// The body's `cfg_version` when each was computed.
    cfg_version: u64,
    dominators_version: u64,
    loops_version: u64,
    /// The last one at which the loops were made canonical.
    pub canonical_version: u64,
}

fn blocks(nodes: &[u32]) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
    nodes.iter().copied().map(Block)
}

/// The order.
impl Flow {
    pub fn update_order(&mut self, body: &Body<'_>) {
        if std::mem::replace(&mut self.cfg_version, body.cfg_version()) != body.cfg_version() {
            // Last first, so that a block's first successor tends to follow it in reverse postorder.
            let successors = |block, out: &mut Vec<u32>| out.extend(body.successors(Block(block)).rev().map(|to| to.0));
            self.cfg.compute(body.block_limit(), successors);
        }
    }

    /// The reachable blocks in reverse postorder.
    #[inline]
    pub fn rpo(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        blocks(self.cfg.reverse_postorder())
    }

    /// The block's place in [`rpo`](Self::rpo), or `u32::MAX` if it is unreachable.
    #[inline]
    pub fn rpo_index(&self, block: Block) -> u32 {
        self.cfg.rpo_index(block.0).unwrap_or(u32::MAX)
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.cfg.is_reachable(block.0)
    }

    /// Whether the block was there at the last update.
    #[inline]
    pub fn knows(&self, block: Block) -> bool {
        (block.0 as usize) < self.cfg.len()
    }

    /// Whether there are loops, natural or irreducible.
    #[inline]
    pub fn has_cycles(&self) -> bool {
        self.cfg.has_cycles()
    }

    /// Whether a retreating edge leads to the block.
    #[inline]
    pub fn starts_cycle(&self, block: Block) -> bool {
        self.cfg.starts_cycle(block.0)
    }

    /// The reachable blocks, each after its dominators, with each loop's together.
    pub fn lay_out(&mut self, body: &Body<'_>, order: &mut Vec<Block>) {
        self.update_loops(body);
        order.clear();
        for block in self.rpo() {
            match self.innermost(block) {
                None => order.push(block),
                Some(of) if self.header(of) == block && self.parent(of).is_none() => order.extend(self.loop_blocks(of)),
                Some(_) => {}
            }
        }
    }
}

/// Dominance.
impl Flow {
    pub fn update_dominators(&mut self, body: &Body<'_>) {
        self.update_order(body);
        if std::mem::replace(&mut self.dominators_version, body.cfg_version()) != body.cfg_version() {
            self.dominators.compute(&self.cfg);
        }
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, first: Block, second: Block) -> bool {
        self.dominators.dominates(first.0, second.0)
    }

    /// Whether `value` may be an operand of an instruction just before `inst`, which is no phi.
    pub fn dominates_inst(&self, body: &Body<'_>, value: Value, inst: Inst) -> bool {
        let Some(def) = value.as_inst().filter(|&def| body[def].opcode != Opcode::Argument) else { return true };
        let (from, to) = (body.block_of(def), body.block_of(inst));
        match body[def].opcode {
            Opcode::Invoke => {
                body.successors(from).next().is_some_and(|normal| self.edge_dominates(body, from, normal, to))
            }
            _ if from == to => body.comes_before(def, inst),
            _ => self.dominates(from, to),
        }
    }

    /// Whether every path to `block` takes an edge from `from` to `to`.
    pub fn edge_dominates(&self, body: &Body<'_>, from: Block, to: Block, block: Block) -> bool {
        self.dominates(to, block)
            && body.predecessors(to).iter().all(|&other| other == from || self.dominates(to, other))
    }

    #[inline]
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.dominators.idom(block.0).map(Block)
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    #[inline]
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.dominators.children(block.0).map(Block)
    }

    /// The reachable blocks, each directly followed by all that it dominates, and after its forward predecessors.
    #[inline]
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        blocks(self.dominators.preorder())
    }

    /// The number of blocks that strictly dominate `block`.
    #[inline]
    pub fn dominator_depth(&self, block: Block) -> u32 {
        self.dominators.depth(block.0)
    }

    pub fn common_dominator(&self, first: Block, second: Block) -> Block {
        Block(self.dominators.common_dominator(first.0, second.0))
    }
}

/// Natural loops.
impl Flow {
    /// This updates the dominators too, if there are cycles.
    pub fn update_loops(&mut self, body: &Body<'_>) {
        self.update_order(body);
        if std::mem::replace(&mut self.loops_version, body.cfg_version()) == body.cfg_version() {
            return;
        }
        if self.has_cycles() {
            self.update_dominators(body);
            self.loops.compute(&self.cfg, &self.dominators);
        } else {
            self.loops.clear(&self.cfg);
        }
    }

    /// Every loop, inner ones before those around them.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        self.loops.iter()
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.loops.innermost(block.0)
    }

    /// The number of loops that hold the block.
    #[inline]
    pub fn loop_depth(&self, block: Block) -> u32 {
        self.loops.node_depth(block.0)
    }

    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        Block(self.loops.header(of))
    }

    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops.parent(of)
    }

    /// The loop's blocks, with those of inner loops. The header is first, and each follows its dominators.
    #[inline]
    pub fn loop_blocks(&self, of: Loop) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        blocks(self.loops.nodes(of))
    }

    /// A block that was added since the last update is in no loop.
    #[inline]
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        self.knows(block) && self.loops.contains(of, block.0)
    }
}
