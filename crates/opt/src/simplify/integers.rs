//! Operations on scalar integers of at most 128 bits. A broken `nsw`, `nuw` or `exact` gives the wrapped result, which
//! refines poison.

use limpid_ir::{InstData, IntPredicate, Opcode, Value};

use crate::body::Body;

pub(super) fn simplify(body: &mut Body<'_>, data: &InstData, operands: &[Value]) -> Option<Value> {
    let bits = body.int_bits(body.ty(operands[0])).filter(|&bits| bits <= 128)?;
    let signed = |value: u128| (value << (128 - bits)) as i128 >> (128 - bits);
    let (left, right) = (body.as_wide_int(operands[0]), operands.get(1).and_then(|&right| body.as_wide_int(right)));
    let result = match (data.opcode, left, right) {
        (Opcode::Trunc | Opcode::ZExt, Some(value), _) => value,
        (Opcode::SExt, Some(value), _) if body.int_bits(data.ty)? <= 128 => signed(value) as u128,
        (Opcode::ICmp, Some(left), Some(right)) => {
            use IntPredicate::*;
            let predicate = data.int_predicate();
            let order = if predicate.is_signed() { signed(left).cmp(&signed(right)) } else { left.cmp(&right) };
            u128::from(match predicate {
                Eq => order.is_eq(),
                Ne => order.is_ne(),
                Ugt | Sgt => order.is_gt(),
                Uge | Sge => order.is_ge(),
                Ult | Slt => order.is_lt(),
                Ule | Sle => order.is_le(),
            })
        }
        (
            Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Xor | Opcode::Shl | Opcode::LShr | Opcode::AShr,
            _,
            Some(0),
        ) => {
            return Some(operands[0]);
        }
        (opcode, Some(left), Some(right)) => match opcode {
            Opcode::Add => left.wrapping_add(right),
            Opcode::Sub => left.wrapping_sub(right),
            Opcode::Mul => left.wrapping_mul(right),
            Opcode::UDiv => left.checked_div(right)?,
            Opcode::URem => left.checked_rem(right)?,
            Opcode::SDiv => signed(left).checked_div(signed(right))? as u128,
            Opcode::SRem => signed(left).checked_rem(signed(right))? as u128,
            Opcode::Shl | Opcode::LShr | Opcode::AShr if right >= bits.into() => return Some(body.poison(data.ty)),
            Opcode::Shl => left << right,
            Opcode::LShr => left >> right,
            Opcode::AShr => (signed(left) >> right) as u128,
            Opcode::And => left & right,
            Opcode::Or => left | right,
            Opcode::Xor => left ^ right,
            _ => return None,
        },
        _ => return None,
    };
    Some(body.wide_int(data.ty, result))
}
