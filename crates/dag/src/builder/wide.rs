//! Loops for the division and multiplication of very wide integers. No library has these, and in straight-line code
//! they would grow with the square of the width.

use limpid_ir::{Inst, InstData, Intrinsic, Opcode, Scope, Type, Value, limits};
use limpid_target::Error;

use super::{Builder, Result, phis};
use crate::legalize::{Term, Terms};
use crate::prepare::{WIDEST_LIBRARY_DIVISION, needs_loop};
use crate::{Cond, Op, Val, Vt};

/// Refuses a multiplication or division that would take too long to write out.
#[inline]
pub fn check_effort(scope: Scope, inst: Inst, data: &InstData) -> Result<()> {
    // The types that every module starts with are narrow.
    if data.ty > Type::X86_AMX && steps(scope, inst, data) > limits::MAX_ARITHMETIC_STEPS {
        let limit = limits::MAX_ARITHMETIC_STEPS;
        return Err(Error::limit(format!("arithmetic this wide takes more steps than the limit of {limit}")));
    }
    Ok(())
}

/// Roughly how many operations on limbs an instruction becomes, if it multiplies or divides.
fn steps(scope: Scope, inst: Inst, data: &InstData) -> u64 {
    use Intrinsic::*;
    /// What a limb costs in a loop, with the registers that carry it round.
    const LOOP_STEPS: u64 = 32;
    let types = scope.types();
    // A result that is a structure starts with the number.
    let ty = types.member(data.ty, 0).map_or(data.ty, |first| first.0);
    let Some(bits) = types.int_bits(types.scalar(ty)).map(u64::from) else { return 0 };
    let product = |bits: u64| bits.div_ceil(64).pow(2);
    let quotient = |bits: u64| if bits > WIDEST_LIBRARY_DIVISION.into() { bits * bits.div_ceil(64) } else { 1 };
    let each = match data.opcode {
        _ if needs_loop(scope, data) => LOOP_STEPS * bits.div_ceil(64),
        Opcode::Mul => product(bits),
        Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem => quotient(bits),
        Opcode::Call => match scope.call(inst).intrinsic() {
            Some(SMulWithOverflow | UMulWithOverflow | SMulFix | UMulFix | SMulFixSat | UMulFixSat) => {
                product(2 * bits)
            }
            Some(SDivFix | UDivFix | SDivFixSat | UDivFixSat) => quotient(2 * bits),
            Some(Clmul) => bits * bits.div_ceil(64),
            _ => 0,
        },
        _ => 0,
    };
    each.saturating_mul(types.bits(ty) / bits)
}

pub fn lower(cx: &mut Builder, inst: Inst, data: &InstData, [a, b]: [Value; 2]) -> Result<()> {
    let a = cx.value(a)?;
    let b = cx.value(b)?;
    let is_small = cx.dag.op(b) == Op::WIDE_CONSTANT
        && matches!(cx.dag.limbs(b), [low, rest @ ..] if low >> 32 == 0 && rest.iter().all(|&limb| limb == 0));
    let result = match data.opcode {
        Opcode::Mul if is_small => cx.dag.binary(Op::MUL, a, b),
        Opcode::UDiv if is_small => cx.dag.binary(Op::UDIV, a, b),
        Opcode::URem if is_small => cx.dag.binary(Op::UREM, a, b),
        Opcode::Mul => product(cx, a, b)?,
        opcode => {
            let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
            division(cx, a, b, is_signed, matches!(opcode, Opcode::SDiv | Opcode::UDiv))?
        }
    };
    cx.define(inst, result);
    Ok(())
}

/// Adds up the product with one limb of `b` at a time.
fn product(cx: &mut Builder, a: Val, b: Val) -> Result<Val> {
    let vt = cx.dag.vt(a);
    let zero = cx.dag.zero(vt);
    let limbs = cx.dag.constant(Vt::I32, vt.bits().div_ceil(64).into());
    let [total, ..] =
        build_loop(cx, limbs, [zero, a, b], |[total, a, b]| [total + a * b.low(64).zext(vt.bits()), a << 64, b >> 64])?;
    Ok(total)
}

/// Finds one bit of the quotient at a time, from the dividend's highest set bit down.
fn division(cx: &mut Builder, a: Val, b: Val, is_signed: bool, wants_quotient: bool) -> Result<Val> {
    let bits = cx.dag.vt(a).bits();
    let terms = Terms::new(&mut *cx.dag);
    let a = terms.of(a);
    let b = terms.of(b);
    let signs = if wants_quotient { a ^ b } else { a };
    let is_negative = signs.compare_imm(Cond::Lt, 0);
    let [a, b] = [a, b].map(|x| if is_signed { x.unary(Op::ABS) } else { x });
    let zeros = (a | 1).unary(Op::CTLZ_ZERO_UNDEF).low(32);
    let steps = (zeros.constant(bits.into()) - zeros).val;
    let start = [a.shift(Op::SHL, zeros), a.constant(0), b, is_negative].map(|term| term.val);
    let [quotient, remainder, _, is_negative] = build_loop(cx, steps, start, |[digits, remainder, divisor, sign]| {
        let remainder = (remainder << 1) | (digits >> (bits - 1));
        let fits = remainder.compare(Cond::Uge, divisor);
        [(digits << 1) | fits.zext(bits), fits.select(remainder - divisor, remainder), divisor, sign]
    })?;
    let magnitude = if wants_quotient { quotient } else { remainder };
    let negated = cx.dag.neg(magnitude);
    Ok(if is_signed { cx.dag.select(is_negative, negated, magnitude) } else { magnitude })
}

/// Applies `step` to `start` `count` times, which is at least once, and gives the outcome in a new block.
fn build_loop<const N: usize>(
    cx: &mut Builder,
    count: Val,
    start: [Val; N],
    step: impl Fn([Term; N]) -> [Term; N],
) -> Result<[Val; N]> {
    let start: Vec<_> = start.into_iter().chain([count]).map(|value| (cx.dag.vt(value), cx.export(value))).collect();
    let before = cx.mblock;
    let body = cx.new_block();
    let done = cx.new_block();
    cx.jump(body)?;

    cx.start_block(body);
    let mut values = Vec::new();
    let mut results = Vec::new();
    for &(vt, initial) in &start {
        let current = cx.new_registers(vt);
        let next = cx.new_registers(vt);
        phis::join_values(cx, current, vt, [(initial, before), (next, body)]);
        values.push(cx.read_registers(current, vt, 0));
        results.push(next);
    }
    let terms = Terms::new(&mut *cx.dag);
    let left = terms.of(values[N]) - 1;
    let is_unfinished = left.compare_imm(Cond::Ne, 0).val;
    let stepped = step(std::array::from_fn(|index| terms.of(values[index])));
    let stepped: Vec<Val> = stepped.into_iter().chain([left]).map(|term| term.val).collect();
    for (&next, value) in results.iter().zip(stepped) {
        cx.write_registers(next, value);
    }
    cx.branch(is_unfinished, [body, done], [31, 1])?;

    cx.start_block(done);
    Ok(std::array::from_fn(|index| cx.read_registers(results[index], start[index].0, 0)))
}
