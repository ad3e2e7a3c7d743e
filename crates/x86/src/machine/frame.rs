//! Prologues, epilogues and the addresses of frame objects.
//!
//! From the canonical frame address (CFA) down: the return address, room for tail calls, the frame pointer, the other saved general
//! registers, padding, saved vector registers, the objects, and the outgoing arguments.

use limpid_ir::{AttrKind, CallingConv};
use limpid_machine::passes::{Context, FrameLayout, FrameWriter, STACK_ALIGN_LOG2, Traits};
use limpid_mc::{InstrFlags, Opcode, PhysReg, RegClass, RegSet};
use limpid_mir::{Address, Base, FrameObject, MInst, MachineFunction, ObjectKind, Operand, RegData};
use limpid_object::CfiOp;
use limpid_observe::Counter;
use limpid_target::{Error, Mode};

use super::{REGISTERS, X86Target};
use crate::isa::op;
use crate::isa::reg::{RAX, RCX, RSP, dwarf_number};

const RED_ZONE: i64 = 128;

struct Frame<'a> {
    target: X86Target,
    layout: &'a FrameLayout,
    traits: Traits,
    pushed: RegSet,
    vectors: RegSet,
    /// How much of each is saved.
    saved_vector: RegData,
    /// From the CFA down to where the pushes start.
    entry: i64,
    /// The part of `entry` that is left free for the arguments of tail calls.
    room: i64,
    /// From the CFA down to the last push.
    above: i64,
    /// From the last push down to the bottom.
    below: i64,
    /// How far the prologue lowers the stack pointer after its pushes: less than `below` in the red zone.
    lowered: i64,
}

pub(super) fn lower(target: X86Target, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error> {
    let frame = Frame::new(target, cx, layout);
    cx.observer.add(Counter::NumBytesStackSpace, (frame.above - frame.entry + frame.below) as u64);
    let function = &mut *cx.function;
    function.frame.stack_size =
        (frame.above - frame.entry + frame.room + frame.lowered) as u64 + layout.realignment_gap();
    for &inst in &layout.users {
        frame.rewrite(function, inst)?;
    }
    let at_entry = (dwarf_number(RSP), (frame.entry - frame.room) as i32);
    function.frame.unwind.frame_address = [at_entry; 2];
    function.frame.unwind.bottom = match layout.realigns {
        true => (Some(dwarf_number(cx.traits.base_pointer.unwrap_or(RSP))), 0),
        false => (None, -(frame.above + frame.below) as i32),
    };
    layout.write_code(function, |out| frame.prologue(out), |out, exit| frame.epilogue(out, exit));
    layout.restore_base_pointer(function, |out| frame.find_bottom(out));
    Ok(())
}

fn copy(out: &mut FrameWriter, to: PhysReg, from: PhysReg) {
    out.add(op::MOV64rr, [Operand::Def(to.into()), Operand::Use(from.into())]);
}

fn change_stack_pointer(out: &mut FrameWriter, opcode: Opcode, amount: i64) {
    out.add(opcode, [Operand::Def(RSP.into()), Operand::Use(RSP.into()), Operand::Imm(amount)]);
}

/// Notes that `register` is saved so many bytes below the CFA.
fn saved(out: &mut FrameWriter, register: PhysReg, depth: i64) {
    let (register, offset) = (dwarf_number(register), -depth as i32);
    out.rule(CfiOp::Offset { register, offset });
    out.function.frame.unwind.saves.push((register, offset));
}

impl<'a> Frame<'a> {
    fn new(target: X86Target, cx: &Context, layout: &'a FrameLayout) -> Self {
        let traits = cx.traits;
        let [pushed, vectors] = REGISTERS.classes.map(|class| layout.saved & class);
        let room = i64::from(cx.function.frame.tail_call_room);
        let entry = room + if cx.mode == Mode::Snippet { 0 } else { 8 };
        let above = entry + 8 * (pushed.len() as i64 + i64::from(traits.frame_pointer.is_some()));
        let vector_size = if cx.function.frame.preserves_upper_halves { 32 } else { 16 };
        let saved_vector = RegData { class: RegClass::Vector, size: vector_size };
        let mut size = layout.size.next_multiple_of(8);
        if !vectors.is_empty() {
            size = size.next_multiple_of(16) + u64::from(vector_size) * vectors.len() as u64;
        }
        let is_aligned = traits.has_calls
            || traits.has_dynamic_stack
            || !vectors.is_empty()
            || layout.align_log2 >= STACK_ALIGN_LOG2;
        let below = match is_aligned && layout.prologue.is_some() {
            true => (size + above as u64).next_multiple_of(16) as i64 - above,
            false => size as i64,
        };
        let has_red_zone = !(traits.has_calls || traits.has_dynamic_stack || layout.realigns)
            && layout.probe_interval.is_none_or(|interval| below < interval as i64)
            && cx.mode != Mode::Snippet
            && cx.scope.decl().calling_conv != CallingConv::WIN64
            && !cx.scope.attrs().function().has(AttrKind::NoRedZone);
        let lowered = if has_red_zone { (below - RED_ZONE).max(0) } else { below };
        Frame { target, layout, traits, pushed, vectors, saved_vector, entry, room, above, below, lowered }
    }

    /// The register and the displacement that reach `offset` bytes above the frame's bottom.
    fn above_bottom(&self, offset: i64) -> (PhysReg, i64) {
        let from_stack = (self.traits.base_pointer.unwrap_or(RSP), offset + self.lowered - self.below);
        match self.traits.frame_pointer {
            Some(register) if !self.layout.realigns => {
                let from_frame = offset - self.below - self.above + self.entry + 8;
                let is_nearer = from_frame < -128 && from_stack.1 < 128 && !self.traits.has_dynamic_stack;
                if is_nearer { from_stack } else { (register, from_frame) }
            }
            _ => from_stack,
        }
    }

    fn place_of(&self, function: &MachineFunction, object: FrameObject) -> (PhysReg, i64) {
        let data = function.frame.objects[function.frame.resolve(object)];
        match (data.kind, self.traits.frame_pointer) {
            (ObjectKind::Incoming { .. }, Some(register)) => (register, data.offset + self.entry + 8),
            (ObjectKind::Incoming { .. }, None) => (RSP, data.offset + self.above + self.lowered),
            _ => self.above_bottom(data.offset),
        }
    }

    fn rewrite(&self, function: &mut MachineFunction, inst: MInst) -> Result<(), Error> {
        let stack = Operand::Use(RSP.into());
        match (function[inst].opcode, function.operands(inst)) {
            (Opcode::CALL_FRAME_DESTROY, &[_, popped @ Operand::Imm(1..)]) => {
                function.replace(inst, op::SUB64ri32, &[Operand::Def(RSP.into()), stack, popped]);
            }
            (Opcode::STACK_SAVE, &[to]) => function.replace(inst, op::MOV64rr, &[to, stack]),
            (Opcode::STACK_RESTORE, &[from]) => function.replace(inst, op::MOV64rr, &[Operand::Def(RSP.into()), from]),
            (Opcode::DYN_ALLOCA, &[to, size, Operand::Imm(align)]) => {
                let has_arguments = self.traits.outgoing_bytes != 0;
                let kept = if has_arguments { 1 << self.layout.align_log2.max(STACK_ALIGN_LOG2) } else { 16 };
                let outgoing = self.traits.outgoing_bytes.next_multiple_of(kept) as i64;
                let interval = self.layout.probe_interval.unwrap_or(0) as i64;
                let [align, outgoing, interval] = [align.max(kept as i64), outgoing, interval].map(Operand::Imm);
                function.replace(inst, Opcode::DYN_ALLOCA, &[to, size, align, outgoing, interval]);
            }
            (Opcode::INLINEASM, _)
                if self
                    .traits
                    .frame_pointer
                    .is_some_and(|register| function.written_registers(inst).contains(register)) =>
            {
                return Err(Error::unsupported("inline assembly that changes the frame pointer while it is in use"));
            }
            _ => {}
        }
        for at in 0..function.operands(inst).len() {
            if let Operand::Mem(address @ Address { base: Base::Frame(object), .. }) = function.operands(inst)[at] {
                let (register, offset) = self.place_of(function, object);
                // An offset that wraps belongs to an access out of bounds.
                let disp = address.disp.wrapping_add(offset as i32);
                function.operands_mut(inst)[at] =
                    Operand::Mem(Address { base: Base::Reg(register.into()), disp, ..address });
            }
        }
        Ok(())
    }

    /// Each saved vector register, with its offset above the bottom.
    fn vector_slots(&self) -> impl Iterator<Item = (PhysReg, i64)> {
        self.vectors.iter().zip((self.layout.size.next_multiple_of(16) as i64..).step_by(self.saved_vector.size.into()))
    }

    fn slot_address(&self, offset: i64) -> Address {
        let (register, disp) = self.above_bottom(offset);
        Address::register(register, disp as i32)
    }

    fn prologue(&self, out: &mut FrameWriter) {
        let frame_pointer = self.traits.frame_pointer;
        let mut depth = self.entry;
        if self.room != 0 {
            change_stack_pointer(out, op::SUB64ri32, self.room);
            out.rule(CfiOp::DefCfaOffset(depth as i32));
        }
        for register in frame_pointer.into_iter().chain(self.pushed.iter()) {
            out.add(op::PUSH64r, [Operand::Use(register.into())]);
            depth += 8;
            if frame_pointer.is_none_or(|pointer| pointer == register) {
                out.rule(CfiOp::DefCfaOffset(depth as i32));
            }
            if frame_pointer == Some(register) {
                saved(out, register, depth);
                copy(out, register, RSP);
                out.rule(CfiOp::DefCfaRegister(dwarf_number(register)));
            }
        }
        let align = 1 << self.layout.align_log2.max(STACK_ALIGN_LOG2);
        // Whatever the stack pointer was, realigning lowers it by less than the alignment.
        let farthest = self.lowered + if self.layout.realigns { align - 8 } else { 0 };
        let probe_interval = self.layout.probe_interval.filter(|&interval| farthest >= interval as i64);
        match probe_interval {
            Some(interval) if self.layout.realigns => {
                out.add(Opcode::STACK_PROBE, [self.lowered, 0, interval as i64, align].map(Operand::Imm));
            }
            Some(interval) => {
                let depth = if frame_pointer.is_some() { 0 } else { self.above };
                out.add(Opcode::STACK_PROBE, [self.lowered, depth, interval as i64].map(Operand::Imm));
            }
            None if self.lowered == 8 => out.add(op::PUSH64r, [Operand::Use(RAX.into())]),
            None if self.lowered > 0 => change_stack_pointer(out, op::SUB64ri32, self.lowered),
            None => {}
        }
        if frame_pointer.is_none() && self.lowered > 0 {
            out.rule(CfiOp::DefCfaOffset((self.above + self.lowered) as i32));
        }
        for (register, depth) in self.pushed.iter().zip((self.above - 8 * self.pushed.len() as i64 + 8..).step_by(8)) {
            saved(out, register, depth);
        }
        if self.layout.realigns && probe_interval.is_none() {
            change_stack_pointer(out, op::AND64ri32, -align);
        }
        if let Some(register) = self.traits.base_pointer {
            copy(out, register, RSP);
        }
        for (register, offset) in self.vector_slots() {
            let store = self.target.memory_moves(self.saved_vector).1;
            out.add(store, [Operand::Mem(self.slot_address(offset)), Operand::Use(register.into())]);
        }
        out.function.frame.unwind.frame_address[1] = match frame_pointer {
            Some(register) => (dwarf_number(register), self.entry as i32 + 8),
            None => (dwarf_number(RSP), (self.above + self.lowered) as i32),
        };
    }

    /// Sets the base pointer as the prologue did, from the frame pointer.
    fn find_bottom(&self, out: &mut FrameWriter) {
        let Some((base, frame)) = self.traits.base_pointer.zip(self.traits.frame_pointer) else { return };
        let unaligned = Address::register(frame, (self.entry + 8 - self.above - self.lowered) as i32);
        let mask = Operand::Imm(-1 << self.layout.align_log2.max(STACK_ALIGN_LOG2));
        out.add(op::LEA64r, [Operand::Def(base.into()), Operand::Mem(unaligned)]);
        out.add(op::AND64ri32, [Operand::Def(base.into()), Operand::Use(base.into()), mask]);
    }

    fn epilogue(&self, out: &mut FrameWriter, exit: MInst) {
        for (register, offset) in self.vector_slots() {
            let load = self.target.memory_moves(self.saved_vector).0;
            out.add(load, [Operand::Def(register.into()), Operand::Mem(self.slot_address(offset))]);
        }
        let frame_pointer = self.traits.frame_pointer;
        let may_pop = out.function[exit].is(InstrFlags::RETURN)
            && !(out.function.read_registers(exit) | out.function.frame.preserved).contains(RCX);
        match frame_pointer.filter(|_| self.layout.realigns || self.traits.has_dynamic_stack) {
            Some(register) if self.pushed.is_empty() => copy(out, RSP, register),
            Some(register) => {
                let last_push = Address::register(register, -8 * self.pushed.len() as i32);
                out.add(op::LEA64r, [Operand::Def(RSP.into()), Operand::Mem(last_push)]);
            }
            None if self.lowered == 8 && may_pop => out.add(op::POP64r, [Operand::Def(RCX.into())]),
            None if self.lowered > 0 => change_stack_pointer(out, op::ADD64ri32, self.lowered),
            None => {}
        }
        let mut depth = self.above;
        if frame_pointer.is_none() && self.lowered > 0 {
            out.rule(CfiOp::DefCfaOffset(depth as i32));
        }
        for register in (0..16).rev().map(PhysReg).filter(|&register| self.pushed.contains(register)) {
            out.add(op::POP64r, [Operand::Def(register.into())]);
            depth -= 8;
            if frame_pointer.is_none() {
                out.rule(CfiOp::DefCfaOffset(depth as i32));
            }
        }
        if let Some(register) = frame_pointer {
            out.add(op::POP64r, [Operand::Def(register.into())]);
            out.rule(CfiOp::DefCfa { register: dwarf_number(RSP), offset: self.entry as i32 });
        }
        let shift = out.function.tail_call_shift(exit);
        if self.room + shift != 0 {
            change_stack_pointer(out, op::ADD64ri32, self.room + shift);
        }
        if self.room != 0 {
            out.rule(CfiOp::DefCfaOffset((self.entry - self.room) as i32));
        }
    }
}
