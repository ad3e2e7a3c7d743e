//! `instcombine`: folds, combines and numbers values, and folds branches, in one walk over the dominator tree.
//!
//! Operands are visited before their users, so only what a loop carries back needs a second visit. A block that loses
//! its last way in is erased when the walk reaches it, which keeps its values out of later phis.

mod numbering;

use limpid_ir::{Block, Inst, Opcode, Value};
use limpid_observe::Counter;
use smallvec::SmallVec;

use crate::analysis::is_pure;
use crate::body::Body;
use crate::pipeline::Context;
use crate::simplify::simplify;
use crate::transform::cfg;
use numbering::ValueTable;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    cx.flow.update_dominators(body);
    let blocks: Vec<Block> = cx.flow.preorder().collect();
    let mut combiner = Combiner { table: ValueTable::new(body), body, cx, revisits: Vec::new(), changed: false };
    for block in blocks {
        combiner.block(block);
    }
    combiner.changed
}

struct Combiner<'a, 'p, 'c> {
    body: &'a mut Body<'p>,
    cx: &'a mut Context<'c>,
    table: ValueTable,
    /// Phis that were visited before an operand changed.
    revisits: Vec<Inst>,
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
        while let Some(inst) = cursor.next(self.body) {
            self.visit(inst);
            while let Some(phi) = self.revisits.pop() {
                if !self.body.is_erased(phi) {
                    self.visit(phi);
                }
            }
        }
        self.changed |= cfg::fold_terminator(self.body, block);
    }

    fn visit(&mut self, inst: Inst) {
        let body = &mut *self.body;
        if body.is_trivially_dead(inst) {
            self.cx.observer.add(Counter::NumDeadInst, body.erase_with_operands(inst) as u64);
            self.changed = true;
            return;
        }
        let (data, operands) = (body[inst], SmallVec::<[Value; 8]>::from_slice(body.operands(inst)));
        let simpler = if data.opcode == Opcode::PHI { self.only_entry(inst) } else { simplify(body, &data, &operands) };
        if let Some(value) = simpler {
            self.cx.observer.count(Counter::NumCombined);
            self.replace(inst, value);
        } else if (is_pure(self.body, inst) || data.opcode == Opcode::PHI)
            && let Some(earlier) = self.table.find_or_insert(self.body, &self.cx.flow, inst)
        {
            self.cx.observer.count(Counter::NumCSE);
            self.body.intersect(earlier, inst);
            self.replace(inst, earlier.into());
        }
    }

    /// The one value that a phi has, besides itself.
    fn only_entry(&self, phi: Inst) -> Option<Value> {
        let (body, flow) = (&*self.body, &self.cx.flow);
        let mut values = body.incoming(phi).map(|entry| entry.0).filter(|&value| value != phi.into());
        let only = values.next().filter(|&first| values.all(|value| value == first))?;
        // A cycle that has lost its entry could otherwise make an instruction its own operand.
        let is_earlier = |def| flow.rpo_index(body.block_of(def)) < flow.rpo_index(body.block_of(phi));
        only.as_inst().is_none_or(is_earlier).then_some(only)
    }

    fn replace(&mut self, inst: Inst, value: Value) {
        let (body, flow) = (&*self.body, &self.cx.flow);
        let here = body.block_of(inst);
        let is_visited_phi =
            |&user: &Inst| body[user].opcode == Opcode::PHI && flow.dominates(body.block_of(user), here);
        self.revisits.extend(body.users(inst).filter(is_visited_phi));
        self.body.replace_all_uses(inst, value);
        self.body.erase_with_operands(inst);
        self.changed = true;
    }
}
