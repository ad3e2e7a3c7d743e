//! Constrained conversions of scalars, as steps.

use super::{bfloat, scalar, steps};
use crate::builder::Builder;
use crate::legalize::{Format, Terms};
use crate::{Cond, Op, Val, Vt};

/// How many leading bits stand for a wider integer: at least two more than `fp128` holds.
const KEPT_BITS: u32 = 120;
/// The same where the conversion to `fp128` must be exact.
const EXACT_BITS: u32 = 100;

/// A `half` or `bfloat` as a `wide`. Any other value stays as it is.
pub fn widen_short(cx: &mut Builder, x: Val, wide: Vt) -> Val {
    if matches!(cx.dag.vt(x), Vt::F16 | Vt::BF16) { change_format(cx, x, wide) } else { x }
}

pub fn change_format(cx: &mut Builder, x: Val, to: Vt) -> Val {
    match (cx.dag.vt(x), to) {
        (from, _) if from == to => x,
        (_, Vt::BF16) => bfloat::round_to_bfloat(cx, x),
        // To `float` it would be a shift, which leaves a signalling NaN as it is.
        (Vt::BF16, Vt::F32) => {
            let double = steps::step(cx, Op::FP_EXTEND, Vt::F64, &[x]);
            steps::step(cx, Op::FP_ROUND, to, &[double])
        }
        (from, _) => steps::step(cx, if from.bits() < to.bits() { Op::FP_EXTEND } else { Op::FP_ROUND }, to, &[x]),
    }
}

fn power_of_two(cx: &mut Builder, vt: Vt, exponent: u32) -> Val {
    cx.dag.float_from_bits(vt, Format::of(vt).power_of_two(exponent))
}

pub fn strict_to_integer(cx: &mut Builder, x: Val, to: Vt, is_signed: bool) -> Val {
    let op = if is_signed { Op::FP_TO_SINT } else { Op::FP_TO_UINT };
    let x = widen_short(cx, x, Vt::F32);
    // Of the library's conversions to 128 bits, only that of `fp128` raises nothing of its own.
    let x = if to.bits() > 64 { change_format(cx, x, Vt::F128) } else { x };
    let is_direct = match (cx.dag.vt(x), to) {
        (Vt::F128, _) => matches!(to, Vt::I32 | Vt::I64 | Vt::I128),
        (Vt::F80, _) => is_signed && to == Vt::I64,
        _ => cx.lowering.is_legal(op, to),
    };
    match to.bits() {
        _ if is_direct => steps::step(cx, op, to, &[x]),
        64 => strict_to_unsigned_word(cx, x),
        129.. => strict_to_wide_integer(cx, x, to, op),
        bits => {
            let wide = steps::step(cx, Op::FP_TO_SINT, if bits < 64 { Vt::I64 } else { Vt::I128 }, &[x]);
            let result = cx.dag.zext_or_trunc(wide, to);
            let extend = if is_signed { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
            let restored = cx.dag.resize(extend, result, cx.dag.vt(wide));
            let is_out_of_range = cx.dag.setcc(restored, wide, Cond::Ne);
            steps::raise_invalid_if(cx, is_out_of_range);
            result
        }
    }
}

/// By one signed conversion, of a number that is first brought into its range where that is exact.
fn strict_to_unsigned_word(cx: &mut Builder, x: Val) -> Val {
    let vt = cx.dag.vt(x);
    let [half, limit] = [63, 64].map(|exponent| power_of_two(cx, vt, exponent));
    let reaches_half = scalar::quiet_compare(cx, x, half, Cond::Oge);
    let fits = scalar::quiet_compare(cx, x, limit, Cond::Olt);
    let is_large = cx.dag.binary(Op::AND, reaches_half, fits);
    let excess = steps::or_zero(cx, is_large, half);
    let reduced = steps::step(cx, Op::FSUB, vt, &[x, excess]);
    let low = steps::step(cx, Op::FP_TO_SINT, Vt::I64, &[reduced]);
    let is_negative = cx.dag.setcc_imm(low, 0, Cond::Lt);
    steps::raise_invalid_if(cx, is_negative);
    let carry = cx.dag.zext_or_trunc(is_large, Vt::I64);
    let high = cx.dag.binary_imm(Op::SHL, carry, 63);
    cx.dag.binary(Op::XOR, low, high)
}

/// The conversion itself only moves the bits of the `fp128`, so its exceptions are raised beside it.
fn strict_to_wide_integer(cx: &mut Builder, x: Val, to: Vt, op: Op) -> Val {
    let is_signed = op == Op::FP_TO_SINT;
    let limit = power_of_two(cx, Vt::F128, to.bits() - u32::from(is_signed));
    let (floor, cond) = match is_signed {
        // The limit of a type that is wider than any number is infinite.
        true if to.bits() - 1 > Format::of(Vt::F128).bias => (cx.dag.unary(Op::FNEG, limit), Cond::Ule),
        true => (cx.dag.unary(Op::FNEG, limit), Cond::Ult),
        false => (cx.dag.float(Vt::F128, -1.0), Cond::Ule),
    };
    let is_too_low = scalar::quiet_compare(cx, x, floor, cond);
    let is_too_high = scalar::quiet_compare(cx, x, limit, Cond::Oge);
    let is_out_of_range = cx.dag.binary(Op::OR, is_too_low, is_too_high);
    steps::raise_invalid_if(cx, is_out_of_range);

    let magnitude = cx.dag.unary(Op::FABS, x);
    let all_whole = power_of_two(cx, Vt::F128, KEPT_BITS);
    let may_have_fraction = scalar::quiet_compare(cx, magnitude, all_whole, Cond::Olt);
    let small = steps::or_zero(cx, may_have_fraction, x);
    steps::step(cx, Op::FP_TO_SINT, Vt::I128, &[small]);
    steps::step(cx, op, to, &[x])
}

pub fn strict_to_float(cx: &mut Builder, x: Val, to: Vt, is_signed: bool) -> Val {
    let bits = cx.dag.vt(x).bits();
    let (op, extend) = if is_signed { (Op::SINT_TO_FP, Op::SIGN_EXTEND) } else { (Op::UINT_TO_FP, Op::ZERO_EXTEND) };
    let wide = match (to, bits) {
        // Every integer that is finite as a `half` is exact as a `float`.
        (Vt::F16, _) => strict_to_float(cx, x, Vt::F32, is_signed),
        (Vt::BF16, ..=53) => strict_to_float(cx, x, Vt::F64, is_signed),
        (Vt::BF16, ..=EXACT_BITS) => strict_to_float(cx, x, Vt::F128, is_signed),
        (Vt::BF16, _) => scaled_to_float(cx, x, Vt::F128, EXACT_BITS, is_signed),
        (_, 129..) => scaled_to_float(cx, x, to, KEPT_BITS, is_signed),
        (_, 64) if !is_signed && to != Vt::F128 && !cx.lowering.is_legal(op, Vt::I64) => {
            unsigned_word_to_float(cx, x, to)
        }
        (_, 64 | 128) => steps::step(cx, op, to, &[x]),
        _ => {
            let whole = cx.dag.resize(extend, x, if bits < 64 { Vt::I64 } else { Vt::I128 });
            steps::step(cx, Op::SINT_TO_FP, to, &[whole])
        }
    };
    change_format(cx, wide, to)
}

/// By one signed conversion, and an addition that is exact.
fn unsigned_word_to_float(cx: &mut Builder, x: Val, to: Vt) -> Val {
    let is_large = cx.dag.setcc_imm(x, 0, Cond::Lt);
    let (converted, addend) = if to == Vt::F80 {
        (steps::step(cx, Op::SINT_TO_FP, to, &[x]), power_of_two(cx, to, 64))
    } else {
        // What is too large is halved, keeping the lost bit for the rounding.
        let terms = Terms::new(cx.dag);
        let x = terms.of(x);
        let reduced = terms.of(is_large).select((x >> 1) | (x & 1), x).val;
        let converted = steps::step(cx, Op::SINT_TO_FP, to, &[reduced]);
        (converted, converted)
    };
    let addend = steps::or_zero(cx, is_large, addend);
    steps::step(cx, Op::FADD, to, &[converted, addend])
}

/// Converts the `kept` leading bits, rounded to odd, and multiplies by the weight of the rest. They keep their
/// sign, by which a directed rounding goes.
fn scaled_to_float(cx: &mut Builder, x: Val, to: Vt, kept: u32, is_signed: bool) -> Val {
    let format = Format::of(to);
    let terms = Terms::new(cx.dag);
    let x = terms.of(x);
    let unused = if is_signed { x ^ x.sign() } else { x }.unary(Op::CTLZ).zext(32);
    let dropped = (unused.constant((x.bits() - kept).into()) - unused).binary_imm(Op::SMAX, 0);
    let is_inexact = x.unary(Op::CTTZ).zext(32).compare(Cond::Ult, dropped);
    let (shift, extend) = if is_signed { (Op::SRA, Op::SIGN_EXTEND) } else { (Op::SRL, Op::ZERO_EXTEND) };
    let leading = x.shift(shift, dropped).resize(extend, 128) | is_inexact.zext(128);
    // The greatest weight is enough to overflow.
    let exponent = dropped.binary_imm(Op::UMIN, format.bias.into()) + u64::from(format.bias);
    let weight = exponent.zext(to.bits()) << format.stored;
    let weight = (weight | weight.ones(format.fraction..format.stored)).cast(to).val;
    let leading = leading.val;
    let converted = steps::step(cx, Op::SINT_TO_FP, to, &[leading]);
    steps::step(cx, Op::FMUL, to, &[converted, weight])
}
