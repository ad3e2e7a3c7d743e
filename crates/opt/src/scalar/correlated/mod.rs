//! `correlated-propagation` and `jump-threading`: one walk over the dominator tree that knows the conditions on the
//! way, and from them a range for each value. It folds what those decide, and notes the edges on which they decide a
//! later branch.

mod facts;
mod rewrite;
mod threading;
mod transfer;

use limpid_ir::{Block, Inst, InstFlags, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;
use rustc_hash::FxHashMap;

use crate::analysis::Range;
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;
use facts::{Facts, tracked_bits};
use threading::Threader;

/// Finding one edge's entry in a phi takes time in proportion to the edges.
const MOST_PREDECESSORS: usize = 64;

/// Clearing a hash table takes time in proportion to its room, which one large function would set for all.
const KEPT_ENTRIES: usize = 128;

/// Kept from one run to the next, for its memory.
#[derive(Default)]
pub(crate) struct State {
    facts: Facts,
    merged: FxHashMap<Inst, (Range, usize)>,
    blocks: Vec<Block>,
    /// For each block on the path from the root, how much was known before it.
    marks: Vec<usize>,
}

pub fn propagate(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    walk(body, cx, None).0
}

pub fn thread_jumps(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if cx.flow.rpo().len() == 1 {
        return false;
    }
    let (changed, threader) = walk(body, cx, Some(Threader::new(body)));
    let count = threader.map_or(0, |threader| threader.apply(body, cx));
    cx.observer.add(Counter::NumThreads, count);
    changed || count > 0
}

fn walk(body: &mut Body<'_>, cx: &mut Context<'_>, threader: Option<Threader>) -> (bool, Option<Threader>) {
    cx.flow.update_dominators(body);
    let State { mut facts, mut merged, mut blocks, mut marks } = std::mem::take(&mut cx.correlated);
    facts.reset(body);
    merged.clear();
    merged.shrink_to(KEPT_ENTRIES);
    blocks.clear();
    blocks.extend(cx.flow.preorder());
    marks.clear();
    let mut walker = Walker { facts, body, cx, threader, merged, cases: FxHashMap::default(), changed: false };
    walker.body.args().for_each(|arg| walker.instruction(arg));
    for &block in &blocks {
        let depth = walker.cx.flow.dominator_depth(block) as usize;
        if let Some(&mark) = marks.get(depth) {
            walker.facts.rewind(mark);
        }
        marks.truncate(depth);
        marks.push(walker.facts.mark());
        walker.block(block);
    }
    walker.cx.correlated = State { facts: walker.facts, merged: walker.merged, blocks, marks };
    (walker.changed, walker.threader)
}

struct Walker<'a, 'p, 'c> {
    body: &'a mut Body<'p>,
    cx: &'a mut Context<'c>,
    facts: Facts,
    threader: Option<Threader>,
    /// By phi: the union of the ranges on the edges that have been walked, and how many those are.
    merged: FxHashMap<Inst, (Range, usize)>,
    /// By edge of a switch: the range of its cases.
    cases: FxHashMap<(Block, Block), Range>,
    changed: bool,
}

impl Walker<'_, '_, '_> {
    fn block(&mut self, block: Block) {
        let mut entries = self.body.predecessors(block).iter().filter(|&&from| !self.cx.flow.dominates(block, from));
        match (entries.next().copied(), entries.next().is_some()) {
            (None, _) if block != Block::ENTRY => return self.body.erase_blocks(&[block]),
            // If it is the only way in by now alone, its condition need not have been defined for all that follows.
            (Some(from), false) if self.cx.flow.idom(block) == Some(from) => self.assume_edge(from, block),
            _ => {}
        }
        let mut cursor = self.body.cursor(block);
        while let Some(inst) = cursor.next(self.body) {
            if self.body[inst].opcode == Opcode::PHI { self.phi(inst, block) } else { self.instruction(inst) }
        }
        self.changed |= cfg::fold_terminator(self.body, block);
        if self.body[self.body.terminator(block)].opcode == Opcode::Switch {
            self.changed |= rewrite::prune_switch(self.body, &self.facts, block);
            self.note_cases(block);
        }
        for successor in self.body.distinct_successors(block) {
            let count = self.body.predecessors(successor).len();
            if (2..=MOST_PREDECESSORS).contains(&count) && (self.threader.is_some() || self.body.has_phis(successor)) {
                self.leave(block, successor);
            }
        }
    }

    fn note_cases(&mut self, block: Block) {
        let (body, switch) = (&*self.body, self.body.terminator(block));
        let Some(bits) = tracked_bits(body, body.ty(body.operand(switch, 0))) else { return };
        for (key, target) in body.cases(switch) {
            let single = Range::single(bits, body.as_int(key).expect("a case is a number"));
            self.cases.entry((block, target)).and_modify(|range| *range = range.union(single)).or_insert(single);
        }
        self.cases.remove(&(block, body.operand(switch, 1).to_block()));
    }

    fn assume_edge(&mut self, from: Block, to: Block) {
        if let Some((condition, if_true, _)) = self.body.conditional_branch(from) {
            self.facts.assume(self.body, condition, to == if_true);
        } else if self.body[self.body.terminator(from)].opcode == Opcode::Switch
            && let Some(&range) = self.cases.get(&(from, to))
        {
            self.facts.restrict(self.body, self.body.operand(self.body.terminator(from), 0), range, 0);
        }
    }

    /// Looks along an edge to a join.
    fn leave(&mut self, from: Block, to: Block) {
        let mark = self.facts.mark();
        self.assume_edge(from, to);
        let mut cursor = self.body.cursor(to);
        while let Some(phi) = cursor.next(self.body).filter(|&inst| self.body[inst].opcode == Opcode::PHI) {
            let index = self.body.incoming_index(phi, from).expect("it has an entry");
            self.choose_arm(phi, index);
            self.changed |= rewrite::settle_step(self.body, &self.facts, self.body.operand(phi, index));
            let Some(range) = self.facts.range(self.body, self.body.operand(phi, index)) else { continue };
            self.merged
                .entry(phi)
                .and_modify(|known| *known = (known.0.union(range), known.1 + 1))
                .or_insert((range, 1));
            if self.body[phi].ty == Type::I1 {
                self.substitute(phi, index);
            }
        }
        if let Some(threader) = &mut self.threader {
            threader.explore(self.body, &self.cx.flow, &mut self.facts, from, to);
        }
        self.facts.rewind(mark);
    }

    fn phi(&mut self, phi: Inst, block: Block) {
        let (body, flow) = (&*self.body, &self.cx.flow);
        let Some((start, seen)) = self.merged.remove(&phi) else { return };
        let is_back = |&(_, from): &(Value, Block)| flow.dominates(block, from);
        let mut back = body.incoming(phi).filter(is_back).map(|entry| entry.0);
        // An edge that has gone since it was walked must not stand in for one that has not been.
        let is_complete = !flow.starts_cycle(block)
            || body.incoming(phi).all(|entry| is_back(&entry) || flow.rpo_index(entry.1) < flow.rpo_index(block));
        if !is_complete || seen + back.clone().count() != body.incoming(phi).len() {
            return;
        }
        let range = match back.next() {
            None => Some(start),
            Some(next) if back.all(|other| other == next) => transfer::monotonic(body, phi, next, start),
            Some(_) => None,
        };
        range.into_iter().for_each(|range| self.facts.define(phi, range));
    }

    /// Puts in place of an operand that is a `select` the arm that it certainly is here.
    #[inline]
    fn choose_arm(&mut self, inst: Inst, index: usize) {
        let Some(select) = self.body.def(self.body.operand(inst, index), Opcode::Select) else { return };
        let condition = self.body.operand(select, 0).as_inst().and_then(|condition| self.facts.known(condition));
        if let Some(truth) = condition.and_then(Range::as_single) {
            self.body.set_operand(inst, index, self.body.operand(select, 2 - truth as usize));
            self.changed = true;
        }
    }

    /// Puts in place of an operand the one value that it can have here.
    fn substitute(&mut self, inst: Inst, index: usize) {
        let operand = self.body.operand(inst, index);
        let Some(number) = operand.as_inst().and_then(|def| self.facts.known(def)?.as_single()) else { return };
        let constant = match self.body.ty(operand) {
            Type::PTR if number == 0 && facts::null_is_invalid(self.body) => self.body.zero(Type::PTR),
            Type::PTR => return,
            ty => self.body.int(ty, number),
        };
        self.cx.observer.count(Counter::NumCmps);
        self.body.set_operand(inst, index, constant);
        self.changed = true;
    }

    fn instruction(&mut self, inst: Inst) {
        let data = self.body[inst];
        let is_must_tail_result = data.opcode == Opcode::Ret
            && self
                .body
                .previous(inst)
                .is_some_and(|it| self.body.effects(it).contains(crate::analysis::Effects::PINNED));
        for index in 0..if is_must_tail_result { 0 } else { data.operands.len as usize } {
            let Some(def) = self.body.operand(inst, index).as_inst() else { continue };
            if self.body[def].opcode == Opcode::Select {
                self.choose_arm(inst, index);
            } else if self.facts.known(def).is_none() {
                continue;
            }
            self.substitute(inst, index);
        }
        let body = &mut *self.body;
        if let Some(value) = rewrite::equal_operand(body, &self.facts, inst) {
            body.replace_and_erase(inst, value);
            self.changed = true;
            return;
        }
        if let Some(range) = transfer::range_of(body, &self.facts, inst, |value| value) {
            self.facts.define(inst, range);
        }
        match data.opcode {
            Opcode::Load | Opcode::Store
                if !data.flags.contains(InstFlags::VOLATILE) && facts::null_is_invalid(body) =>
            {
                let pointer = body.pointer_operand(inst);
                let gep = body
                    .def(pointer, Opcode::GetElementPtr)
                    .filter(|&gep| body[gep].flags.contains(InstFlags::INBOUNDS));
                let base = gep.map_or(pointer, |gep| body.operand(gep, 0));
                let is_news = base.as_inst().is_some_and(|base| self.facts.known(base).is_none_or(|it| it.contains(0)));
                if is_news && body.ty(base) == Type::PTR && body.types().store_size(body.accessed_type(inst)) > 0 {
                    self.facts.restrict(body, base, Range::new(64, 1, u64::MAX), 0);
                }
            }
            Opcode::Call if body.intrinsic(inst) == Some(Intrinsic::Assume) => {
                self.facts.assume(body, body.operand(inst, 1), true)
            }
            _ => self.changed |= rewrite::improve(body, &self.facts, inst),
        }
    }
}
