//! A region's dependence graph. Nodes are numbered in source order, and every edge goes from a lower to a higher one.
//!
//! Most instructions of some machines write flags that nobody reads. Those keep out of each live range of the flags,
//! but have no order among themselves.
//!
//! Most regions are scheduled without regard to time, so latencies, costs and paths are zero until [`Graph::measure`].

use std::ops::{Index, IndexMut, Range};

use limpid_mc::{InstrFlags, PhysReg, RegSet};
use limpid_mir::{DefsUses, MInst, MachineFunction, Operand, Reg};
use limpid_observe::Counter;
use limpid_observe::events::schedule::{Dependence, Phase, Side};

use super::alias::Access;
use super::model::{Cost, CpuModel};
use super::region::Region;
use super::strategy::Policy;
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
    /// In [`Graph::operands`]: the values that it reads, each once.
    pub reads: Range<u32>,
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
    /// Preferences for `from` before `to`, which the strategy may overrule.
    pub weak_edges: Vec<(NodeId, NodeId)>,
    pub values: Vec<Value>,
    /// Indices into `values`.
    operands: Vec<u32>,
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
    is_measured: bool,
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
            let first_edge = self.edges.len() as u32;
            let first_read = self.operands.len() as u32;
            let flags = function[inst].flags;
            self.add_registers(function, id, inst);
            if flags.intersects(InstrFlags::READS_FLAGS | InstrFlags::WRITES_FLAGS) {
                self.add_flags(flags, id, region.leaves_flags_live(id));
            }
            if flags.intersects(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE | InstrFlags::SIDE_EFFECTS)
                && let Some(access) = Access::of(function, cx.scope.module, inst)
                && self.add_access(id, access)
            {
                cx.observer.count(Counter::NumMemoryChainsCapped);
            }
            self.nodes.push(Node {
                inst,
                latency: 0,
                costs: [Cost::new(0, 0, 0); 3],
                depth: 0,
                height: 0,
                predecessors: first_edge..self.edges.len() as u32,
                successor_count: 0,
                reads: first_read..self.operands.len() as u32,
                bias: if policy.phase == Phase::PreRa { physical_bias(function, inst) } else { [0; 2] },
                partner: NO_NODE,
                weak: [0; 2],
            });
        }
    }

    /// Sets each node's `weak` as it is before any pick.
    pub fn count_weak_edges(&mut self) {
        let nodes = &mut self.nodes;
        let edges = self.weak_edges.iter().map(|&(from, to)| (usize::from(from), usize::from(to)));
        edges.clone().flat_map(|(from, to)| [from, to]).for_each(|node| nodes[node].weak = [0; 2]);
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
        self.flags.writer = None;
        self.flags.is_being_read = false;
        self.touched = RegSet::EMPTY;
        self.first_open_access = 0;
        self.fused = NO_NODE;
        self.is_measured = false;
    }

    /// `to` is the node that is being built, and is not among the nodes yet.
    #[inline(always)]
    fn add_edge(&mut self, from: NodeId, to: NodeId, kind: Dependence) {
        if let Some(source) = self.nodes.get_mut(usize::from(from)) {
            source.successor_count += 1;
            self.edges.push(Edge { from, to, latency: 0, kind });
        }
    }

    #[inline(always)]
    fn intern(&mut self, reg: Reg) -> usize {
        let index = &mut self.value_of[reg.index()];
        if self.values.get(*index as usize).is_none_or(|value| value.reg != reg) {
            *index = self.values.len() as u32;
            self.values.push(Value { reg, definition: NO_NODE, readers: 0, last_reader: NO_READER });
        }
        *index as usize
    }

    #[inline]
    fn add_registers(&mut self, function: &MachineFunction, id: NodeId, inst: MInst) {
        let mut touched = function.facts(inst).implicit;
        for operand in function.operands(inst) {
            match *operand {
                Operand::Def(reg) | Operand::EarlyDef(reg) if reg.is_virtual() => {
                    let value = self.intern(reg);
                    self.values[value].definition = id;
                }
                Operand::Def(reg) | Operand::EarlyDef(reg) => touched.writes |= reg.as_set(),
                Operand::Clobbers(_) => touched.writes |= operand.clobbered() - function.registers().flags_set(),
                _ => operand.for_each_use(|reg| match reg.is_virtual() {
                    true => self.read_virtual(id, reg),
                    false => touched.reads |= reg.as_set(),
                }),
            }
        }
        if !touched.is_empty() {
            self.add_physical(id, touched);
        }
    }

    #[inline]
    fn read_virtual(&mut self, id: NodeId, reg: Reg) {
        let index = self.intern(reg);
        let value = &mut self.values[index];
        if self.readers.get(value.last_reader as usize).is_some_and(|&(reader, _)| reader == id) {
            return;
        }
        self.readers.push((id, std::mem::replace(&mut value.last_reader, self.readers.len() as u32)));
        value.readers += 1;
        let definition = value.definition;
        self.operands.push(index as u32);
        self.add_edge(definition, id, Dependence::Data);
    }

    fn add_physical(&mut self, id: NodeId, DefsUses { reads: read, writes: written }: DefsUses) {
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
        if effects.contains(InstrFlags::READS_FLAGS) {
            if !std::mem::replace(&mut self.flags.is_being_read, true) {
                self.flags.readers.clear();
            }
            self.add_edge(self.flags.writer.unwrap_or(NO_NODE), id, Dependence::Flags);
            self.flags.readers.push(id);
        }
        if effects.contains(InstrFlags::WRITES_FLAGS) {
            (0..self.flags.readers.len()).for_each(|at| self.add_edge(self.flags.readers[at], id, Dependence::Anti));
            if stays_live {
                let writers = 0..self.flags.dead_writers.len();
                writers.for_each(|at| self.add_edge(self.flags.dead_writers[at], id, Dependence::Output));
                self.flags.dead_writers.clear();
            } else {
                self.flags.dead_writers.push(id);
            }
            self.flags.writer = Some(id);
            self.flags.is_being_read = false;
        }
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

    /// Fills in the latencies, the costs and the paths.
    pub fn measure(&mut self, function: &MachineFunction, model: &CpuModel) {
        if std::mem::replace(&mut self.is_measured, true) {
            return;
        }
        let nodes = self.nodes.as_mut_slice();
        for node in nodes.iter_mut() {
            node.costs = model.costs(function, node.inst);
            node.latency = node.costs[0].latency + node.costs[1].latency;
            node.height = node.latency.into();
        }
        for edge in &mut self.edges {
            if matches!(edge.kind, Dependence::Data | Dependence::Flags) {
                edge.latency = nodes[usize::from(edge.from)].latency;
            }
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

/// A copy from a physical register belongs right after what wrote that, and a copy or constant that goes to
/// one right before what reads it.
#[inline]
fn physical_bias(function: &MachineFunction, inst: MInst) -> [i8; 2] {
    match function.as_copy(inst) {
        Some((to, _)) if !to.is_virtual() => [-1, 1],
        Some((_, from)) if !from.is_virtual() => [1, -1],
        None if function[inst].is(InstrFlags::REMATERIALIZABLE) && !function.reg_at(inst, 0).is_virtual() => [-1, 1],
        _ => [0; 2],
    }
}
