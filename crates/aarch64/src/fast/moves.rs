//! Moving bits: copies, loads, stores, constants, addresses and extensions.

use limpid_fast::{Address, Anchor, Class, FastTarget, Selected, Source};
use limpid_ir::TlsModel;
use limpid_mc::{Opcode, PhysReg};
use limpid_object::Target;
use limpid_target::GlobalAccess;

use super::frame::slot;
use super::{AArch64Fast, SCRATCH, SPARE, Selector, VECTOR_SCRATCH, pick};
use crate::encode::{Emit, Mem, Modifier, Symbol, encode_written};
use crate::isa::op::*;
use crate::isa::reg::{FP, X16, ZR, is_gpr};
use crate::isa::{Extend, Shift, float_immediate, shifted};

/// The small code model keeps every symbol this far from the ends of `adrp`'s reach.
const MAX_SYMBOL_OFFSET: u32 = 1 << 20;

/// One operation at each power of two of bytes.
#[inline(always)]
pub fn sized<const N: usize>(opcodes: [Opcode; N], size: u8) -> Opcode {
    opcodes[size.trailing_zeros() as usize]
}

#[inline]
pub fn copy(s: &mut Selector, to: PhysReg, from: PhysReg) {
    match (is_gpr(to), is_gpr(from)) {
        (true, true) => s.code.mov(to, from),
        (false, false) => s.code.regs(MOVv16i8, [to, from]),
        (true, false) => s.code.regs(FMOVDXr, [to, from]),
        (false, true) => s.code.regs(FMOVXDr, [to, from]),
    }
}

#[inline(always)]
fn base_of(address: Address) -> PhysReg {
    let Anchor::Reg(base) = address.anchor else { unreachable!("no address names a global") };
    base
}

#[inline(always)]
fn scale_of(address: Address) -> i64 {
    shifted(Shift::Lsl, address.scale.trailing_zeros())
}

/// The operand for an access of `size` bytes, which may take `x16` to form.
#[inline(always)]
fn mem(s: &mut Selector, address: Address, size: u8) -> Mem {
    match (base_of(address), address.index) {
        (FP, None) => slot(s, address.offset, size),
        (base, None) => Mem::at(base, address.offset),
        (base, Some(index)) => indexed(s, address, base, index, size),
    }
}

fn indexed(s: &mut Selector, address: Address, mut base: PhysReg, index: PhysReg, size: u8) -> Mem {
    if address.scale == 1 || address.scale == size {
        if address.offset != 0 {
            s.code.add_imm(X16, base, address.offset.into());
            base = X16;
        }
        return Mem::indexed(base, index, Extend::Uxtx, address.scale.trailing_zeros() as u8);
    }
    let kept = if Mem::reaches(address.offset.into(), size) { address.offset } else { 0 };
    load_address(s, X16, Address { offset: address.offset - kept, ..address });
    Mem::at(X16, kept)
}

pub fn load(s: &mut Selector, to: PhysReg, size: u8, from: Address) {
    let opcode = match is_gpr(to) {
        true => sized([LDRBBui, LDRHHui, LDRWui, LDRXui], size),
        false => sized([LDRBui, LDRHui, LDRSui, LDRDui, LDRQui], size),
    };
    let from = mem(s, from, size);
    s.code.access(opcode, to, from);
}

pub fn store(s: &mut Selector, to: Address, size: u8, from: PhysReg) {
    let opcode = match is_gpr(from) {
        true => sized([STRBBui, STRHHui, STRWui, STRXui], size),
        false => sized([STRBui, STRHui, STRSui, STRDui, STRQui], size),
    };
    let to = mem(s, to, size);
    s.code.access(opcode, from, to);
}

pub fn store_imm(s: &mut Selector, to: Address, size: u8, bits: u64) {
    if bits != 0 {
        s.code.mov_imm(SCRATCH, bits as i64);
    }
    store(s, to, size, if bits == 0 { ZR } else { SCRATCH });
}

#[inline]
pub fn load_imm(s: &mut Selector, to: PhysReg, bits: u64) {
    if is_gpr(to) {
        return s.code.mov_imm(to, bits as i64);
    }
    let single = u32::try_from(bits).ok().and_then(|bits| float_immediate(f32::from_bits(bits).into()));
    match (bits, single, float_immediate(f64::from_bits(bits))) {
        (0, ..) => s.code.regs(FMOVD0, [to]),
        (_, Some(code), _) => s.code.with(FMOVSi, [to], [code]),
        (_, _, Some(code)) => s.code.with(FMOVDi, [to], [code]),
        _ => {
            s.code.mov_imm(SCRATCH, bits as i64);
            copy(s, to, SCRATCH);
        }
    }
}

pub fn load_address(s: &mut Selector, to: PhysReg, address: Address) {
    let mut base = base_of(address);
    let offset = i64::from(address.offset);
    let Some(index) = address.index else { return s.code.add_imm(to, base, offset) };
    if offset != 0 {
        s.code.add_imm(X16, base, offset);
        base = X16;
    }
    s.code.with(ADDXrs, [to, base, index], [scale_of(address)]);
}

pub fn load_symbol(s: &mut Selector, to: PhysReg, target: Target, access: GlobalAccess, mut offset: i32) -> Selected {
    match access {
        GlobalAccess::Direct => {
            let near = if offset.unsigned_abs() < MAX_SYMBOL_OFFSET { std::mem::take(&mut offset) } else { 0 };
            s.code.address(to, target.into(), near.into());
        }
        GlobalAccess::Got => s.code.load_entry(to, Symbol::new(target, Modifier::Got)),
        GlobalAccess::ThreadLocal(TlsModel::LocalExec) => {
            s.code.regs(MOVbaseTLS, [to]);
            for modifier in [Modifier::TpRelHigh, Modifier::TpRel] {
                encode_written(s.code, ADDXri, &[to.into(), to.into(), Symbol::new(target, modifier).into()]);
            }
        }
        GlobalAccess::ThreadLocal(TlsModel::InitialExec) => {
            s.code.load_entry(to, Symbol::new(target, Modifier::GotTpRel));
            add_thread_pointer(s, to);
        }
        GlobalAccess::Large => return Err("large-data"),
        GlobalAccess::ThreadLocal(_) | GlobalAccess::EmulatedThreadLocal => return Err("dynamic-thread-local"),
    }
    s.code.add_imm(to, to, offset.into());
    Ok(())
}

pub fn add_thread_pointer(s: &mut Selector, register: PhysReg) {
    s.code.regs(MOVbaseTLS, [SPARE]);
    s.code.regs(ADDXrr, [register, register, SPARE]);
}

pub fn extend(s: &mut Selector, to: PhysReg, from: Source, class: Class, signed: bool, size: u8) {
    let size = size.max(class.size);
    let sign_extends = signed && class.bits < size * 8;
    let from = match from {
        Source::Reg(from) => from,
        Source::Frame(offset) if sign_extends && class.is_native() => {
            let opcode = sized([pick(size, LDRSBWui, LDRSBXui), pick(size, LDRSHWui, LDRSHXui), LDRSWui], class.size);
            let from = slot(s, offset, class.size);
            return s.code.access(opcode, to, from);
        }
        Source::Frame(offset) => {
            load(s, to, class.size, AArch64Fast::frame_address(offset));
            if class.is_native() {
                return;
            }
            to
        }
        _ => unreachable!("only registers and slots are extended"),
    };
    let highest = i64::from(class.bits) - 1;
    match class.bits {
        _ if sign_extends => s.code.with(pick(size, SBFMWri, SBFMXri), [to, from], [0, highest]),
        64 if to == from => {}
        64 => s.code.mov(to, from),
        32 => s.code.regs(MOVWrr, [to, from]),
        _ => s.code.with(pick(class.size, UBFMWri, UBFMXri), [to, from], [0, highest]),
    }
}

pub fn copy_loop(s: &mut Selector, to: Address, from: Option<Address>, size: u32) {
    load_address(s, SCRATCH, to);
    match from {
        Some(from) => load_address(s, SPARE, from),
        None => load_imm(s, VECTOR_SCRATCH, 0),
    }
    s.code.mov_imm(X16, (size / 16).into());
    let again = s.code.here();
    if from.is_some() {
        s.code.with(LDRQpost, [VECTOR_SCRATCH, SPARE], [16]);
    }
    s.code.with(STRQpost, [VECTOR_SCRATCH, SCRATCH], [16]);
    s.code.with(SUBXri, [X16, X16], [1]);
    s.code.branch_on(CBNZX, X16, again);
}
