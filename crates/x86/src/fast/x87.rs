//! `x86_fp80`. Each operation goes from homes to a home, and leaves the x87 stack empty.

use super::float::test_for;
use super::moves::store;
use super::operand::{frame, mem, pick};
use super::{SCRATCH, Selector, X86Fast};
use crate::encode::Emit;
use crate::isa::op::*;
use crate::isa::reg::{ST0, ST1};
use limpid_fast::{Address, Class, FastTarget, Kind, Selected, load_value, store_value, take_memory};
use limpid_ir::{FloatPredicate, Inst, Opcode, Type, Value};
use limpid_lowering::abi::Part;
use limpid_mc as mc;

/// The bits of the control word that round towards zero.
const ROUND_TO_ZERO: i64 = 0xc00;

pub fn select(s: &mut Selector, inst: Inst) -> Selected {
    let data = &s.scope.function[inst];
    let operands = s.scope.function.operands(inst);
    let to = s.class(data.ty);
    let from = s.class_of(operands[0]);
    match (data.opcode, operands) {
        (Opcode::FAdd, _) => operate(s, inst, ADD_FPrST0, operands),
        (Opcode::FSub, _) => operate(s, inst, SUB_FPrST0, operands),
        (Opcode::FMul, _) => operate(s, inst, MUL_FPrST0, operands),
        (Opcode::FDiv, _) => operate(s, inst, DIV_FPrST0, operands),
        (Opcode::FNeg, _) => operate(s, inst, CHS_F, operands),
        (Opcode::FCmp, &[left, right])
            if !matches!(data.float_predicate(), FloatPredicate::True | FloatPredicate::False) =>
        {
            let (test, swap) = test_for(data.float_predicate());
            load_all(s, &if swap { [left, right] } else { [right, left] });
            s.code.r(UCOM_FIPr, ST1);
            s.code.r(ST_FPrr, ST0);
            s.define_cond(inst, test);
        }
        (Opcode::FPExt, &[value]) if from.kind == Kind::Float => {
            let slot = s.temp_slot(Type::DOUBLE);
            store_value(s, X86Fast::frame_address(slot), value);
            s.code.m(pick(from.size, LD_F32m, LD_F64m), frame(slot));
            define(s, inst);
        }
        (Opcode::FPTrunc, _) if to.kind == Kind::Float => {
            let slot = s.temp_slot(Type::DOUBLE);
            load_all(s, operands);
            s.code.m(pick(to.size, ST_FP32m, ST_FP64m), frame(slot));
            load_value(s, inst, to, X86Fast::frame_address(slot));
        }
        (opcode @ (Opcode::SIToFP | Opcode::UIToFP), &[value]) if fits_signed_word(opcode, from) => {
            let integer = s.take_extended(value, from, opcode == Opcode::SIToFP, 8);
            let slot = s.temp_slot(Type::I64);
            store(s, X86Fast::frame_address(slot), 8, integer);
            s.code.m(ILD_F64m, frame(slot));
            define(s, inst);
        }
        (opcode @ (Opcode::FPToSI | Opcode::FPToUI), _) if fits_signed_word(opcode, to) => truncate(s, inst, operands),
        _ => return Err("float-type"),
    }
    Ok(())
}

fn fits_signed_word(opcode: Opcode, class: Class) -> bool {
    class.kind == Kind::Int && (class.bits < 64 || matches!(opcode, Opcode::SIToFP | Opcode::FPToSI))
}

fn load_all(s: &mut Selector, values: &[Value]) {
    for &value in values {
        let home = take_memory(s, value);
        s.code.m(LD_F80m, frame(home));
    }
}

fn define(s: &mut Selector, inst: Inst) {
    let home = s.define_memory(inst);
    s.code.m(ST_FP80m, frame(home));
}

/// An operation on the top of the stack, or one that pops its second operand.
pub fn operate(s: &mut Selector, inst: Inst, opcode: mc::Opcode, operands: &[Value]) {
    load_all(s, operands);
    if operands.len() == 1 {
        s.code.op(opcode)
    } else {
        s.code.r(opcode, ST1)
    }
    define(s, inst);
}

fn truncate(s: &mut Selector, inst: Inst, operands: &[Value]) {
    let slot = s.temp_slot(Type::I128);
    let saved = frame(slot + 8);
    let changed = frame(slot + 10);
    load_all(s, operands);
    s.code.m(FNSTCW16m, saved);
    s.code.rm(MOVZX32rm16, SCRATCH, saved);
    s.code.ri(OR32ri, SCRATCH, ROUND_TO_ZERO);
    s.code.mr(MOV16mr, changed, SCRATCH);
    s.code.m(FLDCW16m, changed);
    s.code.m(IST_FP64m, frame(slot));
    s.code.m(FLDCW16m, saved);
    let result = s.temp(Kind::Int);
    s.code.rm(MOV64rm, result, frame(slot));
    s.define(inst, result, false);
}

fn for_size(part: &Part, [single, double, extended]: [mc::Opcode; 3]) -> mc::Opcode {
    if part.piece.size > 8 { extended } else { pick(part.piece.size, single, double) }
}

/// Pushes a part of the function's result.
pub fn push(s: &mut Selector, part: &Part, address: Address) {
    s.code.m(for_size(part, [LD_F32m, LD_F64m, LD_F80m]), mem(address));
}

/// Pops a part of a call's result.
pub fn pop(s: &mut Selector, part: &Part, address: Address) {
    s.code.m(for_size(part, [ST_FP32m, ST_FP64m, ST_FP80m]), mem(address));
}
