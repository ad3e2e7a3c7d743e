//! Decides on which bundles of edges a value should be in a register, so that loads and stores run least often.
//!
//! Each bundle is a node with a bias from the blocks that use the value, linked to its neighbours through the blocks
//! that merely carry it. Nodes follow the weighted vote of their bias and neighbours until none changes. The network
//! grows outward from the nodes that want the register, so distant parts of a long range cost nothing.

/// What a block wants of the value at its entry or exit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Register,
    Stack,
    /// The register is taken there.
    MustSpill,
}

/// A block that the value passes through unused.
#[derive(Clone, Copy)]
pub struct Passage {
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
    active: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Unseen,
    Open,
    Blocked,
}

/// Votes closer to zero than this decide nothing, which damps oscillation.
const THRESHOLD: f32 = 1.0 / 8192.0;

#[derive(Default)]
pub struct Placement {
    pub passages: Vec<Passage>,
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// For each node, its passages.
    adjacent: Vec<u32>,
    first_adjacent: Vec<u32>,
    active: Vec<u32>,
    seen: Vec<u32>,
    queue: Vec<u32>,
    frontier: Vec<u32>,
}

impl Placement {
    /// Indexes `passages`, for any number of solutions.
    pub fn prepare(&mut self, node_count: usize) {
        self.nodes.clear();
        self.nodes.resize(node_count, Node::default());
        self.links.clear();
        self.links.resize(self.passages.len(), Link::Unseen);
        self.active.clear();
        self.seen.clear();
        self.first_adjacent.clear();
        self.first_adjacent.resize(node_count + 2, 0);
        for node in self.passages.iter().flat_map(|passage| passage.nodes) {
            self.first_adjacent[node as usize + 2] += 1;
        }
        for at in 1..self.first_adjacent.len() {
            self.first_adjacent[at] += self.first_adjacent[at - 1];
        }
        self.adjacent.clear();
        self.adjacent.resize(self.passages.len() * 2, 0);
        for (index, passage) in self.passages.iter().enumerate() {
            for node in passage.nodes {
                let next = &mut self.first_adjacent[node as usize + 1];
                self.adjacent[*next as usize] = index as u32;
                *next += 1;
            }
        }
    }

    /// Forgets the last solution.
    pub fn begin(&mut self) {
        self.active.drain(..).for_each(|node| self.nodes[node as usize] = Node::default());
        self.seen.drain(..).for_each(|passage| self.links[passage as usize] = Link::Unseen);
        self.queue.clear();
        self.frontier.clear();
    }

    pub fn wish(&mut self, node: u32, wish: Wish, frequency: f32) {
        match wish {
            Wish::Register => self.add_vote(node, frequency),
            Wish::Stack => self.add_vote(node, -frequency),
            Wish::MustSpill => {
                self.nodes[node as usize].forbidden = true;
                self.add_vote(node, 0.0);
            }
        }
    }

    fn add_vote(&mut self, index: u32, amount: f32) {
        let node = &mut self.nodes[index as usize];
        node.vote += amount;
        if !std::mem::replace(&mut node.active, true) {
            self.active.push(index);
        }
        if !std::mem::replace(&mut node.queued, true) {
            self.queue.push(index);
        }
    }

    /// `obstacle` says, of a passage in which the register is not free throughout, what its two ends want and how
    /// much. Returns a measure of the work done.
    pub fn solve(&mut self, mut obstacle: impl FnMut(usize) -> Option<([Wish; 2], f32)>) -> usize {
        let mut steps = 0;
        loop {
            steps += self.settle();
            if self.frontier.is_empty() {
                return steps + self.seen.len();
            }
            while let Some(node) = self.frontier.pop() {
                if self.nodes[node as usize].state <= 0 || std::mem::replace(&mut self.nodes[node as usize].grown, true)
                {
                    continue;
                }
                for at in self.first_adjacent[node as usize]..self.first_adjacent[node as usize + 1] {
                    let index = self.adjacent[at as usize] as usize;
                    if self.links[index] == Link::Unseen {
                        self.add_passage(index, obstacle(index));
                    }
                }
            }
        }
    }

    fn add_passage(&mut self, index: usize, obstacle: Option<([Wish; 2], f32)>) {
        let Passage { nodes: [entry, exit], frequency } = self.passages[index];
        self.seen.push(index as u32);
        self.links[index] = if obstacle.is_some() { Link::Blocked } else { Link::Open };
        if let Some((wishes, strength)) = obstacle {
            self.wish(entry, wishes[0], frequency * strength);
            self.wish(exit, wishes[1], frequency * strength);
        } else if entry != exit {
            self.add_vote(entry, frequency * f32::from(self.nodes[exit as usize].state));
            self.add_vote(exit, frequency * f32::from(self.nodes[entry as usize].state));
        }
    }

    fn settle(&mut self) -> usize {
        let mut steps = 0;
        while let Some(index) = self.queue.pop() {
            steps += 1;
            let node = &mut self.nodes[index as usize];
            node.queued = false;
            let state = match node.vote {
                _ if node.forbidden => -1,
                // Rounding could keep the network moving for ever; past this point, states only fall.
                _ if steps > 16 * (self.active.len() + self.seen.len()) => node.state,
                vote if vote > THRESHOLD => 1,
                vote if vote < -THRESHOLD => -1,
                _ => 0,
            };
            let change = state - std::mem::replace(&mut node.state, state);
            if change == 0 {
                continue;
            }
            if state > 0 && !node.grown {
                self.frontier.push(index);
            }
            for at in self.first_adjacent[index as usize]..self.first_adjacent[index as usize + 1] {
                let passage = self.adjacent[at as usize] as usize;
                let Passage { nodes: [entry, exit], frequency } = self.passages[passage];
                steps += 1;
                if self.links[passage] == Link::Open && entry != exit {
                    self.add_vote(entry ^ exit ^ index, frequency * f32::from(change));
                }
            }
        }
        steps
    }

    pub fn in_register(&self, node: u32) -> bool {
        self.nodes[node as usize].state > 0
    }

    /// The nodes that are in the register.
    pub fn chosen(&self) -> impl Iterator<Item = u32> + '_ {
        self.active.iter().copied().filter(|&node| self.in_register(node))
    }

    /// How often the solution enters or leaves the register in passages.
    pub fn passage_cost(&self) -> f32 {
        let cost = |&index: &u32| {
            let Passage { nodes, frequency } = self.passages[index as usize];
            match nodes.map(|node| self.in_register(node)) {
                [true, true] if self.links[index as usize] == Link::Blocked => 2.0 * frequency,
                [true, false] | [false, true] => frequency,
                _ => 0.0,
            }
        };
        self.seen.iter().map(cost).sum()
    }
}
