//! `float` and `double`, in SSE registers.

use super::branch::Test;
use super::moves::{copy, load_imm};
use super::operand::{self, frame, pick};
use super::{SCRATCH, Selector, VECTOR_SCRATCH};
use crate::encode::Emit;
use crate::isa::{Cond, op::*};
use limpid_fast::{Class, Kind, Selected, Source, class_ranges};
use limpid_ir::{FloatPredicate, Inst, Opcode, Value};
use limpid_mc::{self as mc, PhysReg};

/// An operation's register and memory forms, for `float` and then for `double`.
type Forms = [[mc::Opcode; 2]; 2];

pub const ADD: Forms = [[ADDSSrr, ADDSSrm], [ADDSDrr, ADDSDrm]];
pub const MUL: Forms = [[MULSSrr, MULSSrm], [MULSDrr, MULSDrm]];
const SUB: Forms = [[SUBSSrr, SUBSSrm], [SUBSDrr, SUBSDrm]];
const DIV: Forms = [[DIVSSrr, DIVSSrm], [DIVSDrr, DIVSDrm]];
const COMPARE: Forms = [[UCOMISSrr, UCOMISSrm], [UCOMISDrr, UCOMISDrm]];

pub fn apply(s: &mut Selector, forms: Forms, left: PhysReg, right: Source, class: Class) {
    let [from_register, from_memory] = forms[usize::from(class.size == 8)];
    match right {
        Source::Reg(right) => s.code.rr(from_register, left, right),
        Source::Frame(offset) => s.code.rm(from_memory, left, frame(offset)),
        _ => {
            s.load_source(VECTOR_SCRATCH, right, class);
            s.code.rr(from_register, left, VECTOR_SCRATCH);
        }
    }
}

pub fn binary(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value) {
    let forms = match opcode {
        Opcode::FAdd => ADD,
        Opcode::FSub => SUB,
        Opcode::FMul => MUL,
        _ => DIV,
    };
    let right = s.take(right);
    let result = s.take_scratch(left, class);
    apply(s, forms, result, right, class);
    s.define(inst, result, false);
}

pub fn sign_bit(class: Class) -> u64 {
    1 << (class.bits - 1)
}

/// Applies a bitwise operation with a constant.
pub fn mask(s: &mut Selector, opcode: mc::Opcode, register: PhysReg, bits: u64) {
    load_imm(s, VECTOR_SCRATCH, bits);
    s.code.rr(opcode, register, VECTOR_SCRATCH);
}

pub fn negate(s: &mut Selector, inst: Inst, class: Class, value: Value) {
    let result = s.take_scratch(value, class);
    mask(s, XORPSrr, result, sign_bit(class));
    s.define(inst, result, false);
}

/// The test that follows an unordered compare, and whether its operands must change places.
pub fn test_for(predicate: FloatPredicate) -> (Test, bool) {
    use FloatPredicate::*;
    let swap = matches!(predicate, Olt | Ole | Ugt | Uge);
    let cond = match if swap { predicate.swapped() } else { predicate } {
        Oeq => return (Test::OrderedEqual, false),
        Une => return (Test::UnorderedOrNotEqual, false),
        Ogt => Cond::A,
        Oge => Cond::Ae,
        One => Cond::Ne,
        Ord => Cond::Np,
        Uno => Cond::P,
        Ueq => Cond::E,
        Ult => Cond::B,
        Ule => Cond::Be,
        other => unreachable!("{other:?} needs no compare"),
    };
    (Test::Flag(cond), swap)
}

pub fn compare(s: &mut Selector, predicate: FloatPredicate, class: Class, left: Value, right: Value) -> Test {
    let (test, swap) = test_for(predicate);
    let (left, right) = if swap { (right, left) } else { (left, right) };
    let right = s.take(right);
    let left = s.take_reg(left, class);
    apply(s, COMPARE, left, right, class);
    test
}

pub fn convert(s: &mut Selector, inst: Inst, opcode: Opcode, to: Class, from: Class, value: Value) -> Selected {
    let result = match opcode {
        Opcode::FPExt | Opcode::FPTrunc => {
            let result = s.take_scratch(value, from);
            s.code.rr(pick(to.size, CVTSD2SSrr, CVTSS2SDrr), result, result);
            result
        }
        Opcode::UIToFP if from.bits == 64 => from_unsigned_word(s, to, value),
        Opcode::SIToFP | Opcode::UIToFP => {
            let signed = opcode == Opcode::SIToFP;
            let size = if signed { from.working_size() } else { 8 };
            let integer = s.take_extended(value, from, signed, size);
            let result = s.temp(Kind::Float);
            from_signed(s, to, result, integer, size);
            result
        }
        Opcode::FPToUI if to.bits == 64 => to_unsigned_word(s, from, value),
        _ => {
            let float = s.take_reg(value, from);
            let result = s.temp(Kind::Int);
            let size = if opcode == Opcode::FPToSI { to.working_size() } else { 8 };
            to_signed(s, from, result, float, size);
            result
        }
    };
    s.define(inst, result, false);
    Ok(())
}

fn from_signed(s: &mut Selector, class: Class, result: PhysReg, integer: PhysReg, size: u8) {
    // The conversion keeps the register's other lanes, and so would wait for whatever wrote them.
    s.code.rr(XORPSrr, result, result);
    let opcode = pick(class.size, pick(size, CVTSI2SSrr, CVTSI642SSrr), pick(size, CVTSI2SDrr, CVTSI642SDrr));
    s.code.rr(opcode, result, integer);
}

fn to_signed(s: &mut Selector, class: Class, result: PhysReg, float: PhysReg, size: u8) {
    let opcode = pick(class.size, pick(size, CVTTSS2SIrr, CVTTSS2SI64rr), pick(size, CVTTSD2SIrr, CVTTSD2SI64rr));
    s.code.rr(opcode, result, float);
}

/// A value with its top bit set is halved, keeping its lowest bit for the rounding, converted and doubled.
fn from_unsigned_word(s: &mut Selector, class: Class, value: Value) -> PhysReg {
    let integer = s.take_scratch(value, Class::WORD);
    let result = s.temp(Kind::Float);
    from_signed(s, class, result, integer, 8);
    s.code.rr(TEST64rr, integer, integer);
    s.only_if(Test::Flag(Cond::S), |s| {
        copy(s, SCRATCH, integer);
        s.code.ri(SHR64ri, SCRATCH, 1);
        s.code.ri(AND32ri, integer, 1);
        s.code.rr(OR64rr, integer, SCRATCH);
        from_signed(s, class, result, integer, 8);
        apply(s, ADD, result, Source::Reg(result), class);
    });
    result
}

/// A value from 2^63 on converts to just the top bit; the rest comes from converting it less 2^63.
fn to_unsigned_word(s: &mut Selector, class: Class, value: Value) -> PhysReg {
    let float = s.take_scratch(value, class);
    let result = s.temp(Kind::Int);
    to_signed(s, class, result, float, 8);
    s.code.rr(TEST64rr, result, result);
    s.only_if(Test::Flag(Cond::S), |s| {
        let top = if class.size == 4 { 2f32.powi(63).to_bits().into() } else { 2f64.powi(63).to_bits() };
        apply(s, SUB, float, Source::Imm(top), class);
        to_signed(s, class, SCRATCH, float, 8);
        s.code.rr(OR64rr, result, SCRATCH);
    });
    result
}

/// `llvm.is.fpclass`: whether the value's bits lie in any of the ranges that `mask` names.
pub fn classify(s: &mut Selector, class: Class, value: Value, mask: u64) -> PhysReg {
    let float = s.take_reg(value, class);
    let [bits, offset, result] = [(); 3].map(|()| s.temp(Kind::Int));
    let integer = Class::int(class.bits);
    copy(s, bits, float);
    load_imm(s, result, 0);
    for (low, high) in class_ranges(class, mask) {
        copy(s, offset, bits);
        operand::apply(s, &operand::SUB, class.size, offset, Source::Imm(low), integer);
        operand::apply(s, &operand::CMP, class.size, offset, Source::Imm(high - low), integer);
        s.code.setcc(Cond::Be, offset);
        s.code.rr(OR8rr, result, offset);
    }
    result
}
