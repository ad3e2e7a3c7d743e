//! Decides on which bundles of edges a value should be in a register, so that loads and stores run least often.
//!
//! Each bundle is a node with a bias from the blocks that use the value, linked to its neighbours through the blocks
//! that merely carry it. Nodes follow the weighted vote of their bias and neighbours until none changes. The network
//! grows outward from the nodes that want the register, so distant parts of a long range cost next to nothing.

use limpid_ir::analysis::CountingSort;

/// What a block wants of the value at its entry or exit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BorderConstraint {
    PrefReg,
    PrefSpill,
    /// The register is taken there.
    MustSpill,
}

/// A block that the value passes through unused.
#[derive(Clone, Copy)]
pub struct LiveThroughBlock {
    /// The nodes at its entry and exit.
    pub nodes: [u32; 2],
    pub frequency: f32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The bias, plus each linked neighbour's state times the link's frequency.
    vote: f32,
    /// 1 for the register, -1 for the stack, 0 undecided.
    state: i8,
    forbidden: bool,
    grown: bool,
    queued: bool,
    /// Its run of [`SpillPlacement::links`], which has room for one from each of its live-through blocks.
    first_link: u32,
    link_count: u32,
}

impl Node {
    /// The state that its vote calls for.
    #[inline(always)]
    fn choice(&self) -> i8 {
        if self.forbidden { -1 } else { i8::from(self.vote > THRESHOLD) - i8::from(self.vote < -THRESHOLD) }
    }
}

/// A live-through block in which the register is free, as one of its nodes sees it.
#[derive(Clone, Copy, Default)]
struct Link {
    other: u32,
    frequency: f32,
}

/// Votes closer to zero than this decide nothing, which damps oscillation.
const THRESHOLD: f32 = 1.0 / 8192.0;

#[derive(Default)]
pub struct SpillPlacement {
    pub live_through: Vec<LiveThroughBlock>,
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// For each node, its live-through blocks.
    adjacent: Vec<u32>,
    first_adjacent: Vec<u32>,
    /// The live-through blocks of the network so far, each with whether the register is taken somewhere in it.
    seen: Vec<(LiveThroughBlock, bool)>,
    queue: Vec<u32>,
    frontier: Vec<u32>,
}

impl SpillPlacement {
    /// Indexes `live_through`, for any number of solutions.
    pub fn prepare(&mut self, node_count: usize) {
        let ends = |[entry, exit]: [u32; 2]| [entry, exit].into_iter().take(1 + usize::from(entry != exit));
        let keys = self.live_through.iter().flat_map(|it| ends(it.nodes));
        let mut sort = CountingSort::for_keys(&mut self.first_adjacent, &mut self.adjacent, node_count, keys);
        for (index, it) in (0..).zip(&self.live_through) {
            for node in ends(it.nodes) {
                sort.push(node, index);
            }
        }
        self.links.resize(self.adjacent.len(), Link::default());
    }

    /// Forgets the last solution.
    pub fn begin(&mut self) {
        self.nodes.clear();
        let firsts = &self.first_adjacent[..self.first_adjacent.len() - 1];
        self.nodes.extend(firsts.iter().map(|&first_link| Node { first_link, ..Node::default() }));
        self.seen.clear();
        self.queue.clear();
        self.frontier.clear();
    }

    #[inline(always)]
    pub fn add_constraint(&mut self, node: u32, constraint: BorderConstraint, frequency: f32) {
        self.nodes[node as usize].forbidden |= constraint == BorderConstraint::MustSpill;
        add_vote(
            &mut self.nodes,
            &mut self.queue,
            node,
            if constraint == BorderConstraint::PrefReg { frequency } else { -frequency },
        );
    }

    /// `interference` says, of a live-through block in which the register is not free throughout, what its two ends
    /// want and how much. Returns a measure of the work done.
    #[inline]
    pub fn solve(&mut self, mut interference: impl FnMut(usize) -> Option<([BorderConstraint; 2], f32)>) -> usize {
        let mut steps = self.nodes.len() / 8;
        loop {
            steps += self.settle();
            if self.frontier.is_empty() {
                return steps + self.seen.len();
            }
            while let Some(node) = self.frontier.pop() {
                let state = &mut self.nodes[node as usize];
                if state.state <= 0 || std::mem::replace(&mut state.grown, true) {
                    continue;
                }
                for at in self.first_adjacent[node as usize]..self.first_adjacent[node as usize + 1] {
                    let index = self.adjacent[at as usize] as usize;
                    let through = self.live_through[index];
                    let other = through.nodes[0] ^ through.nodes[1] ^ node;
                    if other == node || !self.nodes[other as usize].grown {
                        self.add_through_block(through, interference(index));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_through_block(&mut self, through: LiveThroughBlock, interference: Option<([BorderConstraint; 2], f32)>) {
        let LiveThroughBlock { nodes: [entry, exit], frequency } = through;
        self.seen.push((through, interference.is_some()));
        if let Some((constraints, strength)) = interference {
            self.add_constraint(entry, constraints[0], frequency * strength);
            self.add_constraint(exit, constraints[1], frequency * strength);
        } else if entry != exit {
            self.link(entry, exit, frequency);
            self.link(exit, entry, frequency);
        }
    }

    #[inline(always)]
    fn link(&mut self, from: u32, other: u32, frequency: f32) {
        let node = &mut self.nodes[from as usize];
        self.links[(node.first_link + node.link_count) as usize] = Link { other, frequency };
        node.link_count += 1;
        let amount = frequency * f32::from(node.state);
        add_vote(&mut self.nodes, &mut self.queue, other, amount);
    }

    fn settle(&mut self) -> usize {
        let nodes = &mut self.nodes[..];
        let links = &self.links[..];
        let mut steps = 0;
        let limit = 16 * (nodes.len() + self.seen.len());
        while let Some(index) = self.queue.pop() {
            let node = &mut nodes[index as usize];
            node.queued = false;
            // Rounding could keep the network moving for ever; past the limit, states only fall.
            let state = if steps > limit && !node.forbidden { node.state } else { node.choice() };
            let change = f32::from(state - std::mem::replace(&mut node.state, state));
            steps += 1;
            if change == 0.0 {
                continue;
            }
            if state > 0 && !node.grown {
                self.frontier.push(index);
            }
            steps += node.link_count as usize;
            for link in &links[node.first_link as usize..][..node.link_count as usize] {
                add_vote(nodes, &mut self.queue, link.other, link.frequency * change);
            }
        }
        steps
    }

    #[inline]
    pub fn in_register(&self, node: u32) -> bool {
        self.nodes[node as usize].state > 0
    }

    /// The nodes that are in the register.
    pub fn chosen(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.nodes).filter(|(_, node)| node.state > 0).map(|(index, _)| index)
    }

    /// How often the solution enters or leaves the register in live-through blocks.
    pub fn through_cost(&self) -> f32 {
        let cost = |&(LiveThroughBlock { nodes: [entry, exit], frequency }, is_blocked): &(LiveThroughBlock, bool)| {
            let enters = self.in_register(entry);
            let leaves = self.in_register(exit);
            frequency * f32::from(u8::from(enters != leaves) + 2 * u8::from(enters & leaves & is_blocked))
        };
        self.seen.iter().map(cost).sum()
    }
}

/// Queues the node if this changes its mind.
#[inline(always)]
fn add_vote(nodes: &mut [Node], queue: &mut Vec<u32>, index: u32, amount: f32) {
    let node = &mut nodes[index as usize];
    node.vote += amount;
    if !node.queued & (node.choice() != node.state) {
        node.queued = true;
        queue.push(index);
    }
}
