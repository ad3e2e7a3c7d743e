//! Which accesses may touch the same bytes in an order that the vector loop would change.
//!
//! The vector loop does one access for all its lanes, and then the next. That is wrong just where the earlier of two
//! touches bytes that the later one touched fewer than a width of iterations before.

use super::accesses::{Access, Memory, Pattern, small};
use super::{Hints, Refusal, refusal};
use crate::analysis::{AliasAnalysis, Location};
use crate::body::Body;

const LARGEST_WIDTH: u32 = 64;
/// So many checks at run time are always allowed, and beyond that one for each access.
const USUAL_CHECKS: usize = 12;
const MOST_CHECKS: usize = 128;

/// Two accesses whose addresses move by one constant step.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    step: i64,
    /// The least lag that is out of order: 0 if a group has changed their places, and otherwise 1.
    least_lag: u32,
    /// They overlap in one iteration if the second's stream starts strictly between these distances after the first's.
    window: (i64, i64),
}

impl Pair {
    /// The window for the first access in an iteration `lag` after the second's.
    fn window_at(self, lag: i64) -> (i64, i64) {
        (self.window.0 + self.step * lag, self.window.1 + self.step * lag)
    }

    fn overlaps(self, distance: i64, lag: i64) -> bool {
        let (low, high) = self.window_at(lag);
        low < distance && distance < high
    }

    /// The same, for the distance from the second's stream to the first's.
    fn negated(self) -> Pair {
        Pair { step: -self.step, window: (-self.window.1, -self.window.0), ..self }
    }
}

/// A test of two streams at run time.
pub(super) struct Check {
    pub streams: [usize; 2],
    /// Empty unless they have one constant step. All their bytes must then be apart.
    pairs: Vec<Pair>,
}

impl Check {
    /// The distances from the first stream to the second that are unsafe lie strictly between these.
    pub fn unsafe_distances(&self, width: u32) -> Option<(i64, i64)> {
        let ends = self.pairs.iter().flat_map(|pair| [pair.least_lag, width - 1].map(|lag| pair.window_at(lag.into())));
        ends.reduce(|hull, window| (hull.0.min(window.0), hull.1.max(window.1)))
    }

    pub fn cost(&self) -> u32 {
        if self.pairs.is_empty() { 7 } else { 3 }
    }
}

pub(super) struct Dependences {
    /// A power of two, as is the next.
    pub safe_width: u32,
    /// Above this, a load needs parts of two recent stores, and stalls.
    pub forwarding_width: u32,
    pub checks: Vec<Check>,
}

pub(super) fn analyze(
    body: &Body<'_>,
    alias: &mut AliasAnalysis,
    memory: &Memory,
    hints: Hints,
) -> Result<Dependences, Refusal> {
    let location = |access: &Access| {
        let whole = Location::of_access(body, access.inst).anywhere();
        let mut unscoped = Location::new(body, whole.pointer, None);
        unscoped.tbaa = whole.tbaa;
        if memory.declares_scopes { unscoped } else { whole }
    };
    let locations: Vec<Location> = memory.accesses.iter().map(location).collect();
    let mut found = Dependences { safe_width: LARGEST_WIDTH, forwarding_width: LARGEST_WIDTH, checks: Vec::new() };
    let most_checks = if hints.is_forced { MOST_CHECKS } else { locations.len().clamp(USUAL_CHECKS, MOST_CHECKS) };
    for (index, later) in memory.accesses.iter().enumerate() {
        for (earlier, location) in memory.accesses[..index].iter().zip(&locations) {
            if (earlier.is_store || later.is_store) && alias.may_alias(body, location, &locations[index]) {
                found.add(memory, earlier, later)?;
            }
        }
        if found.checks.len() > most_checks {
            return Err(refusal(
                "CantReorderMemOps",
                "too many pairs of pointers would need a check at run time",
                None,
            ));
        }
    }
    Ok(found)
}

impl Dependences {
    fn add(&mut self, memory: &Memory, earlier: &Access, later: &Access) -> Result<(), Refusal> {
        let is_unsafe = |why| Err(refusal("UnsafeDep", why, later.inst));
        let is_swapped = later.place < earlier.place;
        let (first, second) = if is_swapped { (later, earlier) } else { (earlier, later) };
        let (Some(from), Some(to)) = (first.stream, second.stream) else {
            return is_unsafe("a store may change what an indexed load reads");
        };
        let (one, other) = (&memory.streams[from], &memory.streams[to]);
        let distance = small(&(&other.start - &one.start));
        let shift = second.offset - first.offset;
        let window = (-second.size - shift, first.size - shift);
        let step = one.constant_step().filter(|_| one.step == other.step);
        let pair = step.map(|step| Pair { step, least_lag: u32::from(!is_swapped), window });
        match (pair, distance) {
            (Some(pair), Some(distance)) => {
                if let Some(lag) = (pair.least_lag..LARGEST_WIDTH).find(|&lag| pair.overlaps(distance, lag.into())) {
                    if lag < 2 {
                        return is_unsafe("unsafe dependent memory operations in loop");
                    }
                    self.safe_width = self.safe_width.min(1 << lag.ilog2());
                }
                self.note_forwarding(pair, distance, first, second);
            }
            (None, Some(distance)) if from == to || (window.0 < distance && distance < window.1) => {
                return is_unsafe("unsafe dependent memory operations in loop");
            }
            _ => {
                let streams = [from.min(to), from.max(to)];
                let index = self.checks.iter().position(|check| check.streams == streams).unwrap_or_else(|| {
                    self.checks.push(Check { streams, pairs: Vec::new() });
                    self.checks.len() - 1
                });
                self.checks[index].pairs.extend(pair.map(|pair| if from < to { pair } else { pair.negated() }));
            }
        }
        Ok(())
    }

    fn note_forwarding(&mut self, pair: Pair, distance: i64, first: &Access, second: &Access) {
        /// After so many vector iterations a store has left the buffer.
        const DRAINED: u32 = 8;
        if first.is_store == second.is_store || first.pattern == Pattern::Strided {
            return;
        }
        let direction = if first.is_store { -1 } else { 1 };
        let Some(lag) = (1..LARGEST_WIDTH).find(|&lag| pair.overlaps(distance, direction * i64::from(lag))) else {
            return;
        };
        let drained = (lag / DRAINED).checked_ilog2().unwrap_or(0);
        self.forwarding_width = self.forwarding_width.min(1 << lag.trailing_zeros().max(drained));
    }
}
