//! The intrinsics that unoptimized C, C++ and Rust use most, on values that fit a register.

use limpid_fast::{Class, Kind, Selected, Source};
use limpid_ir::{GlobalId, Inst, Intrinsic, Opcode, Value};
use limpid_mc::PhysReg;
use limpid_object::Target;

use super::branch::Test;
use super::float::{convert, operate};
use super::integer::take_whole;
use super::moves::{add_thread_pointer, extend, load_imm};
use super::{SCRATCH, SPARE, Selector, VECTOR_SCRATCH, pick};
use crate::encode::Emit;
use crate::isa::reg::{X0, X1, ZR};
use crate::isa::{Cond, Shift, op::*, shifted};

/// The immediate of the `brk` that a debugger may resume from.
const BREAKPOINT: i64 = 0xF000;

pub fn special(s: &mut Selector, inst: Inst, intrinsic: Intrinsic, args: &[Value]) -> bool {
    match (intrinsic, args) {
        (Intrinsic::DebugTrap, _) => s.code.with(BRK, [], [BREAKPOINT]),
        (Intrinsic::AddressOfReturnAddress, _) => s.define_frame_address(inst, 8),
        (Intrinsic::Sponentry, _) => s.define_frame_address(inst, 16),
        (Intrinsic::Prefetch, _) => s.discard(args),
        _ => return false,
    }
    true
}

pub fn dynamic_thread_local(s: &mut Selector, inst: Inst, global: GlobalId) {
    s.claim(X0);
    s.claim(X1);
    s.code.tls_descriptor_call(Target::Global(global));
    add_thread_pointer(s, X0);
    s.define(inst, X0, false);
}

pub fn on_floats(s: &mut Selector, inst: Inst, intrinsic: Intrinsic, class: Class, args: &[Value]) -> Selected {
    use Intrinsic::*;
    let result = s.class(s.scope.function[inst].ty);
    let [single, double] = match (intrinsic, args) {
        (Fabs, [_]) => [FABSSr, FABSDr],
        (Sqrt, [_]) => [FSQRTSr, FSQRTDr],
        (Floor, [_]) => [FRINTMSr, FRINTMDr],
        (Ceil, [_]) => [FRINTPSr, FRINTPDr],
        (Trunc, [_]) => [FRINTZSr, FRINTZDr],
        (Rint, [_]) => [FRINTXSr, FRINTXDr],
        (Nearbyint, [_]) => [FRINTISr, FRINTIDr],
        (Round, [_]) => [FRINTASr, FRINTADr],
        (Roundeven, [_]) => [FRINTNSr, FRINTNDr],
        (Minnum, [_, _]) => [FMINNMSrr, FMINNMDrr],
        (Maxnum, [_, _]) => [FMAXNMSrr, FMAXNMDrr],
        (Minimum, [_, _]) => [FMINSrr, FMINDrr],
        (Maximum, [_, _]) => [FMAXSrr, FMAXDrr],
        (Fma | Fmuladd, [_, _, _]) => [FMADDSrrr, FMADDDrrr],
        (FptosiSat | FptouiSat, &[value]) if matches!(result.bits, 32 | 64) => {
            let opcode = if intrinsic == FptosiSat { Opcode::FPToSI } else { Opcode::FPToUI };
            return convert(s, inst, opcode, result, class, value);
        }
        (Copysign, &[magnitude, signed]) if s.class_of(signed) == class => {
            let signed = s.take_reg(signed, class);
            let result = s.take_scratch(magnitude, class);
            load_imm(s, VECTOR_SCRATCH, 1 << (class.bits - 1));
            s.code.regs(BITv8i8, [result, signed, VECTOR_SCRATCH]);
            s.define(inst, result, false);
            return Ok(());
        }
        _ => return Err("intrinsic"),
    };
    let operate = [operate::<2>, operate::<3>, operate::<4>][args.len() - 1];
    operate(s, inst, pick(class.size, single, double), class, args);
    Ok(())
}

pub fn on_integers(s: &mut Selector, inst: Inst, intrinsic: Intrinsic, class: Class, args: &[Value]) -> Selected {
    use Intrinsic::*;
    let size = class.working_size();
    let spare_bits = i64::from(class.working_size() * 8 - class.bits);
    let signed = matches!(intrinsic, SMin | SMax | SCmp | Abs);
    let result;
    match (intrinsic, args) {
        (UAddSat | USubSat, &[left, right]) => {
            let adds = intrinsic == UAddSat;
            let (sum, overflow) = add_or_subtract(s, (adds, false), class, left, right);
            s.code.with(if adds { CSINVXr } else { CSELXr }, [sum, sum, ZR], [overflow.inverted() as i64]);
            result = sum;
        }
        (SMin | SMax | UMin | UMax | SCmp | UCmp, &[left, right])
            if s.class(s.scope.function[inst].ty).kind == Kind::Int =>
        {
            let [left, right] = [left, right].map(|value| take_whole(s, value, class, signed));
            let (less, greater) = if signed { (Cond::Lt, Cond::Gt) } else { (Cond::Lo, Cond::Hi) };
            s.code.regs(pick(size, CMPWrr, CMPXrr), [left, right]);
            result = s.late_temp(Kind::Int);
            if matches!(intrinsic, SCmp | UCmp) {
                s.code.with(CSETXr, [result], [greater as i64]);
                s.code.with(CSINVXr, [result, result, ZR], [less.inverted() as i64]);
            } else {
                s.code.with(
                    CSELXr,
                    [result, left, right],
                    [if matches!(intrinsic, SMin | UMin) { less } else { greater } as i64],
                );
            }
        }
        (Abs, &[value, _]) => {
            result = s.take_extended(value, class, true, size);
            s.code.with(pick(size, CMPWri, CMPXri), [result], [0]);
            s.code.with(CNEGXr, [result, result], [Cond::Mi as i64]);
        }
        (Bswap | Bitreverse, &[value]) => {
            result = s.take_scratch(value, class);
            s.code.regs(
                if intrinsic == Bswap { pick(size, REVWr, REVXr) } else { pick(size, RBITWr, RBITXr) },
                [result; 2],
            );
            if spare_bits != 0 {
                s.code.with(LSRWri, [result; 2], [spare_bits]);
            }
        }
        (Ctlz | Cttz, &[value, _]) => {
            result = s.take_extended(value, class, false, size);
            if intrinsic == Cttz && spare_bits != 0 {
                s.code.with(ORRWri, [result; 2], [1 << class.bits]);
            }
            if intrinsic == Cttz {
                s.code.regs(pick(size, RBITWr, RBITXr), [result; 2]);
            }
            s.code.regs(pick(size, CLZWr, CLZXr), [result; 2]);
            if intrinsic == Ctlz && spare_bits != 0 {
                s.code.with(SUBWri, [result; 2], [spare_bits]);
            }
        }
        (Ctpop, &[value]) => {
            result = s.take_extended(value, class, false, 8);
            s.code.regs(FMOVXDr, [VECTOR_SCRATCH, result]);
            s.code.regs(CNTv8i8, [VECTOR_SCRATCH; 2]);
            s.code.regs(ADDVv8i8v, [VECTOR_SCRATCH; 2]);
            s.code.regs(FMOVSWr, [result, VECTOR_SCRATCH]);
        }
        (Fshl | Fshr, &[high, low, count]) if spare_bits == 0 => {
            result = funnel(s, intrinsic == Fshl, class, [high, low, count])
        }
        _ => return Err("intrinsic"),
    }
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
    if opcode == Opcode::Mul {
        return (multiply(s, signed, class, left, right), Test::Flag(Cond::Ne));
    }
    let (result, overflow) = add_or_subtract(s, (opcode == Opcode::Add, signed), class, left, right);
    (result, Test::Flag(overflow))
}

/// Sets the flags to whether `register`, which is right in all `size` bytes, holds more than `class` can.
fn compare_with_narrowed(s: &mut Selector, register: PhysReg, class: Class, signed: bool, size: u8) {
    extend(s, SCRATCH, Source::Reg(register), class, signed, size);
    s.code.regs(pick(size, CMPWrr, CMPXrr), [register, SCRATCH]);
}

/// The result, and the condition that it overflowed.
fn add_or_subtract(
    s: &mut Selector,
    (adds, signed): (bool, bool),
    class: Class,
    left: Value,
    right: Value,
) -> (PhysReg, Cond) {
    let [left, right] = [left, right].map(|value| take_whole(s, value, class, signed));
    let result = s.late_temp(Kind::Int);
    let size = class.working_size();
    s.code.regs(if adds { pick(size, ADDSWrr, ADDSXrr) } else { pick(size, SUBSWrr, SUBSXrr) }, [result, left, right]);
    if class.size < size {
        compare_with_narrowed(s, result, class, signed, size);
        return (result, Cond::Ne);
    }
    (result, [[Cond::Lo, Cond::Hs], [Cond::Vs; 2]][usize::from(signed)][usize::from(adds)])
}

/// The product. The zero flag is clear if it overflowed.
fn multiply(s: &mut Selector, signed: bool, class: Class, left: Value, right: Value) -> PhysReg {
    let [left, right] = [left, right].map(|value| take_whole(s, value, class, signed));
    let result = s.late_temp(Kind::Int);
    if class.size < 8 {
        s.code.regs(if signed { SMULLrr } else { UMULLrr }, [result, left, right]);
        compare_with_narrowed(s, result, class, signed, 8);
        return result;
    }
    s.code.regs(if signed { SMULHrr } else { UMULHrr }, [SCRATCH, left, right]);
    s.code.regs(MULXrr, [result, left, right]);
    s.code.with(CMPXrs, [SCRATCH, if signed { result } else { ZR }], [shifted(Shift::Asr, 63)]);
    result
}

fn funnel(s: &mut Selector, leftwards: bool, class: Class, operands: [Value; 3]) -> PhysReg {
    let size = class.size;
    let [high, low] = [operands[0], operands[1]].map(|value| s.take_reg(value, class));
    if let Source::Imm(count) = s.peek(operands[2]) {
        let count = count as i64 & i64::from(class.bits - 1);
        let result = s.late_temp(Kind::Int);
        let (low, count) = if leftwards && count == 0 { (high, 0) } else { (low, count) };
        let count = if leftwards { -count & i64::from(class.bits - 1) } else { count };
        s.code.with(pick(size, EXTRWrri, EXTRXrri), [result, high, low], [count]);
        return result;
    }
    let count = s.take_reg(operands[2], class);
    let result = s.late_temp(Kind::Int);
    let left = (pick(size, LSLVWr, LSLVXr), pick(size, LSLWri, LSLXri));
    let right = (pick(size, LSRVWr, LSRVXr), pick(size, LSRWri, LSRXri));
    let (forward, backward, shifted, filler) =
        if leftwards { (left, right, high, low) } else { (right, left, low, high) };
    // By one and then by the rest, so that a count of 0 brings nothing in.
    s.code.with(backward.1, [SCRATCH, filler], [1]);
    s.code.regs(MVNXr, [SPARE, count]);
    s.code.regs(backward.0, [SCRATCH, SCRATCH, SPARE]);
    s.code.regs(forward.0, [result, shifted, count]);
    s.code.regs(ORRXrr, [result, result, SCRATCH]);
    result
}
