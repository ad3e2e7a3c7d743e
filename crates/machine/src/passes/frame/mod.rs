//! Frame lowering: which registers address the frame and which must be saved, where each object goes, and where the
//! prologue does. The target then says how deep its saved registers lie, and [`plan`] does the rest.
//!
//! From the bottom, a frame holds the outgoing arguments, then the objects. The target puts saved registers above them.
//! The stack pointer stays put around calls; a dynamic `alloca` keeps the outgoing area below what it hands out.

mod plan;
mod reserve;
mod shrink_wrap;

use limpid_ir::limits::MAX_FRAME_SIZE;
use limpid_mc::{InstrFlags, RegSet};
use limpid_mir::{Address, Base, FrameObject, MBlock, MInst, ObjectKind, Operand};
use limpid_target::{Error, Mode, ReturnSigning};

use super::Context;
pub use plan::{Depths, FramePlan, FrameWriter, TargetFrame};
pub use reserve::reserve_registers;
use reserve::wanted_alignment;

/// The alignment of the stack at a call.
pub const STACK_ALIGN_LOG2: u8 = 4;

#[derive(Debug, Default)]
pub struct FrameLayout {
    /// The callee-saved registers that the code changes, the frame pointer aside.
    pub saved: RegSet,
    /// The other registers that it changes.
    pub clobbered: RegSet,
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
    epilogues: Vec<MInst>,
    /// The instructions that name a frame object or are generic operations on the stack.
    users: Vec<MInst>,
    /// The calls that destroy the base pointer, as those of `preserve_none` functions do.
    base_clobbers: Vec<MInst>,
}

impl FrameLayout {
    /// What the stack pointer is aligned to once the frame stands.
    pub fn alignment(&self) -> i64 {
        1 << self.align_log2.max(STACK_ALIGN_LOG2)
    }

    /// The most that realigning lowers the stack pointer by.
    pub fn realignment_gap(&self) -> i64 {
        if self.realigns { self.alignment() - (1 << STACK_ALIGN_LOG2) } else { 0 }
    }
}

#[derive(Default)]
pub struct PrologEpilogInserter {
    layout: FrameLayout,
    /// By object: how many instructions name it.
    uses: Vec<u32>,
    order: Vec<FrameObject>,
    /// The blocks that cannot run without the frame.
    frame_blocks: Vec<MBlock>,
    wrapper: shrink_wrap::ShrinkWrapper,
}

impl PrologEpilogInserter {
    pub fn run(&mut self, cx: &mut Context) -> Result<(), Error> {
        self.scan(cx);
        self.place_objects(cx)?;
        let attributes = cx.scope.attrs().function();
        self.layout.probe_interval = cx.options.probe_interval(attributes);
        self.layout.realigns = wanted_alignment(cx).is_some() || self.layout.align_log2 > STACK_ALIGN_LOG2;
        self.layout.align_log2 = self.layout.align_log2.max(wanted_alignment(cx).unwrap_or(0));
        if cx.mode != Mode::Snippet && cx.options.signs_returns(attributes) == ReturnSigning::Always {
            self.frame_blocks.insert(0, MBlock::ENTRY);
        }
        self.wrapper.place(cx, &self.frame_blocks, &mut self.layout);
        cx.target.lower_frame(cx, &self.layout)
    }

    fn scan(&mut self, cx: &mut Context) {
        let function = &*cx.function;
        self.uses.clear();
        self.uses.resize(function.frame.objects.len(), 0);
        self.layout.users.clear();
        self.layout.base_clobbers.clear();
        self.frame_blocks.clear();
        let preserved = function.frame.preserved.registers;
        let guarded = preserved | cx.info.reserved;
        let mut written = RegSet::EMPTY;
        for &block in &function.layout {
            let mut needs_frame = false;
            let mut reads = RegSet::EMPTY;
            let mut writes = RegSet::EMPTY;
            for inst in function.insts(block) {
                let data = &function[inst];
                let mut is_user = data.opcode.is_generic() && data.is(InstrFlags::SIDE_EFFECTS);
                writes |= function.facts(inst).implicit.writes;
                for operand in function.operands(inst) {
                    match *operand {
                        Operand::Def(reg) | Operand::EarlyDef(reg) => writes |= reg.as_set(),
                        Operand::Clobbers(_) if data.is(InstrFlags::RETURN) => {}
                        Operand::Clobbers(_) if data.is(InstrFlags::CALL) => {
                            if cx.info.base_pointer.is_some_and(|base| operand.clobbered().contains(base)) {
                                self.layout.base_clobbers.push(inst);
                            }
                            writes |= operand.clobbered() - cx.info.kept_by_calls;
                        }
                        Operand::Clobbers(_) => writes |= operand.clobbered(),
                        Operand::Mem(Address { base: Base::Frame(object), .. }) => {
                            self.uses[function.frame.resolve(object).as_u32() as usize] += 1;
                            is_user = true;
                        }
                        _ => operand.for_each_use(|reg| reads |= reg.as_set()),
                    }
                }
                // A tail call that moves the stack pointer does so in its epilogue.
                needs_frame |= match data.is(InstrFlags::RETURN) {
                    true => function.tail_call_shift(inst) != 0,
                    false => data.is(InstrFlags::CALL),
                };
                if is_user {
                    needs_frame = true;
                    self.layout.users.push(inst);
                }
            }
            written |= writes;
            self.frame_blocks.extend((needs_frame || guarded.intersects(reads | writes)).then_some(block));
        }
        if function.frame.saves_all_registers {
            written |= preserved;
            self.frame_blocks.insert(0, MBlock::ENTRY);
        }
        written |= cx.info.base_pointer.into_iter().collect();
        let own: RegSet = cx.info.frame_pointer.into_iter().chain([function.registers().stack_pointer]).collect();
        self.layout.saved = if cx.info.is_naked { RegSet::EMPTY } else { (written & preserved) - own };
        self.layout.clobbered = written - preserved - own;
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
        let from_top = cx.info.frame_pointer.is_some();
        self.order.sort_by_key(|&object| {
            let data = &frame.objects[object];
            let density = (u64::from(self.uses[object.as_u32() as usize]) << 16) / data.size.max(1);
            (Some(object) == frame.guard, data.exposure, if from_top { density } else { !density }, data.align_log2)
        });
        let mut align_log2 = self.order.iter().map(|&object| frame.objects[object].align_log2).max().unwrap_or(0);
        if cx.info.outgoing_bytes != 0 {
            // An over-aligned argument asks for its alignment through an object that nothing uses.
            let locals = frame.objects.values().filter(|object| object.kind == ObjectKind::Local);
            align_log2 = locals.map(|object| object.align_log2).fold(align_log2, u8::max);
        }
        let mut size = cx.info.outgoing_bytes.next_multiple_of(8);
        if cx.info.has_dynamic_stack {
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
        self.layout.size = size;
        self.layout.align_log2 = align_log2;
        Ok(())
    }
}
