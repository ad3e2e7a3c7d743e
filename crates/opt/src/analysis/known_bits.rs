//! Bits that are known to be zero or one, and what each integer operation makes of them. [`Facts`](super::Facts) finds
//! them for a value.

use limpid_ir::InstFlags;

use super::Range;
use crate::simplify::{Int, Op};

/// They hold for every lane of a value, unless that is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: Int,
    pub ones: Int,
}

impl KnownBits {
    #[inline]
    pub fn unknown(bits: u32) -> KnownBits {
        KnownBits { zeros: Int::zero(bits), ones: Int::zero(bits) }
    }

    #[inline]
    pub fn constant(value: Int) -> KnownBits {
        KnownBits { zeros: !value, ones: value }
    }

    /// A number that is at most `most`.
    pub fn at_most(most: Int) -> KnownBits {
        KnownBits { zeros: !Int::low(most.bits(), most.active_bits()), ones: Int::zero(most.bits()) }
    }

    pub fn with_trailing_zeros(bits: u32, count: u32) -> KnownBits {
        KnownBits { zeros: Int::low(bits, count), ones: Int::zero(bits) }
    }

    pub fn of_range(range: Range) -> KnownBits {
        let [first, last] = <[u64; 2]>::from(range.unsigned()).map(|bound| Int::new(range.bits(), bound.into()));
        let common = !Int::low(range.bits(), (first ^ last).active_bits());
        KnownBits { zeros: !first & common, ones: first & common }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.zeros.bits()
    }

    #[inline]
    pub fn is_unknown(self) -> bool {
        self.zeros.is_zero() && self.ones.is_zero()
    }

    #[inline]
    pub fn as_constant(self) -> Option<Int> {
        (self.zeros | self.ones).is_ones().then_some(self.ones)
    }

    #[inline]
    pub fn is_non_negative(self) -> bool {
        self.zeros.is_negative()
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.ones.is_negative()
    }

    #[inline]
    pub fn umin(self) -> Int {
        self.ones
    }

    #[inline]
    pub fn umax(self) -> Int {
        !self.zeros
    }

    pub fn smin(self) -> Int {
        self.ones | Int::smin(self.bits()) & !self.zeros
    }

    pub fn smax(self) -> Int {
        !self.zeros & (Int::smax(self.bits()) | self.ones)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.umax().trailing_zeros()
    }

    pub fn leading_zeros(self) -> u32 {
        self.umax().leading_zeros()
    }

    pub fn sign_bits(self) -> u32 {
        self.leading_zeros().max((!self.ones).leading_zeros()).max(1)
    }

    /// What holds for a value that is one or the other.
    #[inline]
    pub fn either(self, other: KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// What holds for a value that is both. Where they disagree it is poison, and this one wins.
    #[inline]
    pub fn both(self, other: KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros | other.zeros & !self.ones, ones: self.ones | other.ones & !self.zeros }
    }

    #[inline]
    fn map(self, change: impl Fn(Int) -> Int) -> KnownBits {
        KnownBits { zeros: change(self.zeros), ones: change(self.ones) }
    }

    fn inverted(self) -> KnownBits {
        KnownBits { zeros: self.ones, ones: self.zeros }
    }

    /// Truncates or zero-extends.
    #[inline]
    pub fn zfit(self, bits: u32) -> KnownBits {
        KnownBits { zeros: !self.umax().zfit(bits), ones: self.ones.zfit(bits) }
    }

    /// Truncates or sign-extends.
    pub fn sfit(self, bits: u32) -> KnownBits {
        self.map(|mask| mask.sfit(bits))
    }

    fn non_negative_if(self, is_so: bool) -> KnownBits {
        if is_so { self.both(KnownBits::at_most(Int::smax(self.bits()))) } else { self }
    }

    fn sum(self, other: KnownBits, carry: bool) -> KnownBits {
        let (most, least) = (self.umax() + other.umax() + carry, self.umin() + other.umin() + carry);
        let known_carries = !(most ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & known_carries;
        KnownBits { zeros: !most & known, ones: least & known }
    }

    fn product(self, other: KnownBits) -> KnownBits {
        let low = KnownBits::with_trailing_zeros(self.bits(), self.trailing_zeros() + other.trailing_zeros());
        match self.umax().umul_wraps(other.umax()) {
            true => low,
            false => low.both(KnownBits::at_most(self.umax() * other.umax())),
        }
    }

    /// The result of an operation with two operands of its own type.
    #[inline]
    pub fn binary(op: Op, flags: InstFlags, left: KnownBits, right: KnownBits) -> KnownBits {
        let (bits, is_nsw) = (left.bits(), flags.contains(InstFlags::NSW));
        match (op, right.as_constant()) {
            (Op::And, _) => KnownBits { zeros: left.zeros | right.zeros, ones: left.ones & right.ones },
            (Op::Or, _) => KnownBits { zeros: left.zeros & right.zeros, ones: left.ones | right.ones },
            (Op::Xor, _) => KnownBits {
                zeros: left.zeros & right.zeros | left.ones & right.ones,
                ones: left.zeros & right.ones | left.ones & right.zeros,
            },
            (Op::Add | Op::Sub, _) if left.is_unknown() => left,
            (Op::Add, _) => {
                left.sum(right, false).non_negative_if(is_nsw && left.is_non_negative() && right.is_non_negative())
            }
            (Op::Sub, _) if flags.contains(InstFlags::NUW) => {
                left.sum(right.inverted(), true).both(KnownBits::at_most(left.umax()))
            }
            (Op::Sub, _) => left.sum(right.inverted(), true),
            (Op::Mul, _) => {
                left.product(right).non_negative_if(is_nsw && left.is_non_negative() && right.is_non_negative())
            }
            (Op::Shl, Some(count)) => KnownBits { zeros: !(left.umax() << count), ones: left.ones << count }
                .non_negative_if(is_nsw && left.is_non_negative()),
            (Op::Shl, None) => {
                let low = KnownBits::with_trailing_zeros(bits, left.trailing_zeros() + right.umin().count());
                let high =
                    if right.umax() < left.leading_zeros() { left.umax() << right.umax() } else { Int::ones(bits) };
                low.both(KnownBits::at_most(high)).non_negative_if(is_nsw && left.is_non_negative())
            }
            (Op::LShr, Some(count)) => KnownBits { zeros: !(left.umax() >> count), ones: left.ones >> count },
            (Op::LShr, None) => KnownBits::at_most(left.umax() >> right.umin()),
            (Op::AShr, Some(count)) => left.map(|mask| mask.ashr(count)),
            (Op::AShr | Op::USubSat, _) => KnownBits::at_most(left.umax()),
            (Op::UDiv, _) => KnownBits::at_most(left.umax() / right.umin().max(Int::new(bits, 1))),
            (Op::URem, _) => KnownBits::at_most(left.umax().min(right.umax() - 1)),
            (Op::SRem, _) => KnownBits::at_most(left.umax()),
            (Op::SDiv, _) if right.is_non_negative() => KnownBits::at_most(left.umax()),
            (Op::UMin, _) => left.either(right).both(KnownBits::at_most(left.umax().min(right.umax()))),
            (Op::SMax, _) => left.either(right).non_negative_if(left.is_non_negative() || right.is_non_negative()),
            (Op::UMax | Op::SMin, _) => left.either(right),
            _ => KnownBits::unknown(bits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simplify::evaluate;

    fn allows(known: KnownBits, value: Int) -> bool {
        known.ones.is_within(value) && known.zeros.is_within(!value)
    }

    /// Each state of knowledge about three bits, with each value that it allows.
    fn cases() -> Vec<(KnownBits, Int)> {
        let case = |case: u128| {
            let (value, mask) = (Int::new(3, case), Int::new(3, case >> 3));
            (KnownBits::constant(value).map(|bits| bits & mask), value)
        };
        (0..64).map(case).collect()
    }

    #[test]
    fn every_result_has_the_bits_that_are_known_of_it() {
        use Op::*;
        let ops =
            [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor, SMax, SMin, UMax, UMin, USubSat];
        for (op, (left, a)) in ops.into_iter().flat_map(|op| cases().into_iter().map(move |case| (op, case))) {
            assert!(a.signed() >= left.smin().signed() && a.signed() <= left.smax().signed());
            for (right, b) in cases() {
                let Some(result) = evaluate(op, [a, b, b], 3) else { continue };
                let flags = match op {
                    Add if !a.sadd_wraps(b) => InstFlags::NSW,
                    Mul if !a.smul_wraps(b) => InstFlags::NSW,
                    Shl if result.ashr(b) == a => InstFlags::NSW,
                    Sub if a >= b => InstFlags::NUW,
                    _ => InstFlags::empty(),
                };
                for flags in [flags, InstFlags::empty()] {
                    assert!(allows(KnownBits::binary(op, flags, left, right), result), "{op:?} {left:?} {right:?}");
                }
            }
        }
    }
}
