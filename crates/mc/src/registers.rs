//! Physical registers, and sets of them.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// A hardware register, whatever its width. A target numbers those of one bank in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(pub u8);

impl PhysReg {
    /// One more than the highest register number.
    pub const LIMIT: usize = u128::BITS as usize;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of physical registers: bit `n` stands for `PhysReg(n)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u128);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u128::MAX);

    pub const fn of(registers: &[PhysReg]) -> RegSet {
        let mut set = RegSet::EMPTY;
        let mut at = 0;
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
