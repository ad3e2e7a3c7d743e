//! `break-crit-edges`: gives some edges a block of their own, in which the constants for the successor's phis are made.
//!
//! Otherwise a constant is made before the branch, whichever way that goes. That is best for a lone `if`, but not
//! before a switch, on each trip round a loop, or at each of many tests that fail to one block: those share a split.

use std::hash::{BuildHasher, Hash, Hasher};

use limpid_ir::{Block, Constant, Opcode, Scope, Value};
use rustc_hash::FxBuildHasher;

use super::function_info::{FunctionInfo, PhiEdge};
use super::notes::{Finding, Notes};

/// An edge whose phis take a constant.
#[derive(Clone, Copy)]
struct Candidate {
    edge: PhiEdge,
    /// Of the phis' inputs.
    hash: u64,
}

#[derive(Default)]
pub struct SplitEdges {
    /// For each new block, one of the edges that go through it. Sorted by the block that they lead to.
    splits: Vec<PhiEdge>,
    /// Each edge that is split, as its source and its target, with its index in `splits`. Sorted.
    edges: Vec<((Block, Block), usize)>,
    candidates: Vec<Candidate>,
}

/// What an edge hands to its phis. Equal integers may have different handles, so they go by their values.
fn inputs(scope: Scope, info: &FunctionInfo, edge: PhiEdge) -> impl Iterator<Item = Result<u64, Value>> {
    info.edge_inputs(edge).map(move |input| scope.as_int(input.value).ok_or(input.value))
}

fn has_choice_of_successors(scope: Scope, block: Block) -> bool {
    let terminator = &scope.function[scope.function.terminator(block)];
    terminator.operands.len != 1 && matches!(terminator.opcode, Opcode::Br | Opcode::Switch)
}

fn goes_forward(info: &FunctionInfo, from: Block, to: Block) -> bool {
    info.cfg().rpo_index(from.0).is_some_and(|index| Some(index) < info.cfg().rpo_index(to.0))
}

fn leaves_loop(info: &FunctionInfo, edge: PhiEdge) -> bool {
    info.loops().is_some_and(|loops| loops.innermost(edge.from.0).is_some_and(|it| !loops.contains(it, edge.to.0)))
}

impl SplitEdges {
    pub fn clear(&mut self) {
        self.splits.clear();
        self.edges.clear();
    }

    pub fn run(&mut self, scope: Scope, info: &FunctionInfo) {
        if !info.has_phis() {
            return;
        }
        self.find_candidates(scope, info);
        self.candidates.sort_unstable_by_key(|it| (it.edge.to, it.hash, it.edge.from));
        for group in self.candidates.chunk_by(|a, b| (a.edge.to, a.hash) == (b.edge.to, b.hash)) {
            let first = group[0].edge;
            let is_switch = scope.function[scope.function.terminator(first.from)].opcode == Opcode::Switch;
            if group.len() == 1 && !is_switch && !leaves_loop(info, first) {
                continue;
            }
            let alike = group.iter().filter(|it| inputs(scope, info, first).eq(inputs(scope, info, it.edge)));
            self.edges.extend(alike.map(|it| ((it.edge.from, it.edge.to), self.splits.len())));
            self.splits.push(first);
        }
        self.edges.sort_unstable();
    }

    fn find_candidates(&mut self, scope: Scope, info: &FunctionInfo) {
        let takes_code = |value: Value| {
            value.as_const().is_some_and(|it| !matches!(scope.constant(it), Constant::Undef | Constant::Poison))
        };
        self.candidates.clear();
        for edge in scope.function.blocks().flat_map(|from| info.phi_edges(from)) {
            if has_choice_of_successors(scope, edge.from)
                && info.edge_inputs(edge).any(|input| takes_code(input.value))
                && goes_forward(info, edge.from, edge.to)
            {
                let mut hasher = FxBuildHasher.build_hasher();
                inputs(scope, info, edge).for_each(|input| input.hash(&mut hasher));
                self.candidates.push(Candidate { edge, hash: hasher.finish() });
            }
        }
    }

    pub fn count(&self) -> usize {
        self.splits.len()
    }

    /// The number of the new block that an edge goes through, if it is split.
    #[inline]
    pub fn on(&self, from: Block, to: Block) -> Option<usize> {
        self.edges.binary_search_by_key(&(from, to), |edge| edge.0).ok().map(|index| self.edges[index].1)
    }

    /// The new blocks that lead to `block`: the number of each, and one of its edges.
    #[inline]
    pub fn leading_to(&self, block: Block) -> impl Iterator<Item = (usize, PhiEdge)> {
        let first = self.splits.partition_point(|split| split.to < block);
        (first..).zip(self.splits[first..].iter().copied().take_while(move |split| split.to == block))
    }

    pub fn describe(&self, scope: Scope, notes: &mut Notes) {
        for &((from, to), number) in &self.edges {
            notes.add(scope.function.terminator(from), format!("to {} through crit_edge.{number}", notes.name(to)));
        }
    }

    /// A split block is built just before its target, from one edge's inputs.
    pub fn verify(&self, scope: Scope, info: &FunctionInfo) -> Result<(), Finding> {
        for edge in scope.function.blocks().flat_map(|from| info.phi_edges(from)) {
            let Some(number) = self.on(edge.from, edge.to) else { continue };
            let wrong = |what| Err(Finding { inst: scope.function.terminator(edge.from), what });
            if !has_choice_of_successors(scope, edge.from) || !goes_forward(info, edge.from, edge.to) {
                return wrong("a split edge is not a forward edge of a branch or a switch");
            }
            let built = self.splits[number];
            if built.to != edge.to {
                return wrong("an edge goes through a block that leads elsewhere");
            }
            if !inputs(scope, info, edge).eq(inputs(scope, info, built)) {
                return wrong("edges that share a split block hand different values to its phis");
            }
        }
        Ok(())
    }
}
