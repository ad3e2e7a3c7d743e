//! Arithmetic, logic and shifts on integers that fit a register.

use super::operand::{ADD, AND, OR, SUB, XOR, apply, frame, immediate, in_register, pick};
use super::{SCRATCH, Selector};
use crate::encode::Emit;
use crate::isa::op::*;
use crate::isa::reg::{RAX, RCX, RDX};
use limpid_fast::{Class, Source};
use limpid_ir::{Inst, InstFlags, Opcode, Value};
use limpid_mc::PhysReg;

pub fn binary(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, mut left: Value, mut right: Value) {
    let alu = match opcode {
        Opcode::Add => Some(&ADD),
        Opcode::Sub => Some(&SUB),
        Opcode::And => Some(&AND),
        Opcode::Or => Some(&OR),
        Opcode::Xor => Some(&XOR),
        Opcode::Mul => None,
        Opcode::Shl | Opcode::LShr | Opcode::AShr => return shift(s, inst, opcode, class, left, right),
        _ => return divide(s, inst, opcode, class, left, right),
    };
    if opcode != Opcode::Sub && (left.as_inst().is_none() || s.dies_in_register(right) && !s.dies_in_register(left)) {
        std::mem::swap(&mut left, &mut right);
    }
    let right = s.take(right);
    let size = class.working_size();
    let result = s.take_scratch(left, class);
    match alu {
        Some(alu) => apply(s, alu, size, result, right, class),
        None => multiply(s, size, result, right, class),
    }
    s.define(inst, result, class.bits == 32);
}

/// `result *= right`, at 4 or 8 bytes, with the flags of a signed multiplication.
pub fn multiply(s: &mut Selector, size: u8, result: PhysReg, right: Source, class: Class) {
    match (right, immediate(right, class)) {
        (_, Some(value)) => s.code.rri(pick(size, IMUL32rri, IMUL64rri32), result, result, value),
        (Source::Frame(offset), _) if class.size == size => {
            s.code.rm(pick(size, IMUL32rm, IMUL64rm), result, frame(offset))
        }
        _ => {
            let right = in_register(s, right, class);
            s.code.rr(pick(size, IMUL32rr, IMUL64rr), result, right);
        }
    }
}

pub fn multiply_imm(s: &mut Selector, register: PhysReg, factor: u64) {
    match factor {
        1 => {}
        _ if factor.is_power_of_two() => s.code.ri(SHL64ri, register, factor.ilog2().into()),
        _ => multiply(s, 8, register, Source::Imm(factor), Class::WORD),
    }
}

fn shift(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, value: Value, count: Value) {
    match s.peek(count) {
        Source::Imm(count) => shift_by_constant(s, inst, opcode, class, value, count),
        _ => {
            s.take_into(count, class, RCX);
            if class.bits < 8 {
                s.load_extended(RCX, Source::Reg(RCX), class, false, 4);
            }
            let result = take_shifted(s, opcode, class, value);
            let size = class.working_size();
            let opcode = match opcode {
                Opcode::Shl => pick(size, SHL32rCL, SHL64rCL),
                Opcode::LShr => pick(size, SHR32rCL, SHR64rCL),
                _ => pick(size, SAR32rCL, SAR64rCL),
            };
            s.code.r(opcode, result);
            s.define(inst, result, false);
        }
    }
}

fn shift_by_constant(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, value: Value, count: u64) {
    let result = take_shifted(s, opcode, class, value);
    let size = class.working_size();
    let opcode = match opcode {
        Opcode::Shl => pick(size, SHL32ri, SHL64ri),
        Opcode::LShr => pick(size, SHR32ri, SHR64ri),
        _ => pick(size, SAR32ri, SAR64ri),
    };
    s.code.ri(opcode, result, count as i64 & i64::from(size * 8 - 1));
    s.define(inst, result, class.bits == 32);
}

/// A right shift brings in the bits above the value, so they must be right.
fn take_shifted(s: &mut Selector, opcode: Opcode, class: Class, value: Value) -> PhysReg {
    match opcode {
        Opcode::Shl => s.take_scratch(value, class),
        _ => s.take_extended(value, class, opcode == Opcode::AShr, class.working_size()),
    }
}

fn divide(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value) {
    let signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    let size = class.working_size();
    if let Source::Imm(divisor) = s.peek(right)
        && divisor.is_power_of_two()
    {
        let log2 = divisor.ilog2().into();
        let exact = s.scope.function[inst].flags.contains(InstFlags::EXACT);
        match opcode {
            Opcode::UDiv => return shift_by_constant(s, inst, Opcode::LShr, class, left, log2),
            Opcode::SDiv if exact && log2 + 1 < class.bits.into() => {
                return shift_by_constant(s, inst, Opcode::AShr, class, left, log2);
            }
            Opcode::URem => {
                let result = s.take_scratch(left, class);
                apply(s, &AND, size, result, Source::Imm(divisor - 1), class);
                return s.define(inst, result, true);
            }
            _ => {}
        }
    }
    s.take_into(left, class, RAX);
    s.claim(RDX);
    let mut divisor = s.take(right);
    if class.bits != size * 8 {
        s.load_extended(RAX, Source::Reg(RAX), class, signed, size);
        s.load_extended(SCRATCH, divisor, class, signed, size);
        divisor = Source::Reg(SCRATCH);
    }
    let divisor = in_register(s, divisor, class);
    if signed {
        s.code.op(pick(size, CDQ, CQO));
        s.code.r(pick(size, IDIV32r, IDIV64r), divisor);
    } else {
        s.code.rr(XOR32rr, RDX, RDX);
        s.code.r(pick(size, DIV32r, DIV64r), divisor);
    }
    s.define(inst, if matches!(opcode, Opcode::UDiv | Opcode::SDiv) { RAX } else { RDX }, !signed);
}
