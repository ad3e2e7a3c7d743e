//! The part of frame lowering that all targets share: which registers address the frame, which must be saved, and where
//! each object goes.
//!
//! From the bottom, a frame holds the outgoing arguments, then the objects. The target puts saved registers above them.
//! The stack pointer stays put around calls; a dynamic `alloca` keeps the outgoing area below what it hands out.

use limpid_ir::AttrKind;
use limpid_ir::limits::MAX_FRAME_SIZE;
use limpid_mc::{InstrFlags, Opcode, PhysReg, RegClass, RegSet};
use limpid_mir::{Address, Base, FrameObject, MBlock, MInst, MachineFunction, ObjectKind, Operand};
use limpid_object::CfiOp;
use limpid_target::{Error, FramePointer, Mode, ReturnSigning};
use smallvec::SmallVec;

use super::Context;

/// The alignment of the stack at a call.
pub const STACK_ALIGN_LOG2: u8 = 4;

#[derive(Debug, Default)]
pub struct FrameLayout {
    /// The callee-saved registers that the code changes, the frame pointer aside.
    pub saved: RegSet,
    /// The bytes of outgoing arguments and objects.
    pub size: u64,
    /// What the bottom of the frame must be aligned to.
    pub align_log2: u8,
    /// The prologue must align the stack pointer itself.
    pub realigns: bool,
    /// If the stack must be touched as it grows: at least once in so many bytes.
    pub probe_interval: Option<u64>,
    /// The block that starts with the prologue.
    pub prologue: Option<MBlock>,
    /// The instructions before which an epilogue goes.
    pub epilogues: Vec<MInst>,
    /// The instructions that name a frame object or are generic operations on the stack.
    pub users: Vec<MInst>,
    /// The calls that destroy the base pointer, as those of `preserve_none` functions do.
    base_clobbers: Vec<MInst>,
}

impl FrameLayout {
    /// The most that realigning lowers the stack pointer by.
    pub fn realignment_gap(&self) -> u64 {
        if self.realigns { (1 << self.align_log2.max(STACK_ALIGN_LOG2)) - (1 << STACK_ALIGN_LOG2) } else { 0 }
    }

    /// Has the target write the prologue and each epilogue, if the function needs them.
    pub fn write_code(
        &self,
        function: &mut MachineFunction,
        prologue: impl FnOnce(&mut FrameWriter),
        epilogue: impl Fn(&mut FrameWriter, MInst),
    ) {
        let Some(block) = self.prologue else { return };
        function.origin = None;
        prologue(&mut FrameWriter { before: function.first(block), block, function });
        for &exit in &self.epilogues {
            function.origin = function[exit].origin.expand();
            epilogue(&mut FrameWriter { before: Some(exit), block: function.block_of(exit), function }, exit);
        }
    }

    /// Has the target set the base pointer again wherever a call that destroys it returns or unwinds to.
    pub fn restore_base_pointer(&self, function: &mut MachineFunction, restore: impl Fn(&mut FrameWriter)) {
        let mut successors: Vec<MBlock> = Vec::new();
        function.origin = None;
        for &call in &self.base_clobbers {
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
}

/// Decides, before allocation, which registers the frame takes for itself.
pub fn reserve_registers(cx: &mut Context) -> Result<(), Error> {
    let (function, registers) = (&*cx.function, cx.target.registers());
    let attributes = cx.scope.attrs().function();
    let policy = match attributes.string("frame-pointer") {
        Some(b"all") => FramePointer::All,
        Some(b"non-leaf" | b"non-leaf-no-reserve") => FramePointer::NonLeaf,
        Some(_) => FramePointer::None,
        None if attributes.string("no-frame-pointer-elim") == Some(b"true") => FramePointer::All,
        None if attributes.string("no-frame-pointer-elim-non-leaf").is_some() => FramePointer::NonLeaf,
        None => cx.options.frame_pointer.unwrap_or(FramePointer::None),
    };
    let realigns = wanted_alignment(cx).is_some()
        || function.frame.objects.values().any(|object| object.align_log2 > STACK_ALIGN_LOG2);
    let traits = &mut cx.traits;
    traits.reserved = RegSet::of(&[registers.stack_pointer]);
    let spare = |can_restore: bool| {
        let (named, clobbered) = named_registers(function);
        let order = registers.allocation_order[RegClass::Int.index()].iter().rev().copied();
        let unnamed = order.filter(|&register| register != registers.frame_pointer && !named.contains(register));
        let is_kept = |&register: &PhysReg| !clobbered.contains(register);
        let spare = match can_restore {
            true => unnamed.min_by_key(|register| !is_kept(register)),
            false => unnamed.filter(is_kept).find(|&register| function.frame.preserved.contains(register)),
        };
        spare.ok_or_else(|| Error::unsupported("an over-aligned frame with no register left to address it"))
    };
    if cx.mode == Mode::Snippet {
        traits.reserved.insert(registers.frame_pointer);
        traits.frame_pointer = if realigns { Some(spare(false)?) } else { None };
    } else if !traits.is_naked {
        let is_needed = realigns || traits.has_dynamic_stack || function.frame.needs_frame_pointer;
        if is_needed || policy == FramePointer::All || policy == FramePointer::NonLeaf && traits.has_calls {
            traits.frame_pointer = Some(registers.frame_pointer);
        }
        if realigns && traits.has_dynamic_stack {
            traits.base_pointer = Some(spare(true)?);
        }
        if matches!(attributes.string("frame-pointer"), Some(b"reserved" | b"non-leaf")) {
            traits.reserved.insert(registers.frame_pointer);
        }
    }
    traits.reserved |= traits.frame_pointer.into_iter().chain(traits.base_pointer).collect();
    Ok(())
}

/// The alignment that the function's attributes demand, whatever its caller did.
fn wanted_alignment(cx: &Context) -> Option<u8> {
    let attributes = cx.scope.attrs().function();
    let explicit = attributes.int(AttrKind::StackAlignment).map(|bytes| bytes.trailing_zeros() as u8);
    let forced = attributes.string("stackrealign").map(|_| STACK_ALIGN_LOG2);
    explicit.max(forced).filter(|_| cx.mode != Mode::Snippet)
}

/// The physical registers that the code reads or writes, and those that its calls destroy.
fn named_registers(function: &MachineFunction) -> (RegSet, RegSet) {
    let (mut named, mut clobbered) = (RegSet::EMPTY, RegSet::EMPTY);
    for inst in function.layout.iter().flat_map(|&block| function.insts(block)) {
        named |= function.read_registers(inst);
        if function[inst].is(InstrFlags::CALL) {
            clobbered |= function.written_registers(inst);
            named |= function.operands(inst).iter().filter_map(|operand| operand.def()?.as_physical()).collect();
        } else {
            named |= function.written_registers(inst);
        }
    }
    (named, clobbered)
}

#[derive(Default)]
pub struct FrameLowering {
    layout: FrameLayout,
    /// By object: how many instructions name it.
    uses: Vec<u32>,
    order: Vec<FrameObject>,
    /// The blocks that cannot run without the frame.
    needy: Vec<MBlock>,
    wrapper: super::shrink_wrap::ShrinkWrapper,
}

impl FrameLowering {
    pub fn run(&mut self, cx: &mut Context) -> Result<(), Error> {
        self.survey(cx);
        self.place_objects(cx)?;
        let attributes = cx.scope.attrs().function();
        self.layout.probe_interval = cx.options.probe_interval(attributes);
        self.layout.realigns = wanted_alignment(cx).is_some() || self.layout.align_log2 > STACK_ALIGN_LOG2;
        self.layout.align_log2 = self.layout.align_log2.max(wanted_alignment(cx).unwrap_or(0));
        if cx.mode != Mode::Snippet && cx.options.signs_returns(attributes) == ReturnSigning::Always {
            self.needy.insert(0, MBlock::ENTRY);
        }
        self.wrapper.place(cx, &self.needy, &mut self.layout);
        cx.target.lower_frame(cx, &self.layout)
    }

    fn survey(&mut self, cx: &mut Context) {
        let function = &*cx.function;
        self.uses.clear();
        self.uses.resize(function.frame.objects.len(), 0);
        self.layout.users.clear();
        self.layout.base_clobbers.clear();
        self.needy.clear();
        let registers = cx.target.registers();
        let guarded = (function.frame.preserved | cx.traits.reserved).mask();
        let mut written = 0;
        for &block in &function.layout {
            let (mut is_needy, mut named) = (false, 0);
            for inst in function.insts(block) {
                let data = &function[inst];
                let mut is_user = data.opcode.is_generic() && data.is(InstrFlags::SIDE_EFFECTS);
                let mut writes = function.facts(inst).implicit.writes;
                for operand in function.operands(inst) {
                    match *operand {
                        Operand::Def(reg) | Operand::EarlyDef(reg) => writes |= reg.mask(),
                        Operand::Clobbers(_) if data.is(InstrFlags::RETURN) => {}
                        Operand::Clobbers([low, _]) if data.is(InstrFlags::CALL) => {
                            if cx.traits.base_pointer.is_some_and(|base| low & base.mask() != 0) {
                                self.layout.base_clobbers.push(inst);
                            }
                            writes |= low & !cx.target.kept_in_part(function, operand.clobbered()).mask()
                        }
                        Operand::Clobbers([low, _]) => writes |= low,
                        Operand::Mem(Address { base: Base::Frame(object), .. }) => {
                            self.uses[function.frame.resolve(object).as_u32() as usize] += 1;
                            (is_user, is_needy) = (true, true);
                        }
                        _ => operand.for_each_use(|reg| named |= reg.mask()),
                    }
                }
                // A tail call that moves the stack pointer does so in its epilogue.
                is_needy |= data.is(InstrFlags::RETURN) && function.tail_call_shift(inst) != 0;
                (written, named) = (written | writes, named | writes);
                is_needy |=
                    data.is(InstrFlags::CALL) && !data.is(InstrFlags::RETURN) || data.opcode.is_generic() && is_user;
                if is_user {
                    self.layout.users.push(inst);
                }
            }
            self.needy.extend((is_needy || named & guarded != 0).then_some(block));
        }
        let mut written = RegSet(written.into()).with(registers.flags);
        if function.frame.saves_all_registers {
            written |= function.frame.preserved;
            self.needy.insert(0, MBlock::ENTRY);
        }
        written |= cx.traits.base_pointer.into_iter().collect();
        let own: RegSet = cx.traits.frame_pointer.into_iter().chain([registers.stack_pointer]).collect();
        self.layout.saved = if cx.traits.is_naked { RegSet::EMPTY } else { (written & function.frame.preserved) - own };
        cx.traits.clobbered = written - function.frame.preserved - own;
    }

    /// Puts the objects that are named most for their size nearest the register that addresses them. Under a stack
    /// protector, their exposure comes first.
    fn place_objects(&mut self, cx: &mut Context) -> Result<(), Error> {
        let frame = &mut cx.function.frame;
        self.order.clear();
        self.order.extend(frame.objects.keys().filter(|&object| {
            matches!(frame.objects[object].kind, ObjectKind::Local | ObjectKind::Spill)
                && self.uses[object.as_u32() as usize] > 0
        }));
        let from_top = cx.traits.frame_pointer.is_some();
        self.order.sort_by_key(|&object| {
            let data = &frame.objects[object];
            let density = (u64::from(self.uses[object.as_u32() as usize]) << 16) / data.size.max(1);
            (Some(object) == frame.guard, data.exposure, if from_top { density } else { !density }, data.align_log2)
        });
        let mut align_log2 = self.order.iter().map(|&object| frame.objects[object].align_log2).max().unwrap_or(0);
        if cx.traits.outgoing_bytes != 0 {
            // An over-aligned argument asks for its alignment through an object that nothing uses.
            let locals = frame.objects.values().filter(|object| object.kind == ObjectKind::Local);
            align_log2 = locals.map(|object| object.align_log2).fold(align_log2, u8::max);
        }
        let mut size = cx.traits.outgoing_bytes.next_multiple_of(8);
        if cx.traits.has_dynamic_stack {
            // The outgoing area moves with the stack pointer, and an argument in it may be as aligned as the frame.
            size = size.next_multiple_of(1 << align_log2.max(STACK_ALIGN_LOG2));
        }
        for &object in &self.order {
            let data = &mut frame.objects[object];
            size = size.next_multiple_of(1 << data.align_log2);
            data.offset = size as i64;
            size = size.saturating_add(data.size.max(1)).min(MAX_FRAME_SIZE + 1);
        }
        if size > MAX_FRAME_SIZE || align_log2 > 30 {
            return Err(Error::limit(format!("the stack frame is larger than the limit of {MAX_FRAME_SIZE} bytes")));
        }
        (self.layout.size, self.layout.align_log2) = (size, align_log2);
        Ok(())
    }
}
