//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression.
//!
//! The tree is numbered in preorder, so a dominance query takes constant time.

use super::{Cfg, Lists, NONE, reset, some};

/// The dominator tree of a [`Cfg`]'s reachable nodes.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    idom: Vec<u32>,
    children: Lists,
    preorder: Vec<u32>,
    /// A node's subtree is `preorder[first[node]..][..size[node]]`.
    first: Vec<u32>,
    size: Vec<u32>,
    depth: Vec<u32>,
    search: Search,
}

impl Dominators {
    /// Rebuilds the tree for `cfg`.
    pub fn compute(&mut self, cfg: &Cfg) {
        self.search.run(cfg);
        reset(&mut self.idom, cfg.len(), NONE);
        for (&node, &idom) in cfg.preorder.iter().zip(&self.search.idom).skip(1) {
            self.idom[node as usize] = cfg.preorder[idom as usize];
        }
        let order = cfg.reverse_postorder();
        let below_entry = order.iter().skip(1).map(|&node| (self.idom[node as usize], node));
        self.children.group(cfg.len(), below_entry.clone());

        reset(&mut self.size, cfg.len(), 1);
        for (idom, node) in below_entry.rev() {
            self.size[idom as usize] += self.size[node as usize];
        }
        reset(&mut self.first, cfg.len(), NONE);
        reset(&mut self.depth, cfg.len(), 0);
        reset(&mut self.preorder, order.len(), 0);
        if let Some(entry) = self.first.first_mut() {
            *entry = 0;
        }
        for &node in order {
            let mut next = self.first[node as usize] + 1;
            for &child in self.children.get(node) {
                self.first[child as usize] = next;
                self.depth[child as usize] = self.depth[node as usize] + 1;
                self.preorder[next as usize] = child;
                next += self.size[child as usize];
            }
        }
    }

    /// The immediate dominator. The entry and unreachable nodes have none.
    #[inline]
    pub fn idom(&self, node: u32) -> Option<u32> {
        some(self.idom[node as usize])
    }

    /// Whether every path from the entry to `b` passes `a`. A node dominates itself, and every unreachable node.
    #[inline]
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let (first, place) = (self.first[a as usize], self.first[b as usize]);
        place == NONE || (first <= place && place - first < self.size[a as usize])
    }

    /// The nodes that `node` immediately dominates, in reverse postorder.
    #[inline]
    pub fn children(&self, node: u32) -> &[u32] {
        self.children.get(node)
    }

    /// The reachable nodes, each directly followed by all that it dominates.
    #[inline]
    pub fn preorder(&self) -> &[u32] {
        &self.preorder
    }

    /// The number of strict dominators of a reachable node.
    #[inline]
    pub fn depth(&self, node: u32) -> u32 {
        self.depth[node as usize]
    }

    /// The nearest node that dominates both reachable nodes. Takes time in proportion to its distance from `a`.
    pub fn common_dominator(&self, mut a: u32, b: u32) -> u32 {
        while !self.dominates(a, b) {
            a = self.idom(a).unwrap_or(0);
        }
        a
    }
}

/// The algorithm's tables. Nodes are named by their depth-first preorder index throughout.
#[derive(Clone, Debug, Default)]
struct Search {
    idom: Vec<u32>,
    semi: Vec<u32>,
    ancestor: Vec<u32>,
    /// The node of least semidominator on the compressed path to `ancestor`.
    best: Vec<u32>,
    /// Linked lists of the nodes that have a given semidominator.
    bucket: Vec<u32>,
    next_in_bucket: Vec<u32>,
    path: Vec<u32>,
}

impl Search {
    fn run(&mut self, cfg: &Cfg) {
        let len = cfg.preorder.len();
        for table in [&mut self.idom, &mut self.ancestor, &mut self.bucket, &mut self.next_in_bucket] {
            reset(table, len, NONE);
        }
        for table in [&mut self.semi, &mut self.best] {
            table.clear();
            table.extend(0..len as u32);
        }
        for node in (1..len).rev() {
            for &predecessor in cfg.predecessors(cfg.preorder[node]) {
                if let Some(predecessor) = some(cfg.preorder_index[predecessor as usize]) {
                    // One that comes earlier is not linked yet, and stands for itself.
                    let best = if predecessor as usize <= node { predecessor } else { self.evaluate(predecessor) };
                    self.semi[node] = self.semi[node].min(self.semi[best as usize]);
                }
            }
            let parent = cfg.dfs_parent[node];
            if self.semi[node] == parent {
                self.idom[node] = parent;
            } else {
                self.next_in_bucket[node] = std::mem::replace(&mut self.bucket[self.semi[node] as usize], node as u32);
            }
            self.ancestor[node] = parent;
            let mut waiting = std::mem::replace(&mut self.bucket[parent as usize], NONE);
            while waiting != NONE {
                let best = self.evaluate(waiting);
                let deferred = self.semi[best as usize] < self.semi[waiting as usize];
                self.idom[waiting as usize] = if deferred { best } else { parent };
                waiting = self.next_in_bucket[waiting as usize];
            }
        }
        for node in 1..len {
            if self.idom[node] != self.semi[node] {
                self.idom[node] = self.idom[self.idom[node] as usize];
            }
        }
    }

    /// The node of least semidominator between `node` and the root of its linked tree, the root excluded.
    fn evaluate(&mut self, node: u32) -> u32 {
        let mut at = node;
        while some(self.ancestor[at as usize]).is_some_and(|ancestor| self.ancestor[ancestor as usize] != NONE) {
            self.path.push(at);
            at = self.ancestor[at as usize];
        }
        while let Some(below) = self.path.pop() {
            let (below, above) = (below as usize, self.ancestor[below as usize] as usize);
            if self.semi[self.best[above] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.best[node as usize]
    }
}
