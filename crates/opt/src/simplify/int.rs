//! An integer of 1 to 128 bits. Every operation wraps and has an answer, so that a rule's guard never panics.

use std::cmp::Ordering;
use std::ops;

use limpid_ir::{Constant, IntPredicate, Type, Value};

use crate::body::Body;

/// Operators are unsigned, and give the width of their left operand.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Int {
    value: u128,
    bits: u32,
}

impl Int {
    #[inline]
    pub fn new(bits: u32, value: u128) -> Int {
        Int { value: value & (u128::MAX >> (128 - bits)), bits }
    }

    #[inline]
    pub fn from_signed(bits: u32, value: i128) -> Int {
        Int::new(bits, value as u128)
    }

    /// An integer constant of at most 128 bits, or the one in each lane of a vector.
    #[inline]
    pub fn of(body: &Body<'_>, value: Value) -> Option<Int> {
        let constant = value.as_const().filter(|constant| constant.is_local())?;
        match body.as_int(value) {
            Some(word) => Some(Int { value: word.into(), bits: body.int_bits(body.constants().ty(constant))? }),
            None => Int::of_uncommon(body, value),
        }
    }

    fn of_uncommon(body: &Body<'_>, value: Value) -> Option<Int> {
        let number = match body.constant(value)? {
            Constant::Splat(lane) => body.as_wide_int(lane.into())?,
            Constant::Zero => 0,
            _ => body.as_wide_int(value)?,
        };
        Some(Int { value: number, bits: body.lane_bits(body.ty(value)).filter(|&bits| bits <= 128)? })
    }

    /// The constant of an integer type, or a splat of it. The number is truncated or zero-extended.
    #[inline]
    pub fn to_value(self, body: &mut Body<'_>, ty: Type) -> Value {
        match u64::try_from(self.value) {
            Ok(word) => body.int(ty, word),
            Err(_) => body.wide_int(ty, self.value),
        }
    }

    pub fn zero(bits: u32) -> Int {
        Int { value: 0, bits }
    }

    #[inline]
    pub fn ones(bits: u32) -> Int {
        Int::new(bits, u128::MAX)
    }

    /// The low `count` bits, or all.
    #[inline]
    pub fn low(bits: u32, count: u32) -> Int {
        Int::new(bits, !u128::MAX.unbounded_shl(count))
    }

    /// The smallest signed number.
    pub fn smin(bits: u32) -> Int {
        Int { value: 1 << (bits - 1), bits }
    }

    /// The largest signed number.
    pub fn smax(bits: u32) -> Int {
        !Int::smin(bits)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bits
    }

    #[inline]
    pub fn get(self) -> u128 {
        self.value
    }

    /// The low 64 bits.
    #[inline]
    pub fn word(self) -> u64 {
        self.value as u64
    }

    #[inline]
    pub fn signed(self) -> i128 {
        (self.value << (128 - self.bits)) as i128 >> (128 - self.bits)
    }

    /// The number as a count of bits. It saturates at a value that no width reaches, and that can be added to.
    #[inline]
    pub fn count(self) -> u32 {
        self.value.min(1 << 16) as u32
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.value == 0
    }

    #[inline]
    pub fn is_ones(self) -> bool {
        (!self).is_zero()
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.value >> (self.bits - 1) != 0
    }

    pub fn is_positive(self) -> bool {
        self.signed() > 0
    }

    pub fn is_smin(self) -> bool {
        self == Int::smin(self.bits)
    }

    pub fn is_smax(self) -> bool {
        self == Int::smax(self.bits)
    }

    pub fn is_pow2(self) -> bool {
        self.value.is_power_of_two()
    }

    /// Whether it is some ones below some zeros. There may be none of either.
    pub fn is_mask(self) -> bool {
        self.value & self.value.wrapping_add(1) == 0
    }

    /// Whether `other` has every bit that this has.
    #[inline]
    pub fn is_within(self, other: Int) -> bool {
        self.value & !other.value == 0
    }

    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.value.trailing_zeros().min(self.bits)
    }

    #[inline]
    pub fn leading_zeros(self) -> u32 {
        self.value.leading_zeros() - (128 - self.bits)
    }

    /// How many bits it takes as an unsigned number.
    #[inline]
    pub fn active_bits(self) -> u32 {
        128 - self.value.leading_zeros()
    }

    /// How many bits at the top equal the sign, which is one of them.
    pub fn sign_bits(self) -> u32 {
        if self.is_negative() { !self } else { self }.leading_zeros()
    }

    /// Truncates or zero-extends.
    #[inline]
    pub fn zfit(self, bits: u32) -> Int {
        Int::new(bits, self.value)
    }

    /// Truncates or sign-extends.
    #[inline]
    pub fn sfit(self, bits: u32) -> Int {
        Int::from_signed(bits, self.signed())
    }

    pub fn fits_unsigned(self, bits: u32) -> bool {
        self.active_bits() <= bits
    }

    pub fn fits_signed(self, bits: u32) -> bool {
        self.bits - self.sign_bits() < bits
    }

    #[inline]
    pub fn ashr(self, count: impl Into<Int>) -> Int {
        Int::from_signed(self.bits, self.signed().unbounded_shr(count.into().count()))
    }

    pub fn sdiv(self, other: Int) -> Int {
        Int::from_signed(self.bits, if other.is_zero() { 0 } else { self.signed().wrapping_div(other.signed()) })
    }

    pub fn srem(self, other: Int) -> Int {
        self - self.sdiv(other) * other
    }

    pub fn uadd_wraps(self, other: Int) -> bool {
        self + other < self
    }

    pub fn umul_wraps(self, other: Int) -> bool {
        self.value.checked_mul(other.value) != Some((self * other).value)
    }

    pub fn sadd_wraps(self, other: Int) -> bool {
        self.signed().checked_add(other.signed()) != Some((self + other).signed())
    }

    pub fn ssub_wraps(self, other: Int) -> bool {
        self.signed().checked_sub(other.signed()) != Some((self - other).signed())
    }

    pub fn smul_wraps(self, other: Int) -> bool {
        self.signed().checked_mul(other.signed()) != Some((self * other).signed())
    }

    pub fn compare(self, predicate: IntPredicate, other: Int) -> bool {
        let order = if predicate.is_signed() { self.signed().cmp(&other.signed()) } else { self.cmp(&other) };
        holds(predicate, order)
    }
}

/// Whether a predicate is true of operands that stand in this order.
pub fn holds(predicate: IntPredicate, order: Ordering) -> bool {
    use IntPredicate::*;
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

impl From<u32> for Int {
    #[inline]
    fn from(value: u32) -> Int {
        Int { value: value.into(), bits: 32 }
    }
}

impl From<bool> for Int {
    fn from(value: bool) -> Int {
        Int { value: value.into(), bits: 1 }
    }
}

impl<Other: Into<Int> + Copy> PartialEq<Other> for Int {
    #[inline]
    fn eq(&self, other: &Other) -> bool {
        self.value == (*other).into().value
    }
}

impl<Other: Into<Int> + Copy> PartialOrd<Other> for Int {
    #[inline]
    fn partial_cmp(&self, other: &Other) -> Option<Ordering> {
        Some(self.value.cmp(&(*other).into().value))
    }
}

impl Ord for Int {
    fn cmp(&self, other: &Int) -> Ordering {
        self.value.cmp(&other.value)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operation:expr;)*) => {$(
        impl<Other: Into<Int>> ops::$name<Other> for Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: Other) -> Int {
                let operation: fn(u128, Int) -> u128 = $operation;
                Int::new(self.bits, operation(self.value, other.into()))
            }
        }
    )*};
}

operators! {
    Add add |left, right| left.wrapping_add(right.value);
    Sub sub |left, right| left.wrapping_sub(right.value);
    Mul mul |left, right| left.wrapping_mul(right.value);
    Div div |left, right| left.checked_div(right.value).unwrap_or(0);
    Rem rem |left, right| left.checked_rem(right.value).unwrap_or(left);
    BitAnd bitand |left, right| left & right.value;
    BitOr bitor |left, right| left | right.value;
    BitXor bitxor |left, right| left ^ right.value;
    Shl shl |left, right| left.unbounded_shl(right.count());
    Shr shr |left, right| left.unbounded_shr(right.count());
}

impl ops::Not for Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        Int::new(self.bits, !self.value)
    }
}

impl ops::Neg for Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        Int::new(self.bits, self.value.wrapping_neg())
    }
}
