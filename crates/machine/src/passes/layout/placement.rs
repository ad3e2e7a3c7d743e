//! Orders the blocks so that likely branches fall through, loops are contiguous, and cold code comes last.
//!
//! Each block is followed by its likeliest successor. That waits for its other predecessors, which keeps both arms of a
//! condition near each other, unless this edge carries nearly all of its flow.

use std::ops::Range;

use limpid_ir::analysis::Loop;
use limpid_mir::{Flow, MBlock, MachineFunction};

use super::rotation::rotate;
use crate::passes::Context;

/// A successor does not wait if one edge brings it this many times as much as all that are still to be placed.
const DOMINANCE: f32 = 4.0;
/// One of two edges is cold below this probability; a loop's exit and a switch's edge only below the next.
const COLD_BRANCH: f32 = 0.01;
const COLD_ANYWAY: f32 = 1e-5;

#[derive(Clone, Copy, Default)]
struct State {
    is_warm: bool,
    is_placed: bool,
    /// The forward edges from blocks as warm as this that are not placed yet: their number and their frequency.
    waiting_edges: u32,
    waiting_flow: f32,
    /// The next in the list of ready blocks that this is in.
    next_ready: Option<MBlock>,
}

#[derive(Default)]
pub struct BlockPlacement {
    /// By block.
    states: Vec<State>,
    /// For the function and then for each loop: the block that became ready last.
    ready: Vec<Option<MBlock>>,
    /// The loops that are being placed, outermost first, each with where it starts.
    open: Vec<(Loop, usize)>,
    /// The places of the finished loops, inner ones first.
    loops: Vec<Range<usize>>,
    order: Vec<MBlock>,
}

fn is_forward(flow: &Flow, from: MBlock, to: MBlock) -> bool {
    flow.cfg.rpo_index(from.as_u32()) < flow.cfg.rpo_index(to.as_u32())
}

/// The loop among whose blocks `block` is placed: for a header, the one around its own.
fn region(flow: &Flow, block: MBlock) -> Option<Loop> {
    let cycle = flow.loops.innermost(block.as_u32())?;
    if flow.loops.header(cycle) == block.as_u32() { flow.loops.parent(cycle) } else { Some(cycle) }
}

fn list_of(region: Option<Loop>) -> usize {
    region.map_or(0, |cycle| cycle.index() + 1)
}

impl BlockPlacement {
    pub fn run(&mut self, cx: &mut Context) {
        if cx.function.layout.len() <= 2 {
            return;
        }
        cx.flow.update_loops(cx.function);
        let function = &*cx.function;
        let flow = &*cx.flow;
        self.classify(function, flow);
        self.ready.clear();
        self.ready.resize(flow.loops.len() + 1, None);
        self.order.clear();
        self.loops.clear();
        self.place_from(function, flow, MBlock::ENTRY);
        for block in flow.reverse_postorder() {
            if !self.state(block).is_placed {
                self.place_from(function, flow, block);
            }
        }
        let mut budget = 8 * self.order.len();
        for range in self.loops.iter().filter(|_| !cx.info.optimize_for_size) {
            let Some(left) = budget.checked_sub(range.len()) else { continue };
            budget = left;
            rotate(function, &mut self.order, range.clone());
        }
        std::mem::swap(&mut cx.function.layout, &mut self.order);
    }

    fn state(&mut self, block: MBlock) -> &mut State {
        &mut self.states[block.as_u32() as usize]
    }

    fn classify(&mut self, function: &MachineFunction, flow: &Flow) {
        self.states.clear();
        self.states.resize(function.blocks.len(), State::default());
        self.states[0].is_warm = true;
        for block in flow.reverse_postorder() {
            let edges = &function[block].successors;
            let cycle = flow.loops.innermost(block.as_u32());
            for edge in edges.iter().filter(|edge| is_forward(flow, block, edge.to)) {
                let leaves = cycle.is_some_and(|cycle| !flow.loops.contains(cycle, edge.to.as_u32()));
                let is_cold = edge.weight < if leaves || edges.len() > 2 { COLD_ANYWAY } else { COLD_BRANCH };
                self.state(edge.to).is_warm |= self.states[block.as_u32() as usize].is_warm && !is_cold;
            }
        }
        for block in flow.reverse_postorder() {
            let is_warm = self.state(block).is_warm;
            for edge in function[block].successors.iter().filter(|edge| is_forward(flow, block, edge.to)) {
                let state = self.state(edge.to);
                if state.is_warm == is_warm {
                    state.waiting_edges += 1;
                    state.waiting_flow += function[block].frequency * edge.weight;
                }
            }
        }
    }

    /// Places `first`, and all as warm as it that this makes ready.
    fn place_from(&mut self, function: &MachineFunction, flow: &Flow, first: MBlock) {
        let outermost = region(flow, first);
        let mut next = Some(first);
        while let Some(block) = next {
            self.place(function, flow, block);
            next = loop {
                let current = self.open.last().map(|open| open.0).or(outermost);
                if let Some(found) =
                    self.best_successor(function, flow, block, current).or_else(|| self.take_ready(current))
                {
                    break Some(found);
                }
                let Some((_, start)) = self.open.pop() else { break None };
                self.loops.push(start..self.order.len());
            };
        }
    }

    fn place(&mut self, function: &MachineFunction, flow: &Flow, block: MBlock) {
        if flow.loops.is_header(block.as_u32()) {
            self.open.extend(flow.loops.innermost(block.as_u32()).map(|cycle| (cycle, self.order.len())));
        }
        self.order.push(block);
        self.state(block).is_placed = true;
        let is_warm = self.state(block).is_warm;
        for edge in function[block].successors.iter().rev().filter(|edge| is_forward(flow, block, edge.to)) {
            let state = &mut self.states[edge.to.as_u32() as usize];
            if state.is_warm == is_warm {
                state.waiting_edges -= 1;
                state.waiting_flow -= function[block].frequency * edge.weight;
                if state.waiting_edges == 0 {
                    state.next_ready = self.ready[list_of(region(flow, edge.to))].replace(edge.to);
                }
            }
        }
    }

    fn best_successor(
        &self,
        function: &MachineFunction,
        flow: &Flow,
        block: MBlock,
        current: Option<Loop>,
    ) -> Option<MBlock> {
        let edges = &function[block].successors;
        let is_warm = self.states[block.as_u32() as usize].is_warm;
        let candidates = edges.iter().take(if edges.len() > 2 { 0 } else { 2 }).filter(|edge| {
            let state = &self.states[edge.to.as_u32() as usize];
            let is_dominant = function[block].frequency * edge.weight >= DOMINANCE * state.waiting_flow;
            !state.is_placed
                && state.is_warm == is_warm
                && (state.waiting_edges == 0 || is_dominant)
                && region(flow, edge.to) == current
                && function[edge.to].landing_pad.is_none()
        });
        // Of two that are as likely, the one that comes first in the source.
        candidates.max_by(|a, b| a.weight.total_cmp(&b.weight).then(b.to.cmp(&a.to))).map(|edge| edge.to)
    }

    fn take_ready(&mut self, region: Option<Loop>) -> Option<MBlock> {
        loop {
            let block = self.ready[list_of(region)]?;
            self.ready[list_of(region)] = self.state(block).next_ready;
            if !self.state(block).is_placed {
                return Some(block);
            }
        }
    }
}
