//! The dominator tree. It is numbered in preorder, so a dominance query takes constant time.
//!
//! In a reducible graph, a node's immediate dominator is the common dominator of its forward predecessors, so one pass
//! in reverse postorder finds them all. An irreducible graph, or one on which that pass is slow, goes to
//! [`LengauerTarjan`].

use super::lengauer_tarjan::LengauerTarjan;
use super::{Cfg, NONE, reset, some};

/// The steps up the tree that the one pass may take, for each edge.
const STEPS_PER_EDGE: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Node {
    idom: u32,
    /// Its subtree is `preorder[first..][..size]`.
    first: u32,
    size: u32,
    depth: u32,
}

const UNREACHABLE: Node = Node { idom: NONE, first: NONE, size: 1, depth: 0 };

/// The dominator tree of a [`Cfg`]'s reachable nodes.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<u32>,
    retreating_edges: Vec<(u32, u32)>,
    general: LengauerTarjan,
}

impl Dominators {
    /// Rebuilds the tree for `cfg`.
    pub fn compute(&mut self, cfg: &Cfg) {
        self.clear(cfg);
        if self.intersect_forward_edges(cfg) {
            self.number(cfg);
            // An edge to a node's own dominator changes nothing.
            if self.retreating_edges.iter().all(|&(from, to)| self.dominates(to, from)) {
                return;
            }
        }
        self.compute_in_general(cfg);
    }

    fn clear(&mut self, cfg: &Cfg) {
        self.nodes.clear();
        self.nodes.resize(cfg.len(), UNREACHABLE);
    }

    #[cold]
    fn compute_in_general(&mut self, cfg: &Cfg) {
        self.clear(cfg);
        for (node, idom) in self.general.immediate_dominators(cfg) {
            self.nodes[node as usize].idom = idom;
        }
        self.number(cfg);
    }

    /// Finds the dominators of the graph without its retreating edges. Returns false if it gave up.
    fn intersect_forward_edges(&mut self, cfg: &Cfg) -> bool {
        self.retreating_edges.clear();
        let nodes = &mut self.nodes[..];
        let mut steps_left = STEPS_PER_EDGE * cfg.edge_count();
        for (index, &node) in (0..).zip(cfg.reverse_postorder()).skip(1) {
            let mut common = NONE;
            for &predecessor in cfg.predecessors(node) {
                match cfg.rpo_index(predecessor) {
                    None => continue,
                    Some(theirs) if theirs >= index => {
                        self.retreating_edges.push((predecessor, node));
                        continue;
                    }
                    Some(_) if common == NONE => common = predecessor,
                    Some(_) => {}
                }
                // Meanwhile `first` marks the nodes that are known to lie under `common`.
                let mut other = predecessor;
                while other != common && nodes[other as usize].first != node {
                    let Some(left) = steps_left.checked_sub(1) else { return false };
                    steps_left = left;
                    let is_deeper = nodes[other as usize].depth > nodes[common as usize].depth;
                    let climber = if is_deeper { &mut other } else { &mut common };
                    nodes[*climber as usize].first = node;
                    *climber = nodes[*climber as usize].idom;
                }
            }
            nodes[node as usize].idom = common;
            nodes[node as usize].depth = nodes[common as usize].depth + 1;
        }
        true
    }

    /// Lays the tree out in preorder, with each node's children in reverse postorder.
    fn number(&mut self, cfg: &Cfg) {
        let (nodes, order) = (&mut self.nodes[..], cfg.reverse_postorder());
        reset(&mut self.preorder, order.len(), 0);
        let Some((_, below_entry)) = order.split_first() else { return };
        for &node in below_entry.iter().rev() {
            let Node { idom, size, .. } = nodes[node as usize];
            nodes[idom as usize].size += size;
            // For now, the distance from the end of its dominator's subtree.
            nodes[node as usize].first = nodes[idom as usize].size - 1;
        }
        nodes[0].first = 0;
        for &node in below_entry {
            let above = nodes[nodes[node as usize].idom as usize];
            let own = &mut nodes[node as usize];
            own.first = above.first + above.size - own.first;
            own.depth = above.depth + 1;
            self.preorder[own.first as usize] = node;
        }
    }

    /// The immediate dominator. The entry and unreachable nodes have none.
    #[inline]
    pub fn idom(&self, node: u32) -> Option<u32> {
        some(self.nodes[node as usize].idom)
    }

    /// Whether every path from the entry to `b` passes `a`. A node dominates itself, and every unreachable node.
    #[inline]
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let (Node { first, size, .. }, place) = (self.nodes[a as usize], self.nodes[b as usize].first);
        place == NONE || (first <= place && place - first < size)
    }

    /// The nodes that a reachable node immediately dominates, in reverse postorder.
    #[inline]
    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> + Clone {
        let Node { first, size, .. } = self.nodes[node as usize];
        let at = move |place: u32| (place < first + size).then(|| self.preorder[place as usize]);
        std::iter::successors(at(first + 1), move |&child| {
            let child = self.nodes[child as usize];
            at(child.first + child.size)
        })
    }

    /// The reachable nodes, each directly followed by all that it dominates.
    #[inline]
    pub fn preorder(&self) -> &[u32] {
        &self.preorder
    }

    /// The number of strict dominators of a reachable node.
    #[inline]
    pub fn depth(&self, node: u32) -> u32 {
        self.nodes[node as usize].depth
    }

    /// The nearest node that dominates both reachable nodes. Takes time in proportion to its distance from `a`.
    pub fn common_dominator(&self, mut a: u32, b: u32) -> u32 {
        while !self.dominates(a, b) {
            a = self.idom(a).unwrap_or(0);
        }
        a
    }
}
