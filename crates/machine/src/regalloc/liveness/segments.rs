//! Makes each register's segments from its occurrences and the borders at which it enters and leaves blocks.

use limpid_mir::Reg;
use smallvec::SmallVec;

use super::blocks::BATCH;
use super::{Access, Liveness, Occurrence, Segment};

/// A step serves a whole batch. No function of the benchmark needs more than 1.4.
const STEPS_PER_INSTRUCTION: usize = 8;
/// A walk of no more steps than this is always finished.
const SHORT_WALK: usize = 64;

impl Liveness {
    pub(super) fn find_segments(&mut self, reg_count: usize) {
        self.budget = (self.slots.len() + 2000) * STEPS_PER_INSTRUCTION;
        self.widened = 0;
        self.cycles.clear();
        self.segments.clear();
        self.segment_ranges.clear();
        let mut batch = SmallVec::<[Reg; BATCH]>::new();
        for number in 0..reg_count {
            let start = self.segments.len();
            let range = &self.first_occurrence[number..number + 2];
            let occurrences = &self.occurrences[range[0] as usize..range[1] as usize];
            if let (Some(first), Some(last)) = (occurrences.first(), occurrences.last()) {
                let is_local = !first.access.contains(Access::READ)
                    && !last.access.contains(Access::LIVE_OUT)
                    && self.slots[first.index as usize].rank == self.slots[last.index as usize].rank;
                if is_local {
                    let mut builder = Builder { segments: &mut self.segments, open: first.segment() };
                    occurrences[1..].iter().for_each(|&occurrence| builder.add(occurrence));
                    builder.finish();
                } else {
                    batch.push(Reg::from_index(number));
                }
            }
            self.segment_ranges.push(start as u32..self.segments.len() as u32);
            if batch.len() == BATCH {
                self.follow(&batch);
                batch.clear();
            }
        }
        self.follow(&batch);
    }

    /// Finds the segments of registers that cross blocks.
    fn follow(&mut self, batch: &[Reg]) {
        for (member, &reg) in batch.iter().enumerate() {
            let range = self.occurrence_range(reg);
            for occurrence in &self.occurrences[range.start as usize..range.end as usize] {
                self.blocks.note(member, self.slots[occurrence.index as usize].rank as usize, occurrence.access);
            }
        }
        let Some(steps) = self.blocks.follow(self.budget.max(SHORT_WALK)) else {
            self.budget = 0;
            return match *batch {
                [reg] => self.widen(reg),
                _ => batch.iter().for_each(|&reg| self.follow(&[reg])),
            };
        };
        self.budget = self.budget.saturating_sub(steps + self.blocks.list_borders(&self.spans));
        for (member, &reg) in batch.iter().enumerate() {
            let start = self.segments.len();
            let range = self.occurrence_range(reg);
            let occurrences = &self.occurrences[range.start as usize..range.end as usize];
            let borders = &mut self.blocks.borders[member];
            add_segments(&mut self.segments, occurrences, borders);
            borders.clear();
            self.segment_ranges[reg.index()] = start as u32..self.segments.len() as u32;
        }
    }

    /// Gives a register one segment: every block that holds an occurrence, all between, and the cycles through those.
    #[cold]
    fn widen(&mut self, reg: Reg) {
        if self.cycles.is_empty() {
            self.find_cycles();
        }
        let cycles = self.occurrences_of(reg).iter().map(|used| self.cycles[self.rank_at(used.before()) as usize]);
        let hull = cycles.reduce(|a, b| Segment { start: a.start.min(b.start), end: a.end.max(b.end) });
        let start = self.segments.len() as u32;
        self.segments.extend(hull);
        self.segment_ranges[reg.index()] = start..self.segments.len() as u32;
        self.widened += 1;
    }

    fn find_cycles(&mut self) {
        let mut first = 0;
        while first < self.spans.len() {
            let mut rank = first;
            let mut last = first;
            while rank <= last {
                last = self.blocks.predecessors(rank).iter().fold(last, |last, &from| last.max(from as usize));
                rank += 1;
            }
            self.cycles.resize(last + 1, Segment { start: self.spans[first].start, end: self.spans[last].end });
            first = last + 1;
        }
    }
}

#[inline]
fn add_segments(segments: &mut Vec<Segment>, occurrences: &[Occurrence], mut borders: &[u32]) {
    let mut builder = Builder { segments, open: Segment { start: 0, end: 0 } };
    for &occurrence in occurrences.iter().take_while(|used| !used.access.contains(Access::LIVE_OUT)) {
        while let [border, rest @ ..] = borders
            && *border <= occurrence.before()
        {
            builder.cross(*border);
            borders = rest;
        }
        builder.add(occurrence);
    }
    borders.iter().for_each(|&border| builder.cross(border));
    builder.finish();
}

/// Appends one register's segments in order, joining those that touch.
struct Builder<'a> {
    segments: &'a mut Vec<Segment>,
    /// The last segment, which may still grow. It is empty until there is one.
    open: Segment,
}

impl Builder<'_> {
    #[inline]
    fn start(&mut self, segment: Segment) {
        if self.open.end < segment.start {
            self.finish();
            self.open.start = segment.start;
        }
        self.open.end = segment.end;
    }

    #[inline]
    fn add(&mut self, occurrence: Occurrence) {
        if occurrence.access.contains(Access::READ) {
            self.open.end = occurrence.segment().end;
        } else {
            self.start(occurrence.segment());
        }
    }

    #[inline]
    fn cross(&mut self, border: u32) {
        if border.is_multiple_of(2) {
            self.start(Segment { start: border, end: border + 1 });
        } else {
            self.open.end = border + 1;
        }
    }

    #[inline]
    fn finish(&mut self) {
        if self.open.end != 0 {
            self.segments.push(self.open);
        }
    }
}
