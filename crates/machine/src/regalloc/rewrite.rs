//! Puts the allocation into the code: physical registers in operands, and moves, loads and stores between intervals.
//!
//! Where no interval has a register, the value is in its slot. It is stored either after each definition or wherever it
//! leaves the registers changed, whichever runs less often. From here on, a `COPY` has its size as a third operand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use limpid_mc::{Opcode, PhysReg};
use limpid_mir::{Address, MInst, MachineFunction, MemFlags, ObjectKind, Operand, Reg, VariableValue};
use limpid_observe::Counter;

use super::Allocator;
use super::liveness::{Access, Segment, covers};
use crate::passes::Context;

/// A stretch over which a divided register has a physical one.
#[derive(Clone, Copy)]
pub struct AssignedSegment {
    pub reg: Reg,
    pub segment: Segment,
    pub register: PhysReg,
}

/// In the order in which they run within one gap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Store { from: PhysReg },
    Copy { from: PhysReg, to: PhysReg },
    Load { to: PhysReg },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    gap: u32,
    action: Action,
    reg: Reg,
}

#[derive(Default)]
pub struct Rewriter {
    pub assignments: Vec<AssignedSegment>,
    moves: Vec<Move>,
    /// The stretches over which the present register is in any physical one.
    runs: Vec<Segment>,
    /// By rank: the last register whose changed value was followed out of the block.
    followed: Vec<Option<Reg>>,
    work: Vec<u32>,
    after_definitions: Vec<u32>,
    at_exits: Vec<u32>,
    slot_users: Vec<(Segment, Reg)>,
}

impl Allocator {
    /// Writes the registers of the present bank's divided values into the operands, and notes those of the others.
    pub(super) fn rewrite_operands(&mut self, cx: &mut Context) {
        for id in 0..self.intervals.len() as u32 {
            let interval = &self.intervals[id as usize];
            let Some(unit) = interval.unit else { continue };
            let reg = interval.reg;
            let register = PhysReg(self.first_register + unit);
            if !self.values[reg.index()].divided {
                self.assigned.set(reg, register.into());
                continue;
            }
            let size = cx.function[reg].size;
            for occurrence in self.occurrences(id) {
                let inst = self.live.inst(occurrence.index).expect("only instructions name registers");
                for operand in cx.function.operands_mut(inst) {
                    operand.map_regs(|old| if old == reg { register.into() } else { old });
                }
                if cx.function[inst].opcode == Opcode::COPY {
                    limit_copy(cx.function, inst, size);
                }
            }
            let segments = &self.live.segments[interval.segments.start as usize..interval.segments.end as usize];
            self.rewriter.assignments.extend(segments.iter().map(|&segment| AssignedSegment {
                reg,
                segment,
                register,
            }));
        }
    }

    /// Replaces the virtual registers that are left. Copies that do nothing go, unless the checker is to see them.
    pub(super) fn rewrite_whole_registers(&self, cx: &mut Context) {
        let function = &mut *cx.function;
        let assigned = |reg: Reg| self.assigned.of(reg);
        for inst in (0..self.live.index_count() as u32).filter_map(|index| self.live.inst(index)) {
            if let Some((to, from)) = function.as_copy(inst) {
                if assigned(to) == assigned(from) && !cx.options.verify_machine_code {
                    function.remove(inst);
                    continue;
                }
                let sizes = [to, from].into_iter().filter(|reg| reg.is_virtual()).map(|reg| function[reg].size);
                sizes.min().into_iter().for_each(|size| limit_copy(function, inst, size));
            }
            function.operands_mut(inst).iter_mut().for_each(|operand| operand.map_regs(assigned));
        }
    }

    /// Gives the variables that are in a virtual register at a block's start its physical one, if the bank has it.
    pub(super) fn rewrite_variables(&self, cx: &mut Context) {
        if cx.function.variables.is_empty() {
            return;
        }
        let mut held = Vec::new();
        for (id, interval) in (0..).zip(&self.intervals) {
            let register = interval.unit.map(|unit| PhysReg(self.first_register + unit));
            held.extend(self.segments(id).iter().filter_map(|s| Some((interval.reg, s.end, s.start, register?))));
        }
        held.sort_unstable();
        for variable in &mut cx.function.variables {
            if let VariableValue::AtStart(block, reg) = &mut variable.value {
                let position = self.live.span_of(*block).start;
                let found = held.get(held.partition_point(|entry| (entry.0, entry.1) <= (*reg, position)));
                *reg =
                    found.filter(|entry| entry.0 == *reg && entry.2 <= position).map_or(*reg, |entry| entry.3.into());
            }
        }
    }

    /// Connects the intervals of all banks.
    pub(super) fn insert_moves(&mut self, cx: &mut Context) {
        let mut rewriter = std::mem::take(&mut self.rewriter);
        let mut assignments = std::mem::take(&mut rewriter.assignments);
        assignments.sort_unstable_by_key(|assignment| (assignment.reg, assignment.segment.start));
        rewriter.moves.clear();
        rewriter.followed.clear();
        rewriter.followed.resize(if assignments.is_empty() { 0 } else { self.live.spans.len() }, None);
        for assignments in assignments.chunk_by(|a, b| a.reg == b.reg) {
            let reloads = self.plan_entries(&mut rewriter, assignments);
            let value = self.values[assignments[0].reg.index()];
            if value.remat.is_none() && (reloads || value.slot.is_some()) {
                self.plan_stores(cx, &mut rewriter, assignments);
            }
        }
        rewriter.moves.sort_unstable();
        for moves in rewriter.moves.chunk_by_mut(|a, b| a.gap == b.gap) {
            self.emit_gap(cx, moves);
        }
        for inst in self.dead.drain(..) {
            cx.function.remove(inst);
        }
        if !cx.info.calls_returns_twice {
            self.share_slots(cx, &mut rewriter.slot_users);
        }
        rewriter.assignments = assignments;
        self.rewriter = rewriter;
    }

    /// Plans how the value gets into each register that it enters within a block. Returns whether it is ever loaded.
    fn plan_entries(&self, rewriter: &mut Rewriter, assignments: &[AssignedSegment]) -> bool {
        let mut reloads = false;
        rewriter.runs.clear();
        for (at, &AssignedSegment { reg, segment, register: to }) in assignments.iter().enumerate() {
            let gap = segment.start;
            let before = at.checked_sub(1).map(|at| assignments[at]).filter(|before| before.segment.end == gap);
            match (before, rewriter.runs.last_mut()) {
                (Some(_), Some(run)) => run.end = segment.end,
                _ => rewriter.runs.push(segment),
            }
            if gap % 2 == 1 || self.live.inst(gap / 2).is_none() || !covers(self.live.segments_of(reg), gap - 1) {
                continue;
            }
            let action = match before {
                Some(before) if before.register == to => continue,
                Some(before) => Action::Copy { from: before.register, to },
                None => Action::Load { to },
            };
            reloads |= before.is_none();
            rewriter.moves.push(Move { gap, action, reg });
        }
        reloads
    }

    fn plan_stores(&self, cx: &Context, rewriter: &mut Rewriter, assignments: &[AssignedSegment]) {
        let reg = assignments[0].reg;
        rewriter.after_definitions.clear();
        rewriter.at_exits.clear();
        for occurrence in self.live.occurrences_of(reg).iter().filter(|used| used.access.contains(Access::WRITE)) {
            if self.follow_definition(cx, rewriter, reg, occurrence.before() + 1) {
                rewriter.after_definitions.push(occurrence.after());
            }
        }
        rewriter.at_exits.sort_unstable();
        rewriter.at_exits.dedup();
        // Of two choices that run as often, the one with fewer instructions is better.
        let cost = |gaps: &[u32]| gaps.iter().map(|&gap| self.live.span_at(gap - 1).frequency + 0.02).sum::<f32>();
        let early = cost(&rewriter.after_definitions) <= cost(&rewriter.at_exits);
        for &gap in if early { &rewriter.after_definitions } else { &rewriter.at_exits } {
            let assignment = assignments[assignments.partition_point(|assignment| assignment.segment.end < gap)];
            rewriter.moves.push(Move { gap, action: Action::Store { from: assignment.register }, reg });
        }
    }

    /// Follows the value written at `position` through the registers, and lists the gaps at which it leaves them.
    /// Returns whether it may do so.
    fn follow_definition(&self, cx: &Context, rewriter: &mut Rewriter, reg: Reg, position: u32) -> bool {
        let Rewriter { runs, followed, work, at_exits, .. } = rewriter;
        let mut may_leave = false;
        work.push(position);
        while let Some(position) = work.pop() {
            let at = runs.partition_point(|run| run.end <= position);
            let Some(run) = runs.get(at).filter(|run| run.start <= position) else { continue };
            let rank = self.live.rank_at(position) as usize;
            let span = &self.live.spans[rank];
            if run.end < span.end {
                if covers(self.live.segments_of(reg), run.end) {
                    at_exits.push((run.end & !1).min(span.last_gap));
                    may_leave = true;
                }
            } else {
                may_leave = true;
                if followed[rank].replace(reg) != Some(reg) {
                    work.extend(cx.function.successors(span.block).map(|block| self.live.span_of(block).start));
                }
            }
        }
        may_leave
    }

    /// Emits the moves of one gap, which all read before any writes.
    fn emit_gap(&mut self, cx: &mut Context, moves: &mut [Move]) {
        // A widened live range may run on to the end of a block that leads nowhere.
        let index = Some(moves[0].gap / 2).filter(|&index| (index as usize) < self.live.index_count());
        let Some(anchor) = index.and_then(|index| self.live.inst(index)) else { return };
        for at in 0..moves.len() {
            // Bring forward a copy whose destination no other still reads.
            if matches!(moves[at].action, Action::Copy { .. }) {
                let is_read = |register| {
                    moves[at..].iter().any(
                        |other| matches!(other.action, Action::Copy { from, to } if from == register && from != to),
                    )
                };
                let is_ready = |other: &Move| matches!(other.action, Action::Copy { to, .. } if !is_read(to));
                match moves[at..].iter().position(is_ready) {
                    Some(offset) => moves.swap(at, at + offset),
                    None => {
                        break_cycle(cx, anchor, &mut moves[at..]);
                        continue;
                    }
                }
            }
            self.emit_move(cx, anchor, moves[at]);
        }
    }

    fn emit_move(&mut self, cx: &mut Context, anchor: MInst, Move { action, reg, .. }: Move) {
        let data = cx.function[reg];
        match (action, self.values[reg.index()].remat) {
            (Action::Copy { from, to }, _) => {
                let operands = [Operand::Def(to.into()), Operand::Use(from.into()), Operand::Imm(data.size.into())];
                cx.function.insert_before(anchor, Opcode::COPY, &operands);
            }
            (Action::Load { to }, Some(definition)) => {
                let inst = cx.function.duplicate(definition);
                cx.function.operands_mut(inst)[0] = Operand::Def(to.into());
                cx.function[inst].origin = cx.function[anchor].origin;
                cx.function.link(cx.function.block_of(anchor), Some(anchor), inst);
                cx.observer.count(Counter::NumRemats);
            }
            (Action::Load { to: register } | Action::Store { from: register }, _) => {
                let address = Address::frame(self.slot(cx.function, reg), 0);
                let stores = matches!(action, Action::Store { .. });
                let (opcode, operands) = match stores {
                    true => cx.target.store(register.into(), data, address),
                    false => cx.target.load(register.into(), data, address),
                };
                let inst = cx.function.insert_before(anchor, opcode, &operands);
                self.note_slot_access(cx, inst, reg, stores, MemFlags::PLAIN_SPILL);
            }
        }
    }

    /// Lets registers whose live ranges lie apart use the same slot.
    fn share_slots(&self, cx: &mut Context, users: &mut Vec<(Segment, Reg)>) {
        users.clear();
        for (index, _) in self.values.iter().enumerate().filter(|(_, value)| value.slot.is_some()) {
            let reg = Reg::from_index(index);
            let segments = self.live.segments_of(reg);
            users.push((Segment { start: segments[0].start, end: segments[segments.len() - 1].end }, reg));
        }
        users.sort_unstable_by_key(|&(hull, reg)| (cx.function[reg].size, hull.start, reg));
        let mut taken = BinaryHeap::new();
        let mut size = 0;
        for &(hull, reg) in users.iter() {
            if std::mem::replace(&mut size, cx.function[reg].size) != size {
                taken.clear();
            }
            let Some(mut slot) = self.values[reg.index()].slot else { continue };
            if let Some(&Reverse((end, free))) = taken.peek()
                && end < hull.start
            {
                taken.pop();
                cx.function.frame.objects[slot].kind = ObjectKind::Shared(free);
                slot = free;
            }
            taken.push(Reverse((hull.end, slot)));
        }
    }
}

/// Does the first of `moves`, a copy on a cycle, by an exchange, and has the others read from where that leaves things.
fn break_cycle(cx: &mut Context, anchor: MInst, moves: &mut [Move]) {
    let Action::Copy { from, to } = moves[0].action else { return };
    let size = moves.iter().filter(|other| cx.function[other.reg].bank == cx.function[moves[0].reg].bank);
    let size = size.map(|other| cx.function[other.reg].size).max().unwrap_or(8);
    let a = Reg::from(from);
    let b = Reg::from(to);
    let operands = [Operand::Def(a), Operand::Def(b), Operand::Use(a), Operand::Use(b), Operand::Imm(size.into())];
    cx.function.insert_before(anchor, Opcode::SWAP, &operands);
    for other in &mut moves[1..] {
        if let Action::Copy { from: source, .. } = &mut other.action
            && *source == to
        {
            *source = from;
        }
    }
}

/// Notes that a `COPY` need move no more than `size` bytes.
fn limit_copy(function: &mut MachineFunction, copy: MInst, size: u8) {
    match function.operands_mut(copy).get_mut(2) {
        Some(Operand::Imm(known)) => *known = i64::from(size).min(*known),
        _ => function.add_operands(copy, &[Operand::Imm(size.into())]),
    }
}
