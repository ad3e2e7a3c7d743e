//! The order and indentation of a dump's lines.
//!
//! As in LLVM, a node with one use stands above its user, a step deeper, and the root comes last. The other nodes
//! follow their numbers, or with `-dump-sorted-dags` an order in which each is defined before it is used.

use crate::{Dag, NodeId, Op};

/// Deeper lines are indented no further, so that a long chain's dump stays linear in size.
const MAX_DEPTH: u32 = 64;

/// Whether a node is spelt out in its users' lines, and has none of its own.
pub fn is_inline(dag: &Dag, node: NodeId) -> bool {
    dag.op(node).is_leaf() && !matches!(dag.op(node), Op::ENTRY_TOKEN | Op::COPY_FROM_REG)
}

/// Each node that the root depends on, with the depth of its line if it has one.
pub fn lines(dag: &Dag, is_sorted: bool) -> Vec<(NodeId, Option<u32>)> {
    let mut nodes = Vec::new();
    dag.topological_order(&mut nodes);
    if !is_sorted {
        nodes.sort_unstable_by_key(|&node| (node == dag.root.node(), node));
    }
    let mut uses = vec![0u32; dag.node_count()];
    nodes.iter().flat_map(|&node| dag.operands(node)).for_each(|operand| uses[operand.node().index()] += 1);
    let is_nested = |node: NodeId| uses[node.index()] == 1 && !is_inline(dag, node) && dag.op(node) != Op::ENTRY_TOKEN;

    let mut lines = Vec::with_capacity(nodes.len());
    let mut path = Vec::new();
    nodes.sort_by_key(|&node| dag.op(node) != Op::ENTRY_TOKEN);
    for &top in nodes.iter().filter(|&&node| !is_nested(node)) {
        path.push((top, dag.operands(top).iter()));
        while let Some((node, operands)) = path.last_mut() {
            if let Some(child) = operands.map(|operand| operand.node()).find(|&child| is_nested(child)) {
                path.push((child, dag.operands(child).iter()));
                continue;
            }
            let node = *node;
            path.pop();
            lines.push((node, (!is_inline(dag, node)).then_some((path.len() as u32).min(MAX_DEPTH))));
        }
    }
    lines
}
