//! The intrinsics that rules do not know.

use limpid_ir::{Constant, InstData, InstFlags, Intrinsic, Opcode, Value};

use super::{Int, Op, View, floats, integers, vectors};
use crate::body::Body;

pub(super) fn simplify(body: &mut Body<'_>, intrinsic: Intrinsic, data: &InstData, args: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let ty = data.ty;
    match (intrinsic, args) {
        (SsaCopy, &[value]) => Some(value),
        (Expect | ExpectWithProbability, &[value, ..]) => value.as_const().map(|_| value),
        (IsConstant, &[value]) => is_plain_constant(body, value).then(|| body.bool(true)),
        (Ptrmask, &[pointer, mask]) => (body.is_zero(pointer) || Int::of(body, mask)?.is_ones()).then_some(pointer),
        (Bswap | Bitreverse, &[value]) => {
            if let Some(inner) = value.as_inst() {
                return (body.intrinsic(inner) == Some(intrinsic)).then(|| body.operand(inner, 1));
            }
            let int = Int::of(body, value)?;
            let reversed = if intrinsic == Bswap { int.get().swap_bytes() } else { int.get().reverse_bits() };
            Some(body.wide_int(ty, reversed >> (128 - int.bits())))
        }
        (SShlSat | UShlSat, &[value, count]) => {
            let (int, count) = (Int::of(body, value)?, Int::of(body, count).filter(|count| *count < count.bits())?);
            let result = match intrinsic {
                UShlSat if int << count >> count != int => Int::ones(int.bits()),
                SShlSat if (int << count).ashr(count) != int => Int::smax(int.bits()) + int.is_negative(),
                _ => int << count,
            };
            Some(result.to_value(body, ty))
        }
        (_, &[left, right]) if (SAddWithOverflow..=UMulWithOverflow).contains(&intrinsic) => {
            let lane_type = body.ty(left);
            let (left, right) = (Int::of(body, left)?, Int::of(body, right)?);
            let (result, wraps) = match intrinsic {
                SAddWithOverflow => (left + right, left.sadd_wraps(right)),
                UAddWithOverflow => (left + right, left.uadd_wraps(right)),
                SSubWithOverflow => (left - right, left.ssub_wraps(right)),
                USubWithOverflow => (left - right, left < right),
                SMulWithOverflow => (left * right, left.smul_wraps(right)),
                _ => (left * right, left.umul_wraps(right)),
            };
            let members = [result.to_value(body, lane_type), body.int(body.types().member(ty, 1)?.0, wraps.into())];
            Some(body.aggregate(ty, &members))
        }
        (VectorReduceFAdd | VectorReduceFMul, &[start, vector]) => {
            let step = InstData::new(if intrinsic == VectorReduceFAdd { Opcode::FAdd } else { Opcode::FMul }, ty);
            vectors::reduce(body, Some(start), vector, |body, sum, lane| floats::simplify(body, &step, &[sum, lane]))
        }
        (VectorReduceFMax | VectorReduceFMaximum | VectorReduceFMin | VectorReduceFMinimum, &[vector]) => {
            let step = if matches!(intrinsic, VectorReduceFMax | VectorReduceFMaximum) { Maximum } else { Minimum };
            vectors::reduce(body, None, vector, |body, best, lane| floats::intrinsic(body, step, ty, &[best, lane]))
        }
        (_, &[vector]) if (VectorReduceAdd..=VectorReduceUMin).contains(&intrinsic) => {
            let ops = [Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::SMax, Op::SMin, Op::UMax, Op::UMin];
            let (op, flags) = (ops[intrinsic as usize - VectorReduceAdd as usize], InstFlags::empty());
            vectors::reduce(body, None, vector, |body, result, lane| {
                integers::simplify(body, &View { op, flags, operands: [result, lane, View::ABSENT] }, ty)
            })
        }
        (_, [_, ..]) if (Fabs..=FptouiSat).contains(&intrinsic) => floats::intrinsic(body, intrinsic, ty, args),
        _ => None,
    }
}

/// Whether a value is a constant that does not depend on where anything is linked.
fn is_plain_constant(body: &Body<'_>, value: Value) -> bool {
    body.constant(value).is_some_and(|constant| {
        constant.global().is_none()
            && !matches!(constant, Constant::BlockAddress(..))
            && constant.operands().iter().all(|&part| is_plain_constant(body, part.into()))
    })
}
