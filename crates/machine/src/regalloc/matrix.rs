//! Which positions of each register of one bank are taken, and by whom: a bit for each position.
//!
//! Registers are *units* here: their numbers less the bank's lowest.

use super::interval::IntervalId;
use super::liveness::Segment;

pub type Unit = u8;
/// A bit for each unit.
pub type Units = u32;
const _: () = assert!(limpid_mc::RegBank::MAX_MEMBERS <= Units::BITS as usize);

#[inline]
pub fn has(units: Units, unit: Unit) -> bool {
    units.unbounded_shr(unit.into()) & 1 != 0
}

#[derive(Clone, Copy, Default)]
struct Word {
    busy: u64,
    /// The busy positions that belong to a physical register's own value or clobber.
    fixed: u64,
    /// The positions with an entry in `owners`: each segment's first in this word.
    starts: u64,
}

#[derive(Default)]
pub struct Matrix {
    /// Unit by unit.
    words: Vec<Word>,
    words_per_unit: usize,
    /// Parallel to the bits. Never cleared, since `starts` says which entries hold.
    owners: Vec<IntervalId>,
}

/// The words that a segment touches, each with the mask of its positions.
struct Masks {
    word: usize,
    last: usize,
    /// The positions of `word` from the segment's start on, and those of `last` up to its end.
    low: u64,
    high: u64,
}

#[inline(always)]
fn masks(Segment { start, end }: Segment) -> Masks {
    let low = u64::MAX << (start % 64);
    let high = u64::MAX >> (end.wrapping_neg() % 64);
    Masks { word: start as usize / 64, last: (end as usize - 1) / 64, low, high }
}

impl Iterator for Masks {
    type Item = (usize, u64);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, u64)> {
        let word = Some(self.word).filter(|&word| word <= self.last)?;
        self.word += 1;
        let mask = std::mem::replace(&mut self.low, u64::MAX);
        Some((word, if word == self.last { mask & self.high } else { mask }))
    }
}

impl Matrix {
    pub fn reset(&mut self, units: usize, positions: usize) {
        self.words_per_unit = positions.div_ceil(64);
        self.words.clear();
        self.words.resize(units * self.words_per_unit, Word::default());
        if self.owners.len() < self.words.len() * 64 {
            // A fresh zeroed block costs only the pages that get written.
            self.owners = vec![0; self.words.len() * 128];
        }
    }

    #[inline]
    fn row(&self, unit: Unit) -> &[Word] {
        &self.words[unit as usize * self.words_per_unit..][..self.words_per_unit]
    }

    #[inline]
    pub fn add_fixed(&mut self, unit: Unit, segment: Segment) {
        for (word, mask) in masks(segment) {
            self.add_fixed_bits(unit, word, mask);
        }
    }

    #[inline]
    pub fn add_fixed_bits(&mut self, unit: Unit, word: usize, mask: u64) {
        let word = &mut self.words[unit as usize * self.words_per_unit + word];
        word.busy |= mask;
        word.fixed |= mask;
    }

    pub fn assign(&mut self, unit: Unit, segments: &[Segment], owner: IntervalId) {
        for &segment in segments {
            for (word, mask) in masks(segment) {
                let at = unit as usize * self.words_per_unit + word;
                self.words[at].busy |= mask;
                self.words[at].starts |= mask & mask.wrapping_neg();
                self.owners[at * 64 + mask.trailing_zeros() as usize] = owner;
            }
        }
    }

    pub fn unassign(&mut self, unit: Unit, segments: &[Segment]) {
        for &segment in segments {
            for (word, mask) in masks(segment) {
                let word = &mut self.words[unit as usize * self.words_per_unit + word];
                word.busy &= !mask;
                word.starts &= !mask;
            }
        }
    }

    #[inline]
    pub fn is_free(&self, unit: Unit, segments: &[Segment]) -> bool {
        let row = self.row(unit);
        segments.iter().all(|&segment| masks(segment).all(|(word, mask)| row[word].busy & mask == 0))
    }

    /// The first of `units` that is free throughout `segments`.
    pub fn first_free(&self, units: &[Unit], segments: &[Segment]) -> Option<Unit> {
        // Most intervals have no more words than these, and most units that are taken fail there.
        let mut rest = masks(segments[0]);
        let [first, second] = [rest.next(), rest.next()].map(Option::unwrap_or_default);
        let is_all = segments.len() == 1 && rest.next().is_none();
        units.iter().copied().find(|&unit| {
            let busy = |(word, mask): (usize, u64)| self.words[unit as usize * self.words_per_unit + word].busy & mask;
            busy(first) | busy(second) == 0 && (is_all || self.is_free(unit, segments))
        })
    }

    #[inline]
    pub fn first_busy(&self, unit: Unit, segment: Segment) -> Option<u32> {
        let row = self.row(unit);
        masks(segment).find_map(|(word, mask)| {
            let bits = row[word].busy & mask;
            (bits != 0).then(|| word as u32 * 64 + bits.trailing_zeros())
        })
    }

    /// A rough measure of how much of `segment` is taken.
    pub fn crowding(&self, unit: Unit, segment: Segment) -> u32 {
        let words = &self.row(unit)[segment.start as usize / 64..segment.end.div_ceil(64) as usize];
        words.iter().step_by(words.len() / 256 + 1).map(|word| word.busy.count_ones().min(8)).sum()
    }

    /// The first and the last busy position within `segment`.
    #[inline(always)]
    pub fn busy_hull(&self, unit: Unit, segment: Segment) -> Option<(u32, u32)> {
        let Masks { word, last, low, high } = masks(segment);
        if word != last {
            return self.long_busy_hull(unit, segment);
        }
        let bits = self.words[unit as usize * self.words_per_unit + word].busy & low & high;
        (bits != 0).then(|| (word as u32 * 64 + bits.trailing_zeros(), word as u32 * 64 + bits.ilog2()))
    }

    fn long_busy_hull(&self, unit: Unit, segment: Segment) -> Option<(u32, u32)> {
        let first = self.first_busy(unit, segment)?;
        let row = self.row(unit);
        let Masks { last: mut word, high, .. } = masks(segment);
        let mut bits = row[word].busy & high;
        while bits == 0 {
            word -= 1;
            bits = row[word].busy;
        }
        Some((first, word as u32 * 64 + bits.ilog2()))
    }

    /// Whether no fixed use is in the way of `segments`, and `accept` takes every interval that is. It may be shown an
    /// interval more than once.
    pub fn all_owners(&self, unit: Unit, segments: &[Segment], mut accept: impl FnMut(IntervalId) -> bool) -> bool {
        let mut latest = IntervalId::MAX;
        for &segment in segments {
            for (word, mask) in masks(segment) {
                let at = unit as usize * self.words_per_unit + word;
                let Word { busy, fixed, starts } = self.words[at];
                if busy & mask == 0 {
                    continue;
                }
                if fixed & mask != 0 {
                    return false;
                }
                let lowest = mask & mask.wrapping_neg();
                let mut entries = starts & mask;
                if busy & lowest != 0 && starts & lowest == 0 {
                    entries |= 1 << (starts & (lowest - 1)).ilog2();
                }
                while entries != 0 {
                    let owner = self.owners[at * 64 + entries.trailing_zeros() as usize];
                    entries &= entries - 1;
                    if std::mem::replace(&mut latest, owner) != owner && !accept(owner) {
                        return false;
                    }
                }
            }
        }
        true
    }
}
