//! Fences, 128-bit atomics, and the `llvm.x86.atomic.*` intrinsics. Other atomics are plain rules.
//!
//! Every processor with AVX makes an aligned 16-byte move atomic. Without it only `cmpxchg16b` is, which always writes.

use limpid_dag::{Dag, MemRef, NodeId, Op, Ordering, Val, Vals, Vt};
use smallvec::smallvec;

use super::nodes;
use crate::isa::Features;

pub fn is_native(features: Features, op: Op, vt: Vt, result_is_used: bool) -> bool {
    match op {
        Op::ATOMIC_LOAD | Op::ATOMIC_STORE if vt == Vt::I128 => features.contains(Features::CX16 | Features::AVX),
        Op::ATOMIC_CMP_SWAP if vt == Vt::I128 => features.contains(Features::CX16),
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

fn load(dag: &mut Dag, node: NodeId) -> Vals {
    let load = dag.memory_node(nodes::ATOMIC_LOAD16, &[Vt::V2I64, Vt::CHAIN], &dag.args::<2>(node), *dag.mem(node), 0);
    let halves = [0, 1].map(|lane| dag.extract_lane(load.value(), lane));
    smallvec![dag.node(Op::BUILD_PAIR, Vt::I128, &halves), load.result(1)]
}

fn store(dag: &mut Dag, node: NodeId) -> Val {
    let [chain, value, address] = dag.args(node);
    let memory = *dag.mem(node);
    let halves = halves(dag, value);
    let vector = dag.node(Op::BUILD_VECTOR, Vt::V2I64, &halves);
    let stored = dag.memory_node(nodes::ATOMIC_STORE16, &[Vt::CHAIN], &[chain, vector, address], memory, 0).value();
    match memory.ordering {
        Ordering::SeqCst => dag.effect(Op::ATOMIC_FENCE, &[stored], Ordering::SeqCst as u64, 0),
        _ => stored,
    }
}

/// A locked instruction and a test of its flags. `name` follows `llvm.x86.atomic.`; `None` if the call suits none.
pub fn intrinsic(dag: &mut Dag, chain: &mut Val, name: &str, arguments: &[Val], result: Vt) -> Option<Val> {
    const CARRY: u64 = 2;
    let (operation, form) = name.split_once('.')?;
    let operations = [
        ("add", nodes::LOCKED_ADD),
        ("sub", nodes::LOCKED_SUB),
        ("and", nodes::LOCKED_AND),
        ("or", nodes::LOCKED_OR),
        ("xor", nodes::LOCKED_XOR),
        ("bts", nodes::LOCKED_BTS),
        ("btr", nodes::LOCKED_BTR),
        ("btc", nodes::LOCKED_BTC),
    ];
    let (_, op) = operations.into_iter().find(|row| row.0 == operation)?;
    let mut locked = |dag: &mut Dag, address, operand, cond| {
        let vt = dag.vt(operand);
        let is_sound = matches!(vt, Vt::I16 | Vt::I32 | Vt::I64) || vt == Vt::I8 && form.starts_with("cc");
        let memory = MemRef { ordering: Ordering::SeqCst, ..MemRef::new(vt, 1) };
        let node =
            is_sound.then(|| dag.memory_node(op, &[Vt::I8, Vt::CHAIN], &[*chain, address, operand], memory, cond))?;
        *chain = node.result(1);
        Some(node.value())
    };
    match *arguments {
        [address, operand, cond] => {
            let cond = dag.as_constant(cond).filter(|&cond| cond < 16)?;
            locked(dag, address, operand, cond)
        }
        [address, bit] if form.starts_with("rm") => locked(dag, address, bit, CARRY),
        // This form gives the old bit in its place.
        [address, bit] if result.is_small_int() => {
            let bit = dag.as_constant(bit)? % u64::from(result.bits());
            let operand = dag.constant(result, bit);
            let was_set = locked(dag, address, operand, CARRY)?;
            let was_set = dag.zext_or_trunc(was_set, result);
            Some(dag.binary_imm(Op::SHL, was_set, bit))
        }
        _ => None,
    }
}

pub fn lower(dag: &mut Dag, node: NodeId) -> Vals {
    match dag.op(node) {
        Op::ATOMIC_FENCE if dag[node].ordering() == Ordering::SeqCst => dag.results(node),
        // The hardware keeps every other order by itself.
        Op::ATOMIC_FENCE => smallvec![dag.effect(Op::MEMBARRIER, &dag.args::<1>(node), 0, 0)],
        Op::ATOMIC_STORE => smallvec![store(dag, node)],
        Op::ATOMIC_LOAD => load(dag, node),
        _ => {
            let [old, success, chain] = compare_and_swap(dag, node, dag.operand(node, 2), dag.operand(node, 3));
            smallvec![old, dag.zext_or_trunc(success, dag.vt(node.result(1))), chain]
        }
    }
}
