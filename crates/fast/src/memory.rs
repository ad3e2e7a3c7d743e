//! Addresses, loads, stores, and copies of bytes.

use super::values::Flags;
use super::{Class, FastTarget, Kind, Registers, Selected, Selector, Source};
use limpid_ir::{Const, Constant, GepStep, GepWalk, GlobalId, Inst, InstData, Opcode, Type, TypeKind, Value};
use limpid_mc::PhysReg;
use limpid_object::constant::{encode, global_offset, is_zero};
use limpid_target::{Error, GlobalAccess};

/// Longer copies are loops.
const MAX_UNROLLED_COPY: u32 = 128;
const MAX_WORDWISE_COPY: u32 = 32;
/// An offset from a global that surely stays within a relative field's reach.
const MAX_GLOBAL_OFFSET: i64 = 1 << 24;
/// Two offsets below this add up to one that any address can have.
const NEAR: u64 = MAX_GLOBAL_OFFSET as u64 / 2;
/// An offset that still fits 32 bits when the size of any value is added.
const MAX_OFFSET: i64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Reg(PhysReg),
    /// Only on a target that says `ADDRESSES_GLOBALS`, and never with an index.
    Global(GlobalId),
}

/// `anchor + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub anchor: Anchor,
    pub index: Option<PhysReg>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub offset: i32,
}

impl Address {
    #[inline]
    pub const fn at(base: PhysReg, offset: i32) -> Address {
        Address { anchor: Anchor::Reg(base), index: None, scale: 1, offset }
    }

    #[inline]
    pub fn plus(self, bytes: u32) -> Address {
        Address { offset: self.offset.wrapping_add_unsigned(bytes), ..self }
    }

    #[inline]
    fn is_plain(self) -> bool {
        self.index.is_none() && matches!(self.anchor, Anchor::Reg(_))
    }
}

impl<T: FastTarget> Selector<'_, T> {
    /// Takes a pointer as an address, together with the `getelementptr` that waited for this.
    #[inline(always)]
    pub fn take_address(&mut self, pointer: Value) -> Address {
        if let Some(inst) = pointer.as_inst() {
            let value = self.value(inst);
            if value.flags.contains(Flags::FRAME_ADDRESS) {
                return Self::frame_address(value.home);
            }
            if value.flags.contains(Flags::DEFERRED) {
                let data = &self.scope.function[inst];
                return self.element_address(data, self.scope.function.operands_of(data));
            }
        }
        self.take_plain_pointer(pointer)
    }

    #[inline(never)]
    fn take_plain_pointer(&mut self, pointer: Value) -> Address {
        self.take_base(pointer)
    }

    #[inline(always)]
    fn take_base(&mut self, pointer: Value) -> Address {
        match self.peek(pointer) {
            Source::FrameAddress(offset) => Self::frame_address(offset),
            Source::Symbolic(constant) if let Some(address) = self.global_address(constant) => address,
            _ => Address::at(self.take_reg(pointer, Class::WORD), 0),
        }
    }

    fn global_address(&self, constant: Const) -> Option<Address> {
        let (global, offset) = global_offset(self.scope.constants(), constant).filter(|_| T::ADDRESSES_GLOBALS)?;
        let direct = self.options.access(self.scope.module, global) == GlobalAccess::Direct;
        (direct && offset.unsigned_abs() < MAX_GLOBAL_OFFSET as u64).then_some(Address {
            anchor: Anchor::Global(global),
            index: None,
            scale: 1,
            offset: offset as i32,
        })
    }

    /// Computes an address into one register. Of the locks since `locked`, only that register's remains.
    fn flatten(&mut self, address: Address, locked: u64) -> Address {
        self.state.registers.locked = locked;
        let register = self.temp(Kind::Int);
        T::load_address(self, register, address);
        Address::at(register, 0)
    }

    /// The same address as a register and an offset.
    pub fn plain(&mut self, address: Address) -> Address {
        if address.is_plain() { address } else { self.flatten(address, self.state.registers.locked) }
    }

    fn element_address(&mut self, data: &InstData, operands: &[Value]) -> Address {
        let locked = self.state.registers.locked;
        let base = self.take_base(operands[0]);
        match self.scope.constants().field_offset(data.source_type, &operands[1..]) {
            Some(field @ ..NEAR) if base.offset.unsigned_abs() < NEAR as u32 => base.plus(field as u32),
            _ => self.add_indices(base, data, operands, locked),
        }
    }

    /// `locked` is as it was before the base was taken.
    #[inline(never)]
    fn add_indices(&mut self, mut address: Address, data: &InstData, operands: &[Value], locked: u64) -> Address {
        let constants = self.scope.constants();
        let mut offset = i64::from(std::mem::take(&mut address.offset));
        let mut walk = GepWalk::new(constants, data.source_type);
        for &index in &operands[1..] {
            // A field's offset is in its step, and most other indices are zero.
            let count =
                |index: Const| if constants.as_int(index) == Some(0) { Some(0) } else { constants.as_index(index) };
            match walk.step(index) {
                Some(GepStep::Field(field)) => offset = offset.wrapping_add(field as i64),
                Some(GepStep::Scaled(size)) if let Some(count) = index.as_const().and_then(count) => {
                    offset = offset.wrapping_add(count.wrapping_mul(size as i64))
                }
                Some(GepStep::Scaled(size)) => {
                    if !address.is_plain() {
                        address = self.flatten(address, locked);
                    }
                    let (index, scale) = self.take_index(index, size);
                    (address.index, address.scale) = (Some(index), scale);
                }
                None => self.fail(Error::invalid("an index does not fit the type that it indexes")),
            }
        }
        let reach = if matches!(address.anchor, Anchor::Global(_)) { MAX_GLOBAL_OFFSET } else { MAX_OFFSET };
        if (-reach..reach).contains(&offset) {
            return Address { offset: offset as i32, ..address };
        }
        let address = self.plain(address);
        let index = self.temp(Kind::Int);
        T::load_imm(self, index, offset as u64);
        Address { index: Some(index), scale: 1, ..address }
    }

    /// A register and a scale whose product is the index times `size`.
    fn take_index(&mut self, index: Value, size: u64) -> (PhysReg, u8) {
        let class = self.class_of(index);
        let scale = 1 << size.trailing_zeros().min(3);
        if class == Class::WORD && size == scale {
            return (self.take_reg(index, class), scale as u8);
        }
        let register = if class.kind == Kind::Memory {
            let (low_word, register) = (self.take_memory(index), self.temp(Kind::Int));
            T::load(self, register, 8, Self::frame_address(low_word));
            register
        } else {
            self.take_extended(index, class, true, 8)
        };
        if size != scale {
            T::multiply_imm(self, register, size / scale);
        }
        (register, scale as u8)
    }

    #[inline]
    pub(super) fn element_pointer(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
        if data.ty != Type::PTR && self.class(data.ty) != Class::WORD {
            return Err(self.type_cause(data.ty));
        }
        if !self.scope.types()[data.source_type].sized {
            self.fail(Error::unsupported("an address within a type that has no fixed size"));
        }
        let function = self.scope.function;
        let takes_address = |user: &InstData| match user.opcode {
            Opcode::Load => !user.is_atomic(),
            Opcode::Store => !user.is_atomic() && function.operands_of(user)[1] == inst.into(),
            _ => false,
        };
        // An offset from an alloca is worked out now, since a load from a known slot can wait in its turn.
        let in_frame = matches!(self.peek(operands[0]), Source::FrameAddress(_))
            && operands[1..].iter().all(|index| index.as_const().is_some());
        if !in_frame && data.ty == Type::PTR && self.folding_user(inst).is_some_and(takes_address) {
            self.value(inst).flags |= Flags::DEFERRED;
            return Ok(());
        }
        let address = self.element_address(data, operands);
        if address == Self::frame_address(address.offset) {
            self.define_frame_address(inst, address.offset);
        } else {
            let register = self.late_temp(Kind::Int);
            T::load_address(self, register, address);
            self.define(inst, register, false);
        }
        Ok(())
    }

    #[inline]
    pub fn define_frame_address(&mut self, inst: Inst, offset: i32) {
        let value = self.value(inst);
        value.home = offset;
        value.flags |= Flags::FRAME_ADDRESS;
    }

    /// Other address spaces may stand for segments or narrow pointers.
    #[inline]
    pub(super) fn check_address_space(&self, pointer: Value) -> Selected {
        let is_foreign = self.scope.types().has_address_spaces() && self.scope.ty(pointer) != Type::PTR;
        if is_foreign { Err("address-space") } else { Ok(()) }
    }

    pub(super) fn atomic(&mut self, inst: Inst, operands: &[Value]) -> Selected {
        operands.first().map_or(Ok(()), |&pointer| self.check_address_space(pointer))?;
        T::atomic(self, inst)
    }

    #[inline(always)]
    pub(super) fn load(&mut self, inst: Inst, data: &InstData, pointer: Value) -> Selected {
        if data.is_atomic() {
            return T::atomic(self, inst);
        }
        let (class, address) = (self.class(data.ty), self.take_address(pointer));
        if address == Self::frame_address(address.offset) && self.leave_in_frame(inst, data, address.offset) {
            return Ok(());
        }
        self.load_value(inst, class, address);
        Ok(())
    }

    /// Lets a load from the frame wait for its user, to whom the slot looks like the value's home. False if it cannot.
    #[inline(always)]
    fn leave_in_frame(&mut self, inst: Inst, data: &InstData, offset: i32) -> bool {
        let value = self.value(inst);
        let can_wait = Class::is_native_type(data.ty)
            & data.is_simple_access()
            & !value.flags.intersects(Flags::NON_LOCAL.union(Flags::CROSSES_WRITE));
        if can_wait {
            value.home = offset;
            value.flags |= Flags::IN_HOME | Flags::CLEAN;
        }
        can_wait
    }

    /// All that [`Self::load`] does for most loads of a local variable, which are a third of unoptimized code.
    #[inline(always)]
    pub(super) fn leave_variable_in_frame(&mut self, inst: Inst, data: &InstData) -> bool {
        let pointer = self.scope.function.operand_pool[data.operands.start as usize];
        self.variable(pointer).is_some_and(|offset| self.leave_in_frame(inst, data, offset))
    }

    /// The offset in the frame that `pointer` is, if it is one.
    #[inline(always)]
    fn variable(&self, pointer: Value) -> Option<i32> {
        let value = self.state.values.get(pointer.bits() as usize)?;
        value.flags.contains(Flags::FRAME_ADDRESS).then_some(value.home)
    }

    /// Defines `inst` as the value whose memory image is at `address`.
    #[inline]
    pub fn load_value(&mut self, inst: Inst, class: Class, address: Address) {
        if class.kind == Kind::Memory || class.bits.div_ceil(8) != class.size {
            return self.load_bytes(inst, address);
        }
        let register = self.late_temp(class.kind);
        T::load(self, register, class.size, address);
        self.define(inst, register, true);
    }

    #[inline(never)]
    fn load_bytes(&mut self, inst: Inst, address: Address) {
        let ty = self.scope.function[inst].ty;
        if self.fills_vector_register(ty) {
            let register = self.late_temp(Kind::Float);
            T::load(self, register, Class::VECTOR.size, address);
            return self.define_vector(inst, register);
        }
        let home = Self::frame_address(self.define_memory(inst));
        self.copy_value(home, address, ty);
    }

    #[inline(always)]
    pub(super) fn store(&mut self, inst: Inst, data: &InstData, value: Value, pointer: Value) -> Selected {
        if data.is_atomic() {
            return T::atomic(self, inst);
        }
        match self.variable(pointer) {
            // Most stores are these, and their copy of the code knows the address's form.
            Some(offset) => self.store_value(Self::frame_address(offset), value),
            None => {
                let address = self.take_address(pointer);
                self.store_value(address, value);
            }
        }
        Ok(())
    }

    /// Takes an operand, and writes its memory image.
    #[inline(always)]
    pub fn store_value(&mut self, to: Address, value: Value) {
        let class = self.class_of(value);
        if class.bits == 0 || !class.is_native() {
            return self.store_bytes(to, value, class);
        }
        match self.take(value) {
            Source::Reg(register) => T::store(self, to, class.size, register),
            Source::Imm(bits) => T::store_imm(self, to, class.size, bits),
            source => {
                // A low register has a shorter encoding than the scratch register.
                let register = self.temp(Kind::Int);
                self.load_source(register, source, class);
                T::store(self, to, class.size, register);
            }
        }
    }

    #[inline(never)]
    fn store_bytes(&mut self, to: Address, value: Value, class: Class) {
        let size = self.value_size(self.scope.ty(value));
        if let Some(constant) = value.as_const() {
            return self.store_constant(to, constant);
        }
        if class.kind == Kind::Memory {
            if let Some(register) = self.vector_register(value) {
                self.take(value);
                return T::store(self, to, Class::VECTOR.size, register);
            }
            let from = Self::frame_address(self.take_memory(value));
            return self.copy_value(to, from, self.scope.ty(value));
        }
        let register = self.take_extended(value, class, false, class.working_size());
        self.store_register(to, size, register);
    }

    /// Writes exactly `size` bytes of a register, even if the machine has no such store.
    pub(super) fn store_register(&mut self, to: Address, size: u32, register: PhysReg) {
        let is_int = T::REGISTERS.vector >> register.0 & 1 == 0;
        let whole = size.next_power_of_two().max(if is_int { 1 } else { 4 });
        if whole == size {
            return T::store(self, to, size as u8, register);
        }
        let slot = Self::frame_address(self.state.frame.temp_slot(whole));
        T::store(self, slot, whole as u8, register);
        self.copy_bytes(to, slot, size);
    }

    /// Copies between places that are the same or do not overlap. With plain addresses it takes no register.
    ///
    /// A load that spans several recent stores waits for them. A small structure was likely written word by word, so
    /// it is copied that way.
    pub fn copy_bytes(&mut self, to: Address, from: Address, size: u32) {
        self.transfer(to, Some(from), size, if size <= MAX_WORDWISE_COPY { 8 } else { 16 });
    }

    /// As [`Self::copy_bytes`], but a vector stays whole, since it will be read whole.
    pub(super) fn copy_value(&mut self, to: Address, from: Address, ty: Type) {
        let size = self.value_size(ty);
        match self.scope.types().kind(ty) {
            TypeKind::Vector { .. } | TypeKind::Float(_) if size >= 16 => self.copy_vectors(to, from, size),
            _ => self.copy_bytes(to, from, size),
        }
    }

    pub(super) fn copy_vectors(&mut self, to: Address, from: Address, size: u32) {
        self.transfer(to, Some(from), size, 16);
    }

    pub fn zero_bytes(&mut self, to: Address, size: u32) {
        self.transfer(to, None, size, 16);
    }

    fn transfer(&mut self, mut to: Address, mut from: Option<Address>, size: u32, widest: u8) {
        let Registers { int_scratch, vector_scratch, .. } = T::REGISTERS;
        let mut done = 0;
        if size > MAX_UNROLLED_COPY {
            (to, from, done) = (self.plain(to), from.map(|from| self.plain(from)), size & !15);
            T::copy_loop(self, to, from, done);
        }
        if from.is_none() && size - done >= 16 {
            T::load_imm(self, vector_scratch, 0);
        }
        while done < size {
            let chunk = 1 << (size - done).ilog2().min(widest.ilog2());
            let register = if chunk == 16 { vector_scratch } else { int_scratch };
            match from {
                Some(from) => T::load(self, register, chunk, from.plus(done)),
                None if chunk < 16 => T::store_imm(self, to.plus(done), chunk, 0),
                None => {}
            }
            if from.is_some() || chunk == 16 {
                T::store(self, to.plus(done), chunk, register);
            }
            done += u32::from(chunk);
        }
    }

    /// Writes the memory image of a constant of any type. With a plain address it takes no register.
    pub(super) fn store_constant(&mut self, to: Address, constant: Const) {
        let constants = self.scope.constants();
        let size = self.value_size(constants.ty(constant));
        if size == 0 || matches!(constants.get(constant), Constant::Undef | Constant::Poison) {
            return;
        }
        if is_zero(constants, constant) {
            return self.zero_bytes(to, size);
        }
        let (mut bytes, mut fields) = (std::mem::take(&mut self.state.constant_bytes), Vec::new());
        bytes.clear();
        bytes.resize(size as usize, 0);
        if encode(constants, constant, &mut bytes, &mut fields).is_err() {
            self.hand_over("constant-expression");
        }
        self.store_image(to, &bytes);
        self.state.constant_bytes = bytes;
        for field in fields {
            if field.minus.is_some() || field.size != 8 {
                return self.hand_over("constant-expression");
            }
            self.load_symbol(T::REGISTERS.int_scratch, field.plus, field.addend);
            T::store(self, to.plus(field.offset as u32), 8, T::REGISTERS.int_scratch);
        }
    }

    fn store_image(&mut self, to: Address, bytes: &[u8]) {
        let to = if bytes.len() > MAX_UNROLLED_COPY as usize { self.plain(to) } else { to };
        let mut done = 0;
        while done < bytes.len() {
            let (rest, at) = (&bytes[done..], to.plus(done as u32));
            let zeros = rest.iter().take_while(|&&byte| byte == 0).count() & !15;
            if zeros != 0 {
                self.zero_bytes(at, zeros as u32);
                done += zeros;
                continue;
            }
            let chunk = 1 << rest.len().ilog2().min(3);
            let bits = rest[..chunk].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            T::store_imm(self, at, chunk as u8, bits);
            done += chunk;
        }
    }
}
