//! Walks a function once: numbers its instructions, and lists what each does with which register.

use limpid_ir::analysis::Cfg;
use limpid_ir::analysis::CountingSort;
use limpid_mc::{InstrFlags, Opcode, PhysReg, RegSet};
use limpid_mir::{DefsUses, MBlock, MInst, MachineFunction, Operand, Reg};

use super::{Access, BlockRange, IndexEntry, Liveness, Occurrence, Segment};

/// The occurrences in program order, before they are grouped by register.
#[derive(Default)]
pub(super) struct Found {
    entries: Vec<(u32, Occurrence)>,
    /// By register.
    tallies: Vec<Tally>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: u32,
    /// The length of `entries` just after the register's latest.
    end: u32,
}

impl Found {
    #[inline(always)]
    fn push(&mut self, reg: Reg, occurrence: Occurrence) {
        let tally = &mut self.tallies[reg.index()];
        *tally = Tally { count: tally.count + 1, end: self.entries.len() as u32 + 1 };
        self.entries.push((reg.index() as u32, occurrence));
    }

    /// Notes an operand of the instruction whose entries start at `first`. A physical register goes in `physical`.
    #[inline(always)]
    fn note(&mut self, reg: Reg, occurrence: Occurrence, first: usize, physical: &mut RegSet) {
        if !reg.is_virtual() {
            *physical |= reg.as_set();
            return;
        }
        match self.tallies[reg.index()].end as usize {
            end if end > first => self.entries[end - 1].1.access |= occurrence.access,
            _ => self.push(reg, occurrence),
        }
    }
}

impl Liveness {
    pub(super) fn scan<const PHYSICAL: bool>(&mut self, function: &MachineFunction, cfg: &Cfg) {
        self.ranks.clear();
        self.ranks.extend((0..cfg.len() as u32).map(|block| cfg.rpo_index(block).unwrap_or(u32::MAX)));
        self.blocks.reset(cfg, &self.ranks);
        self.spans.clear();
        self.slots.clear();
        self.found.entries.clear();
        self.found.tallies.clear();
        self.found.tallies.resize(function.reg_count(), Tally::default());
        self.fixed.clear();
        self.clobbers.clear();
        self.calls.clear();
        // For each physical register, its latest entry in `fixed`.
        let mut open = [u32::MAX; PhysReg::LIMIT];
        let mut has_phis = false;
        for (rank, &block) in cfg.reverse_postorder().iter().enumerate() {
            let rank = rank as u32;
            let block = MBlock::from_u32(block);
            let label = self.slots.len() as u32;
            self.slots.push(IndexEntry { inst: None.into(), rank });
            let mut last_gap = None;
            for inst in function.insts(block) {
                let data = &function[inst];
                if data.opcode == Opcode::PHI {
                    has_phis = true;
                    let occurrence = Occurrence { index: label, access: Access::WRITE | Access::EARLY };
                    self.found.push(function.reg_at(inst, 0), occurrence);
                    continue;
                }
                let index = self.slots.len() as u32;
                self.slots.push(IndexEntry { inst: inst.into(), rank });
                if data.is_terminator() {
                    last_gap.get_or_insert(index * 2);
                }
                let (touched, early, clobbered) = self.note_operands(function, inst, index);
                let names_physical = !(touched.reads | touched.writes | clobbered).is_empty();
                if PHYSICAL && (names_physical || data.is(InstrFlags::CALL | InstrFlags::RETURN)) {
                    self.note_clobbers(function, inst, index, early, clobbered);
                    self.note_fixed(touched, index * 2, label * 2, &mut open);
                }
            }
            let end = self.slots.len() as u32 * 2;
            let frequency = function[block].frequency;
            self.spans.push(BlockRange { block, start: label * 2, end, last_gap: last_gap.unwrap_or(end), frequency });
        }
        if has_phis {
            self.note_phi_inputs(function);
        }
        self.group_occurrences();
    }

    fn note_phi_inputs(&mut self, function: &MachineFunction) {
        for span in &self.spans {
            for phi in function.phis(span.block) {
                for pair in function.operands(phi)[1..].chunks_exact(2) {
                    let (Operand::Use(reg), Operand::Block(from)) = (pair[0], pair[1]) else { continue };
                    let index = self.spans[self.ranks[from.as_u32() as usize] as usize].start / 2;
                    self.found.push(reg, Occurrence { index, access: Access::LIVE_OUT });
                }
            }
        }
    }

    /// Lists the virtual registers. Returns the physical ones, those written early, and those that are destroyed.
    #[inline(always)]
    fn note_operands(&mut self, function: &MachineFunction, inst: MInst, index: u32) -> (DefsUses, RegSet, RegSet) {
        let base = if function[inst].opcode == Opcode::COPY { Access::COPY } else { Access::empty() };
        let first = self.found.entries.len();
        let mut touched = function.facts(inst).implicit;
        let mut early = RegSet::EMPTY;
        let mut clobbered = RegSet::EMPTY;
        let found = &mut self.found;
        let of = |access| Occurrence { index, access: access | base };
        for operand in function.operands(inst) {
            match *operand {
                Operand::Def(reg) => found.note(reg, of(Access::WRITE), first, &mut touched.writes),
                Operand::EarlyDef(reg) => found.note(reg, of(Access::WRITE | Access::EARLY), first, &mut early),
                Operand::Clobbers(_) => clobbered |= operand.clobbered(),
                _ => operand.for_each_use(
                    #[inline(always)]
                    |reg| found.note(reg, of(Access::READ), first, &mut touched.reads),
                ),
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
        mut early: RegSet,
        clobbered: RegSet,
    ) {
        let data = &function[inst];
        if data.is(InstrFlags::RETURN) {
            // The epilogue comes between the last gap and a tail call.
            early |= function.frame.preserved.registers;
        } else if data.is(InstrFlags::CALL) {
            self.calls.push(index);
        } else if data.is(InstrFlags::PSEUDO) {
            // What expands to several instructions may use its scratch registers before it has read its inputs.
            early |= clobbered | function.facts(inst).implicit.writes;
        }
        if !early.is_empty() {
            self.clobbers.push((index * 2, early));
        }
        if !clobbered.is_empty() {
            self.clobbers.push((index * 2 + 1, clobbered));
        }
    }

    #[inline]
    fn note_fixed(
        &mut self,
        DefsUses { reads, writes }: DefsUses,
        position: u32,
        block_start: u32,
        open: &mut [u32; PhysReg::LIMIT],
    ) {
        for register in reads.iter() {
            match self.fixed.get_mut(open[register.index()] as usize) {
                Some((_, segment)) if segment.start >= block_start => segment.end = position + 1,
                _ => {
                    open[register.index()] = self.fixed.len() as u32;
                    self.fixed.push((register, Segment { start: block_start, end: position + 1 }));
                }
            }
        }
        for register in writes.iter() {
            open[register.index()] = self.fixed.len() as u32;
            self.fixed.push((register, Segment { start: position + 1, end: position + 2 }));
        }
    }

    /// Groups the occurrences by register, keeping their order: `LIVE_OUT` ones come last.
    fn group_occurrences(&mut self) {
        let Found { entries, tallies } = &self.found;
        let counts = tallies.iter().map(|tally| tally.count);
        let mut sort = CountingSort::for_counts(&mut self.first_occurrence, &mut self.occurrences, counts);
        for &(reg, occurrence) in entries {
            sort.push(reg, occurrence);
        }
    }
}
