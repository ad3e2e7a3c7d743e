//! Where each value is, and how an instruction takes its operands and defines its result.
//!
//! Taking an operand uses up one of its uses, and locks its register until the instruction ends. In a register, the
//! bits above an integer's width are undefined unless the value is [`Flags::CLEAN`].

use super::registers::RegisterFile;
use super::{Address, FastTarget, Selector};
use limpid_ir::{Const, Constant, Inst, Type, TypeKind, Types, Value, sign_extend};
use limpid_lowering::abi::check_value_type;
use limpid_mc::PhysReg;
use limpid_object::constant::{Base, Sum, evaluate};
use limpid_target::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An integer of at most 64 bits, or a pointer.
    Int,
    /// `float` or `double`.
    Float,
    /// Anything else. It is in the frame, unless it is one of the [`vectors`](super::vectors) that fill a register.
    Memory,
}

/// How values of a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Class {
    pub kind: Kind,
    /// The power of two of bytes that holds it in its home. Zero for `Memory`.
    pub size: u8,
    pub bits: u8,
}

impl Class {
    pub const WORD: Class = Class::int(64);
    const MEMORY: Class = Class { kind: Kind::Memory, size: 0, bits: 0 };

    pub const fn int(bits: u8) -> Class {
        Class { kind: Kind::Int, size: bits.div_ceil(8).next_power_of_two(), bits }
    }

    #[inline]
    pub fn of(types: &Types, ty: Type) -> Class {
        const PRIMITIVE: [Class; 10] = {
            let mut classes = [Class::MEMORY; 10];
            classes[Type::I1.0 as usize] = Class::int(1);
            classes[Type::I8.0 as usize] = Class::int(8);
            classes[Type::I16.0 as usize] = Class::int(16);
            classes[Type::I32.0 as usize] = Class::int(32);
            classes[Type::I64.0 as usize] = Class::WORD;
            classes[Type::PTR.0 as usize] = Class::WORD;
            classes[Type::FLOAT.0 as usize] = Class { kind: Kind::Float, size: 4, bits: 32 };
            classes[Type::DOUBLE.0 as usize] = Class { kind: Kind::Float, size: 8, bits: 64 };
            classes
        };
        PRIMITIVE.get(ty.0 as usize).copied().unwrap_or_else(|| Class::of_other(types, ty))
    }

    #[inline(never)]
    fn of_other(types: &Types, ty: Type) -> Class {
        match types.kind(ty) {
            TypeKind::Int(..=64) | TypeKind::Pointer { .. } => Class::int(types.bits(ty) as u8),
            _ => Class::MEMORY,
        }
    }

    /// Whether the value fills its `size` bytes, as the machine's own integers do.
    #[inline]
    pub fn is_native(self) -> bool {
        self.bits == self.size * 8
    }

    /// Whether the type is one of the machine's own integers or floats, or a plain pointer.
    #[inline]
    pub(super) fn is_native_type(ty: Type) -> bool {
        (Type::I8..=Type::DOUBLE).contains(&ty) & (ty != Type::I128)
    }

    /// The size at which arithmetic on it is done: 4 or 8.
    #[inline]
    pub fn working_size(self) -> u8 {
        self.size.max(4)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Flags: u8 {
        /// A phi, or used by one or in another block. It lives until its interval ends.
        const NON_LOCAL = 1 << 0;
        /// Something may write memory between its definition and its last use.
        const CROSSES_WRITE = 1 << 1;
        /// The frame holds it at `home`.
        const IN_HOME = 1 << 2;
        /// `home` is a slot of its own, to be freed when it dies.
        const OWNS_HOME = 1 << 3;
        /// It *is* the frame pointer plus `home`.
        const FRAME_ADDRESS = 1 << 4;
        /// It keeps a callee-saved register for its whole life.
        const PINNED = 1 << 5;
        /// It has not been computed, and its operands have not been taken: its user does both.
        const DEFERRED = 1 << 6;
        /// All bits above its width are zero.
        const CLEAN = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(super) struct ValueState {
    pub uses: u32,
    /// The last instruction to use it, in the order of the blocks. A phi uses it at a terminator.
    pub last: u32,
    pub home: i32,
    pub register: Option<PhysReg>,
    pub flags: Flags,
}

impl ValueState {
    #[inline(always)]
    fn source(&self) -> Option<Source> {
        match self.register {
            Some(register) => Some(Source::Reg(register)),
            None if self.flags.contains(Flags::IN_HOME) => Some(Source::Frame(self.home)),
            None => self.flags.contains(Flags::FRAME_ADDRESS).then_some(Source::FrameAddress(self.home)),
        }
    }

    /// Uses up one use. Returns whether that leaves a home to be freed.
    #[inline(always)]
    fn use_once(&mut self, registers: &mut RegisterFile) -> bool {
        if self.flags.contains(Flags::NON_LOCAL) {
            return false;
        }
        self.uses = self.uses.wrapping_sub(1);
        if let (0, Some(register)) = (self.uses, self.register) {
            self.register = None;
            registers.vacate(register);
        }
        self.flags.contains(Flags::OWNS_HOME) && self.uses == 0
    }
}

/// Where an operand that fits a register can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Reg(PhysReg),
    /// It is stored at this offset from the frame pointer.
    Frame(i32),
    /// It is the frame pointer plus this offset.
    FrameAddress(i32),
    /// Its bits, zero-extended.
    Imm(u64),
    /// A constant that the linker must complete.
    Symbolic(Const),
}

impl<T: FastTarget> Selector<'_, T> {
    #[inline]
    pub fn class(&self, ty: Type) -> Class {
        Class::of(self.scope.types(), ty)
    }

    #[inline]
    pub fn class_of(&self, value: Value) -> Class {
        self.class(self.scope.ty(value))
    }

    #[inline]
    pub(super) fn value(&mut self, inst: Inst) -> &mut ValueState {
        &mut self.state.values[inst.0 as usize]
    }

    pub fn is_used(&self, inst: Inst) -> bool {
        self.state.values[inst.0 as usize].uses != 0
    }

    /// Whether the operand is in a register that this use will free.
    #[inline]
    pub fn dies_in_register(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| {
            let value = &self.state.values[inst.0 as usize];
            value.uses == 1 && value.register.is_some() && !value.flags.contains(Flags::NON_LOCAL)
        })
    }

    #[inline]
    pub(super) fn is_clean(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.state.values[inst.0 as usize].flags.contains(Flags::CLEAN))
    }

    /// Where an operand is, without taking it.
    #[inline(always)]
    pub fn peek(&mut self, value: Value) -> Source {
        match self.state.values.get(value.bits() as usize) {
            Some(value) => value.source().unwrap_or_else(|| self.undefined()),
            None => self.constant_source(value),
        }
    }

    #[inline(always)]
    fn undefined(&mut self) -> Source {
        self.fail_undefined();
        Source::Imm(0)
    }

    #[cold]
    #[inline(never)]
    fn fail_undefined(&mut self) {
        self.fail(Error::invalid("an operand is used where it is not defined"));
    }

    /// No call here returns a [`Source`], which would then go through memory on every path.
    #[inline(always)]
    fn constant_source(&mut self, value: Value) -> Source {
        let Some(constant) = value.as_const() else { return self.undefined() };
        self.constant_bits(constant).map_or(Source::Symbolic(constant), Source::Imm)
    }

    #[inline(never)]
    fn constant_bits(&self, constant: Const) -> Option<u64> {
        let constants = self.scope.constants();
        constants
            .as_int(constant)
            .or_else(|| constants.as_global(constant).is_none().then(|| self.other_constant_bits(constant))?)
    }

    #[inline(never)]
    fn other_constant_bits(&self, constant: Const) -> Option<u64> {
        let constants = self.scope.constants();
        match constants.get(constant) {
            Constant::Float(bits) => Some(bits),
            Constant::Zero | Constant::Undef | Constant::Poison => Some(0),
            Constant::Expr(_) => {
                let bits = self.class(constants.ty(constant)).bits.max(1);
                Some(evaluate(constants, constant)?.as_number()? as u64 & u64::MAX >> (64 - bits))
            }
            _ => None,
        }
    }

    /// Takes an operand where it is.
    #[inline(always)]
    pub fn take(&mut self, value: Value) -> Source {
        let Some(state) = self.state.values.get_mut(value.bits() as usize) else { return self.constant_source(value) };
        let Some(source) = state.source() else { return self.undefined() };
        if let Source::Reg(register) = source {
            self.state.registers.lock(register);
        }
        if state.use_once(&mut self.state.registers) {
            self.free_home(Inst(value.bits()));
        }
        source
    }

    /// Uses up one use.
    #[inline(always)]
    pub(super) fn release(&mut self, inst: Inst) {
        if self.state.values[inst.0 as usize].use_once(&mut self.state.registers) {
            self.free_home(inst);
        }
    }

    #[inline(never)]
    pub(super) fn free_home(&mut self, inst: Inst) {
        if self.keeps_home(inst) {
            return;
        }
        let size = self.scope.types().store_size(self.scope.function[inst].ty);
        let value = &mut self.state.values[inst.0 as usize];
        value.flags -= Flags::OWNS_HOME | Flags::IN_HOME;
        self.state.frame.free_later(value.home, size as u32);
    }

    /// Takes an operand in a register, which must not be changed.
    #[inline(always)]
    pub fn take_reg(&mut self, value: Value, class: Class) -> PhysReg {
        match self.take(value) {
            Source::Reg(register) => register,
            Source::Frame(offset) => self.bring(Inst(value.bits()), offset, class),
            source => self.make(source, class),
        }
    }

    /// Loads a value, which stays in the register for its later uses.
    fn bring(&mut self, inst: Inst, offset: i32, class: Class) -> PhysReg {
        let register = self.temp(class.kind);
        if self.is_used(inst) {
            self.occupy(inst, register);
        }
        T::load(self, register, class.size, Self::frame_address(offset));
        register
    }

    #[inline(never)]
    fn make(&mut self, source: Source, class: Class) -> PhysReg {
        let register = self.temp(class.kind);
        self.load_any_source(register, source, class);
        register
    }

    /// Takes an operand in a register that may be changed, and may become the result.
    #[inline]
    pub fn take_scratch(&mut self, value: Value, class: Class) -> PhysReg {
        let (source, register) = self.take_with_destination(value, class.kind);
        self.load_source(register, source, class);
        register
    }

    /// Takes an operand, and a register to write: the operand's own, if nothing else needs that.
    #[inline(always)]
    pub fn take_with_destination(&mut self, value: Value, kind: Kind) -> (Source, PhysReg) {
        let locked = self.state.registers.locked;
        let source = self.take(value);
        match source {
            Source::Reg(register)
                if (Self::pool(kind) & !self.state.registers.occupied & !locked) >> register.0 & 1 != 0 =>
            {
                (source, register)
            }
            _ => (source, self.temp(kind)),
        }
    }

    /// Takes an integer, extended to `size` bytes (4 or 8), in a register that may be changed.
    #[inline]
    pub fn take_extended(&mut self, value: Value, class: Class, signed: bool, size: u8) -> PhysReg {
        let ready = class.bits >= size * 8 || (!signed && self.is_clean(value));
        let (source, register) = self.take_with_destination(value, Kind::Int);
        if ready {
            self.load_source(register, source, class);
        } else {
            self.load_extended(register, source, class, signed, size);
        }
        register
    }

    /// Takes an operand in one particular register, which may be changed.
    pub fn take_into(&mut self, value: Value, class: Class, register: PhysReg) {
        if !(self.dies_in_register(value) && self.peek(value) == Source::Reg(register)) {
            self.claim(register);
        }
        // The register that it came from is free to be claimed next.
        let locked = self.state.registers.locked | 1 << register.0;
        let source = self.take(value);
        self.load_source(register, source, class);
        self.state.registers.locked = locked;
    }

    /// It may change the flags for a `Symbolic` source.
    #[inline(always)]
    pub fn load_source(&mut self, to: PhysReg, source: Source, class: Class) {
        match source {
            Source::Reg(from) if from == to => {}
            Source::Frame(offset) => T::load(self, to, class.size, Self::frame_address(offset)),
            Source::Imm(bits) => T::load_imm(self, to, bits),
            _ => self.load_any_source(to, source, class),
        }
    }

    #[inline(never)]
    fn load_any_source(&mut self, to: PhysReg, source: Source, class: Class) {
        match source {
            Source::Reg(from) => T::copy(self, to, from),
            Source::Frame(offset) => T::load(self, to, class.size, Self::frame_address(offset)),
            Source::FrameAddress(offset) => T::load_address(self, to, Self::frame_address(offset)),
            Source::Imm(bits) => T::load_imm(self, to, bits),
            Source::Symbolic(constant) => self.load_symbolic(to, constant, class),
        }
    }

    pub fn load_extended(&mut self, to: PhysReg, source: Source, class: Class, signed: bool, size: u8) {
        match source {
            Source::Imm(bits) if signed => {
                T::load_imm(self, to, sign_extend(bits, class.bits.into()) as u64 & u64::MAX >> (64 - size * 8))
            }
            Source::Imm(bits) => T::load_imm(self, to, bits),
            Source::Reg(_) | Source::Frame(_) => T::extend(self, to, source, class, signed, size),
            Source::FrameAddress(_) | Source::Symbolic(_) => {
                self.load_source(to, source, class);
                T::extend(self, to, Source::Reg(to), class, signed, size);
            }
        }
    }

    #[inline(never)]
    fn load_symbolic(&mut self, to: PhysReg, constant: Const, class: Class) {
        let constants = self.scope.constants();
        if let Some(global) = constants.as_global(constant) {
            return self.load_symbol(to, Base::Global(global), 0);
        }
        match evaluate(constants, constant) {
            Some(Sum { plus: Some(base), minus: None, offset }) if class.kind == Kind::Int => {
                self.load_symbol(to, base, offset)
            }
            _ => self.hand_over("constant-expression"),
        }
    }

    pub(super) fn load_symbol(&mut self, to: PhysReg, base: Base, offset: i64) {
        self.blocks_named |= matches!(base, Base::Block(..));
        let offset = i32::try_from(offset).map_err(|_| "constant-expression");
        if let Err(cause) = offset.and_then(|offset| T::load_symbol(self, to, base, offset)) {
            self.hand_over(cause);
        }
    }

    /// Writes `class.size` bytes. It may overwrite the integer scratch register.
    #[inline]
    pub fn store_source(&mut self, to: Address, source: Source, class: Class) {
        match source {
            Source::Reg(register) => T::store(self, to, class.size, register),
            Source::Imm(bits) => T::store_imm(self, to, class.size, bits),
            _ => {
                self.load_source(T::REGISTERS.int_scratch, source, class);
                T::store(self, to, class.size, T::REGISTERS.int_scratch);
            }
        }
    }

    /// Makes a register that this instruction holds, and no value occupies, the result.
    #[inline(always)]
    pub fn define(&mut self, inst: Inst, register: PhysReg, clean: bool) {
        let value = self.value(inst);
        value.flags.set(Flags::CLEAN, clean);
        if value.flags.contains(Flags::NON_LOCAL) {
            self.define_non_local(inst, register);
        } else if value.uses != 0 {
            self.occupy(inst, register);
        }
    }

    #[inline(never)]
    fn define_non_local(&mut self, inst: Inst, register: PhysReg) {
        let position = self.state.control.position;
        let outlives_block = self.schedule_death(inst, position) > position;
        self.occupy(inst, register);
        if outlives_block {
            self.write_home(inst, register);
        }
    }

    /// Gives the result a home for the caller to fill, and returns its offset.
    pub fn define_memory(&mut self, inst: Inst) -> i32 {
        let ty = self.scope.function[inst].ty;
        if !self.is_used(inst) {
            return self.temp_slot(ty);
        }
        let home = self.new_slot(ty);
        self.adopt_home(inst, home);
        home
    }

    pub(super) fn adopt_home(&mut self, inst: Inst, home: i32) {
        let value = self.value(inst);
        value.home = home;
        value.flags |= Flags::IN_HOME | Flags::OWNS_HOME;
        if value.flags.contains(Flags::NON_LOCAL) {
            self.schedule_death(inst, self.state.control.position);
        }
    }

    /// Takes an operand of kind `Memory`, and returns the offset of its bytes, which must not be changed.
    pub fn take_memory(&mut self, value: Value) -> i32 {
        if let Some(constant) = value.as_const() {
            let slot = self.temp_slot(self.scope.ty(value));
            self.store_constant(Self::frame_address(slot), constant);
            return slot;
        }
        if let Some(register) = self.vector_register(value) {
            self.spill(register);
        }
        if let Source::Frame(offset) = self.take(value) { offset } else { 0 }
    }

    /// The store size of a value's type, after checking that it can be held.
    pub(super) fn value_size(&mut self, ty: Type) -> u32 {
        match check_value_type(self.scope.types(), ty) {
            Ok(()) => self.scope.types().store_size(ty) as u32,
            Err(error) => {
                self.fail(error);
                0
            }
        }
    }

    pub(super) fn new_slot(&mut self, ty: Type) -> i32 {
        let size = self.value_size(ty);
        self.state.frame.new_slot(size)
    }

    /// A slot that lasts until the instruction ends.
    pub fn temp_slot(&mut self, ty: Type) -> i32 {
        let size = self.value_size(ty);
        self.state.frame.temp_slot(size)
    }

    #[inline]
    pub fn frame_address(offset: i32) -> Address {
        Address::at(T::REGISTERS.frame, offset)
    }
}
