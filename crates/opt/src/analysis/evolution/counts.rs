//! Trip counts. A *count* is the number of times that the back edge is taken: one less than the header runs.

use limpid_ir::{Block, IntPredicate, Opcode, Value};
use smallvec::SmallVec;

use super::linear::LARGEST_FACTOR;
use super::{Comparison, Evolution, Linear, Reading, Recurrence, Width, bits_of, conjuncts};
use crate::analysis::{Effects, Flow, Shape};
use crate::body::Body;
use crate::loops::properties;

/// When one exit is taken, if no other is taken before.
#[derive(Clone, Debug, Default)]
pub struct ExitCount {
    /// The last iteration that can reach the exit's test. It fits a `u64`. If the test is never reached, the expression
    /// may be poison.
    pub bound: Option<Linear>,
    /// Whether the exit is taken in no earlier iteration.
    pub is_exact: bool,
}

impl ExitCount {
    pub fn exact(&self) -> Option<&Linear> {
        self.bound.as_ref().filter(|_| self.is_exact)
    }
}

/// What may be supposed of one test.
#[derive(Clone, Copy, Default)]
struct Premises {
    /// Nothing else ends the loop, so its operands do not overflow before it does.
    is_only_way_out: bool,
    /// Moreover, the loop must end.
    must_end: bool,
}

impl Premises {
    fn of_only_test(body: &Body<'_>, shape: &Shape) -> Premises {
        let must_progress = properties::must_progress(body, shape);
        let mut premises = Premises { is_only_way_out: shape.is_innermost || must_progress, must_end: must_progress };
        for inst in shape.insts(body).filter(|&inst| !body.effects(inst).is_empty()) {
            let (data, effects) = (&body[inst], body.effects(inst));
            premises.is_only_way_out &= effects.always_continues();
            // Atomics are progress, and a callee may have some.
            premises.must_end &= match data.opcode {
                Opcode::Load | Opcode::Store => data.is_simple_access(),
                _ => !effects.may_write() || (body.intrinsic(inst).is_some() && !effects.intersects(Effects::HIDDEN)),
            };
        }
        Premises { must_end: premises.must_end && premises.is_only_way_out, ..premises }
    }
}

/// Queries.
impl Evolution<'_> {
    /// Upper bounds on the count, from the first few exits that have one.
    pub fn bounds_on_count(&self) -> impl Iterator<Item = &Linear> {
        const MOST: usize = 6;
        self.exits.iter().filter_map(|exit| exit.bound.as_ref()).take(MOST)
    }

    /// The count, if each exit has an exact one. With several exits, freeze it before branching on it.
    pub fn count(&mut self) -> Option<Linear> {
        let (first, rest) = self.exits.split_first()?;
        rest.iter()
            .try_fold(first.exact()?.clone(), |least, exit| Some(self.solver.min(&least, exit.exact()?, Width::U64)))
    }

    pub fn constant_count(&mut self) -> Option<u64> {
        self.count()?.as_constant()?.try_into().ok()
    }

    /// A number that the count does not exceed.
    pub fn max_count(&self) -> Option<u64> {
        self.bounds_on_count().map(|bound| self.solver.bounds(bound).1.clamp(0, u64::MAX.into()) as u64).min()
    }

    /// Whether a comparison holds in every iteration that reaches `block`. The count of an exit that tests this very
    /// comparison is of no help.
    pub fn always_holds(&mut self, body: &Body<'_>, flow: &Flow, comparison: Comparison, block: Block) -> bool {
        let Some((lesser, gap, greater)) = comparison.ordering() else {
            let is_ordered = |predicate| self.always_holds(body, flow, Comparison { predicate, ..comparison }, block);
            return comparison.predicate == IntPredicate::Ne
                && [IntPredicate::Ult, IntPredicate::Ugt].into_iter().any(is_ordered);
        };
        let Some(bits) = bits_of(body, lesser) else { return false };
        let width = Width { bits, is_signed: comparison.predicate.is_signed() };
        if self.holds_until(body, (lesser, gap, greater), width, None) == Some(true) {
            return true;
        }
        const MOST_EXITS: usize = 6;
        let counted = self.shape.exits.iter().zip(&self.exits).filter_map(|(exit, count)| {
            let is_passed = exit.from != block && flow.dominates(exit.from, block);
            Some(count.bound.clone()? + -i128::from(is_passed))
        });
        let lasts: SmallVec<[Linear; 2]> = counted.take(MOST_EXITS).collect();
        lasts.iter().any(|last| self.holds_until(body, (lesser, gap, greater), width, Some(last)) == Some(true))
    }

    /// Whether `lesser + gap ≤ greater` up to the iteration `last`, or for ever.
    fn holds_until(
        &mut self,
        body: &Body<'_>,
        (lesser, gap, greater): (Value, i128, Value),
        width: Width,
        last: Option<&Linear>,
    ) -> Option<bool> {
        let mut exact = |value| {
            self.exact(body, value, width.is_signed).or_else(|| {
                let modular = self.recurrence(body, value)?;
                self.within(&modular, width, Some(last?))
            })
        };
        let margin = exact(greater)?.plus_times(-1, &exact(lesser)?);
        let gap = Linear::constant(gap);
        // A linear function is least at one end.
        if self.solver.bounds(&margin.step).0 >= 0 {
            return Some(self.solver.is_at_most(&gap, &margin.start));
        }
        let step = margin.constant_step().filter(|step| step.unsigned_abs() <= LARGEST_FACTOR)?;
        Some(self.solver.is_at_most(&gap, &margin.start.plus_times(step, last.filter(|last| last.is_small())?)))
    }
}

/// Counting.
impl Evolution<'_> {
    pub(super) fn count_exits(&mut self, body: &Body<'_>) {
        const MOST_COUNTED: usize = 16;
        let shape = self.shape;
        let mut counts: SmallVec<[ExitCount; 2]> = smallvec::smallvec![ExitCount::default(); shape.exits.len()];
        let tested = shape.exits.iter().enumerate().filter(|(_, exit)| exit.is_tested_each_time);
        for (index, exit) in tested.take(MOST_COUNTED) {
            let Some((condition, if_true, _)) = body.conditional_branch(exit.from) else { continue };
            let parts = conjuncts(body, condition, if_true != exit.to);
            let is_alone = parts.len() == 1 && shape.exits.len() == 1;
            let mut count = ExitCount { bound: None, is_exact: true };
            for (part, outcome) in parts {
                let own = Comparison::of(body, part, outcome).and_then(|stays| self.count_while(body, stays, is_alone));
                match (own.filter(Linear::is_small), &count.bound) {
                    (None, _) => count.is_exact = false,
                    (Some(own), Some(other)) => count.bound = Some(self.solver.min(other, &own, Width::U64)),
                    (own, None) => count.bound = own,
                }
            }
            counts[index] = count;
        }
        if counts.iter().any(|count| count.bound.is_some()) {
            // More can be shown now.
            self.cache.retain(|key, known| known.is_some() || key.1 == Reading::Modular);
        }
        self.exits = counts;
    }

    /// The first iteration in which a comparison fails.
    fn count_while(&mut self, body: &Body<'_>, mut stays: Comparison, is_alone: bool) -> Option<Linear> {
        let (mut left, mut right) = (self.recurrence(body, stays.left)?, self.recurrence(body, stays.right)?);
        if left.is_invariant() {
            stays = stays.swapped();
            std::mem::swap(&mut left, &mut right);
        }
        let width = Width { bits: bits_of(body, stays.left)?, is_signed: stays.predicate.is_signed() };
        let difference = left.plus_times(-1, &right);
        let step = limpid_ir::sign_extend(difference.step.as_constant()? as u64, width.bits);
        if step == 0 || step.unsigned_abs() > LARGEST_FACTOR {
            return None;
        }
        let premises = if is_alone { Premises::of_only_test(body, self.shape) } else { Premises::default() };
        match stays.predicate {
            IntPredicate::Ne => {
                self.count_until_equal(body, stays, &(&difference.start * -step.signum()), step, premises)
            }
            IntPredicate::Eq => None,
            _ if !right.is_invariant() => None,
            _ => {
                let signed = Width { is_signed: true, ..width };
                let as_signed = stays.is_same_sign && self.exact(body, stays.left, true).is_some();
                self.count_until_passed(body, stays, &left, step, if as_signed { signed } else { width }, premises)
            }
        }
    }

    /// `distance` is what there is to go, modulo the width, in the direction of `step`.
    fn count_until_equal(
        &mut self,
        body: &Body<'_>,
        stays: Comparison,
        distance: &Linear,
        step: i64,
        premises: Premises,
    ) -> Option<Linear> {
        let (bits, stride) = (bits_of(body, stays.left)?, step.unsigned_abs());
        let width = Width { bits, is_signed: false };
        let mut cannot_miss = premises.must_end && stride.is_power_of_two();
        for is_signed in [false, true] {
            let Some(left) = self.exact(body, stays.left, is_signed) else { continue };
            let Some(right) = self.exact(body, stays.right, is_signed) else { continue };
            let difference = left.plus_times(-1, &right);
            if difference.constant_step() != Some(step) {
                continue;
            }
            let distance = &difference.start * -step.signum();
            if premises.is_only_way_out && right.is_invariant() {
                self.assume_fits(&right.start, Width { bits, is_signed });
                self.solver.assume(&Linear::default(), &distance);
                return Some(self.solver.quotient(&distance, stride));
            }
            cannot_miss |= premises.is_only_way_out && stride.is_power_of_two();
            if let Some(count) = distance.divided_exactly(stride as i64)
                && self.solver.is_at_most(&Linear::default(), &count)
                && right.is_invariant()
            {
                return Some(count);
            }
        }
        let reduced = self.solver.reduce(distance, width);
        if let Some(count) = reduced.divided_exactly(stride as i64).filter(|_| stride.is_power_of_two()) {
            return Some(self.solver.wrap(&count, Width { bits: bits - stride.ilog2(), ..width }));
        }
        let distance = self.solver.wrap(distance, width);
        let count = distance.divided_exactly(stride as i64);
        count.or_else(|| cannot_miss.then(|| self.solver.quotient(&distance, stride)))
    }

    fn count_until_passed(
        &mut self,
        body: &Body<'_>,
        stays: Comparison,
        modular: &Recurrence,
        step: i64,
        width: Width,
        premises: Premises,
    ) -> Option<Linear> {
        let (lesser, gap, _) = stays.ordering()?;
        if (lesser == stays.left) != (step > 0) {
            return None;
        }
        let stride = i128::from(step.abs());
        let flagged = self.exact(body, stays.left, width.is_signed).filter(|it| it.constant_step() == Some(step));
        let start = flagged.as_ref().map_or_else(|| self.solver.wrap(&modular.start, width), |it| it.start.clone());
        let bound = self.exact(body, stays.right, width.is_signed)?.start;
        if premises.is_only_way_out {
            self.assume_fits(&bound, width);
        }
        // The first value that fails, and the furthest that the counter can get.
        let limit = bound + (1 - gap) * i128::from(step.signum());
        let furthest = limit.clone() + (stride - 1) * i128::from(step.signum());
        let is_inside = |value: &Linear| match step > 0 {
            true => self.solver.is_at_most(value, &Linear::constant(width.high())),
            false => self.solver.is_at_most(&Linear::constant(width.low()), value),
        };
        let is_vouched_for =
            (flagged.is_some() && premises.is_only_way_out) || (premises.must_end && stride.count_ones() == 1);
        let limit_fits = gap == 1 || is_vouched_for || is_inside(&limit);
        let stays_inside = (gap == 1 && stride == 1) || is_vouched_for || flagged.is_some() || is_inside(&furthest);
        if !stays_inside || !(limit_fits || width.bits < 64) {
            return None;
        }
        let width = if limit_fits { width } else { Width::I64 };
        let distance = match step > 0 {
            true => &self.solver.max(&limit, &start, width) - &start,
            false => &start - &self.solver.min(&limit, &start, width),
        };
        // Divide, rounding up, without a sum that overflows.
        let (rounded, one) = (distance.clone() + (stride - 1), Linear::constant(1));
        if stride == 1 || self.solver.is_at_most(&rounded, &Linear::constant(u64::MAX)) {
            return Some(self.solver.quotient(&rounded, stride as u64));
        }
        let first = self.solver.min(&distance, &one, Width::U64);
        Some(&self.solver.quotient(&(&distance - &first), stride as u64) + &first)
    }
}
