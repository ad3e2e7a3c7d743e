//! The value map: where each value is, and how many of its uses are left.
//!
//! In a register, the bits above an integer's width are undefined unless the value is *clean*.

use std::ops::Range;

use limpid_ir::{Const, Function, Inst, Opcode, Scope, Value};
use limpid_mc::PhysReg;

use crate::class::{Class, Kind};
use crate::registers::RegisterFile;

use std::ops::{Index, IndexMut};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Flags: u8 {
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
pub struct ValueState {
    uses: u32,
    /// The last instruction to use it, in the order of the blocks. A phi uses it at a terminator.
    last: u32,
    home: i32,
    register: Option<PhysReg>,
    flags: Flags,
}

impl ValueState {
    /// Notes a use by `user`, which comes after all those that are noted so far.
    #[inline(always)]
    pub fn count_use(&mut self, user: Inst, is_non_local: bool, crosses_write: bool) {
        let flags =
            u8::from(is_non_local) * Flags::NON_LOCAL.bits() + u8::from(crosses_write) * Flags::CROSSES_WRITE.bits();
        self.uses = self.uses.wrapping_add(1);
        self.last = user.0;
        self.flags |= Flags::from_bits_retain(flags);
    }

    #[inline(always)]
    pub fn count_phi_use(&mut self) {
        self.uses += 1;
    }

    #[inline(always)]
    pub fn mark_non_local(&mut self) {
        self.flags |= Flags::NON_LOCAL;
    }

    #[inline(always)]
    pub fn last_use(&self) -> Inst {
        Inst(self.last)
    }

    #[inline(always)]
    pub fn set_last_use(&mut self, user: Inst) {
        self.last = user.0;
    }

    #[inline(always)]
    pub fn is_used(&self) -> bool {
        self.uses != 0
    }

    #[inline(always)]
    pub fn is_non_local(&self) -> bool {
        self.flags.contains(Flags::NON_LOCAL)
    }

    /// Whether it is defined, and has not died.
    #[inline(always)]
    pub fn is_live(&self) -> bool {
        if self.is_non_local() { self.register.is_some() || self.owns_home() } else { self.is_used() }
    }

    #[inline(always)]
    pub fn is_used_before_any_write(&self) -> bool {
        !self.flags.intersects(Flags::NON_LOCAL.union(Flags::CROSSES_WRITE))
    }

    /// Whether it may wait to become part of its one user.
    #[inline(always)]
    pub fn is_foldable(&self) -> bool {
        self.uses == 1 && self.is_used_before_any_write()
    }

    #[inline(always)]
    pub fn defer(&mut self) {
        self.flags |= Flags::DEFERRED;
    }

    #[inline(always)]
    pub fn is_deferred(&self) -> bool {
        self.flags.contains(Flags::DEFERRED)
    }

    #[inline(always)]
    pub fn is_clean(&self) -> bool {
        self.flags.contains(Flags::CLEAN)
    }

    #[inline(always)]
    pub fn set_clean(&mut self, is_clean: bool) {
        self.flags.set(Flags::CLEAN, is_clean);
    }

    #[inline(always)]
    pub fn register(&self) -> Option<PhysReg> {
        self.register
    }

    #[inline(always)]
    pub fn set_register(&mut self, register: Option<PhysReg>) {
        self.register = register;
    }

    #[inline(always)]
    pub fn dies_in_register(&self) -> bool {
        self.uses == 1 && self.register.is_some() && !self.is_non_local()
    }

    #[inline(always)]
    pub fn pin(&mut self, register: PhysReg) {
        self.register = Some(register);
        self.flags |= Flags::PINNED;
    }

    #[inline(always)]
    pub fn pinned_register(&self) -> Option<PhysReg> {
        self.register.filter(|_| self.flags.contains(Flags::PINNED))
    }

    #[inline(always)]
    pub fn unpin(&mut self) -> Option<PhysReg> {
        self.register.take_if(|_| self.flags.contains(Flags::PINNED))
    }

    #[inline(always)]
    pub fn home(&self) -> i32 {
        self.home
    }

    #[inline(always)]
    pub fn is_in_home(&self) -> bool {
        self.flags.contains(Flags::IN_HOME)
    }

    #[inline(always)]
    pub fn owns_home(&self) -> bool {
        self.flags.contains(Flags::OWNS_HOME)
    }

    #[inline(always)]
    pub fn own_home(&mut self, home: i32) {
        self.home = home;
        self.flags |= Flags::IN_HOME | Flags::OWNS_HOME;
    }

    /// Lets bytes of the frame that are not its own stand for its home.
    #[inline(always)]
    pub fn borrow_home(&mut self, offset: i32, is_clean: bool) {
        self.home = offset;
        self.flags |= if is_clean { Flags::IN_HOME | Flags::CLEAN } else { Flags::IN_HOME };
    }

    #[inline(always)]
    pub fn give_up_home(&mut self) -> i32 {
        self.flags -= Flags::OWNS_HOME | Flags::IN_HOME;
        self.home
    }

    /// Takes the last use together with the home, if that is the value's to give.
    #[inline(always)]
    pub fn pass_on_home(&mut self) -> Option<i32> {
        if self.uses != 1 || self.is_non_local() || !self.owns_home() {
            return None;
        }
        self.uses = 0;
        self.flags = Flags::empty();
        Some(self.home)
    }

    /// The offset from the frame pointer that the value is, if it is one.
    #[inline(always)]
    pub fn frame_address(&self) -> Option<i32> {
        self.flags.contains(Flags::FRAME_ADDRESS).then_some(self.home)
    }

    #[inline(always)]
    pub fn set_frame_address(&mut self, offset: i32) {
        self.home = offset;
        self.flags |= Flags::FRAME_ADDRESS;
    }

    /// Of an over-aligned alloca that is not computed yet: the offset that is to be rounded down.
    #[inline(always)]
    pub fn unaligned_address(&self) -> i32 {
        self.home
    }

    #[inline(always)]
    pub fn set_unaligned_address(&mut self, offset: i32) {
        self.home = offset;
    }

    #[inline(always)]
    pub fn source(&self) -> Option<Source> {
        match self.register {
            Some(register) => Some(Source::Reg(register)),
            None if self.flags.contains(Flags::IN_HOME) => Some(Source::Frame(self.home)),
            None => self.flags.contains(Flags::FRAME_ADDRESS).then_some(Source::FrameAddress(self.home)),
        }
    }

    /// Uses up one use. Returns whether that leaves a home to be freed.
    #[inline(always)]
    pub fn use_once(&mut self, registers: &mut RegisterFile) -> bool {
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

/// A state for each instruction, and one to spare.
#[derive(Default)]
pub struct ValueMap(Vec<ValueState>);

impl ValueMap {
    pub fn reset(&mut self, function: &Function) {
        self.0.clear();
        self.0.resize(function.insts.len() + 1, ValueState::default());
    }

    /// `None` for an operand that is no instruction.
    #[inline(always)]
    pub fn get(&self, value: Value) -> Option<&ValueState> {
        self.0.get(value.bits() as usize)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, value: Value) -> Option<&mut ValueState> {
        self.0.get_mut(value.bits() as usize)
    }

    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [ValueState] {
        &mut self.0
    }

    /// How many of these instructions, from the first on, are offsets from the frame pointer.
    #[inline(always)]
    pub fn leading_frame_addresses(&self, insts: Range<u32>) -> u32 {
        let values = &self.0[insts.start as usize..insts.end as usize];
        values.iter().take_while(|value| value.frame_address().is_some()).count() as u32
    }
}

impl Index<Inst> for ValueMap {
    type Output = ValueState;

    #[inline(always)]
    fn index(&self, inst: Inst) -> &ValueState {
        &self.0[inst.0 as usize]
    }
}

impl IndexMut<Inst> for ValueMap {
    #[inline(always)]
    fn index_mut(&mut self, inst: Inst) -> &mut ValueState {
        &mut self.0[inst.0 as usize]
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

/// Whether the value's home stays its own after its death. Such values are few, and are often the addresses of
/// variables, which a debugger should show to the end of their scopes.
#[inline]
pub fn keeps_home(scope: Scope, inst: Inst) -> bool {
    let data = &scope.function[inst];
    matches!(data.opcode, Opcode::Argument | Opcode::Alloca) && Class::of(scope.types(), data.ty).kind == Kind::Int
}
