//! Multiplication by a constant as at most two `lea`s, shifts or additions, which beat `imul`'s three cycles.

use limpid_dag::{Dag, NodeId, Op, Val};

use super::nodes;

/// The factors that one `lea` multiplies by.
const LEA_FACTORS: [u64; 3] = [9, 5, 3];

/// `addend + x * power`.
fn scaled_sum(dag: &mut Dag, addend: Val, x: Val, power: u64) -> Val {
    let scaled = dag.binary_imm(Op::SHL, x, power.trailing_zeros().into());
    dag.binary(Op::ADD, addend, scaled)
}

/// `x * factor`, in a form that generic combines leave alone.
fn scale(dag: &mut Dag, x: Val, factor: u64) -> Val {
    dag.node_with(nodes::SCALE, dag.vt(x), &[x], factor)
}

fn cheaper(dag: &mut Dag, x: Val, factor: u64) -> Option<Val> {
    for first in LEA_FACTORS {
        let rest = factor / first;
        let remainder = factor % first;
        let second_step = (remainder == 0 && (rest.is_power_of_two() || LEA_FACTORS.contains(&rest)))
            || (remainder == 1 && matches!(rest, 2 | 4 | 8));
        if !second_step {
            continue;
        }
        let partial = scale(dag, x, first);
        return Some(match remainder {
            0 if rest.is_power_of_two() => dag.binary_imm(Op::SHL, partial, rest.trailing_zeros().into()),
            0 => scale(dag, partial, rest),
            _ => scaled_sum(dag, x, partial, rest),
        });
    }
    if (factor - 1).is_power_of_two() {
        return Some(scaled_sum(dag, x, x, factor - 1));
    }
    (factor + 1).is_power_of_two().then(|| {
        let shifted = dag.binary_imm(Op::SHL, x, (factor + 1).trailing_zeros().into());
        dag.binary(Op::SUB, shifted, x)
    })
}

pub fn lower(dag: &mut Dag, node: NodeId) -> Val {
    let [x, factor] = dag.args(node);
    let factor = dag.as_signed(factor).filter(|factor| (3..1 << 31).contains(factor));
    factor.and_then(|factor| cheaper(dag, x, factor as u64)).unwrap_or(node.value())
}
