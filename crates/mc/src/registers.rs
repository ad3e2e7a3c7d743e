//! Physical registers, sets of them, and register classes.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// A hardware register. A target numbers its integer registers first, then its vector registers, then its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(pub u8);

impl PhysReg {
    /// One more than the highest register number.
    pub const LIMIT: usize = 128;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Its bit in a [`RegMask`], if it has one.
    #[inline]
    pub const fn mask(self) -> RegMask {
        1u64.unbounded_shl(self.0 as u32)
    }
}

/// The registers numbered below 64, which are all that hold values, as bits: quicker than a [`RegSet`].
pub type RegMask = u64;

/// The registers of a mask, in ascending order.
#[inline]
pub fn members(mut mask: RegMask) -> impl Iterator<Item = PhysReg> {
    std::iter::from_fn(move || {
        let register = (mask != 0).then(|| PhysReg(mask.trailing_zeros() as u8))?;
        mask &= mask - 1;
        Some(register)
    })
}

/// The register file that a value lives in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegClass {
    /// Integers and pointers.
    Int,
    /// Floating-point scalars and all vectors.
    Vector,
}

impl RegClass {
    pub const ALL: [RegClass; 2] = [RegClass::Int, RegClass::Vector];

    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }
}

/// A set of physical registers: bit `n` stands for `PhysReg(n)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u128);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);

    pub const fn of(registers: &[PhysReg]) -> RegSet {
        let (mut set, mut at) = (RegSet::EMPTY, 0);
        while at < registers.len() {
            set = set.with(registers[at]);
            at += 1;
        }
        set
    }

    /// The registers numbered from `first` to `last`, both included.
    pub const fn range(first: PhysReg, last: PhysReg) -> RegSet {
        RegSet((u128::MAX >> (127 - last.0)) & (u128::MAX << first.0))
    }

    #[inline]
    pub const fn with(self, register: PhysReg) -> RegSet {
        RegSet(self.0 | 1 << register.0)
    }

    #[inline]
    pub const fn without(self, register: PhysReg) -> RegSet {
        RegSet(self.0 & !(1 << register.0))
    }

    #[inline]
    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    #[inline]
    pub const fn difference(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    #[inline]
    pub const fn contains(self, register: PhysReg) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    #[inline]
    pub const fn intersects(self, other: RegSet) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn insert(&mut self, register: PhysReg) {
        *self = self.with(register);
    }

    #[inline]
    pub fn remove(&mut self, register: PhysReg) {
        *self = self.without(register);
    }

    #[inline]
    pub const fn mask(self) -> RegMask {
        self.0 as u64
    }

    /// The lowest-numbered member.
    #[inline]
    pub fn first(self) -> Option<PhysReg> {
        (self.0 != 0).then(|| PhysReg(self.0.trailing_zeros() as u8))
    }

    /// The members in ascending order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = PhysReg> {
        std::iter::from_fn(move || {
            let register = self.first()?;
            self.0 &= self.0 - 1;
            Some(register)
        })
    }
}

impl FromIterator<PhysReg> for RegSet {
    fn from_iter<I: IntoIterator<Item = PhysReg>>(registers: I) -> RegSet {
        registers.into_iter().fold(RegSet::EMPTY, RegSet::with)
    }
}

impl BitOr for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitor(self, other: RegSet) -> RegSet {
        self.union(other)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;
    #[inline]
    fn sub(self, other: RegSet) -> RegSet {
        self.difference(other)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegSet) {
        *self = *self | other;
    }
}

impl BitAndAssign for RegSet {
    #[inline]
    fn bitand_assign(&mut self, other: RegSet) {
        *self = *self & other;
    }
}

impl SubAssign for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: RegSet) {
        *self = *self - other;
    }
}

/// A target's register files.
#[derive(Debug)]
pub struct Registers {
    /// For each class, the registers that may be allocated, the preferred first. A class has at most 32, and their
    /// numbers span no more than that.
    pub allocation_order: [&'static [PhysReg]; 2],
    /// For each class, all its registers.
    pub classes: [RegSet; 2],
    pub stack_pointer: PhysReg,
    pub frame_pointer: PhysReg,
    pub flags: PhysReg,
    /// By register number: the name of the whole register.
    pub names: &'static [&'static str],
}

impl Registers {
    pub fn class_of(&self, register: PhysReg) -> RegClass {
        if self.classes[RegClass::Int.index()].contains(register) { RegClass::Int } else { RegClass::Vector }
    }
}
