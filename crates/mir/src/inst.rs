//! One machine instruction, and what is known about the memory that it touches.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use limpid_ir::{GlobalId, Inst, Value};
use limpid_mc::{InstrFlags, Opcode};

use super::{FrameObject, MBlock};

/// An instruction of a [`super::MachineFunction`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MInst(u32);
entity_impl!(MInst, "mi");

/// An instruction's fixed part. Its operands are in the function's pool.
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    pub opcode: Opcode,
    /// The opcode's flags, adjusted for this instance: a volatile access has side effects, for one.
    pub flags: InstrFlags,
    /// The IR instruction that it came from.
    pub origin: PackedOption<Inst>,
    pub(super) block: PackedOption<MBlock>,
    pub(super) previous: PackedOption<MInst>,
    pub(super) next: PackedOption<MInst>,
    pub(super) first_operand: u32,
    pub(super) operand_count: u32,
    /// An index into the function's memory references, or `u32::MAX`.
    pub(super) memory: u32,
}

impl InstData {
    /// Whether any of `flags` is set.
    #[inline]
    pub fn is(&self, flags: InstrFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether it belongs to the group of branches and returns that ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        self.is(InstrFlags::BRANCH.union(InstrFlags::RETURN))
    }

    /// Whether it does anything but compute its results.
    #[inline]
    pub fn has_effects(&self) -> bool {
        const EFFECTS: InstrFlags = InstrFlags::MAY_STORE
            .union(InstrFlags::SIDE_EFFECTS)
            .union(InstrFlags::BRANCH)
            .union(InstrFlags::BARRIER)
            .union(InstrFlags::CALL)
            .union(InstrFlags::RETURN);
        self.is(EFFECTS)
    }
}

/// How a pass after register allocation has let one instruction stand for another, which the verifier must be told.
#[derive(Clone, Copy, Debug)]
pub enum Substitution {
    /// On some paths, the copy now runs in place of the original.
    Duplicate { original: MInst, copy: MInst },
    /// Of two instructions that are alike, one now serves for both.
    Shared { kept: MInst, removed: MInst },
    /// What was two instructions is one, or the other way round.
    Fused(MInst, MInst),
    /// It is new, and puts an argument where the code expects that at the entry.
    Argument(MInst),
}

/// The object or pointer that an access is at a constant offset from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemBase {
    #[default]
    Unknown,
    Frame(FrameObject),
    Global(GlobalId),
    /// An IR pointer.
    Value(Value),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemFlags: u8 {
        const VOLATILE = 1 << 0;
        const ATOMIC = 1 << 1;
        /// Nothing changes the bytes while the function runs.
        const INVARIANT = 1 << 2;
        /// Reading the bytes anywhere in the function cannot fault.
        const DEREFERENCEABLE = 1 << 3;
        /// A spill or a reload and no more. An extension with a slot folded into it may have the same opcode.
        const PLAIN_SPILL = 1 << 7;
    }
}

impl MemFlags {
    /// As machine IR spells them.
    pub const WORDS: [(MemFlags, &str); 5] = [
        (MemFlags::VOLATILE, "volatile"),
        (MemFlags::ATOMIC, "atomic"),
        (MemFlags::INVARIANT, "invariant"),
        (MemFlags::DEREFERENCEABLE, "dereferenceable"),
        (MemFlags::PLAIN_SPILL, "spill"),
    ];
}

/// What is known about an access. One without it may touch anything, and is neither volatile nor atomic.
///
/// Loads from the constant pool, the global offset table and immutable arguments need none: their address tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemRef {
    pub base: MemBase,
    pub offset: i64,
    /// In bytes; 0 if unknown.
    pub size: u32,
    pub align_log2: u8,
    pub flags: MemFlags,
}
