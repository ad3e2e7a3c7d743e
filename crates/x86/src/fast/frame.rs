//! Prologue, epilogue, calls, and what else moves the stack pointer.

use super::branch::Test;
use super::moves::align_down;
use super::operand::frame;
use super::{SCRATCH, Selector, X86Fast};
use crate::encode::{Emit, Mem, Modifier, Symbol, lower_stack_pointer};
use crate::isa::reg::{RAX, RBP, RSP, dwarf_number};
use crate::isa::{Cond, op::*};
use limpid_fast::{Callee, FastTarget};
use limpid_ir::Align;
use limpid_lowering::abi::SavedRegister;
use limpid_lowering::libcalls::Libcall;
use limpid_mc::PhysReg;
use limpid_object::{Cfi, CfiOp, Target};
use limpid_platform::StackGuard;
use limpid_target::CallAccess;

/// A function that calls nothing may use this much below the stack pointer.
pub const RED_ZONE: u64 = 128;
/// Two instructions of one length, without their last four bytes.
const ADD_TO_RSP: [u8; 3] = [0x48, 0x81, 0xc4];
const LEA_RSP_FROM_RBP: [u8; 3] = [0x48, 0x8d, 0xa5];
const PINNABLE: &[PhysReg] = X86Fast::REGISTERS.pinnable;

#[inline(always)]
fn cfi(s: &mut Selector, op: CfiOp) {
    let offset = s.code.offset();
    s.code.code.cfi.push(Cfi { offset, op });
}

pub fn prologue(s: &mut Selector) {
    s.code.code.align_log2 = s.code.code.align_log2.max(4);
    s.code.code.frame_base = Some(dwarf_number(RBP));
    if s.target.marks_entry {
        s.code.op(ENDBR64);
    }
    s.code.push(RBP);
    cfi(s, CfiOp::DefCfaOffset(16));
    cfi(s, CfiOp::Offset { register: dwarf_number(RBP), offset: -16 });
    s.code.mov(RBP, RSP);
    cfi(s, CfiOp::DefCfaRegister(dwarf_number(RBP)));
    let saved = s.frame().saved_registers;
    for (index, &register) in (1..).zip(&PINNABLE[..saved]) {
        s.code.push(register);
        cfi(s, CfiOp::Offset { register: dwarf_number(register), offset: -16 - 8 * index });
    }
    let size = stack_use(s);
    let align = s.frame().outgoing_align;
    s.code.code.stack.bytes += 8 + 8 * saved as u64 + size + align.bytes().saturating_sub(16);
    if size != 0 && is_lowered_in_steps(s) {
        s.code.rm(LEA64r, SCRATCH, Mem::at(RSP, (size as i32).wrapping_neg()));
        s.code.ri(AND64ri32, SCRATCH, -(align.bytes().clamp(16, 1 << 31) as i64));
        lower_stack_pointer(s.code, SCRATCH, s.target.probe_interval);
    } else if size != 0 {
        s.code.ri(SUB64ri32, RSP, size as i64);
    }
    while let Some(offset) = s.target.releases.pop() {
        let (head, value) =
            if moves_stack_pointer(s) { (LEA_RSP_FROM_RBP, -8 * saved as i32) } else { (ADD_TO_RSP, size as i32) };
        s.code.patch(offset, &head);
        s.code.patch_u32(offset + head.len() as u32, value as u32);
    }
}

/// How far the prologue lowers the stack pointer after its pushes.
fn stack_use(s: &mut Selector) -> u64 {
    let size = s.frame().size() - s.frame().saved_registers as u64 * 8;
    if size <= RED_ZONE && s.target.has_red_zone && !s.frame().has_calls { 0 } else { size }
}

/// Whether the prologue realigns or probes the stack.
fn is_lowered_in_steps(s: &mut Selector) -> bool {
    let align = s.frame().outgoing_align.bytes();
    align > 16 || s.target.probe_interval.is_some_and(|interval| stack_use(s) + align > interval)
}

/// Whether the stack pointer may be anywhere but [`stack_use`] below the pushes.
fn moves_stack_pointer(s: &mut Selector) -> bool {
    s.frame().has_dynamic_allocas || is_lowered_in_steps(s)
}

pub fn grow_stack(s: &mut Selector, size: PhysReg, align: Align, outgoing: i32) {
    s.code.r(NEG64r, size);
    s.code.rm(LEA64r, size, Mem::indexed(RSP, size, 1, outgoing));
    align_down(s, size, align);
    s.code.rm(LEA64r, SCRATCH, Mem::at(size, -outgoing));
    lower_stack_pointer(s.code, SCRATCH, s.target.probe_interval);
}

/// Takes down the frame, and then leaves the function by `exit`. `is_final` says that the frame will not grow.
///
/// The `leave` instruction would make the stack pointer wait for the last callee's `pop`, which costs small functions a
/// fifth of their time.
#[inline]
fn leave(s: &mut Selector, is_final: bool, exit: impl FnOnce(&mut Selector)) {
    if !is_final || moves_stack_pointer(s) {
        s.target.releases.push(s.code.offset());
        s.code.extend(ADD_TO_RSP.len() + 4);
    } else if let size @ 1.. = stack_use(s) {
        s.code.ri(ADD64ri32, RSP, size as i64);
    }
    PINNABLE[..s.frame().saved_registers].iter().rev().for_each(|&register| s.code.pop(register));
    s.code.pop(RBP);
    cfi(s, CfiOp::DefCfa { register: dwarf_number(RSP), offset: 8 });
    exit(s);
    if s.has_more_blocks() {
        cfi(s, CfiOp::DefCfa { register: dwarf_number(RBP), offset: 16 });
    }
}

pub fn ret(s: &mut Selector) {
    leave(s, !s.has_more_blocks(), |s| s.code.op(RET64));
}

#[inline(always)]
pub fn call(s: &mut Selector, callee: Callee, vector_args: Option<u8>, tail: bool) {
    if let Some(count) = vector_args {
        s.code.ri(MOV8ri, RAX, count.into());
    }
    match callee {
        _ if tail => tail_call(s, callee),
        Callee::Global(global) if s.options.call_access(s.scope.module, global) == CallAccess::Plt => {
            s.code.call(Target::Global(global))
        }
        _ => transfer(s, callee, false),
    }
}

#[inline(never)]
fn tail_call(s: &mut Selector, callee: Callee) {
    leave(s, false, |s| transfer(s, callee, true));
}

fn transfer(s: &mut Selector, callee: Callee, tail: bool) {
    let (target, access) = match callee {
        Callee::Global(global) => (Target::Global(global), s.options.call_access(s.scope.module, global)),
        Callee::Library(libcall) => (s.code.code.external(libcall.name()), s.options.libcall_access()),
        Callee::Indirect => return s.code.r(if tail { JMP64r } else { CALL64r }, X86Fast::REGISTERS.call_target),
    };
    match access {
        CallAccess::Plt if tail => s.code.tail_jump(target),
        CallAccess::Plt => s.code.call(target),
        CallAccess::Got => {
            s.code.m(if tail { JMP64m } else { CALL64m }, Mem::rip(Symbol::new(target, Modifier::GotPcRel), 0))
        }
    }
}

pub fn save_vector_arguments(s: &mut Selector, save_area: i32, registers: &[SavedRegister]) {
    // The caller says in `al` how many vector registers it filled.
    s.code.rr(TEST8rr, RAX, RAX);
    s.only_if(Test::Flag(Cond::Ne), |s| {
        for saved in registers {
            s.code.mr(MOVAPSmr, frame(save_area + saved.offset as i32), saved.register);
        }
    });
}

pub fn load_stack_guard(s: &mut Selector, to: PhysReg) {
    if let StackGuard::ThreadLocal(offset) = s.options.platform.stack_guard {
        return s.code.rm(MOV64rm, to, Mem::thread(offset));
    }
    let guard = s.code.code.external(Libcall::StackCheckGuard.name());
    s.code.rm(MOV64rm, to, Mem::rip(Symbol::new(guard, Modifier::GotPcRel), 0));
    s.code.rm(MOV64rm, to, Mem::at(to, 0));
}

pub fn stack_guard_differs(s: &mut Selector, offset: i32) -> Test {
    load_stack_guard(s, SCRATCH);
    s.code.rm(SUB64rm, SCRATCH, frame(offset));
    Test::Flag(Cond::Ne)
}
