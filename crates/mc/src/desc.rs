//! The description of one opcode: its operands and its effects.

use super::{Opcode, RegClass, RegSet, opcode};

/// What an explicit operand is. Definitions come first, as in LLVM: `ADD32rr` is `[Def, Tied, Use]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A register that is written after all inputs are read.
    Def(RegClass),
    /// A register that is written before all inputs are read, and so shares a register with none of them.
    EarlyDef(RegClass),
    /// A register that is read.
    Use(RegClass),
    /// A register that is read, and must be the same as a definition: the n-th `Tied` goes with the n-th definition.
    Tied(RegClass),
    /// A whole address.
    Mem,
    /// An integer, a condition code, or a symbol's address.
    Imm,
    /// Where a direct branch or call goes.
    Target,
}

bitflags::bitflags! {
    /// The effects and properties of an opcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstrFlags: u16 {
        const MAY_LOAD = 1 << 0;
        const MAY_STORE = 1 << 1;
        /// Never removed, duplicated in time, or moved past another such instruction or a memory access.
        const SIDE_EFFECTS = 1 << 2;
        /// A jump of any kind. It ends its block, unless further branches follow.
        const BRANCH = 1 << 3;
        /// Control never reaches the next instruction: unconditional jumps, returns, tail calls and traps.
        const BARRIER = 1 << 4;
        /// A branch whose destination is computed.
        const INDIRECT = 1 << 5;
        const CALL = 1 << 6;
        /// Leaves the function. A tail call is both `CALL` and `RETURN`.
        const RETURN = 1 << 7;
        /// The first two register inputs may change places, with no other change.
        const COMMUTABLE = 1 << 8;
        /// As cheap to repeat as to reload, given that it reads no register.
        const REMATERIALIZABLE = 1 << 9;
        /// Has no encoding: the target expands it.
        const PSEUDO = 1 << 10;
        /// May fault on some inputs (division), so it is never run speculatively.
        const MAY_TRAP = 1 << 11;
        /// Further operands may follow those that are described.
        const VARIADIC = 1 << 12;
        /// Yields no bytes.
        const META = 1 << 13;
        /// Writes the flags register. Machine IR derives this and the next; a table need not set them.
        const WRITES_FLAGS = 1 << 14;
        const READS_FLAGS = 1 << 15;
    }
}

impl Role {
    /// The class of a register operand.
    #[inline]
    pub fn class(self) -> Option<RegClass> {
        match self {
            Role::Def(class) | Role::EarlyDef(class) | Role::Use(class) | Role::Tied(class) => Some(class),
            Role::Mem | Role::Imm | Role::Target => None,
        }
    }
}

/// The kind of work an instruction does, which a CPU model maps to ports and a latency.
///
/// An instruction that folds a memory access has its operation's class; `MAY_LOAD` and `MAY_STORE` add the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SchedClass {
    None,
    Move,
    Alu,
    /// Computes an address, and accesses no memory.
    Address,
    Shift,
    Select,
    BitCount,
    Mul,
    Div32,
    Div64,
    Load,
    Store,
    Branch,
    Call,
    FpAdd,
    FpMul,
    FpFma,
    FpDiv,
    FpSqrt,
    FpCompare,
    FpConvert,
    VecMove,
    VecLogic,
    VecAlu,
    VecShift,
    VecMul,
    VecShuffle,
    /// A shuffle that crosses 128-bit lanes.
    VecPermute,
    /// A move between the register files.
    Transfer,
    /// Microcoded, atomic or serializing.
    Complex,
}

impl SchedClass {
    pub const COUNT: usize = SchedClass::Complex as usize + 1;
}

/// The opcode that does the same with one register operand in memory.
///
/// The twin has a `Mem` in place of that operand. If the operand is a definition with a tied input (`ADD32rr` to
/// `ADD32mr`), the one `Mem` replaces both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    /// An index into [`InstrDesc::operands`].
    pub operand: u8,
    pub opcode: Opcode,
}

/// Everything that the shared passes know about an opcode.
#[derive(Clone, Copy, Debug)]
pub struct InstrDesc {
    /// LLVM's name for the opcode.
    pub name: &'static str,
    pub operands: &'static [Role],
    /// Registers that are always written, the flags among them. A call's clobbers are not here.
    pub implicit_defs: RegSet,
    /// Registers that are always read, the flags among them. An instruction that may leave a register unchanged
    /// (a shift by `cl` and the flags) need not list it here.
    pub implicit_uses: RegSet,
    pub flags: InstrFlags,
    pub sched: SchedClass,
    /// The bytes that the `Mem` operand reads or writes; 0 if it has none, or only computes the address.
    pub mem_size: u8,
    pub folds: &'static [Fold],
}

impl InstrDesc {
    /// A base for struct update syntax: no operands and no effects.
    pub const EMPTY: InstrDesc = InstrDesc {
        name: "",
        operands: &[],
        implicit_defs: RegSet::EMPTY,
        implicit_uses: RegSet::EMPTY,
        flags: InstrFlags::empty(),
        sched: SchedClass::None,
        mem_size: 0,
        folds: &[],
    };

    /// The compact form in which a target's generated table spells a description.
    pub const fn from_table(
        name: &'static str,
        operands: &'static [Role],
        [defs, uses]: [u128; 2],
        flags: u16,
        sched: SchedClass,
        mem_size: u8,
        folds: &'static [Fold],
    ) -> InstrDesc {
        let implicit_defs = RegSet(defs);
        let implicit_uses = RegSet(uses);
        let flags = InstrFlags::from_bits_retain(flags);
        InstrDesc { name, operands, implicit_defs, implicit_uses, flags, sched, mem_size, folds }
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub fn is(&self, flags: InstrFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether the instruction belongs to the group of branches and returns that ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        self.is(InstrFlags::BRANCH.union(InstrFlags::RETURN))
    }
}

/// A target's descriptions: entry `n` describes `Opcode(Opcode::FIRST_TARGET + n)`.
#[derive(Clone, Copy, Debug)]
pub struct InstrTable(pub &'static [InstrDesc]);

impl InstrTable {
    /// Every opcode, the generic ones first.
    pub fn opcodes(self) -> impl Iterator<Item = Opcode> {
        let rows = Opcode::FIRST_TARGET..Opcode::FIRST_TARGET + self.0.len() as u16;
        (0..opcode::GENERIC.len() as u16).chain(rows).map(Opcode)
    }

    /// The description of a generic or a target opcode.
    #[inline]
    pub fn get(self, opcode: Opcode) -> &'static InstrDesc {
        match opcode.0.checked_sub(Opcode::FIRST_TARGET) {
            Some(row) => &self.0[row as usize],
            None => &opcode::GENERIC[opcode.0 as usize],
        }
    }
}
