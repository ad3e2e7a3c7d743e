//! Estimates how likely each edge is and how often each block runs.
//!
//! Branch weights count where there are any. Elsewhere the usual heuristics do: paths that end in `unreachable` or a
//! cold call are rare, loops repeat, and pointers and integers are seldom equal to each other or to zero.

use limpid_ir::{AttrKind, Block, IntPredicate, Opcode, Scope};
use limpid_mc::InstrFlags;
use limpid_mir::{MBlock, MachineFunction};

use super::Context;

/// The weights of blocks, from which an edge to them starts.
const DOOMED: f32 = 1.0 / 1_048_576.0;
const COLD: f32 = 1.0 / 16.0;
const ORDINARY: f32 = 1.0;

/// How much less likely leaving a loop is than staying.
const LOOP_EXIT: f32 = 1.0 / 31.0;
/// How much less likely the improbable outcome of a comparison is.
const IMPROBABLE: f32 = 0.6;
const MAX_TRIPS: f32 = 4096.0;
/// The trips assumed of a loop that is too deep in a nest to be worked out.
const DEFAULT_TRIPS: f32 = 2.0;
const MIN_FREQUENCY: f32 = 1e-9;
const MAX_FREQUENCY: f32 = 1e20;

#[derive(Default)]
pub struct BlockFrequencies {
    /// By block.
    weights: Vec<f32>,
    /// By block: how often it runs for each time that it is entered from outside its loop.
    trips: Vec<f32>,
    /// By block: what flows in along forward edges.
    inflow: Vec<f32>,
    members: Vec<u32>,
}

impl BlockFrequencies {
    pub fn run(&mut self, cx: &mut Context) {
        if let [only] = cx.function.layout[..] {
            cx.function[only].frequency = 1.0;
            return;
        }
        cx.flow.update_loops(cx.function);
        self.weigh_blocks(cx);
        for at in 0..cx.function.layout.len() {
            self.weigh_edges(cx, cx.function.layout[at]);
        }
        let count = cx.function.blocks.len();
        self.trips.clear();
        self.trips.resize(count, 1.0);
        self.inflow.resize(count, 0.0);
        let mut members = std::mem::take(&mut self.members);
        let mut budget = 16 * count;
        for cycle in cx.flow.loops.iter() {
            let nodes = cx.flow.loops.nodes(cycle);
            let header = cx.flow.loops.header(cycle);
            let Some(left) = budget.checked_sub(nodes.len()) else {
                self.trips[header as usize] = DEFAULT_TRIPS;
                continue;
            };
            budget = left;
            members.clear();
            members.extend_from_slice(nodes);
            members.sort_unstable_by_key(|&block| cx.flow.cfg.rpo_index(block));
            let returning = self.propagate(cx.function, &members);
            self.trips[header as usize] = 1.0 / (1.0 - returning).max(1.0 / MAX_TRIPS);
        }
        self.members = members;
        self.propagate(cx.function, cx.flow.cfg.reverse_postorder());
    }

    /// Sets the frequencies of `blocks` for one entry into the first, and returns how much flows back to that.
    fn propagate(&mut self, function: &mut MachineFunction, blocks: &[u32]) -> f32 {
        blocks.iter().for_each(|&block| self.inflow[block as usize] = 0.0);
        for (at, &number) in blocks.iter().enumerate() {
            let block = MBlock::from_u32(number);
            let entries = if at == 0 { 1.0 } else { self.inflow[number as usize] * self.trips[number as usize] };
            function[block].frequency = entries.clamp(MIN_FREQUENCY, MAX_FREQUENCY);
            for edge in &function[block].successors {
                self.inflow[edge.to.as_u32() as usize] += function[block].frequency * edge.weight;
            }
        }
        self.inflow[blocks[0] as usize]
    }

    /// A block is no more likely than the likeliest way on from it.
    fn weigh_blocks(&mut self, cx: &Context) {
        let function = &*cx.function;
        self.weights.clear();
        self.weights.resize(function.blocks.len(), ORDINARY);
        for block in cx.flow.reverse_postorder().rev() {
            let returns = function.last(block).is_some_and(|last| function[last].is(InstrFlags::RETURN));
            let onward = function.successors(block).map(|to| self.weights[to.as_u32() as usize]).reduce(f32::max);
            let is_cold_call = |inst| cx.calls_with(inst, AttrKind::Cold);
            self.weights[block.as_u32() as usize] = match onward.unwrap_or(if returns { ORDINARY } else { DOOMED }) {
                _ if function[block].landing_pad.is_some() => DOOMED,
                ORDINARY if cx.info.has_calls && function.insts(block).any(is_cold_call) => COLD,
                weight => weight,
            };
        }
    }

    fn weigh_edges(&self, cx: &mut Context, block: MBlock) {
        let mut edges = std::mem::take(&mut cx.function[block].successors);
        if edges.len() > 1 && edges.iter().all(|edge| edge.weight == 0.0) {
            let loops = &cx.flow.loops;
            let cycle = loops.innermost(block.as_u32());
            for edge in &mut edges {
                let leaves = cycle.is_some_and(|cycle| !loops.contains(cycle, edge.to.as_u32()));
                edge.weight = self.weights[edge.to.as_u32() as usize] * if leaves { LOOP_EXIT } else { 1.0 };
            }
            if let [first, second] = &mut edges[..]
                && first.weight == second.weight
                && let Some(unlikely) =
                    cx.function[block].origin.and_then(|origin| unlikely_successor(cx.scope, origin))
            {
                for edge in [first, second].into_iter().filter(|edge| cx.function[edge.to].origin == Some(unlikely)) {
                    edge.weight *= IMPROBABLE;
                }
            }
        }
        let total: f32 = edges.iter().map(|edge| edge.weight).sum();
        for edge in &mut edges {
            edge.weight = if total > 0.0 { (edge.weight / total).max(MIN_FREQUENCY) } else { 1.0 };
        }
        cx.function[block].successors = edges;
    }
}

/// The successor that the comparison at the end of `block` makes the less likely.
fn unlikely_successor(scope: Scope, block: Block) -> Option<Block> {
    let function = scope.function;
    let branch = function.terminator(block);
    let (Opcode::Br, &[condition, if_true, if_false]) = (function[branch].opcode, function.operands(branch)) else {
        return None;
    };
    let compare = condition.as_inst().filter(|&inst| function[inst].opcode == Opcode::ICmp)?;
    let &[left, right] = function.operands(compare) else { return None };
    let ty = scope.ty(left);
    let constant = match scope.types().int_bits(ty) {
        Some(bits @ 1..=64) => Some((scope.as_int(right)? as i64) << (64 - bits) >> (64 - bits)),
        _ if scope.types().is_pointer(ty) => None,
        _ => return None,
    };
    let tests_one_bit = left.as_inst().is_some_and(|inst| {
        function[inst].opcode == Opcode::And
            && scope.as_int(function.operands(inst)[1]).is_some_and(u64::is_power_of_two)
    });
    let holds = match (function[compare].int_predicate(), constant) {
        _ if tests_one_bit => return None,
        (IntPredicate::Eq, None | Some(0 | -1)) | (IntPredicate::Slt, Some(0 | 1)) => false,
        (IntPredicate::Ne, None | Some(0 | -1)) | (IntPredicate::Sgt, Some(0 | -1)) => true,
        _ => return None,
    };
    if holds { if_false.as_block() } else { if_true.as_block() }
}
