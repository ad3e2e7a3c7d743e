//! One end of a schedule: its queues, its clock and its execution units.
//!
//! The bottom counts cycles upwards from the region's end. A node is *released* once everything that it must follow
//! from this end is scheduled. It is then *available*, unless something keeps it *pending*.

use limpid_observe::events::schedule::Wait;

use super::graph::{Graph, NO_NODE, Node, NodeId};
use super::model::{CpuModel, MAX_RESOURCES, MAX_UNITS};
use super::strategy::Policy;

/// A cycle of all of a resource's units, in a measure that any number of units divides.
pub(super) const FULL_CYCLE: u32 = 12;

/// Work for each resource, in parts of [`FULL_CYCLE`].
pub(super) type Load = [u32; MAX_RESOURCES];

pub(super) fn add_load(load: &mut Load, node: &Node, model: &CpuModel) {
    for cost in node.costs.iter().filter(|cost| cost.cycles != 0) {
        let units = model.resources[usize::from(cost.resource)].units;
        load[usize::from(cost.resource)] += u32::from(cost.cycles) * FULL_CYCLE / u32::from(units);
    }
}

/// When instructions start, if they start in the order given.
#[derive(Clone, Default)]
pub(super) struct Clock {
    pub cycle: u32,
    issued: u8,
    /// The cycle from which each unit is free.
    free: [[u32; MAX_UNITS]; MAX_RESOURCES],
    pub executed: Load,
}

impl Clock {
    fn unit(&self, model: &CpuModel, resource: u8) -> (usize, u32) {
        let units = usize::from(model.resources[usize::from(resource)].units).min(MAX_UNITS);
        let free = self.free[usize::from(resource)][..units].iter().copied().enumerate();
        free.min_by_key(|&(_, cycle)| cycle).expect("a resource has a unit")
    }

    /// The last of the node's resources to have a free unit, and the cycle from which it does.
    pub fn busiest(&self, node: &Node, model: &CpuModel) -> Option<(u8, u32)> {
        let costs = node.costs.iter().filter(|cost| cost.cycles != 0);
        costs.map(|cost| (cost.resource, self.unit(model, cost.resource).1)).max_by_key(|&(_, cycle)| cycle)
    }

    /// The first cycle in which the node can start, if its operands are ready in `ready`.
    pub fn start_of(&self, node: &Node, ready: u32, model: &CpuModel) -> u32 {
        self.cycle.max(ready).max(self.busiest(node, model).map_or(0, |(_, cycle)| cycle))
    }

    pub fn advance_to(&mut self, cycle: u32) {
        if cycle > self.cycle {
            self.cycle = cycle;
            self.issued = 0;
        }
    }

    /// Starts the node in the current cycle.
    pub fn issue(&mut self, node: &Node, model: &CpuModel) {
        for cost in node.costs.iter().filter(|cost| cost.cycles != 0) {
            let (unit, free) = self.unit(model, cost.resource);
            self.free[usize::from(cost.resource)][unit] = free.max(self.cycle) + u32::from(cost.cycles);
        }
        add_load(&mut self.executed, node, model);
        self.issued += u8::from(node.costs.iter().any(|cost| cost.cycles != 0));
        if self.issued >= model.issue_width {
            self.advance_to(self.cycle + 1);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// Edges from this end whose other node is not scheduled yet.
    pub blockers: u16,
    pub ready: u32,
}

#[derive(Default)]
pub(super) struct Zone {
    /// Both in the order of release.
    pub available: Vec<NodeId>,
    pub pending: Vec<NodeId>,
    /// In the order of the picks.
    pub scheduled: Vec<NodeId>,
    pub progress: Vec<Progress>,
    pub clock: Clock,
    /// The longest path from this end through what is scheduled.
    pub scheduled_latency: u32,
    /// The node that should be picked next, to complete a cluster.
    pub partner: NodeId,
    /// The node that must be picked last.
    pub held: NodeId,
}

impl Zone {
    pub fn start(&mut self) {
        self.available.clear();
        self.pending.clear();
        self.scheduled.clear();
        self.progress.clear();
        self.scheduled_latency = 0;
        self.partner = NO_NODE;
        self.held = NO_NODE;
    }

    /// Why a released node is not available, apart from the length of the queue.
    pub fn wait(&self, graph: &Graph, node: NodeId, policy: Policy) -> Option<Wait> {
        if node == self.held {
            return Some(Wait::Fusion);
        }
        if !policy.waits_for_stalls() {
            return None;
        }
        let ready = self.progress[usize::from(node)].ready;
        if ready > self.clock.cycle {
            return Some(Wait::Operands { cycles: ready - self.clock.cycle });
        }
        let (resource, free) = self.clock.busiest(&graph[node], policy.model)?;
        let resource = policy.model.resources[usize::from(resource)].name;
        (free > self.clock.cycle).then(|| Wait::Resource { resource, cycles: free - self.clock.cycle })
    }

    #[inline(always)]
    pub fn release(&mut self, node: NodeId, policy: Policy) {
        let is_ready = self.available.len() < policy.ready_limit && node != self.held && !policy.waits_for_stalls();
        if is_ready { self.available.push(node) } else { self.pending.push(node) }
    }

    #[inline(always)]
    pub fn withdraw(&mut self, node: NodeId) {
        if self.available.pop_if(|last| *last == node).is_none() {
            self.withdraw_from_within(node);
        }
    }

    fn withdraw_from_within(&mut self, node: NodeId) {
        for queue in [&mut self.available, &mut self.pending] {
            if let Some(index) = queue.iter().rposition(|&queued| queued == node) {
                queue.remove(index);
                return;
            }
        }
    }

    /// Sorts the released nodes into the two queues, and lets time pass until one is available.
    #[inline]
    pub fn refill(&mut self, graph: &Graph, policy: Policy) {
        if !self.pending.is_empty() || policy.waits_for_stalls() {
            self.sort_queues(graph, policy);
        }
    }

    fn sort_queues(&mut self, graph: &Graph, policy: Policy) {
        if policy.waits_for_stalls() {
            self.pending.splice(..0, self.available.drain(..));
        }
        loop {
            let mut pending = std::mem::take(&mut self.pending);
            let mut soonest = None::<u32>;
            pending.retain(|&node| {
                if self.available.len() >= policy.ready_limit {
                    return true;
                }
                match self.wait(graph, node, policy) {
                    None => self.available.push(node),
                    Some(Wait::Operands { cycles } | Wait::Resource { cycles, .. }) => {
                        soonest = Some(soonest.map_or(cycles, |soonest| soonest.min(cycles)))
                    }
                    Some(_) => {}
                }
                self.available.last() != Some(&node)
            });
            self.pending = pending;
            match soonest {
                _ if !self.available.is_empty() => return,
                Some(cycles) => self.clock.advance_to(self.clock.cycle + cycles),
                None if self.held != NO_NODE => self.held = NO_NODE,
                None => unreachable!("a graph without cycles always has a released node"),
            }
        }
    }
}
