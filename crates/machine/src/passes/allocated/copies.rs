//! Tidies up after the allocator: uses read a copy's source, repeated copies and reloads go, unused results go, and
//! copies that only one successor needs sink into it, which lets shrink wrapping leave the other without a frame.

use limpid_mc::{InstrFlags, Opcode, PhysReg, RegSet};
use limpid_mir::{Base, DefsUses, FrameObject, MBlock, MInst, MachineFunction, ObjectKind, Operand, Reg};
use limpid_observe::Counter;

use crate::passes::Context;

/// How far from the entry copies are sunk.
const MAX_SINKING_BLOCKS: usize = 8;
const MAX_KNOWN_SLOTS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Summary {
    /// Read before they are written.
    read: RegSet,
    written: RegSet,
    live_in: RegSet,
}

#[derive(Default)]
pub struct CopyPropagation {
    /// By block.
    summaries: Vec<Summary>,
    /// By instruction.
    touched: Vec<DefsUses>,
    /// Within a block: each copy that still holds, as destination, source and size.
    copies: Vec<(PhysReg, PhysReg, i64)>,
    /// Within a block: registers that hold what is in a spill slot.
    slots: Vec<(PhysReg, FrameObject)>,
}

impl CopyPropagation {
    pub fn run(&mut self, cx: &mut Context) {
        cx.flow.update_graph(cx.function);
        self.summaries.clear();
        self.summaries.resize(cx.function.blocks.len(), Summary::default());
        self.touched.resize(cx.function.inst_count().max(self.touched.len()), DefsUses::default());
        let has_spills = cx.function.frame.objects.values().last().is_some_and(|last| last.kind != ObjectKind::Local);
        for at in 0..cx.function.layout.len() {
            self.propagate(cx, cx.function.layout[at], has_spills);
        }
        self.find_live_registers(cx);
        for at in 0..cx.function.layout.len() {
            self.remove_dead(cx, cx.function.layout[at]);
        }
        for rank in 0..if cx.info.has_calls { cx.function.layout.len().min(MAX_SINKING_BLOCKS) } else { 0 } {
            self.sink_copies(cx, MBlock::from_u32(cx.flow.cfg.reverse_postorder()[rank]));
        }
    }

    /// Walks a block forward, and sums up what it reads and writes.
    fn propagate(&mut self, cx: &mut Context, block: MBlock, has_spills: bool) {
        self.copies.clear();
        self.slots.clear();
        let function = &mut *cx.function;
        let mut summary = Summary::default();
        let mut next = function.first(block);
        // The registers in `copies`, and perhaps more.
        let mut destinations = RegSet::EMPTY;
        let mut copied = RegSet::EMPTY;
        while let Some(inst) = next {
            next = function.next(inst);
            let slot = if has_spills { spill_slot(function, inst) } else { None };
            if let Some(slot) = slot {
                self.reload_from_register(function, inst, slot);
            }
            let mut touched = function.defs_and_uses(inst);
            if touched.reads.intersects(destinations) {
                self.read_sources(function, inst);
                touched = function.defs_and_uses(inst);
            }
            let copy = physical_copy(function, inst);
            if copy.is_some_and(|copy| self.is_redundant(copy)) {
                function.remove(inst);
                continue;
            }
            self.touched[inst.as_u32() as usize] = touched;
            summary.read |= touched.reads - summary.written;
            summary.written |= touched.writes;
            if touched.writes.intersects(copied) {
                self.copies.retain(|&(to, from, _)| !touched.writes.intersects(just(to) | just(from)));
                destinations -= touched.writes;
                copied -= touched.writes;
            }
            if let Some(copy) = copy.filter(|_| !(touched.reads | touched.writes).intersects(cx.info.reserved)) {
                self.copies.push(copy);
                destinations |= touched.writes;
                copied |= touched.reads | touched.writes;
            }
            if !self.slots.is_empty() {
                let stored = slot.filter(|_| function[inst].is(InstrFlags::MAY_STORE));
                self.slots.retain(|&(holder, held)| !touched.writes.intersects(just(holder)) && Some(held) != stored);
            }
            if let Some(slot) = slot.filter(|_| self.slots.len() < MAX_KNOWN_SLOTS) {
                self.slots.extend(slot_holder(function, inst).map(|holder| (holder, slot)));
            }
        }
        self.summaries[block.as_u32() as usize] = summary;
    }

    fn is_redundant(&self, (to, from, size): (PhysReg, PhysReg, i64)) -> bool {
        to == from
            || self.copies.iter().any(|&(a, b, known)| known >= size && ((a, b) == (from, to) || (a, b) == (to, from)))
    }

    /// Turns a reload of what a register still holds into a copy.
    fn reload_from_register(&self, function: &mut MachineFunction, inst: MInst, slot: FrameObject) {
        if let Some(&(holder, _)) = self.slots.iter().find(|entry| entry.1 == slot)
            && function[inst].is(InstrFlags::MAY_LOAD)
            && let Some(to) = slot_holder(function, inst)
            && function.registers().bank_of(to) == function.registers().bank_of(holder)
        {
            let size = Operand::Imm(function.frame.objects[slot].size as i64);
            function.clear_memory(inst);
            function.replace(inst, Opcode::COPY, &[Operand::Def(to.into()), Operand::Use(holder.into()), size]);
        }
    }

    /// Has `inst` read the sources of copies in place of their destinations.
    fn read_sources(&self, function: &mut MachineFunction, inst: MInst) {
        let is_copy = function[inst].opcode == Opcode::COPY;
        if !is_copy && function[inst].is(InstrFlags::PSEUDO | InstrFlags::RETURN) {
            return;
        }
        let count = if is_copy { 2 } else { function.desc(inst).operands.len() };
        if function.operands(inst)[..count].iter().any(|operand| matches!(operand, Operand::EarlyDef(_))) {
            return;
        }
        for at in 0..count {
            let allowed = if function.is_restricted(inst) { function.allowed_registers(inst, at) } else { RegSet::ALL };
            let operand = &mut function.operands_mut(inst)[at];
            if !matches!(operand, Operand::Tied(..)) {
                operand.map_uses(|reg| {
                    let source = self.copies.iter().find(|copy| Reg::from(copy.0) == reg).map(|copy| copy.1);
                    source.filter(|&source| allowed.contains(source)).map_or(reg, Reg::from)
                });
            }
        }
    }

    #[inline]
    fn live_in(&mut self, block: MBlock) -> &mut RegSet {
        &mut self.summaries[block.as_u32() as usize].live_in
    }

    #[inline]
    fn live_out(&self, function: &MachineFunction, block: MBlock) -> RegSet {
        function.successors(block).fold(RegSet::EMPTY, |set, to| set | self.summaries[to.as_u32() as usize].live_in)
    }

    fn find_live_registers(&mut self, cx: &Context) {
        for round in 0.. {
            let mut changed = false;
            for block in cx.flow.reverse_postorder().rev() {
                // Loops nested that deep would take a round each; calling everything live ends it.
                let live_out = if round < 16 { self.live_out(cx.function, block) } else { RegSet::ALL };
                let summary = &mut self.summaries[block.as_u32() as usize];
                let live_in = summary.read | (live_out - summary.written);
                changed |= std::mem::replace(&mut summary.live_in, live_in) != live_in;
            }
            if !changed {
                return;
            }
        }
    }

    fn remove_dead(&mut self, cx: &mut Context, block: MBlock) {
        let function = &mut *cx.function;
        let reserved = cx.info.reserved;
        let mut live = self.live_out(function, block);
        let mut are_flags_live = false;
        let mut previous = function.last(block);
        while let Some(inst) = previous {
            previous = function.previous(inst);
            let data = function[inst];
            let touched = self.touched[inst.as_u32() as usize];
            let is_needed =
                are_flags_live && data.is(InstrFlags::WRITES_FLAGS) || touched.writes.intersects(live | reserved);
            if !is_needed && !data.has_effects() {
                function.remove(inst);
                continue;
            }
            if let Some((to, from, _)) = physical_copy(function, inst) {
                if !(live | reserved).intersects(just(from)) && !reserved.intersects(just(to)) {
                    let changed = self.write_directly(function, inst, to, from);
                    if let Some(changed) = changed.or_else(|| {
                        previous.filter(|&it| !function.is_restricted(it) && cx.target.absorb_copy(function, inst))
                    }) {
                        self.touched[changed.as_u32() as usize] = function.defs_and_uses(changed);
                        function.remove(inst);
                        continue;
                    }
                }
                cx.observer.count(Counter::NumCopies);
            }
            live = (live - touched.writes) | touched.reads;
            are_flags_live = data.is(InstrFlags::READS_FLAGS) || are_flags_live && !data.is(InstrFlags::WRITES_FLAGS);
        }
        *self.live_in(block) = live;
    }

    /// Has the instruction that computes the dying source of `copy` put its result in the destination, and returns it.
    fn write_directly(&self, function: &mut MachineFunction, copy: MInst, to: PhysReg, from: PhysReg) -> Option<MInst> {
        let touched = |inst: MInst| self.touched[inst.as_u32() as usize];
        let earlier = std::iter::successors(function.previous(copy), |&inst| function.previous(inst));
        let source = earlier
            .take(6)
            .find(|&inst| (touched(inst).reads | touched(inst).writes).intersects(just(to) | just(from)))?;
        let is_plain =
            !function[source].is(InstrFlags::CALL | InstrFlags::PSEUDO) || function[source].opcode == Opcode::COPY;
        let fits = is_plain
            && function.operands(source).first() == Some(&Operand::Def(from.into()))
            && touched(source).writes == just(from)
            && !function.facts(source).has_constraints;
        fits.then(|| function.operands_mut(source)[0] = Operand::Def(to.into())).map(|()| source)
    }

    fn sink_copies(&mut self, cx: &mut Context, block: MBlock) {
        let function = &mut *cx.function;
        let [first, second] = function[block].successors[..] else { return };
        let mut read = RegSet::EMPTY;
        let mut written = cx.info.reserved;
        let mut previous = function.last(block);
        while let Some(inst) = previous.filter(|&inst| !function[inst].is(InstrFlags::CALL)) {
            previous = function.previous(inst);
            if let Some((to, from, _)) = physical_copy(function, inst)
                && !(read | written).contains(to)
                && !written.contains(from)
                && let needs = [first.to, second.to].map(|below| self.live_in(below).contains(to))
                && needs[0] != needs[1]
                && let below = if needs[0] { first.to } else { second.to }
                && cx.flow.predecessors(below).len() == 1
            {
                function.move_to(below, function.first(below), inst);
                *self.live_in(below) = self.live_in(below).without(to).with(from);
                continue;
            }
            let touched = self.touched[inst.as_u32() as usize];
            read |= touched.reads;
            written |= touched.writes;
        }
    }
}

#[inline]
fn just(register: PhysReg) -> RegSet {
    Reg::from(register).as_set()
}

/// The destination, the source and the size of a `COPY`.
#[inline]
fn physical_copy(function: &MachineFunction, inst: MInst) -> Option<(PhysReg, PhysReg, i64)> {
    let (to, from) = function.as_copy(inst)?;
    Some((to.as_physical()?, from.as_physical()?, function.operands(inst).get(2)?.imm()?))
}

/// The spill slot that `inst` accesses.
#[inline]
fn spill_slot(function: &MachineFunction, inst: MInst) -> Option<FrameObject> {
    if !function[inst].is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE) {
        return None;
    }
    let Base::Frame(object) = function.operands(inst).iter().find_map(Operand::address)?.base else { return None };
    Some(function.frame.resolve(object)).filter(|&object| function.frame.objects[object].kind == ObjectKind::Spill)
}

/// The register that holds all of the slot after `inst`, if that is a plain spill or reload.
fn slot_holder(function: &MachineFunction, inst: MInst) -> Option<PhysReg> {
    function.operands(inst).iter().find_map(Operand::reg)?.as_physical().filter(|_| function.is_plain_spill(inst))
}
