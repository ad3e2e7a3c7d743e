//! Copies of a loop's body, one after another: what peeling and every kind of unrolling are made of.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Value};
use smallvec::SmallVec;

use crate::analysis::{Exit, Shape};
use crate::body::Body;
use crate::transform::clone::ValueMap;

/// The loop must be [closed](crate::loops::copy::close), and must not change while copies are made.
pub(super) struct Iterations<'s> {
    shape: &'s Shape,
    pub phis: SmallVec<[Inst; 4]>,
    /// What each of the header's phis is in the next iteration.
    pub values: SmallVec<[Value; 4]>,
    /// The edge that is to lead to the next iteration. Until then it leads to where it did.
    edge: (Block, Block),
    /// From the loop to its last copy.
    pub map: ValueMap,
}

impl<'s> Iterations<'s> {
    /// The first iteration follows `from`, which ends in a jump, and starts with the loop's own first values.
    pub fn after(body: &Body<'_>, shape: &'s Shape, from: Block) -> Iterations<'s> {
        let phis: SmallVec<[Inst; 4]> = body.phis(shape.header).collect();
        let values = phis.iter().map(|&phi| shape.phi_values(body, phi).0).collect();
        let edge = (from, body.jump_target(from).expect("the block ends in a jump"));
        Iterations { shape, phis, values, edge, map: ValueMap::default() }
    }

    /// Adds an iteration, with all the loop's exits.
    pub fn add(&mut self, body: &mut Body<'_>) {
        let shape = self.shape;
        self.map.clear();
        self.phis.iter().zip(&self.values).for_each(|(&phi, &value)| self.map.insert(phi, value));
        let first_copy = body.inst_limit() as u32;
        self.map.copy_blocks(body, &shape.blocks);
        // Scopes say nothing of accesses in different iterations.
        for inst in (first_copy..body.inst_limit() as u32).map(Inst) {
            body.retain_attachments(inst, |kind, _| !matches!(kind, kinds::ALIAS_SCOPE | kinds::NOALIAS));
        }
        let (header, latch) = (self.map.block(shape.header), self.map.block(shape.latch));
        body.attach(body.terminator(latch), kinds::LOOP, None);
        self.lead_to(body, header);
        self.values = self.phis.iter().map(|&phi| self.map.get(body.incoming_value(phi, shape.latch))).collect();
        self.edge = (latch, header);
    }

    /// Makes the last copy stay in the loop at an exit, which is a conditional branch.
    pub fn stay(&self, body: &mut Body<'_>, exit: &Exit) {
        let (from, to) = (self.map.block(exit.from), exit.to);
        if let Some((_, if_true, if_false)) = body.conditional_branch(from) {
            body.set_jump(from, if if_true == to { if_false } else { if_true });
        }
    }

    /// Makes the last copy go on to `block`, whose phis are the caller's to mend. Returns the block that does.
    pub fn lead_to(&self, body: &mut Body<'_>, block: Block) -> Block {
        body.redirect(self.edge.0, self.edge.1, block);
        self.edge.0
    }
}
