//! Lanes that grow. NEON doubles the low or the high half of a vector, by itself or as part of an operation.

use limpid_dag::{Dag, NodeId, Op, Val, Vt};

use super::vector::lanes_of;
use super::{AArch64Lowering, machine, nodes};
use crate::isa::op::XTNv2i32;

/// The vector that `value` has its first `count` lanes from, and the first of them there: a multiple of `count`.
fn source(dag: &Dag, value: Val, count: u32) -> (Val, u32) {
    let moved = || {
        let mask = &dag.shuffle_mask(value)[..count as usize];
        let first = u32::try_from(mask[0]).ok().filter(|&first| first % count == 0 && first < dag.vt(value).lanes())?;
        mask.iter().zip(mask[0]..).all(|(&lane, next)| lane < 0 || lane == next).then(|| (dag.operand(value, 0), first))
    };
    (dag.op(value) == Op::VECTOR_SHUFFLE).then(moved).flatten().unwrap_or((value, 0))
}

/// Lowers an extension of a vector's first lanes. The parts of one long vector share their first steps.
pub fn extend(dag: &mut Dag, node: NodeId) -> Val {
    let is_signed = dag.op(node) == Op::SIGN_EXTEND_VECTOR_INREG;
    let steps = if is_signed { [nodes::SXTL, nodes::SXTL2] } else { [nodes::UXTL, nodes::UXTL2] };
    let vt = dag[node].vt;
    let (mut vector, mut first) = source(dag, dag.operand(node, 0), vt.lanes());
    while dag.vt(vector).lanes() > vt.lanes() {
        let wider = lanes_of(dag.vt(vector).element_bits() * 2);
        vector = dag.multi(steps[(first / wider.lanes()) as usize], &[wider], &[vector], 0).value();
        first %= wider.lanes();
    }
    vector
}

/// 64-bit lanes can be multiplied only if they hold extended 32-bit values.
pub fn multiply(lowering: &AArch64Lowering, dag: &mut Dag, node: NodeId) -> Option<Val> {
    let factors = dag.args::<2>(node).map(|factor| match dag.op(factor) {
        Op::SIGN_EXTEND_VECTOR_INREG | Op::ZERO_EXTEND_VECTOR_INREG => extend(dag, factor.node()),
        _ => factor,
    });
    let ops = factors.map(|factor| dag.op(factor));
    if ops[0] == ops[1] && [nodes::SXTL, nodes::SXTL2, nodes::UXTL, nodes::UXTL2].contains(&ops[0]) {
        return Some(dag.multi(nodes::LONG_MUL, &[Vt::V2I64], &factors, 0).value());
    }
    let is_unsigned = |&factor: &Val| {
        matches!(dag.op(factor), nodes::UXTL | nodes::UXTL2) || dag.bits_are_zero(lowering, factor, !0 << 32)
    };
    let is_signed = |&factor: &Val| {
        matches!(dag.op(factor), nodes::SXTL | nodes::SXTL2) || dag.sign_bit_count(lowering, factor) > 32
    };
    let extension = if factors.iter().all(is_unsigned) {
        nodes::UXTL
    } else {
        factors.iter().all(is_signed).then_some(nodes::SXTL)?
    };
    let factors = factors.map(|factor| {
        if dag.op(factor) == extension {
            return factor;
        }
        let narrow = machine(dag, XTNv2i32, Vt::V4I32, &[factor], &[]);
        dag.multi(extension, &[Vt::V2I64], &[narrow], 0).value()
    });
    Some(dag.multi(nodes::LONG_MUL, &[Vt::V2I64], &factors, 0).value())
}
