//! The steps of `i128` arithmetic.

use limpid_fast::{WordOp, take_word_registers};
use limpid_ir::{IntPredicate, Opcode, Value};
use limpid_mc::PhysReg;

use super::branch::{Test, condition};
use super::{SCRATCH, SPARE, Selector};
use crate::encode::Emit;
use crate::isa::reg::ZR;
use crate::isa::{Cond, op::*};

pub fn take_operands(s: &mut Selector, left: Value, right: Value) -> ([PhysReg; 2], [PhysReg; 2]) {
    (take_word_registers(s, left), take_word_registers(s, right))
}

pub fn word_op(s: &mut Selector, op: WordOp, left: PhysReg, right: PhysReg) {
    let opcode = match op {
        WordOp::Add => ADDSXrr,
        WordOp::AddWithCarry => ADCXr,
        WordOp::Sub => SUBSXrr,
        WordOp::SubWithBorrow => SBCXr,
        WordOp::And => ANDXrr,
        WordOp::Or => ORRXrr,
        WordOp::Xor => EORXrr,
    };
    s.code.regs(opcode, [left, left, right]);
}

pub fn sign_word(s: &mut Selector, word: PhysReg) -> PhysReg {
    s.code.with(ASRXri, [SCRATCH, word], [63]);
    SCRATCH
}

pub fn compare(s: &mut Selector, predicate: IntPredicate, left: [PhysReg; 2], right: [PhysReg; 2]) -> Test {
    s.code.regs(CMPXrr, [left[0], right[0]]);
    if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
        s.code.with(CCMPXr, [left[1], right[1]], [0, Cond::Eq as i64]);
    } else {
        s.code.regs(SBCSXr, [ZR, left[1], right[1]]);
    }
    Test::Flag(condition(predicate))
}

pub fn multiply(s: &mut Selector, left: Value, right: Value) -> [PhysReg; 2] {
    let ([low, high], right) = take_operands(s, left, right);
    s.code.regs(UMULHrr, [SCRATCH, low, right[0]]);
    s.code.regs(MADDXrrr, [SCRATCH, low, right[1], SCRATCH]);
    s.code.regs(MADDXrrr, [high, high, right[0], SCRATCH]);
    s.code.regs(MULXrr, [low, low, right[0]]);
    [low, high]
}

/// Shifts both words by the count modulo 64, and then moves them over if it is 64 or more.
pub fn shift(s: &mut Selector, opcode: Opcode, value: Value, count: Value) -> [PhysReg; 2] {
    let ([low, high], [count, _]) = take_operands(s, value, count);
    let (forward, backward, own, receiver, giver) = match opcode {
        Opcode::Shl => (LSLVXr, LSRVXr, LSLVXr, high, low),
        Opcode::LShr => (LSRVXr, LSLVXr, LSRVXr, low, high),
        _ => (LSRVXr, LSLVXr, ASRVXr, low, high),
    };
    // By one and then by 63 - count, so that a count of 0 carries nothing over.
    s.code.with(if opcode == Opcode::Shl { LSRXri } else { LSLXri }, [SCRATCH, giver], [1]);
    s.code.regs(MVNXr, [SPARE, count]);
    s.code.regs(backward, [SCRATCH, SCRATCH, SPARE]);
    s.code.regs(forward, [receiver, receiver, count]);
    s.code.regs(ORRXrr, [receiver, receiver, SCRATCH]);
    s.code.regs(own, [giver, giver, count]);
    s.code.with(ASRXri, [SCRATCH, if opcode == Opcode::AShr { giver } else { ZR }], [63]);
    s.code.with(TSTXri, [count], [64]);
    s.code.with(CSELXr, [receiver, giver, receiver], [Cond::Ne as i64]);
    s.code.with(CSELXr, [giver, SCRATCH, giver], [Cond::Ne as i64]);
    [low, high]
}
