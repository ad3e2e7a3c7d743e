//! Arithmetic, casts, compares and selects: the part of each that is the same on every machine.

use limpid_ir::{FloatPredicate, Inst, InstData, Opcode, Type, Value};

use crate::calls::CallLowering;
use crate::class::{Class, Kind};
use crate::selector::{Selected, Selector};
use crate::target::FastTarget;
use crate::values::Source;
use crate::{aggregate, bytes, memory, vectors, wide};

#[inline]
pub fn binary<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    data: &InstData,
    left: Value,
    right: Value,
) -> Selected {
    let class = s.class(data.ty);
    match class.kind {
        Kind::Int => T::int_binary(s, inst, data.opcode, class, left, right),
        Kind::Float if data.opcode == Opcode::FRem => return wide::select(s, calls, inst, data.ty),
        Kind::Float => T::float_binary(s, inst, data.opcode, class, left, right),
        Kind::Memory => return wide::select(s, calls, inst, data.ty),
    }
    Ok(())
}

pub fn negate<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    data: &InstData,
    value: Value,
) -> Selected {
    let class = s.class(data.ty);
    if class.kind != Kind::Float {
        return wide::select(s, calls, inst, data.ty);
    }
    T::float_negate(s, inst, class, value);
    Ok(())
}

/// Defines `inst` as the same bits as `value`, which is held the same way.
pub fn rename<T: FastTarget>(s: &mut Selector<T>, inst: Inst, value: Value) {
    let class = s.class_of(value);
    if class.kind == Kind::Memory {
        if vectors::vector_register(s, value).is_some() && vectors::fills_vector_register(s, s.scope.function[inst].ty)
        {
            let register = s.take_scratch(value, Class::VECTOR);
            return vectors::define_vector(s, inst, register);
        }
        aggregate::define_copy(s, inst, value);
    } else if let Source::FrameAddress(offset) = s.peek(value) {
        s.define_frame_address(inst, offset);
    } else {
        let clean = s.is_clean(value);
        let register = s.take_scratch(value, class);
        s.define(inst, register, clean);
    }
}

#[inline]
pub fn cast<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    data: &InstData,
    value: Value,
) -> Selected {
    use Opcode::*;
    let from_type = s.scope.ty(value);
    let to = s.class(data.ty);
    let from = s.class(from_type);
    match (data.opcode, to.kind, from.kind) {
        (AddrSpaceCast, ..) if to != Class::WORD || from != Class::WORD => return Err("address-space"),
        (BitCast, ..) if to != from => reinterpret(s, inst, to, value),
        (BitCast, ..) => rename(s, inst, value),
        (_, Kind::Int, Kind::Int) if to.bits == from.bits => rename(s, inst, value),
        (_, Kind::Int, Kind::Int) if to.bits < from.bits => {
            let register = s.take_scratch(value, from);
            s.define(inst, register, false);
        }
        (opcode, Kind::Int, Kind::Int) => {
            let signed = opcode == SExt;
            let register = s.take_extended(value, from, signed, to.working_size());
            s.define(inst, register, !signed || to.bits == 32);
        }
        (Trunc, Kind::Int, _) => {
            let low_word = bytes::take_memory(s, value);
            let register = s.temp(Kind::Int);
            T::load(s, register, to.size, T::frame_address(low_word));
            s.define(inst, register, to.is_native());
        }
        (ZExt, _, Kind::Int) if data.ty == Type::I128 => {
            let low = s.take_extended(value, from, false, 8);
            let home = T::frame_address(s.define_memory(inst));
            T::store(s, home, 8, low);
            T::store_imm(s, home.plus(8), 8, 0);
        }
        (_, Kind::Memory, _) => return wide::select(s, calls, inst, data.ty),
        (_, _, Kind::Memory) => return wide::select(s, calls, inst, from_type),
        (opcode, ..) => return T::convert(s, inst, opcode, to, from, value),
    }
    Ok(())
}

/// A `bitcast` between types that are held in different ways.
fn reinterpret<T: FastTarget>(s: &mut Selector<T>, inst: Inst, to: Class, value: Value) {
    let from = s.class_of(value);
    if from.kind == Kind::Memory {
        let address = T::frame_address(bytes::take_memory(s, value));
        memory::load_value(s, inst, to, address);
    } else if to.kind == Kind::Memory {
        let home = T::frame_address(s.define_memory(inst));
        memory::store_value(s, home, value);
    } else {
        let source = s.take_reg(value, from);
        let register = s.temp(to.kind);
        T::copy(s, register, source);
        s.define(inst, register, false);
    }
}

#[inline]
pub fn compare<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    data: &InstData,
    operands: &[Value],
) -> Selected {
    let ty = s.scope.ty(operands[0]);
    let class = s.class(ty);
    if class.kind == Kind::Memory {
        return wide::select(s, calls, inst, ty);
    }
    if class.kind == Kind::Float && matches!(data.float_predicate(), FloatPredicate::True | FloatPredicate::False) {
        s.discard(operands);
        s.define_imm(inst, (data.float_predicate() == FloatPredicate::True).into());
        return Ok(());
    }
    let function = s.scope.function;
    let tests_it = |user: &InstData| {
        user.opcode == Opcode::Br || user.opcode == Opcode::Select && function.operands_of(user)[0] == inst.into()
    };
    if s.folding_user(inst).is_some_and(tests_it) {
        s.value(inst).defer();
    } else {
        let cond = emit_compare(s, data, class, operands);
        s.define_cond(inst, cond);
    }
    Ok(())
}

#[inline]
fn emit_compare<T: FastTarget>(s: &mut Selector<T>, data: &InstData, class: Class, operands: &[Value]) -> T::Cond {
    if data.opcode == Opcode::ICmp {
        T::compare_int(s, data.int_predicate(), class, operands[0], operands[1])
    } else {
        T::compare_float(s, data.float_predicate(), class, operands[0], operands[1])
    }
}

/// Takes an `i1` as flags, together with the compare that waited for this.
#[inline]
pub fn take_cond<T: FastTarget>(s: &mut Selector<T>, value: Value) -> T::Cond {
    match value.as_inst() {
        Some(inst) if s.value(inst).is_deferred() => {
            let data = &s.scope.function[inst];
            let operands = s.scope.function.operands(inst);
            emit_compare(s, data, s.class_of(operands[0]), operands)
        }
        _ => T::test(s, value),
    }
}

/// `select`.
pub fn select<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
    let condition = operands[0];
    let if_true = operands[1];
    let if_false = operands[2];
    if s.scope.ty(condition) != Type::I1 {
        return Err("vector-type");
    }
    let class = s.class(data.ty);
    if class.kind == Kind::Memory {
        let from = T::frame_address(bytes::take_memory(s, if_true));
        let home = aggregate::define_copy(s, inst, if_false);
        let cond = take_cond(s, condition);
        s.only_if(cond, |s| bytes::copy_value(s, T::frame_address(home), from, data.ty));
        return Ok(());
    }
    let other = s.take_reg(if_true, class);
    let result = s.take_scratch(if_false, class);
    let cond = take_cond(s, condition);
    if class.kind == Kind::Int {
        T::copy_if(s, cond, result, other);
    } else {
        s.only_if(cond, |s| T::copy(s, result, other));
    }
    s.define(inst, result, false);
    Ok(())
}
