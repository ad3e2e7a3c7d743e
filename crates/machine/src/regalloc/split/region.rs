//! Splits an interval that spans blocks: into the region where one register serves it best, and the rest.
//!
//! Edges that share a block's entry or exit form a *bundle*, on all of which the value is in the same place. The
//! most promising registers are each tried for the cheapest set of bundles. Besides, the *compact* region holds the
//! bundles between dense uses, whatever is in the way: it gets an interval heavy enough to evict others. Blocks outside
//! both keep their uses together in a local interval.

use limpid_observe::Counter;
use smallvec::SmallVec;

use super::placement::{BorderConstraint, LiveThroughBlock, SpillPlacement};
use super::{PartId, REMAINDER, Splitter};
use crate::passes::Context;
use crate::regalloc::Allocator;
use crate::regalloc::interval::IntervalId;
use crate::regalloc::liveness::{Access, BlockRange, Occurrence, Segment};
use crate::regalloc::matrix::Unit;

/// The steps that region splitting may take for each instruction of a function.
const STEPS_PER_INSTRUCTION: usize = 200;

/// How many registers a region is sought for.
const CANDIDATES: usize = 6;
/// A split for a hint may add this share of the copies that it saves.
const HINT_MARGIN: f32 = 0.6;

/// What an interval does in one block.
#[derive(Clone, Copy)]
struct BlockInfo {
    span: BlockRange,
    /// From its first position in the block to its last.
    hull: Segment,
    /// The nodes at the block's entry and exit, where the interval is live there.
    nodes: [Option<u32>; 2],
    /// A range of the interval's occurrences.
    first: u32,
    count: u32,
}

impl BlockInfo {
    #[inline(always)]
    fn uses<'a>(&self, of_interval: &'a [Occurrence]) -> &'a [Occurrence] {
        &of_interval[self.first as usize..][..self.count as usize]
    }
}

#[derive(Default)]
pub struct Regions {
    /// At `2 * rank` the bundle of the block's entry, and after it that of its exit. Empty until first needed.
    bundles: Vec<u32>,
    /// By bundle: its node, if `bundle_of_node` agrees.
    node_of_bundle: Vec<u32>,
    bundle_of_node: Vec<u32>,
    blocks: Vec<BlockInfo>,
    /// Indices into `blocks`: those that are not live-through, and those that are.
    use_blocks: Vec<u32>,
    through_blocks: Vec<u32>,
    placement: SpillPlacement,
    /// What the blocks with uses want of their nodes, and how much.
    borders: Vec<(u32, BorderConstraint, f32)>,
    part_of_node: Vec<PartId>,
    best_nodes: Vec<u32>,
    budget: usize,
}

impl Regions {
    pub fn reset(&mut self, index_count: usize) {
        self.bundles.clear();
        self.budget = (index_count + 1000) * STEPS_PER_INSTRUCTION;
    }

    fn root(&mut self, mut at: u32) -> u32 {
        while self.bundles[at as usize] != at {
            self.bundles[at as usize] = self.bundles[self.bundles[at as usize] as usize];
            at = self.bundles[at as usize];
        }
        at
    }

    #[inline(always)]
    fn node(&mut self, border: u32) -> u32 {
        let bundle = self.bundles[border as usize];
        let node = &mut self.node_of_bundle[bundle as usize];
        if self.bundle_of_node.get(*node as usize) != Some(&bundle) {
            *node = self.bundle_of_node.len() as u32;
            self.bundle_of_node.push(bundle);
        }
        *node
    }
}

impl Allocator {
    pub(super) fn plan_global_split(&self, cx: &mut Context, splitter: &mut Splitter, id: IntervalId, by_region: bool) {
        let mut regions = std::mem::take(&mut splitter.regions);
        if by_region && regions.budget > 0 {
            self.find_bundles(cx, &mut regions);
            self.analyze_blocks(&mut regions, id);
            self.choose_regions(splitter, &mut regions, id);
            if regions.budget == 0 {
                cx.observer.count(Counter::NumRegionSplitsCapped);
            }
        }
        if splitter.parts.len() > 1 {
            self.cut_blocks(splitter, &regions, id);
        } else {
            let same_block =
                |a: &Occurrence, b: &Occurrence| self.live.rank_at(a.before()) == self.live.rank_at(b.before());
            for uses in self.occurrences(id).chunk_by(same_block) {
                let span = self.live.span_at(uses[0].before());
                isolate_uses(splitter, &uses[..uses.partition_point(|used| used.after() <= span.last_gap)]);
            }
        }
        splitter.regions = regions;
    }

    /// Plans a part that is in `unit`, if it moves in and out less often than the copies that it saves run.
    pub(super) fn plan_hinted_split(&self, cx: &Context, splitter: &mut Splitter, id: IntervalId, unit: Unit) -> bool {
        let saved = |uses: &[Occurrence]| -> f32 {
            let copies = uses.iter().filter(|used| self.copied_unit(used) == Some(unit));
            copies.map(|used| self.live.span_at(used.before()).frequency).sum()
        };
        // What is in the way in a block with uses costs at least that block's frequency.
        let limit = saved(self.occurrences(id)) * HINT_MARGIN;
        let is_hopeless = |used: &Occurrence| {
            let span = self.live.span_at(used.before());
            let within =
                self.segments(id).iter().filter(|segment| segment.start < span.end && segment.end > span.start);
            let mut within = within.map(|s| Segment { start: s.start.max(span.start), end: s.end.min(span.end) });
            span.frequency >= limit && within.any(|segment| !self.matrix.is_free(unit, &[segment]))
        };
        if splitter.regions.budget == 0 || self.occurrences(id).iter().any(is_hopeless) {
            return false;
        }
        let mut regions = std::mem::take(&mut splitter.regions);
        self.find_bundles(cx, &mut regions);
        self.analyze_blocks(&mut regions, id);
        let helps = self.solve(&mut regions, id, Some(unit), limit).is_some();
        if helps {
            let part = splitter.add_part(Some(unit));
            regions.part_of_node.clear();
            regions.part_of_node.resize(regions.bundle_of_node.len(), REMAINDER);
            regions.placement.chosen().for_each(|node| regions.part_of_node[node as usize] = part);
            self.cut_blocks(splitter, &regions, id);
        }
        splitter.regions = regions;
        helps
    }

    fn cut_blocks(&self, splitter: &mut Splitter, regions: &Regions, id: IntervalId) {
        for block in &regions.blocks {
            let parts = block.nodes.map(|node| node.map_or(REMAINDER, |node| regions.part_of_node[node as usize]));
            if block.count > 0 || parts != [REMAINDER; 2] {
                self.cut_block(splitter, block, parts, block.uses(self.occurrences(id)));
            } else {
                splitter.cut(block.span.start, REMAINDER);
            }
        }
    }

    /// The registers that are worth a full solution: those least in the way of the uses, and then least used at all.
    fn candidates(&self, regions: &Regions, id: IntervalId, limit: f32) -> SmallVec<[Unit; 8]> {
        let hull = self.hull(id);
        let hint = self.intervals[id as usize].hint;
        let occurrences = self.occurrences(id);
        let mut ranked: SmallVec<[(f32, u32, Unit); 32]> = self.order.iter().map(|&unit| (0.0, 0, unit)).collect();
        for block in regions.use_blocks.iter().map(|&index| &regions.blocks[index as usize]) {
            let uses = block.uses(occurrences);
            for (cost, _, unit) in ranked.iter_mut().filter(|entry| entry.0 < limit && !uses.is_empty()) {
                *cost += f32::from(self.constraints(block, uses, Some(*unit)).1) * block.span.frequency;
            }
        }
        ranked.retain(|entry| entry.0 < limit);
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Only those that the cost leaves a chance need the slower measure.
        let highest = ranked.get(CANDIDATES - 1).map_or(limit, |entry| entry.0);
        ranked.retain(|entry| entry.0 <= highest);
        for (_, crowding, unit) in ranked.iter_mut().filter(|entry| Some(entry.2) != hint) {
            *crowding = self.matrix.crowding(*unit, hull);
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        ranked.iter().take(CANDIDATES).map(|entry| entry.2).collect()
    }

    fn find_bundles(&self, cx: &Context, regions: &mut Regions) {
        if !regions.bundles.is_empty() {
            return;
        }
        let borders = self.live.spans.len() as u32 * 2;
        regions.bundles.extend(0..borders);
        regions.node_of_bundle.resize(borders as usize, 0);
        for (rank, span) in self.live.spans.iter().enumerate() {
            for successor in cx.function.successors(span.block) {
                let exit = regions.root(rank as u32 * 2 + 1);
                let entry = regions.root(self.live.rank_of(successor) * 2);
                regions.bundles[exit.max(entry) as usize] = exit.min(entry);
            }
        }
        for border in 0..borders {
            regions.bundles[border as usize] = regions.root(border);
        }
    }

    fn analyze_blocks(&self, regions: &mut Regions, id: IntervalId) {
        regions.blocks.clear();
        regions.bundle_of_node.clear();
        let occurrences = self.occurrences(id);
        let mut next = 0;
        for &Segment { mut start, end } in self.segments(id) {
            while start < end {
                let rank = self.live.rank_at(start);
                let span = self.live.spans[rank as usize];
                let stop = end.min(span.end);
                let entry = (start == span.start).then(|| regions.node(rank * 2));
                let exit = (stop == span.end).then(|| regions.node(rank * 2 + 1));
                match regions.blocks.last_mut() {
                    Some(block) if block.span.start == span.start => {
                        block.hull.end = stop;
                        block.nodes[1] = exit;
                    }
                    _ => {
                        let count = occurrences[next..].iter().take_while(|used| used.before() < span.end).count();
                        let hull = Segment { start, end: stop };
                        let first = next as u32;
                        regions.blocks.push(BlockInfo { span, hull, nodes: [entry, exit], first, count: count as u32 });
                        next += count;
                    }
                }
                start = stop;
            }
        }
        regions.use_blocks.clear();
        regions.through_blocks.clear();
        regions.placement.live_through.clear();
        for (index, block) in regions.blocks.iter().enumerate() {
            if let (0, [Some(entry), Some(exit)]) = (block.count, block.nodes) {
                regions.through_blocks.push(index as u32);
                regions
                    .placement
                    .live_through
                    .push(LiveThroughBlock { nodes: [entry, exit], frequency: block.span.frequency });
            } else {
                regions.use_blocks.push(index as u32);
            }
        }
        regions.placement.prepare(regions.bundle_of_node.len());
        regions.budget = regions.budget.saturating_sub(regions.blocks.len() + self.length(id) as usize / 8);
    }

    /// Adds a part for the best register's region and one for the compact region, where there are such.
    fn choose_regions(&self, splitter: &mut Splitter, regions: &mut Regions, id: IntervalId) {
        regions.part_of_node.clear();
        regions.part_of_node.resize(regions.bundle_of_node.len(), REMAINDER);
        let mut limit = self.block_split_cost(regions, id);
        let mut compact = None;
        if !regions.through_blocks.is_empty() && self.solve(regions, id, None, f32::INFINITY).is_some() {
            let part = splitter.add_part(None);
            regions.placement.chosen().for_each(|node| regions.part_of_node[node as usize] = part);
            compact = Some(part);
            limit = f32::INFINITY;
        }
        let mut best = None;
        for unit in self.candidates(regions, id, limit) {
            if let Some(cost) = self.solve(regions, id, Some(unit), limit) {
                best = Some(unit);
                limit = cost;
                regions.best_nodes.clear();
                regions.best_nodes.extend(regions.placement.chosen());
            }
        }
        if best.is_some() {
            let part = splitter.add_part(best);
            regions.best_nodes.iter().for_each(|&node| regions.part_of_node[node as usize] = part);
        }
        if let Some(part) = compact {
            splitter.parts[part as usize].is_final = regions.part_of_node.iter().all(|&other| other == part);
        }
    }

    /// What it costs to keep the value in a register only within each block that uses it.
    fn block_split_cost(&self, regions: &Regions, id: IntervalId) -> f32 {
        let cost = |&index: &u32| {
            let block = &regions.blocks[index as usize];
            let uses = block.uses(self.occurrences(id));
            let is_updated =
                block.nodes.iter().all(Option::is_some) && uses.iter().any(|used| used.access.contains(Access::WRITE));
            block.span.frequency * f32::from(u8::from(!uses.is_empty()) + u8::from(is_updated))
        };
        regions.use_blocks.iter().map(cost).sum()
    }

    /// What the entry and the exit of a block with uses want, and how many moves it needs even if they get it.
    #[inline(always)]
    fn constraints(&self, block: &BlockInfo, uses: &[Occurrence], unit: Option<Unit>) -> ([BorderConstraint; 2], u8) {
        let unhindered = if uses.is_empty() { BorderConstraint::PrefSpill } else { BorderConstraint::PrefReg };
        let Some((first, last)) = unit.and_then(|unit| self.matrix.busy_hull(unit, block.hull)) else {
            return ([unhindered; 2], 0);
        };
        let (first_use, last_use) = match uses {
            [] => (u32::MAX, 0),
            _ => (uses[0].after(), uses[uses.len() - 1].before()),
        };
        let entry = match first {
            _ if first < block.span.start + 2 => BorderConstraint::MustSpill,
            _ if first < first_use => BorderConstraint::PrefSpill,
            _ => BorderConstraint::PrefReg,
        };
        let exit = match last {
            _ if last >= block.span.last_gap => BorderConstraint::MustSpill,
            _ if last >= last_use => BorderConstraint::PrefSpill,
            _ => BorderConstraint::PrefReg,
        };
        let moves_in = block.nodes[0].is_some() && (entry != BorderConstraint::PrefReg || first < last_use);
        let moves_out = block.nodes[1].is_some() && (exit != BorderConstraint::PrefReg || last >= first_use);
        ([entry, exit], if uses.is_empty() { 0 } else { u8::from(moves_in) + u8::from(moves_out) })
    }

    /// Finds the best region for `unit`, or the compact region. Gives its cost, if it has any bundle and costs less
    /// than `limit`.
    fn solve(&self, regions: &mut Regions, id: IntervalId, unit: Option<Unit>, limit: f32) -> Option<f32> {
        let Regions { placement, blocks, use_blocks, through_blocks, borders, budget, .. } = regions;
        placement.begin();
        *budget = budget.saturating_sub(use_blocks.len());
        let mut cost = 0.0;
        let occurrences = self.occurrences(id);
        borders.clear();
        for &index in use_blocks.iter() {
            let block = &blocks[index as usize];
            let (constraints, moves) = self.constraints(block, block.uses(occurrences), unit);
            cost += f32::from(moves) * block.span.frequency;
            if cost >= limit {
                return None;
            }
            for (node, constraint) in block.nodes.into_iter().zip(constraints) {
                if let Some(node) = node.filter(|_| block.count > 0 || constraint == BorderConstraint::MustSpill) {
                    placement.add_constraint(node, constraint, block.span.frequency);
                    borders.extend((block.count > 0).then_some((node, constraint, block.span.frequency)));
                }
            }
        }
        let steps = placement.solve(|through| {
            let Some(unit) = unit else { return Some(([BorderConstraint::PrefSpill; 2], 2.0)) };
            let span = &blocks[through_blocks[through] as usize].span;
            let (first, last) = self.matrix.busy_hull(unit, Segment { start: span.start, end: span.end })?;
            let constraint =
                |is_taken| if is_taken { BorderConstraint::MustSpill } else { BorderConstraint::PrefSpill };
            Some(([constraint(first < span.start + 2), constraint(last >= span.last_gap)], 1.0))
        });
        *budget = budget.saturating_sub(steps);
        placement.chosen().next()?;
        cost += placement.through_cost();
        for &(node, constraint, frequency) in borders.iter() {
            cost +=
                if placement.in_register(node) == (constraint == BorderConstraint::PrefReg) { 0.0 } else { frequency };
        }
        (cost < limit).then_some(cost)
    }

    /// Cuts one block, which the value enters and leaves in the given parts.
    fn cut_block(
        &self,
        splitter: &mut Splitter,
        block: &BlockInfo,
        [entering, leaving]: [PartId; 2],
        uses: &[Occurrence],
    ) {
        let span = &block.span;
        let interference = |part: PartId| self.matrix.busy_hull(splitter.parts[part as usize].hint?, block.hull);
        let entry_interference = interference(entering);
        let exit_interference = interference(leaving);
        splitter.cut(span.start, entering);
        if entering == leaving && entering != REMAINDER && entry_interference.is_none() {
            return;
        }
        // Uses by terminators stay with the part that leaves the block, since no move can follow them.
        let last_gap = if block.nodes[1].is_some() { span.last_gap } else { span.end };
        let mut uses = &uses[..uses.partition_point(|used| used.after() <= last_gap)];
        let mut left_at = span.start;
        if entering != REMAINDER {
            let free_until = entry_interference.map_or(u32::MAX, |(first, _)| first);
            let served = uses.partition_point(|used| used.after().min(block.hull.end) <= free_until);
            left_at = if served == 0 { span.start + 2 } else { uses[served - 1].after() };
            uses = &uses[served..];
            splitter.cut(left_at, REMAINDER);
        }
        if leaving == REMAINDER {
            return isolate_uses(splitter, uses);
        }
        let free_from = exit_interference.map_or(0, |(_, last)| last + 1);
        if entering != REMAINDER && free_from <= left_at {
            return splitter.cut(left_at, leaving);
        }
        let unserved = uses.partition_point(|used| used.before().max(block.hull.start) < free_from);
        isolate_uses(splitter, &uses[..unserved]);
        splitter.cut(uses.get(unserved).map_or(last_gap, |used| used.before()), leaving);
    }
}

/// Gives several uses in one block a part of their own.
fn isolate_uses(splitter: &mut Splitter, uses: &[Occurrence]) {
    if let [first, .., last] = uses {
        splitter.isolate(first.before(), last.after(), None);
    }
}
