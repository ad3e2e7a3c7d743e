//! Addresses, and the `getelementptr`s that fold into them.

use limpid_ir::{Const, GepStep, GepWalk, Inst, InstData, Opcode, Type, Value};
use limpid_mc::PhysReg;
use limpid_object::constant::global_offset;
use limpid_target::{Error, GlobalAccess};

use crate::bytes;
use crate::class::{Class, Kind};
use crate::operands::{Address, Anchor};
use crate::registers::Locks;
use crate::selector::{Selected, Selector};
use crate::target::FastTarget;
use crate::values::Source;

/// An offset from a global that surely stays within a relative field's reach.
const MAX_GLOBAL_OFFSET: i64 = 1 << 24;
/// Two offsets below this add up to one that any address can have.
const NEAR: u64 = MAX_GLOBAL_OFFSET as u64 / 2;
/// An offset that still fits 32 bits when the size of any value is added.
const MAX_OFFSET: i64 = 1 << 30;

/// Takes a pointer as an address, together with the `getelementptr` that waited for this.
#[inline(always)]
pub fn take_address<T: FastTarget>(s: &mut Selector<T>, pointer: Value) -> Address {
    if let Some(inst) = pointer.as_inst() {
        let value = s.value(inst);
        if let Some(offset) = value.frame_address() {
            return T::frame_address(offset);
        }
        if value.is_deferred() {
            let data = &s.scope.function[inst];
            return element_address(s, data, s.scope.function.operands_of(data));
        }
    }
    take_plain_pointer(s, pointer)
}

#[inline(never)]
fn take_plain_pointer<T: FastTarget>(s: &mut Selector<T>, pointer: Value) -> Address {
    take_base(s, pointer)
}

#[inline(always)]
fn take_base<T: FastTarget>(s: &mut Selector<T>, pointer: Value) -> Address {
    match s.peek(pointer) {
        Source::FrameAddress(offset) => T::frame_address(offset),
        Source::Symbolic(constant) if let Some(address) = global_address(s, constant) => address,
        _ => Address::at(s.take_reg(pointer, Class::WORD), 0),
    }
}

fn global_address<T: FastTarget>(s: &Selector<T>, constant: Const) -> Option<Address> {
    let (global, offset) = global_offset(s.scope.constants(), constant).filter(|_| T::ADDRESSES_GLOBALS)?;
    let direct = s.options.access(s.scope.module, global) == GlobalAccess::Direct;
    (direct && offset.unsigned_abs() < MAX_GLOBAL_OFFSET as u64).then_some(Address {
        anchor: Anchor::Global(global),
        index: None,
        scale: 1,
        offset: offset as i32,
    })
}

fn element_address<T: FastTarget>(s: &mut Selector<T>, data: &InstData, operands: &[Value]) -> Address {
    let locked = s.state.registers.locks();
    let base = take_base(s, operands[0]);
    match s.scope.constants().field_offset(data.source_type, &operands[1..]) {
        Some(field @ ..NEAR) if base.offset.unsigned_abs() < NEAR as u32 => base.plus(field as u32),
        _ => add_indices(s, base, data, operands, locked),
    }
}

/// `locked` is as it was before the base was taken.
#[inline(never)]
fn add_indices<T: FastTarget>(
    s: &mut Selector<T>,
    mut address: Address,
    data: &InstData,
    operands: &[Value],
    locked: Locks,
) -> Address {
    let constants = s.scope.constants();
    let mut offset = i64::from(std::mem::take(&mut address.offset));
    let mut walk = GepWalk::new(constants, data.source_type);
    for &index in &operands[1..] {
        // A field's offset is in its step, and most other indices are zero.
        let count = |index: Const| if constants.as_int(index) == Some(0) { Some(0) } else { constants.as_index(index) };
        match walk.step(index) {
            Some(GepStep::Field(field)) => offset = offset.wrapping_add(field as i64),
            Some(GepStep::Scaled(size)) if let Some(count) = index.as_const().and_then(count) => {
                offset = offset.wrapping_add(count.wrapping_mul(size as i64))
            }
            Some(GepStep::Scaled(size)) => {
                if !address.is_plain() {
                    address = bytes::flatten(s, address, locked);
                }
                let (index, scale) = take_index(s, index, size);
                address.index = Some(index);
                address.scale = scale;
            }
            None => s.fail(Error::invalid("an index does not fit the type that it indexes")),
        }
    }
    let reach = if matches!(address.anchor, Anchor::Global(_)) { MAX_GLOBAL_OFFSET } else { MAX_OFFSET };
    if (-reach..reach).contains(&offset) {
        return Address { offset: offset as i32, ..address };
    }
    let address = bytes::to_plain(s, address);
    let index = s.temp(Kind::Int);
    T::load_imm(s, index, offset as u64);
    Address { index: Some(index), scale: 1, ..address }
}

/// A register and a scale whose product is the index times `size`.
fn take_index<T: FastTarget>(s: &mut Selector<T>, index: Value, size: u64) -> (PhysReg, u8) {
    let class = s.class_of(index);
    let scale = 1 << size.trailing_zeros().min(3);
    if class == Class::WORD && size == scale {
        return (s.take_reg(index, class), scale as u8);
    }
    let register = if class.kind == Kind::Memory {
        let low_word = bytes::take_memory(s, index);
        let register = s.temp(Kind::Int);
        T::load(s, register, 8, T::frame_address(low_word));
        register
    } else {
        s.take_extended(index, class, true, 8)
    };
    if size != scale {
        T::multiply_imm(s, register, size / scale);
    }
    (register, scale as u8)
}

#[inline]
pub fn element_pointer<T: FastTarget>(
    s: &mut Selector<T>,
    inst: Inst,
    data: &InstData,
    operands: &[Value],
) -> Selected {
    if data.ty != Type::PTR && s.class(data.ty) != Class::WORD {
        return Err(s.type_cause(data.ty));
    }
    if !s.scope.types()[data.source_type].sized {
        s.fail(Error::unsupported("an address within a type that has no fixed size"));
    }
    let function = s.scope.function;
    let takes_address = |user: &InstData| match user.opcode {
        Opcode::Load => !user.is_atomic(),
        Opcode::Store => !user.is_atomic() && function.operands_of(user)[1] == inst.into(),
        _ => false,
    };
    // An offset from an alloca is worked out now, since a load from a known slot can wait in its turn.
    let in_frame = matches!(s.peek(operands[0]), Source::FrameAddress(_))
        && operands[1..].iter().all(|index| index.as_const().is_some());
    if !in_frame && data.ty == Type::PTR && s.folding_user(inst).is_some_and(takes_address) {
        s.value(inst).defer();
        return Ok(());
    }
    let address = element_address(s, data, operands);
    if address == T::frame_address(address.offset) {
        s.define_frame_address(inst, address.offset);
    } else {
        let register = s.late_temp(Kind::Int);
        T::load_address(s, register, address);
        s.define(inst, register, false);
    }
    Ok(())
}
