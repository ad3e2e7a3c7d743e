//! What a call leaves of each register.

use super::{PhysReg, RegSet};

/// The registers that a callee preserves, and how much of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Preserved {
    /// Those of which it keeps anything.
    pub registers: RegSet,
    /// Those among them of which it keeps only the low `partial_bytes`.
    pub partial: RegSet,
    pub partial_bytes: u8,
}

impl Preserved {
    pub const fn whole(registers: RegSet) -> Preserved {
        Preserved { registers, partial: RegSet::EMPTY, partial_bytes: 0 }
    }

    /// Adds the low `bytes` of each register of `partial`.
    pub const fn with_low_bytes(self, bytes: u8, partial: RegSet) -> Preserved {
        Preserved { registers: self.registers.union(partial), partial, partial_bytes: bytes }
    }

    #[inline]
    pub fn contains(&self, register: PhysReg) -> bool {
        self.registers.contains(register)
    }

    /// The registers of which at least so many bytes are kept.
    #[inline]
    pub fn keeping(&self, bytes: u8) -> RegSet {
        if bytes <= self.partial_bytes { self.registers } else { self.registers - self.partial }
    }

    pub fn without(self, registers: RegSet) -> Preserved {
        Preserved { registers: self.registers - registers, partial: self.partial - registers, ..self }
    }

    /// The registers of which `self` keeps at least as much as `other` does.
    pub fn as_much_as(&self, other: &Preserved) -> RegSet {
        self.keeping(u8::MAX) | self.keeping(other.partial_bytes) & other.partial
    }

    /// Whether `self` keeps all that `other` does.
    pub fn covers(&self, other: &Preserved) -> bool {
        (other.registers - self.as_much_as(other)).is_empty()
    }

    /// What both keep.
    pub fn intersection(self, other: Preserved) -> Preserved {
        let registers = self.registers & other.registers;
        let limiting = [self, other].into_iter().filter(|it| it.partial.intersects(registers));
        let partial_bytes = limiting.map(|it| it.partial_bytes).min().unwrap_or(0);
        Preserved { registers, partial: (self.partial | other.partial) & registers, partial_bytes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_decide_what_covers_what_for_any_register_number() {
        let high = RegSet::range(PhysReg(100), PhysReg(127));
        let low_bytes = |bytes| Preserved::whole(RegSet::of(&[PhysReg(3)])).with_low_bytes(bytes, high);
        assert!(low_bytes(16).covers(&low_bytes(8)));
        assert!(!low_bytes(8).covers(&low_bytes(16)));
        assert!(Preserved::whole(RegSet::ALL).covers(&low_bytes(16)));
        assert!(!low_bytes(16).covers(&Preserved::whole(high)));
        assert_eq!(low_bytes(16).intersection(low_bytes(8)), low_bytes(8));
        assert_eq!(low_bytes(8).keeping(16), RegSet::of(&[PhysReg(3)]));
    }
}
