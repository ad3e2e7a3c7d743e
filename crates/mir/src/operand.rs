//! Registers, symbols, addresses and the operands that are made of them.

use std::num::NonZeroU32;

use limpid_ir::GlobalId;
use limpid_mc::{PhysReg, RegSet};

use super::{FrameObject, MBlock};

/// A physical or a virtual register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(NonZeroU32);

const FIRST_VIRTUAL: u32 = PhysReg::LIMIT as u32 + 1;

impl Reg {
    #[inline]
    pub const fn physical(register: PhysReg) -> Reg {
        Reg(NonZeroU32::MIN.saturating_add(register.0 as u32))
    }

    /// The virtual register with this number.
    #[inline]
    pub const fn from_index(index: usize) -> Reg {
        Reg(NonZeroU32::MIN.saturating_add(FIRST_VIRTUAL - 1 + index as u32))
    }

    #[inline]
    pub const fn is_virtual(self) -> bool {
        self.0.get() >= FIRST_VIRTUAL
    }

    #[inline]
    pub const fn as_physical(self) -> Option<PhysReg> {
        if self.is_virtual() { None } else { Some(PhysReg((self.0.get() - 1) as u8)) }
    }

    /// The register, once allocation is over.
    #[inline]
    pub fn allocated(self) -> PhysReg {
        self.as_physical().expect("registers are allocated")
    }

    /// The set of just this register; empty for a virtual one.
    #[inline]
    pub fn as_set(self) -> RegSet {
        // A load takes fewer instructions than a shift of 128 bits.
        static SETS: [RegSet; PhysReg::LIMIT + 1] = {
            let mut sets = [RegSet::EMPTY; PhysReg::LIMIT + 1];
            let mut number = 0;
            while number < PhysReg::LIMIT {
                sets[number] = RegSet(1 << number);
                number += 1;
            }
            sets
        };
        SETS[(self.0.get() as usize - 1).min(PhysReg::LIMIT)]
    }

    /// A virtual register's number.
    #[inline]
    pub const fn index(self) -> usize {
        debug_assert!(self.is_virtual());
        (self.0.get() - FIRST_VIRTUAL) as usize
    }
}

/// Another name for each register. Physical registers keep their own, so that renaming need not tell them apart.
#[derive(Default)]
pub struct RegNames(Vec<Reg>);

impl RegNames {
    /// Gives each of `count` virtual registers its own name.
    pub fn reset(&mut self, count: usize) {
        if self.0.is_empty() {
            self.0.extend((0..PhysReg::LIMIT as u8).map(|number| Reg::physical(PhysReg(number))));
        }
        self.0.truncate(PhysReg::LIMIT);
        self.0.extend((0..count).map(Reg::from_index));
    }

    #[inline]
    pub fn set(&mut self, reg: Reg, name: Reg) {
        self.0[reg.0.get() as usize - 1] = name;
    }

    /// A register that is newer than the table keeps its name.
    #[inline(always)]
    pub fn of(&self, reg: Reg) -> Reg {
        self.0.get(reg.0.get() as usize - 1).copied().unwrap_or(reg)
    }
}

impl From<PhysReg> for Reg {
    #[inline]
    fn from(register: PhysReg) -> Reg {
        Reg::physical(register)
    }
}

impl std::fmt::Debug for Reg {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.as_physical() {
            Some(register) => write!(f, "${}", register.0),
            None => write!(f, "%{}", self.index()),
        }
    }
}

/// What a [`Symbol`] names. The numbers index the function's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Global(GlobalId),
    External(u32),
    Constant(u32),
    JumpTable(u32),
    BlockAddress(u32),
}

/// How a symbol is reached, which with the instruction decides the relocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    /// The symbol's own address: relative under [`Base::Pc`] and in calls, else absolute.
    Direct,
    /// Its entry in the global offset table.
    Got,
    Plt,
    /// Its offset from the thread pointer (local exec).
    TpOff,
    /// The table entry that holds its offset from the thread pointer (initial exec).
    GotTpOff,
    /// The argument of the general dynamic TLS call.
    TlsGd,
    /// The argument of the local dynamic TLS call.
    TlsLd,
    /// Its offset in its module's TLS block.
    DtpOff,
    /// Its offset from the global offset table.
    GotOff,
}

impl Via {
    /// In order.
    pub const ALL: [Via; 9] = {
        use Via::*;
        [Direct, Got, Plt, TpOff, GotTpOff, TlsGd, TlsLd, DtpOff, GotOff]
    };
}

/// A [`SymbolKind`] and a [`Via`], packed into a word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(NonZeroU32);

impl Symbol {
    #[inline]
    pub fn new(kind: SymbolKind, via: Via) -> Symbol {
        let (tag, index) = match kind {
            SymbolKind::Global(global) => (1, global.as_u32()),
            SymbolKind::External(index) => (2, index),
            SymbolKind::Constant(index) => (3, index),
            SymbolKind::JumpTable(index) => (4, index),
            SymbolKind::BlockAddress(index) => (5, index),
        };
        assert!(index < 1 << 25, "a symbol's number fits 25 bits");
        Symbol(NonZeroU32::new(index << 7 | (via as u32) << 3 | tag).expect("tags are not zero"))
    }

    #[inline]
    pub fn global(global: GlobalId, via: Via) -> Symbol {
        Symbol::new(SymbolKind::Global(global), via)
    }

    #[inline]
    pub fn kind(self) -> SymbolKind {
        let index = self.0.get() >> 7;
        match self.0.get() & 7 {
            1 => SymbolKind::Global(GlobalId::from_u32(index)),
            2 => SymbolKind::External(index),
            3 => SymbolKind::Constant(index),
            4 => SymbolKind::JumpTable(index),
            _ => SymbolKind::BlockAddress(index),
        }
    }

    #[inline]
    pub fn via(self) -> Via {
        Via::ALL[(self.0.get() >> 3 & 15) as usize]
    }

    #[inline]
    pub fn with_via(self, via: Via) -> Symbol {
        Symbol::new(self.kind(), via)
    }
}

impl std::fmt::Debug for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?}@{:?}", self.kind(), self.via())
    }
}

/// Where an [`Address`] starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Base {
    #[default]
    None,
    Reg(Reg),
    Frame(FrameObject),
    /// The address is the symbol's, reached relative to the program counter.
    Pc,
}

/// `base + index * scale + symbol + disp`. A target accepts only the forms that it can encode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub index: Option<Reg>,
    pub symbol: Option<Symbol>,
    pub disp: i32,
    /// The factor itself (1, 2, 4…), not its logarithm. It means nothing without an index.
    pub scale: u8,
    /// The target's own, 0 by default: a segment, say, or how the index is extended.
    pub mode: u8,
}

impl Address {
    #[inline]
    pub fn register(base: impl Into<Reg>, disp: i32) -> Address {
        Address { base: Base::Reg(base.into()), disp, ..Address::default() }
    }

    #[inline]
    pub fn frame(object: FrameObject, disp: i32) -> Address {
        Address { base: Base::Frame(object), disp, ..Address::default() }
    }

    #[inline]
    pub fn pc_relative(symbol: Symbol, disp: i32) -> Address {
        Address { base: Base::Pc, symbol: Some(symbol), disp, ..Address::default() }
    }

    #[inline]
    pub fn base_register(&self) -> Option<Reg> {
        if let Base::Reg(register) = self.base { Some(register) } else { None }
    }
}

/// One operand. An instruction has one for each role in its description, and any further ones after those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// A tag of its own is quicker to test than one that hides in an address.
#[repr(u32)]
pub enum Operand {
    Def(Reg),
    /// Made from a `Def` where the description says so; only inline assembly needs to spell it.
    EarlyDef(Reg),
    Use(Reg),
    /// A use that must share its register with the definition at this operand index. Made from a `Use` where the
    /// description says so; only inline assembly needs to spell it.
    Tied(Reg, u8),
    Imm(i64),
    Mem(Address),
    /// A symbol and an offset: a call's destination, or an immediate.
    Symbol(Symbol, i64),
    Block(MBlock),
    /// The subject of a lifetime marker.
    Frame(FrameObject),
    /// The landing pad of a call.
    Unwind(MBlock),
    /// See [`Operand::clobbers`].
    Clobbers([u64; 2]),
    /// See [`Operand::partial_clobbers`].
    PartialClobbers(u8, [u64; 2]),
}

/// A set's alignment would make every operand larger.
#[inline]
fn to_words(set: RegSet) -> [u64; 2] {
    [set.0 as u64, (set.0 >> 64) as u64]
}

#[inline]
fn from_words([low, high]: [u64; 2]) -> RegSet {
    RegSet(u128::from(high) << 64 | u128::from(low))
}

impl Operand {
    /// The registers that a call or inline assembly destroys.
    #[inline]
    pub fn clobbers(set: RegSet) -> Operand {
        Operand::Clobbers(to_words(set))
    }

    /// The registers of which a call keeps only the low `bytes`. It is a call's last operand, until `finalize-isel`
    /// decides whether that is enough for the function.
    #[inline]
    pub fn partial_clobbers(set: RegSet, bytes: u8) -> Operand {
        Operand::PartialClobbers(bytes, to_words(set))
    }

    #[inline]
    pub fn as_partial_clobbers(&self) -> Option<(RegSet, u8)> {
        if let Operand::PartialClobbers(bytes, words) = *self { Some((from_words(words), bytes)) } else { None }
    }

    /// The registers of a `Clobbers`; empty for any other operand.
    #[inline]
    pub fn clobbered(&self) -> RegSet {
        match *self {
            Operand::Clobbers(words) => from_words(words),
            _ => RegSet::EMPTY,
        }
    }

    /// The register, if the operand is one.
    #[inline]
    pub fn reg(&self) -> Option<Reg> {
        match *self {
            Operand::Def(reg) | Operand::EarlyDef(reg) | Operand::Use(reg) | Operand::Tied(reg, _) => Some(reg),
            _ => None,
        }
    }

    /// Replaces the register of an operand that is one.
    #[inline]
    pub fn set_reg(&mut self, new: Reg) {
        match self {
            Operand::Def(reg) | Operand::EarlyDef(reg) | Operand::Use(reg) | Operand::Tied(reg, _) => *reg = new,
            _ => unreachable!("the operand is a register"),
        }
    }

    /// The register that the operand writes.
    #[inline]
    pub fn def(&self) -> Option<Reg> {
        match *self {
            Operand::Def(reg) | Operand::EarlyDef(reg) => Some(reg),
            _ => None,
        }
    }

    #[inline]
    pub fn imm(&self) -> Option<i64> {
        if let Operand::Imm(value) = *self { Some(value) } else { None }
    }

    #[inline]
    pub fn block(&self) -> Option<MBlock> {
        if let Operand::Block(block) = *self { Some(block) } else { None }
    }

    #[inline]
    pub fn address(&self) -> Option<&Address> {
        if let Operand::Mem(address) = self { Some(address) } else { None }
    }

    /// Visits the registers that the operand reads, an address's among them.
    #[inline(always)]
    pub fn for_each_use(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Operand::Use(reg) | Operand::Tied(reg, _) => visit(*reg),
            Operand::Mem(address) => {
                if let Base::Reg(reg) = address.base {
                    visit(reg);
                }
                if let Some(reg) = address.index {
                    visit(reg);
                }
            }
            _ => {}
        }
    }

    /// Replaces each register that the operand reads.
    #[inline(always)]
    pub fn map_uses(&mut self, mut map: impl FnMut(Reg) -> Reg) {
        match self {
            Operand::Use(reg) | Operand::Tied(reg, _) => *reg = map(*reg),
            Operand::Mem(address) => {
                if let Base::Reg(reg) = &mut address.base {
                    *reg = map(*reg);
                }
                if let Some(reg) = &mut address.index {
                    *reg = map(*reg);
                }
            }
            _ => {}
        }
    }

    /// Replaces each register that the operand reads or writes.
    #[inline(always)]
    pub fn map_regs(&mut self, mut map: impl FnMut(Reg) -> Reg) {
        match self {
            Operand::Def(reg) | Operand::EarlyDef(reg) => *reg = map(*reg),
            _ => self.map_uses(map),
        }
    }
}
