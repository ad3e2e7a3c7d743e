//! The steps of `i128` arithmetic.

use limpid_fast::{Class, Kind, Source, WordOp, take_word_registers, take_words};
use limpid_ir::{IntPredicate, Opcode, Value};
use limpid_mc::PhysReg;

use super::branch::Test;
use super::moves::copy;
use super::operand::{ADC, ADD, AND, CMP, OR, SBB, SUB, XOR, apply, in_register};
use super::{Selector, integer};
use crate::encode::Emit;
use crate::isa::reg::{RAX, RCX, RDX};
use crate::isa::{Cond, op::*};

const WORD: Class = Class::WORD;

pub fn take_operands(s: &mut Selector, left: Value, right: Value) -> ([PhysReg; 2], [Source; 2]) {
    let right = take_words(s, right);
    (take_word_registers(s, left), right)
}

pub fn word_op(s: &mut Selector, op: WordOp, left: PhysReg, right: Source) {
    let alu = match op {
        WordOp::Add => &ADD,
        WordOp::AddWithCarry => &ADC,
        WordOp::Sub => &SUB,
        WordOp::SubWithBorrow => &SBB,
        WordOp::And => &AND,
        WordOp::Or => &OR,
        WordOp::Xor => &XOR,
    };
    apply(s, alu, 8, left, right, WORD);
}

pub fn sign_word(s: &mut Selector, word: PhysReg) -> PhysReg {
    let sign = s.temp(Kind::Int);
    copy(s, sign, word);
    s.code.ri(SAR64ri, sign, 63);
    sign
}

pub fn compare(s: &mut Selector, predicate: IntPredicate, left: [PhysReg; 2], right: [Source; 2]) -> Test {
    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let alus = if is_equality { [&XOR, &XOR] } else { [&CMP, &SBB] };
    for word in 0..2 {
        apply(s, alus[word], 8, left[word], right[word], WORD);
    }
    if is_equality {
        s.code.rr(OR64rr, left[0], left[1]);
    }
    Test::of(predicate)
}

pub fn multiply(s: &mut Selector, left: Value, right: Value) -> [PhysReg; 2] {
    s.claim(RAX);
    s.claim(RDX);
    let ([low, high], [right_low, right_high]) = take_operands(s, left, right);
    copy(s, RAX, low);
    let factor = in_register(s, right_low, WORD);
    s.code.r(MUL64r, factor);
    integer::multiply(s, 8, high, right_low, WORD);
    integer::multiply(s, 8, low, right_high, WORD);
    s.code.rr(ADD64rr, RDX, high);
    s.code.rr(ADD64rr, RDX, low);
    [RAX, RDX]
}

/// Shifts both words by the count modulo 64, and then moves them over if it is 64 or more.
pub fn shift(s: &mut Selector, opcode: Opcode, value: Value, count: Value) -> [PhysReg; 2] {
    s.claim(RCX);
    let [count, _] = take_words(s, count);
    let [low, high] = take_word_registers(s, value);
    let (double, single, receiver, giver) = match opcode {
        Opcode::Shl => (SHLD64rrCL, SHL64rCL, high, low),
        Opcode::LShr => (SHRD64rrCL, SHR64rCL, low, high),
        _ => (SHRD64rrCL, SAR64rCL, low, high),
    };
    s.load_source(RCX, count, WORD);
    s.code.rr(double, receiver, giver);
    s.code.r(single, giver);
    let move_over = |s: &mut Selector| {
        copy(s, receiver, giver);
        if opcode == Opcode::AShr { s.code.ri(SAR64ri, giver, 63) } else { s.code.rr(XOR32rr, giver, giver) }
    };
    match count {
        Source::Imm(count) if count & 64 == 0 => {}
        Source::Imm(_) => move_over(s),
        _ => {
            s.code.ri(TEST8ri, RCX, 64);
            s.only_if(Test::Flag(Cond::Ne), move_over);
        }
    }
    [low, high]
}
