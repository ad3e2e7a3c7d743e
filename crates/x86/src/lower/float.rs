//! Floating point in vector registers: signs, selects, minima, and the conversions that take several instructions.

use limpid_dag::{Cond, Dag, NodeFlags, NodeId, Op, Val, Vt};

use super::{carry, machine, nodes};
use crate::isa::{Row, op};

/// `None` leaves the node to the generic expansion.
pub fn lower(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let vt = dag[node].vt;
    match dag.op(node) {
        Op::CONSTANT_FP => dag.is_zero(node.value()).then(|| node.value()),
        Op::SIGN_EXTEND_INREG => carry::sign_extend_in_register(dag, node),
        Op::LRINT => matches!(vt, Vt::I32 | Vt::I64).then(|| node.value()),
        Op::FMINNUM => Some(extreme_number(dag, node, nodes::FMIN)),
        Op::FMAXNUM => Some(extreme_number(dag, node, nodes::FMAX)),
        Op::FP_TO_UINT => Some(to_unsigned(dag, dag.operand(node, 0), vt)),
        Op::UINT_TO_FP => {
            let integer = dag.operand(node, 0);
            let signed = match dag.vt(integer) {
                Vt::I64 => dag[node].flags.contains(NodeFlags::NNEG).then_some(integer)?,
                Vt::I32 => dag.zext_or_trunc(integer, Vt::I64),
                _ => dag.zext_or_trunc(integer, Vt::I32),
            };
            Some(dag.node(Op::SINT_TO_FP, vt, &[signed]))
        }
        Op::FP16_TO_FP => {
            let bits = dag.zext_or_trunc(dag.operand(node, 0), Vt::I32);
            let half = dag.bitcast(bits, Vt::F32);
            Some(machine(dag, op::VCVTPH2PSrr, vt, &[half]))
        }
        Op::FP_TO_FP16 => {
            let current_rounding = dag.target_constant(Vt::I8, 4);
            let half = machine(dag, op::VCVTPS2PHrr, Vt::F32, &[dag.operand(node, 0), current_rounding]);
            let bits = dag.bitcast(half, Vt::I32);
            let bits = dag.zero_extend_in_reg(bits, 16);
            Some(dag.zext_or_trunc(bits, vt))
        }
        _ => None,
    }
}

fn to_unsigned(dag: &mut Dag, x: Val, vt: Vt) -> Val {
    if vt != Vt::I64 {
        let signed = dag.node(Op::FP_TO_SINT, if vt == Vt::I32 { Vt::I64 } else { Vt::I32 }, &[x]);
        return dag.zext_or_trunc(signed, vt);
    }
    // From 2^63 on the instruction gives 2^63, to which the rest is added.
    let convert = if dag.vt(x) == Vt::F32 { op::CVTTSS2SI64rr } else { op::CVTTSD2SI64rr };
    let limit = dag.float(dag.vt(x), 2f64.powi(63));
    let rest = dag.binary(Op::FSUB, x, limit);
    let small = machine(dag, convert, vt, &[x]);
    let large = machine(dag, convert, vt, &[rest]);
    let overflowed = dag.binary_imm(Op::SRA, small, 63);
    let large = dag.binary(Op::AND, large, overflowed);
    dag.binary(Op::OR, small, large)
}

/// `minsd` and `maxsd` give their second operand if either is a NaN.
fn extreme_number(dag: &mut Dag, node: NodeId, op: Op) -> Val {
    let [a, b] = dag.args(node);
    let vt = dag[node].vt;
    let is_number = |value| dag.op(value) == Op::CONSTANT_FP && !is_nan(dag.float_bits(value) as u64, vt);
    if dag[node].flags.contains(NodeFlags::NNAN) || is_number(b) {
        return dag.node(op, vt, &[a, b]);
    }
    let extreme = dag.node(op, vt, &[b, a]);
    let a_is_nan = dag.setcc(a, a, Cond::Uno);
    dag.select(a_is_nan, b, extreme)
}

fn is_nan(bits: u64, vt: Vt) -> bool {
    if vt == Vt::F32 { f32::from_bits(bits as u32).is_nan() } else { f64::from_bits(bits).is_nan() }
}

/// A whole register that has each element's sign bit set, or all but those.
fn sign_mask(dag: &mut Dag, vt: Vt, inverted: bool) -> Val {
    let size = vt.bytes().max(16) as usize;
    let element = vt.element().bytes() as usize;
    let byte = |at: usize| (if at % element == element - 1 { 0x80 } else { 0 }) ^ if inverted { 0xff } else { 0 };
    let bytes: smallvec::SmallVec<[u8; 32]> = (0..size).map(byte).collect();
    dag.load_constant(Vt::F32.vector(size as u32 / 4), &bytes)
}

/// `FNEG`, `FABS` and `FCOPYSIGN`, on any scalar or vector.
pub fn change_sign(dag: &mut Dag, node: NodeId) -> Val {
    let x = dag.operand(node, 0);
    let vt = dag[node].vt;
    let sized = |opcode| if vt.bytes() == 32 { Row::of(opcode).wide } else { opcode };
    let masked = |dag: &mut Dag, opcode, value, inverted| {
        let mask = sign_mask(dag, vt, inverted);
        machine(dag, sized(opcode), vt, &[value, mask])
    };
    match dag.op(node) {
        Op::FABS => masked(dag, op::ANDPSrr, x, true),
        Op::FNEG if dag.op(x) == Op::FABS => masked(dag, op::ORPSrr, dag.operand(x, 0), false),
        Op::FNEG => {
            let signs = sign_mask(dag, vt, false);
            dag.node(nodes::FNEG, vt, &[x, signs])
        }
        _ => {
            let parts = [masked(dag, op::ANDPSrr, x, true), masked(dag, op::ANDPSrr, dag.operand(node, 1), false)];
            machine(dag, sized(op::ORPSrr), vt, &parts)
        }
    }
}

/// A select between floats by a comparison of floats of the same type, without a branch.
pub fn select_by_mask(dag: &mut Dag, condition: Val, if_true: Val, if_false: Val) -> Option<Val> {
    let vt = dag.vt(if_true);
    if !matches!(vt, Vt::F32 | Vt::F64) || dag.op(condition) != Op::SETCC || dag.vt(dag.operand(condition, 0)) != vt {
        return None;
    }
    let [a, b] = dag.args(condition);
    let cond = dag[condition].cond();
    let swap = matches!(cond, Cond::Ogt | Cond::Oge | Cond::Ult | Cond::Ule);
    let (a, b, cond) = if swap { (b, a, cond.swapped()) } else { (a, b, cond) };
    let (if_less, otherwise) = if cond == Cond::Uge { (if_false, if_true) } else { (if_true, if_false) };
    match cond {
        Cond::Olt | Cond::Uge if (if_less, otherwise) == (a, b) => return Some(dag.node(nodes::FMIN, vt, &[a, b])),
        Cond::Olt | Cond::Uge if (if_less, otherwise) == (b, a) => return Some(dag.node(nodes::FMAX, vt, &[b, a])),
        _ => {}
    }
    let predicates = [Cond::Oeq, Cond::Olt, Cond::Ole, Cond::Uno, Cond::Une, Cond::Uge, Cond::Ugt, Cond::Ord];
    let predicate = dag.target_constant(Vt::I8, predicates.iter().position(|&known| known == cond)? as u64);
    let mask = machine(dag, if vt == Vt::F32 { op::CMPSSrri } else { op::CMPSDrri }, vt, &[a, b, predicate]);
    let mut part = |opcode, value| (!dag.is_zero(value)).then(|| machine(dag, opcode, vt, &[mask, value]));
    match (part(op::ANDPSrr, if_true), part(op::ANDNPSrr, if_false)) {
        (Some(kept), Some(other)) => Some(machine(dag, op::ORPSrr, vt, &[kept, other])),
        (kept, other) => kept.or(other),
    }
}
