//! `instcombine`: folds, combines and numbers values, and folds branches, in one walk over the dominator tree.
//!
//! Operands are visited before their users, so only what a loop carries back needs a second visit. What a rewrite makes
//! is visited at once. A block that loses its last way in is erased when the walk reaches it, which keeps its values
//! out of later phis.
//!
//! An instruction is first simplified, then matched against the rules, and then given to the rewrites by hand that
//! `rewrite.rs` lists. None of them changes the value of an existing instruction, so what is known of one stays true.

mod aggregates;
mod allocations;
mod bits;
mod branches;
mod bytes;
mod compares;
mod conditions;
mod demanded;
mod floats;
pub mod hints;
mod memory;
mod merges;
mod numbering;
mod object_size;
mod phis;
mod pointers;
mod rewrite;
pub mod sink;
mod vectors;

use limpid_ir::{Block, Inst, Opcode, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;

use crate::analysis::{FactCache, is_pure};
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;
use numbering::ValueTable;
use rewrite::{ERASED, Site};

/// How many rewrites one instruction may set off. Only rewrites that undo each other get so far.
const MOST_REWRITES: u32 = 256;

/// Kept from one run to the next, for its memory.
#[derive(Default)]
pub(crate) struct State {
    table: ValueTable,
    facts: FactCache,
    /// What is to be visited before the walk goes on, last first.
    pending: Vec<Inst>,
    blocks: Vec<Block>,
}

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    cx.flow.update_dominators(body);
    let mut blocks = std::mem::take(&mut cx.combiner.blocks);
    blocks.clear();
    blocks.extend(cx.flow.preorder());
    cx.combiner.table.reset(body);
    cx.combiner.facts.clear();
    let mut combiner = Combiner { body, cx, fuel: 0, changed: false };
    blocks.iter().for_each(|&block| combiner.block(block));
    combiner.cx.combiner.blocks = blocks;
    combiner.changed
}

struct Combiner<'a, 'p, 'c> {
    body: &'a mut Body<'p>,
    cx: &'a mut Context<'c>,
    fuel: u32,
    changed: bool,
}

impl Combiner<'_, '_, '_> {
    fn block(&mut self, block: Block) {
        let is_entered = self.body.predecessors(block).iter().any(|&from| !self.cx.flow.dominates(block, from));
        if !is_entered && block != Block::ENTRY {
            self.body.erase_blocks(&[block]);
            self.changed = true;
            return;
        }
        let mut cursor = self.body.cursor(block);
        if self.body.has_phis(block) {
            while let Some(phi) = cursor.next(self.body).filter(|&inst| self.body[inst].opcode == Opcode::PHI) {
                self.come_to(phi);
            }
            // The rewrites of phis may have put instructions after them.
            cursor = self.body.cursor_at(self.body.first_non_phi(block));
        }
        while let Some(inst) = cursor.next(self.body) {
            self.come_to(inst);
        }
        self.changed |= cfg::fold_terminator(self.body, block);
    }

    /// What nothing has happened to since the last walk is only numbered.
    #[inline]
    fn come_to(&mut self, inst: Inst) {
        let is_novel = self.body.take_novelty(inst);
        // More may have become known of a callee.
        if is_novel || (self.body[inst].opcode == Opcode::Call && self.body.intrinsic(inst).is_none()) {
            self.settle(inst);
        } else if is_pure(self.body, inst) || self.body[inst].opcode == Opcode::PHI {
            self.number(inst);
            self.cx.combiner.pending.pop().into_iter().for_each(|phi| self.settle(phi));
        }
    }

    /// Visits an instruction, and all that this calls for.
    #[inline]
    fn settle(&mut self, mut inst: Inst) {
        self.fuel = MOST_REWRITES;
        loop {
            if !self.body.is_erased(inst) {
                self.visit(inst);
            }
            let Some(next) = self.cx.combiner.pending.pop() else { return };
            inst = next;
        }
    }

    #[inline]
    fn visit(&mut self, inst: Inst) {
        let body = &mut *self.body;
        body.take_novelty(inst);
        if body.is_trivially_dead(inst) {
            self.cx.observer.add(Counter::NumDeadInst, body.erase_with_operands(inst) as u64);
            self.changed = true;
            return;
        }
        let first_new = body.inst_limit() as u32;
        let mut site = Site { body, flow: &self.cx.flow, cache: &self.cx.combiner.facts, inst };
        if self.fuel > 0
            && let Some(value) = rewrite::instruction(&mut site)
        {
            return self.commit(inst, value, first_new);
        }
        if self.body[inst].opcode == Opcode::PHI || is_pure(self.body, inst) {
            self.number(inst);
        }
    }

    #[inline]
    fn number(&mut self, inst: Inst) {
        let is_phi = self.body[inst].opcode == Opcode::PHI;
        if let Some(earlier) = self.cx.combiner.table.find_or_insert(self.body, &self.cx.flow, inst) {
            self.cx.observer.count(Counter::NumCSE);
            // What was known of a phi may rest on flags that its entries have lost since.
            if is_phi || self.body[earlier].opcode == Opcode::Call || self.body[earlier].flags != self.body[inst].flags
            {
                self.cx.combiner.facts.clear();
            }
            self.body.intersect(earlier, inst);
            self.replace(inst, earlier.into());
        }
    }

    fn commit(&mut self, inst: Inst, value: Value, first_new: u32) {
        self.cx.observer.count(Counter::NumCombined);
        self.changed = true;
        self.fuel -= 1;
        if self.fuel == 0 {
            let opcode = self.body[inst].opcode.spelling();
            self.cx.remark(self.body, inst, RemarkKind::Missed, "TooManyRewrites", |remark| {
                remark.text("stopped combining at this ").arg("Opcode", opcode).text(", after too many rewrites");
            });
        }
        let (body, pending) = (&*self.body, &mut self.cx.combiner.pending);
        pending.extend((value == inst.into()).then_some(inst));
        // New instructions elsewhere wait for the walk, or for the next one: the table needs them in their order.
        let earlier = std::iter::successors(body.previous(inst), |&each| body.previous(each));
        pending.extend(earlier.take_while(|each| each.0 >= first_new && body[*each].opcode != Opcode::PHI));
        pending.extend((first_new..body.inst_limit() as u32).map(Inst).filter(|&new| body[new].opcode == Opcode::PHI));
        match value {
            ERASED => _ = self.body.erase_with_operands(inst),
            _ if value == inst.into() => {}
            _ => self.replace(inst, value),
        }
    }

    fn replace(&mut self, inst: Inst, value: Value) {
        let (body, flow) = (&*self.body, &self.cx.flow);
        let here = body.block_of(inst);
        // A large phi waits for the next run, lest each of its entries cost a visit of them all.
        const MOST_ENTRIES: usize = 16;
        let is_visited_phi = |&user: &Inst| {
            body[user].opcode == Opcode::PHI
                && body.incoming(user).len() <= MOST_ENTRIES
                && flow.dominates(body.block_of(user), here)
        };
        self.cx.combiner.pending.extend(body.users(inst).filter(is_visited_phi));
        self.body.replace_all_uses(inst, value);
        self.body.erase_with_operands(inst);
        self.changed = true;
    }
}
