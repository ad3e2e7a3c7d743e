//! The plan of a frame, and all that follows from it on any target: the addresses of objects, the unwind rules for the
//! canonical frame address (CFA), allocation with its probes, realignment, and the base pointer.
//!
//! A target saves and restores registers in its own way, and supplies a few instructions.

use limpid_mc::{Opcode, PhysReg};
use limpid_mir::{Address, Base, FrameObject, MBlock, MInst, MachineFunction, ObjectKind, Operand};
use limpid_object::CfiOp;
use limpid_observe::Counter;
use limpid_target::Error;
use smallvec::SmallVec;

use super::{FrameLayout, STACK_ALIGN_LOG2};
use crate::passes::{Context, FunctionInfo};

/// How far below the CFA things are, before any realignment.
#[derive(Clone, Copy, Debug)]
pub struct Depths {
    /// The stack pointer at the function's entry.
    pub entry: i64,
    /// The frame pointer, if there is one.
    pub frame_pointer: i64,
    /// The stack pointer once registers are saved.
    pub saves: i64,
    /// The stack pointer once the frame stands. In a red zone, it is above the bottom.
    pub stack_pointer: i64,
    /// What the objects' offsets count from.
    pub bottom: i64,
}

pub struct FramePlan<'a> {
    pub layout: &'a FrameLayout,
    pub info: FunctionInfo,
    pub depths: Depths,
}

impl FramePlan<'_> {
    /// How far the prologue lowers the stack pointer after saving registers.
    pub fn allocated(&self) -> i64 {
        self.depths.stack_pointer - self.depths.saves
    }
}

/// Inserts the instructions of a prologue or an epilogue.
pub struct FrameWriter<'a> {
    pub function: &'a mut MachineFunction,
    block: MBlock,
    before: Option<MInst>,
}

impl FrameWriter<'_> {
    pub fn add(&mut self, opcode: Opcode, operands: impl IntoIterator<Item = Operand>) {
        let operands: SmallVec<[Operand; 5]> = operands.into_iter().collect();
        self.function.insert(self.block, self.before, opcode, &operands);
    }

    pub fn rule(&mut self, rule: CfiOp) {
        self.add(Opcode::CFI_INSTRUCTION, [Operand::Imm(self.function.frame.unwind.rules.len() as i64)]);
        self.function.frame.unwind.rules.push(rule);
    }

    /// Notes that `register` is saved so many bytes below the CFA.
    pub fn saved(&mut self, register: PhysReg, depth: i64) {
        let register = (self.function.registers().dwarf_number)(register);
        let offset = -depth as i32;
        self.rule(CfiOp::Offset { register, offset });
        self.function.frame.unwind.saves.push((register, offset));
    }
}

/// A target's frame for one function.
pub trait TargetFrame {
    const STACK_POINTER: PhysReg;
    /// The move that may have the stack pointer on either side.
    const STACK_POINTER_COPY: Opcode;

    fn plan(&self) -> &FramePlan<'_>;

    /// The instruction that sets `to` to `base + amount`. It may change the flags if both are the stack pointer.
    fn add_immediate(to: PhysReg, base: PhysReg, amount: i64) -> (Opcode, SmallVec<[Operand; 3]>);

    fn align_down(out: &mut FrameWriter, register: PhysReg, alignment: i64);

    /// Whether the allocation could skip a guard page, if those are `interval` bytes.
    fn needs_probes(&self, interval: i64) -> bool;

    /// Whether an object that both pointers reach, at these offsets, is better reached from the frame pointer.
    fn prefers_frame_pointer(_from_frame: i64, _from_stack: i64) -> bool {
        false
    }

    /// Lowers the stack pointer, with no probe.
    fn grow_stack(out: &mut FrameWriter, bytes: i64) {
        Self::set(out, Self::STACK_POINTER, Self::STACK_POINTER, -bytes);
    }

    /// Raises the stack pointer in the epilogue before `exit`.
    fn shrink_stack(out: &mut FrameWriter, bytes: i64, _exit: MInst) {
        Self::set(out, Self::STACK_POINTER, Self::STACK_POINTER, bytes);
    }

    /// Saves registers, and calls [`Self::allocate`] and then [`Self::realign`].
    fn prologue(&self, out: &mut FrameWriter);

    /// Calls [`Self::deallocate`], and restores registers.
    fn epilogue(&self, out: &mut FrameWriter, exit: MInst);

    // What follows is the same for every target.

    /// Replaces frame objects by addresses, inserts prologues and epilogues, and fills in the frame's `Unwind`.
    fn lower(&self, cx: &mut Context) -> Result<(), Error> {
        let FramePlan { layout, depths, .. } = *self.plan();
        let function = &mut *cx.function;
        let own_bytes = depths.bottom - depths.entry - i64::from(function.frame.tail_call_room);
        cx.observer.add(Counter::NumBytesStackSpace, own_bytes as u64);
        describe(self.plan(), function);
        for &inst in &layout.users {
            rewrite(self, function, inst)?;
        }
        if let Some(block) = layout.prologue {
            function.origin = None;
            self.prologue(&mut FrameWriter { before: function.first(block), block, function });
            for &exit in &layout.epilogues {
                function.origin = function[exit].origin.expand();
                self.epilogue(&mut FrameWriter { before: Some(exit), block: function.block_of(exit), function }, exit);
            }
        }
        restore_base_pointer(self, function);
        Ok(())
    }

    fn set(out: &mut FrameWriter, to: PhysReg, base: PhysReg, amount: i64) {
        let (opcode, operands) = Self::add_immediate(to, base, amount);
        out.add(opcode, operands);
    }

    /// The register and the displacement that reach `offset` bytes above the frame's bottom.
    fn above_bottom(&self, offset: i64) -> (PhysReg, i64) {
        let FramePlan { layout, info, depths } = self.plan();
        let from_stack = offset - depths.bottom + depths.stack_pointer;
        let from_frame = offset - depths.bottom + depths.frame_pointer;
        let is_better = info.has_dynamic_stack || Self::prefers_frame_pointer(from_frame, from_stack);
        match info.frame_pointer {
            Some(register) if is_better && !layout.realigns => (register, from_frame),
            _ => (info.base_pointer.unwrap_or(Self::STACK_POINTER), from_stack),
        }
    }

    /// The distance between probes, if the prologue makes any.
    fn probe_interval(&self) -> Option<i64> {
        self.plan().layout.probe_interval.map(|interval| interval as i64).filter(|&it| self.needs_probes(it))
    }

    /// Lowers the stack pointer from the saved registers to the bottom.
    fn allocate(&self, out: &mut FrameWriter) {
        let plan @ FramePlan { layout, info, depths } = self.plan();
        if let Some(interval) = self.probe_interval() {
            let depth = if info.frame_pointer.is_some() { 0 } else { depths.saves };
            let alignment = if layout.realigns { layout.alignment() } else { 0 };
            out.add(Opcode::STACK_PROBE, [plan.allocated(), depth, interval, alignment].map(Operand::Imm));
        } else if plan.allocated() > 0 {
            Self::grow_stack(out, plan.allocated());
        }
        if info.frame_pointer.is_none() && plan.allocated() > 0 {
            out.rule(CfiOp::DefCfaOffset(depths.stack_pointer as i32));
        }
    }

    /// Aligns the stack pointer, unless the probes have, and sets the base pointer.
    fn realign(&self, out: &mut FrameWriter) {
        let FramePlan { layout, info, .. } = self.plan();
        if layout.realigns && self.probe_interval().is_none() {
            Self::align_down(out, Self::STACK_POINTER, layout.alignment());
        }
        if let Some(register) = info.base_pointer {
            Self::set(out, register, Self::STACK_POINTER, 0);
        }
    }

    /// Raises the stack pointer to the saved registers.
    fn deallocate(&self, out: &mut FrameWriter, exit: MInst) {
        let plan @ FramePlan { layout, info, depths } = self.plan();
        match info.frame_pointer.filter(|_| layout.realigns || info.has_dynamic_stack) {
            Some(register) => Self::set(out, Self::STACK_POINTER, register, depths.frame_pointer - depths.saves),
            None if plan.allocated() > 0 => Self::shrink_stack(out, plan.allocated(), exit),
            None => {}
        }
        if info.frame_pointer.is_none() && plan.allocated() > 0 {
            out.rule(CfiOp::DefCfaOffset(depths.saves as i32));
        }
    }
}

/// Tells emission and debug info where the CFA and the bottom are.
fn describe(FramePlan { layout, info, depths }: &FramePlan, function: &mut MachineFunction) {
    let registers = function.registers();
    let rule = |register, depth: i64| ((registers.dwarf_number)(register), depth as i32);
    let at_entry = rule(registers.stack_pointer, depths.entry);
    let in_frame = match info.frame_pointer {
        _ if layout.prologue.is_none() => at_entry,
        Some(register) => rule(register, depths.frame_pointer),
        None => rule(registers.stack_pointer, depths.stack_pointer),
    };
    let frame = &mut function.frame;
    frame.stack_size = (depths.stack_pointer - depths.entry + layout.realignment_gap()) as u64;
    frame.unwind.frame_address = [at_entry, in_frame];
    frame.unwind.bottom = match layout.realigns {
        true => (Some((registers.dwarf_number)(info.base_pointer.unwrap_or(registers.stack_pointer))), 0),
        false => (None, -depths.bottom as i32),
    };
}

fn address_of<T: TargetFrame + ?Sized>(frame: &T, function: &MachineFunction, object: FrameObject) -> (PhysReg, i64) {
    let FramePlan { info, depths, .. } = frame.plan();
    let data = function.frame.objects[function.frame.resolve(object)];
    match (data.kind, info.frame_pointer) {
        (ObjectKind::Incoming { .. }, Some(register)) => (register, data.offset + depths.frame_pointer),
        (ObjectKind::Incoming { .. }, None) => (T::STACK_POINTER, data.offset + depths.stack_pointer),
        _ => frame.above_bottom(data.offset),
    }
}

/// Lowers a generic operation on the stack, and gives frame objects their addresses.
fn rewrite<T: TargetFrame + ?Sized>(frame: &T, function: &mut MachineFunction, inst: MInst) -> Result<(), Error> {
    use Operand::{Def, Imm, Mem, Use};
    let FramePlan { layout, info, .. } = frame.plan();
    let stack = T::STACK_POINTER;
    match (function[inst].opcode, function.operands(inst)) {
        (Opcode::CALL_FRAME_DESTROY, &[_, Imm(popped)]) => {
            let (opcode, operands) = T::add_immediate(stack, stack, -popped);
            function.replace(inst, opcode, &operands);
        }
        (Opcode::STACK_SAVE, &[to]) => function.replace(inst, T::STACK_POINTER_COPY, &[to, Use(stack.into())]),
        (Opcode::STACK_RESTORE, &[from]) => function.replace(inst, T::STACK_POINTER_COPY, &[Def(stack.into()), from]),
        (Opcode::DYN_ALLOCA, &[to, size, Imm(alignment)]) => {
            // An argument in the outgoing area may be as aligned as the frame.
            let kept = if info.outgoing_bytes != 0 { layout.alignment() } else { 1 << STACK_ALIGN_LOG2 };
            let outgoing = Imm(info.outgoing_bytes.next_multiple_of(kept as u64) as i64);
            let interval = Imm(layout.probe_interval.unwrap_or(0) as i64);
            function.replace(inst, Opcode::DYN_ALLOCA, &[to, size, Imm(alignment.max(kept)), outgoing, interval]);
        }
        (Opcode::INLINEASM, _)
            if info.frame_pointer.is_some_and(|it| function.written_registers(inst).contains(it)) =>
        {
            return Err(Error::unsupported("inline assembly that changes the frame pointer while it is in use"));
        }
        _ => {}
    }
    for at in 0..function.operands(inst).len() {
        if let Mem(address @ Address { base: Base::Frame(object), .. }) = function.operands(inst)[at] {
            let (register, offset) = address_of(frame, function, object);
            // An offset that wraps belongs to an access out of bounds.
            let disp = address.disp.wrapping_add(offset as i32);
            function.operands_mut(inst)[at] = Mem(Address { base: Base::Reg(register.into()), disp, ..address });
        }
    }
    Ok(())
}

/// Sets the base pointer as the prologue did, wherever a call that destroys it returns or unwinds to.
fn restore_base_pointer<T: TargetFrame + ?Sized>(frame: &T, function: &mut MachineFunction) {
    let FramePlan { layout, info, depths } = frame.plan();
    function.origin = None;
    let Some((base, frame_pointer)) = info.base_pointer.zip(info.frame_pointer) else { return };
    let restore = |out: &mut FrameWriter| {
        T::set(out, base, frame_pointer, depths.frame_pointer - depths.stack_pointer);
        T::align_down(out, base, layout.alignment());
    };
    let mut successors: Vec<MBlock> = Vec::new();
    for &call in &layout.base_clobbers {
        let block = function.block_of(call);
        if function[call].is_terminator() {
            successors.extend(function.successors(block));
        } else {
            restore(&mut FrameWriter { before: function.next(call), block, function });
        }
    }
    successors.sort_unstable();
    successors.dedup();
    for block in successors {
        restore(&mut FrameWriter { before: function.first(block), block, function });
    }
}
