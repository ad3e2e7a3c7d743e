//! Integer operations that go through the carry flag. After a subtraction, a clear carry is a borrow.

use limpid_dag::{Dag, NodeId, Op, Val, Vals, Vt};
use smallvec::smallvec;

use super::compare::{Test, flags_node, integer_condition, source_of_bit};
use super::nodes;
use crate::isa::Cond;

/// Adds or subtracts, with the boolean `carry` if there is one. Gives the result and the flags.
fn with_flags(dag: &mut Dag, adds: bool, [a, b]: [Val; 2], carry: Option<Val>) -> (Val, Val) {
    let (a, b) = if adds && dag.is_constant(a) { (b, a) } else { (a, b) };
    let types = [dag.vt(a), Vt::FLAGS];
    match carry.filter(|&carry| !dag.is_zero(carry)) {
        Some(carry) => {
            let carry = dag.zext_or_trunc(carry, Vt::I32);
            let carry = flags_node(dag, if adds { nodes::TO_CARRY } else { nodes::TO_BORROW }, &[carry]);
            dag.pair(if adds { nodes::ADCS } else { nodes::SBCS }, types, &[a, b, carry])
        }
        None => dag.pair(if adds { nodes::ADDS } else { nodes::SUBS }, types, &[a, b]),
    }
}

/// An operation that also says whether it overflowed.
pub fn arithmetic(dag: &mut Dag, node: NodeId) -> Vals {
    let (adds, cond) = match dag.op(node) {
        Op::SADDO | Op::SADDO_CARRY => (true, Cond::Vs),
        Op::UADDO | Op::UADDO_CARRY => (true, Cond::Hs),
        Op::SSUBO | Op::SSUBO_CARRY => (false, Cond::Vs),
        _ => (false, Cond::Lo),
    };
    let (result, flags) = with_flags(dag, adds, dag.args(node), dag.operands(node).get(2).copied());
    smallvec![result, Test { flags, cond }.boolean(dag, dag.vt(node.result(1)))]
}

pub fn compare_high(dag: &mut Dag, node: NodeId) -> Val {
    let [a, b, borrow] = dag.args(node);
    let (_, flags) = with_flags(dag, false, [a, b], Some(borrow));
    Test { flags, cond: integer_condition(dag[node].cond()) }.boolean(dag, dag[node].vt)
}

/// The flags that a carry or borrow came from, in place of making them again from the boolean.
pub fn reuse(dag: &Dag, node: NodeId) -> Option<Val> {
    let test = source_of_bit(dag, dag.operand(node, 0))?;
    (test.cond == if dag.op(node) == nodes::TO_CARRY { Cond::Hs } else { Cond::Lo }).then_some(test.flags)
}
