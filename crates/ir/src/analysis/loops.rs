//! Natural loops and their nesting.
//!
//! A loop is a header with the nodes that reach one of its back edges without passing it. As in LLVM, back edges to one
//! header make one loop, and an irreducible cycle makes none.

use super::{Cfg, Dominators, NONE, reset, some};

/// A loop of a [`Loops`] forest. Inner loops have lower numbers than the loops around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);

impl Loop {
    /// The loop's number, below [`Loops::len`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct LoopData {
    header: u32,
    parent: u32,
    /// While loops are found: an enclosing loop, or this one if none is known yet.
    outermost: u32,
    depth: u32,
    /// The loop's nodes, nested loops included, are `nodes[first..][..size]`.
    first: u32,
    size: u32,
    /// How much of that range has been handed out.
    filled: u32,
}

/// The natural loops of a [`Cfg`].
#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: Vec<LoopData>,
    innermost: Vec<u32>,
    nodes: Vec<u32>,
    place: Vec<u32>,
    work: Vec<u32>,
}

impl Loops {
    /// Finds the loops of `cfg`, whose dominator tree is `dominators`.
    pub fn compute(&mut self, cfg: &Cfg, dominators: &Dominators) {
        self.loops.clear();
        reset(&mut self.innermost, cfg.len(), NONE);
        for &header in cfg.reverse_postorder().iter().rev().filter(|&&node| cfg.starts_cycle(node)) {
            let is_latch = |&&from: &&u32| cfg.is_reachable(from) && dominators.dominates(header, from);
            self.work.extend(cfg.predecessors(header).iter().filter(is_latch));
            if !self.work.is_empty() {
                self.collect_body(cfg, header);
            }
        }
        self.lay_out_nodes(cfg);
    }

    /// Becomes the forest of a graph without cycles, which takes no dominators to find.
    pub fn clear(&mut self, cfg: &Cfg) {
        debug_assert!(!cfg.has_cycles());
        self.loops.clear();
        reset(&mut self.innermost, cfg.len(), NONE);
    }

    /// Walks back from the latches in `work` to `header`, stepping over inner loops.
    fn collect_body(&mut self, cfg: &Cfg, header: u32) {
        let this = self.loops.len() as u32;
        self.loops.push(LoopData { header, parent: NONE, outermost: this, depth: 1, first: 0, size: 1, filled: 0 });
        self.innermost[header as usize] = this;
        while let Some(node) = self.work.pop() {
            let (entry, size) = match some(self.innermost[node as usize]).map(|inner| self.outermost(inner)) {
                Some(found) if found == this => continue,
                Some(found) => {
                    let inner = &mut self.loops[found as usize];
                    inner.parent = this;
                    inner.outermost = this;
                    (inner.header, inner.size)
                }
                None => {
                    self.innermost[node as usize] = this;
                    (node, 1)
                }
            };
            self.loops[this as usize].size += size;
            self.work.extend(cfg.predecessors(entry).iter().filter(|&&from| cfg.is_reachable(from)));
        }
    }

    fn outermost(&mut self, mut inner: u32) -> u32 {
        loop {
            let outer = self.loops[inner as usize].outermost;
            if outer == inner {
                return inner;
            }
            let next = self.loops[outer as usize].outermost;
            self.loops[inner as usize].outermost = next;
            inner = next;
        }
    }

    fn lay_out_nodes(&mut self, cfg: &Cfg) {
        self.nodes.clear();
        reset(&mut self.place, cfg.len(), NONE);
        for &node in cfg.reverse_postorder() {
            let Some(this) = some(self.innermost[node as usize]).map(|this| this as usize) else { continue };
            if self.loops[this].header == node {
                let size = self.loops[this].size;
                if let Some(parent) = some(self.loops[this].parent) {
                    self.loops[this].first = self.loops[parent as usize].take(size);
                    self.loops[this].depth = self.loops[parent as usize].depth + 1;
                } else {
                    self.loops[this].first = self.nodes.len() as u32;
                    self.nodes.resize(self.nodes.len() + size as usize, NONE);
                }
            }
            let place = self.loops[this].take(1);
            self.nodes[place as usize] = node;
            self.place[node as usize] = place;
        }
    }

    /// The number of loops, at all depths.
    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// Whether there are no loops.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, inner ones before those around them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// The smallest loop that holds `node`.
    #[inline]
    pub fn innermost(&self, node: u32) -> Option<Loop> {
        some(self.innermost[node as usize]).map(Loop)
    }

    /// The number of loops that hold `node`.
    #[inline]
    pub fn node_depth(&self, node: u32) -> u32 {
        self.innermost(node).map_or(0, |inner| self.depth(inner))
    }

    /// Whether `node` is the header of a loop.
    #[inline]
    pub fn is_header(&self, node: u32) -> bool {
        self.innermost(node).is_some_and(|inner| self.header(inner) == node)
    }

    /// The node through which the loop is entered.
    #[inline]
    pub fn header(&self, of: Loop) -> u32 {
        self.loops[of.index()].header
    }

    /// The loop directly around this one.
    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        some(self.loops[of.index()].parent).map(Loop)
    }

    /// The loop's nesting depth: 1 for an outermost loop.
    #[inline]
    pub fn depth(&self, of: Loop) -> u32 {
        self.loops[of.index()].depth
    }

    /// The loop's nodes, those of inner loops included. The header is first, and each node follows its dominators.
    #[inline]
    pub fn nodes(&self, of: Loop) -> &[u32] {
        let data = &self.loops[of.index()];
        &self.nodes[data.first as usize..][..data.size as usize]
    }

    /// Whether `node` is in the loop or in one inside it. Takes constant time.
    #[inline]
    pub fn contains(&self, of: Loop, node: u32) -> bool {
        let data = &self.loops[of.index()];
        (data.first..data.first + data.size).contains(&self.place[node as usize])
    }

    /// The sources of the loop's back edges, with repeats.
    pub fn latches<'a>(&'a self, cfg: &'a Cfg, of: Loop) -> impl Iterator<Item = u32> + 'a {
        cfg.predecessors(self.header(of)).iter().copied().filter(move |&from| self.contains(of, from))
    }

    /// The one reachable node outside the loop that leads to its header, if there is just one. It may have other
    /// successors.
    pub fn entering_node(&self, cfg: &Cfg, of: Loop) -> Option<u32> {
        let predecessors = cfg.predecessors(self.header(of)).iter().copied();
        let mut outside = predecessors.filter(|&from| cfg.is_reachable(from) && !self.contains(of, from));
        let first = outside.next()?;
        outside.all(|other| other == first).then_some(first)
    }
}

impl LoopData {
    /// Hands out the next `size` places of the loop's range, and returns the first.
    fn take(&mut self, size: u32) -> u32 {
        self.filled += size;
        self.first + self.filled - size
    }
}
