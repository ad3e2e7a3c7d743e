//! `float` and `double`.

use limpid_fast::{Class, Kind, Selected};
use limpid_ir::{FloatPredicate, Inst, Opcode, Value};
use limpid_mc as mc;

use super::branch::Test;
use super::integer::take_whole;
use super::{Selector, pick};
use crate::encode::Emit;
use crate::isa::{Cond, op::*};

/// Defines `inst` by one instruction whose operands are these values, all of one class.
#[inline]
pub fn operate<const N: usize>(s: &mut Selector, inst: Inst, opcode: mc::Opcode, class: Class, values: &[Value]) {
    let mut registers = [super::VECTOR_SCRATCH; N];
    for (register, &value) in registers[1..].iter_mut().zip(values) {
        *register = s.take_reg(value, class);
    }
    registers[0] = s.late_temp(Kind::Float);
    s.code.regs(opcode, registers);
    s.define(inst, registers[0], false);
}

pub fn binary(s: &mut Selector, inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value) {
    let opcode = match opcode {
        Opcode::FAdd => pick(class.size, FADDSrr, FADDDrr),
        Opcode::FSub => pick(class.size, FSUBSrr, FSUBDrr),
        Opcode::FMul => pick(class.size, FMULSrr, FMULDrr),
        _ => pick(class.size, FDIVSrr, FDIVDrr),
    };
    operate::<3>(s, inst, opcode, class, &[left, right]);
}

pub fn negate(s: &mut Selector, inst: Inst, class: Class, value: Value) {
    operate::<2>(s, inst, pick(class.size, FNEGSr, FNEGDr), class, &[value]);
}

pub fn compare(s: &mut Selector, predicate: FloatPredicate, class: Class, left: Value, right: Value) -> Test {
    use FloatPredicate::*;
    let operands = [s.take_reg(left, class), s.take_reg(right, class)];
    s.code.regs(pick(class.size, FCMPSrr, FCMPDrr), operands);
    if matches!(predicate, One | Ueq) {
        // Equal operands now look unordered too.
        s.code.with(pick(class.size, FCCMPSrr, FCCMPDrr), operands, [1, Cond::Ne as i64]);
    }
    Test::Flag(match predicate {
        Oeq => Cond::Eq,
        Une => Cond::Ne,
        Ogt => Cond::Gt,
        Ule => Cond::Le,
        Oge => Cond::Ge,
        Ult => Cond::Lt,
        Olt => Cond::Mi,
        Uge => Cond::Pl,
        Ole => Cond::Ls,
        Ugt => Cond::Hi,
        Ord | One => Cond::Vc,
        Uno | Ueq => Cond::Vs,
        True | False => unreachable!("{predicate:?} needs no compare"),
    })
}

/// Conversions to an integer saturate at its working size.
pub fn convert(s: &mut Selector, inst: Inst, opcode: Opcode, to: Class, from: Class, value: Value) -> Selected {
    // For a `w` and then an `x`; within each, for `float` and then `double`.
    let opcodes = match opcode {
        Opcode::SIToFP => [SCVTFUWSri, SCVTFUWDri, SCVTFUXSri, SCVTFUXDri],
        Opcode::UIToFP => [UCVTFUWSri, UCVTFUWDri, UCVTFUXSri, UCVTFUXDri],
        Opcode::FPToSI => [FCVTZSUWSr, FCVTZSUWDr, FCVTZSUXSr, FCVTZSUXDr],
        Opcode::FPToUI => [FCVTZUUWSr, FCVTZUUWDr, FCVTZUUXSr, FCVTZUUXDr],
        _ => {
            operate::<2>(s, inst, pick(to.size, FCVTSDr, FCVTDSr), from, &[value]);
            return Ok(());
        }
    };
    let (integer, float, source) = match from.kind {
        Kind::Int => (from, to, take_whole(s, value, from, opcode == Opcode::SIToFP)),
        _ => (to, from, s.take_reg(value, from)),
    };
    let result = s.late_temp(to.kind);
    s.code.regs(opcodes[usize::from(integer.size == 8) * 2 + usize::from(float.size == 8)], [result, source]);
    s.define(inst, result, false);
    Ok(())
}
