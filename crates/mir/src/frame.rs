//! The objects in a function's stack frame, and what the function asks of its frame.

use cranelift_entity::{PrimaryMap, entity_impl};
use limpid_lowering::stack_protector::Exposure;
use limpid_mc::{InstrFlags, Preserved};

use limpid_object::CfiOp;

use super::{MInst, MachineFunction, Operand};

/// A piece of the stack frame whose place frame lowering decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameObject(u32);
entity_impl!(FrameObject, "%stack.");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    /// An `alloca` or a temporary.
    Local,
    /// Holds a virtual register. Its address never escapes.
    Spill,
    /// Part of the caller's frame, at `offset` from the first stack argument. The return address, where there is one
    /// on the stack, is at a negative offset.
    Incoming {
        /// Nothing writes it: it is no `byval`, and no tail call reuses it.
        immutable: bool,
    },
    /// Has been merged into another object, whose lifetime is disjoint.
    Shared(FrameObject),
}

#[derive(Clone, Copy, Debug)]
pub struct ObjectData {
    pub kind: ObjectKind,
    pub size: u64,
    pub align_log2: u8,
    /// For an incoming object, see its kind. For others the offset from the frame's bottom; -1 until placed.
    pub offset: i64,
    /// Set only under a stack protector.
    pub exposure: Exposure,
}

/// How to unwind the function, as frame lowering leaves it for emission. Registers have their DWARF numbers.
#[derive(Clone, Debug, Default)]
pub struct Unwind {
    /// What each `CFI_INSTRUCTION` says.
    pub rules: Vec<CfiOp>,
    /// The register and offset that give the canonical frame address: without the frame, and with it.
    pub frame_address: [(u16, i32); 2],
    /// Where the frame keeps each saved register, from the canonical frame address.
    pub saves: Vec<(u16, i32)>,
    /// Where the bottom of the frame is: from a register if the frame is realigned, else from that address.
    pub bottom: (Option<u16>, i32),
    /// The return address is signed while the frame stands.
    pub signs_return_address: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub objects: PrimaryMap<FrameObject, ObjectData>,
    /// What the function's calling convention makes it preserve. Selection sets it.
    pub preserved: Preserved,
    /// The code reads the frame pointer (`llvm.frameaddress`). Attributes and dynamic allocas need not set it.
    pub needs_frame_pointer: bool,
    /// The prologue saves every preserved register, changed or not (`llvm.eh.unwind.init`).
    pub saves_all_registers: bool,
    /// Code is written to it, so the stack must be executable.
    pub holds_trampoline: bool,
    /// The stack protector's guard, which is placed above all other objects.
    pub guard: Option<FrameObject>,
    /// The bytes below the incoming arguments that the frame leaves free, for tail calls with more stack arguments.
    /// A tail call with an `Imm` operand starts its callee with the stack pointer higher by that amount.
    pub tail_call_room: u32,
    pub unwind: Unwind,
    /// After frame lowering: the most that the prologue lowers the stack pointer by.
    pub stack_size: u64,
}

impl Frame {
    pub(super) fn clear(&mut self) {
        self.objects.clear();
        self.preserved = Preserved::default();
        self.holds_trampoline = false;
        self.needs_frame_pointer = false;
        self.saves_all_registers = false;
        self.guard = None;
        self.tail_call_room = 0;
        self.unwind.rules.clear();
        self.unwind.saves.clear();
        self.unwind.signs_return_address = false;
    }

    /// The object whose bytes `object` uses: itself, unless it is shared.
    #[inline]
    pub fn resolve(&self, object: FrameObject) -> FrameObject {
        if let ObjectKind::Shared(other) = self.objects[object].kind { other } else { object }
    }

    /// Adds an `alloca` or a temporary.
    pub fn add_local(&mut self, size: u64, align_log2: u8) -> FrameObject {
        self.objects.push(ObjectData {
            kind: ObjectKind::Local,
            size,
            align_log2,
            offset: -1,
            exposure: Exposure::None,
        })
    }

    /// Adds a stack argument, at `offset` from the first.
    pub fn add_incoming(&mut self, offset: i64, size: u64, immutable: bool) -> FrameObject {
        let align_log2 = (offset | 16).trailing_zeros() as u8;
        self.objects.push(ObjectData {
            kind: ObjectKind::Incoming { immutable },
            size,
            align_log2,
            offset,
            exposure: Exposure::None,
        })
    }

    /// Adds a slot for a register of `size` bytes, which is a power of two.
    pub fn add_spill(&mut self, size: u8) -> FrameObject {
        // Wider vectors are not worth realigning the stack for.
        let align_log2 = size.min(16).trailing_zeros() as u8;
        self.objects.push(ObjectData {
            kind: ObjectKind::Spill,
            size: size.into(),
            align_log2,
            offset: -1,
            exposure: Exposure::None,
        })
    }
}

impl MachineFunction {
    /// How much higher than it was at entry the stack pointer must be at `exit`. See [`Frame::tail_call_room`].
    pub fn tail_call_shift(&self, exit: MInst) -> i64 {
        self.operands(exit).iter().find_map(Operand::imm).filter(|_| self[exit].is(InstrFlags::CALL)).unwrap_or(0)
    }
}
