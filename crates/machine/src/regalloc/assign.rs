//! The allocator's main loop: takes intervals by priority, and finds each a register, by force if it is worth it.

use limpid_observe::Counter;
use limpid_target::Error;
use smallvec::SmallVec;

use super::Allocator;
use super::interval::{CopyEnd, IntervalId, Stage};
use super::liveness::{Access, Occurrence};
use super::matrix::{self, Unit};
use crate::passes::Context;

/// An interval evicts no more than this many others at once.
const MAX_VICTIMS: usize = 10;

const LONG_INTERVAL: u32 = 1024;

/// What saving and restoring a callee-saved register costs, in accesses of a spill slot for each run of the function.
const SAVE_COST: f32 = 1.5;

/// Compared in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct EvictionCost {
    broken_hints: u32,
    heaviest: f32,
}

/// Registers, each with how often the copies run that it would make vanish.
type Hints = SmallVec<[(Unit, f32); 4]>;
type Victims = SmallVec<[IntervalId; MAX_VICTIMS]>;

impl Allocator {
    /// Long intervals go first, since short ones fit in the holes that they leave. Intervals within one block go in
    /// program order, which colours them with the fewest registers.
    #[inline]
    pub(super) fn priority(&self, id: IntervalId) -> u64 {
        let interval = &self.intervals[id as usize];
        let length = || self.length(id);
        let hinted = u64::from(interval.hint.is_some());
        let (tier, order) = match interval.stage {
            Stage::Split => (0, length()),
            Stage::Unspillable => (5, !self.hull(id).start),
            Stage::Assign if self.is_local(id) => (1 + 2 * hinted, !self.hull(id).start),
            _ => (2 + 2 * hinted, length()),
        };
        const ORDER_BITS: u32 = 29;
        (tier << ORDER_BITS | u64::from(order) & ((1 << ORDER_BITS) - 1)) << 32 | u64::from(!id)
    }

    pub(super) fn enqueue(&mut self, id: IntervalId) {
        self.queue.push(self.priority(id));
    }

    pub(super) fn drain_queue(&mut self, cx: &mut Context) -> Result<(), Error> {
        while let Some(next) =
            if self.initial.last() > self.queue.peek() { self.initial.pop() } else { self.queue.pop() }
        {
            self.place(cx, !(next as u32))?;
        }
        Ok(())
    }

    fn place(&mut self, cx: &mut Context, id: IntervalId) -> Result<(), Error> {
        let allowed = self.intervals[id as usize].allowed;
        if !self.restrictions.is_empty() {
            self.order.clear();
            self.order.extend(self.bank_order.iter().filter(|&&unit| matrix::has(allowed, unit)));
        }
        if self.is_too_costly(id) {
            cx.observer.count(Counter::NumLongRangesCapped);
            if self.intervals[id as usize].stage == Stage::Spill || !self.split_cheaply(cx, id) {
                self.spill(cx, id);
            }
            return Ok(());
        }
        let mut hints = Hints::new();
        self.find_hints(id, &mut hints);
        if allowed != matrix::Units::MAX {
            hints.retain(|hint| matrix::has(allowed, hint.0));
        }
        let segments = self.segments(id);
        if let Some(&(unit, _)) = hints.iter().find(|&&(unit, _)| self.matrix.is_free(unit, segments)) {
            self.assign(id, unit);
            return Ok(());
        }
        let stage = self.intervals[id as usize].stage;
        if let Some(unit) = self.matrix.first_free(&self.order, segments) {
            let limit = EvictionCost { broken_hints: 1, heaviest: 0.0 };
            if let Some(hint) = self.intervals[id as usize].hint
                && let Some((_, victims)) = self.eviction(id, hint, true, limit)
            {
                self.evict(cx, id, hint, &victims);
            } else if !(matrix::has(self.unsaved, unit) && self.avoid_saving(cx, id)
                || self.split_for_hint(cx, id, &hints))
            {
                self.assign(id, unit);
            }
            return Ok(());
        }
        if stage != Stage::Split && self.try_evicting(cx, id) {
            return Ok(());
        }
        match stage {
            Stage::Assign => {
                self.intervals[id as usize].stage = Stage::Split;
                self.enqueue(id);
            }
            Stage::Split if self.split(cx, id) => {}
            Stage::Split | Stage::Spill => self.spill(cx, id),
            Stage::Unspillable | Stage::Replaced => {
                let inst = self.occurrences(id).first().and_then(|occurrence| self.live.inst(occurrence.index));
                let error = Error::invalid("the instruction needs more registers than there are");
                return Err(match inst.and_then(|inst| cx.function[inst].origin.expand()) {
                    Some(origin) => error.at(origin),
                    None => error,
                });
            }
        }
        Ok(())
    }

    /// Charges for a long interval, whose tests take time in proportion to its length. Once the budget is spent, such
    /// intervals are cut up without being tried.
    #[inline]
    fn is_too_costly(&mut self, id: IntervalId) -> bool {
        let hull = self.hull(id);
        if hull.end - hull.start < LONG_INTERVAL || self.intervals[id as usize].stage == Stage::Unspillable {
            return false;
        }
        let length = self.length(id);
        self.budget = self.budget.saturating_sub(length as usize / 64);
        self.budget == 0 && length >= LONG_INTERVAL
    }

    /// Rematerializes a constant, if that is cheaper than the first use of a callee-saved register.
    fn avoid_saving(&mut self, cx: &mut Context, id: IntervalId) -> bool {
        let interval = &self.intervals[id as usize];
        if interval.stage == Stage::Unspillable || cx.info.optimize_for_size {
            return false;
        }
        let is_constant = self.values[interval.reg.index()].remat.is_some();
        if is_constant && self.spill_cost(id) < SAVE_COST {
            self.spill(cx, id);
            return true;
        }
        false
    }

    /// The register at the other end, if the occurrence is in a copy and that has one.
    #[inline]
    pub(super) fn copied_unit(&self, occurrence: &Occurrence) -> Option<Unit> {
        if !occurrence.access.contains(Access::COPY) {
            return None;
        }
        match self.copies[occurrence.index as usize][usize::from(!occurrence.access.contains(Access::READ))] {
            CopyEnd::Nothing => None,
            CopyEnd::Fixed(unit) => Some(unit),
            CopyEnd::Interval(other) => self.intervals[other as usize].unit,
        }
    }

    /// Lists the interval's hints, the most valuable first.
    #[inline]
    fn find_hints(&self, id: IntervalId, hints: &mut Hints) {
        let interval = &self.intervals[id as usize];
        let mut add = |unit: Unit, frequency: f32| match hints.iter_mut().find(|hint| hint.0 == unit) {
            Some(hint) => hint.1 += frequency,
            None => hints.push((unit, frequency)),
        };
        for occurrence in self.occurrences(id) {
            if let Some(unit) = self.copied_unit(occurrence) {
                add(unit, self.live.span_at(occurrence.before()).frequency);
            }
        }
        self.values[interval.reg.index()].last_unit.into_iter().for_each(|unit| add(unit, 0.0));
        interval.hint.into_iter().for_each(|unit| add(unit, 0.0));
        if hints.len() > 1 {
            hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }

    fn assign(&mut self, id: IntervalId, unit: Unit) {
        let interval = &mut self.intervals[id as usize];
        interval.unit = Some(unit);
        self.values[interval.reg.index()].last_unit = Some(unit);
        self.unsaved &= !(1 << unit);
        let segments = &self.live.segments[interval.segments.start as usize..interval.segments.end as usize];
        self.matrix.assign(unit, segments, id);
    }

    fn try_evicting(&mut self, cx: &mut Context, id: IntervalId) -> bool {
        let hint = self.intervals[id as usize].hint;
        let mut limit = EvictionCost { broken_hints: u32::MAX, heaviest: f32::INFINITY };
        let mut best = None;
        for unit in hint.into_iter().chain(self.order.iter().copied()) {
            if let Some((cost, victims)) = self.eviction(id, unit, Some(unit) == hint, limit) {
                limit = cost;
                best = Some((unit, victims));
                if Some(unit) == hint {
                    break;
                }
            }
        }
        let Some((unit, victims)) = best else { return false };
        self.evict(cx, id, unit, &victims);
        true
    }

    /// What taking `unit` from its present owners would cost, if that is allowed and costs less than `limit`.
    fn eviction(
        &self,
        id: IntervalId,
        unit: Unit,
        is_hint: bool,
        limit: EvictionCost,
    ) -> Option<(EvictionCost, Victims)> {
        let interval = &self.intervals[id as usize];
        let cascade = if interval.cascade == 0 { self.next_cascade } else { interval.cascade };
        let is_urgent = interval.stage == Stage::Unspillable;
        let mut cost = EvictionCost { broken_hints: 0, heaviest: 0.0 };
        let mut victims = Victims::new();
        let allowed = self.matrix.all_owners(unit, self.segments(id), |owner| {
            if victims.contains(&owner) {
                return true;
            }
            let victim = &self.intervals[owner as usize];
            if victim.stage == Stage::Unspillable {
                // Of an instruction's operands, one with fewer choices comes first.
                victims.push(owner);
                cost.heaviest = f32::MAX;
                return is_urgent && interval.allowed.count_ones() < victim.allowed.count_ones() && cost < limit;
            }
            if !is_urgent && (victim.cascade >= cascade || victims.len() == MAX_VICTIMS) {
                return false;
            }
            let breaks_hint = victim.hint == Some(unit);
            cost.broken_hints += u32::from(breaks_hint && !is_urgent);
            cost.heaviest = cost.heaviest.max(self.weight(owner));
            victims.push(owner);
            let follows_hint = is_hint && !breaks_hint && victim.stage == Stage::Assign;
            cost < limit && (follows_hint || self.weight(id) > self.weight(owner))
        });
        allowed.then_some((cost, victims))
    }

    fn evict(&mut self, cx: &mut Context, id: IntervalId, unit: Unit, victims: &[IntervalId]) {
        if self.intervals[id as usize].cascade == 0 {
            self.intervals[id as usize].cascade = self.next_cascade;
            self.next_cascade += 1;
        }
        let cascade = self.intervals[id as usize].cascade;
        for &owner in victims {
            let victim = &mut self.intervals[owner as usize];
            victim.unit = None;
            victim.cascade = victim.cascade.max(cascade);
            self.matrix
                .unassign(unit, &self.live.segments[victim.segments.start as usize..victim.segments.end as usize]);
            self.enqueue(owner);
        }
        cx.observer.add(Counter::NumEvicted, victims.len() as u64);
        self.assign(id, unit);
    }
}
