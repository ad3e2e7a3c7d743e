//! Disjoint sets of virtual registers whose live ranges do not overlap, each with the union of those ranges.

use limpid_mc::PhysReg;
use limpid_mir::{MachineFunction, Reg, RegNames};

use crate::regalloc::liveness::{Liveness, Segment};

/// The segments that merging may move or compare, for each register of a function.
const STEPS_PER_REGISTER: usize = 1024;

#[derive(Clone, Copy)]
struct Web {
    parent: u32,
    /// An index into `lists`, or `u32::MAX` for a lone register, whose segments are in the liveness.
    list: u32,
    has_phi: bool,
    /// A physical register that a member is copied to or from.
    hint: Option<PhysReg>,
}

#[derive(Default)]
pub struct Webs {
    webs: Vec<Web>,
    lists: Vec<Vec<Segment>>,
    lists_in_use: usize,
    free_lists: Vec<u32>,
    /// The registers that were made children of others.
    absorbed: Vec<u32>,
    names: RegNames,
    budget: usize,
    /// How many merges were not tried, for want of budget.
    pub capped: u64,
}

impl Webs {
    pub fn reset(&mut self, reg_count: usize) {
        self.webs.clear();
        self.webs.extend((0..reg_count as u32).map(|parent| Web {
            parent,
            list: u32::MAX,
            has_phi: false,
            hint: None,
        }));
        self.lists_in_use = 0;
        self.free_lists.clear();
        self.absorbed.clear();
        self.budget = (reg_count + 1000) * STEPS_PER_REGISTER;
        self.capped = 0;
    }

    pub fn note_phi(&mut self, reg: Reg) {
        self.webs[reg.index()].has_phi = true;
    }

    pub fn note_hint(&mut self, reg: Reg, register: PhysReg) {
        self.webs[reg.index()].hint.get_or_insert(register);
    }

    fn root(&mut self, reg: Reg) -> usize {
        let mut at = reg.index();
        while self.webs[at].parent as usize != at {
            self.webs[at].parent = self.webs[self.webs[at].parent as usize].parent;
            at = self.webs[at].parent as usize;
        }
        at
    }

    /// How much is gained if `result` joins the web of `input` rather than another.
    pub fn attraction(&mut self, result: Reg, input: Reg) -> i32 {
        let result = self.root(result);
        let input = self.root(input);
        let ours = self.webs[result];
        let theirs = self.webs[input];
        let hints = ours.hint.zip(theirs.hint).map_or(0, |(a, b)| if a == b { 1 } else { -1 });
        8 * i32::from(result == input) + 4 * i32::from(theirs.has_phi) + hints
    }

    /// The live range of the web that `root` names.
    pub fn segments<'a>(&'a self, live: &'a Liveness, root: Reg) -> &'a [Segment] {
        self.lists.get(self.webs[root.index()].list as usize).map_or_else(|| live.segments_of(root), Vec::as_slice)
    }

    /// Merges two webs unless they interfere. Returns whether they are one now.
    pub fn try_merge(&mut self, live: &Liveness, a: Reg, b: Reg) -> bool {
        let a = Reg::from_index(self.root(a));
        let b = Reg::from_index(self.root(b));
        if a == b {
            return true;
        }
        let mut long = self.segments(live, a);
        let mut short = self.segments(live, b);
        if long.len() < short.len() {
            std::mem::swap(&mut long, &mut short);
        }
        // Moving segments up is a block copy, far cheaper for each than a search.
        let behind = long.len() - long.partition_point(|segment| short.first().is_some_and(|s| segment.end < s.start));
        let steps = short.len() * 8 + behind / 8;
        if steps > self.budget.max(64) {
            self.capped += 1;
            return false;
        }
        let interferes = short.iter().any(|segment| {
            long = &long[long.partition_point(|other| other.end <= segment.start)..];
            long.first().is_some_and(|other| other.start < segment.end)
        });
        self.budget = self.budget.saturating_sub(steps);
        if !interferes {
            self.merge(live, a, b);
        }
        !interferes
    }

    /// Merges two webs that do not interfere.
    pub fn merge(&mut self, live: &Liveness, a: Reg, b: Reg) {
        let mut kept = self.root(a);
        let mut gone = self.root(b);
        let size = |root: usize| (self.segments(live, Reg::from_index(root)).len(), self.webs[root].list != u32::MAX);
        if size(kept) < size(gone) {
            std::mem::swap(&mut kept, &mut gone);
        }
        if self.webs[kept].list == u32::MAX {
            self.webs[kept].list = self.new_list(live.segments_of(Reg::from_index(kept)));
        }
        let mut list = std::mem::take(&mut self.lists[self.webs[kept].list as usize]);
        insert_all(&mut list, self.segments(live, Reg::from_index(gone)));
        self.lists[self.webs[kept].list as usize] = list;
        let old = self.webs[gone];
        self.free_lists.extend((old.list != u32::MAX).then_some(old.list));
        self.webs[gone].parent = kept as u32;
        self.webs[kept].has_phi |= old.has_phi;
        self.webs[kept].hint = self.webs[kept].hint.or(old.hint);
        self.absorbed.push(gone as u32);
    }

    fn new_list(&mut self, segments: &[Segment]) -> u32 {
        let index = self.free_lists.pop().unwrap_or_else(|| {
            self.lists_in_use += 1;
            self.lists.resize_with(self.lists.len().max(self.lists_in_use), Vec::new);
            self.lists_in_use as u32 - 1
        });
        self.lists[index as usize].clear();
        self.lists[index as usize].extend_from_slice(segments);
        index
    }

    /// Ends the merging: [`Self::name`] works from here on, and each web has the size of its widest member.
    pub fn flatten(&mut self, function: &mut MachineFunction) {
        self.names.reset(self.webs.len());
        for at in 0..self.absorbed.len() {
            let reg = Reg::from_index(self.absorbed[at] as usize);
            let root = Reg::from_index(self.root(reg));
            self.names.set(reg, root);
            function[root].size = function[root].size.max(function[reg].size);
        }
        for at in 0..function.variables.len() {
            function.variables[at].value.rename(|reg| self.name(reg));
        }
    }

    pub fn has_merged(&self) -> bool {
        !self.absorbed.is_empty()
    }

    /// The names of the webs with several members, with repeats.
    pub fn merged(&self) -> impl Iterator<Item = Reg> + '_ {
        self.absorbed.iter().map(|&reg| self.name(Reg::from_index(reg as usize)))
    }

    /// The register that stands for the web of `reg`.
    #[inline]
    pub fn name(&self, reg: Reg) -> Reg {
        self.names.of(reg)
    }
}

/// Adds sorted `segments` to the sorted `list`, which they do not overlap.
fn insert_all(list: &mut Vec<Segment>, segments: &[Segment]) {
    if let [segment] = *segments {
        let at = list.partition_point(|other| other.start < segment.start);
        let joins_next = list.get(at).is_some_and(|next| next.start == segment.end);
        match at.checked_sub(1).filter(|&before| list[before].end == segment.start) {
            Some(before) => list[before].end = segment.end,
            None if joins_next => list[at].start = segment.start,
            None => list.insert(at, segment),
        }
        return;
    }
    let mut unmoved = list.len();
    list.extend_from_slice(segments);
    for (before, &segment) in segments.iter().enumerate().rev() {
        let at = list[..unmoved].partition_point(|other| other.start < segment.start);
        list.copy_within(at..unmoved, at + before + 1);
        list[at + before] = segment;
        unmoved = at;
    }
}
