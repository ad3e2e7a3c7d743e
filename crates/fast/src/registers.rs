//! Which value is in which register.
//!
//! A register is *occupied* while it holds a live value, and *locked* while the current instruction needs it. An
//! occupied register that is not locked may be taken at any time; its value then goes to its home.

use limpid_mc::PhysReg;

use super::values::Flags;
use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::Inst;

pub(super) struct RegisterFile {
    pub occupied: u64,
    pub locked: u64,
    /// The callee-saved registers that the prologue saves and no value keeps.
    free_pins: u64,
    /// Only an occupied register's entry means anything.
    occupants: [Inst; 64],
    /// Evictions take turns, so that two values do not keep pushing each other out.
    last_victim: u8,
}

impl Default for RegisterFile {
    fn default() -> Self {
        RegisterFile { occupied: 0, locked: 0, free_pins: 0, occupants: [Inst(0); 64], last_victim: 0 }
    }
}

impl RegisterFile {
    pub fn clear(&mut self) {
        (self.occupied, self.locked, self.last_victim) = (0, 0, 0);
    }

    #[inline]
    pub fn lock(&mut self, register: PhysReg) {
        self.locked |= 1 << register.0;
    }

    #[inline]
    pub fn vacate(&mut self, register: PhysReg) {
        self.occupied &= !(1 << register.0);
    }

    pub fn offer_pins(&mut self, registers: &[PhysReg]) {
        self.free_pins = registers.iter().fold(0, |mask, register| mask | 1 << register.0);
    }

    pub fn take_pin(&mut self) -> Option<PhysReg> {
        let register = members(self.free_pins).next()?;
        self.free_pins &= !(1 << register.0);
        Some(register)
    }

    pub fn return_pin(&mut self, register: PhysReg) {
        self.free_pins |= 1 << register.0;
    }

    #[inline]
    fn occupant(&self, register: PhysReg) -> Inst {
        self.occupants[register.index() & 63]
    }
}

#[inline]
pub(super) fn members(mut mask: u64) -> impl Iterator<Item = PhysReg> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| PhysReg(mask.trailing_zeros() as u8));
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl<T: FastTarget> Selector<'_, T> {
    #[inline]
    pub(super) fn pool(kind: Kind) -> u64 {
        if kind == Kind::Float { T::REGISTERS.vector } else { T::REGISTERS.int }
    }

    /// A register for this instruction alone.
    #[inline]
    pub fn temp(&mut self, kind: Kind) -> PhysReg {
        let registers = &self.state.registers;
        let register = match members(Self::pool(kind) & !registers.occupied & !registers.locked).next() {
            Some(register) => register,
            None => self.evict(Self::pool(kind)),
        };
        self.state.registers.lock(register);
        register
    }

    /// A register for a result that is written after all operands are read, and so may be one of theirs.
    #[inline]
    pub fn late_temp(&mut self, kind: Kind) -> PhysReg {
        self.state.registers.locked = 0;
        self.temp(kind)
    }

    #[cold]
    fn evict(&mut self, pool: u64) -> PhysReg {
        let registers = &mut self.state.registers;
        let candidates = pool & !registers.locked;
        let later = candidates & (!1 << registers.last_victim);
        let victim = members(later).chain(members(candidates)).next().expect("no instruction needs every register");
        registers.last_victim = victim.0;
        self.spill(victim);
        victim
    }

    /// Empties and locks one particular register. Claim registers before taking the operands that need none.
    pub fn claim(&mut self, register: PhysReg) {
        let registers = &mut self.state.registers;
        debug_assert!(registers.locked >> register.0 & 1 == 0, "the instruction already uses this register");
        registers.lock(register);
        if registers.occupied >> register.0 & 1 == 0 {
            return;
        }
        let pool = if T::REGISTERS.int >> register.0 & 1 != 0 { T::REGISTERS.int } else { T::REGISTERS.vector };
        // The highest registers are the least likely to be claimed next.
        match members(pool & !registers.occupied & !registers.locked).last() {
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
    pub(super) fn occupy(&mut self, inst: Inst, register: PhysReg) {
        self.value(inst).register = Some(register);
        self.state.registers.occupants[register.index() & 63] = inst;
        self.state.registers.occupied |= 1 << register.0;
    }

    /// Moves a register's value to its home. The register keeps its bits.
    pub(super) fn spill(&mut self, register: PhysReg) {
        let inst = self.state.registers.occupant(register);
        self.state.registers.vacate(register);
        let value = self.value(inst);
        value.register = None;
        if !value.flags.contains(Flags::IN_HOME) {
            self.write_home(inst, register);
        }
    }

    pub(super) fn write_home(&mut self, inst: Inst, register: PhysReg) {
        let class = self.class(self.scope.function[inst].ty);
        let size = if class.kind == Kind::Memory { Class::VECTOR.size } else { class.size };
        let home = self.state.frame.new_slot(size.into());
        T::store(self, Self::frame_address(home), size, register);
        self.note_stored(inst, home);
        let value = self.value(inst);
        value.home = home;
        value.flags |= Flags::IN_HOME | Flags::OWNS_HOME;
    }

    /// Empties every register that a call may change.
    #[inline]
    pub fn spill_all(&mut self) {
        for register in members(self.state.registers.occupied) {
            self.spill(register);
        }
    }

    /// At a block's end, whatever is still live is also in its home.
    #[inline]
    pub(super) fn forget_registers(&mut self) {
        for register in members(std::mem::take(&mut self.state.registers.occupied)) {
            let inst = self.state.registers.occupant(register);
            self.value(inst).register = None;
        }
    }

    #[inline]
    pub(super) fn end_instruction(&mut self) {
        self.state.registers.locked = 0;
        self.state.frame.free_pending();
    }
}
