//! Register pressure: how many values of each bank are live, at both ends of the schedule so far.
//!
//! Each register bank is one *pressure set*, and a value is one unit. Values that only pass through a region count too.

use std::cmp::Ordering;

use limpid_mc::RegBank;
use limpid_mir::{MBlock, MInst, MachineFunction, Reg};
use limpid_observe::events::schedule::Side;

use super::graph::{Graph, NO_NODE, NodeId};
use crate::passes::Context;
use crate::regalloc::liveness::{Liveness, covers};

pub(super) const SETS: usize = RegBank::LIMIT;

/// A number for each pressure set.
pub(super) type Units = [i32; SETS];

/// What one set gains by some measure, or nothing if `units` is zero.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Change {
    pub set: u8,
    pub units: i16,
}

/// What picking a node would do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Delta {
    /// To the pressure above the limit.
    pub excess: Change,
    /// To the peak so far, of a set that the source order takes above its limit.
    pub critical: Change,
    /// To the source order's peak.
    pub peak: Change,
}

#[derive(Clone, Copy)]
pub(super) struct ValueState {
    pub set: u8,
    pub is_live_out: bool,
    /// Read below the region, or by a node that the bottom has taken.
    is_needed_below: bool,
    /// Its readers that the top has not taken.
    readers_left: u16,
    /// One unit of its set.
    unit: Units,
}

/// What a node does to the pressure.
#[derive(Clone, Copy, Default)]
struct Effect {
    /// Its results that anything reads.
    born: Units,
    /// The values that it is the last to read, in source order.
    last_read: Units,
}

#[derive(Default)]
pub(super) struct Pressure {
    pub live: Liveness,
    /// By rank: the values that are live at the block's end.
    live_out: Vec<Units>,
    pub limits: Units,
    pub names: [&'static str; SETS],
    /// Walking up a block: the last position of the block, and the values that are live here.
    block_end: u32,
    here: Units,
    /// The index, in the liveness, of the last instruction that was passed.
    index: u32,
    /// By register: the block's end at which it was last looked at, and whether it is live here.
    known: Vec<(u32, bool)>,
    /// By the graph's values.
    pub values: Vec<ValueState>,
    /// By node.
    effects: Vec<Effect>,
    places: Vec<u32>,
    /// At the region's top and bottom.
    pub boundary: [Units; 2],
    current: [Units; 2],
    source_peak: Units,
    peak_so_far: Units,
    /// The units over the limits, summed over the picks: so far, and in source order.
    excess: i32,
    source_excess: i32,
}

impl Pressure {
    pub fn start_function(&mut self, cx: &mut Context) {
        cx.flow.update_graph(cx.function);
        let function = &*cx.function;
        self.live.compute_virtual(function, &cx.flow.cfg);
        for (bank, info) in function.registers().banks() {
            self.limits[bank.index()] = (info.allocatable - cx.info.reserved).len() as i32;
            self.names[bank.index()] = info.pressure_set;
        }
        self.known.clear();
        self.known.resize(function.reg_count(), (u32::MAX, false));
        // Each segment adds one to a run of blocks: first as differences, then summed.
        self.live_out.clear();
        self.live_out.resize(self.live.spans.len() + 1, [0; SETS]);
        for reg in (0..function.reg_count()).map(Reg::from_index) {
            for segment in self.live.segments_of(reg) {
                let is_last = segment.end as usize / 2 == self.live.index_count();
                let end = if is_last { self.live.spans.len() as u32 } else { self.live.rank_at(segment.end) };
                let first = self.live.rank_at(segment.start);
                if first != end {
                    self.live_out[first as usize][function[reg].bank.index()] += 1;
                    self.live_out[end as usize][function[reg].bank.index()] -= 1;
                }
            }
        }
        for rank in 1..self.live_out.len() {
            self.live_out[rank] = add(self.live_out[rank], self.live_out[rank - 1]);
        }
    }

    pub fn start_block(&mut self, block: MBlock) {
        let end = self.live.span_of(block).end;
        self.block_end = end - 1;
        self.index = end / 2;
        self.here = self.live_out[self.live.rank_of(block) as usize];
    }

    #[inline]
    pub fn is_live_here(&self, reg: Reg) -> bool {
        match self.known[reg.index()] {
            (end, is_live) if end == self.block_end => is_live,
            _ => covers(self.live.segments_of(reg), self.block_end),
        }
    }

    /// Moves up past an instruction that is not scheduled.
    pub fn step_over(&mut self, function: &MachineFunction, inst: MInst) {
        let mut set_live = |reg: Reg, is_live: bool| {
            if reg.is_virtual() {
                self.here[function[reg].bank.index()] += i32::from(is_live) - i32::from(self.is_live_here(reg));
                self.known[reg.index()] = (self.block_end, is_live);
            }
        };
        if function[inst].opcode == limpid_mc::Opcode::PHI {
            return;
        }
        // In SSA form no instruction reads its own result.
        for operand in function.operands(inst) {
            match operand.def() {
                Some(reg) => set_live(reg, false),
                None => operand.for_each_use(|reg| set_live(reg, true)),
            }
        }
        self.index -= 1;
    }

    /// Moves up past the region, and readies both of its ends.
    pub fn start_region(&mut self, function: &MachineFunction, graph: &Graph) {
        self.index -= graph.nodes.len() as u32;
        self.values.clear();
        self.effects.clear();
        self.effects.resize(graph.nodes.len(), Effect::default());
        for value in &graph.values {
            let set = function[value.reg].bank.index();
            let is_live_out = self.is_live_here(value.reg);
            let unit = std::array::from_fn(|other| i32::from(other == set));
            let is_needed_below = is_live_out;
            let readers_left = value.readers;
            self.values.push(ValueState { set: set as u8, is_live_out, is_needed_below, readers_left, unit });
            self.known[value.reg.index()] = (self.block_end, value.definition == NO_NODE);
            if value.definition != NO_NODE && (is_live_out || value.readers > 0) {
                let born = &mut self.effects[usize::from(value.definition)].born;
                *born = add(*born, unit);
            }
            if !is_live_out && let Some(last) = graph.readers_of(value).next() {
                let last_read = &mut self.effects[usize::from(last)].last_read;
                *last_read = add(*last_read, unit);
            }
        }
        let bottom = self.here;
        let above = |units: &mut Units, effect: &Effect| {
            *units = subtract(add(*units, effect.last_read), effect.born);
            Some(*units)
        };
        let in_source_order = self.effects.iter().rev().scan(bottom, above);
        (self.here, self.source_peak) =
            in_source_order.clone().fold((bottom, bottom), |(_, peak), units| (units, max(peak, units)));
        if self.exceeds_limits() {
            let excess: i32 = in_source_order.map(|units| self.over_limits(units)).sum();
            self.source_excess = excess - self.over_limits(self.here);
        }
        self.boundary = [self.here, bottom];
        self.start_ends();
    }

    /// Keeps the liveness true when the region takes this order.
    pub fn follow_order(&mut self, graph: &Graph, order: &[NodeId]) {
        let indices = self.index..self.index + order.len() as u32;
        self.places.resize(order.len(), 0);
        order.iter().zip(indices.clone()).for_each(|(&node, index)| self.places[usize::from(node)] = index);
        let place = |node: NodeId| self.places.get(usize::from(node)).copied();
        for value in &graph.values {
            let last_use = graph.readers_of(value).filter_map(place).max();
            self.live.reorder(value.reg, indices.clone(), place(value.definition), last_use);
        }
    }

    /// Takes back all picks of the region.
    pub fn rewind(&mut self, graph: &Graph) {
        for (state, value) in self.values.iter_mut().zip(&graph.values) {
            state.is_needed_below = state.is_live_out;
            state.readers_left = value.readers;
        }
        self.start_ends();
    }

    fn start_ends(&mut self) {
        self.current = self.boundary;
        self.peak_so_far = max(self.boundary[0], self.boundary[1]);
        self.excess = 0;
    }

    /// Whether the source order needs more registers than there are.
    pub fn exceeds_limits(&self) -> bool {
        self.over_limits(self.source_peak) > 0
    }

    /// How far the finished schedule is over the limits, against the source order: at its peak, and then in all.
    pub fn compare_with_source(&self) -> Ordering {
        let source = (self.over_limits(self.source_peak), self.source_excess);
        (self.over_limits(self.peak_so_far), self.excess_between_nodes()).cmp(&source)
    }

    #[inline]
    fn over_limits(&self, units: Units) -> i32 {
        (0..SETS).map(|set| (units[set] - self.limits[set]).max(0)).sum()
    }

    /// The last pick counted the place where the ends meet, which is a boundary or was counted before.
    fn excess_between_nodes(&self) -> i32 {
        self.excess - self.over_limits(self.current[Side::Bottom as usize])
    }

    /// How the pressure at one end changes if it takes the node.
    #[inline(always)]
    fn difference(&self, graph: &Graph, node: NodeId, side: Side) -> Units {
        let reads = graph.reads(node).iter().map(|&value| &self.values[value as usize]);
        let last_read =
            reads.filter(|value| value.is_read_last(side)).fold([0; SETS], |sum, value| add(sum, value.unit));
        self.effects[usize::from(node)].seen_from(side, last_read)
    }

    #[inline(always)]
    pub fn delta(&self, graph: &Graph, node: NodeId, side: Side) -> Delta {
        let before = self.current[side as usize];
        let difference = self.difference(graph, node, side);
        let mut delta = Delta::default();
        for set in (0..SETS).filter(|&set| difference[set] != 0) {
            let after = before[set] + difference[set];
            let limit = self.limits[set];
            let note = |change: &mut Change, units: i32| {
                if units != 0 {
                    *change = Change { set: set as u8, units: change.units + units as i16 };
                }
            };
            note(&mut delta.excess, after.max(limit) - before[set].max(limit));
            if self.source_peak[set] > limit {
                note(&mut delta.critical, (after - self.peak_so_far[set]).max(0));
            }
            note(&mut delta.peak, (after - self.source_peak[set].max(before[set])).max(0));
        }
        delta
    }

    #[inline(always)]
    pub fn take(&mut self, graph: &Graph, node: NodeId, side: Side) {
        let mut last_read = [0; SETS];
        for &value in graph.reads(node) {
            let value = &mut self.values[value as usize];
            last_read = add(last_read, if value.is_read_last(side) { value.unit } else { [0; SETS] });
            match side {
                Side::Top => value.readers_left -= 1,
                Side::Bottom => value.is_needed_below = true,
            }
        }
        let current = add(self.current[side as usize], self.effects[usize::from(node)].seen_from(side, last_read));
        self.current[side as usize] = current;
        self.peak_so_far = max(self.peak_so_far, current);
        self.excess += self.over_limits(current);
    }
}

impl ValueState {
    /// Whether the next reader that this end takes is the value's last.
    #[inline(always)]
    fn is_read_last(&self, side: Side) -> bool {
        match side {
            Side::Top => self.readers_left == 1 && !self.is_live_out,
            Side::Bottom => !self.is_needed_below,
        }
    }
}

impl Effect {
    /// The change at one end, if the node is the last to read `last_read`.
    #[inline(always)]
    fn seen_from(&self, side: Side, last_read: Units) -> Units {
        match side {
            Side::Top => subtract(self.born, last_read),
            Side::Bottom => subtract(last_read, self.born),
        }
    }
}

#[inline]
fn subtract(left: Units, right: Units) -> Units {
    std::array::from_fn(|set| left[set] - right[set])
}

#[inline]
fn add(left: Units, right: Units) -> Units {
    std::array::from_fn(|set| left[set] + right[set])
}

#[inline]
fn max(left: Units, right: Units) -> Units {
    std::array::from_fn(|set| left[set].max(right[set]))
}
