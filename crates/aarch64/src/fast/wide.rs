//! `i128`, as two words in its home, and the library calls of `fp128`.

use limpid_fast::{Class, Kind, Selected, Source};
use limpid_ir::{Constant, Inst, IntPredicate, Opcode, Type, Value};
use limpid_mc::{self as mc, PhysReg};

use super::branch::{Test, condition};
use super::moves::store;
use super::{SCRATCH, SPARE, Selector};
use crate::encode::Emit;
use crate::isa::reg::ZR;
use crate::isa::{Cond, op::*};

pub fn select(s: &mut Selector, inst: Inst) -> Selected {
    let (data, operands) = (&s.scope.function[inst], s.scope.function.operands(inst));
    let from = s.scope.ty(operands[0]);
    match (data.opcode, operands) {
        (opcode, _) if let Some(name) = library_function(opcode, from, data.ty) => {
            s.call_library(name, Some(inst), operands)
        }
        (Opcode::SExt, &[value]) if data.ty == Type::I128 && s.class(from).kind == Kind::Int => {
            let low = s.take_extended(value, s.class(from), true, 8);
            s.code.with(ASRXri, [SCRATCH, low], [63]);
            define(s, inst, [low, SCRATCH]);
        }
        (Opcode::ICmp, &[left, right]) if from == Type::I128 => compare(s, inst, data.int_predicate(), left, right),
        (opcode, &[left, right]) if from == Type::I128 => {
            let (left, right) = (take_registers(s, left), take_registers(s, right));
            match opcode {
                Opcode::Add => word_by_word(s, [ADDSXrr, ADCXr], left, right),
                Opcode::Sub => word_by_word(s, [SUBSXrr, SBCXr], left, right),
                Opcode::And => word_by_word(s, [ANDXrr; 2], left, right),
                Opcode::Or => word_by_word(s, [ORRXrr; 2], left, right),
                Opcode::Xor => word_by_word(s, [EORXrr; 2], left, right),
                Opcode::Mul => product(s, left, right),
                _ => shift(s, opcode, left, right[0]),
            }
            define(s, inst, left);
        }
        _ => return Err(s.type_cause(if s.class(from).kind == Kind::Memory { from } else { data.ty })),
    }
    Ok(())
}

fn library_function(opcode: Opcode, from: Type, to: Type) -> Option<&'static str> {
    use Opcode::*;
    Some(match (opcode, from, to) {
        (UDiv, Type::I128, _) => "__udivti3",
        (SDiv, Type::I128, _) => "__divti3",
        (URem, Type::I128, _) => "__umodti3",
        (SRem, Type::I128, _) => "__modti3",
        (FAdd, Type::FP128, _) => "__addtf3",
        (FSub, Type::FP128, _) => "__subtf3",
        (FMul, Type::FP128, _) => "__multf3",
        (FDiv, Type::FP128, _) => "__divtf3",
        (FPExt, Type::DOUBLE, Type::FP128) => "__extenddftf2",
        (FPTrunc, Type::FP128, Type::DOUBLE) => "__trunctfdf2",
        _ => return None,
    })
}

/// The low and the high word, in registers that may be changed.
fn take_registers(s: &mut Selector, value: Value) -> [PhysReg; 2] {
    let words = match value.as_const().map(|constant| s.scope.constant(constant)) {
        Some(Constant::WideInt(&[low, high])) => [Source::Imm(low), Source::Imm(high)],
        _ => {
            let home = s.take_memory(value);
            [Source::Frame(home), Source::Frame(home + 8)]
        }
    };
    words.map(|word| {
        let register = s.temp(Kind::Int);
        s.load_source(register, word, Class::WORD);
        register
    })
}

fn define(s: &mut Selector, inst: Inst, [low, high]: [PhysReg; 2]) {
    let home = Selector::frame_address(s.define_memory(inst));
    store(s, home, 8, low);
    store(s, home.plus(8), 8, high);
}

fn word_by_word(s: &mut Selector, opcodes: [mc::Opcode; 2], left: [PhysReg; 2], right: [PhysReg; 2]) {
    for word in 0..2 {
        s.code.regs(opcodes[word], [left[word], left[word], right[word]]);
    }
}

fn compare(s: &mut Selector, inst: Inst, predicate: IntPredicate, left: Value, right: Value) {
    use IntPredicate::*;
    // After a subtraction with borrow, the zero flag speaks of the high word alone.
    let swap = matches!(predicate, Ugt | Ule | Sgt | Sle);
    let (predicate, left, right) = if swap { (predicate.swapped(), right, left) } else { (predicate, left, right) };
    let (left, right) = (take_registers(s, left), take_registers(s, right));
    s.code.regs(CMPXrr, [left[0], right[0]]);
    if matches!(predicate, Eq | Ne) {
        s.code.with(CCMPXr, [left[1], right[1]], [0, Cond::Eq as i64]);
    } else {
        s.code.regs(SBCSXr, [ZR, left[1], right[1]]);
    }
    s.define_cond(inst, Test::Flag(condition(predicate)));
}

fn product(s: &mut Selector, [low, high]: [PhysReg; 2], right: [PhysReg; 2]) {
    s.code.regs(UMULHrr, [SCRATCH, low, right[0]]);
    s.code.regs(MADDXrrr, [SCRATCH, low, right[1], SCRATCH]);
    s.code.regs(MADDXrrr, [high, high, right[0], SCRATCH]);
    s.code.regs(MULXrr, [low, low, right[0]]);
}

/// Shifts both words by the count modulo 64, and then moves them over if it is 64 or more.
fn shift(s: &mut Selector, opcode: Opcode, [low, high]: [PhysReg; 2], count: PhysReg) {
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
}
