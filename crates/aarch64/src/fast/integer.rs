//! Arithmetic, logic and shifts on integers that fit a register.

use limpid_fast::{Class, Kind, Source};
use limpid_ir::{Inst, Opcode, Value, sign_extend};
use limpid_mc::PhysReg;

use super::{SCRATCH, Selector, pick};
use crate::encode::Emit;
use crate::isa::{is_add_immediate, logical_immediate, op::*};

/// Takes an integer in a register whose bits are right up to its working size, and which must not be changed.
#[inline]
pub fn take_whole(s: &mut Selector, value: Value, class: Class, signed: bool) -> PhysReg {
    match class.working_size() {
        size if class.bits == size * 8 => s.take_reg(value, class),
        size => s.take_extended(value, class, signed, size),
    }
}

pub fn binary(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, mut left: Value, mut right: Value) {
    use Opcode::*;
    if left.as_inst().is_none() && matches!(opcode, Add | Mul | And | Or | Xor) {
        std::mem::swap(&mut left, &mut right);
    }
    let size = class.working_size();
    let signed = matches!(opcode, AShr | SDiv | SRem);
    let divides = matches!(opcode, UDiv | SDiv | URem | SRem);
    // Only these let the bits above a value reach its own.
    let left = if divides || matches!(opcode, LShr | AShr) {
        take_whole(s, left, class, signed)
    } else {
        s.take_reg(left, class)
    };
    if let Source::Imm(bits) = s.peek(right)
        && let Some((opcode, value)) = with_immediate(opcode, class, bits)
    {
        let result = s.late_temp(Kind::Int);
        s.code.with(opcode, [result, left], [value]);
        return s.define(inst, result, class.bits == 32);
    }
    let right = if divides || class.bits < 8 { take_whole(s, right, class, signed) } else { s.take_reg(right, class) };
    let operation = match opcode {
        Add => pick(size, ADDWrr, ADDXrr),
        Sub => pick(size, SUBWrr, SUBXrr),
        Mul => pick(size, MULWrr, MULXrr),
        And => pick(size, ANDWrr, ANDXrr),
        Or => pick(size, ORRWrr, ORRXrr),
        Xor => pick(size, EORWrr, EORXrr),
        Shl => pick(size, LSLVWr, LSLVXr),
        LShr => pick(size, LSRVWr, LSRVXr),
        AShr => pick(size, ASRVWr, ASRVXr),
        UDiv | URem => pick(size, UDIVWr, UDIVXr),
        _ => pick(size, SDIVWr, SDIVXr),
    };
    let result = s.late_temp(Kind::Int);
    if matches!(opcode, URem | SRem) {
        s.code.regs(operation, [SCRATCH, left, right]);
        s.code.regs(pick(size, MSUBWrrr, MSUBXrrr), [result, SCRATCH, right, left]);
    } else {
        s.code.regs(operation, [result, left, right]);
    }
    s.define(inst, result, class.bits == 32);
}

/// The one instruction that does the operation with a constant, and its immediate.
#[inline]
fn with_immediate(opcode: Opcode, class: Class, bits: u64) -> Option<(limpid_mc::Opcode, i64)> {
    let size = class.working_size();
    let value = sign_extend(bits, class.bits.into());
    let count = bits as i64 & i64::from(size * 8 - 1);
    let log2 = bits.is_power_of_two().then(|| bits.ilog2().into());
    let logical = |value: i64| logical_immediate(value, size).map(|_| value);
    Some(match opcode {
        Opcode::Add | Opcode::Sub => {
            let opcode = if (opcode == Opcode::Add) == (value >= 0) {
                pick(size, ADDWri, ADDXri)
            } else {
                pick(size, SUBWri, SUBXri)
            };
            (opcode, Some(value.wrapping_abs()).filter(|&amount| is_add_immediate(amount))?)
        }
        Opcode::And => (pick(size, ANDWri, ANDXri), logical(bits as i64)?),
        Opcode::Or => (pick(size, ORRWri, ORRXri), logical(bits as i64)?),
        Opcode::Xor => (pick(size, EORWri, EORXri), logical(bits as i64)?),
        Opcode::Shl => (pick(size, LSLWri, LSLXri), count),
        Opcode::LShr => (pick(size, LSRWri, LSRXri), count),
        Opcode::AShr => (pick(size, ASRWri, ASRXri), count),
        Opcode::Mul => (pick(size, LSLWri, LSLXri), log2?),
        Opcode::UDiv => (pick(size, LSRWri, LSRXri), log2?),
        Opcode::URem => (pick(size, ANDWri, ANDXri), log2.and_then(|_| logical((bits - 1) as i64))?),
        _ => return None,
    })
}

pub fn multiply_imm(s: &mut Selector, register: PhysReg, factor: u64) {
    match factor {
        1 => {}
        _ if factor.is_power_of_two() => s.code.with(LSLXri, [register, register], [factor.ilog2().into()]),
        _ => {
            s.code.mov_imm(SCRATCH, factor as i64);
            s.code.regs(MULXrr, [register, register, SCRATCH]);
        }
    }
}
