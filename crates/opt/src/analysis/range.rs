//! Ranges of integers of at most 64 bits. A range may wrap around, so it serves signed and unsigned questions alike.

use limpid_ir::{IntPredicate, sign_extend};

use crate::body::low_mask;

/// The values from `low` up to `low + span`, modulo 2 to the `bits`. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    low: u64,
    span: u64,
    bits: u32,
}

impl Range {
    /// From `low` to `high`, inclusive. Both are truncated.
    #[inline]
    pub fn new(bits: u32, low: u64, high: u64) -> Range {
        Range { low: low & low_mask(bits), span: high.wrapping_sub(low) & low_mask(bits), bits }
    }

    #[inline]
    pub fn full(bits: u32) -> Range {
        Range { low: 0, span: low_mask(bits), bits }
    }

    #[inline]
    pub fn single(bits: u32, value: u64) -> Range {
        Range::new(bits, value, value)
    }

    /// The mathematical integers from `low` to `high`, wrapped. A `high` of `i128::MAX` stands for any larger one too.
    pub fn wrapping(bits: u32, low: i128, high: i128) -> Range {
        let fits = high.checked_sub(low).is_some_and(|span| (0..=low_mask(bits).into()).contains(&span));
        if fits && high != i128::MAX { Range::new(bits, low as u64, high as u64) } else { Range::full(bits) }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bits
    }

    #[inline]
    fn mask(self) -> u64 {
        low_mask(self.bits)
    }

    /// The first value, going upwards.
    #[inline]
    pub fn low(self) -> u64 {
        self.low
    }

    #[inline]
    fn high(self) -> u64 {
        self.low.wrapping_add(self.span) & self.mask()
    }

    #[inline]
    pub fn is_full(self) -> bool {
        self.span == self.mask()
    }

    #[inline]
    pub fn as_single(self) -> Option<u64> {
        (self.span == 0).then_some(self.low)
    }

    #[inline]
    pub fn contains(self, value: u64) -> bool {
        value.wrapping_sub(self.low) & self.mask() <= self.span
    }

    /// The number of values, less one.
    pub fn span(self) -> u64 {
        self.span
    }

    /// The least and the greatest value, as unsigned.
    #[inline]
    pub fn unsigned(self) -> (u64, u64) {
        if self.high() < self.low { (0, self.mask()) } else { (self.low, self.high()) }
    }

    #[inline]
    pub fn signed(self) -> (i64, i64) {
        let (low, high) = (sign_extend(self.low, self.bits), sign_extend(self.high(), self.bits));
        let greatest = (self.mask() >> 1) as i64;
        if high < low { (!greatest, greatest) } else { (low, high) }
    }

    /// The least and the greatest value, as signed or as unsigned.
    pub fn bounds(self, is_signed: bool) -> (i128, i128) {
        if is_signed {
            (self.signed().0.into(), self.signed().1.into())
        } else {
            (self.unsigned().0.into(), self.unsigned().1.into())
        }
    }

    pub fn is_non_negative(self) -> bool {
        self.signed().0 >= 0
    }

    /// Each value plus a constant.
    pub fn shifted(self, by: u64) -> Range {
        Range { low: self.low.wrapping_add(by) & self.mask(), ..self }
    }

    pub fn plus(self, other: Range) -> Range {
        let span = self.span.checked_add(other.span).filter(|&span| span < self.mask());
        span.map_or(Range::full(self.bits), |span| Range { span, ..self.shifted(other.low) })
    }

    pub fn negated(self) -> Range {
        Range { low: self.high().wrapping_neg() & self.mask(), ..self }
    }

    pub fn truncated(self, bits: u32) -> Range {
        if self.span < low_mask(bits) { Range::new(bits, self.low, self.high()) } else { Range::full(bits) }
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Range) -> Range {
        let from = |first: Range, second: Range| {
            let end = (second.low.wrapping_sub(first.low) & first.mask()).saturating_add(second.span);
            Range { span: first.span.max(end).min(first.mask()), ..first }
        };
        std::cmp::min_by_key(from(self, other), from(other, self), |range| range.span)
    }

    /// The values of both, if those are a range.
    pub fn exact_union(self, other: Range) -> Option<Range> {
        let touches =
            |first: Range, second: Range| first.contains(second.low) || first.contains(second.low.wrapping_sub(1));
        (touches(self, other) || touches(other, self)).then(|| self.union(other))
    }

    /// All other values; `None` if there are none.
    pub fn complement(self) -> Option<Range> {
        (!self.is_full()).then(|| Range::new(self.bits, self.high().wrapping_add(1), self.low.wrapping_sub(1)))
    }

    pub fn is_within(self, other: Range) -> bool {
        other.complement().is_none_or(|rest| self.intersect(rest).is_none())
    }

    /// A comparison with a constant that is true of just these values, which are not all.
    pub fn as_compare(self) -> Option<(IntPredicate, u64)> {
        use IntPredicate::*;
        let (rest, greatest) = (self.complement()?, self.mask() >> 1);
        match () {
            _ if self.span == 0 => Some((Eq, self.low)),
            _ if rest.span == 0 => Some((Ne, rest.low)),
            _ if rest.high() == greatest => Some((Slt, rest.low)),
            _ if self.high() == greatest => Some((Sgt, rest.high())),
            _ if self.low == 0 => Some((Ult, rest.low)),
            _ if rest.low == 0 => Some((Ugt, rest.high())),
            _ => None,
        }
    }

    /// A small range that holds all that is in both; `None` if nothing is.
    pub fn intersect(self, other: Range) -> Option<Range> {
        let part = |outer: Range, inner: Range| {
            let start = inner.low.wrapping_sub(outer.low) & outer.mask();
            outer.span.checked_sub(start).map(|room| Range { span: inner.span.min(room), ..inner })
        };
        match (part(self, other), part(other, self)) {
            _ if self.is_full() => Some(other),
            _ if other.is_full() => Some(self),
            (Some(first), Some(second)) => Some(first.union(second)),
            (first, second) => first.or(second),
        }
    }

    /// The values that stand in this relation to some value of `right`; `None` if none does.
    pub fn satisfying(predicate: IntPredicate, right: Range) -> Option<Range> {
        use IntPredicate::*;
        let (bits, is_signed) = (right.bits, predicate.is_signed());
        let ((least, greatest), (low, high)) = (Range::full(bits).bounds(is_signed), right.bounds(is_signed));
        let (low, high) = match predicate {
            Eq => return Some(right),
            Ne => {
                return Some(
                    right
                        .as_single()
                        .map_or(Range::full(bits), |it| Range::new(bits, it.wrapping_add(1), it.wrapping_sub(1))),
                );
            }
            Ult | Slt => (least, high - 1),
            Ule | Sle => (least, high),
            Ugt | Sgt => (low + 1, greatest),
            Uge | Sge => (low, greatest),
        };
        (low <= high).then(|| Range::wrapping(bits, low, high))
    }

    /// The result of a comparison, if it is the same for all values of the two.
    pub fn compare(self, predicate: IntPredicate, right: Range) -> Option<bool> {
        let may_hold =
            |predicate| Range::satisfying(predicate, right).and_then(|range| range.intersect(self)).is_some();
        if !may_hold(predicate) { Some(false) } else { (!may_hold(predicate.inverse())).then_some(true) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 3;

    fn all() -> impl Iterator<Item = Range> + Clone {
        (0..8).flat_map(|low| (0..8).map(move |high| Range::new(BITS, low, high)))
    }

    fn members(range: Range) -> impl Iterator<Item = u64> {
        (0..8).filter(move |&value| range.contains(value))
    }

    fn holds(predicate: IntPredicate, left: u64, right: u64) -> bool {
        let number = |value| if predicate.is_signed() { sign_extend(value, BITS) } else { value as i64 };
        let order = number(left).cmp(&number(right));
        [order.is_eq(), order.is_ne(), order.is_gt(), order.is_ge(), order.is_lt(), order.is_le()]
            [(predicate as usize).checked_sub(6).map_or(predicate as usize, |it| it + 2)]
    }

    #[test]
    fn exact_operations_give_just_their_values() {
        let set = |range: Range| members(range).map(|value| 1u8 << value).sum::<u8>();
        for (first, second) in all().flat_map(|first| all().map(move |second| (first, second))) {
            let both = set(first) | set(second);
            assert_eq!(first.is_within(second), both == set(second));
            assert_eq!(first.exact_union(second).map(set), all().map(set).find(|&each| each == both));
            if let Some((predicate, bound)) = first.as_compare() {
                assert!((0..8).all(|value| holds(predicate, value, bound) == first.contains(value)));
            }
        }
    }

    #[test]
    fn every_operation_keeps_every_value() {
        for (first, second) in all().flat_map(|first| all().map(move |second| (first, second))) {
            let has_common = members(first).any(|value| second.contains(value));
            assert_eq!(first.intersect(second).is_some(), has_common);
            for (left, right) in members(first).flat_map(|left| members(second).map(move |right| (left, right))) {
                assert!(first.union(second).contains(left) && first.union(second).contains(right));
                assert!(first.plus(second).contains(left + right) && first.negated().contains(left.wrapping_neg()));
                assert!(left != right || first.intersect(second).unwrap().contains(left));
                assert!(first.truncated(2).contains(left & 3));
                assert!((first.unsigned().0..=first.unsigned().1).contains(&left));
                assert!((first.signed().0..=first.signed().1).contains(&sign_extend(left, BITS)));
                for &predicate in IntPredicate::ALL {
                    let truth = holds(predicate, left, right);
                    assert!(first.compare(predicate, second).is_none_or(|answer| answer == truth));
                    assert!(!truth || Range::satisfying(predicate, second).unwrap().contains(left));
                }
            }
        }
    }
}
