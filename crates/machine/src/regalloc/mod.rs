//! Register allocation, from SSA form to physical registers.
//!
//! [`coalesce`] leaves SSA form, merging registers where it can and copying where it cannot. The [`Allocator`] then
//! works on each class in turn. It gives long live ranges their registers first, lets valuable ones evict cheap ones,
//! splits what does not fit where moves run least often, and spills or rematerializes the rest. The code changes only
//! at the end, except where a spilled value is folded into an instruction. [`Checker`] proves the result.

mod assign;
mod checker;
pub mod coalesce;
pub(crate) mod liveness;
mod matrix;
mod piece;
mod rewrite;
mod spill;
mod split;

use std::cell::Cell;
use std::collections::BinaryHeap;

use checker::Checker;
use limpid_mc::{PhysReg, RegClass, RegMask, RegSet};
use limpid_mir::{MInst, Reg, RegNames};
use limpid_observe::events::machine::Spill;
use limpid_observe::{Counter, Topic};
use limpid_target::Error;
use liveness::{Access, Liveness};
use matrix::{Matrix, Unit};
use piece::{CopyEnd, Piece, Stage, Value};

use crate::passes::Context;

const WORDS_PER_INSTRUCTION: usize = 24;

#[derive(Default)]
pub struct Allocator {
    live: Liveness,
    /// By virtual register.
    values: Vec<Value>,
    /// The physical register of each that was never divided.
    assigned: RegNames,
    /// By instruction index: the destination and the source of a `COPY`.
    copies: Vec<[CopyEnd; 2]>,
    /// Definitions that rematerialization made needless.
    dead: Vec<MInst>,
    /// Each instruction that was made to use a register's slot, and whether it stores.
    slot_accesses: Vec<(MInst, Reg, bool)>,
    splitter: split::Splitter,
    rewriter: rewrite::Rewriter,

    // The state for one class.
    pieces: Vec<Piece>,
    /// Priorities, each with its piece's number inverted in the low half: of the whole registers, sorted, and of the rest.
    initial: Vec<u64>,
    queue: BinaryHeap<u64>,
    matrix: Matrix,
    first_register: u8,
    /// The units that may be allocated, the preferred first.
    order: Vec<Unit>,
    allocatable: RegMask,
    /// A bit for each callee-saved unit that nothing uses yet.
    unsaved: u32,
    next_cascade: u32,
    /// The words of the matrix that long pieces may still be tried against.
    budget: usize,
}

impl Allocator {
    pub fn run(&mut self, cx: &mut Context) -> Result<(), Error> {
        cx.flow.update_graph(cx.function);
        let checker = cx.options.verify_machine_code.then(|| Checker::new(cx.function));
        self.live.compute(cx.function, &cx.flow.cfg);
        cx.observer.add(Counter::NumLongRangesCapped, self.live.widened);
        self.values.clear();
        self.values.resize(cx.function.reg_count(), Value::default());
        self.assigned.reset(cx.function.reg_count());
        self.copies.clear();
        self.copies.resize(self.live.index_count(), Default::default());
        self.dead.clear();
        self.slot_accesses.clear();
        self.rewriter.stays.clear();
        self.splitter.reset(self.live.index_count());
        for class in RegClass::ALL {
            self.allocate_class(cx, class)?;
        }
        self.insert_moves(cx);
        self.rewrite_whole_registers(cx);
        if cx.observer.wants(Topic::REGALLOC) {
            for &(inst, reg, is_store) in &self.slot_accesses {
                let (block, origin) = (cx.function.block_of(inst).as_u32(), cx.function[inst].origin.expand());
                let (register, inst) = (reg.index() as u32, origin.map(|origin| origin.as_u32()));
                cx.observer.emit(Spill { block, register, is_store, inst });
            }
        }
        checker.map_or(Ok(()), |checker| checker.check(cx))
    }

    fn allocate_class(&mut self, cx: &mut Context, class: RegClass) -> Result<(), Error> {
        self.pieces.clear();
        self.queue.clear();
        self.initial.clear();
        for reg in (0..cx.function.reg_count()).map(Reg::from_index) {
            if cx.function[reg].class == class && !self.live.segment_range(reg).is_empty() {
                if self.pieces.is_empty() {
                    self.prepare_registers(cx, class);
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

    fn prepare_registers(&mut self, cx: &Context, class: RegClass) {
        let registers = cx.target.registers();
        let members = registers.classes[class.index()];
        let first = members.first().expect("a class has registers").0;
        let units_of = |set: RegSet| ((set & members).0 >> first) as u32;
        let preserved = cx.function.frame.preserved;
        self.first_register = first;
        self.unsaved = units_of(preserved);
        self.next_cascade = 1;
        self.budget = (self.live.index_count() + 2000) * WORDS_PER_INSTRUCTION;
        self.order.clear();
        for is_preserved in [false, true] {
            let order = registers.allocation_order[class.index()].iter().copied();
            let order = order.filter(|&r| !cx.traits.reserved.contains(r) && preserved.contains(r) == is_preserved);
            self.order.extend(order.map(|register| register.0 - first));
        }
        self.allocatable = self.order.iter().fold(0, |mask, unit| mask | PhysReg(first + unit).mask());
        self.matrix.reset(members.len(), self.live.index_count() * 2);
        for &(register, segment) in self.live.fixed.iter().filter(|entry| self.allocatable & entry.0.mask() != 0) {
            self.matrix.add_fixed(register.0 - first, segment);
        }
        // Neighbouring calls mostly destroy the same registers, so they are entered together.
        for group in self.live.clobbers.chunk_by(|a, b| a.0 / 64 == b.0 / 64 && a.1 == b.1) {
            let mask = group.iter().fold(0, |mask, &(position, _)| mask | 1 << (position % 64));
            for register in limpid_mc::members(group[0].1 & self.allocatable) {
                self.matrix.add_fixed_bits(register.0 - first, group[0].0 as usize / 64, mask);
            }
        }
    }

    fn add_whole_register(&mut self, cx: &Context, reg: Reg) {
        let function = &*cx.function;
        let (mut definitions, mut definition, mut stage) = (0, None, Stage::Fresh);
        for occurrence in
            self.live.occurrences_of(reg).iter().filter(|used| used.access.intersects(Access::WRITE | Access::COPY))
        {
            let inst = self.live.inst(occurrence.index).expect("only instructions name registers");
            if occurrence.access.contains(Access::WRITE) {
                (definitions, definition) = (definitions + 1, Some(inst));
                // No store can follow a terminator, so its results keep their registers.
                if function[inst].is_terminator() {
                    stage = Stage::Minimal;
                }
            }
            if occurrence.access.contains(Access::COPY) {
                let other_side = usize::from(!occurrence.access.contains(Access::READ));
                if let Some(register) = function.reg_at(inst, other_side).as_physical()
                    && self.allocatable & register.mask() != 0
                {
                    self.copies[occurrence.index as usize][other_side] =
                        CopyEnd::Fixed(register.0 - self.first_register);
                }
            }
        }
        self.values[reg.index()].remat = definition.filter(|&inst| definitions == 1 && function.is_repeatable(inst));
        let (segments, occurrences) = (self.live.segment_range(reg), self.live.occurrence_range(reg));
        let id = self.make_piece(Piece {
            reg,
            segments,
            occurrences,
            weight: Cell::new(0.0),
            cascade: 0,
            stage,
            depth: 0,
            unit: None,
            hint: None,
        });
        self.initial.push(self.priority(id));
    }
}
