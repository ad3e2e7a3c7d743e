//! The casts that involve floats, pointers or vectors. Rules have those between integers.

use limpid_ir::{ConstExpr, Constant, InstFlags, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{Int, Real, lane_count, pointers};
use crate::body::Body;

pub(super) fn simplify(body: &mut Body<'_>, opcode: Opcode, value: Value, ty: Type) -> Option<Value> {
    use Opcode::*;
    let from = body.ty(value);
    if from == ty {
        return Some(value);
    }
    if let Some(source) = undone(body, opcode, value).filter(|&source| body.ty(source) == ty) {
        return Some(source);
    }
    match (opcode, body.constant(value)?) {
        (_, Constant::Poison) => Some(body.poison(ty)),
        (BitCast | IntToPtr, Constant::Undef) if body.types().bits(from) == body.types().bits(ty) => {
            Some(body.undef(ty))
        }
        (AddrSpaceCast, _) => None,
        _ if ty == Type::X86_AMX => None,
        _ if body.is_zero(value) || body.is_undef_or_poison(value) => Some(body.zero(ty)),
        (BitCast, _) => bitcast(body, value, ty),
        (PtrToInt | PtrToAddr, _) if from == Type::PTR => {
            Some(pointers::absolute_address(body, value)?.to_value(body, ty))
        }
        (IntToPtr, Constant::Int(address)) if ty == Type::PTR => {
            let operands = &[body.int(Type::I64, address).to_const()];
            let expr = ConstExpr { opcode, flags: InstFlags::empty(), detail: 0, source_type: Type::VOID, operands };
            Some(body.intern(ty, Constant::Expr(expr)))
        }
        (FPExt | FPTrunc, _) => Real::of(body, value)?.to_value(body, ty),
        (UIToFP | SIToFP, _) => super::floats::from_int(body, Int::of(body, value)?, opcode == SIToFP, ty),
        (FPToUI | FPToSI, _) => {
            let bits = body.lane_bits(ty).filter(|&bits| bits <= 128)?;
            Some(match Real::of(body, value)?.to_int(bits, opcode == FPToSI) {
                Ok(int) => int.to_value(body, ty),
                Err(_) => body.poison(ty),
            })
        }
        _ => None,
    }
}

/// The operand of `value`, if that is a cast which `opcode` takes back when it leads to the operand's type.
fn undone(body: &Body<'_>, opcode: Opcode, value: Value) -> Option<Value> {
    use Opcode::*;
    let (inner, source) = match (value.as_inst(), body.constant(value)) {
        (Some(inst), _) if body[inst].opcode.is_cast() => (body[inst].opcode, body.operand(inst, 0)),
        (_, Some(Constant::Expr(expr))) => (expr.opcode, expr.operands[0].into()),
        _ => return None,
    };
    let is_undone = match (inner, opcode) {
        (BitCast, BitCast) | (FPExt, FPTrunc) => true,
        (PtrToInt, IntToPtr) => body.ty(value) == Type::I64 && body.ty(source) == Type::PTR,
        (IntToPtr, PtrToInt | PtrToAddr) => body.ty(value) == Type::PTR && body.ty(source) == Type::I64,
        _ => false,
    };
    is_undone.then_some(source)
}

/// Between scalars and vectors whose lanes have at most 128 bits. A lane that is undef counts as zero.
fn bitcast(body: &mut Body<'_>, value: Value, ty: Type) -> Option<Value> {
    let types = body.types();
    let (from, to) = (types.scalar(body.ty(value)), types.scalar(ty));
    let (from_bits, to_bits) = (types.bits(from) as u32, types.bits(to) as u32);
    let lanes_of = |ty| if types.is_vector(ty) { lane_count(body, ty) } else { Some(1) };
    let (from_lanes, to_lanes) = (lanes_of(body.ty(value))?, lanes_of(ty)?);
    if from_bits > 128 || to_bits > 128 || from == Type::PPC_FP128 || to == Type::PPC_FP128 {
        return None;
    }
    let number = |lane: u32| {
        let lane = if from == body.ty(value) { value } else { body.member(value, lane.into())? };
        body.as_wide_int(lane).or(body.as_float(lane)).or(body.is_undef_or_poison(lane).then_some(0))
    };
    let numbers: SmallVec<[u128; 16]> = (0..from_lanes).map(number).collect::<Option<_>>()?;
    let lane = |lane: u32| {
        let start = lane * to_bits;
        let part = |source: u32| match (source * from_bits).checked_sub(start) {
            Some(distance) => numbers[source as usize] << distance,
            None => numbers[source as usize] >> (start - source * from_bits),
        };
        let joined = (start / from_bits..=(start + to_bits - 1) / from_bits).map(part).fold(0, |all, part| all | part);
        let bits = Int::new(to_bits, joined);
        if types.float_kind(to).is_some() { body.float(to, bits.get()) } else { bits.to_value(body, to) }
    };
    let lanes: SmallVec<[Value; 16]> = (0..to_lanes).map(lane).collect();
    Some(if to == ty { lanes[0] } else { body.aggregate(ty, &lanes) })
}
