//! Live-range splitting: cuts an interval that finds no register into smaller ones that may.
//!
//! Each strategy only plans a list of cuts; [`Allocator::apply_cuts`] makes the intervals.

mod local;
mod placement;
mod region;

use limpid_observe::Counter;
use limpid_target::Mode;

use super::Allocator;
use super::interval::{Interval, IntervalId, Stage};
use super::liveness::{Occurrence, Segment};
use super::matrix::Unit;
use crate::passes::Context;

/// An index into [`Splitter::parts`].
type PartId = u32;

/// The part that gets all that no other part wants.
const REMAINDER: PartId = 0;

/// After so many splits an interval is only cut down to its blocks, and after two more it is spilled.
const MAX_REGION_DEPTH: u8 = 3;

/// Only intervals this short, with copies this frequent, are split for the sake of a hint.
const MAX_HINTED_LENGTH: u32 = 400;
const MIN_HINT_FREQUENCY: f32 = 0.5;

/// An interval to be.
#[derive(Clone, Copy)]
struct Part {
    hint: Option<Unit>,
    /// Is not to be split by region again, since that made no progress.
    is_final: bool,
}

#[derive(Default)]
pub struct Splitter {
    parts: Vec<Part>,
    /// In ascending order: from this position on, the interval goes to this part.
    cuts: Vec<(u32, PartId)>,
    segments: Vec<(PartId, Segment)>,
    occurrences: Vec<(PartId, Occurrence)>,
    regions: region::Regions,
}

impl Splitter {
    /// Forgets the previous function.
    pub fn reset(&mut self, index_count: usize) {
        self.regions.reset(index_count);
    }

    fn begin(&mut self) {
        self.parts.clear();
        self.cuts.clear();
        self.add_part(None);
        self.cuts.push((0, REMAINDER));
    }

    fn add_part(&mut self, hint: Option<Unit>) -> PartId {
        self.parts.push(Part { hint, is_final: false });
        self.parts.len() as PartId - 1
    }

    /// A later cut at the same position overrides an earlier one.
    fn cut(&mut self, position: u32, part: PartId) {
        debug_assert!(position.is_multiple_of(2) && self.cuts.last().is_none_or(|last| last.0 <= position));
        if self.cuts.last().is_some_and(|last| last.0 == position) {
            self.cuts.pop();
        }
        if self.cuts.last().is_none_or(|last| last.1 != part) {
            self.cuts.push((position, part));
        }
    }

    /// Gives the positions `start..end` a part of their own.
    fn isolate(&mut self, start: u32, end: u32, hint: Option<Unit>) {
        let part = self.add_part(hint);
        self.cut(start, part);
        self.cut(end, REMAINDER);
    }
}

impl Allocator {
    /// Splits the interval, unless no way of doing so helps.
    pub(super) fn split(&mut self, cx: &mut Context, id: IntervalId) -> bool {
        let depth = self.intervals[id as usize].depth;
        if depth > MAX_REGION_DEPTH + 2 || self.occurrences(id).is_empty() {
            return false;
        }
        let mut splitter = std::mem::take(&mut self.splitter);
        splitter.begin();
        if self.is_local(id) {
            self.plan_local_split(&mut splitter, id);
        } else {
            self.plan_global_split(cx, &mut splitter, id, depth < MAX_REGION_DEPTH);
        }
        let helps = splitter.parts.len() > 1;
        if helps {
            self.apply_cuts(&mut splitter, id);
            cx.observer.count(Counter::NumSplits);
        }
        self.splitter = splitter;
        helps
    }

    /// Splits the interval without seeking a region for it.
    pub(super) fn split_cheaply(&mut self, cx: &mut Context, id: IntervalId) -> bool {
        let depth = &mut self.intervals[id as usize].depth;
        *depth = MAX_REGION_DEPTH.max(*depth);
        self.split(cx, id)
    }

    /// Splits an interval that cannot have its best hint throughout, if that saves more copies than it adds.
    pub(super) fn split_for_hint(&mut self, cx: &mut Context, id: IntervalId, hints: &[(Unit, f32)]) -> bool {
        let Some(&(unit, frequency)) = hints.first() else { return false };
        let interval = &self.intervals[id as usize];
        if interval.stage != Stage::Assign
            || interval.depth > 0
            || frequency < MIN_HINT_FREQUENCY
            || cx.info.optimize_for_size
            || cx.mode != Mode::Optimizing
            || self.is_local(id)
            || self.length(id) > MAX_HINTED_LENGTH
        {
            return false;
        }
        let mut splitter = std::mem::take(&mut self.splitter);
        splitter.begin();
        let helps = self.plan_hinted_split(cx, &mut splitter, id, unit);
        if helps {
            self.apply_cuts(&mut splitter, id);
            cx.observer.count(Counter::NumSplits);
        }
        self.splitter = splitter;
        helps
    }

    fn apply_cuts(&mut self, splitter: &mut Splitter, id: IntervalId) {
        let Splitter { parts, cuts, segments, occurrences, .. } = splitter;
        cuts.push((u32::MAX, REMAINDER));
        segments.clear();
        let mut at = 0;
        for &Segment { mut start, end } in self.segments(id) {
            while start < end {
                while cuts[at + 1].0 <= start {
                    at += 1;
                }
                let stop = end.min(cuts[at + 1].0);
                segments.push((cuts[at].1, Segment { start, end: stop }));
                start = stop;
            }
        }
        occurrences.clear();
        at = 0;
        for &occurrence in self.occurrences(id) {
            while cuts[at + 1].0 <= occurrence.before() {
                at += 1;
            }
            occurrences.push((cuts[at].1, occurrence));
        }
        segments.sort_unstable_by_key(|&(part, segment)| (part, segment.start));
        occurrences.sort_unstable_by_key(|&(part, occurrence)| (part, occurrence.index));

        let parent = self.intervals[id as usize].clone();
        self.intervals[id as usize].stage = Stage::Replaced;
        self.values[parent.reg.index()].divided = true;
        let mut occurrences = occurrences.iter().peekable();
        for group in segments.chunk_by(|a, b| a.0 == b.0) {
            let part = group[0].0;
            let first_segment = self.live.segments.len();
            let first_occurrence = self.live.occurrences.len();
            self.live.segments.extend(group.iter().map(|entry| entry.1));
            while let Some(entry) = occurrences.next_if(|entry| entry.0 == part) {
                self.live.occurrences.push(entry.1);
            }
            let Part { hint, is_final } = parts[part as usize];
            self.add_interval(Interval {
                segments: first_segment as u32..self.live.segments.len() as u32,
                occurrences: first_occurrence as u32..self.live.occurrences.len() as u32,
                stage: if part == REMAINDER { Stage::Spill } else { Stage::Assign },
                depth: (parent.depth + 1).max(if is_final { MAX_REGION_DEPTH } else { 0 }),
                cascade: 0,
                hint,
                ..parent.clone()
            });
        }
    }
}
