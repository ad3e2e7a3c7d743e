//! A run of integers, which may wrap around from the largest unsigned number to zero.

use limpid_ir::IntPredicate;

use crate::simplify::Int;

/// Both ends belong to it, so it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub first: Int,
    pub last: Int,
}

impl Interval {
    pub fn full(bits: u32) -> Interval {
        Interval { first: Int::zero(bits), last: Int::ones(bits) }
    }

    /// The numbers for which a compare with `constant` is true; `None` if there are none.
    pub fn satisfying(predicate: IntPredicate, constant: Int) -> Option<Interval> {
        use IntPredicate::*;
        let lowest = if predicate.is_signed() { Int::smin(constant.bits()) } else { Int::zero(constant.bits()) };
        match predicate {
            Eq => Some(Interval { first: constant, last: constant }),
            Ule | Sle => Some(Interval { first: lowest, last: constant }),
            Uge | Sge => Some(Interval { first: constant, last: !lowest }),
            _ => Interval::satisfying(predicate.inverse(), constant)?.complement(),
        }
    }

    /// One less than how many numbers it has.
    #[inline]
    pub fn span(self) -> Int {
        self.last - self.first
    }

    pub fn is_full(self) -> bool {
        self.span().is_ones()
    }

    pub fn complement(self) -> Option<Interval> {
        (!self.is_full()).then(|| Interval { first: self.last + 1, last: self.first - 1 })
    }

    pub fn shifted(self, offset: Int) -> Interval {
        Interval { first: self.first + offset, last: self.last + offset }
    }

    #[inline]
    pub fn contains(self, number: Int) -> bool {
        number - self.first <= self.span()
    }

    #[inline]
    pub fn is_within(self, other: Interval) -> bool {
        other.is_full() || (self.first - other.first <= self.last - other.first && other.contains(self.last))
    }

    #[inline]
    pub fn overlaps(self, other: Interval) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }

    /// The numbers of both, if those are an interval.
    pub fn union(self, other: Interval) -> Option<Interval> {
        let extend = |low: Interval, high: Interval| match () {
            _ if high.is_within(low) => Some(low),
            _ if !low.contains(high.first) && high.first != low.last + 1 => None,
            _ if low.contains(high.last) => Some(Interval::full(low.first.bits())),
            _ => Some(Interval { first: low.first, last: high.last }),
        };
        extend(self, other).or_else(|| extend(other, self))
    }

    /// A compare with a constant that is true of just these numbers, which are not all.
    pub fn as_compare(self) -> Option<(IntPredicate, Int)> {
        use IntPredicate::*;
        let (before, after) = (self.first - 1, self.last + 1);
        match () {
            _ if self.first == self.last => Some((Eq, self.first)),
            _ if before == after => Some((Ne, after)),
            _ if self.first.is_smin() => Some((Slt, after)),
            _ if self.last.is_smax() => Some((Sgt, before)),
            _ if self.first.is_zero() => Some((Ult, after)),
            _ if self.last.is_ones() => Some((Ugt, before)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers() -> impl Iterator<Item = Int> {
        (0..8).map(|number| Int::new(3, number))
    }

    fn intervals() -> impl Iterator<Item = Interval> {
        numbers().flat_map(|first| numbers().map(move |last| Interval { first, last }))
    }

    fn set(test: impl Fn(Int) -> bool) -> u8 {
        numbers().filter(|&number| test(number)).map(|number| 1 << number.count()).sum()
    }

    fn members(interval: Interval) -> u8 {
        set(|number| interval.contains(number))
    }

    #[test]
    fn intervals_behave_as_their_sets() {
        for (left, right) in intervals().flat_map(|left| intervals().map(move |right| (left, right))) {
            let both = members(left) | members(right);
            assert_eq!(left.is_within(right), both == members(right));
            assert_eq!(left.overlaps(right), members(left) & members(right) != 0);
            assert_eq!(left.union(right).map(members), intervals().map(members).find(|&each| each == both));
        }
    }

    #[test]
    fn compares_and_intervals_convert() {
        for (&predicate, constant) in IntPredicate::ALL.iter().flat_map(|it| numbers().map(move |number| (it, number)))
        {
            let (interval, truths) =
                (Interval::satisfying(predicate, constant), set(|it| it.compare(predicate, constant)));
            assert_eq!(interval.map_or(0, members), truths);
            if let Some(interval) = interval.filter(|interval| !interval.is_full()) {
                let (predicate, constant) = interval.as_compare().unwrap();
                assert_eq!(set(|number| number.compare(predicate, constant)), truths);
            }
        }
    }
}
