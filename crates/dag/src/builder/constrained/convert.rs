//! Constrained conversions of scalars, as steps.

use super::Builder;
use crate::legalize::{Format, Terms};
use crate::{Cond, Op, Val, Vt};

/// How many leading bits stand for a wider integer: at least two more than `fp128` holds.
const KEPT_BITS: u32 = 120;
/// The same where the conversion to `fp128` must be exact.
const EXACT_BITS: u32 = 100;

impl Builder<'_> {
    /// A `half` or `bfloat` as a `wide`. Any other value stays as it is.
    pub(super) fn widen_short(&mut self, x: Val, wide: Vt) -> Val {
        if matches!(self.dag.vt(x), Vt::F16 | Vt::BF16) { self.change_format(x, wide) } else { x }
    }

    pub(super) fn change_format(&mut self, x: Val, to: Vt) -> Val {
        match (self.dag.vt(x), to) {
            (from, _) if from == to => x,
            (_, Vt::BF16) => self.round_to_bfloat(x),
            // To `float` it would be a shift, which leaves a signalling NaN as it is.
            (Vt::BF16, Vt::F32) => {
                let double = self.step(Op::FP_EXTEND, Vt::F64, &[x]);
                self.step(Op::FP_ROUND, to, &[double])
            }
            (from, _) => self.step(if from.bits() < to.bits() { Op::FP_EXTEND } else { Op::FP_ROUND }, to, &[x]),
        }
    }

    pub(super) fn power_of_two(&mut self, vt: Vt, exponent: u32) -> Val {
        self.dag.float_from_bits(vt, Format::of(vt).power_of_two(exponent))
    }

    pub(super) fn strict_to_integer(&mut self, x: Val, to: Vt, is_signed: bool) -> Val {
        let op = if is_signed { Op::FP_TO_SINT } else { Op::FP_TO_UINT };
        let x = self.widen_short(x, Vt::F32);
        // Of the library's conversions to 128 bits, only that of `fp128` raises nothing of its own.
        let x = if to.bits() > 64 { self.change_format(x, Vt::F128) } else { x };
        let is_direct = match (self.dag.vt(x), to) {
            (Vt::F128, _) => matches!(to, Vt::I32 | Vt::I64 | Vt::I128),
            (Vt::F80, _) => is_signed && to == Vt::I64,
            _ => self.lowering.is_legal(op, to),
        };
        match to.bits() {
            _ if is_direct => self.step(op, to, &[x]),
            64 => self.strict_to_unsigned_word(x),
            129.. => self.strict_to_wide_integer(x, to, op),
            bits => {
                let wide = self.step(Op::FP_TO_SINT, if bits < 64 { Vt::I64 } else { Vt::I128 }, &[x]);
                let result = self.dag.zext_or_trunc(wide, to);
                let extend = if is_signed { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
                let restored = self.dag.resize(extend, result, self.dag.vt(wide));
                let is_out_of_range = self.dag.setcc(restored, wide, Cond::Ne);
                self.raise_invalid_if(is_out_of_range);
                result
            }
        }
    }

    /// By one signed conversion, of a number that is first brought into its range where that is exact.
    fn strict_to_unsigned_word(&mut self, x: Val) -> Val {
        let vt = self.dag.vt(x);
        let [half, limit] = [63, 64].map(|exponent| self.power_of_two(vt, exponent));
        let reaches_half = self.quiet_compare(x, half, Cond::Oge);
        let fits = self.quiet_compare(x, limit, Cond::Olt);
        let is_large = self.dag.binary(Op::AND, reaches_half, fits);
        let excess = self.or_zero(is_large, half);
        let reduced = self.step(Op::FSUB, vt, &[x, excess]);
        let low = self.step(Op::FP_TO_SINT, Vt::I64, &[reduced]);
        let is_negative = self.dag.setcc_imm(low, 0, Cond::Lt);
        self.raise_invalid_if(is_negative);
        let carry = self.dag.zext_or_trunc(is_large, Vt::I64);
        let high = self.dag.binary_imm(Op::SHL, carry, 63);
        self.dag.binary(Op::XOR, low, high)
    }

    /// The conversion itself only moves the bits of the `fp128`, so its exceptions are raised beside it.
    fn strict_to_wide_integer(&mut self, x: Val, to: Vt, op: Op) -> Val {
        let is_signed = op == Op::FP_TO_SINT;
        let limit = self.power_of_two(Vt::F128, to.bits() - u32::from(is_signed));
        let (floor, cond) = match is_signed {
            // The limit of a type that is wider than any number is infinite.
            true if to.bits() - 1 > Format::of(Vt::F128).bias => (self.dag.unary(Op::FNEG, limit), Cond::Ule),
            true => (self.dag.unary(Op::FNEG, limit), Cond::Ult),
            false => (self.dag.float(Vt::F128, -1.0), Cond::Ule),
        };
        let is_too_low = self.quiet_compare(x, floor, cond);
        let is_too_high = self.quiet_compare(x, limit, Cond::Oge);
        let is_out_of_range = self.dag.binary(Op::OR, is_too_low, is_too_high);
        self.raise_invalid_if(is_out_of_range);

        let magnitude = self.dag.unary(Op::FABS, x);
        let all_whole = self.power_of_two(Vt::F128, KEPT_BITS);
        let may_have_fraction = self.quiet_compare(magnitude, all_whole, Cond::Olt);
        let small = self.or_zero(may_have_fraction, x);
        self.step(Op::FP_TO_SINT, Vt::I128, &[small]);
        self.step(op, to, &[x])
    }

    pub(super) fn strict_to_float(&mut self, x: Val, to: Vt, is_signed: bool) -> Val {
        let bits = self.dag.vt(x).bits();
        let (op, extend) =
            if is_signed { (Op::SINT_TO_FP, Op::SIGN_EXTEND) } else { (Op::UINT_TO_FP, Op::ZERO_EXTEND) };
        let wide = match (to, bits) {
            // Every integer that is finite as a `half` is exact as a `float`.
            (Vt::F16, _) => self.strict_to_float(x, Vt::F32, is_signed),
            (Vt::BF16, ..=53) => self.strict_to_float(x, Vt::F64, is_signed),
            (Vt::BF16, ..=EXACT_BITS) => self.strict_to_float(x, Vt::F128, is_signed),
            (Vt::BF16, _) => self.scaled_to_float(x, Vt::F128, EXACT_BITS, is_signed),
            (_, 129..) => self.scaled_to_float(x, to, KEPT_BITS, is_signed),
            (_, 64) if !is_signed && to != Vt::F128 && !self.lowering.is_legal(op, Vt::I64) => {
                self.unsigned_word_to_float(x, to)
            }
            (_, 64 | 128) => self.step(op, to, &[x]),
            _ => {
                let whole = self.dag.resize(extend, x, if bits < 64 { Vt::I64 } else { Vt::I128 });
                self.step(Op::SINT_TO_FP, to, &[whole])
            }
        };
        self.change_format(wide, to)
    }

    /// By one signed conversion, and an addition that is exact.
    fn unsigned_word_to_float(&mut self, x: Val, to: Vt) -> Val {
        let is_large = self.dag.setcc_imm(x, 0, Cond::Lt);
        let (converted, addend) = if to == Vt::F80 {
            (self.step(Op::SINT_TO_FP, to, &[x]), self.power_of_two(to, 64))
        } else {
            // What is too large is halved, keeping the lost bit for the rounding.
            let terms = Terms::new(self.dag);
            let x = terms.of(x);
            let reduced = terms.of(is_large).select((x >> 1) | (x & 1), x).val;
            let converted = self.step(Op::SINT_TO_FP, to, &[reduced]);
            (converted, converted)
        };
        let addend = self.or_zero(is_large, addend);
        self.step(Op::FADD, to, &[converted, addend])
    }

    /// Converts the `kept` leading bits, rounded to odd, and multiplies by the weight of the rest. They keep their
    /// sign, by which a directed rounding goes.
    fn scaled_to_float(&mut self, x: Val, to: Vt, kept: u32, is_signed: bool) -> Val {
        let format = Format::of(to);
        let terms = Terms::new(self.dag);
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
        let converted = self.step(Op::SINT_TO_FP, to, &[leading]);
        self.step(Op::FMUL, to, &[converted, weight])
    }
}
