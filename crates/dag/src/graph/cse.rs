//! Finds the existing node that equals a new one.
//!
//! The table is open-addressed and never has an entry taken out: a lookup compares with the node as it is now, so an
//! entry for a node that has since changed or gone simply matches nothing.

use super::{Dag, Node, NodeFlags, NodeId, Op, Val, Vt};

const FIRST_CAPACITY: usize = 64;

#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u32,
    /// Node 0 is the entry token, which is never looked up, so 0 means empty.
    node: u32,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    entries: Vec<Entry>,
    /// Holds the old entries while the table grows.
    spare: Vec<Entry>,
    used: usize,
}

impl Table {
    pub(super) fn clear(&mut self) {
        if self.used != 0 || self.entries.is_empty() {
            self.entries.clear();
            self.entries.extend_from_slice(&[Entry::default(); FIRST_CAPACITY]);
            self.used = 0;
        }
    }

    #[inline]
    fn fill(&mut self, slot: usize, hash: u32, node: NodeId) {
        self.entries[slot] = Entry { hash, node: node.0 };
        self.used += 1;
        if self.used * 2 > self.entries.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let capacity = self.entries.len() * 4;
        self.spare.clone_from(&self.entries);
        self.entries.clear();
        self.entries.resize(capacity, Entry::default());
        for &entry in self.spare.iter().filter(|entry| entry.node != 0) {
            let mut slot = entry.hash as usize & (capacity - 1);
            while self.entries[slot].node != 0 {
                slot = (slot + 1) & (capacity - 1);
            }
            self.entries[slot] = entry;
        }
    }
}

#[inline(always)]
fn hash(op: Op, vt: Vt, operands: &[Val], data: u64, aux: u32) -> u32 {
    let mix = |state: u64, word: u64| (state.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let head = mix(0, u64::from(op.0) << 48 ^ u64::from(vt.raw()) << 24 ^ u64::from(aux));
    let state = operands.iter().fold(mix(head, data), |state, value| mix(state, value.0.into()));
    (state >> 32) as u32
}

impl Dag {
    /// The equal node, or else the free slot for it.
    #[inline(always)]
    fn find(&self, hash: u32, op: Op, types: &[Vt], operands: &[Val], data: u64, aux: u32) -> Result<NodeId, usize> {
        let mask = self.table.entries.len() - 1;
        let mut slot = hash as usize & mask;
        loop {
            let entry = self.table.entries[slot];
            if entry.node == 0 {
                return Err(slot);
            }
            if entry.hash == hash {
                let id = NodeId(entry.node);
                let node = &self[id];
                let same_head = node.op == op && node.data == data && node.aux == aux;
                if same_head && self.types(id).iter().eq(types) && self.operands(id).iter().eq(operands) {
                    return Ok(id);
                }
            }
            slot = (slot + 1) & mask;
        }
    }

    /// The one node of this shape, made if need be, and not simplified. A node with a chain is always new.
    #[inline(always)]
    pub fn intern(&mut self, op: Op, types: &[Vt], operands: &[Val], data: u64, aux: u32, flags: NodeFlags) -> NodeId {
        let is_shared = types[types.len() - 1] != Vt::CHAIN;
        let hash = hash(op, types[0], operands, data, aux);
        match if is_shared { self.find(hash, op, types, operands, data, aux) } else { Err(0) } {
            Ok(id) => {
                let node = &mut self.nodes[id.index()];
                node.flags &= flags;
                if self.order < node.order {
                    node.order = self.order;
                    node.origin = self.origin;
                }
                self.types_seen.insert(types[0]);
                id
            }
            Err(slot) => {
                let id = self.push_node(op, types, operands, data, aux);
                if is_shared {
                    self.nodes[id.index()].flags = flags;
                    self.table.fill(slot, hash, id);
                }
                id
            }
        }
    }

    /// The node of this shape, if there is one.
    pub fn existing(&self, op: Op, types: &[Vt], operands: &[Val], data: u64) -> Option<NodeId> {
        self.find(hash(op, types[0], operands, data, 0), op, types, operands, data, 0).ok()
    }

    /// Whether an operand of a node without a chain has changed since [`Dag::find_twin`] last saw it.
    #[inline]
    pub fn is_stale(&self, id: NodeId) -> bool {
        self[id].marks & (Node::STALE | Node::HAS_CHAIN) == Node::STALE
    }

    /// If a change of operands has made `id` equal to another node, returns that one.
    pub fn find_twin(&mut self, id: NodeId) -> Option<NodeId> {
        let node = self[id];
        if !self.is_stale(id) {
            return None;
        }
        self.nodes[id.index()].marks &= !Node::STALE;
        let hash = hash(node.op, node.vt, self.operands(id), node.data, node.aux);
        match self.find(hash, node.op, self.types(id), self.operands(id), node.data, node.aux) {
            Ok(twin) if twin == id => None,
            Ok(twin) => {
                let kept = &mut self.nodes[twin.index()];
                kept.flags &= node.flags;
                kept.order = kept.order.min(node.order);
                Some(twin)
            }
            Err(slot) => {
                self.table.fill(slot, hash, id);
                None
            }
        }
    }
}
