//! The intrinsics that unoptimized C, C++ and Rust use most, on values that fit a register.

use super::branch::{Test, condition};
use super::moves::copy;
use super::operand::{ADD, CMP, SUB, apply, in_register, mem, pick, sized};
use super::{SCRATCH, Selector, float, x87};
use crate::encode::{Emit, Mem, Modifier, Symbol};
use crate::isa::reg::{RAX, RCX, RDI, RDX};
use crate::isa::{Cond, Features, op::*};
use limpid_fast::{Class, Kind, Selected, Source, take_address};
use limpid_ir::{GlobalId, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};
use limpid_lowering::libcalls::Libcall;
use limpid_mc::PhysReg;
use limpid_object::Target;
use limpid_target::CallAccess;

pub fn special(s: &mut Selector, inst: Inst, intrinsic: Intrinsic, args: &[Value]) -> bool {
    let ty = args.first().map_or(Type::VOID, |&first| s.scope.ty(first));
    match (intrinsic, args) {
        (Intrinsic::Prefetch, &[pointer, writes, locality, is_data])
            if ty == Type::PTR && [writes, is_data].map(|flag| s.scope.as_int(flag)) == [Some(0), Some(1)] =>
        {
            let address = take_address(s, pointer);
            let locality = s.scope.as_int(locality).unwrap_or(0) as usize;
            s.code.m([PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0][locality & 3], mem(address));
        }
        (Intrinsic::DebugTrap, _) => s.code.op(INT3),
        (Intrinsic::AddressOfReturnAddress, _) => s.define_frame_address(inst, 8),
        (Intrinsic::Fabs, [_]) if ty == Type::X86_FP80 => x87::operate(s, inst, ABS_F, args),
        (Intrinsic::Sqrt, [_]) if ty == Type::X86_FP80 => x87::operate(s, inst, SQRT_F, args),
        _ => return false,
    }
    true
}

/// A descriptor's call, or the general-dynamic sequence, whose prefixes pad it to the 16 bytes that the linker may rewrite.
pub fn dynamic_thread_local(s: &mut Selector, inst: Inst, global: GlobalId) {
    s.spill_all();
    s.frame().has_calls = true;
    if s.options.platform.tls_descriptors {
        crate::encode::tls_descriptor_call(s.code, Target::Global(global).into());
        s.code.rm(ADD64rm, RAX, Mem::thread(0));
        return s.define(inst, RAX, false);
    }
    s.code.put_bytes(&[0x66]);
    s.code.rm(LEA64r, RDI, Mem::rip(Symbol::new(Target::Global(global), Modifier::TlsGd), 0));
    let lookup = s.code.code.external(Libcall::TlsGetAddr.name());
    if s.options.libcall_access() == CallAccess::Got {
        s.code.put_bytes(&[0x66, 0x48]);
        s.code.m(CALL64m, Mem::rip(Symbol::new(lookup, Modifier::GotPcRel), 0));
    } else {
        s.code.put_bytes(&[0x66, 0x66, 0x48]);
        s.code.call(lookup);
    }
    s.define(inst, RAX, false);
}

pub fn on_floats(s: &mut Selector, inst: Inst, intrinsic: Intrinsic, class: Class, args: &[Value]) -> Selected {
    let sign = float::sign_bit(class);
    let result;
    match (intrinsic, args) {
        (Intrinsic::Fabs, &[value]) => {
            result = s.take_scratch(value, class);
            float::mask(s, ANDPSrr, result, sign - 1);
        }
        (Intrinsic::Sqrt, &[value]) => {
            result = s.take_scratch(value, class);
            s.code.rr(pick(class.size, SQRTSSr, SQRTSDr), result, result);
        }
        (Intrinsic::Copysign, &[magnitude, signed]) if s.class_of(signed) == class => {
            let signed = s.take_scratch(signed, class);
            result = s.take_scratch(magnitude, class);
            float::mask(s, ANDPSrr, signed, sign);
            float::mask(s, ANDPSrr, result, sign - 1);
            s.code.rr(ORPSrr, result, signed);
        }
        // Where `llc` would fuse, so does the DAG.
        (Intrinsic::Fmuladd, &[left, right, addend]) if !s.target.features.contains(Features::FMA) => {
            let right = s.take(right);
            let addend = s.take(addend);
            result = s.take_scratch(left, class);
            float::apply(s, float::MUL, result, right, class);
            float::apply(s, float::ADD, result, addend, class);
        }
        (Intrinsic::IsFpClass, &[value, mask]) if let Some(mask) = s.scope.as_int(mask) => {
            result = float::classify(s, class, value, mask)
        }
        _ => return Err("intrinsic"),
    }
    s.define(inst, result, false);
    Ok(())
}

pub fn on_integers(s: &mut Selector, inst: Inst, intrinsic: Intrinsic, class: Class, args: &[Value]) -> Selected {
    use Intrinsic::*;
    let size = class.working_size();
    let result = match (intrinsic, args) {
        (UAddSat | USubSat, &[left, right]) => {
            let result = add_or_subtract(s, intrinsic == UAddSat, class, left, right);
            s.code.mov_imm(SCRATCH, if intrinsic == UAddSat { -1 } else { 0 });
            s.code.cmov(CMOV64rr, Cond::B, result, SCRATCH);
            result
        }
        (SMin, &[left, right]) => extremum(s, IntPredicate::Sgt, class, left, right),
        (SMax, &[left, right]) => extremum(s, IntPredicate::Slt, class, left, right),
        (UMin, &[left, right]) => extremum(s, IntPredicate::Ugt, class, left, right),
        (UMax, &[left, right]) => extremum(s, IntPredicate::Ult, class, left, right),
        (SCmp | UCmp, &[left, right]) if s.class(s.scope.function[inst].ty).kind == Kind::Int => {
            let right = s.take(right);
            let result = s.take_scratch(left, class);
            apply(s, &CMP, class.size, result, right, class);
            s.code.setcc(if intrinsic == SCmp { Cond::G } else { Cond::A }, result);
            s.code.setcc(if intrinsic == SCmp { Cond::L } else { Cond::B }, SCRATCH);
            s.code.rr(SUB8rr, result, SCRATCH);
            s.code.rr(MOVSX64rr8, result, result);
            result
        }
        (Abs, &[value, _]) => {
            let result = s.take_extended(value, class, true, size);
            copy(s, SCRATCH, result);
            s.code.r(pick(size, NEG32r, NEG64r), result);
            s.code.cmov(CMOV64rr, Cond::S, result, SCRATCH);
            result
        }
        (Bswap, &[value]) => {
            let result = s.take_scratch(value, class);
            match class.size {
                2 => s.code.ri(ROL16ri, result, 8),
                _ => s.code.r(pick(size, BSWAP32r, BSWAP64r), result),
            }
            result
        }
        (Ctlz | Cttz, &[value, _]) => count_zeros(s, intrinsic == Ctlz, class, value),
        (Ctpop, &[value]) => count_ones(s, class, value),
        (Fshl | Fshr, &[high, low, count]) if class.size >= 4 => {
            s.take_into(count, class, RCX);
            let (opcode, shifted, filler) = match intrinsic {
                Fshl => (pick(size, SHLD32rrCL, SHLD64rrCL), high, low),
                _ => (pick(size, SHRD32rrCL, SHRD64rrCL), low, high),
            };
            let filler = s.take_reg(filler, class);
            let result = s.take_scratch(shifted, class);
            s.code.rr(opcode, result, filler);
            result
        }
        _ => return Err("intrinsic"),
    };
    s.define(inst, result, false);
    Ok(())
}

pub fn overflowing(
    s: &mut Selector,
    opcode: Opcode,
    signed: bool,
    class: Class,
    [left, right]: [Value; 2],
) -> (PhysReg, Test) {
    if opcode != Opcode::Mul {
        let result = add_or_subtract(s, opcode == Opcode::Add, class, left, right);
        return (result, Test::Flag(if signed { Cond::O } else { Cond::B }));
    }
    s.take_into(left, class, RAX);
    s.claim(RDX);
    let right = s.take(right);
    let right = in_register(s, right, class);
    let opcodes = if signed { [IMUL8r, IMUL16r, IMUL32r, IMUL64r] } else { [MUL8r, MUL16r, MUL32r, MUL64r] };
    s.code.r(sized(opcodes, class.size), right);
    (RAX, Test::Flag(Cond::O))
}

/// At the value's own size, so that the flags are right.
fn add_or_subtract(s: &mut Selector, adds: bool, class: Class, left: Value, right: Value) -> PhysReg {
    let right = s.take(right);
    let result = s.take_scratch(left, class);
    apply(s, if adds { &ADD } else { &SUB }, class.size, result, right, class);
    result
}

/// `left`, unless it compares so with `right`.
fn extremum(s: &mut Selector, loses: IntPredicate, class: Class, left: Value, right: Value) -> PhysReg {
    let right = s.take_reg(right, class);
    let result = s.take_scratch(left, class);
    s.code.rr(sized(CMP.rr, class.size), result, right);
    s.code.cmov(CMOV64rr, condition(loses), result, right);
    result
}

/// The bit scans give an index, and set the zero flag if there is none.
fn count_zeros(s: &mut Selector, leading: bool, class: Class, value: Value) -> PhysReg {
    let result = s.take_extended(value, class, false, 8);
    let bits = i64::from(class.bits);
    s.code.mov_imm(SCRATCH, if leading { 2 * bits - 1 } else { bits });
    s.code.rr(if leading { BSR64rr } else { BSF64rr }, result, result);
    s.code.cmov(CMOV32rr, Cond::E, result, SCRATCH);
    if leading {
        s.code.ri(XOR32ri, result, bits - 1);
    }
    result
}

/// Without `popcnt`, adds up fields of two, four and eight bits, and then the bytes by a multiplication.
fn count_ones(s: &mut Selector, class: Class, value: Value) -> PhysReg {
    let result = s.take_extended(value, class, false, 8);
    if s.target.features.contains(Features::POPCNT) {
        s.code.rr(POPCNT64rr, result, result);
        return result;
    }
    let upper = s.temp(Kind::Int);
    for width in [1, 2, 4] {
        copy(s, upper, result);
        s.code.ri(SHR64ri, upper, width);
        s.code.mov_imm(SCRATCH, (u64::MAX / ((1 << width) + 1)) as i64);
        s.code.rr(AND64rr, upper, SCRATCH);
        s.code.rr(AND64rr, result, SCRATCH);
        s.code.rr(ADD64rr, result, upper);
    }
    super::integer::multiply(s, 8, result, Source::Imm(u64::MAX / 255), Class::WORD);
    s.code.ri(SHR64ri, result, 56);
    result
}
