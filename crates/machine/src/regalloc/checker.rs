//! Proves an allocation right, sharing nothing with the allocator: it runs the new code on symbols, and requires that
//! each instruction finds in the locations that it reads the virtual registers that it named before, with all their
//! bytes.

use std::collections::BTreeSet;

use limpid_mc::{InstrFlags, Opcode, PhysReg, RegSet};
use limpid_mir::{Address, Base, FrameObject, MBlock, MInst, MachineFunction, ObjectKind, Operand, Reg};
use limpid_target::Error;
use rustc_hash::FxHashMap;

use crate::passes::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Location {
    Register(PhysReg),
    Slot(FrameObject),
}

/// What is known to be where, sorted by location.
#[derive(Clone, Default, PartialEq)]
struct State(Vec<(Location, Reg)>);

impl State {
    fn get(&self, location: Location) -> Option<Reg> {
        self.0.binary_search_by_key(&location, |entry| entry.0).ok().map(|at| self.0[at].1)
    }

    fn set(&mut self, location: Location, value: Option<Reg>) {
        match (self.0.binary_search_by_key(&location, |entry| entry.0), value) {
            (Ok(at), Some(value)) => self.0[at].1 = value,
            (Ok(at), None) => _ = self.0.remove(at),
            (Err(at), Some(value)) => self.0.insert(at, (location, value)),
            (Err(_), None) => {}
        }
    }
}

/// An instruction as it was before allocation.
#[derive(Clone, Default)]
struct Original {
    reads: Vec<Reg>,
    writes: Vec<Reg>,
    is_copy: bool,
    has_address: bool,
}

pub struct Checker {
    originals: Vec<Option<Original>>,
    /// For each way to make a constant, one register that stands for all that are made so.
    constants: FxHashMap<(Opcode, Vec<Operand>), Reg>,
    aliases: FxHashMap<Reg, Reg>,
    /// Where the constants that are loaded come from.
    sources: FxHashMap<Reg, Address>,
    /// By virtual register: how many it has.
    definitions: Vec<u32>,
}

impl Checker {
    /// Notes the function as it is before allocation.
    pub fn new(function: &MachineFunction) -> Checker {
        let mut originals = vec![None; function.inst_count()];
        let mut definitions = vec![0; function.reg_count()];
        let insts = || function.layout.iter().flat_map(|&block| function.insts(block));
        for inst in insts() {
            let mut original = Original { is_copy: function[inst].opcode == Opcode::COPY, ..Original::default() };
            for operand in function.operands(inst) {
                operand.for_each_use(|reg| original.reads.push(reg));
                original.writes.extend(operand.def());
                original.has_address |= operand.address().is_some();
            }
            original.writes.iter().filter(|reg| reg.is_virtual()).for_each(|reg| definitions[reg.index()] += 1);
            originals[inst.as_u32() as usize] = Some(original);
        }
        let mut checker = Checker {
            originals,
            definitions,
            constants: Default::default(),
            aliases: Default::default(),
            sources: Default::default(),
        };
        for inst in insts().filter(|&inst| function.is_rematerializable(inst)) {
            checker.note_constant(function, inst, function.reg_at(inst, 0));
        }
        checker
    }

    /// Notes that `inst` makes `reg` from nothing.
    fn note_constant(&mut self, function: &MachineFunction, inst: MInst, reg: Reg) {
        if self.definitions[reg.index()] != 1 {
            return;
        }
        let (opcode, inputs) = recipe(function, inst);
        let value = *self.constants.entry((opcode, inputs.clone())).or_insert(reg);
        self.aliases.insert(reg, value);
        self.sources.extend(inputs.iter().find_map(Operand::address).map(|&address| (reg, address)));
        // The constant may also be made straight in a slot.
        for fold in function.desc(inst).folds.iter().filter(|fold| fold.operand == 0) {
            self.constants.entry((fold.opcode, inputs.clone())).or_insert(value);
        }
    }

    /// An instruction whose only input was a constant's load, now folded into it, makes a constant itself.
    fn note_folded_constants(&mut self, function: &MachineFunction) {
        for inst in (0..self.originals.len() as u32).map(MInst::from_u32) {
            if let Some(original) = &self.originals[inst.as_u32() as usize]
                && let (&[input], &[result]) = (&original.reads[..], &original.writes[..])
                && result.is_virtual()
                && !original.has_address
                && !original.is_copy
                && self.has_folded(function, inst, input)
            {
                self.note_constant(function, inst, result);
            }
        }
    }

    /// Whether `inst` reads the memory that the constant `reg` was loaded from.
    fn has_folded(&self, function: &MachineFunction, inst: MInst, reg: Reg) -> bool {
        let address = function.operands(inst).iter().find_map(Operand::address);
        address.is_some() && self.sources.get(&reg) == address
    }

    pub fn check(mut self, cx: &Context) -> Result<(), Error> {
        self.note_folded_constants(cx.function);
        let function = &*cx.function;
        let cfg = &cx.flow.cfg;
        let order = cfg.reverse_postorder();
        let mut entering: Vec<Option<State>> = vec![None; function.blocks.len()];
        entering[0] = Some(State::default());
        let mut work = BTreeSet::from([0]);
        // States only lose facts, so a fault on the way is a fault at the end.
        while let Some(rank) = work.pop_first() {
            let block = MBlock::from_u32(order[rank as usize]);
            let mut state = entering[block.as_u32() as usize].clone().unwrap_or_default();
            let mut overwritten = RegSet::EMPTY;
            for inst in function.insts(block) {
                if overruns_slot(function, inst) {
                    let inst = cx.with_printer(|printer| printer.inst(inst));
                    return Err(Error::internal(format!(
                        "bad register allocation in {block}: `{inst}` overruns its slot"
                    )));
                }
                if let Err(reg) = self.step(function, inst, &mut state, &mut overwritten) {
                    let (reg, inst) = cx.with_printer(|printer| (printer.reg(reg), printer.inst(inst)));
                    return Err(Error::internal(format!("bad register allocation in {block}: `{inst}` misses {reg}")));
                }
            }
            for successor in function.successors(block) {
                let known = &mut entering[successor.as_u32() as usize];
                let before = known.as_ref().map(|known| known.0.len());
                let known = known.get_or_insert_with(|| state.clone());
                known.0.retain(|&(location, value)| state.get(location) == Some(value));
                work.extend(cfg.rpo_index(successor.as_u32()).filter(|_| before != Some(known.0.len())));
            }
        }
        Ok(())
    }

    fn value(&self, reg: Reg) -> Reg {
        self.aliases.get(&reg).copied().unwrap_or(reg)
    }

    /// The bytes of a value that any move must keep. Registers of several sizes may share a constant.
    fn size(&self, function: &MachineFunction, value: Reg) -> u8 {
        if self.aliases.contains_key(&value) { 1 } else { function[value].size }
    }

    /// Runs one instruction. `overwritten` has the physical registers that the allocator has used for its own ends
    /// since the original code set them. Fails with a register that is not where it is read.
    fn step(
        &self,
        function: &MachineFunction,
        inst: MInst,
        state: &mut State,
        overwritten: &mut RegSet,
    ) -> Result<(), Reg> {
        let (reads, writes) = locations(function, inst);
        let constant = || self.constants.get(&recipe(function, inst)).copied();
        let Some(original) = self.originals.get(inst.as_u32() as usize).and_then(Option::as_ref) else {
            let fits = |&value: &Reg| self.size(function, value) <= moved_bytes(function, inst);
            let moved: Vec<_> = reads.iter().rev().map(|&location| state.get(location).filter(fits)).collect();
            for (at, &location) in writes.iter().enumerate() {
                state.set(location, moved.get(at).copied().unwrap_or_else(constant));
                if let Location::Register(register) = location {
                    overwritten.insert(register);
                }
            }
            return Ok(());
        };
        let desc = function.desc(inst);
        let results = function.operands(inst).iter().filter(|o| o.def().is_some());
        for (result, &reg) in results.zip(&original.writes) {
            if let Operand::EarlyDef(early) = *result
                && reg.is_virtual()
                && !original.reads.contains(&reg)
                && early.as_physical().is_some_and(|register| reads.contains(&Location::Register(register)))
            {
                return Err(reg);
            }
        }
        let has_new_address = !original.has_address && function.operands(inst).iter().any(|o| o.address().is_some());
        for reg in original.reads.iter().copied().chain(desc.implicit_uses.iter().map(Reg::from)) {
            let value = self.value(reg);
            let is_found = match reg.as_physical() {
                Some(register) => !overwritten.contains(register),
                None if original.is_copy && reads.is_empty() => constant() == Some(value),
                None => {
                    reads.iter().any(|&location| state.get(location) == Some(value))
                        || has_new_address && self.has_folded(function, inst, reg)
                }
            };
            if !is_found {
                return Err(reg);
            }
        }
        if original.is_copy && !reads.is_empty() {
            let sides = original.reads.iter().chain(&original.writes).filter(|reg| reg.is_virtual());
            if sides.map(|&reg| function[reg].size).min().is_some_and(|size| size > moved_bytes(function, inst)) {
                return Err(original.reads[0]);
            }
        }
        let clobbered =
            function.operands(inst).iter().fold(desc.implicit_defs, |set, operand| set | operand.clobbered());
        state
            .0
            .retain(|&(location, _)| !matches!(location, Location::Register(register) if clobbered.contains(register)));
        *overwritten -= clobbered;
        for (&reg, &location) in original.writes.iter().zip(&writes) {
            if reg.is_virtual() && !self.aliases.contains_key(&reg) {
                state.0.retain(|entry| entry.1 != reg);
            }
            state.set(location, reg.is_virtual().then(|| self.value(reg)));
            match location {
                Location::Register(register) if reg.is_virtual() => overwritten.insert(register),
                Location::Register(register) => overwritten.remove(register),
                Location::Slot(_) => {}
            }
        }
        Ok(())
    }
}

/// An instruction without its result.
fn recipe(function: &MachineFunction, inst: MInst) -> (Opcode, Vec<Operand>) {
    (function[inst].opcode, function.operands(inst).iter().skip(1).copied().collect())
}

fn overruns_slot(function: &MachineFunction, inst: MInst) -> bool {
    let Some(Base::Frame(object)) = function.operands(inst).iter().find_map(Operand::address).map(|it| it.base) else {
        return false;
    };
    let slot = &function.frame.objects[function.frame.resolve(object)];
    slot.kind == ObjectKind::Spill && u64::from(function.desc(inst).mem_size) > slot.size
}

/// How many bytes a copy, an exchange, a spill or a reload moves.
fn moved_bytes(function: &MachineFunction, inst: MInst) -> u8 {
    match function[inst].opcode {
        Opcode::COPY | Opcode::SWAP => function.operands(inst).last().and_then(Operand::imm).unwrap_or(0) as u8,
        _ => function.desc(inst).mem_size,
    }
}

/// The registers and spill slots that an instruction reads, and those that it writes, in the order of its operands.
fn locations(function: &MachineFunction, inst: MInst) -> (Vec<Location>, Vec<Location>) {
    let mut reads = Vec::new();
    let mut writes = Vec::new();
    let data = &function[inst];
    for operand in function.operands(inst) {
        operand.for_each_use(|reg| reads.extend(reg.as_physical().map(Location::Register)));
        writes.extend(operand.def().and_then(Reg::as_physical).map(Location::Register));
        if let Some(Base::Frame(object)) = operand.address().map(|address| address.base) {
            let object = function.frame.resolve(object);
            if function.frame.objects[object].kind == ObjectKind::Spill {
                let is_written = data.is(InstrFlags::MAY_STORE) || data.opcode == Opcode::IMPLICIT_DEF;
                reads.extend(data.is(InstrFlags::MAY_LOAD).then_some(Location::Slot(object)));
                writes.extend(is_written.then_some(Location::Slot(object)));
            }
        }
    }
    (reads, writes)
}
