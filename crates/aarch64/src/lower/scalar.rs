//! Scalar operations that take a few instructions, or one that needs its operands rearranged.

use limpid_dag::{Dag, NodeId, Op, Val, Vt};

use super::compare::{Test, flags_node};
use super::{machine, nodes};
use crate::isa::{Cond, Shift, float_immediate, op, shifted};

/// `None` leaves the node to the generic expansion.
pub fn lower(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let op = dag.op(node);
    let vt = dag[node].vt;
    let itself = Some(node.value());
    if op == Op::CONSTANT_FP {
        return itself.filter(|&value| dag.is_zero(value) || fmov_operand(dag, value).is_some());
    }
    let a = dag.operand(node, 0);
    let pick = |narrow, wide| if vt.bits() == 64 { wide } else { narrow };
    match op {
        Op::MUL => multiply_by_shifts(dag, a, dag.operand(node, 1)).or(itself),
        Op::SIGN_EXTEND_INREG => match dag[node].inner_type() {
            Vt::I8 | Vt::I16 | Vt::I32 => itself,
            inner => Some(machine(dag, pick(op::SBFXWri, op::SBFXXri), vt, &[a], &[0, inner.bits().into()])),
        },
        Op::SREM | Op::UREM => {
            let b = dag.operand(node, 1);
            let quotient = dag.binary(if op == Op::SREM { Op::SDIV } else { Op::UDIV }, a, b);
            Some(machine(dag, pick(op::MSUBWrrr, op::MSUBXrrr), vt, &[quotient, b, a], &[]))
        }
        Op::MULHS | Op::MULHU => {
            let opcode = if op == Op::MULHS { op::SMULLrr } else { op::UMULLrr };
            let product = machine(dag, opcode, Vt::I64, &dag.args::<2>(node), &[]);
            let high = dag.binary_imm(Op::SRL, product, 32);
            Some(dag.zext_or_trunc(high, vt))
        }
        Op::ABS => {
            let zero = dag.zero(vt);
            let negated = dag.neg(a);
            Some(Test { flags: flags_node(dag, nodes::CMP, &[a, zero]), cond: Cond::Lt }.choose(dag, negated, a))
        }
        Op::ROTL => {
            let amount = dag.neg(dag.operand(node, 1));
            Some(match dag.as_constant(amount) {
                Some(amount) => machine(dag, pick(op::RORWri, op::RORXri), vt, &[a], &[amount % u64::from(vt.bits())]),
                None => machine(dag, pick(op::RORVWr, op::RORVXr), vt, &[a, amount], &[]),
            })
        }
        Op::FSHL | Op::FSHR => {
            let [high, low, amount] = dag.args(node);
            let amount = dag.as_constant(amount).map(|it| it % u64::from(vt.bits())).filter(|&it| it != 0)?;
            let amount = if op == Op::FSHL { u64::from(vt.bits()) - amount } else { amount };
            Some(machine(dag, pick(op::EXTRWrri, op::EXTRXrri), vt, &[high, low], &[amount]))
        }
        Op::CTPOP => {
            let bytes = machine(dag, pick(op::FMOVWSr, op::FMOVXDr), Vt::V16I8, &[a], &[]);
            let counts = machine(dag, op::CNTv8i8, Vt::V16I8, &[bytes], &[]);
            let sum = machine(dag, op::ADDVv8i8v, Vt::V16I8, &[counts], &[]);
            Some(machine(dag, op::FMOVSWr, vt, &[sum], &[]))
        }
        Op::LROUND | Op::LRINT => itself.filter(|_| matches!(vt, Vt::I32 | Vt::I64)),
        // The instructions saturate by themselves.
        Op::FP_TO_SINT_SAT | Op::FP_TO_UINT_SAT if dag[node].inner_type() == vt && dag.vt(a) != Vt::F128 => {
            let opcodes = match op {
                Op::FP_TO_SINT_SAT => [pick(op::FCVTZSUWSr, op::FCVTZSUXSr), pick(op::FCVTZSUWDr, op::FCVTZSUXDr)],
                _ => [pick(op::FCVTZUUWSr, op::FCVTZUUXSr), pick(op::FCVTZUUWDr, op::FCVTZUUXDr)],
            };
            Some(machine(dag, opcodes[usize::from(dag.vt(a) == Vt::F64)], vt, &[a], &[]))
        }
        Op::FP16_TO_FP => {
            let half = machine(dag, op::FMOVWSr, Vt::F32, &[a], &[]);
            Some(machine(dag, pick(op::FCVTSHr, op::FCVTDHr), vt, &[half], &[]))
        }
        Op::FP_TO_FP16 => {
            let half = machine(dag, if dag.vt(a) == Vt::F64 { op::FCVTHDr } else { op::FCVTHSr }, Vt::F32, &[a], &[]);
            Some(machine(dag, op::FMOVSWr, vt, &[half], &[]))
        }
        _ => None,
    }
}

/// The eight bits with which `fmov` makes a constant.
pub fn fmov_operand(dag: &Dag, constant: Val) -> Option<i64> {
    let bits = dag.float_bits(constant);
    match dag.vt(constant) {
        Vt::F32 => float_immediate(f32::from_bits(bits as u32).into()),
        Vt::F64 => float_immediate(f64::from_bits(bits as u64)),
        _ => None,
    }
}

/// A factor of `2^n + 1` or `1 - 2^n` is one instruction, and quicker than a multiplication.
fn multiply_by_shifts(dag: &mut Dag, x: Val, factor: Val) -> Option<Val> {
    let factor = dag.as_signed(factor)?;
    let vt = dag.vt(x);
    let step = factor.wrapping_sub(1).unsigned_abs();
    let opcodes = if factor > 0 { [op::ADDWrs, op::ADDXrs] } else { [op::SUBWrs, op::SUBXrs] };
    let how = shifted(Shift::Lsl, step.checked_ilog2()?);
    (step.is_power_of_two() && step.ilog2() < vt.bits())
        .then(|| machine(dag, opcodes[usize::from(vt == Vt::I64)], vt, &[x, x], &[how as u64]))
}
