//! Lines up the nodes in source order, each after its operands. Leaves get no place.

use super::{Selector, State};
use crate::graph::{Dag, MemBase, NodeId, Op, Vt};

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
    /// Also starts each node's state.
    pub(super) fn line_up(&mut self, dag: &Dag) {
        self.order.clear();
        self.keys.clear();
        self.states.clear();
        self.states.extend((0..dag.node_count() as u32).map(NodeId).map(|node| {
            let is_leaf = dag.op(node).is_leaf();
            if !is_leaf && dag.is_live(node) && !follows_user(dag, node) {
                self.keys.push(u64::from(dag[node].order) << 32 | u64::from(node.0));
            }
            State { lacks_place: !is_leaf, ..State::default() }
        }));
        self.keys.sort_unstable();
        for index in 0..self.keys.len() {
            self.place(dag, NodeId(self.keys[index] as u32));
        }
        self.place(dag, dag.root.node());
    }

    #[inline]
    fn lacks_place(&self, node: NodeId) -> bool {
        self.states[node.index()].lacks_place
    }

    #[inline]
    fn append(&mut self, node: NodeId) {
        self.order.push(node);
        let state = &mut self.states[node.index()];
        state.position = self.order.len() as u32;
        state.limit = u32::MAX;
        state.lacks_place = false;
    }

    /// Places `node` after its values, then its chain, then its flags: whatever comes last is beside the node.
    #[inline(always)]
    fn place(&mut self, dag: &Dag, mut node: NodeId) {
        if !self.lacks_place(node) {
            return;
        }
        let mut from = 0;
        loop {
            let operands = dag.operands(node);
            let lacking = |first: usize| {
                let offset = operands[first..].iter().position(|operand| self.lacks_place(operand.node()));
                offset.map(|offset| first + offset)
            };
            let next = match lacking(from) {
                Some(0) if chain_goes_last(dag, node) => lacking(1).or(Some(0)),
                None if from > 0 => self.lacks_place(operands[0].node()).then_some(0),
                next => next,
            };
            if let Some(at) = next {
                self.path.push((node, at as u32 + 1));
                node = operands[at].node();
                from = 0;
                continue;
            }
            self.append(node);
            let Some((user, at)) = self.path.pop() else { return };
            node = user;
            from = at as usize;
        }
    }
}

#[inline]
fn chain_goes_last(dag: &Dag, node: NodeId) -> bool {
    dag[node].has_chain()
        && dag.op(node) != Op::TOKEN_FACTOR
        && dag.operands(node).last().is_some_and(|&last| dag.vt(last) != Vt::FLAGS)
}
