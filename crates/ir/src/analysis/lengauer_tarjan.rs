//! Immediate dominators of any graph in O(m log n), by Lengauer and Tarjan's algorithm with path compression.

use super::{Cfg, NONE, reset, some};

/// The algorithm's tables. Nodes are named by their depth-first preorder index throughout.
#[derive(Clone, Debug, Default)]
pub(super) struct LengauerTarjan {
    /// The graph's reachable nodes in depth-first preorder, and each one's index there.
    preorder: Vec<u32>,
    preorder_index: Vec<u32>,
    /// In the depth-first tree.
    parent: Vec<u32>,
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

impl LengauerTarjan {
    /// Each reachable node but the entry, with its immediate dominator.
    pub fn immediate_dominators(&mut self, cfg: &Cfg) -> impl Iterator<Item = (u32, u32)> {
        self.search(cfg);
        self.run(cfg);
        self.preorder.iter().zip(&self.idom).skip(1).map(|(&node, &idom)| (node, self.preorder[idom as usize]))
    }

    fn search(&mut self, cfg: &Cfg) {
        self.preorder.clear();
        self.parent.clear();
        reset(&mut self.preorder_index, cfg.len(), NONE);
        let mut edges = vec![(0, 0)];
        while let Some((parent, node)) = edges.pop() {
            if self.preorder_index[node as usize] == NONE {
                let index = self.preorder.len() as u32;
                self.preorder_index[node as usize] = index;
                self.preorder.push(node);
                self.parent.push(parent);
                edges.extend(cfg.successors(node).iter().map(|&next| (index, next)));
            }
        }
    }

    fn run(&mut self, cfg: &Cfg) {
        let len = self.preorder.len();
        for table in [&mut self.idom, &mut self.ancestor, &mut self.bucket, &mut self.next_in_bucket] {
            reset(table, len, NONE);
        }
        for table in [&mut self.semi, &mut self.best] {
            table.clear();
            table.extend(0..len as u32);
        }
        for node in (1..len).rev() {
            for &predecessor in cfg.predecessors(self.preorder[node]) {
                if let Some(predecessor) = some(self.preorder_index[predecessor as usize]) {
                    // One that comes earlier is not linked yet, and stands for itself.
                    let best = if predecessor as usize <= node { predecessor } else { self.evaluate(predecessor) };
                    self.semi[node] = self.semi[node].min(self.semi[best as usize]);
                }
            }
            let parent = self.parent[node];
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
