//! One loop in canonical form, copied out of a [`Flow`] so that it stays valid while other loops change.

use limpid_ir::{Block, Inst, Value};
use smallvec::SmallVec;

use super::{Flow, Loop};
use crate::body::Body;

/// An edge that leaves a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit {
    pub from: Block,
    pub to: Block,
    /// `from` dominates the latch and is in no inner loop.
    pub is_tested_each_time: bool,
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub id: Loop,
    /// The header's one predecessor outside the loop. It ends in a jump.
    pub preheader: Block,
    pub header: Block,
    /// The header's one predecessor inside the loop. It ends in a `br`.
    pub latch: Block,
    /// With those of inner loops. The header is first, and each follows its dominators.
    pub blocks: SmallVec<[Block; 8]>,
    /// In the order of `blocks`. Only the loop leads to a target, unless that is a landing pad or an indirect branch's.
    pub exits: SmallVec<[Exit; 4]>,
    /// Whether it holds no cycle, natural or irreducible, but its own.
    pub is_innermost: bool,
    sorted: SmallVec<[Block; 8]>,
}

impl Shape {
    /// `None` if the loop is not canonical. Loops beside this one may have changed since `flow` was updated.
    pub fn of(body: &Body<'_>, flow: &Flow, id: Loop) -> Option<Shape> {
        let header = flow.header(id);
        let &[first, second] = body.predecessors(header) else { return None };
        let (preheader, latch) = if flow.contains(id, first) { (second, first) } else { (first, second) };
        let ends_in_br = body[body.terminator(latch)].opcode == limpid_ir::Opcode::Br;
        if body.jump_target(preheader).is_none() || !ends_in_br {
            return None;
        }
        let blocks: SmallVec<[Block; 8]> = flow.loop_blocks(id).collect();
        let mut exits = SmallVec::new();
        let mut is_innermost = true;
        for &from in &blocks {
            let mut leaves = false;
            for to in body.successors(from) {
                if flow.contains(id, to) {
                    is_innermost &= to == header || flow.rpo_index(to) > flow.rpo_index(from);
                } else {
                    leaves = true;
                }
            }
            if leaves {
                let is_tested_each_time = flow.innermost(from) == Some(id) && flow.dominates(from, latch);
                let targets = body.distinct_successors(from).into_iter().filter(|&to| !flow.contains(id, to));
                exits.extend(targets.map(|to| Exit { from, to, is_tested_each_time }));
            }
        }
        let mut sorted = SmallVec::from_slice(&blocks);
        sorted.sort_unstable();
        Some(Shape { id, preheader, header, latch, blocks, exits, is_innermost, sorted })
    }

    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        if self.sorted.spilled() { self.sorted.binary_search(&block).is_ok() } else { self.sorted.contains(&block) }
    }

    /// Whether `value` is defined outside the loop.
    #[inline]
    pub fn is_invariant(&self, body: &Body<'_>, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(body.block_of(inst)))
    }

    /// Each instruction after those that dominate it.
    pub fn insts<'a>(&'a self, body: &'a Body<'_>) -> impl Iterator<Item = Inst> + Clone + 'a {
        self.blocks.iter().flat_map(|&block| body.insts(block))
    }

    /// Whether anything needs the value of `inst` after the loop. An exit block's phi does.
    pub fn is_used_outside(&self, body: &Body<'_>, inst: Inst) -> bool {
        body.users(inst).any(|user| !self.contains(body.block_of(user)))
    }

    /// The target of each exit, once.
    pub fn exit_blocks(&self) -> SmallVec<[Block; 4]> {
        let mut targets: SmallVec<[Block; 4]> = self.exits.iter().map(|exit| exit.to).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    /// Where the latch leaves the loop to, if it does: the loop is then rotated.
    pub fn latch_exit(&self) -> Option<Block> {
        self.exits.iter().find(|exit| exit.from == self.latch).map(|exit| exit.to)
    }

    /// The values that a phi of the header has at first, and from the iteration before.
    pub fn phi_values(&self, body: &Body<'_>, phi: Inst) -> (Value, Value) {
        (body.incoming_value(phi, self.preheader), body.incoming_value(phi, self.latch))
    }
}
