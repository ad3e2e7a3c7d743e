//! Rotating, counting, reversing and choosing bits. Counts and reversals expect elements of 8, 16, 32 or 64 bits.

use super::{Has, Rewrite, Term};
use crate::{Cond, Op, Vt};

/// The constant with `byte` in each byte.
fn bytes(like: Term, byte: u8) -> Term {
    like.constant(u64::from_le_bytes([byte; 8]))
}

pub(super) fn single<'t>(Rewrite { node, a, b, c, .. }: Rewrite<'t>, has: Has) -> Option<Term<'t>> {
    let op = node.op;
    let vt = node.vt;
    let bits = node.vt.element_bits();
    let or_width = |count: Term<'t>| a.compare_imm(Cond::Eq, 0).select(a.constant(bits.into()), count);
    Some(match op {
        Op::ROTL if has(Op::ROTR) => a.binary(Op::ROTR, -b & u64::from(bits - 1)),
        Op::ROTR if has(Op::ROTL) => a.binary(Op::ROTL, -b & u64::from(bits - 1)),
        Op::ROTL | Op::ROTR => funnel(a, a, b, op == Op::ROTL),
        Op::FSHL if a.val == b.val && has(Op::ROTL) => a.shift(Op::ROTL, c),
        Op::FSHR if a.val == b.val && has(Op::ROTR) => a.shift(Op::ROTR, c),
        Op::FSHL | Op::FSHR => funnel(a, b, c, op == Op::FSHL),
        Op::CTPOP => population(a),
        Op::PARITY if has(Op::CTPOP) => a.unary(Op::CTPOP) & 1,
        Op::PARITY => (0..bits.ilog2()).fold(a, |x, step| x ^ (x >> (1 << step))) & 1,
        Op::CTLZ if has(Op::CTLZ_ZERO_UNDEF) => or_width(a.unary(Op::CTLZ_ZERO_UNDEF)),
        Op::CTTZ if has(Op::CTTZ_ZERO_UNDEF) => or_width(a.unary(Op::CTTZ_ZERO_UNDEF)),
        Op::CTLZ_ZERO_UNDEF if has(Op::CTLZ) => a.unary(Op::CTLZ),
        Op::CTTZ_ZERO_UNDEF if has(Op::CTTZ) => a.unary(Op::CTTZ),
        Op::CTLZ | Op::CTLZ_ZERO_UNDEF => {
            (!(0..bits.ilog2()).fold(a, |x, step| x | (x >> (1 << step)))).unary(Op::CTPOP)
        }
        Op::CTTZ | Op::CTTZ_ZERO_UNDEF if has(Op::BITREVERSE) && has(Op::CTLZ) => {
            a.unary(Op::BITREVERSE).unary(Op::CTLZ)
        }
        Op::CTTZ | Op::CTTZ_ZERO_UNDEF => (!a & (a - 1)).unary(Op::CTPOP),
        Op::BSWAP if bits == 16 => a.binary_imm(Op::ROTL, 8),
        Op::BSWAP if vt.is_vector() => {
            let all = a.cast(Vt::I8.vector(vt.bytes()));
            all.shuffle(all, |byte| byte ^ (bits as i32 / 8 - 1)).cast(vt)
        }
        Op::BSWAP => (3..bits.ilog2()).fold(a, swap_neighbours),
        Op::BITREVERSE => (0..3).fold(if bits > 8 { a.unary(Op::BSWAP) } else { a }, swap_neighbours),
        Op::SELECT if vt.is_vector() => (-a.zext(bits)).map(|dag, lane| dag.splat(vt.to_int(), lane)).select(b, c),
        Op::SELECT if vt.is_float() => a.select(b.as_int(), c.as_int()).cast(vt),
        Op::SELECT => c ^ ((b ^ c) & -a.zext(bits)),
        Op::VSELECT => {
            let mask = a.boolean_as(vt.to_int());
            ((mask & b.as_int()) | (!mask & c.as_int())).cast(vt)
        }
        _ => return None,
    })
}

/// Exchanges each group of `1 << step` bits with the one beside it.
fn swap_neighbours(x: Term, step: u32) -> Term {
    let even = u64::MAX / ((1 << (1 << step)) + 1);
    ((x >> (1 << step)) & even) | ((x & even) << (1 << step))
}

fn population(x: Term) -> Term {
    let pairs = x - ((x >> 1) & bytes(x, 0x55));
    let nibbles = (pairs & bytes(x, 0x33)) + ((pairs >> 2) & bytes(x, 0x33));
    let counts = (nibbles + (nibbles >> 4)) & bytes(x, 0x0f);
    let sums = match x.vt().is_vector() {
        true => (3..x.bits().ilog2()).fold(counts, |sums, step| sums + (sums << (1 << step))),
        false => counts * bytes(x, 1),
    };
    sums >> (x.bits() - 8)
}

fn funnel<'t>(high: Term<'t>, low: Term<'t>, amount: Term<'t>, is_left: bool) -> Term<'t> {
    let bits = high.bits();
    let known = amount.as_constant().or_else(|| {
        let remainder = |rest: u128, &limb: &u64| (rest << 64 | u128::from(limb)) % u128::from(bits);
        amount.dag(|dag| {
            (dag.op(amount.val) == Op::WIDE_CONSTANT)
                .then(|| dag.limbs(amount.val).iter().rev().fold(0, remainder) as u64)
        })
    });
    if let Some(by) = known.or((bits == 1).then_some(0)).map(|by| (by % u64::from(bits)) as u32) {
        return match (by, is_left) {
            (0, true) => high,
            (0, false) => low,
            (_, true) => (high << by) | (low >> (bits - by)),
            (_, false) => (high << (bits - by)) | (low >> by),
        };
    }
    let last = u64::from(bits - 1);
    let by = if bits.is_power_of_two() { amount & last } else { amount.binary_imm(Op::UREM, bits.into()) };
    let by = by.zext(by.dag(|dag| dag.shift_type(dag.vt(high.val))).element_bits());
    let rest = if bits.is_power_of_two() { by ^ last } else { by.constant(last) - by };
    // The extra shift by one keeps the other amount below the width.
    match is_left {
        true => high.shift(Op::SHL, by) | (low >> 1).shift(Op::SRL, rest),
        false => (high << 1).shift(Op::SHL, rest) | low.shift(Op::SRL, by),
    }
}
