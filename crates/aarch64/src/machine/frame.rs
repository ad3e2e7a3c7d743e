//! Prologues and epilogues.
//!
//! From the canonical frame address (CFA), which is the stack pointer at entry, down: room for tail calls, the saved
//! registers with the frame record lowest, the objects, and the outgoing arguments. There is no red zone.
//!
//! A return address is signed with the CFA.

use limpid_machine::passes::{Context, Depths, FrameLayout, FramePlan, FrameWriter, TargetFrame};
use limpid_mc::{Opcode, PhysReg};
use limpid_mir::{Address, MInst, Operand};
use limpid_object::CfiOp;
use limpid_target::{Mode, ReturnSigning};
use smallvec::{SmallVec, smallvec};

use crate::encode::MAX_UNPROBED;
use crate::isa::op;
use crate::isa::reg::{FP, LR, SP, X16, X17, dwarf_number, is_vector};

/// The farthest that both a single access and a pair can move the stack pointer, either way.
const MAX_WRITEBACK: i64 = 240;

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

pub(super) struct Frame<'a> {
    plan: FramePlan<'a>,
    saves: SmallVec<[Save; 12]>,
    signs_return_address: bool,
    /// The bytes of the save area.
    save_area: i64,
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
    pub fn new(cx: &Context, layout: &'a FrameLayout) -> Self {
        let info = cx.info;
        let keeps_return_address = cx.mode != Mode::Snippet && !info.is_naked;
        let saves_link = keeps_return_address && (layout.clobbered.contains(LR) || info.frame_pointer.is_some());
        let record = info.frame_pointer.into_iter().chain(saves_link.then_some(LR));
        let vector_size = cx.function.frame.preserved.partial_bytes.into();
        let mut saves = SmallVec::<[Save; 12]>::new();
        let mut offset = 0i64;
        for register in record.chain(layout.saved.without(LR).iter()).filter(|_| layout.prologue.is_some()) {
            let size = if is_vector(register) { vector_size } else { 8 };
            match saves.last_mut() {
                Some(last) if last.second.is_none() && is_vector(last.first) == is_vector(register) => {
                    last.second = Some(register)
                }
                _ => {
                    offset = (offset + size - 1) & -size;
                    saves.push(Save { first: register, second: None, size, offset });
                }
            }
            offset += size;
        }
        debug_assert!(info.frame_pointer != Some(FP) || saves.first().is_none_or(|save| save.second == Some(LR)));
        let signs_return_address = layout.prologue.is_some()
            && match cx.options.signs_returns(cx.scope.attrs().function()) {
                ReturnSigning::Never => false,
                ReturnSigning::WhereSaved => saves_link,
                ReturnSigning::Always => keeps_return_address,
            };
        let save_area = (offset + 15) & -16;
        let depth = i64::from(cx.function.frame.tail_call_room) + save_area;
        let bottom = depth + layout.size.next_multiple_of(16) as i64;
        let depths = Depths { entry: 0, frame_pointer: depth, saves: depth, stack_pointer: bottom, bottom };
        Frame { plan: FramePlan { layout, info, depths }, saves, signs_return_address, save_area }
    }

    /// Whether the lowest save also moves the stack pointer past the save area.
    fn writeback(&self) -> Option<i64> {
        (1..=MAX_WRITEBACK).contains(&self.save_area).then_some(self.save_area)
    }

    /// How much of the room and the save area it leaves to an instruction of its own.
    fn beyond_writeback(&self) -> i64 {
        self.plan.depths.saves - self.writeback().unwrap_or(0)
    }
}

impl TargetFrame for Frame<'_> {
    const STACK_POINTER: PhysReg = SP;
    const STACK_POINTER_COPY: Opcode = op::MOVXrr_sp;

    fn plan(&self) -> &FramePlan<'_> {
        &self.plan
    }

    fn add_immediate(to: PhysReg, base: PhysReg, amount: i64) -> (Opcode, SmallVec<[Operand; 3]>) {
        (op::LEA, smallvec![Operand::Def(to.into()), Operand::Mem(Address::register(base, amount as i32))])
    }

    /// `and` can write the stack pointer, but not read it.
    fn align_down(out: &mut FrameWriter, register: PhysReg, alignment: i64) {
        let source = if register == SP { X17 } else { register };
        if source != register {
            Self::set(out, source, register, 0);
        }
        out.add(op::ANDXri, [Operand::Def(register.into()), Operand::Use(source.into()), Operand::Imm(-alignment)]);
    }

    fn needs_probes(&self, interval: i64) -> bool {
        self.plan.allocated() + self.plan.layout.realignment_gap() > MAX_UNPROBED.min(interval)
    }

    fn prologue(&self, out: &mut FrameWriter) {
        let depth = self.plan.depths.saves;
        if self.signs_return_address {
            out.function.frame.unwind.signs_return_address = true;
            out.add(op::PACIASP, []);
            out.rule(CfiOp::NegateRaState);
        }
        if self.beyond_writeback() > 0 {
            Self::set(out, SP, SP, -self.beyond_writeback());
            out.rule(CfiOp::DefCfaOffset(self.beyond_writeback() as i32));
        }
        for &save in &self.saves {
            let writeback = self.writeback().filter(|_| save.offset == 0);
            store(out, save, writeback);
            if writeback.is_some() {
                out.rule(CfiOp::DefCfaOffset(depth as i32));
            }
        }
        if let Some(register) = self.plan.info.frame_pointer {
            Self::set(out, register, SP, 0);
            out.rule(CfiOp::DefCfaRegister(dwarf_number(register)));
        }
        for (register, offset) in self.saves.iter().flat_map(|save| save.registers()) {
            out.saved(register, depth - offset);
        }
        self.allocate(out);
        self.realign(out);
    }

    fn epilogue(&self, out: &mut FrameWriter, exit: MInst) {
        self.deallocate(out, exit);
        for &save in self.saves.iter().rev() {
            load(out, save, self.writeback().filter(|_| save.offset == 0));
        }
        // The stack pointer must never be above the arguments of a tail call.
        let shift = out.function.tail_call_shift(exit);
        let kept = (-shift).max(0);
        if self.beyond_writeback() != kept {
            Self::set(out, SP, SP, self.beyond_writeback() - kept);
        }
        if self.plan.depths.saves > 0 {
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
                Self::set(out, X16, SP, kept);
                Self::set(out, X17, LR, 0);
                out.add(op::AUTIA1716, []);
                Self::set(out, LR, X17, 0);
            }
            out.rule(CfiOp::NegateRaState);
        }
        if shift > 0 {
            Self::set(out, SP, SP, shift);
        }
    }
}
