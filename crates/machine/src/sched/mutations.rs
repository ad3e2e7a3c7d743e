//! Preferences about a region's order that are no dependences: clusters, fusion, and weak edges.

use limpid_mc::{InstrFlags, SchedClass};
use limpid_mir::{MBlock, MachineFunction, Operand, Reg};
use limpid_observe::Counter;
use limpid_observe::events::schedule::Phase;

use super::Policy;
use super::graph::{Graph, NO_NODE, NodeId};
use super::region::Region;
use crate::passes::Context;

/// An access looks for its neighbour among this many that follow it.
const CLUSTER_REACH: usize = 16;
/// A value with more readers, or a successor with more phis or predecessors, gets no weak edges.
const MAX_WEAK_FAN: usize = 16;

#[derive(Default)]
pub(super) struct Mutations {
    weak_edges: Vec<(NodeId, NodeId)>,
}

impl Mutations {
    pub fn add(&mut self, cx: &mut Context, region: &Region, graph: &mut Graph, policy: Policy) {
        if !policy.model.is_in_order() {
            fuse_with_branch(cx.function, region, graph);
        }
        if cx.options.scheduler.cluster && graph.accesses.len() > 1 {
            let pairs = cluster_accesses(cx.function, graph);
            cx.observer.add(Counter::NumClustered, pairs);
        }
        if policy.phase == Phase::PreRa {
            self.weak_edges.clear();
            self.spare_tied_copies(cx.function, graph);
            self.spare_loop_copies(cx.function, region.block, graph);
            // A later and deeper reader may well depend on the node.
            if self.weak_edges.iter().any(|&(reader, node)| reader > node) {
                graph.measure(cx.function, policy.model);
                self.weak_edges.retain(|&(reader, node)| reader < node || graph[reader].depth <= graph[node].depth);
            }
            std::mem::swap(&mut graph.weak_edges, &mut self.weak_edges);
            graph.count_weak_edges();
        }
    }

    /// Asks that every other reader of `old` come before `node`, whose result wants the register of `old`.
    fn after_other_readers(&mut self, graph: &Graph, old: Reg, node: NodeId) {
        let Some(value) = graph.value(old).filter(|value| usize::from(value.readers) <= MAX_WEAK_FAN) else { return };
        self.weak_edges.extend(graph.readers_of(value).filter(|&reader| reader != node).map(|reader| (reader, node)));
    }

    fn spare_tied_copies(&mut self, function: &MachineFunction, graph: &Graph) {
        for node in graph.ids() {
            if let [_, Operand::Tied(old, _), ..] = *function.operands(graph[node].inst)
                && old.is_virtual()
                && graph.value(old).is_some_and(|value| value.readers > 1)
            {
                self.after_other_readers(graph, old, node);
            }
        }
    }

    /// A value that replaces a phi's on the next round of a loop.
    fn spare_loop_copies(&mut self, function: &MachineFunction, block: MBlock, graph: &Graph) {
        let successors = function.successors(block).take(2);
        for phi in successors.flat_map(|successor| function.phis(successor).take(MAX_WEAK_FAN)) {
            let old = function.reg_at(phi, 0);
            let inputs = &function.operands(phi)[1..];
            if graph.value(old).is_none() {
                continue;
            }
            let input = inputs.chunks_exact(2).take(MAX_WEAK_FAN).find(|pair| pair[1].block() == Some(block));
            let new = input.and_then(|pair| graph.value(pair[0].reg().filter(|reg| reg.is_virtual())?));
            if let Some(new) = new.filter(|new| new.definition != NO_NODE) {
                self.after_other_readers(graph, old, new.definition);
            }
        }
    }
}

/// Out-of-order processors decode a compare and the branch right after it as one.
fn fuse_with_branch(function: &MachineFunction, region: &Region, graph: &mut Graph) {
    let tests_flags = InstrFlags::BRANCH | InstrFlags::READS_FLAGS;
    if region.below.is_some_and(|below| function[below].flags.contains(tests_flags)) {
        let producer = graph.ids().rfind(|&node| function[graph[node].inst].is(InstrFlags::WRITES_FLAGS));
        graph.fused = producer.filter(|&node| graph[node].successor_count == 0).unwrap_or(NO_NODE);
    }
}

/// Pairs up plain loads, and plain stores, of neighbouring bytes. Returns the number of pairs.
fn cluster_accesses(function: &MachineFunction, graph: &mut Graph) -> u64 {
    let mut pairs = 0;
    for index in 0..graph.accesses.len() {
        let (first, access) = &graph.accesses[index];
        let first = *first;
        let inst = graph[first].inst;
        let size = i64::from(access.address_size);
        let is_free = |node: NodeId| graph[node].partner == NO_NODE;
        let is_plain = matches!(
            function.desc(inst).sched,
            SchedClass::Move | SchedClass::VecMove | SchedClass::Load | SchedClass::Store
        );
        if !is_plain || access.is_ordered || size == 0 || !is_free(first) {
            continue;
        }
        let neighbour = graph.accesses[index + 1..].iter().take(CLUSTER_REACH).find(|(second, other)| {
            function[graph[*second].inst].opcode == function[inst].opcode
                && access.distance_to(other).is_some_and(|distance| distance.abs() == size)
                && !other.is_ordered
                && is_free(*second)
        });
        if let Some(&(second, _)) = neighbour {
            // Whichever is picked first, at either end, draws the other.
            graph[first].partner = second;
            graph[second].partner = first;
            pairs += 1;
        }
    }
    pairs
}
