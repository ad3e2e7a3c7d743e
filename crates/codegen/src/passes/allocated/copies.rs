//! Tidies up after the allocator: uses read a copy's source, repeated copies and reloads go, unused results go, and
//! copies that only one successor needs sink into it, which lets shrink wrapping leave the other without a frame.

use limpid_observe::Counter;

use crate::mc::{InstrFlags, Opcode, PhysReg, RegSet};
use crate::mir::{Base, FrameObject, MBlock, MInst, MachineFunction, ObjectKind, Operand, Reg};
use crate::passes::Context;

/// How far from the entry copies are sunk.
const MAX_SINKING_BLOCKS: usize = 8;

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
        for at in 0..cx.function.layout.len() {
            self.propagate(cx, cx.function.layout[at]);
        }
        self.find_live_registers(cx);
        for at in 0..cx.function.layout.len() {
            self.remove_dead(cx, cx.function.layout[at]);
        }
        if cx.traits.has_calls {
            for block in cx.flow.reverse_postorder().take(MAX_SINKING_BLOCKS).collect::<smallvec::SmallVec<[_; 8]>>() {
                self.sink_copies(cx, block);
            }
        }
    }

    /// Walks a block forward, and sums up what it reads and writes.
    fn propagate(&mut self, cx: &mut Context, block: MBlock) {
        self.copies.clear();
        self.slots.clear();
        let function = &mut *cx.function;
        let (mut summary, mut next) = (Summary::default(), function.first(block));
        while let Some(inst) = next {
            next = function.next(inst);
            let slot = spill_slot(function, inst);
            if let Some(slot) = slot.filter(|_| cx.target.plain_load_address(function, inst).is_some())
                && let Some(&(holder, _)) = self.slots.iter().find(|entry| entry.1 == slot)
                && let [result @ Operand::Def(to), _] = *function.operands(inst)
                && let size = function.frame.objects[slot].size
                && size == u64::from(function.desc(inst).mem_size)
                && to.as_physical().map(|to| cx.target.registers().class_of(to))
                    == Some(cx.target.registers().class_of(holder))
            {
                function.clear_memory(inst);
                function.replace(inst, Opcode::COPY, &[result, Operand::Use(holder.into()), Operand::Imm(size as i64)]);
            }
            self.read_sources(function, inst);
            let copy = physical_copy(function, inst);
            if let Some((to, from, size)) = copy
                && (to == from
                    || self
                        .copies
                        .iter()
                        .any(|&(a, b, known)| known >= size && ((a, b) == (from, to) || (a, b) == (to, from))))
            {
                function.remove(inst);
                continue;
            }
            let written = function.written_registers(inst);
            summary.read |= function.read_registers(inst) - summary.written;
            summary.written |= written;
            self.copies.retain(|&(to, from, _)| !written.contains(to) && !written.contains(from));
            self.copies.extend(
                copy.filter(|copy| !cx.traits.reserved.contains(copy.0) && !cx.traits.reserved.contains(copy.1)),
            );
            let stored = slot.filter(|_| function[inst].is(InstrFlags::MAY_STORE));
            self.slots.retain(|&(holder, held)| !written.contains(holder) && Some(held) != stored);
            self.slots.extend(slot.and_then(|slot| Some((slot_holder(cx.target, function, inst, slot)?, slot))));
        }
        self.summaries[block.as_u32() as usize] = summary;
    }

    /// Has `inst` read the sources of copies in place of their destinations.
    fn read_sources(&self, function: &mut MachineFunction, inst: MInst) {
        let is_copy = function[inst].opcode == Opcode::COPY;
        if self.copies.is_empty() || !is_copy && function[inst].is(InstrFlags::PSEUDO | InstrFlags::RETURN) {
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

    fn live_out(&self, function: &MachineFunction, block: MBlock) -> RegSet {
        function.successors(block).fold(RegSet::EMPTY, |set, to| set | self.summaries[to.as_u32() as usize].live_in)
    }

    fn find_live_registers(&mut self, cx: &Context) {
        for round in 0.. {
            let mut changed = false;
            for block in cx.flow.reverse_postorder().rev() {
                // Loops nested that deep would take a round each; calling everything live ends it.
                let live_out = if round < 16 { self.live_out(cx.function, block) } else { RegSet(u128::MAX) };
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
        let mut live = self.live_out(function, block).without(function.flags_register());
        let mut previous = function.last(block);
        while let Some(inst) = previous {
            previous = function.previous(inst);
            let written = function.written_registers(inst);
            if !function[inst].has_effects() && !written.intersects(live | cx.traits.reserved) {
                function.remove(inst);
                continue;
            }
            if let Some((to, from, size)) = physical_copy(function, inst) {
                if !live.contains(from) && !cx.traits.reserved.contains(to) && write_directly(function, inst, to, from)
                {
                    previous = function.previous(inst);
                    function.remove(inst);
                    continue;
                }
                if !live.contains(from) && cx.target.absorb_copy(function, inst, size) {
                    previous = function.previous(inst);
                    function.remove(inst);
                    continue;
                }
                cx.observer.count(Counter::NumCopies);
            }
            live = (live - written) | function.read_registers(inst);
        }
        self.summaries[block.as_u32() as usize].live_in = live;
    }

    fn sink_copies(&mut self, cx: &mut Context, block: MBlock) {
        let function = &mut *cx.function;
        let [first, second] = function[block].successors[..] else { return };
        let (mut read, mut written) = (RegSet::EMPTY, cx.traits.reserved);
        let mut previous = function.last(block);
        while let Some(inst) = previous.filter(|&inst| !function[inst].is(InstrFlags::CALL)) {
            previous = function.previous(inst);
            if let Some((to, from, _)) = physical_copy(function, inst)
                && !(read | written).contains(to)
                && !written.contains(from)
                && let needs = [first.to, second.to]
                    .map(|to_block| self.summaries[to_block.as_u32() as usize].live_in.contains(to))
                && needs[0] != needs[1]
                && let below = if needs[0] { first.to } else { second.to }
                && cx.flow.predecessors(below).len() == 1
            {
                function.move_to(below, function.first(below), inst);
                let live_in = &mut self.summaries[below.as_u32() as usize].live_in;
                *live_in = live_in.without(to).with(from);
                continue;
            }
            read |= function.read_registers(inst);
            written |= function.written_registers(inst);
        }
    }
}

/// The destination, the source and the size of a `COPY`.
#[inline]
fn physical_copy(function: &MachineFunction, inst: MInst) -> Option<(PhysReg, PhysReg, i64)> {
    let (to, from) = function.as_copy(inst)?;
    Some((to.as_physical()?, from.as_physical()?, function.operands(inst).get(2)?.imm()?))
}

/// Has the instruction that computes the dying source of `copy` put its result in the destination at once.
fn write_directly(function: &mut MachineFunction, copy: MInst, to: PhysReg, from: PhysReg) -> bool {
    let touches = |function: &MachineFunction, inst| function.read_registers(inst) | function.written_registers(inst);
    let mut earlier = std::iter::successors(function.previous(copy), |&inst| function.previous(inst)).take(6);
    let Some(source) = earlier.find(|&inst| touches(function, inst).intersects(RegSet::of(&[to, from]))) else {
        return false;
    };
    drop(earlier);
    let is_plain =
        !function[source].is(InstrFlags::CALL | InstrFlags::PSEUDO) || function[source].opcode == Opcode::COPY;
    let fits = is_plain
        && function.operands(source).first() == Some(&Operand::Def(from.into()))
        && function.written_registers(source).without(function.flags_register()) == RegSet::of(&[from])
        && !function.operands(source).iter().any(|operand| matches!(operand, Operand::Tied(..)));
    if fits {
        function.operands_mut(source)[0] = Operand::Def(to.into());
    }
    fits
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

/// The register that holds all of `slot` after `inst`, if that is a plain spill or reload.
fn slot_holder(
    target: &dyn crate::target::Target,
    function: &MachineFunction,
    inst: MInst,
    slot: FrameObject,
) -> Option<PhysReg> {
    let register = function.operands(inst).iter().find_map(Operand::reg)?.as_physical()?;
    let data = crate::mir::RegData {
        class: target.registers().class_of(register),
        size: function.frame.objects[slot].size as u8,
    };
    let address = crate::mir::Address::frame(slot, 0);
    let plain = [target.load(register.into(), data, address).0, target.store(register.into(), data, address).0];
    plain.contains(&function[inst].opcode).then_some(register)
}
