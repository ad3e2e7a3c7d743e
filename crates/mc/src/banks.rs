//! What a target declares of its registers: the banks that values live in, and the classes that operands allow.
//!
//! A virtual register belongs to a bank, and is copied only within it. An operand has a class, which is a bank or a part
//! of one. Only the allocator and the passes after it heed classes, so no earlier pass has to keep them true.

use super::{PhysReg, RegSet};

/// A register file: an index into [`RegisterInfo::banks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegBank(pub u8);

impl RegBank {
    /// The most that a target may have.
    pub const LIMIT: usize = 4;
    /// The most registers in one.
    pub const MAX_MEMBERS: usize = 32;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registers that an operand allows: an index into [`RegisterInfo::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegClass(pub u8);

#[derive(Debug)]
pub struct BankInfo {
    /// In machine IR, before the number of bits: `gr` gives `%3:gr32`.
    pub name: &'static str,
    /// In the scheduler's traces.
    pub pressure_set: &'static str,
    /// Their numbers are consecutive.
    pub members: RegSet,
    /// Those that may be allocated, the preferred first.
    pub allocation_order: &'static [PhysReg],
    /// The same, as a set.
    pub allocatable: RegSet,
    /// The bytes that a register has on every processor. A `COPY` without a size moves so many. No caller counts on a
    /// callee to keep more, since that may be compiled for another processor.
    pub base_size: u8,
}

impl BankInfo {
    pub const fn new(
        [name, pressure_set]: [&'static str; 2],
        members: RegSet,
        base_size: u8,
        allocation_order: &'static [PhysReg],
    ) -> BankInfo {
        BankInfo { name, pressure_set, members, allocation_order, allocatable: RegSet::of(allocation_order), base_size }
    }
}

#[derive(Debug)]
pub struct ClassInfo {
    pub bank: RegBank,
    pub allowed: RegSet,
}

/// The bank that holds each kind of legal type.
#[derive(Debug)]
pub struct TypeBanks {
    /// And pointers.
    pub integer: RegBank,
    pub float: RegBank,
    pub vector: RegBank,
    /// Vectors of `i1`.
    pub mask: RegBank,
}

#[derive(Debug)]
pub struct RegisterInfo {
    pub banks: &'static [BankInfo],
    pub classes: &'static [ClassInfo],
    pub type_banks: TypeBanks,
    pub stack_pointer: PhysReg,
    pub frame_pointer: PhysReg,
    /// The register of the condition flags, if there is one. It is in no bank.
    pub flags: Option<PhysReg>,
    /// By number: the name of the whole register.
    pub names: &'static [&'static str],
    /// What unwind and debug information call a register.
    pub dwarf_number: fn(PhysReg) -> u16,
}

impl RegisterInfo {
    /// Makes it a compile error to declare what the shared passes have no room for.
    pub const fn checked(self) -> RegisterInfo {
        assert!(self.banks.len() <= RegBank::LIMIT, "too many banks");
        assert!(self.names.len() <= PhysReg::LIMIT, "too many registers");
        let mut taken = self.flags_set();
        let mut bank = 0;
        while bank < self.banks.len() {
            let BankInfo { members, allocatable, .. } = self.banks[bank];
            assert!(members.len() <= RegBank::MAX_MEMBERS, "a bank has too many registers");
            assert!(((members.0 >> members.0.trailing_zeros()) + 1).is_power_of_two(), "a bank's numbers have a gap");
            assert!((members.0.ilog2() as usize) < self.names.len(), "a register has no name");
            assert!(allocatable.difference(members).is_empty(), "a bank allocates another's register");
            assert!(!taken.intersects(members), "a register is in two banks");
            taken = taken.union(members);
            bank += 1;
        }
        self
    }

    pub fn banks(&self) -> impl Iterator<Item = (RegBank, &'static BankInfo)> + use<> {
        (0..).map(RegBank).zip(self.banks)
    }

    #[inline]
    pub fn bank(&self, bank: RegBank) -> &'static BankInfo {
        &self.banks[bank.index()]
    }

    #[inline]
    pub fn class(&self, class: RegClass) -> &'static ClassInfo {
        &self.classes[usize::from(class.0)]
    }

    /// `None` for a register that holds no values, such as the flags.
    pub fn bank_of(&self, register: PhysReg) -> Option<RegBank> {
        self.banks().find(|(_, info)| info.members.contains(register)).map(|(bank, _)| bank)
    }

    /// The registers of all banks.
    pub fn all(&self) -> RegSet {
        self.banks.iter().fold(RegSet::EMPTY, |all, bank| all | bank.members)
    }

    /// The flags' register, or nothing.
    #[inline]
    pub const fn flags_set(&self) -> RegSet {
        if let Some(flags) = self.flags { RegSet::EMPTY.with(flags) } else { RegSet::EMPTY }
    }

    /// Whether `allowed` rules out a register that the bank could allocate.
    pub fn restricts(&self, bank: RegBank, allowed: RegSet) -> bool {
        !(self.bank(bank).allocatable - allowed).is_empty()
    }

    pub fn named(&self, name: &str) -> Option<PhysReg> {
        self.names.iter().position(|&known| known == name).map(|number| PhysReg(number as u8))
    }
}
