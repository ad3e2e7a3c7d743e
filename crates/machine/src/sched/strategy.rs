//! The converging strategy: which node comes next, at which end, and why.
//!
//! Each end's best candidate is found by LLVM's list of reasons, strongest first. Time is weighed only where it
//! matters: a processor that reorders instructions itself needs no help within its window.

use std::cmp::Ordering;

use limpid_observe::events::schedule::{Phase, Reason, Side};
use limpid_target::Direction;

use super::Pick;
use super::graph::{Edge, Graph, NO_NODE, NodeId};
use super::model::CpuModel;
use super::pressure::{Delta, Pressure};
use super::zone::{Clock, FULL_CYCLE, Load, Progress, Zone, add_load};

/// Returns the first reason whose two measures differ, with their order.
macro_rules! try_less {
    ($($reason:ident: $new:expr, $old:expr;)*) => {$(
        if $new != $old {
            return (Reason::$reason, $new.cmp(&$old));
        }
    )*};
}

#[derive(Clone, Copy)]
pub(super) struct Policy {
    pub phase: Phase,
    pub model: &'static CpuModel,
    pub direction: Direction,
    pub tracks_pressure: bool,
    /// Only the source order counts, since the other reasons made nothing better of this region.
    pub keeps_order: bool,
    pub ready_limit: usize,
}

impl Policy {
    /// Before allocation a stalling node stays available, so that pressure can still choose it.
    #[inline]
    pub fn waits_for_stalls(self) -> bool {
        self.phase == Phase::PostRa && self.model.is_in_order()
    }

    /// Whether cycles and resources are counted in a region.
    #[inline]
    pub fn counts_time(self, graph: &Graph) -> bool {
        self.phase == Phase::PostRa || graph.nodes.len() > self.model.window.into()
    }

    #[inline(always)]
    pub fn sides(self) -> &'static [Side] {
        match self.direction {
            Direction::TopDown => &[Side::Top],
            Direction::BottomUp => &[Side::Bottom],
            Direction::Bidirectional => &[Side::Bottom, Side::Top],
        }
    }
}

/// A node as one end sees it. For each measure, less is better.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub node: NodeId,
    pub side: Side,
    pub reason: Reason,
    bias: i8,
    pub delta: Delta,
    pub stall: u32,
    breaks_cluster: bool,
    weak: u16,
    /// The cycles that it takes of the resource that is to be spared, and of the one that is to be kept busy.
    reduces: u8,
    demands: u8,
}

/// What one end should aim at now.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CandPolicy {
    pub spare: Option<u8>,
    pub demand: Option<u8>,
    shorten_paths: bool,
}

/// Each candidate that became the best so far, with the policy that it was judged by.
pub(super) type Log = Vec<(Candidate, CandPolicy)>;

#[derive(Default)]
pub(super) struct Strategy {
    policy: Option<Policy>,
    /// Whether cycles and resources are counted in this region.
    is_timed: bool,
    pub zones: [Zone; 2],
    /// The edges sorted by `from`, and where each node's end. Only the top needs them.
    successors: Vec<Edge>,
    successor_ends: Vec<u32>,
    is_scheduled: Vec<bool>,
    remaining: Load,
    order: Vec<NodeId>,
}

impl Strategy {
    #[inline]
    pub fn policy(&self) -> Policy {
        self.policy.expect("a region has been started")
    }

    #[inline(always)]
    pub fn start(&mut self, graph: &Graph, policy: Policy) {
        self.policy = Some(policy);
        self.is_timed = policy.counts_time(graph);
        self.is_scheduled.clear();
        self.is_scheduled.resize(graph.nodes.len(), false);
        self.zones.iter_mut().for_each(Zone::start);
        if self.is_timed {
            self.remaining = Load::default();
            graph.nodes.iter().for_each(|node| add_load(&mut self.remaining, node, policy.model));
            self.zones.iter_mut().for_each(|zone| zone.clock = Clock::default());
        }
        for &side in policy.sides() {
            let zone = &mut self.zones[side as usize];
            zone.progress.extend(graph.nodes.iter().map(|node| match side {
                Side::Top => Progress { blockers: node.predecessors.len() as u16, ready: 0 },
                Side::Bottom => Progress { blockers: node.successor_count, ready: 0 },
            }));
            if side == Side::Top {
                zone.held = graph.fused
            } else {
                zone.partner = graph.fused
            }
            // The nodes nearest to this end come first, since the queue may not hold all.
            for index in graph.ids() {
                let node = if side == Side::Top { index } else { graph.ids().end - 1 - index };
                if zone.progress[usize::from(node)].blockers == 0 {
                    zone.release(node, policy);
                }
            }
        }
        if policy.direction != Direction::BottomUp {
            self.successors.clone_from(&graph.edges);
            self.successors.sort_unstable_by_key(|edge| (edge.from, edge.to));
            self.successor_ends.clear();
            self.successor_ends.extend(graph.nodes.iter().scan(0, |end, node| {
                *end += u32::from(node.successor_count);
                Some(*end)
            }));
        }
    }

    #[inline(always)]
    pub fn pick(&mut self, graph: &Graph, pressure: &Pressure, policy: Policy, mut log: Option<&mut Log>) -> Pick {
        for &side in policy.sides() {
            self.zones[side as usize].refill(graph, policy);
        }
        for &side in policy.sides() {
            if let [node] = self.zones[side as usize].available[..] {
                return Pick { node, side, reason: Reason::Only1 };
            }
        }
        let first = policy.sides()[0];
        let mut winner = self.best(graph, pressure, first, NO_NODE, log.as_deref_mut()).expect("a node is available");
        if let Some(&side) = policy.sides().get(1).filter(|_| !policy.keeps_order) {
            let other = self.best(graph, pressure, side, NO_NODE, log).expect("a node is available");
            if let (reason, Ordering::Less) = compare_across(&other, &winner) {
                winner = Candidate { reason, ..other };
            }
        }
        Pick { node: winner.node, side: winner.side, reason: winner.reason }
    }

    /// The best of one end's available nodes other than `except`.
    #[inline(always)]
    pub fn best(
        &self,
        graph: &Graph,
        pressure: &Pressure,
        side: Side,
        except: NodeId,
        mut log: Option<&mut Log>,
    ) -> Option<Candidate> {
        let cand_policy = if self.is_timed { self.cand_policy(graph, side) } else { CandPolicy::default() };
        let mut best: Option<Candidate> = None;
        for &node in self.zones[side as usize].available.iter().filter(|&&node| node != except) {
            let mut candidate = self.candidate(graph, pressure, node, side, cand_policy);
            if let Some(best) = &mut best {
                let (reason, order) = self.compare(graph, &candidate, best, cand_policy);
                if order == Ordering::Greater {
                    best.reason = best.reason.min(reason);
                    continue;
                }
                candidate.reason = reason;
            }
            if let Some(log) = &mut log {
                log.push((candidate, cand_policy));
            }
            best = Some(candidate);
        }
        best
    }

    /// Weighs the paths and the work that are left against the time that has passed.
    pub fn cand_policy(&self, graph: &Graph, side: Side) -> CandPolicy {
        let zone = &self.zones[side as usize];
        let policy = self.policy();
        let path = |&node: &NodeId| u32::from(if side == Side::Top { graph[node].height } else { graph[node].depth });
        let latency_left = zone.available.iter().chain(&zone.pending).map(path).max().unwrap_or(0);
        let exceeding = |load: &Load, cycles: u32| {
            let (resource, &work) = load.iter().enumerate().rev().max_by_key(|&(_, work)| work)?;
            (work > (cycles + 1) * FULL_CYCLE).then_some(resource as u8)
        };
        let demand = exceeding(&self.remaining, latency_left);
        let spare = exceeding(&zone.clock.executed, zone.clock.cycle.max(zone.scheduled_latency));
        let is_late = zone.clock.cycle + latency_left >= graph.critical_path.into();
        let shorten_paths =
            policy.model.is_in_order() || demand.is_none() && (is_late || policy.phase == Phase::PostRa);
        if spare == demand {
            CandPolicy { shorten_paths, ..CandPolicy::default() }
        } else {
            CandPolicy { spare, demand, shorten_paths }
        }
    }

    #[inline(always)]
    fn candidate(
        &self,
        graph: &Graph,
        pressure: &Pressure,
        id: NodeId,
        side: Side,
        cand_policy: CandPolicy,
    ) -> Candidate {
        let zone = &self.zones[side as usize];
        let node = &graph[id];
        let policy = self.policy();
        let mut candidate = Candidate {
            node: id,
            side,
            reason: Reason::FirstValid,
            bias: -node.bias[side as usize],
            delta: if policy.tracks_pressure { pressure.delta(graph, id, side) } else { Delta::default() },
            stall: 0,
            breaks_cluster: id != zone.partner,
            weak: node.weak[side as usize],
            reduces: 0,
            demands: 0,
        };
        if self.is_timed {
            // Out of order, only a unit that is not pipelined holds anything up.
            if policy.model.is_in_order() || node.costs[0].cycles > 1 {
                let ready = zone.progress[usize::from(id)].ready;
                candidate.stall = zone.clock.start_of(node, ready, policy.model) - zone.clock.cycle;
            }
            let cycles_of = |resource| {
                node.costs.iter().filter(|cost| Some(cost.resource) == resource).map(|cost| cost.cycles).sum()
            };
            candidate.reduces = cycles_of(cand_policy.spare);
            candidate.demands = cycles_of(cand_policy.demand);
        }
        candidate
    }

    /// The strongest reason that tells two nodes of one end apart, and whether `new` is better (less) by it.
    #[inline(always)]
    fn compare(&self, graph: &Graph, new: &Candidate, old: &Candidate, cand_policy: CandPolicy) -> (Reason, Ordering) {
        let side = new.side;
        let is_top = new.side == Side::Top;
        let by_order = (Reason::NodeOrder, if is_top { new.node.cmp(&old.node) } else { old.node.cmp(&new.node) });
        if self.policy().keeps_order {
            try_less! { Cluster: new.node != graph.fused || is_top, old.node != graph.fused || is_top; }
            return by_order;
        }
        try_less! {
            PhysReg: new.bias, old.bias;
            RegExcess: new.delta.excess.units, old.delta.excess.units;
            RegCritical: new.delta.critical.units, old.delta.critical.units;
            Stall: new.stall, old.stall;
            Cluster: new.breaks_cluster, old.breaks_cluster;
            Weak: new.weak, old.weak;
            RegMax: new.delta.peak.units, old.delta.peak.units;
            ResourceReduce: new.reduces, old.reduces;
            ResourceDemand: old.demands, new.demands;
        }
        if cand_policy.shorten_paths {
            let new = &graph[new.node];
            let old = &graph[old.node];
            // A path from this end costs time only once it is longer than what is scheduled there.
            let covered = self.zones[side as usize].scheduled_latency;
            let beyond = |path: u16| u32::from(path).max(covered);
            if is_top {
                try_less! {
                    TopDepthReduce: beyond(new.depth), beyond(old.depth);
                    TopPathReduce: old.height, new.height;
                }
            } else {
                try_less! {
                    BotHeightReduce: beyond(new.height), beyond(old.height);
                    BotPathReduce: old.depth, new.depth;
                }
            }
        }
        by_order
    }

    /// Takes the pick, and returns the index in the region that it gives its node.
    #[inline(always)]
    pub fn schedule(&mut self, graph: &mut Graph, pressure: &mut Pressure, policy: Policy, pick: Pick) -> usize {
        let Pick { node, side, .. } = pick;
        self.is_scheduled[usize::from(node)] = true;
        policy.sides().iter().for_each(|&side| self.zones[side as usize].withdraw(node));
        if policy.tracks_pressure {
            pressure.take(graph, node, side);
        }
        let cycle = if self.is_timed { self.spend_time(graph, node, side) } else { 0 };
        let zone = &mut self.zones[side as usize];
        let edges = match side {
            Side::Top => {
                let end = self.successor_ends[usize::from(node)] as usize;
                &self.successors[end - usize::from(graph[node].successor_count)..end]
            }
            Side::Bottom => graph.predecessors(node),
        };
        for edge in edges {
            let next = if side == Side::Top { edge.to } else { edge.from };
            let progress = &mut zone.progress[usize::from(next)];
            progress.blockers -= 1;
            progress.ready = progress.ready.max(cycle + u32::from(edge.latency));
            if progress.blockers == 0 && !self.is_scheduled[usize::from(next)] {
                zone.release(next, policy);
            }
        }
        zone.partner = graph[node].partner;
        zone.scheduled.push(node);
        for index in 0..graph.weak_edges.len() {
            let (from, to) = graph.weak_edges[index];
            if from == node {
                graph[to].weak[Side::Top as usize] -= 1;
            } else if to == node {
                graph[from].weak[Side::Bottom as usize] -= 1;
            }
        }
        if side == Side::Top { zone.scheduled.len() - 1 } else { graph.nodes.len() - zone.scheduled.len() }
    }

    /// Starts the node on one end's clock, and returns the cycle from which its edges count.
    fn spend_time(&mut self, graph: &Graph, id: NodeId, side: Side) -> u32 {
        let model = self.policy().model;
        let node = &graph[id];
        let zone = &mut self.zones[side as usize];
        let ready = zone.progress[usize::from(id)].ready;
        if model.is_in_order() {
            zone.clock.advance_to(zone.clock.start_of(node, ready, model));
        }
        let cycle = zone.clock.cycle.max(ready);
        zone.clock.issue(node, model);
        zone.scheduled_latency =
            zone.scheduled_latency.max(if side == Side::Top { node.depth } else { node.height }.into());
        let mut load = Load::default();
        add_load(&mut load, node, model);
        self.remaining.iter_mut().zip(load).for_each(|(remaining, work)| *remaining -= work);
        cycle
    }

    /// The new order. Whatever was not picked stays in source order, between the two ends.
    pub fn finish(&mut self, graph: &Graph) -> &[NodeId] {
        self.order.clone_from(&self.zones[Side::Top as usize].scheduled);
        self.order.extend(graph.ids().filter(|&node| !self.is_scheduled[usize::from(node)]));
        self.order.extend(self.zones[Side::Bottom as usize].scheduled.iter().rev());
        &self.order
    }
}

/// Compares the best of each end, by the reasons that mean the same at both.
fn compare_across(new: &Candidate, old: &Candidate) -> (Reason, Ordering) {
    try_less! {
        PhysReg: new.bias, old.bias;
        RegExcess: new.delta.excess.units, old.delta.excess.units;
        RegCritical: new.delta.critical.units, old.delta.critical.units;
        Stall: new.stall, old.stall;
        Cluster: new.breaks_cluster, old.breaks_cluster;
        RegMax: new.delta.peak.units, old.delta.peak.units;
    }
    (Reason::NoCand, Ordering::Equal)
}
