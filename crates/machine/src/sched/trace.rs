//! Turns what the scheduler does into events. It reads the scheduler's state and changes none of it.

use limpid_mc::InstrFlags;
use limpid_mir::{Base, MInst, ObjectKind, Operand, Reg};
use limpid_observe::events::schedule as event;
use limpid_observe::events::schedule::{Phase, Reason, Side, Wait};
use limpid_target::Mode;
use rustc_hash::FxHashMap;

use super::Pick;
use super::graph::{Graph, NO_NODE, NodeId};
use super::model::CpuModel;
use super::pressure::{Pressure, SETS, Units};
use super::region::Region;
use super::strategy::{CandPolicy, Candidate, Log, Policy, Strategy};
use super::zone::Clock;
use crate::passes::Context;

/// No more values than this are named as live at a peak.
const MAX_NAMED_VALUES: usize = 256;

#[derive(Default)]
pub(super) struct Trace {
    pub log: Log,
    /// The current region's instructions as text.
    texts: Vec<String>,
    policy: Option<Policy>,
    /// The block of each of the function's regions, in the order in which they were scheduled.
    blocks: Vec<u32>,
    /// Before allocation: the region that each instruction is in.
    region_of: FxHashMap<MInst, u32>,
}

impl Trace {
    pub fn start_function(&mut self) {
        if !self.blocks.is_empty() {
            *self = Trace::default();
        }
    }

    pub fn start_region(&mut self, cx: &mut Context, region: &Region, graph: &Graph, policy: Policy) {
        let function = &*cx.function;
        let number = self.blocks.len() as u32;
        self.policy = Some(policy);
        self.blocks.push(region.block.as_u32());
        if policy.phase == Phase::PreRa {
            self.region_of.extend(region.insts.iter().map(|&inst| (inst, number)));
        }
        self.texts = cx.with_printer(|printer| region.insts.iter().map(|&inst| printer.inst(inst)).collect());
        let node = |(id, text): (NodeId, &String)| event::Node {
            text: text.clone(),
            inst: function[graph[id].inst].origin.expand().map(|origin| origin.as_u32()),
            latency: graph[id].latency.into(),
            depth: graph[id].depth.into(),
            height: graph[id].height.into(),
            predecessors: graph.predecessors(id).iter().map(|edge| (edge.from, edge.kind, edge.latency)).collect(),
        };
        let name = function[region.block].origin.map_or(&[][..], |block| cx.scope.function.block_name(block));
        let event = event::Region {
            phase: policy.phase,
            number,
            block: region.block.as_u32(),
            block_name: String::from_utf8_lossy(name).into_owned(),
            model: policy.model.names[0],
            keeps_order: policy.keeps_order,
            nodes: graph.ids().zip(&self.texts).map(node).collect(),
            end: region.below.map(|below| cx.with_printer(|printer| printer.inst(below))),
        };
        cx.observer.emit(event);
    }

    pub fn note_pick(&mut self, cx: &mut Context, graph: &Graph, strategy: &Strategy, pressure: &Pressure, pick: Pick) {
        let policy = strategy.policy();
        let queues = |side: Side| {
            let zone = &strategy.zones[side as usize];
            let why = |&node| (node, zone.wait(graph, node, policy).unwrap_or(Wait::QueueFull));
            let queues =
                event::Queues { available: zone.available.clone(), pending: zone.pending.iter().map(why).collect() };
            policy.sides().contains(&side).then_some(queues)
        };
        let describe = |&(candidate, cand_policy): &(Candidate, CandPolicy)| event::Candidate {
            node: candidate.node,
            side: candidate.side,
            reason: candidate.reason,
            detail: detail(graph, pressure, &candidate, candidate.reason, cand_policy, policy.model),
            text: self.texts[usize::from(candidate.node)].clone(),
        };
        let won = self.log.iter().rfind(|(candidate, _)| candidate.side == pick.side && candidate.node == pick.node);
        let runner_up = policy.sides().iter().filter_map(|&side| strategy.best(graph, pressure, side, pick.node, None));
        let event = event::Pick {
            phase: policy.phase,
            node: pick.node,
            side: pick.side,
            reason: pick.reason,
            detail: won
                .and_then(|&(won, cand_policy)| detail(graph, pressure, &won, pick.reason, cand_policy, policy.model)),
            runner_up: runner_up.min_by_key(|candidate| candidate.side != pick.side).map(|candidate| candidate.node),
            text: self.texts[usize::from(pick.node)].clone(),
            queues: [Side::Top, Side::Bottom].map(queues),
            candidates: self.log.iter().map(describe).collect(),
        };
        self.log.clear();
        cx.observer.emit(event);
    }

    pub fn finish_region(&mut self, cx: &mut Context, graph: &Graph, pressure: Option<&Pressure>, order: &[NodeId]) {
        let model = self.policy.expect("a region has been started").model;
        let source: Vec<NodeId> = graph.ids().collect();
        let sets = pressure.map(|pressure| describe_pressure(cx, graph, pressure, [&source, order]));
        cx.observer.emit(event::Schedule {
            block: *self.blocks.last().expect("a region has been started"),
            order: order.to_vec(),
            texts: std::mem::take(&mut self.texts),
            cycles: [&source, order].map(|order| estimate_cycles(graph, model, order)),
            pressure: sets.unwrap_or_default(),
        });
    }

    /// An access to a spill slot counts for the region of its own instruction, or else of the nearest one that it
    /// serves: a store follows a definition, and a load precedes a use.
    pub fn report_spills(&mut self, cx: &mut Context) {
        // Snippets and unoptimized functions are allocated without being scheduled.
        if self.blocks.is_empty() || cx.mode != Mode::Optimizing || cx.info.has_asm_goto {
            return;
        }
        let function = &*cx.function;
        let mut counts = vec![[0; 2]; self.blocks.len()];
        let is_slot = |operand: &Operand| match operand.address().map(|address| address.base) {
            Some(Base::Frame(object)) => {
                function.frame.objects[function.frame.resolve(object)].kind == ObjectKind::Spill
            }
            _ => false,
        };
        for &block in &function.layout {
            let mut latest = None;
            let mut waiting = [0; 2];
            for inst in function.insts(block) {
                let own = self.region_of.get(&inst).copied();
                latest = own.or(latest);
                if function.operands(inst).iter().any(is_slot) {
                    let is_reload = !function[inst].is(InstrFlags::MAY_STORE);
                    match latest {
                        Some(region) if !is_reload => counts[region as usize][0] += 1,
                        _ => waiting[usize::from(is_reload)] += 1,
                    }
                }
                if let Some(region) = latest.filter(|_| own.is_some() || function.next(inst).is_none()) {
                    let [spills, reloads] = &mut counts[region as usize];
                    *spills += waiting[0];
                    *reloads += waiting[1];
                    waiting = [0; 2];
                }
            }
        }
        for ((region, [spills, reloads]), &block) in (0..).zip(counts).zip(&self.blocks) {
            if spills + reloads > 0 {
                cx.observer.emit(event::RegionSpills { region, block, spills, reloads });
            }
        }
    }
}

/// The measure by which a candidate won.
fn detail(
    graph: &Graph,
    pressure: &Pressure,
    candidate: &Candidate,
    reason: Reason,
    cand_policy: CandPolicy,
    model: &CpuModel,
) -> Option<event::Detail> {
    let delta = candidate.delta;
    let node = &graph[candidate.node];
    let units = |change: super::pressure::Change| {
        event::Detail::Pressure(pressure.names[usize::from(change.set)], change.units.into())
    };
    let resource = |index: Option<u8>| Some(event::Detail::Resource(model.resources[usize::from(index?)].name));
    match reason {
        Reason::RegExcess => Some(units(delta.excess)),
        Reason::RegCritical => Some(units(delta.critical)),
        Reason::RegMax => Some(units(delta.peak)),
        Reason::ResourceReduce => resource(cand_policy.spare),
        Reason::ResourceDemand => resource(cand_policy.demand),
        Reason::Stall => Some(event::Detail::Cycles(candidate.stall)),
        Reason::TopDepthReduce | Reason::BotPathReduce => Some(event::Detail::Cycles(node.depth.into())),
        Reason::TopPathReduce | Reason::BotHeightReduce => Some(event::Detail::Cycles(node.height.into())),
        _ => None,
    }
}

/// The cycles until the last result is ready, if the nodes start strictly in this order.
fn estimate_cycles(graph: &Graph, model: &CpuModel, order: &[NodeId]) -> u32 {
    let mut clock = Clock::default();
    let mut starts = vec![0; order.len()];
    let mut end = 0;
    for &node in order {
        let operands =
            graph.predecessors(node).iter().map(|edge| starts[usize::from(edge.from)] + u32::from(edge.latency));
        let start = clock.start_of(&graph[node], operands.max().unwrap_or(0), model);
        clock.advance_to(start);
        clock.issue(&graph[node], model);
        starts[usize::from(node)] = start;
        end = end.max(start + u32::from(graph[node].latency.max(1)));
    }
    end
}

/// For each of the graph's values, the positions at which it is live. Position `n` is just above the `n`-th node.
fn live_ranges(graph: &Graph, pressure: &Pressure, order: &[NodeId]) -> Vec<std::ops::Range<usize>> {
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &node)| positions[usize::from(node)] = position);
    let after = |node: NodeId| if node == NO_NODE { 0 } else { positions[usize::from(node)] + 1 };
    let range = |(value, state): (&super::graph::Value, &super::pressure::ValueState)| {
        let end =
            if state.is_live_out { order.len() + 1 } else { graph.readers_of(value).map(after).max().unwrap_or(0) };
        after(value.definition)..end
    };
    graph.values.iter().zip(&pressure.values).map(range).collect()
}

fn describe_pressure(
    cx: &Context,
    graph: &Graph,
    pressure: &Pressure,
    orders: [&[NodeId]; 2],
) -> Vec<event::PressureSet> {
    let ranges = orders.map(|order| live_ranges(graph, pressure, order));
    let mut passing: Units = pressure.boundary[Side::Bottom as usize];
    pressure.values.iter().for_each(|value| passing[usize::from(value.set)] -= i32::from(value.is_live_out));
    let describe = |set: usize| {
        let live_at = |order: usize, position: usize| {
            let values = graph.values.iter().zip(&pressure.values).zip(&ranges[order]);
            values.filter(move |((_, state), range)| usize::from(state.set) == set && range.contains(&position))
        };
        let [before, after] = [0, 1].map(|order| {
            (0..=graph.nodes.len())
                .map(|position| passing[set] + live_at(order, position).count() as i32)
                .collect::<Vec<_>>()
        });
        let peak = (0..after.len()).rev().max_by_key(|&position| after[position]).unwrap_or(0);
        let mut live: Vec<Reg> = live_at(1, peak).map(|((value, _), _)| value.reg).collect();
        // Finding the values that only pass through takes a search, which is worth it where something must spill.
        if after[peak] > pressure.limits[set] {
            let passes = |&reg: &Reg| {
                cx.function[reg].bank.index() == set && graph.value(reg).is_none() && pressure.is_live_here(reg)
            };
            let wanted = (passing[set] as usize).min(MAX_NAMED_VALUES);
            live.extend((0..cx.function.reg_count()).map(Reg::from_index).filter(passes).take(wanted));
        }
        live.sort_unstable();
        let live_at_peak = live.iter().map(|reg| format!("{reg:?}")).collect();
        event::PressureSet { name: pressure.names[set], limit: pressure.limits[set], before, after, live_at_peak }
    };
    (0..SETS).map(describe).filter(|set| set.before.iter().any(|&units| units > 0)).collect()
}
