//! Moving bits: copies, loads, stores, constants, addresses and extensions.

use super::operand::{AND, apply, mem, pick, sized};
use super::{SCRATCH, Selector, VECTOR_SCRATCH};
use crate::encode::{Emit, Mem, Modifier, Symbol};
use crate::isa::reg::{RBP, RSP, is_gpr};
use crate::isa::{Cond, op::*};
use limpid_fast::{Address, Anchor, Class, Selected, Source};
use limpid_ir::{Align, TlsModel, sign_extend};
use limpid_mc::PhysReg;
use limpid_mc::code::CodeBuffer;
use limpid_object::Target;
use limpid_target::GlobalAccess;

/// The small code model keeps every symbol this far from the ends of a relative field's reach.
const MAX_SYMBOL_OFFSET: u32 = 1 << 24;

#[inline]
pub fn copy(s: &mut Selector, to: PhysReg, from: PhysReg) {
    match (is_gpr(to), is_gpr(from)) {
        (true, true) => s.code.mov(to, from),
        (false, false) => s.code.rr(MOVAPSrr, to, from),
        (true, false) => s.code.rr(MOVPQIto64rr, to, from),
        (false, true) => s.code.rr(MOV64toPQIrr, to, from),
    }
}

/// The base, if the access is of a whole general register and needs only ModRM and a displacement.
#[inline(always)]
fn simple_base(register: PhysReg, size: u8, address: Address) -> Option<PhysReg> {
    let Address { anchor: Anchor::Reg(base), index: None, .. } = address else { return None };
    (is_gpr(register) && size >= 4 && base.0 & 7 != RSP.0).then_some(base)
}

#[inline(always)]
pub fn load(s: &mut Selector, to: PhysReg, size: u8, from: Address) {
    match simple_base(to, size, from) {
        Some(RBP) => load_slot(s.code, to, size == 8, from.offset),
        Some(base) => load_word(s.code, to, size == 8, base, from.offset),
        None => load_any(s, to, size, from),
    }
}

#[inline(always)]
pub fn store(s: &mut Selector, to: Address, size: u8, from: PhysReg) {
    match simple_base(from, size, to) {
        Some(RBP) => store_slot(s.code, from, size == 8, to.offset),
        Some(base) => store_word(s.code, from, size == 8, base, to.offset),
        None => store_any(s, to, size, from),
    }
}

#[inline(never)]
fn load_slot(code: &mut CodeBuffer, to: PhysReg, is_wide: bool, offset: i32) {
    code.based(MOV32rm, is_wide, to, RBP, offset);
}

#[inline(never)]
fn store_slot(code: &mut CodeBuffer, from: PhysReg, is_wide: bool, offset: i32) {
    code.based(MOV32mr, is_wide, from, RBP, offset);
}

#[inline(never)]
fn load_word(code: &mut CodeBuffer, to: PhysReg, is_wide: bool, base: PhysReg, offset: i32) {
    code.based(MOV32rm, is_wide, to, base, offset);
}

#[inline(never)]
fn store_word(code: &mut CodeBuffer, from: PhysReg, is_wide: bool, base: PhysReg, offset: i32) {
    code.based(MOV32mr, is_wide, from, base, offset);
}

#[inline(never)]
fn load_any(s: &mut Selector, to: PhysReg, size: u8, from: Address) {
    let opcode = match size {
        _ if is_gpr(to) => sized([MOVZX32rm8, MOVZX32rm16, MOV32rm, MOV64rm], size),
        4 => MOVSSrm,
        8 => MOVSDrm,
        16 => MOVUPSrm,
        32 => VMOVUPSYrm,
        _ => return s.code.rmi(PINSRWrmi, to, mem(from), 0),
    };
    s.code.rm(opcode, to, mem(from));
}

#[inline(never)]
fn store_any(s: &mut Selector, to: Address, size: u8, from: PhysReg) {
    let opcode = match size {
        _ if is_gpr(from) => sized([MOV8mr, MOV16mr, MOV32mr, MOV64mr], size),
        4 => MOVSSmr,
        8 => MOVSDmr,
        16 => MOVUPSmr,
        _ => VMOVUPSYmr,
    };
    s.code.mr(opcode, mem(to), from);
}

pub fn store_imm(s: &mut Selector, to: Address, size: u8, bits: u64) {
    let value = sign_extend(bits, u32::from(size) * 8);
    if i32::try_from(value).is_ok() {
        let opcode = sized([MOV8mi, MOV16mi, MOV32mi, MOV64mi32], size);
        if to == Address::at(RBP, to.offset) {
            s.code.frame_mi(opcode, to.offset, value)
        } else {
            s.code.mi(opcode, mem(to), value)
        }
    } else {
        s.code.mov_imm(SCRATCH, value);
        store(s, to, size, SCRATCH);
    }
}

#[inline]
pub fn load_imm(s: &mut Selector, to: PhysReg, bits: u64) {
    if is_gpr(to) {
        s.code.mov_imm(to, bits as i64);
    } else if bits == 0 {
        s.code.rr(XORPSrr, to, to);
    } else {
        s.code.mov_imm(SCRATCH, bits as i64);
        copy(s, to, SCRATCH);
    }
}

pub fn load_address(s: &mut Selector, to: PhysReg, address: Address) {
    match address {
        Address { anchor: Anchor::Reg(base), index: None, offset: 0, .. } if base == to => {}
        Address { anchor: Anchor::Reg(base), index: None, offset: 0, .. } => copy(s, to, base),
        _ if let Some(base) = simple_base(to, 8, address) => s.code.based(LEA64_32r, true, to, base, address.offset),
        _ => s.code.rm(LEA64r, to, mem(address)),
    }
}

pub fn load_symbol(s: &mut Selector, to: PhysReg, target: Target, access: GlobalAccess, mut offset: i32) -> Selected {
    match access {
        GlobalAccess::Direct => {
            let near = if offset.unsigned_abs() < MAX_SYMBOL_OFFSET { std::mem::take(&mut offset) } else { 0 };
            s.code.rm(LEA64r, to, Mem::rip(target, near));
        }
        GlobalAccess::Got => s.code.rm(MOV64rm, to, Mem::rip(Symbol::new(target, Modifier::GotPcRel), 0)),
        GlobalAccess::ThreadLocal(TlsModel::LocalExec) => {
            s.code.rm(MOV64rm, to, Mem::thread(0));
            s.code.rm(LEA64r, to, Mem { symbol: Some(Symbol::new(target, Modifier::TpOff)), ..Mem::at(to, 0) });
        }
        GlobalAccess::ThreadLocal(TlsModel::InitialExec) => {
            s.code.rm(MOV64rm, to, Mem::thread(0));
            s.code.rm(ADD64rm, to, Mem::rip(Symbol::new(target, Modifier::GotTpOff), 0));
        }
        GlobalAccess::Large => return Err("large-data"),
        GlobalAccess::ThreadLocal(_) | GlobalAccess::EmulatedThreadLocal => return Err("dynamic-thread-local"),
    }
    load_address(s, to, Address::at(to, offset));
    Ok(())
}

pub fn extend(s: &mut Selector, to: PhysReg, from: Source, class: Class, signed: bool, size: u8) {
    // An odd width is first loaded as it lies, and then trimmed.
    let sign_extends = signed && class.is_native() && class.size < size;
    let (from_register, from_memory) = match (class.size, sign_extends) {
        (1, false) => (MOVZX32rr8, MOVZX32rm8),
        (2, false) => (MOVZX32rr16, MOVZX32rm16),
        (4, false) => (MOV32rr, MOV32rm),
        (1, true) => (pick(size, MOVSX32rr8, MOVSX64rr8), pick(size, MOVSX32rm8, MOVSX64rm8)),
        (2, true) => (pick(size, MOVSX32rr16, MOVSX64rr16), pick(size, MOVSX32rm16, MOVSX64rm16)),
        (4, true) => (MOVSX64rr32, MOVSX64rm32),
        _ => (MOV64rr, MOV64rm),
    };
    match from {
        Source::Reg(from) if from == to && (class.size == 8 || !class.is_native()) => {}
        Source::Reg(from) => s.code.rr(from_register, to, from),
        Source::Frame(offset) => s.code.frame_rm(from_memory, to, offset),
        _ => unreachable!("only registers and slots are extended"),
    }
    if class.is_native() {
        return;
    }
    if !signed && class.bits < 32 {
        return s.code.ri(AND32ri, to, (1 << class.bits) - 1);
    }
    let size = size.max(class.size);
    let spare = i64::from(size * 8 - class.bits);
    s.code.ri(pick(size, SHL32ri, SHL64ri), to, spare);
    s.code.ri(if signed { pick(size, SAR32ri, SAR64ri) } else { pick(size, SHR32ri, SHR64ri) }, to, spare);
}

/// The scratch register counts from `-size` up to zero.
pub fn copy_loop(s: &mut Selector, to: Address, from: Option<Address>, size: u32) {
    let indexed = |address: Address| Address { index: Some(SCRATCH), scale: 1, ..address.plus(size) };
    if from.is_none() {
        load_imm(s, VECTOR_SCRATCH, 0);
    }
    s.code.mov_imm(SCRATCH, -i64::from(size));
    let again = s.code.here();
    if let Some(from) = from {
        load(s, VECTOR_SCRATCH, 16, indexed(from));
    }
    store(s, indexed(to), 16, VECTOR_SCRATCH);
    s.code.ri(ADD64ri32, SCRATCH, 16);
    s.code.jcc(Cond::Ne, again);
}

pub fn align_down(s: &mut Selector, register: PhysReg, align: Align) {
    apply(s, &AND, 8, register, Source::Imm(align.bytes().wrapping_neg()), Class::WORD);
}
