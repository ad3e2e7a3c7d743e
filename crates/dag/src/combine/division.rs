//! Division and remainder by a constant, as multiplications and shifts (Granlund and Montgomery, 1994).

use super::{Combine, Rewrite};
use crate::{Cond, Level, NodeFlags, NodeId, Op, Val, Vt, low_bits, sign_extend};

/// The smallest shift `s`, with its factor `m`, for which `x / divisor == x * m >> (bits + s)` for every `x` below
/// `2^precision`. `m` has at most one bit more than `precision`. The divisor is below `2^63`, and no power of two.
fn magic(divisor: u64, bits: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let fits = |shift: u32| {
        let factor = (1u128 << (bits + shift)) / divisor + 1;
        let excess = factor * divisor - (1 << (bits + shift));
        (excess <= 1 << (bits + shift - precision)).then_some((factor, shift))
    };
    (0..).find_map(fits).expect("a shift of the divisor's length always fits")
}

/// The inverse of an odd number modulo `2^64`, by Newton's method.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

impl Combine<'_> {
    pub(super) fn divide(&mut self, node: NodeId, op: Op) -> Rewrite {
        let [x, y] = self.dag.args(node);
        let vt = self.dag[node].vt;
        let is_remainder = matches!(op, Op::UREM | Op::SREM);
        if self.level != Level::Initial || vt.element_bits() > 64 || vt.element_bits() < 2 {
            return None;
        }
        let is_signed = matches!(op, Op::SDIV | Op::SREM);
        if is_signed && self.dag.is_non_negative(self.lowering, y) && self.dag.is_non_negative(self.lowering, x) {
            let unsigned = if is_remainder { Op::UREM } else { Op::UDIV };
            return Some(("divide-non-negative", self.dag.make(unsigned, vt, &[x, y], 0, self.dag[node].flags)));
        }
        let divisor = self.dag.as_splat_constant(y).filter(|&divisor| divisor != 0)?;
        if op == Op::UREM && divisor.is_power_of_two() {
            return Some(("remainder-is-mask", self.dag.binary_imm(Op::AND, x, divisor - 1)));
        }
        let quotient = match is_signed {
            _ if self.dag[node].flags.contains(NodeFlags::EXACT) => self.exact_quotient(x, divisor, is_signed),
            true => self.signed_quotient(x, sign_extend(divisor, vt.element_bits())),
            false => self.unsigned_quotient(x, divisor),
        };
        if !is_remainder {
            return Some(("divide-by-constant", quotient));
        }
        let multiple = self.dag.binary_imm(Op::MUL, quotient, divisor);
        Some(("remainder-by-constant", self.dag.binary(Op::SUB, x, multiple)))
    }

    fn exact_quotient(&mut self, x: Val, divisor: u64, is_signed: bool) -> Val {
        let vt = self.dag.vt(x);
        let shift = divisor.trailing_zeros();
        let odd = if is_signed { (sign_extend(divisor, vt.element_bits()) >> shift) as u64 } else { divisor >> shift };
        let shifted = self.dag.binary_imm(if is_signed { Op::SRA } else { Op::SRL }, x, shift.into());
        self.dag.binary_imm(Op::MUL, shifted, inverse(odd))
    }

    /// `x * factor >> (width + shift)`, where `factor` has the type of `x`.
    fn high_product(&mut self, x: Val, factor: u64, shift: u32, is_signed: bool) -> Val {
        let vt = self.dag.vt(x);
        let (high, extend, down) =
            if is_signed { (Op::MULHS, Op::SIGN_EXTEND, Op::SRA) } else { (Op::MULHU, Op::ZERO_EXTEND, Op::SRL) };
        if vt.is_vector() || vt.bits() > 32 {
            let product = self.dag.binary_imm(high, x, factor);
            return self.dag.binary_imm(down, product, shift.into());
        }
        let wide = if vt.bits() > 16 { Vt::I64 } else { Vt::I32 };
        let factor = self.dag.constant(vt, factor);
        let [x, factor] = [x, factor].map(|operand| self.dag.node(extend, wide, &[operand]));
        let product = self.dag.binary(Op::MUL, x, factor);
        let shifted = self.dag.binary_imm(down, product, (vt.bits() + shift).into());
        self.dag.node(Op::TRUNCATE, vt, &[shifted])
    }

    fn unsigned_quotient(&mut self, x: Val, divisor: u64) -> Val {
        let vt = self.dag.vt(x);
        let bits = vt.element_bits();
        if divisor.is_power_of_two() {
            return self.dag.binary_imm(Op::SRL, x, divisor.ilog2().into());
        }
        if divisor >> (bits - 1) != 0 {
            let reaches = self.dag.setcc_imm(x, divisor, Cond::Uge);
            return if vt.is_vector() { self.dag.neg(reaches) } else { self.dag.zext_or_trunc(reaches, vt) };
        }
        let precision = (64 - (vt.mask() & !self.known_zero(x)).leading_zeros()).max(1);
        let (factor, shift) = magic(divisor, bits, precision);
        if factor >> bits == 0 {
            return self.high_product(x, factor as u64, shift, false);
        }
        // The factor is one bit too long. Shifting out an even divisor's zeros first makes room.
        let zeros = divisor.trailing_zeros();
        if zeros != 0 {
            let (factor, shift) = magic(divisor >> zeros, bits, bits - zeros);
            let shifted = self.dag.binary_imm(Op::SRL, x, zeros.into());
            return self.high_product(shifted, factor as u64, shift, false);
        }
        let high = self.high_product(x, factor as u64 & vt.mask(), 0, false);
        let difference = self.dag.binary(Op::SUB, x, high);
        let half = self.dag.binary_imm(Op::SRL, difference, 1);
        let sum = self.dag.binary(Op::ADD, half, high);
        self.dag.binary_imm(Op::SRL, sum, (shift - 1).into())
    }

    fn signed_quotient(&mut self, x: Val, divisor: i64) -> Val {
        let bits = self.dag.vt(x).element_bits();
        let magnitude = divisor.unsigned_abs();
        let sign = self.dag.binary_imm(Op::SRA, x, (bits - 1).into());
        let quotient = if magnitude == 1 {
            x
        } else if magnitude.is_power_of_two() {
            // A negative dividend is biased, so that the shift rounds towards zero.
            let shift = magnitude.ilog2();
            let bias = self.dag.binary_imm(Op::SRL, if shift == 1 { x } else { sign }, (bits - shift).into());
            let biased = self.dag.binary(Op::ADD, x, bias);
            self.dag.binary_imm(Op::SRA, biased, shift.into())
        } else {
            let (factor, shift) = magic(magnitude, bits, bits - 1);
            let floor = if factor >> (bits - 1) == 0 {
                self.high_product(x, factor as u64, shift, true)
            } else {
                // Read as a signed number, the factor is short by `2^bits`.
                let high = self.high_product(x, factor as u64 & low_bits(bits), 0, true);
                let whole = self.dag.binary(Op::ADD, high, x);
                self.dag.binary_imm(Op::SRA, whole, shift.into())
            };
            self.dag.binary(Op::SUB, floor, sign)
        };
        if divisor < 0 { self.dag.neg(quotient) } else { quotient }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factor_divides_every_ten_bit_number() {
        for divisor in (3..512u64).filter(|divisor| !divisor.is_power_of_two()) {
            let (factor, shift) = magic(divisor, 10, 10);
            assert!(factor < 1 << 11);
            assert!((0..1024u128).all(|x| (x * factor) >> (10 + shift) == x / u128::from(divisor)), "{divisor}");
            let (factor, shift) = magic(divisor, 10, 9);
            let quotient = |x: i128| ((x * factor as i128) >> (10 + shift)) + i128::from(x < 0);
            assert!(factor < 1 << 10 && (-512..512).all(|x| quotient(x) == x / i128::from(divisor)), "{divisor}");
        }
    }

    #[test]
    fn known_factors_are_found() {
        assert_eq!(magic(10, 32, 32), (0xcccc_cccd, 3));
        assert_eq!(magic(7, 64, 64), (0x1_2492_4924_9249_2493, 3));
        assert_eq!(inverse(3), 0xaaaa_aaaa_aaaa_aaab);
    }
}
