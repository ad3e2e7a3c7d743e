//! Prologues and epilogues.
//!
//! From the canonical frame address (CFA) down: the return address, room for tail calls, the frame pointer, the other
//! saved general registers, padding, saved vector registers, the objects, and the outgoing arguments.

use limpid_ir::{AttrKind, CallingConv};
use limpid_machine::passes::{Context, Depths, FrameLayout, FramePlan, FrameWriter, STACK_ALIGN_LOG2, TargetFrame};
use limpid_mc::{InstrFlags, Opcode, PhysReg, RegSet};
use limpid_mir::{Address, MInst, Operand, RegData};
use limpid_object::CfiOp;
use limpid_target::Mode;
use smallvec::{SmallVec, smallvec};

use super::X86Target;
use crate::isa::op;
use crate::isa::reg::{RAX, RCX, RSP, dwarf_number};
use crate::isa::{ALL_GPRS, ALL_VECTORS, bank};

const RED_ZONE: i64 = 128;

pub(super) struct Frame<'a> {
    plan: FramePlan<'a>,
    target: X86Target,
    pushed: RegSet,
    vectors: RegSet,
    /// How much of each is saved.
    saved_vector: RegData,
    /// The bytes that are left free for the arguments of tail calls.
    room: i64,
}

fn with_immediate(register: PhysReg, value: i64) -> [Operand; 3] {
    [Operand::Def(register.into()), Operand::Use(register.into()), Operand::Imm(value)]
}

impl<'a> Frame<'a> {
    pub fn new(target: X86Target, cx: &Context, layout: &'a FrameLayout) -> Self {
        let info = cx.info;
        let pushed = layout.saved & ALL_GPRS;
        let vectors = layout.saved & ALL_VECTORS;
        let saved_vector = RegData { bank: bank::VECTOR, size: cx.function.frame.preserved.partial_bytes };
        let room = i64::from(cx.function.frame.tail_call_room);
        let entry = if cx.mode == Mode::Snippet { 0 } else { 8 };
        let saves = entry + room + 8 * (pushed.len() as i64 + i64::from(info.frame_pointer.is_some()));
        let mut size = layout.size.next_multiple_of(8);
        if !vectors.is_empty() {
            size = size.next_multiple_of(16) + u64::from(saved_vector.size) * vectors.len() as u64;
        }
        let is_aligned =
            info.has_calls || info.has_dynamic_stack || !vectors.is_empty() || layout.align_log2 >= STACK_ALIGN_LOG2;
        let granule = if is_aligned && layout.prologue.is_some() { 16 } else { 1 };
        let bottom = (size + saves as u64).next_multiple_of(granule) as i64;
        let has_red_zone = !(info.has_calls || info.has_dynamic_stack || layout.realigns)
            && layout.probe_interval.is_none_or(|interval| bottom - saves < interval as i64)
            && cx.mode != Mode::Snippet
            && cx.options.platform.calling_conv(cx.scope.decl().calling_conv) != CallingConv::WIN64
            && !cx.scope.attrs().function().has(AttrKind::NoRedZone);
        let stack_pointer = if has_red_zone { (bottom - RED_ZONE).max(saves) } else { bottom };
        let depths = Depths { entry, frame_pointer: entry + room + 8, saves, stack_pointer, bottom };
        Frame { plan: FramePlan { layout, info, depths }, target, pushed, vectors, saved_vector, room }
    }

    /// Each saved vector register, with its slot.
    fn vector_slots(&self) -> impl Iterator<Item = (PhysReg, Operand)> {
        let offsets =
            (self.plan.layout.size.next_multiple_of(16) as i64..).step_by(self.saved_vector.size.max(1).into());
        let slots = offsets.map(|offset| self.above_bottom(offset));
        self.vectors.iter().zip(slots.map(|(base, disp)| Operand::Mem(Address::register(base, disp as i32))))
    }
}

impl TargetFrame for Frame<'_> {
    const STACK_POINTER: PhysReg = RSP;
    const STACK_POINTER_COPY: Opcode = op::MOV64rr;

    fn plan(&self) -> &FramePlan<'_> {
        &self.plan
    }

    fn add_immediate(to: PhysReg, base: PhysReg, amount: i64) -> (Opcode, SmallVec<[Operand; 3]>) {
        match amount {
            0 => (op::MOV64rr, smallvec![Operand::Def(to.into()), Operand::Use(base.into())]),
            ..0 if to == base => (op::SUB64ri32, with_immediate(to, -amount).into()),
            _ if to == base => (op::ADD64ri32, with_immediate(to, amount).into()),
            _ => (op::LEA64r, smallvec![Operand::Def(to.into()), Operand::Mem(Address::register(base, amount as i32))]),
        }
    }

    fn align_down(out: &mut FrameWriter, register: PhysReg, alignment: i64) {
        out.add(op::AND64ri32, with_immediate(register, -alignment));
    }

    /// Whatever the stack pointer was, realigning lowers it by less than the alignment.
    fn needs_probes(&self, interval: i64) -> bool {
        let layout = self.plan.layout;
        self.plan.allocated() + if layout.realigns { layout.alignment() - 8 } else { 0 } >= interval
    }

    /// Unless only the stack pointer's displacement fits a byte.
    fn prefers_frame_pointer(from_frame: i64, from_stack: i64) -> bool {
        from_frame >= -128 || from_stack >= 128
    }

    fn grow_stack(out: &mut FrameWriter, bytes: i64) {
        match bytes {
            8 => out.add(op::PUSH64r, [Operand::Use(RAX.into())]),
            _ => Self::set(out, RSP, RSP, -bytes),
        }
    }

    fn shrink_stack(out: &mut FrameWriter, bytes: i64, exit: MInst) {
        let function = &*out.function;
        let is_free = |register| {
            !function.read_registers(exit).contains(register) && !function.frame.preserved.contains(register)
        };
        match bytes {
            8 if function[exit].is(InstrFlags::RETURN) && is_free(RCX) => {
                out.add(op::POP64r, [Operand::Def(RCX.into())])
            }
            _ => Self::set(out, RSP, RSP, bytes),
        }
    }

    fn prologue(&self, out: &mut FrameWriter) {
        let frame_pointer = self.plan.info.frame_pointer;
        let mut depth = self.plan.depths.entry + self.room;
        if self.room != 0 {
            Self::set(out, RSP, RSP, -self.room);
            out.rule(CfiOp::DefCfaOffset(depth as i32));
        }
        for register in frame_pointer.into_iter().chain(self.pushed.iter()) {
            out.add(op::PUSH64r, [Operand::Use(register.into())]);
            depth += 8;
            if frame_pointer.is_none_or(|pointer| pointer == register) {
                out.rule(CfiOp::DefCfaOffset(depth as i32));
            }
            if frame_pointer == Some(register) {
                out.saved(register, depth);
                Self::set(out, register, RSP, 0);
                out.rule(CfiOp::DefCfaRegister(dwarf_number(register)));
            }
        }
        self.allocate(out);
        for (register, depth) in self.pushed.iter().zip((depth - 8 * self.pushed.len() as i64 + 8..).step_by(8)) {
            out.saved(register, depth);
        }
        self.realign(out);
        for (register, slot) in self.vector_slots() {
            out.add(self.target.memory_moves(self.saved_vector).1, [slot, Operand::Use(register.into())]);
        }
    }

    fn epilogue(&self, out: &mut FrameWriter, exit: MInst) {
        for (register, slot) in self.vector_slots() {
            out.add(self.target.memory_moves(self.saved_vector).0, [Operand::Def(register.into()), slot]);
        }
        self.deallocate(out, exit);
        let frame_pointer = self.plan.info.frame_pointer;
        let Depths { entry, saves: mut depth, .. } = self.plan.depths;
        for register in (0..16).rev().map(PhysReg).filter(|&register| self.pushed.contains(register)) {
            out.add(op::POP64r, [Operand::Def(register.into())]);
            depth -= 8;
            if frame_pointer.is_none() {
                out.rule(CfiOp::DefCfaOffset(depth as i32));
            }
        }
        if let Some(register) = frame_pointer {
            out.add(op::POP64r, [Operand::Def(register.into())]);
            out.rule(CfiOp::DefCfa { register: dwarf_number(RSP), offset: (entry + self.room) as i32 });
        }
        let shift = out.function.tail_call_shift(exit);
        if self.room + shift != 0 {
            Self::set(out, RSP, RSP, self.room + shift);
        }
        if self.room != 0 {
            out.rule(CfiOp::DefCfaOffset(entry as i32));
        }
    }
}
