//! x86's own simplifications of scalar code.

use limpid_dag::{self as dag, Dag, Level, NodeId, Op, Val, Vt};

use super::compare::{Test, flags_node};
use super::{X86Lowering, nodes};
use crate::isa::{Cond, op};

/// The generic operations that [`scalar`] or the vector combines look at.
pub const OPS: &[Op] = &[Op::ADD, Op::SUB, Op::SHL, Op::TRUNCATE];

pub fn scalar(x86: &X86Lowering, dag: &mut Dag, node: NodeId, level: Level) -> Option<(&'static str, Val)> {
    match dag.op(node) {
        nodes::BRCOND | nodes::CMOV | nodes::SETCC => reuse_flags(dag, node).map(|value| ("reuse-flags", value)),
        Op::TRUNCATE if level == Level::Initial => {
            super::vector::saturating_pack(x86, dag, node).map(|value| ("saturating-pack", value))
        }
        Op::ADD | Op::SUB if level < Level::Legal => add_carry(dag, node).map(|value| ("comparison-is-carry", value)),
        Op::SHL => scaled_field(dag, node).map(|value| ("scale-field-in-place", value)),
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
        op if op.is_machine() => match limpid_mc::Opcode(op.0 - Op::FIRST_MACHINE) {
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
    let mut inverted = false;
    let mut masked = false;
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

fn is_register_type(vt: Vt) -> bool {
    matches!(vt, Vt::I8 | Vt::I16 | Vt::I32 | Vt::I64)
}

/// If `value` is the outcome of an unsigned comparison: flags, and whether their carry is its opposite.
fn carry_of(dag: &mut Dag, mut value: Val) -> Option<(Val, bool)> {
    if dag.op(value) == Op::ZERO_EXTEND && dag.has_one_use(value) {
        value = dag.operand(value, 0);
    }
    let [a, b] = (dag.op(value) == Op::SETCC && dag.has_one_use(value)).then(|| dag.args(value))?;
    let vt = Some(dag.vt(a)).filter(|&vt| is_register_type(vt))?;
    let cond = dag[value].cond();
    let (operands, inverted) = match (cond, dag.as_constant(b)) {
        (dag::Cond::Ult | dag::Cond::Uge, _) => ([a, b], cond == dag::Cond::Uge),
        (dag::Cond::Ugt | dag::Cond::Ule, None) => ([b, a], cond == dag::Cond::Ule),
        (dag::Cond::Ugt, Some(bound)) if bound < vt.mask() => ([a, dag.constant(vt, bound + 1)], true),
        (dag::Cond::Eq | dag::Cond::Ne, Some(0)) if dag.op(a) != Op::AND => {
            ([a, dag.constant(vt, 1)], cond == dag::Cond::Ne)
        }
        _ => return None,
    };
    Some((flags_node(dag, nodes::CMP, &operands), inverted))
}

/// `x + (a < b)` is `cmp` and `adc`, with no boolean in a register.
fn add_carry(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let [a, b] = dag.args(node);
    let vt = dag[node].vt;
    let is_add = dag.op(node) == Op::ADD;
    let is_candidate = |value| matches!(dag.op(value), Op::ZERO_EXTEND | Op::SETCC);
    let (x, boolean) = if is_add && !is_candidate(b) { (b, a) } else { (a, b) };
    let is_mask = !is_add && dag.as_constant(x) == Some(0);
    if !is_candidate(boolean) || !is_register_type(vt) || (dag.is_constant(x) && !is_mask) {
        return None;
    }
    let (flags, inverted) = carry_of(dag, boolean)?;
    if is_mask {
        return (!inverted).then(|| dag.multi(nodes::CARRY_MASK, &[vt], &[flags], 0).value());
    }
    let other = dag.signed_constant(vt, -i64::from(inverted));
    Some(dag.pair(if is_add != inverted { nodes::ADC } else { nodes::SBB }, [vt, Vt::FLAGS], &[x, other, flags]).0)
}

/// `(x >> 7 & 0xff) << 4` is `x >> 3 & 0xff0`. Smaller shifts are left for addresses to absorb.
fn scaled_field(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let with_constant = |mut value: Val, op| {
        if matches!(dag.op(value), Op::ZERO_EXTEND | Op::ANY_EXTEND) && dag.has_one_use(value) {
            value = dag.operand(value, 0);
        }
        let [x, constant] = (dag.op(value) == op && dag.has_one_use(value)).then(|| dag.args(value))?;
        Some((x, dag.as_constant(constant)?))
    };
    let up = dag.as_constant(dag.operand(node, 1)).filter(|up| (4..31).contains(up))?;
    let (shifted, mask) = with_constant(dag.operand(node, 0), Op::AND)?;
    let (x, down) = with_constant(shifted, Op::SRL)?;
    if down < up || mask >> (31 - up) != 0 || !matches!(dag.vt(x), Vt::I32 | Vt::I64) || !is_register_type(dag[node].vt)
    {
        return None;
    }
    let placed = dag.binary_imm(Op::SRL, x, down - up);
    let field = dag.binary_imm(Op::AND, placed, mask << up);
    Some(dag.zext_or_trunc(field, dag[node].vt))
}
