//! Which value is in which register.
//!
//! A register is *occupied* while it holds a live value, and *locked* while the current instruction needs it. An
//! occupied register that is not locked may be taken at any time; its value then goes to its home.

use limpid_ir::Inst;
use limpid_mc::PhysReg;

/// Bit `n` of a mask stands for `PhysReg(n)`.
pub struct RegisterFile {
    occupied: u64,
    locked: u64,
    /// The callee-saved registers that the prologue saves and no value keeps.
    free_pins: u64,
    /// Only an occupied register's entry means anything.
    occupants: [Inst; 64],
    /// Evictions take turns, so that two values do not keep pushing each other out.
    last_victim: u8,
}

/// The registers that were locked at some point.
#[derive(Clone, Copy)]
pub struct Locks(u64);

impl Locks {
    #[inline(always)]
    pub fn with(self, register: PhysReg) -> Locks {
        Locks(self.0 | 1 << register.0)
    }
}

impl Default for RegisterFile {
    fn default() -> Self {
        RegisterFile { occupied: 0, locked: 0, free_pins: 0, occupants: [Inst(0); 64], last_victim: 0 }
    }
}

impl RegisterFile {
    /// Starts a function whose prologue saves `pins`.
    pub fn reset(&mut self, pins: &[PhysReg]) {
        self.occupied = 0;
        self.locked = 0;
        self.last_victim = 0;
        self.free_pins = pins.iter().fold(0, |mask, register| mask | 1 << register.0);
    }

    #[inline(always)]
    pub fn lock(&mut self, register: PhysReg) {
        self.locked |= 1 << register.0;
    }

    #[inline(always)]
    pub fn is_locked(&self, register: PhysReg) -> bool {
        self.locked >> register.0 & 1 != 0
    }

    #[inline(always)]
    pub fn unlock_all(&mut self) {
        self.locked = 0;
    }

    #[inline(always)]
    pub fn locks(&self) -> Locks {
        Locks(self.locked)
    }

    #[inline(always)]
    pub fn restore_locks(&mut self, locks: Locks) {
        self.locked = locks.0;
    }

    #[inline(always)]
    pub fn occupy(&mut self, register: PhysReg, inst: Inst) {
        self.occupants[register.index() & 63] = inst;
        self.occupied |= 1 << register.0;
    }

    #[inline(always)]
    pub fn vacate(&mut self, register: PhysReg) {
        self.occupied &= !(1 << register.0);
    }

    /// Gives the registers that were occupied, whose occupants can still be asked for.
    #[inline(always)]
    pub fn vacate_all(&mut self) -> impl Iterator<Item = PhysReg> + use<> {
        members(std::mem::take(&mut self.occupied))
    }

    #[inline(always)]
    pub fn occupant(&self, register: PhysReg) -> Inst {
        self.occupants[register.index() & 63]
    }

    #[inline(always)]
    pub fn is_occupied(&self, register: PhysReg) -> bool {
        self.occupied >> register.0 & 1 != 0
    }

    #[inline(always)]
    pub fn occupied(&self) -> impl Iterator<Item = PhysReg> + use<> {
        members(self.occupied)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.occupied == 0
    }

    /// Those of `pool` that are neither occupied nor locked, the lowest first.
    #[inline(always)]
    pub fn free_in(&self, pool: u64) -> impl Iterator<Item = PhysReg> + use<> {
        members(pool & !self.occupied & !self.locked)
    }

    /// Whether an operand's register may be written: no value has it now, and no `earlier` operand needs it.
    #[inline(always)]
    pub fn is_reusable(&self, register: PhysReg, pool: u64, earlier: Locks) -> bool {
        (pool & !self.occupied & !earlier.0) >> register.0 & 1 != 0
    }

    /// The register of `pool` whose turn it is to be evicted.
    pub fn next_victim(&mut self, pool: u64) -> PhysReg {
        let candidates = pool & !self.locked;
        let later = candidates & (!1 << self.last_victim);
        let victim = members(later).chain(members(candidates)).next().expect("no instruction needs every register");
        self.last_victim = victim.0;
        victim
    }

    pub fn take_pin(&mut self) -> Option<PhysReg> {
        let register = members(self.free_pins).next()?;
        self.free_pins &= !(1 << register.0);
        Some(register)
    }

    pub fn return_pin(&mut self, register: PhysReg) {
        self.free_pins |= 1 << register.0;
    }
}

#[inline]
pub fn members(mut mask: u64) -> impl Iterator<Item = PhysReg> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| PhysReg(mask.trailing_zeros() as u8));
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
