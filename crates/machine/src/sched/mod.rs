//! The machine scheduler, before and after register allocation.
//!
//! A block is cut into [`region`]s, which are taken bottom first. Each becomes a dependence [`graph`], from which the
//! [`strategy`] picks one node at a time, at the top or the bottom, each with its reason. Regions, ready lists and
//! memory dependences are capped, so the time is linear in the function. A [`trace`] only watches.

mod alias;
mod graph;
mod model;
mod mutations;
mod pressure;
mod region;
mod strategy;
mod trace;
mod verify;
mod zone;

pub use model::{Cost, CpuModel, Resource};

use limpid_ir::AttrSetId;
use limpid_mir::{MBlock, MInst};
use limpid_observe::events::schedule::{Phase, Reason, Side};
use limpid_observe::{Counter, Topic};
use limpid_target::{Direction, Error};

use crate::passes::Context;
use crate::regalloc::liveness::Liveness;
use graph::Graph;
use pressure::Pressure;
use region::Region;
use strategy::{Policy, Strategy};
use trace::Trace;

const DEFAULT_READY_LIMIT: u32 = 32;

#[derive(Default)]
pub struct Scheduler {
    /// The model for the last function's attributes.
    model: Option<(AttrSetId, &'static CpuModel)>,
    region: Region,
    graph: Graph,
    pressure: Pressure,
    mutations: mutations::Mutations,
    strategy: Strategy,
    trace: Trace,
    /// The region's, each with whether its node keeps its index.
    picks: Vec<(Pick, bool)>,
    order: Vec<MInst>,
    /// What `-misched-cutoff` still allows in this function.
    picks_left: u32,
    /// Whether the pressure's liveness is that of the function as it stands.
    has_liveness: bool,
}

impl Scheduler {
    pub fn run(&mut self, cx: &mut Context, phase: Phase) -> Result<(), Error> {
        let options = &cx.options.scheduler;
        let model = self.model_for(cx);
        let (enabled, direction) = match phase {
            Phase::PreRa => (options.pre_ra, options.pre_ra_direction.unwrap_or(model.direction)),
            Phase::PostRa => (
                options.post_ra.unwrap_or(model.is_in_order()),
                options.post_ra_direction.unwrap_or(Direction::TopDown),
            ),
        };
        if phase == Phase::PreRa {
            self.trace.start_function();
            self.has_liveness = false;
        }
        if !enabled || options.only_function.as_ref().is_some_and(|name| name.as_bytes() != cx.scope.name()) {
            return Ok(());
        }
        let policy = Policy {
            phase,
            model,
            direction,
            tracks_pressure: phase == Phase::PreRa && options.register_pressure,
            keeps_order: false,
            ready_limit: options.ready_limit.unwrap_or(DEFAULT_READY_LIMIT).max(1) as usize,
        };
        self.picks_left = options.cutoff.unwrap_or(u32::MAX);
        self.region.start_function(cx);
        self.graph.start_function(cx.function);
        if policy.tracks_pressure {
            self.pressure.start_function(cx);
        }
        for index in 0..cx.function.layout.len() {
            let block = cx.function.layout[index];
            if options.only_block.is_none_or(|only| only == block.as_u32()) {
                self.schedule_block(cx, block, policy)?;
            }
        }
        self.has_liveness = policy.tracks_pressure;
        if self.has_liveness && (cx.options.scheduler.verify || cx.options.verify_machine_code) {
            verify::check_liveness(cx, &self.pressure.live)?;
        }
        Ok(())
    }

    /// The segments of the virtual registers, if the run that just ended has kept them.
    pub(crate) fn take_liveness(&mut self) -> Option<&mut Liveness> {
        std::mem::take(&mut self.has_liveness).then_some(&mut self.pressure.live)
    }

    /// Tells whoever traces the scheduler what register allocation made of its regions.
    pub fn report_spills(&mut self, cx: &mut Context) {
        self.trace.report_spills(cx);
    }

    /// As in `llc`, the function's attributes come before `-mcpu`. `-mtune` comes before both.
    fn model_for(&mut self, cx: &Context) -> &'static CpuModel {
        let attrs = cx.scope.attrs();
        if let Some((_, model)) = self.model.filter(|&(known, _)| known == attrs.function_id()) {
            return model;
        }
        let name = (cx.options.tune_cpu.as_ref().map(|name| name.as_bytes()))
            .or_else(|| attrs.function().string("tune-cpu"))
            .or_else(|| attrs.function().string("target-cpu"))
            .unwrap_or(cx.options.cpu.as_bytes());
        let models = cx.target.cpu_models();
        let model =
            models.iter().find(|model| model.names.iter().any(|it| it.as_bytes() == name)).unwrap_or(&models[0]);
        self.model.insert((attrs.function_id(), model)).1
    }

    fn schedule_block(&mut self, cx: &mut Context, block: MBlock, policy: Policy) -> Result<(), Error> {
        if policy.tracks_pressure {
            self.pressure.start_block(block);
        }
        let mut next = cx.function.last(block);
        self.region.start_block(block);
        while let Some(last) = next {
            next = self.region.collect(cx, last);
            if self.region.insts.len() > 1 && self.picks_left > 0 {
                self.schedule_region(cx, policy)?;
            } else if policy.tracks_pressure {
                self.region.insts.iter().for_each(|&inst| self.pressure.step_over(cx.function, inst));
            }
        }
        Ok(())
    }

    fn schedule_region(&mut self, cx: &mut Context, mut policy: Policy) -> Result<(), Error> {
        let traced = cx.observer.wants(Topic::SCHEDULER | Topic::PRESSURE);
        self.graph.build(cx, &self.region, policy);
        if traced || policy.counts_time(&self.graph) {
            self.graph.measure(cx.function, policy.model);
        }
        self.mutations.add(cx, &self.region, &mut self.graph, policy);
        if policy.tracks_pressure {
            self.pressure.start_region(cx.function, &self.graph);
        }
        let picks = self.graph.nodes.len().min(self.picks_left as usize);
        self.picks_left -= picks as u32;
        // The heuristics see one pick ahead, and can end worse than they began. So excess pressure gets a trial run.
        let mut is_picked = false;
        if policy.tracks_pressure && self.pressure.exceeds_limits() {
            self.make_picks(cx, policy, picks, false);
            let change = self.pressure.compare_with_source();
            policy.keeps_order = if policy.model.is_in_order() { change.is_gt() } else { change.is_ge() };
            cx.observer.add(Counter::NumRegionsLeftInOrder, policy.keeps_order.into());
            is_picked = !policy.keeps_order && !traced;
            if !is_picked {
                self.pressure.rewind(&self.graph);
                self.graph.count_weak_edges();
            }
        }
        if !is_picked {
            self.make_picks(cx, policy, picks, traced);
        }
        let counters = Counters::of(policy.phase);
        let mut in_source_order = 0;
        let mut from_top = 0;
        for &(pick, keeps_index) in &self.picks {
            in_source_order += u64::from(keeps_index);
            from_top += u64::from(pick.side == Side::Top);
            cx.observer.count(pick.reason.counter(policy.phase));
        }
        cx.observer.add(counters.scheduled, picks as u64);
        cx.observer.add(counters.in_source_order, in_source_order);
        cx.observer.add(counters.top, from_top);
        cx.observer.add(counters.bottom, picks as u64 - from_top);
        let is_moved = in_source_order != picks as u64;
        if !is_moved && !traced {
            return Ok(());
        }
        let order = self.strategy.finish(&self.graph);
        if traced {
            self.trace.finish_region(cx, &self.graph, policy.tracks_pressure.then_some(&self.pressure), order);
        }
        if !is_moved {
            return Ok(());
        }
        if policy.tracks_pressure {
            self.pressure.follow_order(&self.graph, order);
        }
        self.order.clear();
        self.order.extend(order.iter().map(|&node| self.graph[node].inst));
        self.region.reorder(cx.function, &self.order);
        if cx.options.scheduler.verify { verify::check(cx, &self.region) } else { Ok(()) }
    }

    fn make_picks(&mut self, cx: &mut Context, policy: Policy, count: usize, traced: bool) {
        match policy {
            // The commonest case gets a copy of the loop, in which these are constants.
            Policy { phase: phase @ Phase::PreRa, direction: direction @ Direction::BottomUp, .. } if !traced => {
                self.pick_all(cx, Policy { phase, direction, ..policy }, count, false)
            }
            _ => self.pick_all(cx, policy, count, traced),
        }
    }

    #[inline(always)]
    fn pick_all(&mut self, cx: &mut Context, policy: Policy, count: usize, traced: bool) {
        self.strategy.start(&self.graph, policy);
        if traced {
            self.trace.start_region(cx, &self.region, &self.graph, policy);
        }
        self.picks.clear();
        for _ in 0..count {
            let pick = self.strategy.pick(&self.graph, &self.pressure, policy, traced.then_some(&mut self.trace.log));
            if traced {
                self.trace.note_pick(cx, &self.graph, &self.strategy, &self.pressure, pick);
            }
            let index = self.strategy.schedule(&mut self.graph, &mut self.pressure, policy, pick);
            self.picks.push((pick, index == usize::from(pick.node)));
        }
    }
}

struct Counters {
    scheduled: Counter,
    in_source_order: Counter,
    top: Counter,
    bottom: Counter,
}

impl Counters {
    fn of(phase: Phase) -> Counters {
        use Counter::*;
        let [scheduled, in_source_order, top, bottom] = match phase {
            Phase::PreRa => [NumInstrsScheduledPreRA, NumInstrsInSourceOrderPreRA, NumTopPreRA, NumBotPreRA],
            Phase::PostRa => [NumInstrsScheduledPostRA, NumInstrsInSourceOrderPostRA, NumTopPostRA, NumBotPostRA],
        };
        Counters { scheduled, in_source_order, top, bottom }
    }
}

/// A node, the end at which it is scheduled, and the strongest reason by which it beat another.
#[derive(Clone, Copy, Debug)]
struct Pick {
    node: graph::NodeId,
    side: Side,
    reason: Reason,
}
