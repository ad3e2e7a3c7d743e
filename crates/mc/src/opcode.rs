//! Opcode numbers, and the generic opcodes that come before every target's.

use super::{InstrDesc, InstrFlags, SchedClass};

/// A generic opcode, or from [`Opcode::FIRST_TARGET`] on a row of the target's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u16);

impl Opcode {
    pub const FIRST_TARGET: u16 = 32;

    /// `def, (value, block)*`, at the start of a block.
    pub const PHI: Opcode = Opcode(0);
    /// `def, use`, within one register bank. It leaves the flags alone.
    pub const COPY: Opcode = Opcode(1);
    /// `def`: an undefined value.
    pub const IMPLICIT_DEF: Opcode = Opcode(2);
    /// `bytes`: opens a call sequence that passes so many bytes on the stack, at offsets from the stack pointer.
    pub const CALL_FRAME_SETUP: Opcode = Opcode(3);
    /// `bytes, bytes that the callee pops`: closes a call sequence.
    pub const CALL_FRAME_DESTROY: Opcode = Opcode(4);
    /// `operands*, index of the assembly`; see `mir::InlineAsm`.
    pub const INLINEASM: Opcode = Opcode(5);
    /// `def, def, use, use, bytes`: exchanges two physical registers, to break a cycle of copies. Only the allocator makes it.
    pub const SWAP: Opcode = Opcode(6);
    /// `frame object`: its contents matter from here on.
    pub const LIFETIME_START: Opcode = Opcode(7);
    /// `frame object`: its contents no longer matter.
    pub const LIFETIME_END: Opcode = Opcode(8);
    /// `index of the unwind rule`, made by frame lowering.
    pub const CFI_INSTRUCTION: Opcode = Opcode(9);
    /// No memory access moves across this. It yields no code.
    pub const MEMBARRIER: Opcode = Opcode(10);
    /// `def, size in bytes, alignment`: a variable-sized `alloca`. The size is a register, of any value. Frame lowering
    /// adds the bytes of the outgoing area, and the distance between probes or 0.
    pub const DYN_ALLOCA: Opcode = Opcode(11);
    /// `def`: `llvm.stacksave`.
    pub const STACK_SAVE: Opcode = Opcode(12);
    /// `use`: `llvm.stackrestore`.
    pub const STACK_RESTORE: Opcode = Opcode(13);

    /// `bytes, offset of the canonical frame address, distance between probes, alignment or 0`: lowers the stack
    /// pointer, touching each page on the way. The offset is 0 if the address does not depend on the stack pointer.
    pub const STACK_PROBE: Opcode = Opcode(14);

    /// The opcode of a row of the target's table.
    pub const fn of_row(index: u16) -> Opcode {
        Opcode(Opcode::FIRST_TARGET + index)
    }

    #[inline]
    pub const fn is_generic(self) -> bool {
        self.0 < Opcode::FIRST_TARGET
    }
}

const fn generic(name: &'static str, flags: InstrFlags, sched: SchedClass) -> InstrDesc {
    InstrDesc { name, flags: flags.union(InstrFlags::PSEUDO).union(InstrFlags::VARIADIC), sched, ..InstrDesc::EMPTY }
}

const ORDERED: InstrFlags = InstrFlags::SIDE_EFFECTS;
const MARKER: InstrFlags = InstrFlags::SIDE_EFFECTS.union(InstrFlags::META);

pub(super) static GENERIC: [InstrDesc; 15] = [
    generic("PHI", InstrFlags::empty(), SchedClass::None),
    generic("COPY", InstrFlags::empty(), SchedClass::Move),
    generic("IMPLICIT_DEF", InstrFlags::META.union(InstrFlags::REMATERIALIZABLE), SchedClass::None),
    generic("CALL_FRAME_SETUP", ORDERED, SchedClass::None),
    generic("CALL_FRAME_DESTROY", ORDERED, SchedClass::None),
    generic("INLINEASM", ORDERED, SchedClass::Complex),
    generic("SWAP", ORDERED, SchedClass::Move),
    generic("LIFETIME_START", MARKER, SchedClass::None),
    generic("LIFETIME_END", MARKER, SchedClass::None),
    generic("CFI_INSTRUCTION", MARKER, SchedClass::None),
    generic("MEMBARRIER", MARKER, SchedClass::None),
    generic("DYN_ALLOCA", ORDERED, SchedClass::Complex),
    generic("STACK_SAVE", ORDERED, SchedClass::Move),
    generic("STACK_RESTORE", ORDERED, SchedClass::Move),
    generic("STACK_PROBE", ORDERED, SchedClass::Complex),
];
