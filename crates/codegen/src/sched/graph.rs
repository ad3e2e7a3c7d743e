//! A region's dependence graph. Nodes are numbered in source order, and every edge goes from a lower to a higher one.
//!
//! Most instructions of some machines write flags that nobody reads. Those keep out of each live range of the flags,
//! but have no order among themselves.

use std::ops::{Index, IndexMut, Range};

use limpid_observe::Counter;
use limpid_observe::events::schedule::{Dependence, Phase, Side};

use super::alias::Access;
use super::model::{Cost, CpuModel};
use super::region::Region;
use super::strategy::Policy;
use crate::mc::{InstrFlags, PhysReg, RegSet};
use crate::mir::{MInst, MachineFunction, Reg};
use crate::passes::Context;

pub(super) type NodeId = u16;
pub(super) const NO_NODE: NodeId = NodeId::MAX;
const NO_READER: u32 = u32::MAX;
/// An access is compared with at most this many before it; then one access is ordered after them all.
const MAX_OPEN_ACCESSES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub latency: u8,
    pub kind: Dependence,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub inst: MInst,
    pub latency: u8,
    /// Its operation, its load and its store. What it lacks takes no cycles.
    pub costs: [Cost; 3],
    /// The longest paths, in cycles, from the region's top and to its bottom.
    pub depth: u16,
    pub height: u16,
    /// In [`Graph::edges`].
    pub predecessors: Range<u32>,
    pub successor_count: u16,
    /// In [`Graph::operands`]: the values that it reads, each once, and then those that it defines.
    pub reads: Range<u32>,
    pub defines: u32,
    /// For the top and the bottom: above zero if it should be picked there soon, for the sake of a physical register.
    pub bias: [i8; 2],
    /// The node that should be right next to it.
    pub partner: NodeId,
    /// For the top and the bottom: how many nodes should be picked there before it.
    pub weak: [u16; 2],
}

/// A virtual register that the region names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub reg: Reg,
    pub definition: NodeId,
    pub readers: u16,
    last_reader: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Sorted by `to`.
    pub edges: Vec<Edge>,
    /// Wishes that `from` come before `to`, which the strategy may overrule.
    pub weak_edges: Vec<(NodeId, NodeId)>,
    pub values: Vec<Value>,
    /// Indices into `values`.
    pub operands: Vec<u32>,
    pub accesses: Vec<(NodeId, Access)>,
    /// The node whose flags the branch below the region tests, if it can come last.
    pub fused: NodeId,
    pub critical_path: u16,
    /// By virtual register: its index in `values`, if that entry names it.
    value_of: Vec<u32>,
    /// Linked lists of the nodes that read a register.
    readers: Vec<(NodeId, u32)>,
    /// By physical register, for those in `touched`: its last writer, and its readers since.
    physical: Vec<(NodeId, u32)>,
    touched: RegSet,
    flags: Flags,
    /// Accesses from this index on are compared one by one; the one before is ordered after all earlier ones.
    first_open_access: usize,
}

#[derive(Default)]
struct Flags {
    /// The last node to write them, whether or not anything reads that.
    writer: Option<NodeId>,
    /// The writers that nothing has read, since the last live range.
    dead_writers: Vec<NodeId>,
    /// The readers of the last live range.
    readers: Vec<NodeId>,
    is_being_read: bool,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[usize::from(node)]
    }
}

impl IndexMut<NodeId> for Graph {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[usize::from(node)]
    }
}

impl Graph {
    pub fn start_function(&mut self, function: &MachineFunction) {
        self.value_of.resize(self.value_of.len().max(function.reg_count()), 0);
        self.physical.resize(PhysReg::LIMIT, (NO_NODE, NO_READER));
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    #[inline]
    pub fn predecessors(&self, node: NodeId) -> &[Edge] {
        let range = &self[node].predecessors;
        &self.edges[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn reads(&self, node: NodeId) -> &[u32] {
        let range = &self[node].reads;
        &self.operands[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn defines(&self, node: NodeId) -> &[u32] {
        &self.operands[self[node].reads.end as usize..self[node].defines as usize]
    }

    /// The value that a virtual register is, if the region names it.
    #[inline]
    pub fn value(&self, reg: Reg) -> Option<&Value> {
        self.values.get(self.value_of[reg.index()] as usize).filter(|value| value.reg == reg)
    }

    pub fn readers_of(&self, value: &Value) -> impl Iterator<Item = NodeId> {
        let link = |index: u32| self.readers.get(index as usize);
        std::iter::successors(link(value.last_reader), move |&&(_, next)| link(next)).map(|&(node, _)| node)
    }

    pub fn build(&mut self, cx: &mut Context, region: &Region, policy: Policy) {
        self.clear();
        let function = &*cx.function;
        for (id, &inst) in (0..).zip(&region.insts) {
            self.nodes.push(new_node(function, inst, policy.model));
            let first_edge = self.edges.len() as u32;
            self.add_registers(function, id, inst);
            if function[inst].is(InstrFlags::READS_FLAGS | InstrFlags::WRITES_FLAGS) {
                self.add_flags(function[inst].flags, id, region.leaves_flags_live(id));
            }
            if function[inst].is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE | InstrFlags::SIDE_EFFECTS)
                && let Some(access) = Access::of(function, cx.scope.module, inst)
                && self.add_access(id, access)
            {
                cx.observer.count(Counter::NumMemoryChainsCapped);
            }
            self[id].predecessors = first_edge..self.edges.len() as u32;
            if policy.phase == Phase::PreRa {
                self[id].bias = physical_bias(function, inst);
            }
        }
        self.measure_paths();
    }

    /// Sets each node's `weak` as it is before any pick.
    pub fn count_weak_edges(&mut self) {
        let (nodes, edges) =
            (&mut self.nodes, self.weak_edges.iter().map(|&(from, to)| (usize::from(from), usize::from(to))));
        edges.clone().for_each(|(from, to)| (nodes[from].weak, nodes[to].weak) = ([0; 2], [0; 2]));
        for (from, to) in edges {
            nodes[to].weak[Side::Top as usize] += 1;
            nodes[from].weak[Side::Bottom as usize] += 1;
        }
    }

    fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.weak_edges.clear();
        self.values.clear();
        self.operands.clear();
        self.accesses.clear();
        self.readers.clear();
        self.flags.dead_writers.clear();
        self.flags.readers.clear();
        (self.flags.writer, self.flags.is_being_read) = (None, false);
        (self.touched, self.first_open_access, self.fused) = (RegSet::EMPTY, 0, NO_NODE);
    }

    #[inline]
    fn add_edge(&mut self, from: NodeId, to: NodeId, kind: Dependence) {
        if from == NO_NODE || from == to {
            return;
        }
        let source = &mut self.nodes[usize::from(from)];
        source.successor_count += 1;
        let latency = if matches!(kind, Dependence::Data | Dependence::Flags) { source.latency } else { 0 };
        self.edges.push(Edge { from, to, latency, kind });
    }

    #[inline]
    fn intern(&mut self, reg: Reg) -> u32 {
        if self.value(reg).is_none() {
            self.value_of[reg.index()] = self.values.len() as u32;
            self.values.push(Value { reg, definition: NO_NODE, readers: 0, last_reader: NO_READER });
        }
        self.value_of[reg.index()]
    }

    fn add_registers(&mut self, function: &MachineFunction, id: NodeId, inst: MInst) {
        let (desc, first) = (function.desc(inst), self.operands.len() as u32);
        let (mut read, mut written) = (desc.implicit_uses, desc.implicit_defs);
        for operand in function.operands(inst) {
            operand.for_each_use(|reg| match reg.as_physical() {
                Some(register) => read.insert(register),
                None => self.read_virtual(id, reg),
            });
        }
        self[id].reads = first..self.operands.len() as u32;
        for operand in function.operands(inst) {
            match operand.def() {
                Some(reg) if reg.is_virtual() => {
                    let value = self.intern(reg);
                    self.values[value as usize].definition = id;
                    self.operands.push(value);
                }
                Some(reg) => written.insert(reg.as_physical().expect("it is not virtual")),
                None => written |= operand.clobbered(),
            }
        }
        self[id].defines = self.operands.len() as u32;
        let flags = function.flags_register();
        if !(read | written).without(flags).is_empty() {
            self.add_physical(id, read.without(flags), written.without(flags));
        }
    }

    #[inline]
    fn read_virtual(&mut self, id: NodeId, reg: Reg) {
        let index = self.intern(reg);
        let value = &mut self.values[index as usize];
        if self.readers.get(value.last_reader as usize).is_some_and(|&(reader, _)| reader == id) {
            return;
        }
        self.readers.push((id, std::mem::replace(&mut value.last_reader, self.readers.len() as u32)));
        value.readers += 1;
        let definition = value.definition;
        self.operands.push(index);
        self.add_edge(definition, id, Dependence::Data);
    }

    fn add_physical(&mut self, id: NodeId, read: RegSet, written: RegSet) {
        for register in ((read | written) - self.touched).iter() {
            self.physical[register.index()] = (NO_NODE, NO_READER);
        }
        self.touched |= read | written;
        for register in read.iter() {
            let (writer, last_reader) = &mut self.physical[register.index()];
            self.readers.push((id, std::mem::replace(last_reader, self.readers.len() as u32)));
            let writer = *writer;
            self.add_edge(writer, id, Dependence::Data);
        }
        for register in written.iter() {
            let (writer, mut link) = std::mem::replace(&mut self.physical[register.index()], (id, NO_READER));
            self.add_edge(writer, id, Dependence::Output);
            while let Some(&(reader, next)) = self.readers.get(link as usize) {
                self.add_edge(reader, id, Dependence::Anti);
                link = next;
            }
        }
    }

    /// `stays_live` says that the flags are read after the node, in the region or below it.
    fn add_flags(&mut self, effects: InstrFlags, id: NodeId, stays_live: bool) {
        let mut flags = std::mem::take(&mut self.flags);
        if effects.contains(InstrFlags::READS_FLAGS) {
            if !std::mem::replace(&mut flags.is_being_read, true) {
                flags.readers.clear();
            }
            self.add_edge(flags.writer.unwrap_or(NO_NODE), id, Dependence::Flags);
            flags.readers.push(id);
        }
        if effects.contains(InstrFlags::WRITES_FLAGS) {
            flags.readers.iter().for_each(|&reader| self.add_edge(reader, id, Dependence::Anti));
            if stays_live {
                flags.dead_writers.drain(..).for_each(|writer| self.add_edge(writer, id, Dependence::Output));
            } else {
                flags.dead_writers.push(id);
            }
            (flags.writer, flags.is_being_read) = (Some(id), false);
        }
        self.flags = flags;
    }

    /// Returns whether the cap cost the access its freedom.
    fn add_access(&mut self, id: NodeId, access: Access) -> bool {
        let open = self.first_open_access..self.accesses.len();
        let is_capped = open.len() == MAX_OPEN_ACCESSES;
        if let Some(barrier) = open.start.checked_sub(1) {
            self.add_edge(self.accesses[barrier].0, id, Dependence::Memory);
        }
        for index in open {
            let (earlier, other) = &self.accesses[index];
            if is_capped || access.conflicts_with(other) {
                self.add_edge(*earlier, id, Dependence::Memory);
            }
        }
        self.accesses.push((id, access));
        if is_capped || access.is_ordered {
            self.first_open_access = self.accesses.len();
        }
        is_capped
    }

    fn measure_paths(&mut self) {
        let nodes = self.nodes.as_mut_slice();
        for edge in &self.edges {
            let depth = nodes[usize::from(edge.from)].depth + u16::from(edge.latency);
            let node = &mut nodes[usize::from(edge.to)];
            node.depth = node.depth.max(depth);
        }
        for edge in self.edges.iter().rev() {
            let height = nodes[usize::from(edge.to)].height + u16::from(edge.latency);
            let node = &mut nodes[usize::from(edge.from)];
            node.height = node.height.max(height);
        }
        self.critical_path = nodes.iter().map(|node| node.depth + node.height).max().unwrap_or(0);
    }
}

fn new_node(function: &MachineFunction, inst: MInst, model: &CpuModel) -> Node {
    let costs = model.costs(function, inst);
    let latency = costs[0].latency + costs[1].latency;
    Node {
        inst,
        latency,
        costs,
        depth: 0,
        height: latency.into(),
        predecessors: 0..0,
        successor_count: 0,
        reads: 0..0,
        defines: 0,
        bias: [0; 2],
        partner: NO_NODE,
        weak: [0; 2],
    }
}

/// A copy from a physical register belongs right after what wrote that, and a copy or constant that goes to
/// one right before what reads it.
fn physical_bias(function: &MachineFunction, inst: MInst) -> [i8; 2] {
    match function.as_copy(inst) {
        Some((to, _)) if !to.is_virtual() => [-1, 1],
        Some((_, from)) if !from.is_virtual() => [1, -1],
        None if function[inst].is(InstrFlags::REMATERIALIZABLE) && !function.reg_at(inst, 0).is_virtual() => [-1, 1],
        _ => [0; 2],
    }
}
