//! The control-flow graph: successors, predecessors and the reverse postorder.
//!
//! Edges keep their repeats, and edges from unreachable nodes count as predecessors.

use super::{Lists, NONE, reset, some};

/// A directed graph over the nodes `0..len`, entered at node 0.
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    successors: Lists,
    predecessors: Lists,
    reverse_postorder: Vec<u32>,
    rpo_index: Vec<u32>,
    has_cycles: bool,
    /// By node: whether a retreating edge leads to it.
    starts_cycle: Vec<bool>,
    /// Each node on the search's path, and where it is in the list of all successors.
    stack: Vec<(u32, u32)>,
}

impl Cfg {
    /// Rebuilds the graph. `successors(node, out)` appends the node's successors, each below `len`, to `out`.
    pub fn compute(&mut self, len: usize, mut successors: impl FnMut(u32, &mut Vec<u32>)) {
        self.successors.starts.clear();
        self.successors.items.clear();
        self.successors.starts.push(0);
        for node in 0..len as u32 {
            successors(node, &mut self.successors.items);
            self.successors.starts.push(self.successors.items.len() as u32);
        }
        self.derive_predecessors_and_order(len);
    }

    fn derive_predecessors_and_order(&mut self, len: usize) {
        self.predecessors.invert(&self.successors);
        reset(&mut self.rpo_index, len, NONE);
        self.reverse_postorder.clear();
        self.has_cycles = false;
        self.starts_cycle.clear();
        self.starts_cycle.resize(len, false);
        if len > 0 {
            self.search();
        }
        self.reverse_postorder.reverse();
        for (index, &node) in self.reverse_postorder.iter().enumerate() {
            self.rpo_index[node as usize] = index as u32;
        }
    }

    /// Lists the nodes in postorder. Meanwhile `rpo_index` only tells how far each has come.
    fn search(&mut self) {
        const ON_PATH: u32 = 0;
        const FINISHED: u32 = 1;
        let (starts, targets) = (&self.successors.starts[..], &self.successors.items[..]);
        let states = &mut self.rpo_index[..];
        let (mut node, mut edge) = (0, 0);
        states[0] = ON_PATH;
        loop {
            if edge == starts[node as usize + 1] {
                states[node as usize] = FINISHED;
                self.reverse_postorder.push(node);
                let Some(above) = self.stack.pop() else { return };
                (node, edge) = above;
                continue;
            }
            let next = targets[edge as usize];
            edge += 1;
            let state = &mut states[next as usize];
            self.has_cycles |= *state == ON_PATH;
            self.starts_cycle[next as usize] |= *state == ON_PATH;
            if *state == NONE {
                *state = ON_PATH;
                self.stack.push((node, edge));
                node = next;
                edge = starts[next as usize];
            }
        }
    }

    /// Whether some reachable node leads back to itself.
    #[inline]
    pub fn has_cycles(&self) -> bool {
        self.has_cycles
    }

    /// Whether a retreating edge leads to `node`.
    #[inline]
    pub fn starts_cycle(&self, node: u32) -> bool {
        self.starts_cycle[node as usize]
    }

    /// The number of nodes, reachable or not.
    #[inline]
    pub fn len(&self) -> usize {
        self.rpo_index.len()
    }

    /// The number of edges, reachable or not.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.successors.items.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.rpo_index.is_empty()
    }

    /// The target of each edge that leaves `node`, in the order given.
    #[inline]
    pub fn successors(&self, node: u32) -> &[u32] {
        self.successors.get(node)
    }

    /// The source of each edge that enters `node`, in ascending order.
    #[inline]
    pub fn predecessors(&self, node: u32) -> &[u32] {
        self.predecessors.get(node)
    }

    /// The reachable nodes, each before its successors except along retreating edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[u32] {
        &self.reverse_postorder
    }

    /// The node's place in [`Self::reverse_postorder`], if it is reachable.
    #[inline]
    pub fn rpo_index(&self, node: u32) -> Option<u32> {
        some(self.rpo_index[node as usize])
    }

    /// Whether a path leads from the entry to `node`.
    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.rpo_index[node as usize] != NONE
    }

    /// Whether the edge leaves a node of several successors for a node of several predecessors.
    #[inline]
    pub fn is_critical_edge(&self, from: u32, to: u32) -> bool {
        self.successors(from).len() > 1 && self.predecessors(to).len() > 1
    }
}
