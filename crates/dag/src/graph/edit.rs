//! Changes to a built graph: replacing values, removing dead nodes, and ordering what is left.

use smallvec::SmallVec;

use super::{Dag, NO_USE, Node, NodeFlags, NodeId, Op, Val};

impl Dag {
    #[inline]
    fn unlink(&mut self, slot: u32) {
        let value = self.operands[slot as usize];
        let link = self.links[slot as usize];
        let used = &mut self.nodes[value.node().index()];
        used.value_uses -= u32::from(value.number() == 0);
        match self.links.get_mut(link.previous as usize) {
            Some(previous) => previous.next = link.next,
            None => used.first_use = link.next,
        }
        if let Some(next) = self.links.get_mut(link.next as usize) {
            next.previous = link.previous;
        }
    }

    #[inline]
    fn repoint(&mut self, slot: u32, value: Val) {
        self.unlink(slot);
        let used = &mut self.nodes[value.node().index()];
        debug_assert!(used.op != Op::DELETED, "use of the removed {value:?}");
        used.value_uses += u32::from(value.number() == 0);
        let next = std::mem::replace(&mut used.first_use, slot);
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = slot;
        }
        self.operands[slot as usize] = value;
        let link = &mut self.links[slot as usize];
        link.previous = NO_USE;
        link.next = next;
        self.nodes[link.user.index()].marks |= Node::STALE;
    }

    /// Changes one operand in place.
    pub fn set_operand(&mut self, node: NodeId, index: usize, value: Val) {
        if self.operand(node, index) != value {
            self.repoint(self[node].first_operand + index as u32, value);
        }
    }

    pub fn set_flags(&mut self, node: NodeId, flags: NodeFlags) {
        self.nodes[node.index()].flags = flags;
    }

    /// Makes every user of `old`, and the root, use `new`. `new` must not depend on `old`, unless as a direct
    /// operand, which is left alone. Nothing is removed.
    pub fn replace_uses(&mut self, old: Val, new: Val) {
        if old == new {
            return;
        }
        let mut slot = self[old].first_use;
        while let Some(&link) = self.links.get(slot as usize) {
            if self.operands[slot as usize] == old && link.user != new.node() {
                self.repoint(slot, new);
            }
            slot = link.next;
        }
        if self.root == old {
            self.root = new;
        }
    }

    /// Replaces each result of `node` by the value in its place. Nothing is removed.
    pub fn replace_node(&mut self, node: NodeId, values: &[Val]) {
        debug_assert_eq!(values.len(), self[node].result_count(), "results of {:?}", self[node].op);
        for (number, &value) in values.iter().enumerate() {
            self.replace_uses(node.result(number), value);
        }
    }

    /// A node like `id`, with its payload, memory reference and flags, but with these result types and operands.
    pub fn copy_node(&mut self, id: NodeId, types: &[super::Vt], operands: &[Val]) -> NodeId {
        let node = self[id];
        let copy = self.intern(node.op, types, operands, node.data, node.aux, node.flags);
        self.nodes[copy.index()].marks |= node.marks & Node::HAS_MEMORY;
        copy
    }

    /// Removes `node` if nothing uses it, then likewise its operands. `on_release` hears of each node that lost a
    /// use and stays.
    pub fn remove_if_dead_with(&mut self, node: NodeId, mut on_release: impl FnMut(&Dag, NodeId)) {
        if self.is_live(node) || self[node].op.is_leaf() {
            return;
        }
        self.stack.push(node);
        while let Some(dead) = self.stack.pop() {
            let node = &mut self.nodes[dead.index()];
            node.op = Op::DELETED;
            let slots = node.first_operand..node.first_operand + u32::from(std::mem::take(&mut node.operand_count));
            for slot in slots {
                self.unlink(slot);
                let operand = self.operands[slot as usize].node();
                if self[operand].op.is_leaf() {
                    continue;
                }
                if self.is_live(operand) { on_release(self, operand) } else { self.stack.push(operand) }
            }
        }
    }

    /// Removes `node` if nothing uses it, then likewise its operands.
    #[inline(always)]
    pub fn remove_if_dead(&mut self, node: NodeId) {
        if !self.is_live(node) && !self[node].op.is_leaf() {
            self.remove(node);
        }
    }

    #[inline(never)]
    fn remove(&mut self, node: NodeId) {
        self.remove_if_dead_with(node, |_, _| {});
    }

    /// Removes every node that the root does not depend on.
    pub fn remove_dead_nodes(&mut self) {
        let mut end = self.nodes.len();
        let is_unused = |node: &Node| (node.first_use == NO_USE) & !node.op.is_leaf();
        while let Some(index) = self.nodes[..end].iter().rposition(is_unused) {
            self.remove_if_dead(NodeId(index as u32));
            end = index;
        }
    }

    /// Fills `order` with the nodes that the root depends on, each after its operands, the root last.
    pub fn topological_order(&self, order: &mut Vec<NodeId>) {
        order.clear();
        let mut seen: SmallVec<[u64; 16]> = SmallVec::from_elem(0, self.nodes.len().div_ceil(64));
        let mut first_visit = |node: NodeId| {
            let word = &mut seen[node.index() / 64];
            let bit = 1 << (node.0 % 64);
            std::mem::replace(word, *word | bit) & bit == 0
        };
        let mut path: SmallVec<[(NodeId, u32); 64]> = SmallVec::new();
        first_visit(self.root.node());
        path.push((self.root.node(), 0));
        while let Some((node, next)) = path.last_mut() {
            let Some(operand) = self.operands(*node).get(*next as usize) else {
                order.push(*node);
                path.pop();
                continue;
            };
            *next += 1;
            if first_visit(operand.node()) {
                path.push((operand.node(), 0));
            }
        }
    }

    /// Whether `node` may depend on `ancestor`. After `budget` steps the answer is yes.
    pub fn may_depend_on(&self, node: NodeId, ancestor: NodeId, budget: usize) -> bool {
        let mut found: SmallVec<[NodeId; 32]> = SmallVec::from_slice(&[node]);
        let mut next = 0;
        while let Some(&current) = found.get(next) {
            next += 1;
            if current == ancestor || found.len() + self[current].operand_count() > budget {
                return true;
            }
            for operand in self.operands(current).iter().map(|value| value.node()) {
                if (operand == ancestor || !self[operand].op.is_leaf()) && !found.contains(&operand) {
                    found.push(operand);
                }
            }
        }
        false
    }
}
