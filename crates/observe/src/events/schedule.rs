//! The machine scheduler's events. Each region gives a [`Region`], a [`Pick`] for each node, and a [`Schedule`].
//!
//! A node's number is its index in the region's source order.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::{Event, TextStyle, Topic};
use crate::Counter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    PreRa,
    PostRa,
}

impl Phase {
    fn name(self) -> &'static str {
        ["pre-RA", "post-RA"][self as usize]
    }
}

/// An end of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Top,
    Bottom,
}

impl Side {
    fn name(self) -> &'static str {
        ["top", "bottom"][self as usize]
    }

    fn short_name(self) -> &'static str {
        ["Top", "Bot"][self as usize]
    }
}

macro_rules! reasons {
    ($($name:ident $label:literal $pre_ra:ident $post_ra:ident;)*) => {
        /// Why one node was preferred to another, strongest first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Reason { $($name),* }

        impl Reason {
            pub fn label(self) -> &'static str {
                [$($label),*][self as usize]
            }

            #[inline]
            pub fn counter(self, phase: Phase) -> Counter {
                const COUNTERS: &[[Counter; 2]] = &[$([Counter::$pre_ra, Counter::$post_ra]),*];
                COUNTERS[self as usize][phase as usize]
            }
        }
    };
}

reasons! {
    NoCand "NOCAND" NumNoCandPreRA NumNoCandPostRA;
    Only1 "ONLY1" NumOnly1PreRA NumOnly1PostRA;
    PhysReg "PHYS-REG" NumPhysRegPreRA NumPhysRegPostRA;
    RegExcess "REG-EXCESS" NumRegExcessPreRA NumRegExcessPostRA;
    RegCritical "REG-CRIT" NumRegCriticalPreRA NumRegCriticalPostRA;
    Stall "STALL" NumStallPreRA NumStallPostRA;
    Cluster "CLUSTER" NumClusterPreRA NumClusterPostRA;
    Weak "WEAK" NumWeakPreRA NumWeakPostRA;
    RegMax "REG-MAX" NumRegMaxPreRA NumRegMaxPostRA;
    ResourceReduce "RES-REDUCE" NumResourceReducePreRA NumResourceReducePostRA;
    ResourceDemand "RES-DEMAND" NumResourceDemandPreRA NumResourceDemandPostRA;
    BotHeightReduce "BOT-HEIGHT" NumBotHeightReducePreRA NumBotHeightReducePostRA;
    BotPathReduce "BOT-PATH" NumBotPathReducePreRA NumBotPathReducePostRA;
    TopDepthReduce "TOP-DEPTH" NumTopDepthReducePreRA NumTopDepthReducePostRA;
    TopPathReduce "TOP-PATH" NumTopPathReducePreRA NumTopPathReducePostRA;
    NodeOrder "ORDER" NumNodeOrderPreRA NumNodeOrderPostRA;
    FirstValid "FIRST" NumFirstValidPreRA NumFirstValidPostRA;
}

impl Reason {
    /// The label in the compact trace.
    fn compact_label(self) -> &'static str {
        match self {
            Reason::FirstValid => "ACAND",
            Reason::RegExcess => "PCAND",
            Reason::RegMax => "MCAND",
            Reason::NodeOrder => "NCAND",
            _ => self.label(),
        }
    }
}

/// Why one node must come after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    Data,
    Anti,
    Output,
    Flags,
    Memory,
}

impl Dependence {
    fn name(self) -> &'static str {
        ["Data", "Anti", "Out", "Flags", "Memory"][self as usize]
    }
}

/// Why a node is still pending.
#[derive(Clone, Copy, Debug)]
pub enum Wait {
    Operands {
        cycles: u32,
    },
    Resource {
        resource: &'static str,
        cycles: u32,
    },
    QueueFull,
    Fusion,
    /// In a log of LLVM's, one that it does not explain.
    Hazard,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Wait::Operands { cycles } => write!(f, "latency, for {cycles} more cycles"),
            Wait::Resource { resource, cycles } => write!(f, "{resource} is busy, for {cycles} more cycles"),
            Wait::QueueFull => f.write_str("the available queue is full"),
            Wait::Fusion => f.write_str("it is kept for last, to fuse with the branch"),
            Wait::Hazard => f.write_str("a hazard"),
        }
    }
}

/// The measure that decided.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Pressure(&'static str, i32),
    Resource(&'static str),
    Cycles(u32),
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Detail::Pressure(set, units) => write!(f, "{set}:{units}"),
            Detail::Resource(name) => f.write_str(name),
            Detail::Cycles(cycles) => write!(f, "{cycles} cycles"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub text: String,
    /// The index of the IR instruction that it came from.
    pub inst: Option<u32>,
    pub latency: u32,
    pub depth: u32,
    pub height: u32,
    /// Each with the edge's latency.
    pub predecessors: Vec<(u16, Dependence, u8)>,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub phase: Phase,
    /// Counts the function's regions, over both phases.
    pub number: u32,
    pub block: u32,
    pub block_name: String,
    pub model: &'static str,
    /// Whether a rehearsal found nothing better than the source order, which the picks then follow.
    pub keeps_order: bool,
    pub nodes: Vec<Node>,
    /// The instruction below the region.
    pub end: Option<String>,
}

impl Event for Region {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.intersects(Topic::SCHEDULER | Topic::PRESSURE) {
            let (function, block, name) = (style.function, self.block, &self.block_name);
            let _ = writeln!(out, "********** MI Scheduling **********\n{function}:%bb.{block} {name}");
        }
        if !style.topics.contains(Topic::SCHEDULER) {
            return;
        }
        let (from, to) = (&self.nodes[0].text, self.end.as_deref().unwrap_or("End"));
        let _ = writeln!(out, "  From: {from}\n    To: {to}\n RegionInstrs: {}", self.nodes.len());
        let _ = writeln!(out, "Region {} [{}] for {}", self.number, self.phase.name(), self.model);
        if self.keeps_order {
            out.push_str("Keeping the source order: a rehearsal did not lower the pressure\n");
        }
        for (number, Node { text, latency, depth, height, predecessors, .. }) in self.nodes.iter().enumerate() {
            let _ = writeln!(out, "SU({number}):   {text}\n  Latency            : {latency}");
            let _ = writeln!(out, "  Depth              : {depth}\n  Height             : {height}");
            if !predecessors.is_empty() {
                out.push_str("  Predecessors:\n");
            }
            for (node, kind, latency) in predecessors {
                let _ = writeln!(out, "    SU({node}): {:4} Latency={latency}", kind.name());
            }
        }
    }

    fn to_json(&self) -> Value {
        let edge = |&(node, kind, latency): &(u16, Dependence, u8)| json!({"node": node, "kind": kind.name(), "latency": latency});
        let node = |node: &Node| {
            json!({
                "text": node.text, "inst": node.inst, "latency": node.latency, "depth": node.depth,
                "height": node.height, "predecessors": node.predecessors.iter().map(edge).collect::<Vec<_>>(),
            })
        };
        json!({
            "event": "region", "phase": self.phase.name(), "region": self.number, "block": self.block,
            "model": self.model, "keeps_order": self.keeps_order,
            "nodes": self.nodes.iter().map(node).collect::<Vec<_>>(),
        })
    }
}

/// One end's released nodes, in the order of their release.
#[derive(Clone, Debug)]
pub struct Queues {
    pub available: Vec<u16>,
    pub pending: Vec<(u16, Wait)>,
}

/// A node that became the best so far.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub node: u16,
    pub side: Side,
    pub reason: Reason,
    pub detail: Option<Detail>,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Pick {
    pub phase: Phase,
    pub node: u16,
    pub side: Side,
    pub reason: Reason,
    pub detail: Option<Detail>,
    /// What would have been picked without the winner.
    pub runner_up: Option<u16>,
    pub text: String,
    /// By side, for the ends in use.
    pub queues: [Option<Queues>; 2],
    pub candidates: Vec<Candidate>,
}

impl Pick {
    fn write_llvm(&self, out: &mut String) -> fmt::Result {
        for side in [Side::Bottom, Side::Top] {
            let Some(Queues { available, pending }) = &self.queues[side as usize] else { continue };
            write!(out, "Queue {}Q.P: ", side.short_name())?;
            pending.iter().try_for_each(|(node, _)| write!(out, "{node} "))?;
            write!(out, "\nQueue {}Q.A: ", side.short_name())?;
            available.iter().try_for_each(|node| write!(out, "{node} "))?;
            out.push('\n');
            pending.iter().try_for_each(|(node, why)| writeln!(out, "  Pending SU({node}): {why}"))?;
        }
        for Candidate { node, reason, detail, .. } in &self.candidates {
            write!(out, "  Cand SU({node}) {:10}", reason.label())?;
            // Three fields, of which at most one is filled.
            match detail {
                Some(detail @ Detail::Pressure(..)) => writeln!(out, " {detail} {:19}", ""),
                Some(detail @ Detail::Resource(_)) => writeln!(out, "{:6} {detail} {:10}", "", ""),
                Some(detail @ Detail::Cycles(_)) => writeln!(out, "{:15} {detail} ", ""),
                None => writeln!(out, "{:25}", ""),
            }?;
        }
        if let Some(node) = self.runner_up {
            writeln!(out, "  Runner-up SU({node})")?;
        }
        writeln!(out, "Pick {} {:10} [{}]", self.side.short_name(), self.reason.label(), self.phase.name())
    }

    fn write_compact(&self, out: &mut String) -> fmt::Result {
        for Candidate { node, side, reason, detail, text } in &self.candidates {
            write!(out, "{}{}Q ", reason.compact_label(), side.short_name())?;
            match detail {
                Some(detail @ Detail::Pressure(..)) => writeln!(out, "{detail} SU({node}): {text}"),
                _ => writeln!(out, "     SU({node}): {text}"),
            }?;
        }
        Ok(())
    }
}

impl Event for Pick {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::PRESSURE) {
            let _ = self.write_compact(out);
        }
        if style.topics.contains(Topic::SCHEDULER) {
            let _ = self.write_llvm(out);
        }
        if style.topics.intersects(Topic::SCHEDULER | Topic::PRESSURE) {
            let _ = writeln!(out, "Scheduling SU({}) {}", self.node, self.text);
        }
    }

    fn to_json(&self) -> Value {
        let [top, bottom] = self.queues.each_ref().map(|queues| {
            let (available, pending) = queues.as_ref().map_or((&[][..], &[][..]), |it| (&it.available, &it.pending));
            let pending: Vec<_> =
                pending.iter().map(|(node, why)| json!({"node": node, "why": why.to_string()})).collect();
            json!({"available": available, "pending": pending})
        });
        let text = |detail: Option<Detail>| detail.map(|detail| detail.to_string());
        let candidate = |it: &Candidate| json!({"node": it.node, "side": it.side.name(), "reason": it.reason.label(), "detail": text(it.detail)});
        json!({
            "event": "pick", "node": self.node, "side": self.side.name(), "reason": self.reason.label(),
            "runner_up": self.runner_up, "detail": text(self.detail), "top": top, "bottom": bottom,
            "candidates": self.candidates.iter().map(candidate).collect::<Vec<_>>(),
        })
    }
}

#[derive(Clone, Debug)]
pub struct PressureSet {
    pub name: &'static str,
    pub limit: i32,
    /// The units that are live above each instruction, and then below the last.
    pub before: Vec<i32>,
    pub after: Vec<i32>,
    /// In the new order. Values that only pass through the region are named if the peak is over the limit.
    pub live_at_peak: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub block: u32,
    pub order: Vec<u16>,
    /// By node.
    pub texts: Vec<String>,
    /// The model's estimate, before and after.
    pub cycles: [u32; 2],
    pub pressure: Vec<PressureSet>,
}

impl Event for Schedule {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::SCHEDULER) {
            let _ = writeln!(out, "*** Final schedule for %bb.{} ***", self.block);
            for &node in &self.order {
                let _ = writeln!(out, "SU({node}):   {}", self.texts[usize::from(node)]);
            }
            let _ = writeln!(out, "Estimated cycles: {} -> {}", self.cycles[0], self.cycles[1]);
        }
        if style.topics.intersects(Topic::SCHEDULER | Topic::PRESSURE) {
            for PressureSet { name, limit, before, after, live_at_peak } in &self.pressure {
                let [before, after] = [before, after].map(|units| units.iter().max().copied().unwrap_or(0));
                let live = live_at_peak.join(" ");
                let _ =
                    writeln!(out, "Peak pressure {name}: {before} -> {after}, limit {limit}; live at the peak: {live}");
            }
            out.push('\n');
        }
    }

    fn to_json(&self) -> Value {
        let set = |set: &PressureSet| {
            json!({
                "set": set.name, "limit": set.limit, "before": set.before, "after": set.after,
                "live_at_peak": set.live_at_peak,
            })
        };
        json!({
            "event": "schedule", "order": self.order, "cycles_before": self.cycles[0], "cycles_after": self.cycles[1],
            "pressure": self.pressure.iter().map(set).collect::<Vec<_>>(),
        })
    }
}

/// What register allocation added to a region that was scheduled before it.
#[derive(Clone, Copy, Debug)]
pub struct RegionSpills {
    pub region: u32,
    pub block: u32,
    pub spills: u32,
    pub reloads: u32,
}

impl Event for RegionSpills {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.intersects(Topic::SCHEDULER | Topic::PRESSURE) {
            let (RegionSpills { region, block, spills, reloads }, function) = (self, style.function);
            let _ =
                writeln!(out, "Region {region} of {function}:%bb.{block} got {spills} spills and {reloads} reloads");
        }
    }

    fn to_json(&self) -> Value {
        let RegionSpills { region, block, spills, reloads } = self;
        json!({"event": "region-spills", "region": region, "block": block, "spills": spills, "reloads": reloads})
    }
}
