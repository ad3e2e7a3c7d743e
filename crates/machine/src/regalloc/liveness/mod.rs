//! Numbers the instructions, and finds where each register is live, as sorted segments of positions.
//!
//! Blocks are ranked in reverse postorder. Each block's label and each instruction take one index `i`, and two
//! positions: inputs are read at `2i` and results written at `2i + 1`. The even position is also the *gap* before the
//! instruction, where moves go. A register may have many definitions. A `PHI` defines its result at the label, and
//! keeps each input live to the end of that predecessor.
//!
//! [`scan`] lists each register's occurrences, [`blocks`] follows the registers that cross blocks, and [`segments`]
//! joins the two.

mod blocks;
mod scan;
mod segments;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::analysis::Cfg;
use limpid_mc::{PhysReg, RegSet};
use limpid_mir::{MBlock, MInst, MachineFunction, Reg};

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
pub struct BlockRange {
    pub block: MBlock,
    pub start: u32,
    pub end: u32,
    /// The last gap: the one before the first terminator.
    pub last_gap: u32,
    pub frequency: f32,
}

#[derive(Clone, Copy)]
struct IndexEntry {
    inst: PackedOption<MInst>,
    rank: u32,
}

#[derive(Default)]
pub struct Liveness {
    /// By rank.
    pub spans: Vec<BlockRange>,
    /// Each register's segments, then whatever the allocator appends.
    pub segments: Vec<Segment>,
    /// Each register's occurrences, then whatever the allocator appends.
    pub occurrences: Vec<Occurrence>,
    /// Where physical registers carry values.
    pub fixed: Vec<(PhysReg, Segment)>,
    /// Positions at which physical registers are destroyed, in order.
    pub clobbers: Vec<(u32, RegSet)>,
    /// The indices of calls, in order.
    pub calls: Vec<u32>,
    slots: Vec<IndexEntry>,
    ranks: Vec<u32>,
    /// By register.
    segment_ranges: Vec<Range<u32>>,
    first_occurrence: Vec<u32>,
    found: scan::Found,
    blocks: blocks::Blocks,
    /// The steps that following registers through the blocks may still take.
    budget: usize,
    /// By rank: the positions of all the cycles that overlap there. Empty until the budget is spent.
    cycles: Vec<Segment>,
    /// How many registers were given one segment that holds all of their life, for want of budget.
    pub widened: u64,
}

impl Liveness {
    /// Finds where all registers are live, the physical ones too.
    pub fn compute(&mut self, function: &MachineFunction, cfg: &Cfg) {
        self.scan::<true>(function, cfg);
        self.find_segments(function.reg_count());
    }

    /// Finds where the virtual registers are live.
    pub fn compute_virtual(&mut self, function: &MachineFunction, cfg: &Cfg) {
        self.scan::<false>(function, cfg);
        self.find_segments(function.reg_count());
    }

    /// Follows a new order of the instructions at `indices`, in SSA form. `definition` and `last_use` are the new
    /// indices of those among them that name `reg`. Only the segments stay true, and not the occurrences.
    pub fn reorder(&mut self, reg: Reg, indices: Range<u32>, definition: Option<u32>, last_use: Option<u32>) {
        let range = self.segment_range(reg);
        let start = indices.start * 2;
        let end = indices.end * 2;
        let segments = &mut self.segments[range.start as usize..range.end as usize];
        let segment = &mut segments[segments.partition_point(|segment| segment.end <= start)];
        if let Some(index) = definition.filter(|_| segment.start >= start) {
            segment.start = index * 2 + segment.start % 2;
        }
        if segment.end <= end {
            segment.end = last_use.map(|index| index * 2 + 1).or(definition.map(|index| index * 2 + 2)).unwrap_or(end);
        }
    }

    #[inline]
    pub fn segment_range(&self, reg: Reg) -> Range<u32> {
        self.segment_ranges[reg.index()].clone()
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
    pub fn span_at(&self, position: u32) -> &BlockRange {
        &self.spans[self.rank_at(position) as usize]
    }

    pub fn rank_of(&self, block: MBlock) -> u32 {
        self.ranks[block.as_u32() as usize]
    }

    pub fn span_of(&self, block: MBlock) -> &BlockRange {
        &self.spans[self.rank_of(block) as usize]
    }
}
