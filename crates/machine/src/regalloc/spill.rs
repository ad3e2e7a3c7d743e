//! Sends an interval to the stack. Each of its instructions then reads or writes memory itself, or gets an unspillable
//! interval.
//!
//! The loads and stores between intervals are placed later, when all have their registers.

use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{Address, FrameObject, MInst, MachineFunction, MemBase, MemFlags, MemRef, Operand, Reg};
use limpid_observe::Counter;
use smallvec::SmallVec;

use super::Allocator;
use super::interval::{Interval, IntervalId, Stage};
use super::liveness::{Access, Occurrence};
use crate::passes::Context;

/// Memory that holds a register's value.
#[derive(Clone, Copy)]
struct SpillLocation {
    /// None for a spill slot, which is made only when it is first used.
    address: Option<Address>,
    size: u8,
}

impl Allocator {
    pub(super) fn spill(&mut self, cx: &mut Context, id: IntervalId) {
        let interval = self.intervals[id as usize].clone();
        self.intervals[id as usize].stage = Stage::Replaced;
        self.values[interval.reg.index()].divided = true;
        for at in interval.occurrences.clone() {
            let occurrence = self.live.occurrences[at as usize];
            if !self.work_without_register(cx, interval.reg, occurrence) {
                let first = self.live.segments.len() as u32;
                self.live.segments.push(occurrence.segment());
                let segments = first..first + 1;
                let occurrences = at..at + 1;
                self.add_interval(Interval {
                    segments,
                    occurrences,
                    stage: Stage::Unspillable,
                    hint: None,
                    ..interval.clone()
                });
            }
        }
    }

    /// The register's spill slot.
    pub(super) fn slot(&mut self, function: &mut MachineFunction, reg: Reg) -> FrameObject {
        let size = function[reg].size;
        *self.values[reg.index()].slot.get_or_insert_with(|| function.frame.add_spill(size))
    }

    /// Rewrites an instruction so that it no longer names `reg`, if there is a way.
    fn work_without_register(&mut self, cx: &mut Context, reg: Reg, occurrence: Occurrence) -> bool {
        let inst = self.live.inst(occurrence.index).expect("only instructions name registers");
        let writes = occurrence.access.contains(Access::WRITE);
        let copy = cx.function.as_copy(inst);
        let data = cx.function[reg];
        let mut location = SpillLocation { address: None, size: data.size };
        if let Some(definition) = self.values[reg.index()].remat {
            if writes {
                self.dead.push(inst);
                return true;
            }
            if let Some((to, _)) = copy {
                let mut operands = SmallVec::<[Operand; 4]>::from_slice(cx.function.operands(definition));
                operands[0] = Operand::Def(to);
                cx.function.replace(inst, cx.function[definition].opcode, &operands);
                cx.observer.count(Counter::NumRemats);
                return true;
            }
            let Some(address) = cx.target.plain_load_address(cx.function, definition) else { return false };
            location = SpillLocation { address: Some(address), size: cx.function.desc(definition).mem_size };
        } else if let Some((to, from)) = copy {
            let address = Address::frame(self.slot(cx.function, reg), 0);
            let (opcode, operands) =
                if writes { cx.target.store(from, data, address) } else { cx.target.load(to, data, address) };
            cx.function.replace(inst, opcode, &operands);
            self.note_slot_access(cx, inst, reg, writes, MemFlags::PLAIN_SPILL);
            return true;
        } else if cx.function[inst].opcode == Opcode::IMPLICIT_DEF {
            let address = Address::frame(self.slot(cx.function, reg), 0);
            cx.function.replace(inst, Opcode::IMPLICIT_DEF, &[Operand::Mem(address)]);
            return true;
        }
        if location.address.is_none()
            && let Some(opcode) = cx.target.test_in_memory(cx.function, inst, data.size)
        {
            let address = Address::frame(self.slot(cx.function, reg), 0);
            cx.function.replace(inst, opcode, &[Operand::Mem(address), Operand::Imm(0)]);
            self.note_slot_access(cx, inst, reg, false, MemFlags::empty());
            return true;
        }
        self.fold(cx, inst, reg, location)
            || !writes && cx.target.is_commutable(cx.function, inst) && self.fold_commuted(cx, inst, reg, location)
    }

    fn fold_commuted(&mut self, cx: &mut Context, inst: MInst, reg: Reg, location: SpillLocation) -> bool {
        let is_tied = cx.function.operands(inst).iter().any(|operand| matches!(operand, Operand::Tied(..)));
        if is_tied || cx.function.is_restricted(inst) {
            return false;
        }
        cx.target.commute(cx.function, inst);
        self.fold(cx, inst, reg, location) || {
            cx.target.commute(cx.function, inst);
            false
        }
    }

    /// Turns `inst` into its twin that has `location` in place of `reg`.
    fn fold(&mut self, cx: &mut Context, inst: MInst, reg: Reg, location: SpillLocation) -> bool {
        let function = &*cx.function;
        let operands = function.operands(inst);
        if function[inst].is(InstrFlags::RETURN) || operands.iter().any(|operand| operand.address().is_some()) {
            return false;
        }
        let mut places = (0..operands.len()).filter(|&at| operands[at].reg() == Some(reg));
        let (Some(first), second, None) = (places.next(), places.next(), places.next()) else { return false };
        let writes = operands[first].def().is_some();
        if second.is_some_and(|at| operands[at] != Operand::Tied(reg, first as u8)) {
            return false;
        }
        let Some(fold) = function.desc(inst).folds.iter().find(|fold| usize::from(fold.operand) == first) else {
            return false;
        };
        // A narrower store would leave stale bytes where the register form leaves zeros.
        let accessed = function.table().get(fold.opcode).mem_size;
        if accessed == 0 || accessed > location.size || writes && accessed != location.size {
            return false;
        }
        let mut folded = SmallVec::<[Operand; 8]>::from_slice(operands);
        folded[first] =
            Operand::Mem(location.address.unwrap_or_else(|| Address::frame(self.slot(cx.function, reg), 0)));
        if let Some(at) = second {
            folded.remove(at);
        }
        cx.function.replace(inst, fold.opcode, &folded);
        if location.address.is_none() {
            self.note_slot_access(cx, inst, reg, writes, MemFlags::empty());
            cx.observer.count(Counter::NumFolded);
        }
        true
    }

    /// Books an instruction that stores to, or else loads from, the slot of `reg`.
    pub(super) fn note_slot_access(&mut self, cx: &mut Context, inst: MInst, reg: Reg, stores: bool, flags: MemFlags) {
        let slot = self.slot(cx.function, reg);
        let object = cx.function.frame.objects[slot];
        let base = MemBase::Frame(slot);
        let size = object.size as u32;
        cx.function.set_memory(inst, MemRef { base, size, align_log2: object.align_log2, flags, ..MemRef::default() });
        cx.observer.count(if stores { Counter::NumSpills } else { Counter::NumReloads });
        self.slot_accesses.push((inst, reg, stores));
    }
}
