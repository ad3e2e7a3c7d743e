//! Prologues, epilogues and the addresses of frame objects.
//!
//! From the canonical frame address (CFA), which is the stack pointer at entry, down: room for tail calls, the saved
//! registers with the frame record lowest, the objects, and the outgoing arguments. There is no red zone.
//!
//! A return address is signed with the CFA.

use limpid_machine::passes::{Context, FrameLayout, FrameWriter, STACK_ALIGN_LOG2, Traits};
use limpid_mc::{Opcode, PhysReg, RegSet};
use limpid_mir::{Address, Base, FrameObject, MInst, MachineFunction, ObjectKind, Operand};
use limpid_object::CfiOp;
use limpid_observe::Counter;
use limpid_target::{Error, Mode, ReturnSigning};
use smallvec::SmallVec;

use crate::abi::keeps_whole_vectors;
use crate::isa::op;
use crate::isa::reg::{FP, LR, SP, X16, X17, dwarf_number, is_vector};

/// The farthest that both a single access and a pair can move the stack pointer, either way.
const MAX_WRITEBACK: i64 = 240;
/// A callee may assume that the stack was touched this close above its stack pointer.
const MAX_UNPROBED: i64 = 1024;

/// One register, or two of a kind, at an offset in the save area.
#[derive(Clone, Copy)]
struct Save {
    first: PhysReg,
    second: Option<PhysReg>,
    size: i64,
    offset: i64,
}

impl Save {
    fn registers(self) -> impl Iterator<Item = (PhysReg, i64)> {
        std::iter::once(self.first).chain(self.second).zip([self.offset, self.offset + self.size])
    }

    /// Its store and load at an offset, and those that also move the stack pointer.
    fn opcodes(self) -> [Opcode; 4] {
        use op::*;
        match (is_vector(self.first), self.size, self.second.is_some()) {
            (false, _, true) => [STPXi, LDPXi, STPXpre, LDPXpost],
            (false, _, false) => [STRXui, LDRXui, STRXpre, LDRXpost],
            (true, 8, true) => [STPDi, LDPDi, STPDpre, LDPDpost],
            (true, 8, false) => [STRDui, LDRDui, STRDpre, LDRDpost],
            (true, _, true) => [STPQi, LDPQi, STPQpre, LDPQpost],
            (true, _, false) => [STRQui, LDRQui, STRQpre, LDRQpost],
        }
    }
}

struct Frame<'a> {
    layout: &'a FrameLayout,
    traits: Traits,
    saves: SmallVec<[Save; 12]>,
    signs_return_address: bool,
    /// The bytes that are left free for the arguments of tail calls.
    room: i64,
    /// The bytes of the save area, and those below it.
    above: i64,
    below: i64,
}

pub(super) fn lower(cx: &mut Context, layout: &FrameLayout) -> Result<(), Error> {
    let frame = Frame::new(cx, layout);
    cx.observer.add(Counter::NumBytesStackSpace, (frame.above + frame.below) as u64);
    let function = &mut *cx.function;
    function.frame.stack_size = (frame.depth() + frame.below) as u64 + layout.realignment_gap();
    for &inst in &layout.users {
        frame.rewrite(function, inst)?;
    }
    function.frame.unwind.frame_address = [(dwarf_number(SP), 0); 2];
    function.frame.unwind.bottom = match layout.realigns {
        true => (Some(dwarf_number(cx.traits.base_pointer.unwrap_or(SP))), 0),
        false => (None, -(frame.depth() + frame.below) as i32),
    };
    function.frame.unwind.signs_return_address = frame.signs_return_address;
    layout.write_code(function, |out| frame.prologue(out), |out, exit| frame.epilogue(out, exit));
    layout.restore_base_pointer(function, |out| frame.find_bottom(out));
    Ok(())
}

fn address_of(to: PhysReg, base: PhysReg, offset: i64) -> [Operand; 2] {
    [Operand::Def(to.into()), Operand::Mem(Address::register(base, offset as i32))]
}

fn set(out: &mut FrameWriter, to: PhysReg, base: PhysReg, offset: i64) {
    out.add(op::LEA, address_of(to, base, offset));
}

/// With `writeback`, it first lowers the stack pointer by so much.
fn store(out: &mut FrameWriter, save: Save, writeback: Option<i64>) {
    let registers = save.registers().map(|(register, _)| Operand::Use(register.into()));
    let stack = [Operand::Def(SP.into()), Operand::Use(SP.into())];
    match writeback {
        Some(bytes) => out.add(save.opcodes()[2], stack.into_iter().chain(registers).chain([Operand::Imm(-bytes)])),
        None => out.add(save.opcodes()[0], registers.chain([Operand::Mem(Address::register(SP, save.offset as i32))])),
    }
}

/// With `writeback`, it then raises the stack pointer by so much.
fn load(out: &mut FrameWriter, save: Save, writeback: Option<i64>) {
    let registers = save.registers().map(|(register, _)| Operand::Def(register.into()));
    let stack = [Operand::Def(SP.into()), Operand::Use(SP.into())];
    match writeback {
        Some(bytes) => {
            out.add(save.opcodes()[3], [stack[0]].into_iter().chain(registers).chain([stack[1], Operand::Imm(bytes)]))
        }
        None => out.add(save.opcodes()[1], registers.chain([Operand::Mem(Address::register(SP, save.offset as i32))])),
    }
}

impl<'a> Frame<'a> {
    fn new(cx: &Context, layout: &'a FrameLayout) -> Self {
        let traits = cx.traits;
        let keeps_return_address = cx.mode != Mode::Snippet && !traits.is_naked;
        let saves_link = keeps_return_address && (traits.clobbered.contains(LR) || traits.frame_pointer.is_some());
        let record = traits.frame_pointer.into_iter().chain(saves_link.then_some(LR));
        let others = layout.saved - RegSet::of(&[LR]);
        let vector_size = if keeps_whole_vectors(cx.function.frame.preserved) { 16 } else { 8 };
        let (mut saves, mut above) = (SmallVec::<[Save; 12]>::new(), 0i64);
        for register in record.chain(others.iter()).filter(|_| layout.prologue.is_some()) {
            let size = if is_vector(register) { vector_size } else { 8 };
            match saves.last_mut() {
                Some(last) if last.second.is_none() && is_vector(last.first) == is_vector(register) => {
                    last.second = Some(register)
                }
                _ => {
                    above = (above + size - 1) & -size;
                    saves.push(Save { first: register, second: None, size, offset: above });
                }
            }
            above += size;
        }
        debug_assert!(traits.frame_pointer != Some(FP) || saves.first().is_none_or(|save| save.second == Some(LR)));
        let signs_return_address = layout.prologue.is_some()
            && match cx.options.signs_returns(cx.scope.attrs().function()) {
                ReturnSigning::Never => false,
                ReturnSigning::WhereSaved => saves_link,
                ReturnSigning::Always => keeps_return_address,
            };
        let (room, below) = (cx.function.frame.tail_call_room.into(), layout.size.next_multiple_of(16) as i64);
        Frame { layout, traits, saves, signs_return_address, room, above: (above + 15) & -16, below }
    }

    /// From the CFA down to the lowest save.
    fn depth(&self) -> i64 {
        self.room + self.above
    }

    fn place_of(&self, function: &MachineFunction, object: FrameObject) -> (PhysReg, i64) {
        let data = function.frame.objects[function.frame.resolve(object)];
        let is_incoming = matches!(data.kind, ObjectKind::Incoming { .. });
        match self.traits.frame_pointer {
            Some(register) if is_incoming => (register, data.offset + self.depth()),
            None if is_incoming => (SP, data.offset + self.depth() + self.below),
            Some(register) if self.traits.has_dynamic_stack && !self.layout.realigns => {
                (register, data.offset - self.below)
            }
            _ => (self.traits.base_pointer.unwrap_or(SP), data.offset),
        }
    }

    fn rewrite(&self, function: &mut MachineFunction, inst: MInst) -> Result<(), Error> {
        let stack = Operand::Use(SP.into());
        match (function[inst].opcode, function.operands(inst)) {
            (Opcode::CALL_FRAME_DESTROY, &[_, Operand::Imm(popped @ 1..)]) => {
                function.replace(inst, op::LEA, &address_of(SP, SP, -popped))
            }
            (Opcode::CALL_FRAME_SETUP | Opcode::CALL_FRAME_DESTROY, _) => function.remove(inst),
            (Opcode::STACK_SAVE, &[to]) => function.replace(inst, op::MOVXrr_sp, &[to, stack]),
            (Opcode::STACK_RESTORE, &[from]) => function.replace(inst, op::MOVXrr_sp, &[Operand::Def(SP.into()), from]),
            (Opcode::DYN_ALLOCA, _) => {
                let outgoing = self.traits.outgoing_bytes.next_multiple_of(16) as i64;
                let interval = self.layout.probe_interval.unwrap_or(0) as i64;
                function.add_operands(inst, &[Operand::Imm(outgoing), Operand::Imm(interval)]);
            }
            (Opcode::INLINEASM, _)
                if self.traits.frame_pointer.is_some_and(|it| function.written_registers(inst).contains(it)) =>
            {
                return Err(Error::unsupported("inline assembly that changes the frame pointer while it is in use"));
            }
            _ => {}
        }
        for at in 0..function.operands(inst).len() {
            if let Operand::Mem(Address { base: Base::Frame(object), disp, .. }) = function.operands(inst)[at] {
                let (register, offset) = self.place_of(function, object);
                // An offset that wraps belongs to an access out of bounds.
                function.operands_mut(inst)[at] =
                    Operand::Mem(Address::register(register, disp.wrapping_add(offset as i32)));
            }
        }
        Ok(())
    }

    /// Whether the lowest save also moves the stack pointer past the save area.
    fn writeback(&self) -> Option<i64> {
        (1..=MAX_WRITEBACK).contains(&self.above).then_some(self.above)
    }

    /// How much of the room and the save area it leaves to an instruction of its own.
    fn beyond_writeback(&self) -> i64 {
        self.depth() - self.writeback().unwrap_or(0)
    }

    fn prologue(&self, out: &mut FrameWriter) {
        if self.signs_return_address {
            out.add(op::PACIASP, []);
            out.rule(CfiOp::NegateRaState);
        }
        if self.beyond_writeback() > 0 {
            set(out, SP, SP, -self.beyond_writeback());
            out.rule(CfiOp::DefCfaOffset(self.beyond_writeback() as i32));
        }
        for &save in &self.saves {
            let writeback = self.writeback().filter(|_| save.offset == 0);
            store(out, save, writeback);
            if writeback.is_some() {
                out.rule(CfiOp::DefCfaOffset(self.depth() as i32));
            }
        }
        let mut frame_address = (dwarf_number(SP), (self.depth() + self.below) as i32);
        if let Some(register) = self.traits.frame_pointer {
            set(out, register, SP, 0);
            frame_address = (dwarf_number(register), self.depth() as i32);
            out.rule(CfiOp::DefCfaRegister(frame_address.0));
        }
        for (register, offset) in self.saves.iter().flat_map(|save| save.registers()) {
            let (register, offset) = (dwarf_number(register), (offset - self.depth()) as i32);
            out.rule(CfiOp::Offset { register, offset });
            out.function.frame.unwind.saves.push((register, offset));
        }
        let align = if self.layout.realigns { 1 << self.layout.align_log2.max(STACK_ALIGN_LOG2) } else { 0 };
        let farthest = self.below + self.layout.realignment_gap() as i64;
        let probe_interval = self.layout.probe_interval.filter(|&it| farthest > MAX_UNPROBED.min(it as i64));
        match probe_interval {
            Some(interval) => out.add(Opcode::STACK_PROBE, [self.below, interval as i64, align].map(Operand::Imm)),
            None if self.below > 0 => set(out, SP, SP, -self.below),
            None => {}
        }
        if self.traits.frame_pointer.is_none() && self.below > 0 {
            out.rule(CfiOp::DefCfaOffset(frame_address.1));
        }
        if self.layout.realigns && probe_interval.is_none() {
            set(out, X17, SP, 0);
            let mask = Operand::Imm(-align);
            out.add(op::ANDXri, [Operand::Def(SP.into()), Operand::Use(X17.into()), mask]);
        }
        if let Some(register) = self.traits.base_pointer {
            set(out, register, SP, 0);
        }
        out.function.frame.unwind.frame_address[1] = frame_address;
    }

    /// Sets the base pointer as the prologue did, from the frame pointer.
    fn find_bottom(&self, out: &mut FrameWriter) {
        let Some((base, frame)) = self.traits.base_pointer.zip(self.traits.frame_pointer) else { return };
        let mask = Operand::Imm(-1 << self.layout.align_log2.max(STACK_ALIGN_LOG2));
        set(out, base, frame, -self.below);
        out.add(op::ANDXri, [Operand::Def(base.into()), Operand::Use(base.into()), mask]);
    }

    fn epilogue(&self, out: &mut FrameWriter, exit: MInst) {
        match self.traits.frame_pointer {
            Some(register) if self.layout.realigns || self.traits.has_dynamic_stack => set(out, SP, register, 0),
            _ if self.below > 0 => set(out, SP, SP, self.below),
            _ => {}
        }
        if self.traits.frame_pointer.is_none() && self.below > 0 {
            out.rule(CfiOp::DefCfaOffset(self.depth() as i32));
        }
        for &save in self.saves.iter().rev() {
            load(out, save, self.writeback().filter(|_| save.offset == 0));
        }
        // The stack pointer must never be above the arguments of a tail call.
        let shift = out.function.tail_call_shift(exit);
        let (kept, rest) = ((-shift).max(0), self.beyond_writeback());
        if rest != kept {
            set(out, SP, SP, rest - kept);
        }
        if self.depth() > 0 {
            out.rule(CfiOp::DefCfa { register: dwarf_number(SP), offset: kept as i32 });
        }
        // The save area is now below the stack pointer, where a signal may overwrite it.
        for (register, _) in self.saves.iter().flat_map(|save| save.registers()) {
            out.rule(CfiOp::Restore(dwarf_number(register)));
        }
        if self.signs_return_address {
            if kept == 0 {
                out.add(op::AUTIASP, []);
            } else {
                set(out, X16, SP, kept);
                set(out, X17, LR, 0);
                out.add(op::AUTIA1716, []);
                set(out, LR, X17, 0);
            }
            out.rule(CfiOp::NegateRaState);
        }
        if shift > 0 {
            set(out, SP, SP, shift);
        }
    }
}
