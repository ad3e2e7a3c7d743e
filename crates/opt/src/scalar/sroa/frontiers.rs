//! Places one variable's phis by iterated dominance frontiers.
//!
//! The [`SsaUpdater`](crate::transform::ssa::SsaUpdater) walks each variable's live range, which is quicker for most
//! functions and quadratic for one with many long-lived variables. This takes time for the definitions and phis alone.

use limpid_ir::{Block, Inst, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::body::Body;

pub(super) struct Frontiers {
    /// By block.
    frontiers: Vec<SmallVec<[Block; 2]>>,
    /// By block: its place in the dominator tree's preorder, and where all that it dominates ends.
    spans: Vec<(u32, u32)>,
}

impl Frontiers {
    /// `None` if they are too large, as those of a deep nest of loops are.
    pub fn compute(body: &Body<'_>, flow: &mut Flow) -> Option<Frontiers> {
        const MOST_PER_INSTRUCTION: usize = 4;
        flow.update_dominators(body);
        let mut room = MOST_PER_INSTRUCTION * body.inst_count();
        let mut frontiers: Vec<SmallVec<[Block; 2]>> = vec![SmallVec::new(); body.block_limit()];
        let mut spans = vec![(0, 0); body.block_limit()];
        for (place, block) in (0..).zip(flow.preorder()) {
            spans[block.0 as usize] = (place, place + 1);
            for &from in body.predecessors(block) {
                let path = std::iter::successors(Some(from), |&runner| flow.idom(runner));
                for runner in path.take_while(|&runner| Some(runner) != flow.idom(block)) {
                    let frontier = &mut frontiers[runner.0 as usize];
                    if frontier.last() == Some(&block) {
                        break;
                    }
                    frontier.push(block);
                    room = room.checked_sub(1)?;
                }
            }
        }
        for block in flow.preorder().rev() {
            if let Some(idom) = flow.idom(block) {
                spans[idom.0 as usize].1 = spans[idom.0 as usize].1.max(spans[block.0 as usize].1);
            }
        }
        Some(Frontiers { frontiers, spans })
    }

    /// `definitions` give what some blocks leave in the variable. Of several for one block, the last counts.
    pub fn variable(&self, ty: Type, definitions: &[(Block, Value)]) -> Variable<'_> {
        let mut marks: FxHashMap<Block, Mark> = FxHashMap::default();
        for &(block, value) in definitions {
            marks.entry(block).or_default().definition = Some(value);
        }
        let mut work: Vec<Block> = marks.keys().copied().collect();
        while let Some(block) = work.pop() {
            for &join in &self.frontiers[block.0 as usize] {
                work.extend((!marks.contains_key(&join)).then_some(join));
                marks.entry(join).or_default().is_join = true;
            }
        }
        let mut marked: Vec<Block> = marks.keys().copied().collect();
        marked.sort_unstable_by_key(|block| self.spans[block.0 as usize].0);
        let mut nearest = vec![(0, None)];
        let mut open: Vec<Block> = Vec::new();
        for block in marked.into_iter().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| self.spans[block.0 as usize].0);
            while let Some(closed) = open.pop_if(|outer| self.spans[outer.0 as usize].1 <= start) {
                nearest.push((self.spans[closed.0 as usize].1, open.last().copied()));
            }
            open.extend(block);
            nearest.push((start, block));
        }
        Variable { frontiers: self, ty, marks, nearest, new_phis: Vec::new() }
    }
}

#[derive(Clone, Copy, Default)]
struct Mark {
    definition: Option<Value>,
    /// Whether definitions meet here. Its phi is made only if something needs it.
    is_join: bool,
    phi: Option<Inst>,
}

pub(super) struct Variable<'f> {
    frontiers: &'f Frontiers,
    ty: Type,
    marks: FxHashMap<Block, Mark>,
    /// From each of these places in the preorder on, the nearest dominator that has a mark.
    nearest: Vec<(u32, Option<Block>)>,
    new_phis: Vec<Inst>,
}

impl Variable<'_> {
    /// A phi that this makes has no entries until [`finish`](Self::finish).
    pub fn value_at_start(&mut self, body: &mut Body<'_>, flow: &Flow, block: Block) -> Value {
        match (self.marks.get_mut(&block), flow.idom(block)) {
            (Some(Mark { is_join: true, phi, .. }), _) => (*phi.get_or_insert_with(|| {
                let phi = body.insert_phi(block, self.ty);
                self.new_phis.push(phi);
                phi
            }))
            .into(),
            (_, Some(idom)) => self.value_at_end(body, flow, idom),
            (_, None) => body.undef(self.ty),
        }
    }

    fn value_at_end(&mut self, body: &mut Body<'_>, flow: &Flow, block: Block) -> Value {
        let place = self.frontiers.spans[block.0 as usize].0;
        match self.nearest[self.nearest.partition_point(|each| each.0 <= place) - 1].1 {
            Some(marked) => self.marks[&marked].definition.unwrap_or_else(|| self.value_at_start(body, flow, marked)),
            None => body.undef(self.ty),
        }
    }

    /// Gives the phis their entries, which may call for more phis, and returns them all.
    pub fn finish(mut self, body: &mut Body<'_>, flow: &Flow) -> Vec<Inst> {
        let mut next = 0;
        while let Some(&phi) = self.new_phis.get(next) {
            next += 1;
            for from in SmallVec::<[Block; 4]>::from_slice(body.predecessors(body.block_of(phi))) {
                let value = self.value_at_end(body, flow, from);
                body.add_incoming(phi, value, from);
            }
        }
        self.new_phis
    }
}
