//! Floats of every kind, as their bits. Results are rounded to the nearest, and do not depend on the host.

use std::cmp::Ordering;

use limpid_ir::{FloatKind, Opcode};
use num_bigint::{BigInt, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::ir::{Type, Value};

/// Evaluates `$body` with `$F` as the type of a kind of float. `$pair` stands for the pair of doubles.
macro_rules! with_kind {
    ($kind:expr, $pair:ty, $F:ident => $body:expr) => {
        with_kind!(@each $kind, $F, $body; Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad, PpcFp128 $pair)
    };
    (@each $kind:expr, $F:ident, $body:expr; $($name:ident $ty:ty),*) => {
        match $kind {
            $(FloatKind::$name => {
                type $F = $ty;
                $body
            })*
        }
    };
}

pub fn negate(kind: FloatKind, bits: u128) -> u128 {
    with_kind!(kind, DoubleDouble, F => (-F::from_bits(bits)).to_bits())
}

pub fn arithmetic(opcode: Opcode, kind: FloatKind, a: u128, b: u128) -> u128 {
    with_kind!(kind, DoubleDouble, F => {
        let (a, b) = (F::from_bits(a), F::from_bits(b));
        let result = match opcode {
            Opcode::FAdd => a + b,
            Opcode::FSub => a - b,
            Opcode::FMul => a * b,
            Opcode::FDiv => a / b,
            _ => a.c_fmod(b),
        };
        result.value.to_bits()
    })
}

pub fn compare(kind: FloatKind, a: u128, b: u128) -> Option<Ordering> {
    with_kind!(kind, DoubleDouble, F => F::from_bits(a).partial_cmp(&F::from_bits(b)))
}

/// `None` for an integer of more than 128 bits.
pub fn from_integer(kind: FloatKind, value: &BigInt) -> Option<u128> {
    let magnitude = u128::try_from(value.magnitude()).ok()?;
    let bits = with_kind!(kind, DoubleDouble, F => F::from_u128(magnitude).value.to_bits());
    Some(if value.sign() == Sign::Minus { negate(kind, bits) } else { bits })
}

/// Rounds toward zero. `None` if the result does not fit.
pub fn to_integer(kind: FloatKind, bits: u128, width: u64, is_signed: bool) -> Option<BigInt> {
    let (magnitude, is_negative) = with_kind!(kind, DoubleDouble, F => {
        let value = F::from_bits(bits);
        (value.abs().to_u128_r(128, Round::TowardZero, &mut false), value.is_negative())
    });
    let value = BigInt::from(magnitude.value) * if is_negative { -1 } else { 1 };
    let end = BigInt::from(1) << (width - u64::from(is_signed));
    let start = if is_signed { -&end } else { BigInt::ZERO };
    (magnitude.status != Status::INVALID_OP && (start..end).contains(&value)).then_some(value)
}

/// The bits in another kind, and whether that lost anything.
pub fn convert(from: FloatKind, bits: u128, to: FloatKind) -> (u128, bool) {
    if from == to {
        return (bits, false);
    }
    // Quadruple precision holds every other kind exactly, so this rounds once.
    let widen = |kind, bits| -> Quad { with_kind!(kind, Double, F => F::from_bits(bits).convert(&mut false).value) };
    let wide = match from {
        FloatKind::PpcFp128 if bits >> 64 != 0 => (widen(from, bits as u64 as u128) + widen(from, bits >> 64)).value,
        _ => widen(from, bits),
    };
    let mut loses_info = false;
    let high = with_kind!(to, Double, F => FloatConvert::<F>::convert(wide, &mut loses_info).value.to_bits());
    if to == FloatKind::PpcFp128 && loses_info && widen(to, high).is_finite() {
        let low: Double = (wide - widen(to, high)).value.convert(&mut loses_info).value;
        return (high | low.to_bits() << 64, loses_info);
    }
    (high, loses_info)
}

/// The nearest constant of a float type, or of a vector of one.
pub fn from_double(ty: Type, value: f64) -> Value {
    match ty.scalar().float_kind() {
        Some(FloatKind::Double) => ty.number(value.to_bits()),
        Some(kind) => ty.big_number(&convert(FloatKind::Double, value.to_bits().into(), kind).0.into()),
        None => ty.poison(),
    }
}

pub fn parse(ty: Type, text: &str) -> Option<Value> {
    let bits = with_kind!(ty.scalar().float_kind()?, DoubleDouble, F => text.parse::<F>().ok()?.to_bits());
    Some(ty.big_number(&bits.into()))
}
