//! Constrained rounding to `bfloat`, which neither the processors nor every libgcc has, and the 16-bit `fma`.

use super::{convert, scalar, steps};
use crate::builder::Builder;
use crate::legalize::{Format, Terms};
use crate::{Cond, Op, Val, Vt};

/// A term this many binades below the other only decides the direction in which a `bfloat` sum is rounded.
const NEGLIGIBLE: u64 = 30;

/// Adding a power of two whose last place is the result's, and taking it away again, rounds in the current mode.
pub fn round_to_bfloat(cx: &mut Builder, x: Val) -> Val {
    let x = if cx.dag.vt(x).bits() < 64 { convert::change_format(cx, x, Vt::F64) } else { x };
    let vt = cx.dag.vt(x);
    let format = Format::of(vt);
    let short = Format::of(Vt::BF16);
    let terms = Terms::new(cx.dag);
    let bits = terms.of(x).as_int();
    let exponent = (bits >> format.stored).low(32) & u64::from(2 * format.bias + 1);
    let least_normal = u64::from(format.bias - short.bias + 1);
    let is_tiny = exponent.compare_imm(Cond::Ult, least_normal).val;
    let exponent =
        exponent.binary_imm(Op::UMAX, least_normal).binary_imm(Op::UMIN, (format.bias + short.bias + 1).into());
    let rounder = (exponent + u64::from(format.fraction - short.fraction)).zext(vt.bits()) << format.stored;
    let rounder = (rounder | bits.ones(format.fraction..format.stored) | (bits & bits.sign_bit())).cast(vt).val;

    let sum = steps::step(cx, Op::FADD, vt, &[x, rounder]);
    let rounded = steps::step(cx, Op::FSUB, vt, &[sum, rounder]);
    let rounded = cx.dag.binary(Op::FCOPYSIGN, rounded, x);

    let is_inexact = scalar::quiet_compare(cx, rounded, x, Cond::One);
    let underflows = cx.dag.binary(Op::AND, is_tiny, is_inexact);
    let least = cx.dag.float(Vt::F32, f32::MIN_POSITIVE.into());
    let factor = steps::or_zero(cx, underflows, least);
    steps::step(cx, Op::FMUL, Vt::F32, &[factor, factor]);

    // This is exact, or else overflows to infinity or to the greatest `float`, which starts as the greatest `bfloat`.
    let single = steps::step(cx, Op::FP_ROUND, Vt::F32, &[rounded]);
    let terms = Terms::new(cx.dag);
    (terms.of(single).as_int() >> 16).low(16).cast(Vt::BF16).val
}

/// `a * b + c` on `double`s that were `short`s, so near the exact value that both round to the same `short`.
pub fn short_fma(cx: &mut Builder, [a, b, c]: [Val; 3], short: Vt) -> Val {
    let mut addends = [steps::step(cx, Op::FMUL, Vt::F64, &[a, b]), c];
    if short == Vt::BF16 {
        // A `double` would lose a far smaller term, which may break a tie or cause an underflow. With the
        // narrow range of `half`, none that is lost does.
        let terms = Terms::new(cx.dag);
        let [product, c] = addends.map(|value| terms.of(value).as_int());
        addends = [(product, c), (c, product)].map(|(own, other)| {
            let magnitude = own & own.ones(0..63);
            let least = (other & other.ones(0..63)) - (NEGLIGIBLE << 52);
            let raised = magnitude.binary(Op::SMAX, least) | (own & own.sign_bit());
            magnitude.compare_imm(Cond::Eq, 0).select(own, raised).cast(Vt::F64).val
        });
    }
    steps::step(cx, Op::FADD, Vt::F64, &addends)
}
