//! How an instruction takes its operands, borrows registers and defines its result.
//!
//! Taking an operand uses up one of its uses, and locks its register until the instruction ends.

use limpid_ir::{Const, Constant, Inst, InstData, Scope, Type, TypeKind, Value, sign_extend};
use limpid_lowering::abi::check_value_type;
use limpid_mc::PhysReg;
use limpid_mc::code::CodeBuffer;
use limpid_object::constant::{Base, Sum, evaluate};
use limpid_observe::Observer;
use limpid_target::{Error, GlobalAccess, Options};

use crate::blocks::BlockOrder;
use crate::class::{Class, Kind};
use crate::debug_values::{DebugValues, Tracker};
use crate::frame::Frame;
use crate::liveness::Liveness;
use crate::operands::Address;
use crate::registers::RegisterFile;
use crate::target::{FastTarget, SnippetCompiler};
use crate::values::{Source, ValueMap, ValueState, keeps_home};

/// Why something was not selected: a few words joined by dashes, as the counters show them.
pub type Cause = &'static str;
pub type Selected = Result<(), Cause>;

/// Why the walk ends early.
pub(crate) enum Stop {
    Error(Error),
    HandOver(Cause),
    /// An assumption was wrong, and the function must start again with these.
    Restart(Assumptions),
}

/// What is taken for granted about a function, since it nearly always holds and is known only later.
#[derive(Clone, Copy, Default)]
pub(crate) struct Assumptions {
    /// It calls `setjmp` or its like, so no slot or register may be shared.
    pub returns_twice: bool,
    /// The bytes of arguments that a dynamic alloca must leave room for.
    pub outgoing: u64,
}

/// What a [`Selector`] keeps, in buffers that one function after another reuses.
#[derive(Default)]
pub(crate) struct State {
    pub values: ValueMap,
    pub registers: RegisterFile,
    pub frame: Frame,
    pub blocks: BlockOrder,
    pub liveness: Liveness,
    pub debug_values: DebugValues,
    /// Where a constant's memory image is put together.
    pub constant_bytes: Vec<u8>,
}

/// One function on its way through the fast tier.
pub struct Selector<'a, T> {
    pub scope: Scope<'a>,
    pub options: &'a Options,
    pub target: &'a mut T,
    pub code: &'a mut CodeBuffer,
    pub(crate) state: &'a mut State,
    pub(crate) snippets: &'a mut dyn SnippetCompiler,
    pub(crate) observer: &'a mut Observer,
    /// Bit `n` forces a miss of `Opcode::ALL[n]`.
    pub(crate) skipped: u128,
    /// Whether the module declares an intrinsic that makes no code.
    pub(crate) has_markers: bool,
    /// That of the block that is being emitted.
    pub(crate) position: u32,
    pub(crate) assumed: Assumptions,
    /// Whether a `blockaddress` names one of the function's blocks.
    pub(crate) blocks_named: bool,
    /// Set in the middle of an instruction, which then finishes with harmless stand-ins.
    pub(crate) stop: Option<Stop>,
}

impl<'a, T: FastTarget> Selector<'a, T> {
    /// Orders the blocks, finds each value's uses, and starts on an empty frame.
    pub(crate) fn analyze(&mut self) {
        let State { values, registers, frame, blocks, liveness, debug_values, .. } = &mut *self.state;
        blocks.arrange(self.scope.function);
        liveness.compute(self.scope, self.has_markers, blocks, values);
        blocks.find_loops();
        let may_share = !self.assumed.returns_twice;
        let pins =
            if may_share { liveness.count_hot_phis(self.scope, blocks).min(T::REGISTERS.pinnable.len()) } else { 0 };
        registers.reset(&T::REGISTERS.pinnable[..pins]);
        frame.start(pins, may_share);
        debug_values.clear();
    }

    #[inline]
    pub(crate) fn end_instruction(&mut self) {
        self.state.registers.unlock_all();
        self.state.frame.free_pending();
    }

    /// Whatever is still live is also in its home by now.
    #[inline]
    pub(crate) fn end_block(&mut self) {
        for register in self.state.registers.vacate_all() {
            let inst = self.state.registers.occupant(register);
            self.value(inst).set_register(None);
        }
        if self.state.liveness.has_deaths(self.position) {
            self.free_dead_values();
        }
    }

    /// Frees what the values that die with the current block held.
    #[inline(never)]
    fn free_dead_values(&mut self) {
        while let Some(inst) = self.state.liveness.pop_death(self.position) {
            let value = self.value(inst);
            if value.owns_home() {
                self.free_home(inst);
            } else if let Some(register) = value.unpin() {
                self.state.registers.return_pin(register);
            }
        }
        self.state.frame.free_pending();
    }

    /// Whether any code follows the current terminator.
    pub fn has_more_blocks(&self) -> bool {
        self.position + 1 < self.state.blocks.count()
    }

    pub fn frame(&mut self) -> &mut Frame {
        &mut self.state.frame
    }

    /// Ends the function with an error, once the current instruction is done.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.stop.get_or_insert(Stop::Error(error));
    }

    /// Sends the whole function through the DAG, once the current instruction is done.
    #[cold]
    pub fn hand_over(&mut self, cause: Cause) {
        self.stop.get_or_insert(Stop::HandOver(cause));
    }

    #[inline(always)]
    pub(crate) fn debug_values(&mut self) -> Tracker<'_> {
        let State { debug_values, values, .. } = &mut *self.state;
        Tracker { state: debug_values, scope: self.scope, values, code: self.code, dwarf_number: T::dwarf_number }
    }

    /// Why an operation on this type misses.
    pub fn type_cause(&self, ty: Type) -> Cause {
        match self.scope.types().kind(ty) {
            TypeKind::Vector { .. } => "vector-type",
            TypeKind::Int(65..) => "wide-integer",
            TypeKind::Int(_) => "odd-integer",
            TypeKind::Pointer { .. } => "address-space",
            TypeKind::Float(_) => "float-type",
            _ => "aggregate-type",
        }
    }

    /// The only instruction that uses `inst`, if that comes later in its block and before anything writes memory.
    /// Until then, `inst` may wait to become part of it.
    #[inline]
    pub(crate) fn folding_user(&self, inst: Inst) -> Option<&'a InstData> {
        let value = &self.state.values[inst];
        (value.is_foldable() && self.skipped == 0).then(|| &self.scope.function[value.last_use()])
    }

    /// Gives up the operands of an instruction whose result nobody needs.
    pub fn discard(&mut self, operands: &[Value]) {
        for inst in operands.iter().filter_map(|operand| operand.as_inst()) {
            self.release(inst);
        }
    }

    #[inline]
    pub fn class(&self, ty: Type) -> Class {
        Class::of(self.scope.types(), ty)
    }

    #[inline]
    pub fn class_of(&self, value: Value) -> Class {
        self.class(self.scope.ty(value))
    }

    #[inline]
    pub(crate) fn value(&mut self, inst: Inst) -> &mut ValueState {
        &mut self.state.values[inst]
    }

    pub fn is_used(&self, inst: Inst) -> bool {
        self.state.values[inst].is_used()
    }

    /// Whether the operand is in a register that this use will free.
    #[inline]
    pub fn dies_in_register(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.state.values[inst].dies_in_register())
    }

    #[inline]
    pub(crate) fn is_clean(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.state.values[inst].is_clean())
    }

    /// Where an operand is, without taking it.
    #[inline(always)]
    pub fn peek(&mut self, value: Value) -> Source {
        match self.state.values.get(value) {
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
        let Some(state) = self.state.values.get_mut(value) else { return self.constant_source(value) };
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
    fn release(&mut self, inst: Inst) {
        if self.state.values[inst].use_once(&mut self.state.registers) {
            self.free_home(inst);
        }
    }

    #[inline(never)]
    fn free_home(&mut self, inst: Inst) {
        if keeps_home(self.scope, inst) {
            return;
        }
        let size = self.scope.types().store_size(self.scope.function[inst].ty);
        let home = self.value(inst).give_up_home();
        self.state.frame.free_later(home, size as u32);
    }

    /// Takes an operand in a register, which must not be changed.
    #[inline(always)]
    pub fn take_reg(&mut self, value: Value, class: Class) -> PhysReg {
        match self.take(value) {
            Source::Reg(register) => register,
            Source::Frame(offset) => self.reload(Inst(value.bits()), offset, class),
            source => self.materialize(source, class),
        }
    }

    /// Loads a value, which stays in the register for its later uses.
    fn reload(&mut self, inst: Inst, offset: i32, class: Class) -> PhysReg {
        let register = self.temp(class.kind);
        if self.is_used(inst) {
            self.occupy(inst, register);
        }
        T::load(self, register, class.size, T::frame_address(offset));
        register
    }

    #[inline(never)]
    fn materialize(&mut self, source: Source, class: Class) -> PhysReg {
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
        let locked = self.state.registers.locks();
        let source = self.take(value);
        match source {
            Source::Reg(register) if self.state.registers.is_reusable(register, Self::pool(kind), locked) => {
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
        let locked = self.state.registers.locks().with(register);
        let source = self.take(value);
        self.load_source(register, source, class);
        self.state.registers.restore_locks(locked);
    }

    /// It may change the flags for a `Symbolic` source.
    #[inline(always)]
    pub fn load_source(&mut self, to: PhysReg, source: Source, class: Class) {
        match source {
            Source::Reg(from) if from == to => {}
            Source::Frame(offset) => T::load(self, to, class.size, T::frame_address(offset)),
            Source::Imm(bits) => T::load_imm(self, to, bits),
            _ => self.load_any_source(to, source, class),
        }
    }

    #[inline(never)]
    fn load_any_source(&mut self, to: PhysReg, source: Source, class: Class) {
        match source {
            Source::Reg(from) => T::copy(self, to, from),
            Source::Frame(offset) => T::load(self, to, class.size, T::frame_address(offset)),
            Source::FrameAddress(offset) => T::load_address(self, to, T::frame_address(offset)),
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

    pub(crate) fn load_symbol(&mut self, to: PhysReg, base: Base, offset: i64) {
        self.blocks_named |= matches!(base, Base::Block(..));
        let access = match base {
            Base::Global(global) => Some(self.options.access(self.scope.module, global)),
            Base::Plt(global) if !self.scope.module[global].dso_local => None,
            Base::Plt(_) | Base::Block(..) => Some(GlobalAccess::Direct),
        };
        let (Some(access), Ok(offset)) = (access, i32::try_from(offset)) else {
            return self.hand_over("constant-expression");
        };
        if let Err(cause) = T::load_symbol(self, to, base.target(), access, offset) {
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
        value.set_clean(clean);
        if value.is_non_local() {
            self.define_non_local(inst, register);
        } else if value.is_used() {
            self.occupy(inst, register);
        }
    }

    #[inline(never)]
    fn define_non_local(&mut self, inst: Inst, register: PhysReg) {
        let position = self.position;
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

    pub(crate) fn adopt_home(&mut self, inst: Inst, home: i32) {
        let value = self.value(inst);
        value.own_home(home);
        if value.is_non_local() {
            self.schedule_death(inst, self.position);
        }
    }

    /// The store size of a value's type, after checking that it can be held.
    pub(crate) fn value_size(&mut self, ty: Type) -> u32 {
        match check_value_type(self.scope.types(), ty) {
            Ok(()) => self.scope.types().store_size(ty) as u32,
            Err(error) => {
                self.fail(error);
                0
            }
        }
    }

    pub(crate) fn new_slot(&mut self, ty: Type) -> i32 {
        let size = self.value_size(ty);
        self.state.frame.new_slot(size)
    }

    /// A slot that lasts until the instruction ends.
    pub fn temp_slot(&mut self, ty: Type) -> i32 {
        let size = self.value_size(ty);
        self.state.frame.temp_slot(size)
    }

    #[inline]
    pub fn define_frame_address(&mut self, inst: Inst, offset: i32) {
        self.value(inst).set_frame_address(offset);
    }

    pub fn define_imm(&mut self, inst: Inst, bits: u64) {
        let register = self.temp(Kind::Int);
        T::load_imm(self, register, bits);
        self.define(inst, register, true);
    }

    /// Defines an `i1` from the flags.
    pub fn define_cond(&mut self, inst: Inst, cond: T::Cond) {
        let register = self.late_temp(Kind::Int);
        T::set(self, cond, register);
        self.define(inst, register, true);
    }

    /// Defines a `{ iN, i1 }` from a register and the flags.
    pub fn define_with_flag(&mut self, inst: Inst, class: Class, value: PhysReg, flag: T::Cond) {
        let home = T::frame_address(self.define_memory(inst));
        T::store(self, home, class.size, value);
        T::set_byte(self, flag, T::REGISTERS.int_scratch);
        T::store(self, home.plus(class.size.into()), 1, T::REGISTERS.int_scratch);
    }

    /// Arranges for a value that is defined at `position` to die at the end of its interval, and returns that end.
    pub(crate) fn schedule_death(&mut self, inst: Inst, position: u32) -> u32 {
        let State { values, blocks, liveness, .. } = &mut *self.state;
        let last_use = blocks.position_near(self.scope.function, values[inst].last_use(), position);
        let end = blocks.live_until(position, last_use);
        liveness.schedule_death(inst, end);
        end
    }

    /// Emits code that runs if `cond` holds. It must not take or define anything.
    pub fn only_if(&mut self, cond: T::Cond, emit: impl FnOnce(&mut Self)) {
        let done = self.code.new_label();
        T::branch(self, T::invert(cond), done);
        emit(self);
        self.code.bind(done);
    }

    #[inline]
    fn pool(kind: Kind) -> u64 {
        if kind == Kind::Float { T::REGISTERS.vector } else { T::REGISTERS.int }
    }

    /// A register for this instruction alone.
    #[inline]
    pub fn temp(&mut self, kind: Kind) -> PhysReg {
        let free = self.state.registers.free_in(Self::pool(kind)).next();
        let register = free.unwrap_or_else(|| self.evict(Self::pool(kind)));
        self.state.registers.lock(register);
        register
    }

    /// A register for a result that is written after all operands are read, and so may be one of theirs.
    #[inline]
    pub fn late_temp(&mut self, kind: Kind) -> PhysReg {
        self.state.registers.unlock_all();
        self.temp(kind)
    }

    #[cold]
    fn evict(&mut self, pool: u64) -> PhysReg {
        let victim = self.state.registers.next_victim(pool);
        self.spill(victim);
        victim
    }

    /// Empties and locks one particular register. Claim registers before taking the operands that need none.
    pub fn claim(&mut self, register: PhysReg) {
        let registers = &mut self.state.registers;
        debug_assert!(!registers.is_locked(register), "the instruction already uses this register");
        registers.lock(register);
        if !registers.is_occupied(register) {
            return;
        }
        let pool = if T::REGISTERS.int >> register.0 & 1 != 0 { T::REGISTERS.int } else { T::REGISTERS.vector };
        // The highest registers are the least likely to be claimed next.
        match registers.free_in(pool).last() {
            Some(other) => {
                let occupant = registers.occupant(register);
                registers.vacate(register);
                T::copy(self, other, register);
                self.occupy(occupant, other);
            }
            None => self.spill(register),
        }
    }

    #[inline(always)]
    pub(crate) fn occupy(&mut self, inst: Inst, register: PhysReg) {
        self.value(inst).set_register(Some(register));
        self.state.registers.occupy(register, inst);
    }

    /// Moves a register's value to its home. The register keeps its bits.
    pub(crate) fn spill(&mut self, register: PhysReg) {
        let inst = self.state.registers.occupant(register);
        self.state.registers.vacate(register);
        let value = self.value(inst);
        value.set_register(None);
        if !value.is_in_home() {
            self.write_home(inst, register);
        }
    }

    fn write_home(&mut self, inst: Inst, register: PhysReg) {
        let class = self.class(self.scope.function[inst].ty);
        let size = if class.kind == Kind::Memory { Class::VECTOR.size } else { class.size };
        let home = self.state.frame.new_slot(size.into());
        T::store(self, T::frame_address(home), size, register);
        self.debug_values().note_stored(inst, home);
        self.value(inst).own_home(home);
    }

    /// Empties every register that a call may change.
    #[inline]
    pub fn spill_all(&mut self) {
        for register in self.state.registers.occupied() {
            self.spill(register);
        }
    }
}
