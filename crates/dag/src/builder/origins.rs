//! Notes which IR value each virtual register holds, for whoever asks. It only looks, and claims only what is certain:
//! a register that the legalizer or a rule made on the way is left to be known by its instruction's origin.

use limpid_ir::{Inst, Opcode};
use limpid_lowering::abi::Location;
use limpid_mir::{MBlock, Reg, RegOrigin};
use rustc_hash::FxHashMap;

use super::values::Storage;
use super::{Builder, inductions};
use crate::prepare::Placement;
use crate::{NodeId, Op, Val};

/// Notes the values of the DAG that has just been selected, which ends with the instruction `last`.
#[cold]
pub fn note_selected(cx: &mut Builder, last: u32) {
    if cx.values.is_first_dag() {
        note_arguments(cx);
    }
    let replaced = FxHashMap::from_iter(cx.stages.replaced.drain(..));
    let first = if cx.values.is_first_dag() { 0 } else { cx.function.block_range(cx.block).start };
    let insts = (first..=last).rev().map(Inst).take_while(|&inst| !cx.values.is_from_earlier_dag(inst));
    let mut insts: Vec<Inst> = insts.collect();
    // What is computed again where it is used belongs to this DAG too, and comes before its user.
    let mut seen = rustc_hash::FxHashSet::default();
    let mut at = 0;
    while let Some(&user) = insts.get(at) {
        let operands = cx.function.operands(user).iter().filter_map(|operand| operand.as_inst());
        insts.extend(operands.filter(|&it| cx.prepared.placement(it).contains(Placement::SUNK) && seen.insert(it)));
        at += 1;
    }
    for &inst in insts.iter().rev() {
        note_storage(cx, inst);
        let ty = cx.function[inst].ty;
        if !cx.is_aggregate(ty) {
            if let Some(node) = cx.values.node(inst) {
                note_node(cx, &replaced, node, RegOrigin::Value(inst));
            }
        } else if let Some(leaves) = cx.values.leaves(inst).filter(|_| !cx.is_large(ty)) {
            let leaves: Vec<Val> = leaves.iter().copied().take(cx.types.leaves(ty).count()).collect();
            leaves.into_iter().for_each(|leaf| note_node(cx, &replaced, leaf, RegOrigin::Part(inst)));
        }
    }
}

/// Notes the values that cross blocks.
#[cold]
pub fn note_stored(cx: &mut Builder) {
    cx.function.args().chain(cx.function.body()).for_each(|inst| note_storage(cx, inst));
}

/// This comes first, since a product that a variable stands for shares its register.
#[cold]
pub fn note_inductions(cx: &mut Builder) {
    for (number, derived) in cx.prepared.loop_reduce.ivs().iter().enumerate() {
        let reg = Reg::from_index(inductions::register(cx, number) as usize);
        cx.machine.reg_origins.claim(reg, RegOrigin::Induction(derived.iv));
    }
}

fn note_arguments(cx: &mut Builder) {
    let copies: Vec<(Reg, Reg)> = cx.machine.insts(MBlock::ENTRY).map_while(|it| cx.machine.as_copy(it)).collect();
    for (index, argument) in cx.function.args().enumerate() {
        let parts = cx.layout.assignment.parts_of(index);
        let is_whole = parts.len() == 1 && !cx.is_aggregate(cx.function[argument].ty);
        for part in parts.iter().filter(|part| !part.is_indirect) {
            if let Location::Reg(register) = part.location
                && let Some(&(copy, _)) = copies.iter().find(|&&(_, from)| from == register.into())
            {
                let origin = if is_whole { RegOrigin::Value(argument) } else { RegOrigin::Part(argument) };
                cx.machine.reg_origins.claim(copy, origin);
            }
        }
    }
}

fn note_node(cx: &mut Builder, replaced: &FxHashMap<NodeId, Val>, node: Val, origin: RegOrigin) {
    if node == Val::NONE {
        return;
    }
    let successor = |old: &Val| replaced.get(&old.node()).copied().filter(|_| old.number() == 0);
    let versions = std::iter::successors(Some(node), successor).take(replaced.len() + 1);
    // A constant serves all who need it, and a register of another block has its own origin.
    let is_own = |op: Op| !op.is_leaf() || op == Op::FRAME_INDEX;
    let versions = versions.filter(|&it| cx.dag.vt(it) == cx.dag.vt(node) && is_own(cx.dag.op(it)));
    if let Some(reg) = versions.filter_map(|it| cx.stages.selector.register_of(it)).next() {
        cx.machine.reg_origins.claim(reg, origin);
    }
}

fn note_storage(cx: &mut Builder, inst: Inst) {
    let data = &cx.function[inst];
    let is_aggregate = cx.is_aggregate(data.ty);
    let (first, count) = match cx.values.storage(inst) {
        Storage::Extended(register) => (register, 1),
        // Other aggregates export only the members that are needed, which are known by their nodes.
        Storage::Registers(first) if !is_aggregate || data.opcode == Opcode::PHI => {
            (first, cx.leaf_types(data.ty).unwrap_or_default().iter().map(|&vt| cx.shape(vt).1).sum())
        }
        _ => return,
    };
    let origin = if count == 1 && !is_aggregate { RegOrigin::Value(inst) } else { RegOrigin::Part(inst) };
    (first..first + count).for_each(|number| cx.machine.reg_origins.claim(Reg::from_index(number as usize), origin));
}
