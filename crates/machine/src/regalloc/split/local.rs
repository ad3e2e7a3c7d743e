//! Splits an interval that stays within one block into runs of neighbouring uses.

use super::{MAX_REGION_DEPTH, Splitter};
use crate::regalloc::Allocator;
use crate::regalloc::interval::IntervalId;
use crate::regalloc::liveness::{Occurrence, Segment};

/// How many positions ahead a free register is followed.
const HORIZON: u32 = 4096;

impl Allocator {
    /// Cuts at calls if there are any, else at the widest gaps, so that the denser runs can evict others. An interval
    /// that has been through that takes whatever registers are free.
    pub(super) fn plan_local_split(&self, splitter: &mut Splitter, id: IntervalId) {
        let occurrences = self.occurrences(id);
        if occurrences.len() <= 2 && self.intervals[id as usize].depth == 0 || occurrences.len() < 2 {
            return;
        }
        if self.intervals[id as usize].depth > MAX_REGION_DEPTH {
            return self.plan_free_runs(splitter, occurrences);
        }
        let call_between = |a: &Occurrence, b: &Occurrence| {
            let calls = &self.live.calls;
            calls.get(calls.partition_point(|&call| call < a.index)).is_some_and(|&call| call < b.index)
        };
        let first = &occurrences[0];
        let last = &occurrences[occurrences.len() - 1];
        let has_call = call_between(first, last);
        let mean_gap = (last.index - first.index) / (occurrences.len() as u32 - 1);
        let together = |a: &Occurrence, b: &Occurrence| match has_call {
            true => !call_between(a, b),
            false => b.index - a.index <= mean_gap,
        };
        for run in occurrences.chunk_by(together).filter(|run| run.len() > 1) {
            if run.len() == occurrences.len() {
                return self.plan_free_runs(splitter, occurrences);
            }
            splitter.isolate(run[0].before(), run[run.len() - 1].after(), None);
        }
    }

    /// From each use on, follows the register that stays free the longest.
    fn plan_free_runs(&self, splitter: &mut Splitter, mut occurrences: &[Occurrence]) {
        let end = occurrences[occurrences.len() - 1].segment().end;
        while occurrences.len() > 1 {
            let start = occurrences[0].segment().start;
            let ahead = Segment { start, end: end.min(start + HORIZON) };
            let reach = |&unit| (self.matrix.first_busy(unit, ahead).unwrap_or(ahead.end), unit);
            let Some((free_until, unit)) = self.order.iter().rev().map(reach).max_by_key(|reach| reach.0) else {
                return;
            };
            let count = occurrences.partition_point(|occurrence| occurrence.after().min(end) <= free_until);
            if count > 1 {
                splitter.isolate(occurrences[0].before(), occurrences[count - 1].after(), Some(unit));
            }
            occurrences = &occurrences[count.max(1)..];
        }
    }
}
