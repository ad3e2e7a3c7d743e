//! Gives some edges a block of their own, in which the constants for the successor's phis are made.
//!
//! Otherwise a constant is made before the branch, whichever way that goes. That is best for a lone `if`, but not
//! before a switch, on each trip round a loop, or at each of many tests that fail to one place: those share a detour.

use std::hash::{BuildHasher, Hash, Hasher};

use limpid_ir::{Block, Constant, Opcode, Scope, Value};
use rustc_hash::FxBuildHasher;

use super::{NO_ENTRY, PhiInput, Plan};

/// An edge whose phis take a constant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    to: Block,
    /// Of the phis' inputs.
    hash: u64,
    from: Block,
    first_input: u32,
}

#[derive(Clone, Copy)]
pub struct Detour {
    pub to: Block,
    /// One of the blocks that take it, and where that block's inputs for `to` start.
    pub from: Block,
    first_input: u32,
}

/// Equal integers may have different handles.
fn identity(scope: Scope, value: Value) -> Result<u64, Value> {
    scope.as_int(value).ok_or(value)
}

impl Plan {
    /// The inputs from `first` on that are for the same block.
    fn edge_inputs(&self, first: u32) -> impl Iterator<Item = &PhiInput> {
        let first = self.phi_inputs.get(first as usize);
        let all = std::iter::successors(first, |input| self.phi_inputs.get(input.next as usize));
        all.take_while(move |input| first.is_some_and(|first| first.block == input.block))
    }

    pub fn detour_inputs(&self, detour: &Detour) -> impl Iterator<Item = &PhiInput> {
        self.edge_inputs(detour.first_input)
    }

    fn find_candidates(&mut self, scope: Scope) {
        let function = scope.function;
        let is_made = |value: Value| {
            value.as_const().is_some_and(|it| !matches!(scope.constant(it), Constant::Undef | Constant::Poison))
        };
        for from in function.blocks() {
            let (mut entry, terminator) = (self.last_phi_input[from.0 as usize], &function[function.terminator(from)]);
            if entry == NO_ENTRY
                || terminator.operands.len == 1
                || !matches!(terminator.opcode, Opcode::Br | Opcode::Switch)
            {
                continue;
            }
            while let Some(&PhiInput { block: to, .. }) = self.phi_inputs.get(entry as usize) {
                let (first_input, mut hasher, mut has_constant) = (entry, FxBuildHasher.build_hasher(), false);
                for input in self.edge_inputs(first_input) {
                    identity(scope, input.value).hash(&mut hasher);
                    has_constant |= is_made(input.value);
                    entry = input.next;
                }
                if has_constant && self.cfg.rpo_index(from.0).is_some_and(|it| Some(it) < self.cfg.rpo_index(to.0)) {
                    self.candidates.push(Candidate { to, hash: hasher.finish(), from, first_input });
                }
            }
        }
    }

    pub(super) fn plan_detours(&mut self, scope: Scope) {
        self.find_candidates(scope);
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.sort_unstable();
        for group in candidates.chunk_by(|a, b| (a.to, a.hash) == (b.to, b.hash)) {
            let Candidate { to, from, first_input, .. } = group[0];
            let is_switch = scope.function[scope.function.terminator(from)].opcode == Opcode::Switch;
            if group.len() == 1 && !is_switch && !self.leaves_loop(from, to) {
                continue;
            }
            for member in group {
                let inputs = |first| self.edge_inputs(first).map(|input| identity(scope, input.value));
                let mut entry =
                    if inputs(first_input).eq(inputs(member.first_input)) { member.first_input } else { NO_ENTRY };
                while let Some(input) = self.phi_inputs.get_mut(entry as usize).filter(|input| input.block == to) {
                    (input.detour, entry) = (Some(self.detours.len() as u32), input.next);
                }
            }
            self.detours.push(Detour { to, from, first_input });
        }
        candidates.clear();
        self.candidates = candidates;
    }

    fn leaves_loop(&self, from: Block, to: Block) -> bool {
        self.has_loops && self.loops.innermost(from.0).is_some_and(|inner| !self.loops.contains(inner, to.0))
    }
}
