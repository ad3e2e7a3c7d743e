//! Loads, stores, and copies of bytes.

use limpid_ir::{Const, Constant, Inst, InstData, Type, TypeKind, Value};
use limpid_mc::PhysReg;
use limpid_object::constant::{encode, is_zero};

use crate::address::Address;
use crate::class::{Class, Kind};
use crate::selector::{Selected, Selector};
use crate::target::{FastTarget, Registers};
use crate::values::Source;
use crate::{address, vectors};

/// Longer copies are loops.
const MAX_UNROLLED_COPY: u32 = 128;
const MAX_WORDWISE_COPY: u32 = 32;

/// Takes an operand of kind `Memory`, and returns the offset of its bytes, which must not be changed.
pub fn take_memory<T: FastTarget>(s: &mut Selector<T>, value: Value) -> i32 {
    if let Some(constant) = value.as_const() {
        let slot = s.temp_slot(s.scope.ty(value));
        store_constant(s, T::frame_address(slot), constant);
        return slot;
    }
    if let Some(register) = vectors::vector_register(s, value) {
        s.spill(register);
    }
    if let Source::Frame(offset) = s.take(value) { offset } else { 0 }
}

/// Other address spaces may stand for segments or narrow pointers.
#[inline]
pub fn check_address_space<T: FastTarget>(s: &Selector<T>, pointer: Value) -> Selected {
    let is_foreign = s.scope.types().has_address_spaces() && s.scope.ty(pointer) != Type::PTR;
    if is_foreign { Err("address-space") } else { Ok(()) }
}

pub fn atomic<T: FastTarget>(s: &mut Selector<T>, inst: Inst, operands: &[Value]) -> Selected {
    operands.first().map_or(Ok(()), |&pointer| check_address_space(s, pointer))?;
    T::atomic(s, inst)
}

#[inline(always)]
pub fn load<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, pointer: Value) -> Selected {
    if data.is_atomic() {
        return T::atomic(s, inst);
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
    copy_value(s, home, address, ty);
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
        return T::atomic(s, inst);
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
        return store_constant(s, to, constant);
    }
    if class.kind == Kind::Memory {
        if let Some(register) = vectors::vector_register(s, value) {
            s.take(value);
            return T::store(s, to, Class::VECTOR.size, register);
        }
        let from = T::frame_address(take_memory(s, value));
        return copy_value(s, to, from, s.scope.ty(value));
    }
    let register = s.take_extended(value, class, false, class.working_size());
    store_register(s, to, size, register);
}

/// Writes exactly `size` bytes of a register, even if the machine has no such store.
pub fn store_register<T: FastTarget>(s: &mut Selector<T>, to: Address, size: u32, register: PhysReg) {
    let is_int = T::REGISTERS.vector >> register.0 & 1 == 0;
    let whole = size.next_power_of_two().max(if is_int { 1 } else { 4 });
    if whole == size {
        return T::store(s, to, size as u8, register);
    }
    let slot = T::frame_address(s.state.frame.temp_slot(whole));
    T::store(s, slot, whole as u8, register);
    copy_bytes(s, to, slot, size);
}

/// Copies between places that are the same or do not overlap. With plain addresses it takes no register.
///
/// A load that spans several recent stores waits for them. A small structure was likely written word by word, so
/// it is copied that way.
pub fn copy_bytes<T: FastTarget>(s: &mut Selector<T>, to: Address, from: Address, size: u32) {
    transfer(s, to, Some(from), size, if size <= MAX_WORDWISE_COPY { 8 } else { 16 });
}

/// As [`copy_bytes`], but a vector stays whole, since it will be read whole.
pub fn copy_value<T: FastTarget>(s: &mut Selector<T>, to: Address, from: Address, ty: Type) {
    let size = s.value_size(ty);
    match s.scope.types().kind(ty) {
        TypeKind::Vector { .. } | TypeKind::Float(_) if size >= 16 => copy_vectors(s, to, from, size),
        _ => copy_bytes(s, to, from, size),
    }
}

pub fn copy_vectors<T: FastTarget>(s: &mut Selector<T>, to: Address, from: Address, size: u32) {
    transfer(s, to, Some(from), size, 16);
}

pub fn zero_bytes<T: FastTarget>(s: &mut Selector<T>, to: Address, size: u32) {
    transfer(s, to, None, size, 16);
}

fn transfer<T: FastTarget>(s: &mut Selector<T>, mut to: Address, mut from: Option<Address>, size: u32, widest: u8) {
    let Registers { int_scratch, vector_scratch, .. } = T::REGISTERS;
    let mut done = 0;
    if size > MAX_UNROLLED_COPY {
        to = address::to_plain(s, to);
        from = from.map(|from| address::to_plain(s, from));
        done = size & !15;
        T::copy_loop(s, to, from, done);
    }
    if from.is_none() && size - done >= 16 {
        T::load_imm(s, vector_scratch, 0);
    }
    while done < size {
        let chunk = 1 << (size - done).ilog2().min(widest.ilog2());
        let register = if chunk == 16 { vector_scratch } else { int_scratch };
        match from {
            Some(from) => T::load(s, register, chunk, from.plus(done)),
            None if chunk < 16 => T::store_imm(s, to.plus(done), chunk, 0),
            None => {}
        }
        if from.is_some() || chunk == 16 {
            T::store(s, to.plus(done), chunk, register);
        }
        done += u32::from(chunk);
    }
}

/// Writes the memory image of a constant of any type. With a plain address it takes no register.
pub fn store_constant<T: FastTarget>(s: &mut Selector<T>, to: Address, constant: Const) {
    let constants = s.scope.constants();
    let size = s.value_size(constants.ty(constant));
    if size == 0 || matches!(constants.get(constant), Constant::Undef | Constant::Poison) {
        return;
    }
    if is_zero(constants, constant) {
        return zero_bytes(s, to, size);
    }
    let mut bytes = std::mem::take(&mut s.state.constant_bytes);
    let mut fields = Vec::new();
    bytes.clear();
    bytes.resize(size as usize, 0);
    if encode(constants, constant, &mut bytes, &mut fields).is_err() {
        s.hand_over("constant-expression");
    }
    store_image(s, to, &bytes);
    s.state.constant_bytes = bytes;
    for field in fields {
        if field.minus.is_some() || field.size != 8 {
            return s.hand_over("constant-expression");
        }
        s.load_symbol(T::REGISTERS.int_scratch, field.plus, field.addend);
        T::store(s, to.plus(field.offset as u32), 8, T::REGISTERS.int_scratch);
    }
}

fn store_image<T: FastTarget>(s: &mut Selector<T>, to: Address, bytes: &[u8]) {
    let to = if bytes.len() > MAX_UNROLLED_COPY as usize { address::to_plain(s, to) } else { to };
    let mut done = 0;
    while done < bytes.len() {
        let rest = &bytes[done..];
        let at = to.plus(done as u32);
        let zeros = rest.iter().take_while(|&&byte| byte == 0).count() & !15;
        if zeros != 0 {
            zero_bytes(s, at, zeros as u32);
            done += zeros;
            continue;
        }
        let chunk = 1 << rest.len().ilog2().min(3);
        let bits = rest[..chunk].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        T::store_imm(s, at, chunk as u8, bits);
        done += chunk;
    }
}
