//! Copies a graph of metadata, which may be deep and may have cycles, without recursion.

use std::hash::Hash;

use limpid_ir::metadata::NodeKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Md, Operand, Storage};
use crate::ir::Context;

pub enum Original<Id> {
    /// A string or a value, already copied.
    Leaf(Md),
    Node(NodeKind, Storage, Vec<Operand<Id>>),
}

pub trait Graph {
    type Id: Copy + Eq + Hash;

    fn read(&mut self, id: Self::Id) -> Original<Self::Id>;

    /// What has been copied so far.
    fn copies(&mut self) -> &mut FxHashMap<Self::Id, Md>;
}

enum Step<Id> {
    Enter(Id),
    /// All its operands have been entered.
    Finish(Id, NodeKind, Vec<Operand<Id>>),
}

pub fn copy<G: Graph>(graph: &mut G, context: Context, root: G::Id) -> Md {
    if let Some(known) = graph.copies().get(&root) {
        return known.resolved();
    }
    let enter = |operands: &[Operand<G::Id>]| -> Vec<_> {
        operands.iter().filter_map(|it| it.node()).map(Step::Enter).collect()
    };
    let mut steps = vec![Step::Enter(root)];
    // The uniqued nodes that wait for their operands.
    let mut open = FxHashSet::default();
    // Distinct nodes are made empty, which breaks most cycles. Their operands are copied when no node is open.
    let mut unvisited = Vec::new();
    let mut unfilled = Vec::new();
    loop {
        match steps.pop() {
            Some(Step::Enter(id)) if open.contains(&id) || graph.copies().contains_key(&id) => {}
            Some(Step::Enter(id)) => match graph.read(id) {
                Original::Leaf(leaf) => drop(graph.copies().insert(id, leaf)),
                Original::Node(kind, Storage::Uniqued, operands) => {
                    open.insert(id);
                    let entries = enter(&operands);
                    steps.push(Step::Finish(id, kind, operands));
                    steps.extend(entries);
                }
                Original::Node(kind, storage, operands) => {
                    let node = context.node(kind, storage, vec![Operand::Null; operands.len()]);
                    graph.copies().insert(id, node);
                    unvisited.extend(enter(&operands));
                    unfilled.push((node, operands));
                }
            },
            Some(Step::Finish(id, kind, operands)) => {
                let stand_in = || context.node(NodeKind::Tuple, Storage::Temporary, Vec::new());
                let copies = graph.copies();
                let operands =
                    operands.iter().map(|it| it.and_then(|id| Some(*copies.entry(id).or_insert_with(stand_in))));
                let node = context.node(kind, Storage::Uniqued, operands.collect());
                copies.insert(id, node).inspect(|stand_in| stand_in.replace_with(node));
                open.remove(&id);
            }
            None if unvisited.is_empty() => break,
            None => steps.extend(unvisited.pop()),
        }
    }
    let copies = graph.copies();
    for (node, operands) in unfilled {
        node.operands.replace(operands.iter().map(|it| it.and_then(|id| Some(copies[&id]))).collect());
    }
    copies[&root].resolved()
}
