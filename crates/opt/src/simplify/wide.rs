//! Folds the operations on scalar integers of more than 128 bits.

use limpid_ir::{Constant, Type, Value};
use num_bigint::BigInt;

use super::{Op, View, holds};
use crate::body::Body;

/// Anything wider takes too long to multiply.
const WIDEST: u32 = 4096;

/// A constant as an unsigned and as a signed number.
fn numbers(body: &Body<'_>, value: Value) -> Option<(BigInt, BigInt)> {
    let bits = body.int_bits(body.ty(value)).filter(|&bits| bits <= WIDEST)?;
    let unsigned = match body.constant(value)? {
        Constant::Int(word) => BigInt::from(word),
        Constant::WideInt(words) => words.iter().rev().fold(BigInt::ZERO, |high, &word| (high << 64u32) + word),
        _ => return None,
    };
    let signed = &unsigned - (BigInt::from(unsigned.bit((bits - 1).into())) << bits);
    Some((unsigned, signed))
}

#[inline]
pub(super) fn fold(body: &mut Body<'_>, view: &View, ty: Type) -> Option<Value> {
    let are_constants = view.present_operands().iter().all(|operand| operand.as_const().is_some());
    are_constants.then(|| fold_constants(body, view, ty))?
}

#[cold]
fn fold_constants(body: &mut Body<'_>, view: &View, ty: Type) -> Option<Value> {
    let bits = body.int_bits(ty).filter(|&bits| bits <= WIDEST)?;
    let (left, signed_left) = numbers(body, view.operands[0])?;
    let (right, signed_right) = numbers(body, *view.present_operands().last()?)?;
    let count = u32::try_from(&right).ok().filter(|&count| count < bits);
    let result = match view.op {
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem if right == BigInt::ZERO => return Some(body.poison(ty)),
        Op::Shl | Op::LShr | Op::AShr if count.is_none() => return Some(body.poison(ty)),
        Op::Add => left + right,
        Op::Sub => left - right,
        Op::Mul => left * right,
        Op::UDiv => left / right,
        Op::URem => left % right,
        Op::SDiv => signed_left / signed_right,
        Op::SRem => signed_left % signed_right,
        Op::Shl => left << count?,
        Op::LShr => left >> count?,
        Op::AShr => signed_left >> count?,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Trunc | Op::ZExt => left,
        Op::SExt => signed_left,
        Op::UMin => left.min(right),
        Op::UMax => left.max(right),
        Op::SMin => signed_left.min(signed_right),
        Op::SMax => signed_left.max(signed_right),
        op => {
            let predicate = op.predicate()?;
            holds(predicate, if predicate.is_signed() { signed_left.cmp(&signed_right) } else { left.cmp(&right) })
                .into()
        }
    };
    let (_, mut words) = (result & ((BigInt::from(1) << bits) - 1u32)).to_u64_digits();
    words.resize(bits.div_ceil(64) as usize, 0);
    Some(body.intern(ty, if bits <= 64 { Constant::Int(words[0]) } else { Constant::WideInt(&words) }))
}
