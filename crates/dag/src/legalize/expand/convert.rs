//! Conversions between integers and floats of any width, and to and from the 16-bit floats.

use super::float::Format;
use super::{Rewrite, Term, extension};
use crate::legalize::shape::is_soft;
use crate::{Cond, Lowering, Op, Vt};

pub(super) fn single<'t>(Rewrite { node, a, .. }: Rewrite<'t>, target: &dyn Lowering) -> Option<Term<'t>> {
    let op = node.op;
    let to = node.vt.element();
    match op {
        Op::SINT_TO_FP | Op::UINT_TO_FP => to_float(a, to, op == Op::SINT_TO_FP),
        Op::FP_TO_SINT | Op::FP_TO_UINT => to_integer(a, to, op == Op::FP_TO_SINT, target),
        Op::FP_TO_SINT_SAT | Op::FP_TO_UINT_SAT => {
            Some(saturating(a, to, node.inner_type().bits(), op == Op::FP_TO_SINT_SAT))
        }
        Op::FP_EXTEND if a.vt().element() == Vt::BF16 => Some(from_brain(a.as_int(), to)),
        Op::BF16_TO_FP => Some(from_brain(a, to)),
        Op::FP_ROUND if to == Vt::BF16 => Some(to_brain(a).low(16).cast(node.vt)),
        Op::FP_TO_BF16 => Some(to_brain(a).low(to.bits())),
        Op::FP_EXTEND if a.vt() == Vt::F16 => {
            Some(a.as_int().low(32).convert(Op::FP16_TO_FP, Vt::F32).convert(Op::FP_EXTEND, to))
        }
        Op::FP_ROUND if node.vt == Vt::F16 => Some(a.convert(Op::FP_TO_FP16, Vt::I32).low(16).cast(to)),
        _ => None,
    }
}

fn as_float(bits: Term, element: Vt) -> Term {
    bits.cast(bits.vt().with_element(element))
}

fn power_of_two(like: Term, exponent: u32) -> Term {
    like.map(|dag, x| dag.float_from_bits(dag.vt(x), Format::of(dag.vt(x)).power_of_two(exponent)))
}

fn from_brain(bits: Term, to: Vt) -> Term {
    as_float(bits.low(32) << 16, Vt::F32).convert(Op::FP_EXTEND, to)
}

/// The bits of the nearest `bfloat`, in 32-bit elements.
fn to_brain(x: Term) -> Term {
    let single = x.convert(Op::FP_ROUND, Vt::F32);
    let mut bits = single.as_int();
    if x.bits() > 32 {
        let exact = x.unary(Op::FABS);
        let rounded = single.convert(Op::FP_EXTEND, x.vt().element()).unary(Op::FABS);
        bits = to_odd(bits, rounded.compare(Cond::Ogt, exact), rounded.compare(Cond::One, exact));
    }
    single.is_nan().select(bits | 0x40_0000, bits + ((bits >> 16) & 1) + 0x7fff) >> 16
}

/// Turns the bits of a float that was rounded to nearest into those of the odd neighbour of the exact value.
/// Rounding that to a shorter format gives what rounding the exact value would.
fn to_odd<'t>(bits: Term<'t>, grew: Term<'t>, is_inexact: Term<'t>) -> Term<'t> {
    (bits - grew.boolean_digit(bits.bits())) | is_inexact.boolean_digit(bits.bits())
}

/// `a + b`, rounded to odd, for numbers whose sum cannot overflow.
pub(in crate::legalize) fn odd_sum<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let sum = a.binary(Op::FADD, b);
    let of_b = sum.binary(Op::FSUB, a);
    let error = a.binary(Op::FSUB, sum.binary(Op::FSUB, of_b)).binary(Op::FADD, b.binary(Op::FSUB, of_b));
    let is_inexact = error.compare(Cond::One, a.float(0.0));
    let grew = is_inexact & (error.as_int() ^ sum.as_int()).compare_imm(Cond::Lt, 0);
    to_odd(sum.as_int(), grew, is_inexact).cast(a.vt())
}

fn to_float(x: Term, to: Vt, is_signed: bool) -> Option<Term> {
    let bits = x.bits();
    let is_vector = x.vt().is_vector();
    let op = if is_signed { Op::SINT_TO_FP } else { Op::UINT_TO_FP };
    let widened = |bits| x.resize(extension(is_signed), bits).convert(Op::SINT_TO_FP, to);
    Some(match (bits, to) {
        // Every integer that is finite as a half is exact as a float.
        (_, Vt::F16) | (..=24, Vt::BF16) => x.convert(op, Vt::F32).convert(Op::FP_ROUND, to),
        (_, Vt::BF16) | (129.., _) if is_vector => return None,
        (_, Vt::BF16) => scaled(x, Vt::F32, 24, is_signed).convert(Op::FP_ROUND, to),
        (129.., _) => scaled(x, to, 120, is_signed),
        (..32, _) => widened(32),
        (33..64, _) => widened(64),
        (65..128, _) => widened(128),
        (128, _) | (_, Vt::F128) => return None,
        _ if is_signed => return None,
        (32, Vt::F32) if is_vector => {
            let low = as_float((x & 0xffff) | 0x4b00_0000, to);
            let high = as_float((x >> 16) | 0x5300_0000, to);
            high.binary(Op::FSUB, high.float(f64::from(1 << 23) * 65537.0)).binary(Op::FADD, low)
        }
        (32, Vt::F64) if is_vector => {
            let biased = as_float(x.zext(64) | 0x4330 << 48, to);
            biased.binary(Op::FSUB, power_of_two(biased, 52))
        }
        (64, Vt::F64) => {
            let low = as_float((x & 0xffff_ffff) | 0x4330 << 48, to);
            let high = as_float((x >> 32) | 0x4530 << 48, to);
            high.binary(Op::FSUB, high.float(f64::from_bits(0x4530_0000_0010_0000))).binary(Op::FADD, low)
        }
        _ if is_vector => return None,
        (32, _) => widened(64),
        (_, Vt::F80) => {
            let signed = x.convert(Op::SINT_TO_FP, to);
            x.compare_imm(Cond::Lt, 0).select(signed.binary(Op::FADD, power_of_two(signed, 64)), signed)
        }
        _ => {
            // Halve what is too large, keeping the lost bit for the rounding.
            let is_large = x.compare_imm(Cond::Lt, 0);
            let converted = is_large.select((x >> 1) | (x & 1), x).convert(Op::SINT_TO_FP, to);
            is_large.select(converted.binary(Op::FADD, converted), converted)
        }
    })
}

/// Converts the `kept` leading bits of `x`, rounded to odd, and multiplies by the weight of the rest.
fn scaled(x: Term, to: Vt, kept: u32, is_signed: bool) -> Term {
    let format = Format::of(to);
    let magnitude = if is_signed { x.unary(Op::ABS) } else { x };
    let zeros = magnitude.unary(Op::CTLZ).zext(32);
    let dropped = (zeros.constant((x.bits() - kept).into()) - zeros).binary_imm(Op::SMAX, 0);
    let is_inexact = magnitude.unary(Op::CTTZ).zext(32).compare(Cond::Ult, dropped);
    let leading = magnitude.shift(Op::SRL, dropped).low(kept) | is_inexact.zext(kept);
    let exponent = dropped.binary_imm(Op::UMIN, format.bias.into()) + u64::from(format.bias);
    let weight = exponent.zext(to.bits()) << format.stored;
    let weight = (weight | weight.ones(format.fraction..format.stored)).cast(to);
    let result = leading.convert(Op::UINT_TO_FP, to).binary(Op::FMUL, weight);
    if is_signed { x.compare_imm(Cond::Lt, 0).select(result.unary(Op::FNEG), result) } else { result }
}

fn to_integer<'t>(x: Term<'t>, to: Vt, is_signed: bool, target: &dyn Lowering) -> Option<Term<'t>> {
    let bits = to.bits();
    let is_vector = x.vt().is_vector();
    let narrowed = |wide| x.convert(Op::FP_TO_SINT, wide).low(bits);
    Some(match bits {
        _ if is_soft(x.vt()) => {
            x.convert(Op::FP_EXTEND, Vt::F32).convert(if is_signed { Op::FP_TO_SINT } else { Op::FP_TO_UINT }, to)
        }
        ..32 => narrowed(Vt::I32),
        33..=63 => narrowed(Vt::I64),
        65..=127 => narrowed(Vt::I128),
        129.. if !is_vector => decoded(x, bits, is_signed),
        128.. => return None,
        _ if is_signed || x.bits() == 128 => return None,
        32 if !is_vector => narrowed(Vt::I64),
        _ if is_vector && !target.is_legal_or_custom(Op::FP_TO_SINT, to.vector(128 / bits)) => return None,
        _ => {
            let limit = power_of_two(x, bits - 1);
            let above = x.binary(Op::FSUB, limit).convert(Op::FP_TO_SINT, to);
            x.compare(Cond::Olt, limit).select(narrowed(to), above ^ above.sign_bit())
        }
    })
}

/// Shifts the significand into place, in an integer that is wider than it.
fn decoded(x: Term, bits: u32, is_signed: bool) -> Term {
    let format = Format::of(x.vt());
    let raw = x.as_int();
    let significand =
        ((raw & raw.ones(0..format.fraction)) | raw.ones(format.fraction..format.fraction + 1)).zext(bits);
    let exponent = ((raw >> format.stored).low(32) & u64::from(2 * format.bias + 1)) - u64::from(format.bias);
    let left = exponent - u64::from(format.fraction);
    let right = (-left).binary_imm(Op::SMIN, (format.fraction + 1).into());
    let magnitude =
        left.compare_imm(Cond::Lt, 0).select(significand.shift(Op::SRL, right), significand.shift(Op::SHL, left));
    if is_signed { raw.compare_imm(Cond::Lt, 0).select(-magnitude, magnitude) } else { magnitude }
}

/// Converts to elements of type `to`, saturating to their low `width` bits.
fn saturating(x: Term, to: Vt, width: u32, is_signed: bool) -> Term {
    let x = if is_soft(x.vt()) { x.convert(Op::FP_EXTEND, Vt::F32) } else { x };
    let plain = x.convert(if is_signed { Op::FP_TO_SINT } else { Op::FP_TO_UINT }, to);
    let magnitude_bits = width - u32::from(is_signed);
    let limit = power_of_two(x, magnitude_bits);
    let capped = x.compare(Cond::Oge, limit).select(plain.ones(0..magnitude_bits), plain);
    if !is_signed {
        return x.compare(Cond::Ogt, x.float(0.0)).select(capped, plain.constant(0));
    }
    let lowest = x.map(|dag, x| {
        let vt = dag.vt(x);
        dag.float_from_bits(vt, Format::of(vt).power_of_two(magnitude_bits) | 1 << (vt.element_bits() - 1))
    });
    let floored = x.compare(Cond::Ole, lowest).select(plain.ones(magnitude_bits..to.bits()), capped);
    x.is_nan().select(plain.constant(0), floored)
}
