//! Numbers the instructions, and finds where each register is live, as sorted segments of positions.
//!
//! Blocks are ranked in reverse postorder. Each block's label and each instruction take one index `i`, and two
//! positions: inputs are read at `2i` and results written at `2i + 1`. The even position is also the *gap* before the
//! instruction, where moves go. A register may have many definitions. A `PHI` defines its result at the label, and
//! keeps each input live to the end of that predecessor.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::analysis::Cfg;

use crate::mc::{InstrFlags, Opcode, PhysReg, RegMask, members};
use crate::mir::{MBlock, MInst, MachineFunction, Operand, Reg, Touched};

/// The positions `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
}

/// Whether one of the sorted `segments` holds `position`.
pub fn covers(segments: &[Segment], position: u32) -> bool {
    segments.get(segments.partition_point(|segment| segment.end <= position)).is_some_and(|s| s.start <= position)
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
        const EARLY = 4;
        /// The instruction is a `COPY`.
        const COPY = 8;
        /// A `PHI` reads the register on leaving the block of this index.
        const LIVE_OUT = 16;
    }
}

/// All that one instruction does with one virtual register.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occurrence {
    pub index: u32,
    pub access: Access,
}

impl Occurrence {
    /// The gap before the instruction.
    pub fn before(self) -> u32 {
        self.index * 2
    }

    /// The gap after the instruction.
    pub fn after(self) -> u32 {
        self.index * 2 + 2
    }

    /// The positions at which the instruction needs the value in a register.
    pub fn segment(self) -> Segment {
        let late = !self.access.intersects(Access::READ | Access::EARLY);
        let writes = self.access.contains(Access::WRITE);
        Segment { start: self.before() + u32::from(late), end: self.before() + 1 + u32::from(writes) }
    }
}

/// A block's positions.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub block: MBlock,
    pub start: u32,
    pub end: u32,
    /// The last gap: the one before the first terminator.
    pub last_gap: u32,
    pub frequency: f32,
}

#[derive(Clone, Copy)]
struct Slot {
    inst: PackedOption<MInst>,
    rank: u32,
}

/// For each block, the last register that was found to be live in, live out, or defined there.
#[derive(Clone, Copy)]
struct Marks {
    live_in: u32,
    live_out: u32,
    defined: u32,
}

#[derive(Default)]
pub struct Liveness {
    /// By rank.
    pub spans: Vec<Span>,
    /// Each register's segments, then whatever the allocator appends.
    pub segments: Vec<Segment>,
    /// Each register's occurrences, then whatever the allocator appends.
    pub occurrences: Vec<Occurrence>,
    /// Where physical registers carry values.
    pub fixed: Vec<(PhysReg, Segment)>,
    /// Positions at which physical registers are destroyed, in order.
    pub clobbers: Vec<(u32, RegMask)>,
    /// The indices of calls, in order.
    pub calls: Vec<u32>,
    slots: Vec<Slot>,
    ranks: Vec<u32>,
    first_segment: Vec<u32>,
    first_occurrence: Vec<u32>,
    found: Vec<(u32, Occurrence)>,
    predecessors: Vec<u32>,
    first_predecessor: Vec<u32>,
    marks: Vec<Marks>,
    touched: Vec<u64>,
    work: Vec<u32>,
    /// The blocks that long walks may still visit.
    budget: usize,
    /// By rank: the positions of all the cycles that overlap there. Empty until the budget is spent.
    cycles: Vec<Segment>,
    /// How many registers were given one segment that holds all of their life, for want of budget.
    pub widened: u64,
}

const WALKED_BLOCKS_PER_INSTRUCTION: usize = 48;
/// A walk of no more blocks than this is always finished.
const SHORT_WALK: usize = 64;

impl Liveness {
    /// Finds where all registers are live, the physical ones too.
    pub fn compute(&mut self, function: &MachineFunction, cfg: &Cfg) {
        self.scan::<true>(function, cfg, &[]);
        self.find_all_segments(function);
    }

    /// Finds where the virtual registers that are `wanted` are live.
    pub fn compute_for(&mut self, function: &MachineFunction, cfg: &Cfg, wanted: &[bool]) {
        self.scan::<false>(function, cfg, wanted);
        self.find_all_segments(function);
    }

    fn find_all_segments(&mut self, function: &MachineFunction) {
        (self.budget, self.widened) = ((self.slots.len() + 2000) * WALKED_BLOCKS_PER_INSTRUCTION, 0);
        self.cycles.clear();
        self.sort_occurrences(function.reg_count());
        self.segments.clear();
        self.first_segment.clear();
        for reg in 0..function.reg_count() {
            self.first_segment.push(self.segments.len() as u32);
            if self.first_occurrence[reg] != self.first_occurrence[reg + 1] {
                self.find_segments(reg);
            }
        }
        self.first_segment.push(self.segments.len() as u32);
    }

    pub fn segment_range(&self, reg: Reg) -> Range<u32> {
        self.first_segment[reg.index()]..self.first_segment[reg.index() + 1]
    }

    pub fn occurrence_range(&self, reg: Reg) -> Range<u32> {
        self.first_occurrence[reg.index()]..self.first_occurrence[reg.index() + 1]
    }

    pub fn segments_of(&self, reg: Reg) -> &[Segment] {
        let range = self.segment_range(reg);
        &self.segments[range.start as usize..range.end as usize]
    }

    pub fn occurrences_of(&self, reg: Reg) -> &[Occurrence] {
        let range = self.occurrence_range(reg);
        &self.occurrences[range.start as usize..range.end as usize]
    }

    /// One more than the last index.
    pub fn index_count(&self) -> usize {
        self.slots.len()
    }

    /// The instruction with this index; none for a label.
    #[inline]
    pub fn inst(&self, index: u32) -> Option<MInst> {
        self.slots[index as usize].inst.expand()
    }

    /// The rank of the block that holds `position`.
    #[inline]
    pub fn rank_at(&self, position: u32) -> u32 {
        self.slots[position as usize / 2].rank
    }

    #[inline]
    pub fn span_at(&self, position: u32) -> &Span {
        &self.spans[self.rank_at(position) as usize]
    }

    pub fn rank_of(&self, block: MBlock) -> u32 {
        self.ranks[block.as_u32() as usize]
    }

    pub fn span_of(&self, block: MBlock) -> &Span {
        &self.spans[self.rank_of(block) as usize]
    }

    fn rank_blocks(&mut self, function: &MachineFunction, cfg: &Cfg) {
        let order = cfg.reverse_postorder();
        self.ranks.clear();
        self.ranks.resize(function.blocks.len(), u32::MAX);
        for (rank, &block) in order.iter().enumerate() {
            self.ranks[block as usize] = rank as u32;
        }
        self.predecessors.clear();
        self.first_predecessor.clear();
        for &block in order {
            self.first_predecessor.push(self.predecessors.len() as u32);
            let ranks = cfg.predecessors(block).iter().map(|&from| self.ranks[from as usize]);
            self.predecessors.extend(ranks.filter(|&rank| rank != u32::MAX));
        }
        self.first_predecessor.push(self.predecessors.len() as u32);
        self.marks.clear();
        self.marks.resize(order.len(), Marks { live_in: u32::MAX, live_out: u32::MAX, defined: u32::MAX });
        self.touched.clear();
        self.touched.resize(order.len().div_ceil(64), 0);
    }

    /// Numbers the instructions and lists every register that each one names.
    fn scan<const ALL: bool>(&mut self, function: &MachineFunction, cfg: &Cfg, wanted: &[bool]) {
        self.rank_blocks(function, cfg);
        self.spans.clear();
        self.slots.clear();
        self.found.clear();
        self.fixed.clear();
        self.clobbers.clear();
        self.calls.clear();
        // For each physical register, its latest entry in `fixed`.
        let mut open = [u32::MAX; 64];
        let mut has_phis = false;
        for (rank, &block) in cfg.reverse_postorder().iter().enumerate() {
            let (rank, block) = (rank as u32, MBlock::from_u32(block));
            let label = self.slots.len() as u32;
            self.slots.push(Slot { inst: None.into(), rank });
            let mut last_gap = None;
            for inst in function.insts(block) {
                let data = &function[inst];
                if data.opcode == Opcode::PHI {
                    has_phis = true;
                    let occurrence = Occurrence { index: label, access: Access::WRITE | Access::EARLY };
                    self.found.push((function.reg_at(inst, 0).index() as u32, occurrence));
                    continue;
                }
                let index = self.slots.len() as u32;
                self.slots.push(Slot { inst: inst.into(), rank });
                if data.is_terminator() {
                    last_gap.get_or_insert(index * 2);
                }
                let (touched, early, clobbered) = self.note_operands::<ALL>(function, inst, index, wanted);
                if ALL && (!touched.is_empty() || data.is(InstrFlags::CALL | InstrFlags::RETURN) || clobbered != 0) {
                    self.note_clobbers(function, inst, index, early, clobbered);
                    self.note_fixed(touched, index * 2, label * 2, &mut open);
                }
            }
            let end = self.slots.len() as u32 * 2;
            let frequency = function[block].frequency;
            self.spans.push(Span { block, start: label * 2, end, last_gap: last_gap.unwrap_or(end), frequency });
        }
        if !has_phis {
            return;
        }
        for span in &self.spans {
            for phi in function.phis(span.block) {
                for pair in function.operands(phi)[1..].chunks_exact(2) {
                    let (Operand::Use(reg), Operand::Block(from)) = (pair[0], pair[1]) else { continue };
                    let index = self.spans[self.ranks[from.as_u32() as usize] as usize].start / 2;
                    self.found.push((reg.index() as u32, Occurrence { index, access: Access::LIVE_OUT }));
                }
            }
        }
    }

    /// Lists the virtual registers. Returns the physical ones, those written early, and those that are destroyed.
    #[inline(always)]
    fn note_operands<const ALL: bool>(
        &mut self,
        function: &MachineFunction,
        inst: MInst,
        index: u32,
        wanted: &[bool],
    ) -> (Touched, RegMask, RegMask) {
        let base = if function[inst].opcode == Opcode::COPY { Access::COPY } else { Access::empty() };
        let first_found = self.found.len();
        let mut note = |reg: Reg, access: Access| {
            if reg.is_virtual() && (ALL || wanted[reg.index()]) {
                let number = reg.index() as u32;
                match self.found[first_found..].iter_mut().find(|(known, _)| *known == number) {
                    Some((_, occurrence)) => occurrence.access |= access,
                    None => self.found.push((number, Occurrence { index, access: access | base })),
                }
            }
            reg.mask()
        };
        let (mut touched, mut early, mut clobbered) = (function.facts(inst).implicit, 0, 0);
        for operand in function.operands(inst) {
            match *operand {
                Operand::Def(reg) => touched.writes |= note(reg, Access::WRITE),
                Operand::EarlyDef(reg) => early |= note(reg, Access::WRITE | Access::EARLY),
                Operand::Clobbers([low, _]) => clobbered |= low,
                _ => operand.for_each_use(|reg| touched.reads |= note(reg, Access::READ)),
            }
        }
        touched.writes |= early;
        (touched, early, clobbered)
    }

    #[inline]
    fn note_clobbers(
        &mut self,
        function: &MachineFunction,
        inst: MInst,
        index: u32,
        mut early: RegMask,
        clobbered: RegMask,
    ) {
        let data = &function[inst];
        if data.is(InstrFlags::RETURN) {
            // The epilogue comes between the last gap and a tail call.
            early |= function.frame.preserved.mask();
        } else if data.is(InstrFlags::CALL) {
            self.calls.push(index);
        } else if data.is(InstrFlags::PSEUDO) {
            // What expands to several instructions may use its scratch registers before it has read its inputs.
            early |= clobbered | function.facts(inst).implicit.writes;
        }
        if early != 0 {
            self.clobbers.push((index * 2, early));
        }
        if clobbered != 0 {
            self.clobbers.push((index * 2 + 1, clobbered));
        }
    }

    #[inline]
    fn note_fixed(
        &mut self,
        Touched { reads, writes }: Touched,
        position: u32,
        block_start: u32,
        open: &mut [u32; 64],
    ) {
        for register in members(reads) {
            match self.fixed.get_mut(open[register.index()] as usize) {
                Some((_, segment)) if segment.start >= block_start => segment.end = position + 1,
                _ => {
                    open[register.index()] = self.fixed.len() as u32;
                    self.fixed.push((register, Segment { start: block_start, end: position + 1 }));
                }
            }
        }
        for register in members(writes) {
            open[register.index()] = self.fixed.len() as u32;
            self.fixed.push((register, Segment { start: position + 1, end: position + 2 }));
        }
    }

    /// Groups the occurrences by register, keeping their order: `LIVE_OUT` ones come last.
    fn sort_occurrences(&mut self, reg_count: usize) {
        self.first_occurrence.clear();
        self.first_occurrence.resize(reg_count + 2, 0);
        for &(reg, _) in &self.found {
            self.first_occurrence[reg as usize + 2] += 1;
        }
        let mut total = 0;
        for count in &mut self.first_occurrence {
            total += *count;
            *count = total;
        }
        self.occurrences.clear();
        self.occurrences.resize(self.found.len(), Occurrence::default());
        for &(reg, occurrence) in &self.found {
            let next = &mut self.first_occurrence[reg as usize + 1];
            self.occurrences[*next as usize] = occurrence;
            *next += 1;
        }
    }

    fn find_segments(&mut self, reg: usize) {
        let range = self.first_occurrence[reg] as usize..self.first_occurrence[reg + 1] as usize;
        let occurrences = &self.occurrences[range.clone()];
        let (Some(first), Some(last)) = (occurrences.first(), occurrences.last()) else { return };
        let mut builder = Builder { floor: self.segments.len(), segments: &mut self.segments };
        let is_local = !first.access.contains(Access::READ)
            && !last.access.contains(Access::LIVE_OUT)
            && self.slots[first.index as usize].rank == self.slots[last.index as usize].rank;
        if is_local {
            occurrences.iter().for_each(|&occurrence| builder.add(occurrence));
            return;
        }
        let Some(words) = self.mark_live_blocks(reg as u32, range.clone()) else { return self.widen(range) };
        let mut builder = Builder { floor: self.segments.len(), segments: &mut self.segments };
        let mut occurrences = &self.occurrences[range];
        for word in words {
            let mut bits = std::mem::take(&mut self.touched[word]);
            while bits != 0 {
                let rank = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let (span, marks) = (&self.spans[rank], self.marks[rank]);
                if marks.live_in == reg as u32 {
                    builder.open(Segment { start: span.start, end: span.start + 1 });
                }
                while let [occurrence, rest @ ..] = occurrences
                    && occurrence.before() < span.end
                    && !occurrence.access.contains(Access::LIVE_OUT)
                {
                    builder.add(*occurrence);
                    occurrences = rest;
                }
                if marks.live_out == reg as u32 {
                    builder.extend(span.end);
                }
            }
        }
    }

    /// Walks back from each use to the definitions. Returns the words of `touched` that have bits set, unless the
    /// walk takes too long.
    fn mark_live_blocks(&mut self, reg: u32, occurrences: Range<usize>) -> Option<Range<usize>> {
        let (mut lowest, mut highest) = (usize::MAX, 0);
        for occurrence in &self.occurrences[occurrences] {
            let rank = self.slots[occurrence.index as usize].rank as usize;
            (lowest, highest) = (lowest.min(rank), highest.max(rank));
            self.touched[rank / 64] |= 1 << (rank % 64);
            let marks = &mut self.marks[rank];
            if occurrence.access.contains(Access::LIVE_OUT) {
                marks.live_out = reg;
            }
            if occurrence.access.intersects(Access::READ | Access::LIVE_OUT)
                && marks.defined != reg
                && marks.live_in != reg
            {
                marks.live_in = reg;
                self.work.push(rank as u32);
            }
            if occurrence.access.contains(Access::WRITE) {
                marks.defined = reg;
            }
        }
        let (mut steps, limit) = (0, self.budget.max(SHORT_WALK));
        while let Some(rank) = self.work.pop() {
            steps += 1;
            if steps > limit {
                self.work.clear();
                self.touched[lowest / 64..=highest / 64].fill(0);
                self.budget = 0;
                return None;
            }
            let edges = self.first_predecessor[rank as usize]..self.first_predecessor[rank as usize + 1];
            for &from in &self.predecessors[edges.start as usize..edges.end as usize] {
                let rank = from as usize;
                let marks = &mut self.marks[rank];
                marks.live_out = reg;
                if marks.defined != reg && marks.live_in != reg {
                    marks.live_in = reg;
                    (lowest, highest) = (lowest.min(rank), highest.max(rank));
                    self.touched[rank / 64] |= 1 << (rank % 64);
                    self.work.push(from);
                }
            }
        }
        self.budget = self.budget.saturating_sub(steps);
        Some(lowest / 64..highest / 64 + 1)
    }

    /// Gives a register one segment: every block that holds an occurrence, all between, and the cycles through those.
    #[cold]
    fn widen(&mut self, occurrences: Range<usize>) {
        if self.cycles.is_empty() {
            self.find_cycles();
        }
        let cycles = self.occurrences[occurrences].iter().map(|used| self.cycles[self.rank_at(used.before()) as usize]);
        let hull = cycles.reduce(|a, b| Segment { start: a.start.min(b.start), end: a.end.max(b.end) });
        self.segments.extend(hull);
        self.widened += 1;
    }

    fn find_cycles(&mut self) {
        let mut first = 0;
        while first < self.spans.len() {
            let (mut rank, mut last) = (first, first);
            while rank <= last {
                let edges = self.first_predecessor[rank] as usize..self.first_predecessor[rank + 1] as usize;
                last = self.predecessors[edges].iter().fold(last, |last, &from| last.max(from as usize));
                rank += 1;
            }
            self.cycles.resize(last + 1, Segment { start: self.spans[first].start, end: self.spans[last].end });
            first = last + 1;
        }
    }
}

/// Appends one register's segments in order, joining those that touch.
struct Builder<'a> {
    segments: &'a mut Vec<Segment>,
    floor: usize,
}

impl Builder<'_> {
    #[inline]
    fn open(&mut self, segment: Segment) {
        match self.segments[self.floor..].last_mut() {
            Some(last) if last.end >= segment.start => last.end = segment.end,
            _ => self.segments.push(segment),
        }
    }

    #[inline]
    fn extend(&mut self, end: u32) {
        self.segments.last_mut().expect("a definition or the block's start came first").end = end;
    }

    #[inline]
    fn add(&mut self, occurrence: Occurrence) {
        if occurrence.access.contains(Access::READ) {
            self.extend(occurrence.segment().end);
        } else {
            self.open(occurrence.segment());
        }
    }
}
