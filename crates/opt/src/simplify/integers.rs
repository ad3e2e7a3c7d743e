//! Folds the operations that rules know, on constants of at most 128 bits and on undef and poison. A broken `nsw`,
//! `nuw` or `exact` gives the wrapped result, which refines poison.

use limpid_ir::{Type, Value};

use super::{Int, Op, View, holds, wide};
use crate::body::Body;

#[inline]
pub(super) fn simplify(body: &mut Body<'_>, view: &View, ty: Type) -> Option<Value> {
    let [first, second, _] = view.operands;
    if first.as_inst().is_none() {
        return with_constant_first(body, view, ty);
    }
    match body.as_int(second) {
        Some(0) if matches!(view.op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem) => Some(body.poison(ty)),
        Some(count) if matches!(view.op, Op::Shl | Op::LShr | Op::AShr) && count >= body.int_bits(ty)?.into() => {
            Some(body.poison(ty))
        }
        None if body.is_undef_or_poison(second) => with_undefined(body, view, ty),
        _ => None,
    }
}

fn with_constant_first(body: &mut Body<'_>, view: &View, ty: Type) -> Option<Value> {
    let mut numbers = [Int::zero(1); 3];
    for (number, &operand) in numbers.iter_mut().zip(view.present_operands()) {
        match Int::of(body, operand) {
            Some(int) => *number = int,
            None => return wide::fold(body, view, ty).or_else(|| with_undefined(body, view, ty)),
        }
    }
    let Some(bits) = body.lane_bits(ty).filter(|&bits| bits <= 128) else { return wide::fold(body, view, ty) };
    Some(match evaluate(view.op, numbers, bits) {
        Some(result) => result.to_value(body, ty),
        None => body.poison(ty),
    })
}

/// Takes undef to be whichever number makes the result simplest.
fn with_undefined(body: &mut Body<'_>, view: &View, ty: Type) -> Option<Value> {
    let operands = view.present_operands();
    let place = operands.iter().rposition(|&operand| body.is_undef_or_poison(operand))?;
    if operands.iter().any(|&operand| body.is_poison(operand)) {
        return Some(body.poison(ty));
    }
    Some(match view.op {
        Op::Add | Op::Sub | Op::Xor | Op::Trunc => body.undef(ty),
        Op::Or | Op::UAddSat | Op::SAddSat => body.signed_int(ty, -1),
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::Shl | Op::LShr | Op::AShr if place == 1 => body.poison(ty),
        Op::SMax | Op::SMin | Op::UMax | Op::UMin => operands[1 - place],
        Op::Fshl | Op::Fshr => return None,
        op => body.int(ty, op.predicate().is_some_and(|it| holds(it, std::cmp::Ordering::Equal)).into()),
    })
}

/// The result, of `bits` bits, of an operation without flags; `None` if it is poison or undefined.
pub fn evaluate(op: Op, [left, right, third]: [Int; 3], bits: u32) -> Option<Int> {
    let signed_limit = |is_low| if is_low { Int::smin(bits) } else { Int::smax(bits) };
    let result = match op {
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem if right.is_zero() => return None,
        Op::SDiv | Op::SRem if left.is_smin() && right.is_ones() => return None,
        Op::Shl | Op::LShr | Op::AShr if right >= bits => return None,
        Op::Add => left + right,
        Op::Sub => left - right,
        Op::Mul => left * right,
        Op::UDiv => left / right,
        Op::URem => left % right,
        Op::SDiv => left.sdiv(right),
        Op::SRem => left.srem(right),
        Op::Shl => left << right,
        Op::LShr => left >> right,
        Op::AShr => left.ashr(right),
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Trunc | Op::ZExt | Op::ZFit => left,
        Op::SExt | Op::SFit => left.sfit(bits),
        Op::SMax => std::cmp::max_by_key(left, right, |int| int.signed()),
        Op::SMin => std::cmp::min_by_key(left, right, |int| int.signed()),
        Op::UMax => left.max(right),
        Op::UMin => left.min(right),
        Op::Abs if left.is_negative() => -left,
        Op::Abs => left,
        Op::Ctlz => left.leading_zeros().into(),
        Op::Cttz => left.trailing_zeros().into(),
        Op::Ctpop => left.get().count_ones().into(),
        Op::Fshl => left << (third % bits) | right >> (bits - (third % bits).count()),
        Op::Fshr => left << (bits - (third % bits).count()) | right >> (third % bits),
        Op::SCmp => Int::from_signed(bits, left.signed().cmp(&right.signed()) as i128),
        Op::UCmp => Int::from_signed(bits, left.cmp(&right) as i128),
        Op::UAddSat if left.uadd_wraps(right) => Int::ones(bits),
        Op::SAddSat if left.sadd_wraps(right) => signed_limit(left.is_negative()),
        Op::UAddSat | Op::SAddSat => left + right,
        Op::USubSat => left - left.min(right),
        Op::SSubSat if left.ssub_wraps(right) => signed_limit(left.is_negative()),
        Op::SSubSat => left - right,
        _ => left.compare(op.predicate().expect("what is left are compares"), right).into(),
    };
    Some(result.zfit(bits))
}
