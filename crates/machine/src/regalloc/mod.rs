//! Register allocation, from SSA form to physical registers.
//!
//! [`coalesce`] leaves SSA form, merging registers where it can and copying where it cannot. The [`Allocator`] then
//! works on each bank in turn. It gives long live ranges their registers first, lets valuable ones evict cheap ones,
//! splits what does not fit where moves run least often, and spills or rematerializes the rest. The code changes only
//! at the end, except where a spilled value is folded into an instruction. [`Checker`] proves the result.

mod assign;
mod checker;
pub mod coalesce;
mod interval;
pub(crate) mod liveness;
mod matrix;
mod origins;
mod restrictions;
mod rewrite;
mod spill;
mod split;

use std::cell::Cell;
use std::collections::BinaryHeap;

use checker::Checker;
use interval::{CopyEnd, Interval, Stage, VirtRegInfo};
use limpid_mc::{RegBank, RegSet};
use limpid_mir::{MInst, Reg, RegNames};
use limpid_observe::events::machine::Spill;
use limpid_observe::{Counter, Topic};
use limpid_target::Error;
use liveness::{Access, Liveness};
use matrix::{Matrix, Unit, Units};
use restrictions::Restrictions;

use crate::passes::Context;

const WORDS_PER_INSTRUCTION: usize = 24;

#[derive(Default)]
pub struct Allocator {
    live: Liveness,
    /// By virtual register.
    values: Vec<VirtRegInfo>,
    /// The physical register of each that was never divided.
    assigned: RegNames,
    /// By instruction index: the destination and the source of a `COPY`.
    copies: Vec<[CopyEnd; 2]>,
    /// Definitions that rematerialization made needless.
    dead: Vec<MInst>,
    /// Each instruction that was made to use a register's slot, and whether it stores.
    slot_accesses: Vec<(MInst, Reg, bool)>,
    restrictions: Restrictions,
    splitter: split::Splitter,
    rewriter: rewrite::Rewriter,

    // The state for one bank.
    intervals: Vec<Interval>,
    /// Priorities, each with its interval's number inverted in the low half: of the whole registers, sorted, and of the
    /// rest.
    initial: Vec<u64>,
    queue: BinaryHeap<u64>,
    matrix: Matrix,
    first_register: u8,
    /// The units that may be allocated, the preferred first.
    bank_order: Vec<Unit>,
    /// Those of them that the interval at hand may have.
    order: Vec<Unit>,
    allocatable: RegSet,
    /// The callee-saved units that nothing uses yet.
    unsaved: Units,
    next_cascade: u32,
    /// The words of the matrix that long intervals may still be tried against.
    budget: usize,
}

impl Allocator {
    pub fn run(&mut self, cx: &mut Context) -> Result<(), Error> {
        cx.flow.update_graph(cx.function);
        let checker = cx.options.verify_machine_code.then(|| Checker::new(cx.function));
        self.live.compute(cx.function, &cx.flow.cfg);
        cx.observer.add(Counter::NumLongRangesCapped, self.live.widened);
        self.values.clear();
        self.values.resize(cx.function.reg_count(), VirtRegInfo::default());
        self.assigned.reset(cx.function.reg_count());
        self.copies.clear();
        self.copies.resize(self.live.index_count(), Default::default());
        self.dead.clear();
        self.slot_accesses.clear();
        self.rewriter.assignments.clear();
        self.splitter.reset(self.live.index_count());
        self.restrictions.find(cx.function, &self.live);
        for (bank, _) in cx.function.registers().banks() {
            self.allocate_bank(cx, bank)?;
        }
        self.insert_moves(cx);
        self.rewrite_whole_registers(cx);
        if cx.observer.wants(Topic::REGALLOC) {
            for &(inst, reg, is_store) in &self.slot_accesses {
                let block = cx.function.block_of(inst).as_u32();
                let origin = cx.function[inst].origin.expand();
                let register = reg.index() as u32;
                let inst = origin.map(|origin| origin.as_u32());
                cx.observer.emit(Spill { block, register, is_store, inst });
            }
        }
        if cx.observer.wants(Topic::VALUES) {
            let owners = self.values.iter().enumerate();
            let slots = &mut cx.function.reg_origins.slots;
            slots.extend(owners.filter_map(|(index, value)| Some((value.slot?, Reg::from_index(index)))));
            slots.sort_unstable();
        }
        checker.map_or(Ok(()), |checker| checker.check(cx))
    }

    fn allocate_bank(&mut self, cx: &mut Context, bank: RegBank) -> Result<(), Error> {
        self.intervals.clear();
        self.queue.clear();
        self.initial.clear();
        for reg in (0..cx.function.reg_count()).map(Reg::from_index) {
            if cx.function[reg].bank == bank && !self.live.segment_range(reg).is_empty() {
                if self.intervals.is_empty() {
                    self.prepare_registers(cx, bank);
                }
                self.add_whole_register(cx, reg);
            }
        }
        self.initial.sort_unstable();
        self.drain_queue(cx)?;
        self.rewrite_operands(cx);
        self.rewrite_variables(cx);
        Ok(())
    }

    fn prepare_registers(&mut self, cx: &Context, bank: RegBank) {
        let bank = cx.function.registers().bank(bank);
        let first = bank.members.first().expect("a bank has registers").0;
        let units_of = |set: RegSet| ((set & bank.members).0 >> first) as Units;
        let reserved = units_of(cx.info.reserved);
        self.first_register = first;
        self.unsaved = units_of(cx.function.frame.preserved.registers);
        self.next_cascade = 1;
        self.budget = (self.live.index_count() + 2000) * WORDS_PER_INSTRUCTION;
        self.bank_order.clear();
        for wanted in [!self.unsaved & !reserved, self.unsaved & !reserved] {
            let units = bank.allocation_order.iter().map(|register| register.0 - first);
            self.bank_order.extend(units.filter(|&unit| matrix::has(wanted, unit)));
        }
        self.order.clone_from(&self.bank_order);
        let allocatable: Units = self.order.iter().fold(0, |units, unit| units | 1 << unit);
        self.allocatable = RegSet(u128::from(allocatable) << first);
        self.matrix.reset(bank.members.len(), self.live.index_count() * 2);
        for &(register, segment) in &self.live.fixed {
            let unit = register.0.wrapping_sub(first);
            if matrix::has(allocatable, unit) {
                self.matrix.add_fixed(unit, segment);
            }
        }
        // Neighbouring calls mostly destroy the same registers, so they are entered together.
        for group in self.live.clobbers.chunk_by(|a, b| a.0 / 64 == b.0 / 64 && a.1 == b.1) {
            let mask = group.iter().fold(0, |mask, &(position, _)| mask | 1 << (position % 64));
            let mut units = units_of(group[0].1) & allocatable;
            while units != 0 {
                self.matrix.add_fixed_bits(units.trailing_zeros() as Unit, group[0].0 as usize / 64, mask);
                units &= units - 1;
            }
        }
    }

    fn add_whole_register(&mut self, cx: &Context, reg: Reg) {
        let function = &*cx.function;
        let mut definitions = 0;
        let mut definition = None;
        let mut stage = Stage::Assign;
        for occurrence in
            self.live.occurrences_of(reg).iter().filter(|used| used.access.intersects(Access::WRITE | Access::COPY))
        {
            let inst = self.live.inst(occurrence.index).expect("only instructions name registers");
            if occurrence.access.contains(Access::WRITE) {
                definitions += 1;
                definition = Some(inst);
                // No store can follow a terminator, so its results keep their registers.
                if function[inst].is_terminator() {
                    stage = Stage::Unspillable;
                }
            }
            if occurrence.access.contains(Access::COPY) {
                let other_side = usize::from(!occurrence.access.contains(Access::READ));
                if let Some(register) = function.reg_at(inst, other_side).as_physical()
                    && self.allocatable.contains(register)
                {
                    self.copies[occurrence.index as usize][other_side] =
                        CopyEnd::Fixed(register.0 - self.first_register);
                }
            }
        }
        self.values[reg.index()].remat =
            definition.filter(|&inst| definitions == 1 && function.is_rematerializable(inst));
        let segments = self.live.segment_range(reg);
        let occurrences = self.live.occurrence_range(reg);
        let id = self.make_interval(Interval {
            reg,
            segments,
            occurrences,
            weight: Cell::new(0.0),
            cascade: 0,
            stage,
            depth: 0,
            unit: None,
            hint: None,
            allowed: Units::MAX,
        });
        self.initial.push(self.priority(id));
    }
}
