//! `i128`, as two words in its home.

use super::Selector;
use super::branch::Test;
use super::integer::multiply;
use super::moves::{copy, store};
use super::operand::{ADC, ADD, AND, Alu, CMP, OR, SBB, SUB, XOR, apply, in_register};
use crate::encode::Emit;
use crate::isa::reg::{RAX, RCX, RDX};
use crate::isa::{Cond, op::*};
use limpid_fast::{Class, Kind, Selected, Source};
use limpid_ir::{Constant, Inst, IntPredicate, Opcode, Type, Value};
use limpid_mc::PhysReg;

const WORD: Class = Class::WORD;

pub fn select(s: &mut Selector, inst: Inst) -> Selected {
    let (data, operands) = (&s.scope.function[inst], s.scope.function.operands(inst));
    let from = s.scope.ty(operands[0]);
    match (data.opcode, operands) {
        (Opcode::SExt, &[value]) if data.ty == Type::I128 && s.class(from).kind == Kind::Int => {
            let (low, high) = (s.take_extended(value, s.class(from), true, 8), s.temp(Kind::Int));
            copy(s, high, low);
            s.code.ri(SAR64ri, high, 63);
            define(s, inst, [low, high]);
        }
        (opcode, &[left, right]) if from == Type::I128 => match opcode {
            Opcode::Add => word_by_word(s, inst, [&ADD, &ADC], left, right),
            Opcode::Sub => word_by_word(s, inst, [&SUB, &SBB], left, right),
            Opcode::And => word_by_word(s, inst, [&AND, &AND], left, right),
            Opcode::Or => word_by_word(s, inst, [&OR, &OR], left, right),
            Opcode::Xor => word_by_word(s, inst, [&XOR, &XOR], left, right),
            Opcode::Mul => product(s, inst, left, right),
            Opcode::Shl | Opcode::LShr | Opcode::AShr => shift(s, inst, opcode, left, right),
            Opcode::UDiv => s.call_library("__udivti3", Some(inst), operands),
            Opcode::SDiv => s.call_library("__divti3", Some(inst), operands),
            Opcode::URem => s.call_library("__umodti3", Some(inst), operands),
            Opcode::SRem => s.call_library("__modti3", Some(inst), operands),
            _ => compare(s, inst, data.int_predicate(), left, right),
        },
        _ => return Err(s.type_cause(if s.class(from).kind == Kind::Memory { from } else { data.ty })),
    }
    Ok(())
}

fn take_words(s: &mut Selector, value: Value) -> [Source; 2] {
    if let Some(Constant::WideInt(&[low, high])) = value.as_const().map(|constant| s.scope.constant(constant)) {
        return [Source::Imm(low), Source::Imm(high)];
    }
    let home = s.take_memory(value);
    [Source::Frame(home), Source::Frame(home + 8)]
}

fn take_registers(s: &mut Selector, value: Value) -> [PhysReg; 2] {
    take_words(s, value).map(|word| {
        let register = s.temp(Kind::Int);
        s.load_source(register, word, WORD);
        register
    })
}

fn define(s: &mut Selector, inst: Inst, [low, high]: [PhysReg; 2]) {
    let home = Selector::frame_address(s.define_memory(inst));
    store(s, home, 8, low);
    store(s, home.plus(8), 8, high);
}

fn combine(s: &mut Selector, alus: [&Alu; 2], left: Value, right: Value) -> [PhysReg; 2] {
    let (right, left) = (take_words(s, right), take_registers(s, left));
    for word in 0..2 {
        apply(s, alus[word], 8, left[word], right[word], WORD);
    }
    left
}

fn word_by_word(s: &mut Selector, inst: Inst, alus: [&Alu; 2], left: Value, right: Value) {
    let result = combine(s, alus, left, right);
    define(s, inst, result);
}

fn compare(s: &mut Selector, inst: Inst, predicate: IntPredicate, left: Value, right: Value) {
    use IntPredicate::*;
    // After a subtraction with borrow, the zero flag speaks of the high word alone.
    let swap = matches!(predicate, Ugt | Ule | Sgt | Sle);
    let (predicate, left, right) = if swap { (predicate.swapped(), right, left) } else { (predicate, left, right) };
    if matches!(predicate, Eq | Ne) {
        let [low, high] = combine(s, [&XOR, &XOR], left, right);
        s.code.rr(OR64rr, low, high);
    } else {
        combine(s, [&CMP, &SBB], left, right);
    }
    s.define_cond(inst, Test::of(predicate));
}

fn product(s: &mut Selector, inst: Inst, left: Value, right: Value) {
    s.claim(RAX);
    s.claim(RDX);
    let ([right_low, right_high], [low, high]) = (take_words(s, right), take_registers(s, left));
    copy(s, RAX, low);
    let factor = in_register(s, right_low, WORD);
    s.code.r(MUL64r, factor);
    multiply(s, 8, high, right_low, WORD);
    multiply(s, 8, low, right_high, WORD);
    s.code.rr(ADD64rr, RDX, high);
    s.code.rr(ADD64rr, RDX, low);
    define(s, inst, [RAX, RDX]);
}

/// Shifts both words by the count modulo 64, and then moves them over if it is 64 or more.
fn shift(s: &mut Selector, inst: Inst, opcode: Opcode, value: Value, count: Value) {
    s.claim(RCX);
    let ([count, _], [low, high]) = (take_words(s, count), take_registers(s, value));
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
    define(s, inst, [low, high]);
}
