//! Tidies up after the allocator: uses read a copy's source, repeated copies and reloads go, unused results go, and
//! copies that only one successor needs sink into it, which lets shrink wrapping leave the other without a frame.

use limpid_mc::{InstrFlags, Opcode, PhysReg, RegMask};
use limpid_mir::{Base, FrameObject, MBlock, MInst, MachineFunction, ObjectKind, Operand, Reg, Touched};
use limpid_observe::Counter;

use crate::passes::Context;
use crate::target::Target;

/// How far from the entry copies are sunk.
const MAX_SINKING_BLOCKS: usize = 8;
const MAX_KNOWN_SLOTS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Summary {
    /// Read before they are written.
    read: RegMask,
    written: RegMask,
    live_in: RegMask,
}

#[derive(Default)]
pub struct CopyPropagation {
    /// By block.
    summaries: Vec<Summary>,
    /// By instruction.
    touched: Vec<Touched>,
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
        self.touched.resize(cx.function.inst_count().max(self.touched.len()), Touched::default());
        let has_spills = cx.function.frame.objects.values().last().is_some_and(|last| last.kind != ObjectKind::Local);
        for at in 0..cx.function.layout.len() {
            self.propagate(cx, cx.function.layout[at], has_spills);
        }
        self.find_live_registers(cx);
        for at in 0..cx.function.layout.len() {
            self.remove_dead(cx, cx.function.layout[at]);
        }
        for rank in 0..if cx.traits.has_calls { cx.function.layout.len().min(MAX_SINKING_BLOCKS) } else { 0 } {
            self.sink_copies(cx, MBlock::from_u32(cx.flow.cfg.reverse_postorder()[rank]));
        }
    }

    /// Walks a block forward, and sums up what it reads and writes.
    fn propagate(&mut self, cx: &mut Context, block: MBlock, has_spills: bool) {
        self.copies.clear();
        self.slots.clear();
        let function = &mut *cx.function;
        let (mut summary, mut next) = (Summary::default(), function.first(block));
        // The registers in `copies`, and perhaps more.
        let (mut destinations, mut copied) = (0, 0);
        while let Some(inst) = next {
            next = function.next(inst);
            let slot = if has_spills { spill_slot(function, inst) } else { None };
            if let Some(slot) = slot {
                self.reload_from_register(cx.target, function, inst, slot);
            }
            let mut touched = function.touched(inst);
            if touched.reads & destinations != 0 {
                self.read_sources(function, inst);
                touched = function.touched(inst);
            }
            let copy = physical_copy(function, inst);
            if copy.is_some_and(|copy| self.is_redundant(copy)) {
                function.remove(inst);
                continue;
            }
            self.touched[inst.as_u32() as usize] = touched;
            summary.read |= touched.reads & !summary.written;
            summary.written |= touched.writes;
            if touched.writes & copied != 0 {
                self.copies.retain(|&(to, from, _)| touched.writes & (to.mask() | from.mask()) == 0);
                destinations &= !touched.writes;
                copied &= !touched.writes;
            }
            if let Some(copy) = copy.filter(|_| (touched.reads | touched.writes) & cx.traits.reserved.mask() == 0) {
                self.copies.push(copy);
                destinations |= touched.writes;
                copied |= touched.reads | touched.writes;
            }
            if !self.slots.is_empty() {
                let stored = slot.filter(|_| function[inst].is(InstrFlags::MAY_STORE));
                self.slots.retain(|&(holder, held)| touched.writes & holder.mask() == 0 && Some(held) != stored);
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
    fn reload_from_register(
        &self,
        target: &dyn Target,
        function: &mut MachineFunction,
        inst: MInst,
        slot: FrameObject,
    ) {
        if let Some(&(holder, _)) = self.slots.iter().find(|entry| entry.1 == slot)
            && function[inst].is(InstrFlags::MAY_LOAD)
            && let Some(to) = slot_holder(function, inst)
            && target.registers().class_of(to) == target.registers().class_of(holder)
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
        let operands = &mut function.operands_mut(inst)[..count];
        if operands.iter().any(|operand| matches!(operand, Operand::EarlyDef(_))) {
            return;
        }
        for operand in operands.iter_mut().filter(|operand| !matches!(operand, Operand::Tied(..))) {
            operand.map_uses(|reg| {
                self.copies.iter().find(|copy| Reg::from(copy.0) == reg).map_or(reg, |copy| copy.1.into())
            });
        }
    }

    #[inline]
    fn live_in(&mut self, block: MBlock) -> &mut RegMask {
        &mut self.summaries[block.as_u32() as usize].live_in
    }

    #[inline]
    fn live_out(&self, function: &MachineFunction, block: MBlock) -> RegMask {
        function.successors(block).fold(0, |set, to| set | self.summaries[to.as_u32() as usize].live_in)
    }

    fn find_live_registers(&mut self, cx: &Context) {
        for round in 0.. {
            let mut changed = false;
            for block in cx.flow.reverse_postorder().rev() {
                // Loops nested that deep would take a round each; calling everything live ends it.
                let live_out = if round < 16 { self.live_out(cx.function, block) } else { RegMask::MAX };
                let summary = &mut self.summaries[block.as_u32() as usize];
                let live_in = summary.read | live_out & !summary.written;
                changed |= std::mem::replace(&mut summary.live_in, live_in) != live_in;
            }
            if !changed {
                return;
            }
        }
    }

    fn remove_dead(&mut self, cx: &mut Context, block: MBlock) {
        let (function, reserved) = (&mut *cx.function, cx.traits.reserved.mask());
        let (mut live, mut are_flags_live) = (self.live_out(function, block), false);
        let mut previous = function.last(block);
        while let Some(inst) = previous {
            previous = function.previous(inst);
            let (data, touched) = (function[inst], self.touched[inst.as_u32() as usize]);
            let is_needed =
                are_flags_live && data.is(InstrFlags::WRITES_FLAGS) || touched.writes & (live | reserved) != 0;
            if !is_needed && !data.has_effects() {
                function.remove(inst);
                continue;
            }
            if let Some((to, from, size)) = physical_copy(function, inst) {
                if (live | reserved) & from.mask() == 0 && reserved & to.mask() == 0 {
                    let changed = self.write_directly(function, inst, to, from);
                    if let Some(changed) =
                        changed.or_else(|| previous.filter(|_| cx.target.absorb_copy(function, inst, size)))
                    {
                        self.touched[changed.as_u32() as usize] = function.touched(changed);
                        function.remove(inst);
                        continue;
                    }
                }
                cx.observer.count(Counter::NumCopies);
            }
            live = live & !touched.writes | touched.reads;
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
            .find(|&inst| (touched(inst).reads | touched(inst).writes) & (to.mask() | from.mask()) != 0)?;
        let is_plain =
            !function[source].is(InstrFlags::CALL | InstrFlags::PSEUDO) || function[source].opcode == Opcode::COPY;
        let fits = is_plain
            && function.operands(source).first() == Some(&Operand::Def(from.into()))
            && touched(source).writes == from.mask()
            && !function.facts(source).has_constraints;
        fits.then(|| function.operands_mut(source)[0] = Operand::Def(to.into())).map(|()| source)
    }

    fn sink_copies(&mut self, cx: &mut Context, block: MBlock) {
        let function = &mut *cx.function;
        let [first, second] = function[block].successors[..] else { return };
        let (mut read, mut written) = (0, cx.traits.reserved.mask());
        let mut previous = function.last(block);
        while let Some(inst) = previous.filter(|&inst| !function[inst].is(InstrFlags::CALL)) {
            previous = function.previous(inst);
            if let Some((to, from, _)) = physical_copy(function, inst)
                && (read | written) & to.mask() | written & from.mask() == 0
                && let needs = [first.to, second.to].map(|below| *self.live_in(below) & to.mask() != 0)
                && needs[0] != needs[1]
                && let below = if needs[0] { first.to } else { second.to }
                && cx.flow.predecessors(below).len() == 1
            {
                function.move_to(below, function.first(below), inst);
                *self.live_in(below) = *self.live_in(below) & !to.mask() | from.mask();
                continue;
            }
            let touched = self.touched[inst.as_u32() as usize];
            read |= touched.reads;
            written |= touched.writes;
        }
    }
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
