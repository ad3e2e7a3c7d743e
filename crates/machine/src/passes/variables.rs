//! Finds where the values that debug records name are in the finished code.
//!
//! Before SSA form is left, each value is anchored where it first appears. After emission it is followed from there
//! through moves, spills and reloads, and is reported only where every path agrees. No other pass needs to know.

use limpid_mc::{InstrFlags, Opcode, PhysReg};
use limpid_mir::{FrameObject, MBlock, MInst, MachineFunction, MemBase, ObjectKind, Operand, VariableValue};
use limpid_object::{DbgValueLoc, VariableLocation};
use smallvec::SmallVec;

use super::Context;

/// More values in spill slots than this at once go unreported.
const MAX_HELD: usize = 96;
const MAX_ROUNDS: usize = 12;

/// Replaces each variable's virtual register by the point at which that gets its value.
pub fn anchor(function: &mut MachineFunction) {
    if function.variables.is_empty() {
        return;
    }
    let mut definitions = vec![None; function.reg_count()];
    for inst in function.layout.iter().flat_map(|&block| function.insts(block)) {
        if let Some(reg) = function.operands(inst).first().and_then(Operand::def).filter(|reg| reg.is_virtual()) {
            definitions[reg.index()] = Some(inst);
        }
    }
    let mut variables = std::mem::take(&mut function.variables);
    variables.retain_mut(|variable| {
        let VariableValue::Reg(reg) = variable.value else { return true };
        let Some(inst) = definitions[reg.index()] else { return false };
        let block = function.block_of(inst);
        variable.value = match function.as_copy(inst).and_then(|(_, from)| from.as_physical()) {
            Some(register) => {
                let mut earlier = std::iter::successors(function.previous(inst), |&inst| function.previous(inst));
                let writer = earlier.find(|&inst| function.written_registers(inst).contains(register));
                writer.map_or(VariableValue::AtStart(block, register.into()), |writer| {
                    VariableValue::After(writer, register)
                })
            }
            None if function[inst].opcode == Opcode::PHI => VariableValue::AtStart(block, reg),
            None => VariableValue::ResultOf(inst),
        };
        true
    });
    function.variables = variables;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MachineLocation {
    Register(PhysReg),
    Slot(FrameObject),
}

/// Which holder has which value: an index into [`Tracker::values`]. A holder may have several that are equal.
type State = Vec<(MachineLocation, u32)>;

/// The variables that have one anchor.
struct Tracked {
    anchor: VariableValue,
    size: u8,
    records: SmallVec<[u32; 2]>,
    /// Where it is being reported, and since which offset.
    reported: Option<(MachineLocation, u32)>,
}

struct Tracker<'a, 'b> {
    cx: &'a Context<'b>,
    /// Sorted by anchor.
    values: Vec<Tracked>,
    /// By instruction: whether a value is anchored there.
    is_anchor: Vec<bool>,
    out: &'a mut Vec<VariableLocation>,
}

/// `offsets` has each instruction's first byte and the one after its last.
pub fn locate(cx: &Context, offsets: &[(u32, u32)], out: &mut Vec<VariableLocation>) {
    let function = &*cx.function;
    let mut variables = function.variables.clone();
    variables.sort_by_key(|variable| (variable.value, variable.size));
    let mut tracker = Tracker { cx, values: Vec::new(), is_anchor: vec![false; function.inst_count()], out };
    for same in variables.chunk_by(|a, b| (a.value, a.size) == (b.value, b.size)) {
        let records = same.iter().map(|variable| variable.record);
        match same[0].value {
            VariableValue::Frame(object) => {
                let place = tracker
                    .place_of(object, DbgValueLoc::Frame, |register, offset| DbgValueLoc::Address { register, offset });
                let whole = |record| Some(VariableLocation { record, start: 0, end: u32::MAX, place: place? });
                tracker.out.extend(records.filter_map(whole));
            }
            anchor => {
                if let VariableValue::ResultOf(inst) | VariableValue::After(inst, _) = anchor {
                    tracker.is_anchor[inst.as_u32() as usize] = true;
                }
                tracker.values.push(Tracked { anchor, size: same[0].size, records: records.collect(), reported: None });
            }
        }
    }
    if let Some(entering) = tracker.solve() {
        tracker.report(entering, offsets);
    }
}

impl Tracker<'_, '_> {
    fn place_of(
        &self,
        object: FrameObject,
        plain: fn(i32) -> DbgValueLoc,
        realigned: fn(u16, i32) -> DbgValueLoc,
    ) -> Option<DbgValueLoc> {
        let frame = &self.cx.function.frame;
        let data = frame.objects[frame.resolve(object)];
        match (data.kind, frame.unwind.bottom) {
            (ObjectKind::Incoming { .. }, _) => Some(plain(data.offset as i32)),
            _ if data.offset < 0 => None,
            (_, (None, offset)) => Some(plain(offset + data.offset as i32)),
            (_, (Some(register), offset)) => Some(realigned(register, offset + data.offset as i32)),
        }
    }

    /// The values whose anchors lie in `first..=last`.
    fn anchored(&self, first: VariableValue, last: VariableValue) -> std::ops::Range<usize> {
        self.values.partition_point(|value| value.anchor < first)
            ..self.values.partition_point(|value| value.anchor <= last)
    }

    fn define(state: &mut State, holder: MachineLocation, value: usize) {
        state.retain(|entry| entry.1 != value as u32);
        state.extend((state.len() < MAX_HELD).then_some((holder, value as u32)));
    }

    fn enter(&self, block: MBlock, state: &mut State) {
        let bound = |register| VariableValue::AtStart(block, PhysReg(register).into());
        for value in self.anchored(bound(0), bound(PhysReg::LIMIT as u8 - 1)) {
            if let VariableValue::AtStart(_, reg) = self.values[value].anchor {
                reg.as_physical()
                    .into_iter()
                    .for_each(|register| Self::define(state, MachineLocation::Register(register), value));
            }
        }
    }

    fn step(&self, inst: MInst, state: &mut State) {
        let function = &*self.cx.function;
        let slot = function.memory(inst).and_then(|memory| match memory.base {
            MemBase::Frame(object)
                if function.frame.objects[function.frame.resolve(object)].kind == ObjectKind::Spill =>
            {
                Some(MachineLocation::Slot(function.frame.resolve(object)))
            }
            _ => None,
        });
        let holder =
            |operand: &Operand| operand.reg().map_or(slot, |reg| reg.as_physical().map(MachineLocation::Register));
        let mut moved = SmallVec::<[(MachineLocation, u32); 4]>::new();
        if let Some((to, from, size)) = self.cx.target.as_move(function, inst)
            && let (Some(to), Some(from)) = (holder(&to), holder(&from))
        {
            let fits = |entry: &&(MachineLocation, u32)| entry.0 == from && self.values[entry.1 as usize].size <= size;
            moved.extend(state.iter().filter(fits).map(|entry| (to, entry.1)));
        }
        let written = function.written_registers(inst);
        let stores = function[inst].is(InstrFlags::MAY_STORE);
        // An epilogue gives the slots up.
        let is_last = written.contains(function.registers().stack_pointer) && !function[inst].is(InstrFlags::CALL);
        state.retain(|entry| match entry.0 {
            MachineLocation::Register(register) => !written.contains(register),
            held => !(is_last || stores && Some(held) == slot),
        });
        state.extend(moved.into_iter().take(MAX_HELD.saturating_sub(state.len())));
        if !self.is_anchor[inst.as_u32() as usize] {
            return;
        }
        let result = function.operands(inst).first().filter(|first| first.def().is_some() || stores).and_then(holder);
        for value in self.anchored(VariableValue::ResultOf(inst), VariableValue::ResultOf(inst)) {
            result.into_iter().for_each(|result| Self::define(state, result, value));
        }
        for value in self.anchored(VariableValue::After(inst, PhysReg(0)), VariableValue::After(inst, PhysReg(u8::MAX)))
        {
            if let VariableValue::After(_, register) = self.values[value].anchor {
                Self::define(state, MachineLocation::Register(register), value);
            }
        }
    }

    /// What holds at the start of each block, unless that takes too long to settle.
    fn solve(&self) -> Option<Vec<Option<State>>> {
        let function = &*self.cx.function;
        let mut entering: Vec<Option<State>> = vec![None; function.blocks.len()];
        let mut is_stale = vec![false; function.blocks.len()];
        entering[0] = Some(State::new());
        is_stale[0] = !self.values.is_empty();
        let mut state = State::new();
        for _ in 0..MAX_ROUNDS {
            for block in self.cx.flow.reverse_postorder() {
                let Some(known) = &entering[block.as_u32() as usize] else { continue };
                if !std::mem::take(&mut is_stale[block.as_u32() as usize]) {
                    continue;
                }
                state.clone_from(known);
                self.enter(block, &mut state);
                function.insts(block).for_each(|inst| self.step(inst, &mut state));
                for to in function.successors(block).map(|to| to.as_u32() as usize) {
                    let before = entering[to].as_ref().map(Vec::len);
                    let known = entering[to].get_or_insert_with(|| state.clone());
                    known.retain(|entry| state.contains(entry));
                    is_stale[to] |= before != Some(known.len());
                }
            }
            if !is_stale.contains(&true) {
                return Some(entering);
            }
        }
        None
    }

    fn report(&mut self, mut entering: Vec<Option<State>>, offsets: &[(u32, u32)]) {
        let function = &*self.cx.function;
        let mut open = Vec::new();
        let mut end = 0;
        for &block in function.layout.iter().filter(|&&block| function.first(block).is_some()) {
            let mut state = entering[block.as_u32() as usize].take().unwrap_or_default();
            self.enter(block, &mut state);
            for (at, inst) in function.insts(block).filter(|&inst| !function[inst].is(InstrFlags::META)).enumerate() {
                let (start, after) = offsets[inst.as_u32() as usize];
                if at == 0 {
                    self.update(&mut open, &state, end, [start; 2]);
                }
                self.step(inst, &mut state);
                // A debugger looks at a caller's frame from within the call, when what that destroys is gone.
                let lost_at = if function[inst].is(InstrFlags::CALL) { start + 1 } else { after };
                self.update(&mut open, &state, lost_at, [lost_at, after]);
                end = after;
            }
        }
        self.update(&mut open, &State::new(), end, [end; 2]);
    }

    /// Ends the reports that `state` no longer bears out, and starts those that it allows: of a value that was
    /// elsewhere at `resume`, and of a new one at `start`.
    fn update(&mut self, open: &mut Vec<u32>, state: &State, end: u32, [resume, start]: [u32; 2]) {
        let mut moved = SmallVec::<[u32; 4]>::new();
        open.retain(|&value| {
            let Some((holder, since)) = self.values[value as usize].reported else { return false };
            if state.contains(&(holder, value)) {
                return true;
            }
            let place = match holder {
                MachineLocation::Register(register) => {
                    Some(DbgValueLoc::Register((self.cx.function.registers().dwarf_number)(register)))
                }
                MachineLocation::Slot(slot) => self.place_of(slot, DbgValueLoc::InFrame, |register, offset| {
                    DbgValueLoc::InMemory { register, offset }
                }),
            };
            let tracked = &mut self.values[value as usize];
            let locations = tracked
                .records
                .iter()
                .filter_map(|&record| Some(VariableLocation { record, start: since, end, place: place? }));
            self.out.extend(locations.filter(|_| since < end));
            tracked.reported = None;
            moved.push(value);
            false
        });
        for &(holder, value) in state {
            if self.values[value as usize].reported.is_none() {
                self.values[value as usize].reported =
                    Some((holder, if moved.contains(&value) { resume } else { start }));
                open.push(value);
            }
        }
    }
}
