//! One region of `-debug-only=machine-scheduler`: its instructions, each pick with its queues, and the final order.

use std::collections::BTreeMap;

use limpid_observe::events::schedule::{
    Candidate, Dependence, Detail, Node, Phase, Pick, PressureSet, Queues, Reason, Region, Schedule, Side, Wait,
};
use limpid_observe::{Counter, Statistics};
use rustc_hash::FxHashMap;

use super::{Fit, Item, Reader, Record, leading_number};
use crate::vocabulary::intern;

const REASONS: [Reason; 17] = {
    use Reason::*;
    [
        NoCand,
        Only1,
        PhysReg,
        RegExcess,
        RegCritical,
        Stall,
        Cluster,
        Weak,
        RegMax,
        ResourceReduce,
        ResourceDemand,
        BotHeightReduce,
        BotPathReduce,
        TopDepthReduce,
        TopPathReduce,
        NodeOrder,
        FirstValid,
    ]
};

pub(crate) struct ScheduledRegion {
    pub region: Region,
    pub picks: Vec<Pick>,
    pub schedule: Schedule,
    /// The side and the reason of each `Pick` line. LLVM counts only those, and prints none for some lone nodes.
    stated: Vec<(Side, Reason)>,
}

impl ScheduledRegion {
    /// Adds to the counters that LLVM keeps for the whole module only.
    pub fn count(&self, statistics: &mut Statistics) {
        use Counter::*;
        let phase = self.region.phase;
        let [scheduled, in_order, top, bottom] = match phase {
            Phase::PreRa => [NumInstrsScheduledPreRA, NumInstrsInSourceOrderPreRA, NumTopPreRA, NumBotPreRA],
            Phase::PostRa => [NumInstrsScheduledPostRA, NumInstrsInSourceOrderPostRA, NumTopPostRA, NumBotPostRA],
        };
        statistics.add(scheduled, self.picks.len() as u64);
        let places = places(&self.picks, self.region.nodes.len());
        statistics.add(in_order, places.filter(|&(pick, place)| usize::from(pick.node) == place).count() as u64);
        for &(side, reason) in &self.stated {
            statistics.add([top, bottom][side as usize], 1);
            statistics.add(reason.counter(phase), 1);
        }
    }
}

/// Each pick with its place in the new order of `count` nodes.
fn places(picks: &[Pick], count: usize) -> impl Iterator<Item = (&Pick, usize)> {
    let mut free = 0..count;
    picks
        .iter()
        .filter_map(move |pick| Some((pick, if pick.side == Side::Top { free.next()? } else { free.next_back()? })))
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Name,
    Graph,
    Picks,
    FinalOrder,
}

/// What has been said of the pick that is being made.
#[derive(Default)]
struct Deliberation {
    queues: [Option<Queues>; 2],
    candidates: Vec<Candidate>,
    /// The end whose candidates are being listed.
    side: Option<Side>,
    decision: Option<(Side, Reason)>,
    runner_up: Option<u16>,
    /// Whether the next `SU(n):` line is the winner, as the VLIW scheduler has it.
    awaits_winner: bool,
}

pub(super) struct RegionReader {
    part: Part,
    function: Option<String>,
    region: Region,
    is_in_predecessors: bool,
    deliberation: Deliberation,
    /// The last reason that was given why each node must wait.
    hazards: FxHashMap<u16, Wait>,
    picks: Vec<Pick>,
    stated: Vec<(Side, Reason)>,
    /// The sets that LLVM found near their limits, with those.
    limits: BTreeMap<String, i32>,
    /// By node: the pressure just beyond it, seen from the end that it was picked for.
    pressures: FxHashMap<u16, String>,
    order: Vec<u16>,
}

impl RegionReader {
    /// `phase` holds unless the region's own lines say otherwise.
    pub fn new(phase: Phase) -> Self {
        let region = Region {
            phase,
            number: 0,
            block: 0,
            block_name: String::new(),
            model: "",
            keeps_order: false,
            nodes: Vec::new(),
            end: None,
        };
        Self {
            part: Part::Name,
            function: None,
            region,
            is_in_predecessors: false,
            deliberation: Deliberation::default(),
            hazards: FxHashMap::default(),
            picks: Vec::new(),
            stated: Vec::new(),
            limits: BTreeMap::new(),
            pressures: FxHashMap::default(),
            order: Vec::new(),
        }
    }

    /// `f:%bb.0 entry`
    fn read_name(&mut self, line: &str) -> Option<()> {
        let (function, rest) = line.rsplit_once(":%bb.").or_else(|| line.split_once(" %bb."))?;
        let (block, name) = leading_number(rest)?;
        self.function = Some(function.trim_end_matches(':').to_owned());
        self.region.block = block;
        self.region.block_name = name.trim().to_owned();
        self.part = Part::Graph;
        Some(())
    }

    /// A node that the region has, and what follows `SU(n)`.
    fn known_node<'a>(&self, text: &'a str) -> Option<(u16, &'a str)> {
        node_number(text).filter(|&(node, _)| usize::from(node) < self.region.nodes.len())
    }

    fn read_graph(&mut self, line: &str) -> Option<()> {
        let text = line.trim_start();
        if let Some((number, rest)) = node_number(line) {
            (usize::from(number) == self.region.nodes.len()).then_some(())?;
            let text = rest.strip_prefix(':')?.trim().to_owned();
            self.region.nodes.push(Node {
                text,
                inst: None,
                latency: 0,
                depth: 0,
                height: 0,
                predecessors: Vec::new(),
            });
            self.is_in_predecessors = false;
        } else if let Some((from, rest)) = node_number(text) {
            let edge = dependence(from, rest)?;
            if let Some(node) = self.region.nodes.last_mut().filter(|_| self.is_in_predecessors) {
                node.predecessors.push(edge);
            }
        } else if matches!(text, "Predecessors:" | "Successors:") {
            self.is_in_predecessors = text == "Predecessors:" && self.region.end.is_none();
        } else if let Some(end) = line.strip_prefix("ExitSU:") {
            self.region.end = Some(end.trim().to_owned());
            self.is_in_predecessors = false;
        } else if let Some(class) = line.strip_suffix("::schedule starting") {
            // Only virtual registers have live intervals.
            self.region.phase = if class == "ScheduleDAGMI" { Phase::PostRa } else { Phase::PreRa };
        } else if line.starts_with("Keeping the source order") {
            self.region.keeps_order = true;
        } else {
            let (name, value) = text.split_once(':')?;
            let index = ["Latency", "Depth", "Height"].iter().position(|it| *it == name.trim_end())?;
            let value = value.trim().parse().ok()?;
            if let Some(node) = self.region.nodes.last_mut().filter(|_| self.region.end.is_none()) {
                *[&mut node.latency, &mut node.depth, &mut node.height][index] = value;
            }
        }
        Some(())
    }

    fn read_deliberation(&mut self, line: &str) -> Option<()> {
        let text = line.trim_start();
        if line.ends_with("::schedule picking next node") {
            self.deliberation = Deliberation::default();
        } else if let Some(rest) = line.strip_prefix("Queue ") {
            self.read_queue(rest)?;
        } else if let Some(rest) = line.strip_prefix("Picking from ") {
            self.deliberation.side = Some(split_side(rest)?.0);
        } else if let Some(rest) = text.strip_prefix("Cand ") {
            let (node, rest) = self.known_node(rest)?;
            let mut words = rest.split_whitespace();
            let reason = reason(words.next()?)?;
            let side = self.deliberation.side.unwrap_or(Side::Top);
            let detail = words.next().map(|word| detail(word, words.next()));
            self.deliberation.candidates.push(Candidate { node, side, reason, detail, text: String::new() });
        } else if let Some(rest) = text.strip_prefix("Runner-up ") {
            self.deliberation.runner_up = Some(self.known_node(rest)?.0);
        } else if let Some(rest) = line.strip_prefix("Pick ") {
            let (side, rest) = split_side(rest)?;
            self.deliberation.decision = Some((side, reason(rest.split_whitespace().next()?)?));
            if rest.ends_with("[post-RA]") {
                self.region.phase = Phase::PostRa;
            }
        } else if let Some(rest) = line.strip_prefix("*** ").filter(|it| it.contains(" Scheduling instruction in ")) {
            self.deliberation.side = Some(split_side(rest)?.0);
            self.deliberation.awaits_winner = true;
        } else {
            let winner = line.strip_prefix("Scheduling ").or(self.deliberation.awaits_winner.then_some(line))?;
            self.add_pick(self.known_node(winner)?.0);
        }
        self.part = Part::Picks;
        Some(())
    }

    /// `BotQ.A: 1 0 2 `
    fn read_queue(&mut self, text: &str) -> Option<()> {
        let (side, rest) = split_side(text)?;
        let (name, nodes) = rest.split_once(':')?;
        let nodes = nodes.split_whitespace().map(|word| word.parse::<u16>().ok());
        let nodes = nodes.map(|node| node.filter(|&it| usize::from(it) < self.region.nodes.len()));
        let nodes = nodes.collect::<Option<Vec<u16>>>()?;
        let queues = &mut self.deliberation.queues[side as usize];
        let queues = queues.get_or_insert(Queues { available: Vec::new(), pending: Vec::new() });
        if name == "Q.P" {
            let wait = |node| self.hazards.get(&node).copied().unwrap_or(Wait::Hazard);
            queues.pending = nodes.into_iter().map(|node| (node, wait(node))).collect();
        } else {
            queues.available = nodes;
        }
        self.deliberation.side = Some(side);
        Some(())
    }

    fn add_pick(&mut self, node: u16) {
        let Deliberation { queues, candidates, side, decision, runner_up, .. } = std::mem::take(&mut self.deliberation);
        self.stated.extend(decision);
        let is_alone = queues.iter().flatten().map(|it| it.available.len()).sum::<usize>() == 1;
        let unstated = (side.unwrap_or(Side::Top), if is_alone { Reason::Only1 } else { Reason::NoCand });
        let (side, reason) = decision.unwrap_or(unstated);
        let deciding = candidates.iter().rposition(|it| (it.node, it.reason) == (node, reason));
        self.picks.push(Pick {
            phase: self.region.phase,
            node,
            side,
            reason,
            detail: deciding.and_then(|index| candidates[index].detail),
            runner_up: runner_up.or_else(|| beaten(&candidates, deciding?)),
            text: self.region.nodes[usize::from(node)].text.clone(),
            queues,
            candidates,
        });
    }

    /// The lines about hazards, pressure and the ends' state, which come at any time.
    fn read_state(&mut self, line: &str) -> Option<()> {
        let text = line.trim_start();
        if let Some(rest) = text.strip_prefix("hazard:").or(text.strip_prefix("Pending ")) {
            self.hazards.extend(node_number(rest.trim_start()).map(|(node, why)| (node, wait(why))));
        } else if let Some((side, rest)) = split_side(line) {
            if rest.starts_with("Q.A @") {
                // The end that moved. After allocation, LLVM's `Pick` line calls some bottom picks `Top`.
                self.picks.last_mut()?.side = side;
            } else {
                let sets = rest.strip_prefix(" Pressure:")?;
                self.pressures.extend(self.picks.last().map(|pick| (pick.node, sets.to_owned())));
            }
        } else {
            let (set, limit) = limit(text)?;
            self.limits.insert(set.to_owned(), limit);
        }
        Some(())
    }

    /// The final order if the log has it, or else the picks so far around the other nodes in source order.
    fn order(&self) -> (Vec<u16>, bool) {
        let count = self.region.nodes.len();
        let mut listed = self.order.clone();
        listed.sort_unstable();
        if listed.into_iter().map(usize::from).eq(0..count) {
            return (self.order.clone(), true);
        }
        let mut order = vec![None; count];
        let mut is_placed = vec![false; count];
        for (pick, place) in places(&self.picks, count) {
            let was_placed = std::mem::replace(&mut is_placed[usize::from(pick.node)], true);
            order[place] = (!was_placed).then_some(pick.node);
        }
        let mut others = (0..count).filter(|&node| !is_placed[node]).map(|node| node as u16);
        (order.into_iter().filter_map(|node| node.or_else(|| others.next())).collect(), self.picks.len() == count)
    }

    fn pressure(&self, order: &[u16]) -> Vec<PressureSet> {
        let set = |(name, &limit): (&String, &i32)| {
            let units = |node| {
                let mut sets = self.pressures.get(node)?.split_whitespace();
                Some(sets.find_map(|set| set.strip_prefix(name)?.strip_prefix('=')?.parse().ok()).unwrap_or(0))
            };
            let after = order.iter().map(units).collect::<Option<_>>()?;
            Some(PressureSet { name: intern(name), limit, before: Vec::new(), after, live_at_peak: Vec::new() })
        };
        self.limits.iter().filter_map(set).collect()
    }
}

impl Reader for RegionReader {
    fn line(&mut self, line: &str) -> Fit {
        let read = match self.part {
            Part::Name => self.read_name(line),
            Part::FinalOrder if line.is_empty() => return Fit::Last,
            Part::FinalOrder => self.known_node(line).map(|(node, _)| self.order.push(node)),
            _ if line.starts_with("*** Final schedule for ") => {
                self.part = Part::FinalOrder;
                Some(())
            }
            Part::Graph => {
                self.read_graph(line).or_else(|| self.read_deliberation(line)).or_else(|| self.read_state(line))
            }
            Part::Picks => self.read_deliberation(line).or_else(|| self.read_state(line)),
        };
        if read.is_some() { Fit::Inside } else { Fit::Stray }
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Item> {
        // Some schedulers announce all regions first, and take them later.
        if self.region.nodes.is_empty() {
            return None;
        }
        let (order, is_whole) = self.order();
        let pressure = self.pressure(&order);
        let Self { function, region, mut picks, stated, .. } = *self;
        picks.iter_mut().for_each(|pick| pick.phase = region.phase);
        let texts = region.nodes.iter().map(|node| node.text.clone()).collect();
        let schedule = Schedule { block: region.block, order, texts, cycles: [0; 2], pressure };
        Some(Item { record: Record::Region(ScheduledRegion { region, picks, schedule, stated }), function, is_whole })
    }
}

/// The number in `SU(3)`, and what follows.
fn node_number(text: &str) -> Option<(u16, &str)> {
    let (node, rest) = leading_number(text.strip_prefix("SU(")?)?;
    Some((node, rest.strip_prefix(')')?))
}

fn split_side(text: &str) -> Option<(Side, &str)> {
    let names = [("Top", Side::Top), ("Bottom", Side::Bottom), ("Bot", Side::Bottom)];
    names.into_iter().find_map(|(name, side)| Some((side, text.strip_prefix(name)?)))
}

fn reason(label: &str) -> Option<Reason> {
    REASONS.into_iter().find(|reason| reason.label() == label)
}

/// `GR16:-2`, `3 cycles`, or a resource's name.
fn detail(word: &str, next: Option<&str>) -> Detail {
    let pressure =
        word.rsplit_once(':').and_then(|(set, units)| Some(Detail::Pressure(intern(set), units.parse().ok()?)));
    let cycles = || word.parse().ok().filter(|_| next == Some("cycles")).map(Detail::Cycles);
    pressure.or_else(cycles).unwrap_or_else(|| Detail::Resource(intern(word)))
}

/// `: Data Latency=1 Reg=%7`
fn dependence(node: u16, text: &str) -> Option<(u16, Dependence, u8)> {
    let (kind, rest) = text.strip_prefix(": ")?.split_once(" Latency=")?;
    let kind = match kind.trim_end() {
        "Data" => Dependence::Data,
        "Anti" => Dependence::Anti,
        "Out" => Dependence::Output,
        "Flags" => Dependence::Flags,
        _ => Dependence::Memory,
    };
    Some((node, kind, leading_number::<u32>(rest)?.0.try_into().unwrap_or(u8::MAX)))
}

/// What follows the node in `hazard: SU(3) ReadyCycle = 2 is later than CurrCycle = 1 …`.
fn wait(why: &str) -> Wait {
    let cycle = |name| Some(leading_number::<u32>(why.split_once(name)?.1)?.0);
    match cycle("ReadyCycle = ").zip(cycle("CurrCycle = ")) {
        Some((ready, now)) => Wait::Operands { cycles: ready.saturating_sub(now) },
        None => Wait::Hazard,
    }
}

/// `GR8 Limit 6 Actual 7`, or `GR8: 5 <= 6(+ 0 livethru)`.
fn limit(text: &str) -> Option<(&str, i32)> {
    if text.ends_with(" livethru)") {
        let (set, rest) = text.split_once(": ")?;
        return Some((set, rest.split_once('(')?.0.rsplit(' ').next()?.parse().ok()?));
    }
    let (set, rest) = text.split_once(" Limit ")?;
    Some((set, leading_number(rest)?.0))
}

/// The node that was best until the candidate at `index` beat it.
fn beaten(candidates: &[Candidate], index: usize) -> Option<u16> {
    let (winner, earlier) = candidates[..=index].split_last()?;
    let previous = earlier.last().filter(|it| it.side == winner.side)?;
    // The best of one end is listed again when it beats the best of the other.
    let loser =
        if previous.node == winner.node { earlier.iter().rfind(|it| it.side != winner.side)? } else { previous };
    (loser.node != winner.node).then_some(loser.node)
}
