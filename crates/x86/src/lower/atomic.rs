//! Fences, and 128-bit atomics through `cmpxchg16b`. Narrower atomics are plain rules.

use limpid_codegen::dag::{AsmOperand, AsmPlace, Dag, InlineAsm, NodeId, Op, Ordering, Val, Vals, Vt};
use limpid_codegen::mc::RegSet;
use smallvec::smallvec;

use super::nodes;
use crate::isa::{Features, reg};

pub fn is_native(features: Features, op: Op, vt: Vt, result_is_used: bool) -> bool {
    match op {
        Op::ATOMIC_LOAD | Op::ATOMIC_STORE | Op::ATOMIC_CMP_SWAP if vt == Vt::I128 => features.contains(Features::CX16),
        _ if !matches!(vt, Vt::I8 | Vt::I16 | Vt::I32 | Vt::I64) => false,
        Op::ATOMIC_LOAD_AND | Op::ATOMIC_LOAD_OR | Op::ATOMIC_LOAD_XOR => !result_is_used,
        _ => (Op::ATOMIC_LOAD..=Op::ATOMIC_LOAD_SUB).contains(&op),
    }
}

fn halves(dag: &mut Dag, value: Val) -> [Val; 2] {
    [0, 1].map(|half| dag.node_with(Op::EXTRACT_ELEMENT, Vt::I64, &[value], half))
}

/// Gives the old value, whether it was `expected`, and the chain.
fn compare_and_swap(dag: &mut Dag, node: NodeId, expected: Val, new: Val) -> [Val; 3] {
    let operands = [dag.args(node), halves(dag, expected), halves(dag, new)].concat();
    let swap = dag.memory_node(nodes::CMPXCHG16, &[Vt::I64, Vt::I64, Vt::I8, Vt::CHAIN], &operands, *dag.mem(node), 0);
    [dag.node(Op::BUILD_PAIR, Vt::I128, &[swap.result(0), swap.result(1)]), swap.result(2), swap.result(3)]
}

/// A loop cannot be drawn in a DAG, so this one is inline assembly.
fn store(dag: &mut Dag, node: NodeId) -> Val {
    let [chain, value, address] = dag.args(node);
    let [low, high] = halves(dag, value);
    let input = |operand, register| AsmOperand::Input { operand, place: AsmPlace::Fixed(register) };
    let asm = InlineAsm {
        template: b"1: lock cmpxchg16b ($0)\njne 1b".to_vec(),
        has_side_effects: true,
        clobbers_memory: true,
        clobbers: RegSet::of(&[reg::RAX, reg::RDX]),
        operands: vec![input(1, reg::RDI), input(2, reg::RBX), input(3, reg::RCX)],
        types: vec![Vt::I64; 3],
        ..InlineAsm::default()
    };
    dag.asm_node(&[Vt::CHAIN], &[chain, address, low, high], asm).value()
}

pub fn lower(dag: &mut Dag, node: NodeId) -> Vals {
    match dag.op(node) {
        Op::ATOMIC_FENCE if dag[node].ordering() == Ordering::SeqCst => dag.results(node),
        // The hardware keeps every other order by itself.
        Op::ATOMIC_FENCE => smallvec![dag.effect(Op::MEMBARRIER, &dag.args::<1>(node), 0, 0)],
        Op::ATOMIC_STORE => smallvec![store(dag, node)],
        Op::ATOMIC_LOAD => {
            let zero = dag.zero(Vt::I128);
            let [old, _, chain] = compare_and_swap(dag, node, zero, zero);
            smallvec![old, chain]
        }
        _ => {
            let [old, success, chain] = compare_and_swap(dag, node, dag.operand(node, 2), dag.operand(node, 3));
            smallvec![old, dag.zext_or_trunc(success, dag.vt(node.result(1))), chain]
        }
    }
}
