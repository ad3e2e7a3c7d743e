//! Lines up the nodes in source order, each after its operands. Leaves get no place.

use super::Selector;
use crate::dag::graph::{Dag, MemBase, NodeId, Op, Vt};

/// Whether the node waits for a user to call for it. So the stores of a call's arguments stay beside the call.
fn follows_user(dag: &Dag, node: NodeId) -> bool {
    match dag.op(node) {
        Op::TOKEN_FACTOR | Op::CALLSEQ_START => true,
        Op::STORE => dag.mem(node).base == MemBase::Outgoing,
        Op::LOAD => dag.op(dag.operand(node, 0)) == Op::CALLSEQ_START || dag.mem(node).base == MemBase::ConstantPool,
        _ => false,
    }
}

impl Selector {
    pub(super) fn line_up(&mut self, dag: &Dag) {
        self.order.clear();
        self.keys.clear();
        for node in (1..dag.node_count() as u32).map(NodeId) {
            if !dag.op(node).is_leaf() && dag.is_live(node) && !follows_user(dag, node) {
                self.keys.push(u64::from(dag[node].order) << 32 | u64::from(node.0));
            }
        }
        self.keys.sort_unstable();
        for index in 0..self.keys.len() {
            self.place(dag, NodeId(self.keys[index] as u32));
        }
        self.place(dag, dag.root.node());
    }

    #[inline]
    fn lacks_place(&self, dag: &Dag, node: NodeId) -> bool {
        self.states[node.index()].position == 0 && !dag.op(node).is_leaf()
    }

    #[inline]
    fn append(&mut self, node: NodeId) {
        self.order.push(node);
        let state = &mut self.states[node.index()];
        (state.position, state.limit) = (self.order.len() as u32, u32::MAX);
    }

    #[inline]
    fn place(&mut self, dag: &Dag, node: NodeId) {
        if !self.lacks_place(dag, node) {
            return;
        }
        if dag.operands(node).iter().any(|operand| self.lacks_place(dag, operand.node())) {
            self.place_with_operands(dag, node);
        } else {
            self.append(node);
        }
    }

    /// Visits values, then the chain, then flags: whatever comes last is beside the node.
    fn place_with_operands(&mut self, dag: &Dag, node: NodeId) {
        self.path.push((node, 0));
        while let Some((node, visited)) = self.path.last_mut() {
            let (node, step) = (*node, *visited as usize);
            *visited += 1;
            let operands = dag.operands(node);
            if step == operands.len() {
                self.path.pop();
                self.append(node);
                continue;
            }
            let rotated = dag[node].has_chain()
                && dag.op(node) != Op::TOKEN_FACTOR
                && dag.vt(operands[operands.len() - 1]) != Vt::FLAGS;
            let operand = operands[(step + usize::from(rotated)) % operands.len()].node();
            if self.lacks_place(dag, operand) {
                self.path.push((operand, 0));
            }
        }
    }
}
