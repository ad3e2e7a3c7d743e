//! Integer operations that give two results, or that go through the carry flag.

use limpid_dag::{Dag, NodeId, Op, Val, Vals, Vt};
use smallvec::smallvec;

use super::compare::{Test, flags_node, integer_condition};
use super::nodes;
use crate::isa::Cond;

/// `op a, b`, with the boolean `carry` in the flags if there is one. Gives the result and the flags.
pub fn with_flags(dag: &mut Dag, op: Op, a: Val, b: Val, carry: Option<Val>) -> (Val, Val) {
    let (a, b) = if op != nodes::SUB && op != nodes::SBB && dag.is_constant(a) { (b, a) } else { (a, b) };
    let types = [dag.vt(a), Vt::FLAGS];
    match carry {
        Some(carry) if !dag.is_zero(carry) => {
            let carry = flags_node(dag, nodes::TO_CARRY, &[carry]);
            dag.pair(op, types, &[a, b, carry])
        }
        Some(_) => dag.pair(if op == nodes::ADC { nodes::ADD } else { nodes::SUB }, types, &[a, b]),
        None => dag.pair(op, types, &[a, b]),
    }
}

/// An operation that also says whether it overflowed.
pub fn arithmetic(dag: &mut Dag, node: NodeId) -> Vals {
    let (op, cond) = match dag.op(node) {
        Op::SADDO => (nodes::ADD, Cond::O),
        Op::UADDO => (nodes::ADD, Cond::B),
        Op::SSUBO => (nodes::SUB, Cond::O),
        Op::USUBO => (nodes::SUB, Cond::B),
        Op::SMULO => (nodes::SMUL, Cond::O),
        Op::UMULO => (nodes::UMUL, Cond::O),
        Op::SADDO_CARRY => (nodes::ADC, Cond::O),
        Op::UADDO_CARRY => (nodes::ADC, Cond::B),
        Op::SSUBO_CARRY => (nodes::SBB, Cond::O),
        _ => (nodes::SBB, Cond::B),
    };
    let [a, b] = dag.args(node);
    let (result, flags) = with_flags(dag, op, a, b, dag.operands(node).get(2).copied());
    smallvec![result, Test { flags, cond }.boolean(dag, dag.vt(node.result(1)))]
}

pub fn compare_high(dag: &mut Dag, node: NodeId) -> Val {
    let [a, b, borrow] = dag.args(node);
    let (_, flags) = with_flags(dag, nodes::SBB, a, b, Some(borrow));
    Test { flags, cond: integer_condition(dag[node].cond()) }.boolean(dag, dag[node].vt)
}

pub fn absolute(dag: &mut Dag, node: NodeId) -> Val {
    let x = dag.operand(node, 0);
    let zero = dag.zero(dag[node].vt);
    let (negated, flags) = with_flags(dag, nodes::SUB, zero, x, None);
    Test { flags, cond: Cond::S }.choose(dag, x, negated)
}

/// A quotient, remainder or high product, as one result of the instruction that gives both.
pub fn half_of_pair(dag: &mut Dag, node: NodeId) -> Val {
    let (op, result) = match dag.op(node) {
        Op::SDIV => (Op::SDIVREM, 0),
        Op::UDIV => (Op::UDIVREM, 0),
        Op::SREM => (Op::SDIVREM, 1),
        Op::UREM => (Op::UDIVREM, 1),
        Op::MULHS => (Op::SMUL_LOHI, 1),
        _ => (Op::UMUL_LOHI, 1),
    };
    dag.multi(op, &[dag[node].vt; 2], &dag.args::<2>(node), 0).result(result)
}

/// `movsx` extends from whole bytes only.
pub fn sign_extend_in_register(dag: &Dag, node: NodeId) -> Option<Val> {
    matches!(dag[node].inner_type(), Vt::I8 | Vt::I16 | Vt::I32).then(|| node.value())
}
