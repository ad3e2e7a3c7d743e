//! Integer arithmetic: minima, saturation, overflow, wide products, division and fixed point.

use super::{Has, Rewrite, Term, extension};
use crate::{Cond, Op, Vt};

/// The largest signed value where `sign` is zero, and the smallest where it is all ones.
fn signed_limit(sign: Term) -> Term {
    sign ^ sign.ones(0..sign.bits() - 1)
}

pub(super) fn single<'t>(rewrite: Rewrite<'t>, has: Has) -> Option<Term<'t>> {
    let Rewrite { node, a, b, c, .. } = rewrite;
    let op = node.op;
    let vt = node.vt;
    let bits = node.vt.element_bits();
    let boolean = if vt.is_vector() { vt } else { a.dag(|dag| dag.bool_type) };
    Some(match op {
        Op::SMIN => a.compare(Cond::Lt, b).select(a, b),
        Op::SMAX => a.compare(Cond::Gt, b).select(a, b),
        Op::UMIN if has(Op::USUBSAT) => a - a.binary(Op::USUBSAT, b),
        Op::UMAX if has(Op::USUBSAT) => b + a.binary(Op::USUBSAT, b),
        Op::UMIN => a.compare(Cond::Ult, b).select(a, b),
        Op::UMAX => a.compare(Cond::Ugt, b).select(a, b),
        Op::ABS if has(Op::SMAX) => a.binary(Op::SMAX, -a),
        Op::ABS if has(Op::UMIN) => a.binary(Op::UMIN, -a),
        Op::ABS => (a ^ a.sign()) - a.sign(),
        Op::ABDU if has(Op::USUBSAT) => a.binary(Op::USUBSAT, b) | b.binary(Op::USUBSAT, a),
        Op::ABDU => a.compare(Cond::Ugt, b).select(a - b, b - a),
        Op::ABDS => a.compare(Cond::Gt, b).select(a - b, b - a),
        Op::AVGFLOORU => (a & b) + ((a ^ b) >> 1),
        Op::AVGFLOORS => (a & b) + (a ^ b).sra(1),
        Op::AVGCEILU => (a | b) - ((a ^ b) >> 1),
        Op::AVGCEILS => (a | b) - (a ^ b).sra(1),
        Op::UADDSAT if has(Op::UMIN) => a.binary(Op::UMIN, !b) + b,
        Op::USUBSAT if has(Op::UMAX) => a.binary(Op::UMAX, b) - b,
        Op::UADDSAT | Op::USUBSAT => {
            let (result, overflow) = a.pair(if op == Op::UADDSAT { Op::UADDO } else { Op::USUBO }, boolean, b);
            match (op, vt.is_vector()) {
                (Op::UADDSAT, true) => result | overflow,
                (Op::UADDSAT, false) => overflow.select(a.ones(0..bits), result),
                (_, true) => result & !overflow,
                (_, false) => overflow.select(a.constant(0), result),
            }
        }
        Op::SADDSAT | Op::SSUBSAT => {
            let (result, overflow) = a.pair(if op == Op::SADDSAT { Op::SADDO } else { Op::SSUBO }, boolean, b);
            overflow.select(signed_limit(a.sign()), result)
        }
        Op::SSHLSAT | Op::USHLSAT => {
            let (back, limit) =
                if op == Op::SSHLSAT { (Op::SRA, signed_limit(a.sign())) } else { (Op::SRL, a.ones(0..bits)) };
            let shifted = a.shift(Op::SHL, b);
            shifted.shift(back, b).compare(Cond::Eq, a).select(shifted, limit)
        }
        Op::SCMP | Op::UCMP => {
            let greater = if op == Op::SCMP { Cond::Gt } else { Cond::Ugt };
            let above = a.compare(greater, b);
            let below = a.compare(greater.swapped(), b);
            (if vt.is_vector() { below.boolean_as(vt) - above.boolean_as(vt) } else { above - below }).sext(bits)
        }
        Op::SETCCCARRY => {
            let with_borrow = Cond::from_bits(node.cond() as u8 ^ 1);
            c.select(a.compare(with_borrow, b), a.compare(node.cond(), b)).boolean_as(vt)
        }
        Op::MULHS | Op::MULHU => high_product(rewrite, has)?,
        Op::SDIV | Op::UDIV | Op::SREM | Op::UREM => {
            let is_signed = matches!(op, Op::SDIV | Op::SREM);
            let (both, divide) = if is_signed { (Op::SDIVREM, Op::SDIV) } else { (Op::UDIVREM, Op::UDIV) };
            match op == divide {
                true if has(both) => a.pair(both, vt, b).0,
                false if has(both) => a.pair(both, vt, b).1,
                false if has(divide) => a - a.binary(divide, b) * b,
                _ if bits > 128 && !vt.is_vector() => long_division(a, b, is_signed, op == divide),
                _ => return None,
            }
        }
        _ if (Op::SMULFIX..=Op::UDIVFIXSAT).contains(&op) && !vt.is_vector() => fixed_point(rewrite),
        Op::SIGN_EXTEND_INREG => {
            let spare = bits - node.inner_type().bits();
            (a << spare).sra(spare)
        }
        Op::BUILD_PAIR => a.zext(bits) | (b.low(bits) << (bits / 2)),
        Op::EXTRACT_ELEMENT => (a >> (node.data as u32 * bits)).low(bits),
        _ => return None,
    })
}

fn high_product<'t>(Rewrite { node, a, b, .. }: Rewrite<'t>, has: Has) -> Option<Term<'t>> {
    let is_signed = node.op == Op::MULHS;
    let bits = a.bits();
    let both = if is_signed { Op::SMUL_LOHI } else { Op::UMUL_LOHI };
    Some(match bits {
        _ if has(both) => a.pair(both, node.vt, b).1,
        64.. if node.vt.is_vector() => return None,
        64.. if is_signed => a.binary(Op::MULHU, b) - (a.sign() & b) - (b.sign() & a),
        64 => {
            let [a_low, a_high, b_low, b_high] = [a & 0xffff_ffff, a >> 32, b & 0xffff_ffff, b >> 32];
            let middle = a_high * b_low + ((a_low * b_low) >> 32);
            a_high * b_high + (middle >> 32) + ((a_low * b_high + (middle & 0xffff_ffff)) >> 32)
        }
        _ => ((a.resize(extension(is_signed), bits * 2) * b.resize(extension(is_signed), bits * 2)) >> bits).low(bits),
    })
}

/// Division of integers wider than any library's, in straight-line code. That is linear in the width for a small
/// constant divisor, and quadratic otherwise; the builder has made loops of the scalar divisions that the IR spells out.
fn long_division<'t>(a: Term<'t>, b: Term<'t>, is_signed: bool, wants_quotient: bool) -> Term<'t> {
    if is_signed {
        let op = if wants_quotient { Op::UDIV } else { Op::UREM };
        let sign = if wants_quotient { (a ^ b).sign() } else { a.sign() };
        return (a.unary(Op::ABS).binary(op, b.unary(Op::ABS)) ^ sign) - sign;
    }
    let mut quotient = a;
    let mut remainder = a.constant(0);
    for _ in 0..a.bits() {
        remainder = (remainder << 1) | (quotient >> (a.bits() - 1));
        let fits = remainder.compare(Cond::Uge, b);
        remainder = fits.select(remainder - b, remainder);
        quotient = (quotient << 1) | fits.zext(a.bits());
    }
    if wants_quotient { quotient } else { remainder }
}

/// Computes exactly in twice the width, rounding toward negative infinity.
fn fixed_point(Rewrite { node, a, b, .. }: Rewrite) -> Term {
    let op = node.op;
    let bits = a.bits();
    let scale = node.data as u32;
    let is_signed = matches!(op, Op::SMULFIX | Op::SMULFIXSAT | Op::SDIVFIX | Op::SDIVFIXSAT);
    let [x, y] = [a, b].map(|operand| operand.resize(extension(is_signed), bits * 2));
    let exact = match op {
        Op::SMULFIX | Op::SMULFIXSAT => (x * y).sra(scale),
        Op::UMULFIX | Op::UMULFIXSAT => (x * y) >> scale,
        Op::UDIVFIX | Op::UDIVFIXSAT => (x << scale).binary(Op::UDIV, y),
        _ => {
            let quotient = (x << scale).binary(Op::SDIV, y);
            let rounded_up = (quotient * y).compare(Cond::Ne, x << scale) & (x ^ y).compare_imm(Cond::Lt, 0);
            quotient - rounded_up.zext(bits * 2)
        }
    };
    let result = match op {
        Op::SMULFIXSAT | Op::SDIVFIXSAT => {
            exact.binary(Op::SMIN, x.ones(0..bits - 1)).binary(Op::SMAX, x.ones(bits - 1..bits * 2))
        }
        Op::UMULFIXSAT | Op::UDIVFIXSAT => exact.binary(Op::UMIN, x.ones(0..bits)),
        _ => exact,
    };
    result.low(bits)
}

/// The unsigned product of two `i128` and whether it overflows, in three multiplications.
fn checked_double_product<'t>(a: Term<'t>, b: Term<'t>) -> (Term<'t>, Term<'t>) {
    let boolean = a.dag(|dag| dag.bool_type);
    let [a_low, a_high, b_low, b_high] = [a, a >> 64, b, b >> 64].map(|half| half.low(64));
    let both_large = a_high.compare_imm(Cond::Ne, 0) & b_high.compare_imm(Cond::Ne, 0);
    let first = a_high.pair(Op::UMULO, boolean, b_low);
    let second = b_high.pair(Op::UMULO, boolean, a_low);
    let (low, carried) = a_low.pair(Op::UMUL_LOHI, Vt::I64, b_low);
    let (high, carry) = carried.pair(Op::UADDO, boolean, first.0 + second.0);
    (low.node(Op::BUILD_PAIR, Vt::I128, &[high]), both_large | first.1 | second.1 | carry)
}

/// Operations with two results.
pub(super) fn pair<'t>(rewrite: Rewrite<'t>, has: Has) -> Option<(Term<'t>, Term<'t>)> {
    let Rewrite { node, second, a, b, c, .. } = rewrite;
    let is_negative = |x: Term<'t>| x.compare_imm(Cond::Lt, 0);
    let (result, flag) = match node.op {
        Op::SMUL_LOHI => return Some((a * b, a.binary(Op::MULHS, b))),
        Op::UMUL_LOHI => return Some((a * b, a.binary(Op::MULHU, b))),
        Op::SDIVREM | Op::UDIVREM if !has(node.op) => {
            let quotient = a.binary(if node.op == Op::SDIVREM { Op::SDIV } else { Op::UDIV }, b);
            return Some((quotient, a - quotient * b));
        }
        Op::UADDO => (a + b, (a + b).compare(Cond::Ult, a)),
        Op::USUBO => (a - b, a.compare(Cond::Ult, b)),
        Op::SADDO => (a + b, is_negative(((a + b) ^ a) & ((a + b) ^ b))),
        Op::SSUBO => (a - b, is_negative(((a - b) ^ a) & (a ^ b))),
        Op::UMULO if a.vt() == Vt::I128 => checked_double_product(a, b),
        Op::SMULO if a.vt() == Vt::I128 => {
            let (magnitude, overflow) = checked_double_product(a.unary(Op::ABS), b.unary(Op::ABS));
            let sign = (a ^ b).sign();
            ((magnitude ^ sign) - sign, overflow | magnitude.compare(Cond::Ugt, signed_limit(sign)))
        }
        Op::UMULO => (a * b, a.binary(Op::MULHU, b).compare_imm(Cond::Ne, 0)),
        Op::SMULO => (a * b, a.binary(Op::MULHS, b).compare(Cond::Ne, (a * b).sign())),
        Op::UADDO_CARRY | Op::SADDO_CARRY => {
            let sum = a + b + c.zext(a.bits());
            let flag = if node.op == Op::UADDO_CARRY { (a & b) | ((a | b) & !sum) } else { (sum ^ a) & (sum ^ b) };
            (sum, is_negative(flag))
        }
        Op::USUBO_CARRY | Op::SSUBO_CARRY => {
            let difference = a - b - c.zext(a.bits());
            let flag = match node.op {
                Op::USUBO_CARRY => (!a & b) | ((!a | b) & difference),
                _ => (difference ^ a) & (a ^ b),
            };
            (difference, is_negative(flag))
        }
        Op::SHL_PARTS | Op::SRL_PARTS | Op::SRA_PARTS => {
            let op = [Op::SHL, Op::SRA, Op::SRL][node.op.index() - Op::SHL_PARTS.index()];
            let whole = (a.zext(a.bits() * 2) | (b.low(a.bits() * 2) << a.bits())).shift(op, c);
            return Some((whole.low(a.bits()), (whole >> a.bits()).low(a.bits())));
        }
        _ => return None,
    };
    Some((result, flag.boolean_as(second)))
}
