//! Instructions that only compute a scalar or a vector from their operands.

use limpid_ir::{Constant, FloatPredicate, GepStep, GepWalk, InstData, InstFlags, IntPredicate, Opcode, Type, Value};
use limpid_target::Error;
use smallvec::SmallVec;

use super::{Builder, Result, inductions};
use crate::prepare::Factor;
use crate::{Cond, NodeFlags, Op, Val, Vt};

/// The promises of an instruction, as a node keeps them.
#[inline]
pub fn node_flags(flags: InstFlags) -> NodeFlags {
    const _: () = assert!(InstFlags::NUW.bits() >> 8 == NodeFlags::NUW.bits() as u32);
    const _: () = assert!(InstFlags::NNEG.bits() >> 8 == NodeFlags::NNEG.bits() as u32);
    const _: () = assert!(InstFlags::REASSOC.bits() << 4 == NodeFlags::REASSOC.bits() as u32);
    NodeFlags::from_bits_retain((flags.bits() >> 8 & 0x1f | (flags.bits() & 0xfe) << 4) as u16)
}

fn binary_op(opcode: Opcode) -> Op {
    match opcode {
        Opcode::Add => Op::ADD,
        Opcode::Sub => Op::SUB,
        Opcode::Mul => Op::MUL,
        Opcode::UDiv => Op::UDIV,
        Opcode::SDiv => Op::SDIV,
        Opcode::URem => Op::UREM,
        Opcode::SRem => Op::SREM,
        Opcode::Shl => Op::SHL,
        Opcode::LShr => Op::SRL,
        Opcode::AShr => Op::SRA,
        Opcode::And => Op::AND,
        Opcode::Or => Op::OR,
        Opcode::Xor => Op::XOR,
        Opcode::FAdd => Op::FADD,
        Opcode::FSub => Op::FSUB,
        Opcode::FMul => Op::FMUL,
        Opcode::FDiv => Op::FDIV,
        _ => Op::FREM,
    }
}

fn integer_cond(predicate: IntPredicate) -> Cond {
    use Cond::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Gt, Ge, Lt, Le][predicate as usize]
}

/// The held value of a pure instruction or a constant expression.
pub fn lower(cx: &mut Builder, data: &InstData, operands: &[Value]) -> Result<Val> {
    let flags = node_flags(data.flags);
    match (data.opcode, operands) {
        (Opcode::GetElementPtr, _) => element_pointer(cx, data, operands),
        (Opcode::ICmp, &[a, b]) => {
            let cond = integer_cond(data.int_predicate());
            // A held `true` is 1, but a signed `i1` is -1.
            let is_reversed = cond.is_signed() && cx.scope.ty(a) == Type::I1;
            let a = cx.value(a)?;
            let b = cx.value(b)?;
            let vt = cx.held_vt(data.ty)?;
            Ok(cx.dag.setcc_as(vt, a, b, if is_reversed { cond.swapped() } else { cond }))
        }
        (opcode, &[a, amount]) if opcode.is_binary() => {
            let a = cx.value(a)?;
            let mut b = cx.value(amount)?;
            if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr) {
                b = splat_if_uniform(cx, amount, b);
            }
            Ok(if data.ty == Type::I1 { boolean_binary(cx, opcode, a, b) } else { binary(cx, opcode, a, b, flags) })
        }
        (opcode, &[source]) if opcode.is_cast() => cast(cx, data, source),
        (Opcode::Select, &[condition, a, b]) => {
            let condition = cx.value(condition)?;
            let a = cx.value(a)?;
            let b = cx.value(b)?;
            Ok(match (cx.dag.as_constant(a), cx.dag.as_constant(b)) {
                (_, Some(0)) if data.ty == Type::I1 => cx.dag.binary(Op::AND, condition, a),
                (Some(1), _) if data.ty == Type::I1 => cx.dag.binary(Op::OR, condition, b),
                _ => {
                    let op = if cx.dag.vt(condition).is_vector() { Op::VSELECT } else { Op::SELECT };
                    cx.dag.make(op, cx.dag.vt(a), &[condition, a, b], 0, flags)
                }
            })
        }
        (Opcode::FCmp, &[a, b]) => {
            let a = cx.value(a)?;
            let b = cx.value(b)?;
            float_compare(cx, data.ty, data.float_predicate(), a, b, flags)
        }
        (Opcode::FNeg, &[x]) => {
            let x = cx.value(x)?;
            Ok(cx.dag.make(Op::FNEG, cx.dag.vt(x), &[x], 0, flags))
        }
        (Opcode::Freeze, &[x]) => {
            let x = cx.value(x)?;
            Ok(freeze(cx, x))
        }
        (Opcode::ExtractElement, &[vector, index]) => {
            let vector = cx.value(vector)?;
            let index = lane_index(cx, index)?;
            let lane = cx.dag.node(Op::EXTRACT_VECTOR_ELT, cx.dag.vt(vector).element(), &[vector, index]);
            Ok(cx.hold(lane))
        }
        (Opcode::InsertElement, &[vector, scalar, index]) => {
            let operands = [cx.value(vector)?, cx.exact(scalar)?, lane_index(cx, index)?];
            Ok(cx.dag.node(Op::INSERT_VECTOR_ELT, cx.vt(data.ty)?, &operands))
        }
        (Opcode::ShuffleVector, &[a, b, mask]) => {
            let a = cx.value(a)?;
            let b = cx.value(b)?;
            let constants = cx.scope.constants();
            let lane = |index| constants.int_lane(mask.to_const(), index as usize).map_or(-1, |lane| lane as i32);
            let mask: SmallVec<[i32; 32]> = (0..cx.vt(data.ty)?.lanes()).map(lane).collect();
            Ok(shuffle(cx, a, b, &mask))
        }
        (opcode, _) => Err(Error::unsupported(format!("{} in a constant expression", opcode.spelling()))),
    }
}

/// `value`, which `source` is, as a splat if another block made it one: a shift by one amount is cheaper.
#[inline]
pub fn splat_if_uniform(cx: &mut Builder, source: Value, value: Val) -> Val {
    let vt = cx.dag.vt(value);
    if !vt.is_vector() || !matches!(cx.dag.op(value), Op::COPY_FROM_REG | Op::FROM_REG_PARTS) {
        return value;
    }
    let shuffle = source.as_inst().filter(|&inst| cx.function[inst].opcode == Opcode::ShuffleVector);
    if !shuffle.is_some_and(|shuffle| cx.scope.shuffle_mask(shuffle).all(|lane| lane == Some(0))) {
        return value;
    }
    let first = cx.dag.extract_lane(value, 0);
    cx.dag.splat(vt, first)
}

#[inline]
fn binary(cx: &mut Builder, opcode: Opcode, a: Val, mut b: Val, flags: NodeFlags) -> Val {
    let vt = cx.dag.vt(a);
    if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr) {
        b = cx.dag.zext_or_trunc(b, cx.dag.shift_type(vt));
    }
    cx.dag.make(binary_op(opcode), vt, &[a, b], 0, flags)
}

/// With one bit, the only defined divisor is 1 and the only defined shift is by 0.
fn boolean_binary(cx: &mut Builder, opcode: Opcode, a: Val, b: Val) -> Val {
    match opcode {
        Opcode::And | Opcode::Mul => cx.dag.binary(Op::AND, a, b),
        Opcode::Or => cx.dag.binary(Op::OR, a, b),
        Opcode::Xor | Opcode::Add | Opcode::Sub => cx.dag.binary(Op::XOR, a, b),
        Opcode::URem | Opcode::SRem => cx.dag.zero(cx.dag.bool_type),
        _ => a,
    }
}

fn float_compare(
    cx: &mut Builder,
    ty: Type,
    predicate: FloatPredicate,
    a: Val,
    b: Val,
    flags: NodeFlags,
) -> Result<Val> {
    let vt = cx.held_vt(ty)?;
    Ok(match predicate {
        FloatPredicate::False => cx.dag.zero(vt),
        FloatPredicate::True => cx.dag.constant(vt, 1),
        _ => cx.dag.make(Op::SETCC, vt, &[a, b], predicate as u64, flags),
    })
}

pub fn freeze(cx: &mut Builder, x: Val) -> Val {
    let vt = cx.dag.vt(x);
    cx.machine.has_freeze = true;
    match cx.dag.op(x) {
        Op::UNDEF => cx.dag.zero(vt),
        // No combine reasons through these from what the IR promised, and each is computed once.
        Op::SETCC | Op::COPY_FROM_REG | Op::CALL => x,
        _ => cx.dag.unary(Op::FREEZE, x),
    }
}

fn lane_index(cx: &mut Builder, index: Value) -> Result<Val> {
    let index = cx.value(index)?;
    Ok(cx.dag.zext_or_trunc(index, Vt::I64))
}

fn cast(cx: &mut Builder, data: &InstData, source: Value) -> Result<Val> {
    let x = cx.value(source)?;
    let vt = cx.vt(data.ty)?;
    let from = cx.scope.ty(source);
    let op = match data.opcode {
        Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr if vt == Vt::I1 => return Ok(cx.low_bit(x)),
        Opcode::SExt | Opcode::SIToFP if from == Type::I1 => {
            let wide = cx.dag.zext_or_trunc(x, if vt.is_int() { vt } else { Vt::I32 });
            let negated = cx.dag.neg(wide);
            return Ok(if vt.is_int() { negated } else { cx.dag.node(Op::SINT_TO_FP, vt, &[negated]) });
        }
        Opcode::AddrSpaceCast if cx.types.address_space(cx.types.scalar(from)) == Some(270) => {
            return Ok(cx.dag.sext_or_trunc(x, vt));
        }
        Opcode::ZExt if from != Type::I1 => Op::ZERO_EXTEND,
        Opcode::ZExt | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr | Opcode::AddrSpaceCast => {
            return Ok(cx.dag.zext_or_trunc(x, vt));
        }
        Opcode::BitCast => {
            let x = cx.exact(source)?;
            let cast = cx.dag.bitcast(x, vt);
            return Ok(cx.hold(cast));
        }
        Opcode::Trunc => Op::TRUNCATE,
        Opcode::SExt => Op::SIGN_EXTEND,
        Opcode::FPToUI => Op::FP_TO_UINT,
        Opcode::FPToSI => Op::FP_TO_SINT,
        Opcode::UIToFP if data.flags.contains(InstFlags::NNEG) => Op::SINT_TO_FP,
        Opcode::UIToFP => Op::UINT_TO_FP,
        Opcode::SIToFP => Op::SINT_TO_FP,
        Opcode::FPTrunc => Op::FP_ROUND,
        _ => Op::FP_EXTEND,
    };
    let cast = cx.dag.make(op, vt, &[x], 0, node_flags(data.flags));
    Ok(cx.hold(cast))
}

/// The constant offset is added last, where an address can take it.
fn element_pointer(cx: &mut Builder, data: &InstData, operands: &[Value]) -> Result<Val> {
    let vt = cx.vt(data.ty)?;
    let constants = cx.scope.constants();
    let base = cx.value(operands[0])?;
    let mut address = broadcast(cx, base, vt);
    let mut offset = 0i64;
    let mut is_indexed = false;
    let mut walk = GepWalk::new(constants, data.source_type);
    for &index in &operands[1..] {
        let size = match walk.step(index).ok_or_else(|| Error::invalid("a getelementptr has a bad index"))? {
            GepStep::Field(field) => {
                offset = offset.wrapping_add(field as i64);
                continue;
            }
            GepStep::Scaled(size) => size,
        };
        let count = index.as_const().and_then(|index| match constants.get(index) {
            Constant::Zero => Some(0),
            _ => constants.as_index(index),
        });
        if let Some(count) = count {
            offset = offset.wrapping_add(count.wrapping_mul(size as i64));
            continue;
        }
        if vt == Vt::PTR
            && !std::mem::replace(&mut is_indexed, true)
            && let Some(element) = inductions::reduced_product(cx, Some(operands[0]), index, Factor::Constant(size))?
        {
            address = element;
            continue;
        }
        if vt == Vt::PTR
            && let Some(scaled) = inductions::reduced_product(cx, None, index, Factor::Constant(size))?
        {
            address = cx.dag.binary(Op::ADD, address, scaled);
            continue;
        }
        let index = cx.exact(index)?;
        let index = cx.dag.sext_or_trunc(index, cx.dag.vt(index).with_element(vt.element()));
        let index = broadcast(cx, index, vt);
        let scaled = match size {
            1 => index,
            _ if size.is_power_of_two() => cx.dag.binary_imm(Op::SHL, index, size.ilog2().into()),
            _ => cx.dag.binary_imm(Op::MUL, index, size),
        };
        address = cx.dag.binary(Op::ADD, address, scaled);
    }
    Ok(cx.add_offset(address, offset))
}

fn broadcast(cx: &mut Builder, value: Val, vt: Vt) -> Val {
    if vt.is_vector() && !cx.dag.vt(value).is_vector() { cx.dag.splat(vt, value) } else { value }
}

/// A shuffle whose result may have any number of lanes.
pub fn shuffle(cx: &mut Builder, a: Val, b: Val, mask: &[i32]) -> Val {
    let from = cx.dag.vt(a).lanes() as i32;
    let to = mask.len() as i32;
    if from == to {
        return cx.dag.shuffle(a, b, mask);
    }
    // Whether the defined lanes of `part` count up from `start`.
    let runs_from = |part: &[i32], start: i32| part.iter().zip(start..).all(|(&lane, it)| lane < 0 || lane == it);
    let undef = cx.dag.undef(cx.dag.vt(a));
    if to % from == 0 {
        let source = |part: &[i32]| match part {
            _ if part.iter().all(|&lane| lane < 0) => Some(undef),
            _ => [(0, a), (from, b)].into_iter().find(|&(start, _)| runs_from(part, start)).map(|(_, it)| it),
        };
        if let Some(parts) = mask.chunks(from as usize).map(source).collect::<Option<SmallVec<[Val; 4]>>>() {
            return cx.dag.concat(&parts);
        }
    }
    if to < from && from % to == 0 {
        // If at most two aligned pieces of the result's size are read, shuffle just those.
        let mut pieces: SmallVec<[i32; 4]> = mask.iter().filter(|&&lane| lane >= 0).map(|lane| lane / to).collect();
        pieces.sort_unstable();
        pieces.dedup();
        if let [low, .., high] | [low @ high] = pieces[..]
            && pieces.len() <= 2
        {
            let [first, second] = [low, high].map(|piece| {
                let source = if piece * to < from { a } else { b };
                cx.dag.extract_subvector(source, (piece * to % from) as u32, to as u32)
            });
            let renumber = |&lane: &i32| if lane < 0 { -1 } else { lane % to + if lane / to == low { 0 } else { to } };
            return cx.dag.shuffle(first, second, &mask.iter().map(renumber).collect::<SmallVec<[i32; 32]>>());
        }
    }
    let lanes = from.max(to);
    let [a, b] = [a, b].map(|source| cx.dag.resize_vector(source, lanes as u32));
    let mut wide: SmallVec<[i32; 32]> =
        mask.iter().map(|&it| if it >= from { it - from + lanes } else { it }).collect();
    wide.resize(lanes as usize, -1);
    let shuffled = cx.dag.shuffle(a, b, &wide);
    cx.dag.resize_vector(shuffled, to as u32)
}

/// The same low bytes as another type, which may be larger or smaller.
pub fn reinterpret(cx: &mut Builder, value: Val, to: Vt) -> Val {
    let from = cx.dag.vt(value);
    if from.bits() == to.bits() {
        cx.dag.bitcast(value, to)
    } else if from.is_vector() && to.bits().is_multiple_of(from.element_bits()) && from.element_bits() >= 8 {
        let resized = cx.dag.resize_vector(value, to.bits() / from.element_bits());
        cx.dag.bitcast(resized, to)
    } else if to.is_vector() && from.bits().is_multiple_of(to.element_bits()) && to.element_bits() >= 8 {
        let lanes = cx.dag.bitcast(value, to.vector(from.bits() / to.element_bits()));
        cx.dag.resize_vector(lanes, to.lanes())
    } else {
        let bits = cx.dag.bitcast(value, Vt::int(from.bits()));
        let bits = cx.dag.anyext_or_trunc(bits, Vt::int(to.bits()));
        cx.dag.bitcast(bits, to)
    }
}
