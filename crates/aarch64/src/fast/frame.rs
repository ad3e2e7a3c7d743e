//! Prologue, epilogue, calls, and what else moves the stack pointer.
//!
//! A load reaches only 256 bytes below the frame pointer, but far above any base. So a function that has slots further
//! down keeps a second base, a page below the first.

use limpid_fast::{Callee, FastTarget};
use limpid_ir::Align;
use limpid_lowering::libcalls::Libcall;
use limpid_mc::PhysReg;
use limpid_object::{Cfi, CfiOp, Target};
use limpid_platform::StackGuard;
use limpid_target::{CallAccess, Landing};

use super::branch::Test;
use super::moves::load;
use super::{AArch64Fast, SCRATCH, SPARE, Selector};
use crate::encode::{Emit, MAX_UNPROBED, Mem, Modifier, Symbol, lower_stack_pointer, reach_all_labels};
use crate::isa::reg::{FP, LR, SP, X16, ZR, dwarf_number, x};
use crate::isa::{Cond, op::*};

const PAGE: i64 = 4096;
const PINNABLE: &[PhysReg] = AArch64Fast::REGISTERS.pinnable;
const FAR_BASE: PhysReg = x(28);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FarBase {
    Possible,
    /// The caller's value is saved at this offset from the frame pointer.
    Saved(i32),
    /// An epilogue that does not restore it has been emitted.
    TooLate,
}

/// The operand for `size` bytes at `offset` from the frame pointer.
#[inline(always)]
pub fn slot(s: &mut Selector, offset: i32, size: u8) -> Mem {
    if offset >= -256 { Mem::at(FP, offset) } else { far_slot(s, offset, size) }
}

fn far_slot(s: &mut Selector, offset: i32, size: u8) -> Mem {
    let from_far_base = i64::from(offset) + PAGE;
    if s.target.far_base == FarBase::TooLate || !Mem::reaches(from_far_base, size) {
        return Mem::at(FP, offset);
    }
    if s.target.far_base == FarBase::Possible {
        s.target.far_base = FarBase::Saved(s.frame().reserve(8, Align::from_log2(3)));
    }
    Mem::at(FAR_BASE, from_far_base as i32)
}

fn cfi(s: &mut Selector, op: CfiOp) {
    let offset = s.code.offset();
    s.code.code.cfi.push(Cfi { offset, op });
}

fn note_saved(s: &mut Selector, register: PhysReg, offset: i32) {
    cfi(s, CfiOp::Offset { register: dwarf_number(register), offset: offset.wrapping_sub(16) });
}

pub fn prologue(s: &mut Selector) {
    s.code.code.align_log2 = s.code.code.align_log2.max(2);
    s.code.code.frame_base = Some(dwarf_number(FP));
    if s.target.signs_return_address {
        s.code.op(PACIASP);
        cfi(s, CfiOp::NegateRaState);
    } else if s.target.marks_landings {
        s.code.mark_landing(Landing::Call);
    }
    s.code.with(STPXpre, [FP, LR, SP], [-16]);
    cfi(s, CfiOp::DefCfaOffset(16));
    note_saved(s, FP, 0);
    note_saved(s, LR, 8);
    s.code.mov(FP, SP);
    cfi(s, CfiOp::DefCfaRegister(dwarf_number(FP)));
    let saved = &PINNABLE[..s.frame().saved_registers];
    for pair in saved.chunks(2) {
        s.code.with(STPXpre, [pair.get(1).copied().unwrap_or(ZR), pair[0], SP], [-16]);
    }
    for (index, &register) in (1..).zip(saved) {
        note_saved(s, register, -8 * index);
    }
    let size = s.frame().size() - saved.len().next_multiple_of(2) as u64 * 8;
    let align = s.frame().outgoing_align;
    s.code.code.stack.bytes += 16 + s.frame().size() + align.bytes().saturating_sub(16);
    if s.target.probe_interval.is_some_and(|interval| size > interval.min(MAX_UNPROBED as u64)) || align.bytes() > 16 {
        s.code.add_imm(SCRATCH, SP, -(size as i64));
        AArch64Fast::align_down(s, SCRATCH, align.max(Align::from_log2(4)));
        lower_stack_pointer(s.code, SCRATCH, s.target.probe_interval);
    } else {
        s.code.add_imm(SP, SP, -(size as i64));
    }
    if let FarBase::Saved(offset) = s.target.far_base {
        s.code.access(STRXui, FAR_BASE, Mem::at(FP, offset));
        note_saved(s, FAR_BASE, offset);
        s.code.add_imm(FAR_BASE, FP, -PAGE);
    }
}

pub fn finish(s: &mut Selector) {
    reach_all_labels(s.code);
}

pub fn grow_stack(s: &mut Selector, size: PhysReg, align: Align, outgoing: i32) {
    s.code.add_imm(SCRATCH, SP, outgoing.into());
    s.code.regs(SUBXrr, [size, SCRATCH, size]);
    AArch64Fast::align_down(s, size, align);
    s.code.add_imm(SCRATCH, size, (-outgoing).into());
    lower_stack_pointer(s.code, SCRATCH, s.target.probe_interval);
}

/// Takes down the frame, and then leaves the function by `exit`.
#[inline]
fn leave(s: &mut Selector, exit: impl FnOnce(&mut Selector)) {
    match s.target.far_base {
        FarBase::Saved(offset) => load(s, FAR_BASE, 8, AArch64Fast::frame_address(offset)),
        _ => s.target.far_base = FarBase::TooLate,
    }
    for (index, &register) in (1..).zip(&PINNABLE[..s.frame().saved_registers]) {
        s.code.access(LDRXui, register, Mem::at(FP, -8 * index));
    }
    s.code.mov(SP, FP);
    s.code.with(LDPXpost, [FP, LR, SP], [16]);
    // Without a red zone, a signal may now overwrite the saved registers.
    let goes_on = s.has_more_blocks();
    if goes_on {
        cfi(s, CfiOp::RememberState);
    }
    cfi(s, CfiOp::DefCfa { register: dwarf_number(SP), offset: 0 });
    let far_base = (s.target.far_base != FarBase::TooLate).then_some(&FAR_BASE);
    for &register in [FP, LR].iter().chain(&PINNABLE[..s.frame().saved_registers]).chain(far_base) {
        cfi(s, CfiOp::Restore(dwarf_number(register)));
    }
    if s.target.signs_return_address {
        s.code.op(AUTIASP);
        cfi(s, CfiOp::NegateRaState);
    }
    exit(s);
    if goes_on {
        cfi(s, CfiOp::RestoreState);
    }
}

pub fn ret(s: &mut Selector) {
    leave(s, |s| s.code.op(RET_ReallyLR));
}

/// A variadic callee saves all the vector registers, and so needs no count of them.
#[inline]
pub fn call(s: &mut Selector, callee: Callee, _vector_args: Option<u8>, tail: bool) {
    if tail { leave(s, |s| transfer(s, callee, true)) } else { transfer(s, callee, false) }
}

fn transfer(s: &mut Selector, callee: Callee, tail: bool) {
    let through = |s: &mut Selector, register| {
        if tail { s.code.tail_jump_to(register, s.target.marks_landings) } else { s.code.regs(BLR, [register]) }
    };
    let (target, access) = match callee {
        Callee::Global(global) => (Target::Global(global), s.options.call_access(s.scope.module, global)),
        Callee::Library(libcall) => (s.code.code.external(libcall.name()), s.options.libcall_access()),
        Callee::Indirect => return through(s, AArch64Fast::REGISTERS.call_target),
    };
    match access {
        CallAccess::Plt if tail => s.code.tail_jump(target),
        CallAccess::Plt => s.code.call(target),
        CallAccess::Got => {
            s.code.load_entry(X16, Symbol::new(target, Modifier::Got));
            through(s, X16);
        }
    }
}

pub fn load_stack_guard(s: &mut Selector, to: PhysReg) {
    if let StackGuard::ThreadLocal(offset) = s.options.platform.stack_guard {
        s.code.regs(MOVbaseTLS, [to]);
        return s.code.access(LDRXui, to, Mem::at(to, offset));
    }
    let guard = s.code.code.external(Libcall::StackCheckGuard.name());
    s.code.load_entry(to, Symbol::new(guard, Modifier::Got));
    s.code.access(LDRXui, to, Mem::at(to, 0));
}

pub fn stack_guard_differs(s: &mut Selector, offset: i32) -> Test {
    load_stack_guard(s, SCRATCH);
    load(s, SPARE, 8, AArch64Fast::frame_address(offset));
    s.code.regs(SUBSXrr, [SCRATCH, SCRATCH, SPARE]);
    Test::Flag(Cond::Ne)
}
