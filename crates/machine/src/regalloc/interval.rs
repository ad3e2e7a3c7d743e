//! Live intervals: the parts of a virtual register's live range, each of which gets one register or the stack.
//!
//! A register's intervals partition its positions, and are cut only at gaps. Both ends of a control-flow edge are
//! always in the same interval, so every move between intervals is inside a block, no later than its last gap.

use std::cell::Cell;
use std::ops::Range;

use limpid_mir::{FrameObject, MInst, Reg};

use super::Allocator;
use super::liveness::{Access, Occurrence, Segment};
use super::matrix::{self, Unit, Units};

pub type IntervalId = u32;

/// What is still to be tried for an interval that finds no free register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Evict others; failing that, wait until all others have had their turn.
    Assign,
    /// Split.
    Split,
    /// What a split left over. Evict others, or go to the stack.
    Spill,
    /// Serves a single instruction, and must get a register.
    Unspillable,
    /// Split or spilled.
    Replaced,
}

#[derive(Clone, Debug)]
pub struct Interval {
    pub reg: Reg,
    pub segments: Range<u32>,
    pub occurrences: Range<u32>,
    /// See [`Allocator::weight`]; negative until that is first asked for.
    pub weight: Cell<f32>,
    /// An interval evicts only intervals of a lower cascade, and gives them its own, so that eviction ends.
    pub cascade: u32,
    pub stage: Stage,
    /// How many splits led to it.
    pub depth: u8,
    pub unit: Option<Unit>,
    /// The register that it was split to fit, or is most often copied to or from.
    pub hint: Option<Unit>,
    /// The units that its operands allow.
    pub allowed: Units,
}

/// What is known of a whole virtual register.
#[derive(Clone, Copy, Default)]
pub struct VirtRegInfo {
    /// Its one definition, if that can be repeated anywhere.
    pub remat: Option<MInst>,
    pub slot: Option<FrameObject>,
    /// The register that one of its intervals got last.
    pub last_unit: Option<Unit>,
    /// Has been split or spilled.
    pub divided: bool,
}

/// Added to an interval's length, so that the weight of short intervals follows their uses rather than accidents of
/// length.
const LENGTH_BIAS: f32 = 50.0;

impl Allocator {
    #[inline]
    pub(super) fn segments(&self, interval: IntervalId) -> &[Segment] {
        let range = &self.intervals[interval as usize].segments;
        &self.live.segments[range.start as usize..range.end as usize]
    }

    #[inline]
    pub(super) fn occurrences(&self, interval: IntervalId) -> &[Occurrence] {
        let range = &self.intervals[interval as usize].occurrences;
        &self.live.occurrences[range.start as usize..range.end as usize]
    }

    /// From the interval's first position to its last.
    pub(super) fn hull(&self, interval: IntervalId) -> Segment {
        let segments = self.segments(interval);
        Segment { start: segments[0].start, end: segments[segments.len() - 1].end }
    }

    /// Whether the interval neither enters nor leaves its one block.
    pub(super) fn is_local(&self, interval: IntervalId) -> bool {
        let hull = self.hull(interval);
        let span = self.live.span_at(hull.start);
        hull.start > span.start && hull.end < span.end
    }

    /// How many loads and stores run if the interval goes to the stack.
    pub(super) fn spill_cost(&self, interval: IntervalId) -> f32 {
        let cost = |occurrence: &Occurrence| {
            let accesses = (occurrence.access & (Access::READ | Access::WRITE)).bits().count_ones();
            accesses as f32 * self.live.span_at(occurrence.before()).frequency
        };
        let total: f32 = self.occurrences(interval).iter().map(cost).sum();
        if self.values[self.intervals[interval as usize].reg.index()].remat.is_some() { total / 2.0 } else { total }
    }

    pub(super) fn length(&self, interval: IntervalId) -> u32 {
        self.segments(interval).iter().map(|segment| segment.end - segment.start).sum()
    }

    /// The cost of spilling the interval, for each position that it covers.
    #[inline]
    pub(super) fn weight(&self, id: IntervalId) -> f32 {
        let interval = &self.intervals[id as usize];
        if interval.weight.get() < 0.0 {
            let bonus = if interval.hint.is_some() { 1.01 } else { 1.0 };
            interval.weight.set(self.spill_cost(id) / (self.length(id) as f32 + LENGTH_BIAS) * bonus);
        }
        interval.weight.get()
    }

    /// Makes an interval and queues it.
    pub(super) fn add_interval(&mut self, interval: Interval) {
        let id = self.make_interval(interval);
        self.enqueue(id);
    }

    #[inline]
    pub(super) fn make_interval(&mut self, mut interval: Interval) -> IntervalId {
        let id = self.intervals.len() as IntervalId;
        let mut hint_frequency = 0.0;
        let planned = interval.hint;
        for at in interval.occurrences.clone() {
            let occurrence = self.live.occurrences[at as usize];
            if occurrence.access.contains(Access::COPY) {
                let ends = &mut self.copies[occurrence.index as usize];
                let side = usize::from(occurrence.access.contains(Access::READ));
                ends[side] = CopyEnd::Interval(id);
                let frequency = self.live.span_at(occurrence.before()).frequency;
                if let CopyEnd::Fixed(unit) = ends[1 - side]
                    && frequency > hint_frequency
                {
                    interval.hint = planned.or(Some(unit));
                    hint_frequency = frequency;
                }
            }
        }
        if !self.restrictions.is_empty() {
            let occurrences =
                &self.live.occurrences[interval.occurrences.start as usize..interval.occurrences.end as usize];
            let forbidden = self.allocatable - self.restrictions.allowed(interval.reg, occurrences);
            interval.allowed = !((forbidden.0 >> self.first_register) as Units);
            interval.hint = interval.hint.filter(|&unit| matrix::has(interval.allowed, unit));
        }
        interval.weight.set(if interval.stage == Stage::Unspillable { f32::INFINITY } else { -1.0 });
        self.intervals.push(interval);
        id
    }
}

/// What stands at one end of a `COPY`.
#[derive(Clone, Copy, Default)]
pub enum CopyEnd {
    #[default]
    Nothing,
    Fixed(Unit),
    Interval(IntervalId),
}
