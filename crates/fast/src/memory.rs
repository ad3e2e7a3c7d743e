//! Loads, stores and atomic operations.

use limpid_ir::{Inst, InstData, Opcode, Type, Value};

use crate::class::{Class, Kind};
use crate::operands::Address;
use crate::selector::{Selected, Selector};
use crate::target::FastTarget;
use crate::values::Source;
use crate::{address, bytes, vectors};

/// Other address spaces may stand for segments or narrow pointers.
#[inline]
pub fn check_address_space<T: FastTarget>(s: &Selector<T>, pointer: Value) -> Selected {
    let is_foreign = s.scope.types().has_address_spaces() && s.scope.ty(pointer) != Type::PTR;
    if is_foreign { Err("address-space") } else { Ok(()) }
}

/// A `cmpxchg` or `atomicrmw`, or an atomic load or store. Only whole, aligned integers and pointers are selected.
#[inline(never)]
pub fn atomic<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData) -> Selected {
    let operands = s.scope.function.operands_of(data);
    let (class, pointer) = match data.opcode {
        Opcode::Load => (s.class(data.ty), operands[0]),
        Opcode::Store => (s.class_of(operands[0]), operands[1]),
        _ => (s.class_of(operands[1]), operands[0]),
    };
    check_address_space(s, pointer)?;
    if class.kind != Kind::Int || !class.is_native() || data.align().bytes() < class.size.into() {
        return Err("atomic-type");
    }
    T::atomic(s, inst, class)
}

#[inline(always)]
pub fn load<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, pointer: Value) -> Selected {
    if data.is_atomic() {
        return atomic(s, inst, data);
    }
    let class = s.class(data.ty);
    let address = address::take_address(s, pointer);
    if address == T::frame_address(address.offset) && leave_in_frame(s, inst, data, address.offset) {
        return Ok(());
    }
    load_value(s, inst, class, address);
    Ok(())
}

/// Lets a load from the frame wait for its user, to whom the slot looks like the value's home. False if it cannot.
#[inline(always)]
fn leave_in_frame<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, offset: i32) -> bool {
    let value = s.value(inst);
    let can_wait = Class::is_native_type(data.ty) & data.is_simple_access() & value.is_used_before_any_write();
    if can_wait {
        value.borrow_home(offset, true);
    }
    can_wait
}

/// All that [`load`] does for most loads of a local variable, which are a third of unoptimized code.
#[inline(always)]
pub fn leave_variable_in_frame<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData) -> bool {
    let pointer = s.scope.function.operand_pool[data.operands.start as usize];
    variable(s, pointer).is_some_and(|offset| leave_in_frame(s, inst, data, offset))
}

/// The offset in the frame that `pointer` is, if it is one.
#[inline(always)]
fn variable<T: FastTarget>(s: &Selector<T>, pointer: Value) -> Option<i32> {
    s.state.values.get(pointer)?.frame_address()
}

/// Defines `inst` as the value whose memory image is at `address`.
#[inline]
pub fn load_value<T: FastTarget>(s: &mut Selector<T>, inst: Inst, class: Class, address: Address) {
    if class.kind == Kind::Memory || class.bits.div_ceil(8) != class.size {
        return load_bytes(s, inst, address);
    }
    let register = s.late_temp(class.kind);
    T::load(s, register, class.size, address);
    s.define(inst, register, true);
}

#[inline(never)]
fn load_bytes<T: FastTarget>(s: &mut Selector<T>, inst: Inst, address: Address) {
    let ty = s.scope.function[inst].ty;
    if vectors::fills_vector_register(s, ty) {
        let register = s.late_temp(Kind::Float);
        T::load(s, register, Class::VECTOR.size, address);
        return vectors::define_vector(s, inst, register);
    }
    let home = T::frame_address(s.define_memory(inst));
    bytes::copy_value(s, home, address, ty);
}

#[inline(always)]
pub fn store<T: FastTarget>(
    s: &mut Selector<T>,
    inst: Inst,
    data: &InstData,
    value: Value,
    pointer: Value,
) -> Selected {
    if data.is_atomic() {
        return atomic(s, inst, data);
    }
    match variable(s, pointer) {
        // Most stores are these, and their copy of the code knows the address's form.
        Some(offset) => store_value(s, T::frame_address(offset), value),
        None => {
            let address = address::take_address(s, pointer);
            store_value(s, address, value);
        }
    }
    Ok(())
}

/// Takes an operand, and writes its memory image.
#[inline(always)]
pub fn store_value<T: FastTarget>(s: &mut Selector<T>, to: Address, value: Value) {
    let class = s.class_of(value);
    if class.bits == 0 || !class.is_native() {
        return store_bytes(s, to, value, class);
    }
    match s.take(value) {
        Source::Reg(register) => T::store(s, to, class.size, register),
        Source::Imm(bits) => T::store_imm(s, to, class.size, bits),
        source => {
            // A low register has a shorter encoding than the scratch register.
            let register = s.temp(Kind::Int);
            s.load_source(register, source, class);
            T::store(s, to, class.size, register);
        }
    }
}

#[inline(never)]
fn store_bytes<T: FastTarget>(s: &mut Selector<T>, to: Address, value: Value, class: Class) {
    let size = s.value_size(s.scope.ty(value));
    if let Some(constant) = value.as_const() {
        return bytes::store_constant(s, to, constant);
    }
    if class.kind == Kind::Memory {
        if let Some(register) = vectors::vector_register(s, value) {
            s.take(value);
            return T::store(s, to, Class::VECTOR.size, register);
        }
        let from = T::frame_address(bytes::take_memory(s, value));
        return bytes::copy_value(s, to, from, s.scope.ty(value));
    }
    let register = s.take_extended(value, class, false, class.working_size());
    bytes::store_register(s, to, size, register);
}
