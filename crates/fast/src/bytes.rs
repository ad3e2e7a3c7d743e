//! Values as bytes in memory: copies, fills, and the images of constants.

use limpid_ir::{Const, Constant, Type, TypeKind, Value};
use limpid_mc::PhysReg;
use limpid_object::constant::{encode, is_zero};

use crate::class::Kind;
use crate::operands::Address;
use crate::selector::Selector;
use crate::target::{FastTarget, Registers};
use crate::values::Source;
use crate::vectors;

use crate::registers::Locks;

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

/// Copies between ranges that are the same or do not overlap. With plain addresses it takes no register.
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
        to = to_plain(s, to);
        from = from.map(|from| to_plain(s, from));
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
    let to = if bytes.len() > MAX_UNROLLED_COPY as usize { to_plain(s, to) } else { to };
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

/// Computes an address into one register. Of the locks since `locked`, only that register's remains.
pub fn flatten<T: FastTarget>(s: &mut Selector<T>, address: Address, locked: Locks) -> Address {
    s.state.registers.restore_locks(locked);
    let register = s.temp(Kind::Int);
    T::load_address(s, register, address);
    Address::at(register, 0)
}

/// The same address as a register and an offset.
pub fn to_plain<T: FastTarget>(s: &mut Selector<T>, address: Address) -> Address {
    if address.is_plain() { address } else { flatten(s, address, s.state.registers.locks()) }
}
