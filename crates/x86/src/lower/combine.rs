//! x86's own simplifications of scalar code.

use limpid_codegen::dag::{Dag, Level, NodeId, Op, Val};

use super::compare::Test;
use super::nodes;
use crate::isa::{Cond, op};

/// The generic operations that [`scalar`] or the vector combines look at.
pub const OPS: &[Op] = &[Op::VECTOR_SHUFFLE];

pub fn scalar(dag: &mut Dag, node: NodeId, _level: Level) -> Option<(&'static str, Val)> {
    match dag.op(node) {
        nodes::BRCOND | nodes::CMOV | nodes::SETCC => reuse_flags(dag, node).map(|value| ("reuse-flags", value)),
        Op::VECTOR_SHUFFLE => super::vector::saturating_pack(dag, node).map(|value| ("saturating-pack", value)),
        nodes::TO_CARRY => {
            let test = source_of_boolean(dag, dag.operand(node, 0))?;
            (test.cond == Cond::B).then_some(("reuse-carry", test.flags))
        }
        _ => None,
    }
}

pub fn known_zero_bits(dag: &Dag, value: Val) -> u64 {
    let low_bits = match dag.op(value) {
        nodes::SETCC => 1,
        op if op.is_machine() => match limpid_codegen::mc::Opcode(op.0 - Op::FIRST_MACHINE) {
            op::PMOVMSKBrr | op::PEXTRWrri => 16,
            op::PEXTRBrri | op::VMOVMSKPSYrr => 8,
            op::MOVMSKPSrr | op::VMOVMSKPDYrr => 4,
            op::MOVMSKPDrr => 2,
            _ => return 0,
        },
        _ => return 0,
    };
    dag.vt(value).mask() >> low_bits << low_bits
}

/// The test that `value` is the outcome of, if it is exactly 0 or 1.
fn source_of_boolean(dag: &Dag, mut value: Val) -> Option<Test> {
    // Bit 0 is the outcome all the way down; once `masked`, the bits above it no longer matter.
    let (mut inverted, mut masked) = (false, false);
    for _ in 0..8 {
        let with_one = || dag.as_constant(dag.operand(value, 1)) == Some(1);
        match dag.op(value) {
            nodes::SETCC => {
                let test = Test::of(dag, value.node());
                return Some(if inverted { test.inverted() } else { test });
            }
            Op::ZERO_EXTEND | Op::TRUNCATE | Op::FREEZE => {}
            Op::ANY_EXTEND if masked => {}
            Op::AND if with_one() => masked = true,
            Op::XOR if with_one() => inverted = !inverted,
            _ => return None,
        }
        value = dag.operand(value, 0);
    }
    None
}

/// Reads the flags that made a boolean, in place of testing the boolean.
fn reuse_flags(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let outer = Test::of(dag, node);
    if dag.op(outer.flags) != nodes::TEST_ZERO {
        return None;
    }
    let inner = source_of_boolean(dag, dag.operand(outer.flags, 0))?;
    let test = if outer.cond == Cond::E { inner.inverted() } else { inner };
    Some(match dag.op(node) {
        nodes::BRCOND => test.jump(dag, dag.operand(node, 0), dag[node].aux),
        nodes::CMOV => test.choose(dag, dag.operand(node, 1), dag.operand(node, 0)),
        _ => test.boolean(dag, dag[node].vt),
    })
}
