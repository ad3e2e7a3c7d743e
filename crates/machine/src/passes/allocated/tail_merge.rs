//! Shares the instructions that several blocks end with before they jump to one place, return, or stop.
//!
//! Sharing costs all but one of them a jump, so blocks that run often share only long tails. A call marked
//! `nomerge`, as a sanitizer's reports are, is never shared.

use std::hash::BuildHasher;

use limpid_ir::AttrKind;
use limpid_mc::InstrFlags;
use limpid_mir::{MBlock, MInst, MachineFunction, Substitution, VariableValue};
use limpid_observe::Counter;
use rustc_hash::FxBuildHasher;

use super::branches::is_pinned;
use crate::passes::Context;

/// No tail is compared further than this.
const MAX_TAIL: usize = 48;
/// How many of a block's neighbours in sorted order it is compared with.
const WINDOW: usize = 6;
const ROUNDS: usize = 3;

/// A block that ends in a jump, a return or nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MergeCandidate {
    to: Option<MBlock>,
    /// Hashes of the last instructions, the very last first, so that sorting brings like tails together.
    hashes: [u16; 6],
    block: MBlock,
}

#[derive(Default)]
pub struct TailMerger {
    candidates: Vec<MergeCandidate>,
    counts: Vec<u32>,
    /// Instructions that stand for several, and so for no one variable's value.
    shared: Vec<MInst>,
}

/// The instructions of a block from its end, less a final jump.
fn tail(function: &MachineFunction, block: MBlock) -> impl Iterator<Item = MInst> + '_ {
    function.insts_reversed(block).skip(function[block].successors.len())
}

impl TailMerger {
    /// Returns whether anything was merged.
    pub fn run(&mut self, cx: &mut Context) -> bool {
        if cx.function.layout.len() < 3 {
            return false;
        }
        self.find_candidates(cx);
        let fruitful_rounds = (0..ROUNDS).take_while(|_| {
            self.candidates.sort_unstable();
            (1..self.candidates.len()).filter(|&at| self.merge_with_neighbour(cx, at)).count() > 0
        });
        let merged = fruitful_rounds.count() > 0;
        self.shared.sort_unstable();
        cx.function.variables.retain(|variable| match variable.value {
            VariableValue::ResultOf(inst) | VariableValue::After(inst, _) => self.shared.binary_search(&inst).is_err(),
            _ => true,
        });
        self.shared.clear();
        merged
    }

    fn find_candidates(&mut self, cx: &Context) {
        let function = &*cx.function;
        let jump = cx.target.jump_opcode();
        let destination = |block: MBlock| match function[block].successors[..] {
            [] => Some(None),
            [edge] => {
                function.first_terminator(block).filter(|&end| function[end].opcode == jump).map(|_| Some(edge.to))
            }
            _ => None,
        };
        // An interpreter's dispatch is to be copied into each handler, not shared further.
        let is_dispatch = |to: MBlock| function.last(to).is_some_and(|last| function[last].is(InstrFlags::INDIRECT));
        let slot = |to: Option<MBlock>| to.map_or(0, |to| to.as_u32() as usize);
        self.counts.clear();
        self.counts.resize(function.blocks.len(), 0);
        self.candidates.clear();
        for &block in &function.layout[1..] {
            if let Some(to) = destination(block).filter(|to| !to.is_some_and(is_dispatch)) {
                self.counts[slot(to)] += 1;
                self.candidates.push(MergeCandidate { to, hashes: [0; 6], block });
            }
        }
        self.candidates.retain_mut(|candidate| {
            self.counts[slot(candidate.to)] > 1 && {
                *candidate = describe(function, candidate.block, candidate.to);
                candidate.hashes[0] != 0
            }
        });
    }

    fn merge_with_neighbour(&mut self, cx: &mut Context, at: usize) -> bool {
        let function = &*cx.function;
        let ours = self.candidates[at];
        let is_alike =
            |other: &MergeCandidate| other.to == ours.to && other.hashes[0] == ours.hashes[0] && ours.hashes[0] != 0;
        let neighbours = (at.saturating_sub(WINDOW)..at).filter(|&other| is_alike(&self.candidates[other]));
        let lengths = neighbours.map(|other| (common_length(cx, ours.block, self.candidates[other].block), other));
        let Some((length, other)) = lengths.max() else { return false };
        let theirs = self.candidates[other];
        let is_whole = |block| tail(function, block).nth(length).is_none() && !is_pinned(function, block);
        // The block that keeps the tail falls into it, so that should be the more frequent one.
        let mut pair = [(other, theirs.block), (at, ours.block)];
        pair.sort_by(|a, b| {
            is_whole(b.1).cmp(&is_whole(a.1)).then(function[b.1].frequency.total_cmp(&function[a.1].frequency))
        });
        let [(kept_at, kept), (cut_at, cut)] = pair;
        let shortest = match function[cut].frequency {
            _ if is_whole(cut) => 1,
            frequency if frequency > 1.5 && !cx.info.optimize_for_size => 6,
            _ if is_whole(kept) && ours.to.is_some() => 1,
            _ => 2,
        };
        if length < shortest {
            return false;
        }
        if !function.variables.is_empty() {
            self.shared.extend(tail(function, kept).take(length));
        }
        let location = |inst: MInst| cx.scope.function.debug.location(function[inst].origin.expand()?);
        let is_ambiguous = function[kept].has_many_sources
            || function[cut].has_many_sources
            || !tail(function, kept).take(length).map(location).eq(tail(function, cut).take(length).map(location));
        let last_own = tail(function, kept).nth(length);
        let shared = match last_own {
            Some(inst) => {
                let shared = cx.function.split_after(inst);
                cx.add_jump(kept, shared);
                shared
            }
            None if is_pinned(function, kept) => return false,
            None => kept,
        };
        let mut substitutions = std::mem::take(&mut cx.function.substitutions);
        let pairs = tail(cx.function, shared).zip(tail(cx.function, cut)).take(length);
        substitutions.extend(pairs.map(|(kept, removed)| Substitution::Shared { kept, removed }));
        cx.function.substitutions = substitutions;
        for _ in 0..length + cx.function[cut].successors.len() {
            cx.function.remove(cx.function.last(cut).expect("the tail is in the block"));
        }
        cx.function[cut].successors.clear();
        cx.add_jump(cut, shared);
        cx.function[shared].has_many_sources = is_ambiguous;
        cx.function[shared].frequency += cx.function[cut].frequency;
        cx.observer.count(Counter::NumTailMerge);
        // The shared block stands where later neighbours will look for it.
        self.candidates[kept_at.min(cut_at)] = describe(cx.function, cut, Some(shared));
        self.candidates[kept_at.max(cut_at)] = describe(cx.function, shared, ours.to);
        if shared != kept {
            self.candidates.push(describe(cx.function, kept, Some(shared)));
        }
        true
    }
}

fn describe(function: &MachineFunction, block: MBlock, to: Option<MBlock>) -> MergeCandidate {
    let mut hashes = [0; 6];
    for (hash, inst) in hashes.iter_mut().zip(tail(function, block)) {
        *hash = FxBuildHasher.hash_one((function[inst].opcode, function.operands(inst))) as u16 | 1;
    }
    MergeCandidate { to, hashes, block }
}

/// How many instructions both blocks end with, not counting a start that would part the flags from their readers.
fn common_length(cx: &Context, a: MBlock, b: MBlock) -> usize {
    let function = &*cx.function;
    let mut length = 0;
    let mut are_flags_live = false;
    for (count, (a, b)) in tail(function, a).zip(tail(function, b)).take(MAX_TAIL).enumerate() {
        let data = &function[a];
        let other = &function[b];
        if data.opcode != other.opcode || data.flags != other.flags || function.operands(a) != function.operands(b) {
            break;
        }
        if function.is_plain_spill(a) != function.is_plain_spill(b) {
            break;
        }
        if [a, b].into_iter().any(|inst| cx.comes_from_call_with(inst, AttrKind::NoMerge)) {
            break;
        }
        if cx.calls_with(a, AttrKind::NoCfCheck) != cx.calls_with(b, AttrKind::NoCfCheck) {
            break;
        }
        are_flags_live = data.is(InstrFlags::READS_FLAGS) || are_flags_live && !data.is(InstrFlags::WRITES_FLAGS);
        if !are_flags_live {
            length = count + 1;
        }
    }
    length
}
