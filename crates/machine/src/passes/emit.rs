//! Turns the finished machine function into bytes, unwind rules and tables.

use limpid_ir::AttrKind;
use limpid_mc::asm;
use limpid_mc::code::{self, CodeBuffer, Label, Memory, Referent};
use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{
    Address, InlineAsm, MBlock, MInst, MachineFunction, MemBase, MemRef, Operand, Reg, Symbol, SymbolKind, Via,
};
use limpid_object::{CallSite, Cfi, CfiOp, FunctionCode, Origin, StackUsage, Target};
use limpid_observe::Counter;
use limpid_observe::events::registers::SpillAccess;
use limpid_target::{Error, Landing, Mode};

use super::{Context, FunctionInfo};

/// What is kept between functions.
#[derive(Default)]
pub struct Emission {
    buffer: CodeBuffer,
    /// What inline assembly sees of the module, once a function has had some.
    pub(crate) asm_context: Option<Box<asm::Context>>,
    /// For each constant, then each jump table: its offset in the function's data, once it is there.
    data_offsets: Vec<Option<u32>>,
    /// By instruction, if variables are to be located: where it starts and ends.
    inst_offsets: Vec<(u32, u32)>,
}

/// What a target encodes an instruction with.
pub struct Emitter<'a> {
    pub function: &'a MachineFunction,
    pub buffer: &'a mut CodeBuffer,
    pub asm_context: &'a mut Option<Box<asm::Context>>,
    pub scope: limpid_ir::Scope<'a>,
    pub info: FunctionInfo,
    /// Whether unwind rules are written.
    pub has_unwind_rules: bool,
    /// Whether the places that indirect branches may reach must be marked.
    pub protects_branches: bool,
    data_offsets: &'a mut [Option<u32>],
    inst_offsets: &'a mut [(u32, u32)],
    first_label: Label,
    /// The rule for the canonical frame address that holds now.
    frame_address: (u16, i32),
    /// The rules say that registers are saved.
    saves_hold: bool,
    /// They say that the return address is signed.
    is_signed: bool,
    /// If branches are protected: the blocks in jump tables, sorted.
    cases: Vec<MBlock>,
    /// If someone asks: each instruction that uses a spill slot, with the slot's register and whether it stores.
    spill_code: Vec<(Label, Reg, bool)>,
}

/// How a target's addresses are made from those of machine IR.
pub trait FromMachine: Memory {
    fn modifier(via: Via) -> Self::Modifier;

    /// It may first emit instructions that make part of the address.
    fn from_address(emitter: &mut Emitter, address: Address) -> Self;
}

impl Emission {
    pub fn run(&mut self, cx: &mut Context, code: &mut FunctionCode) -> Result<(), Error> {
        self.buffer.clear();
        std::mem::swap(&mut self.buffer.code.exceptions, &mut cx.function.exceptions);
        let function = &*cx.function;
        self.data_offsets.clear();
        self.data_offsets.resize(function.constants.len() + function.jump_tables.len(), None);
        self.inst_offsets.clear();
        self.inst_offsets.resize(if function.variables.is_empty() { 0 } else { function.inst_count() }, (0, 0));
        let first_label = self.buffer.new_labels(function.blocks.len() + 1);
        let protects_branches = cx.mode != Mode::Snippet && cx.options.marks_landings(cx.scope.attrs().function());
        let tables = function.jump_tables.iter().filter(|_| protects_branches);
        let mut cases: Vec<MBlock> = tables.flat_map(|table| table.iter().copied()).collect();
        cases.sort_unstable();
        let mut emitter = Emitter {
            function,
            buffer: &mut self.buffer,
            asm_context: &mut self.asm_context,
            scope: cx.scope,
            info: cx.info,
            has_unwind_rules: cx.mode != Mode::Snippet,
            protects_branches,
            data_offsets: &mut self.data_offsets,
            inst_offsets: &mut self.inst_offsets,
            first_label,
            frame_address: function.frame.unwind.frame_address[0],
            saves_hold: false,
            is_signed: false,
            cases,
            spill_code: Vec::new(),
        };
        let end = first_label.nth(function.blocks.len() as u32);
        let mut count = 0;
        for &block in &function.layout {
            count += emitter.block(cx, block, end)?;
        }
        emitter.finish_blocks(end);
        let spill_code = emitter.spill_code;
        cx.observer.add(Counter::EmittedInsts, count);
        if cx.mode == Mode::Optimizing && !cx.info.optimize_for_size {
            self.buffer.code.align_log2 = self.buffer.code.align_log2.max(4);
        }
        if !self.inst_offsets.is_empty() {
            cx.flow.update_graph(cx.function);
            super::variables::locate(cx, &self.inst_offsets, &mut self.buffer.code.variables);
        }
        self.buffer.code.stack =
            StackUsage { bytes: cx.function.frame.stack_size, is_dynamic: cx.info.has_dynamic_stack };
        self.buffer.code.makes_trampoline = cx.function.frame.holds_trampoline;
        self.buffer.code.block_addresses.sort_unstable();
        self.buffer.relax();
        for (label, reg, is_store) in spill_code {
            let offset = self.buffer.label_offset(label).expect("it was bound as it was made");
            cx.observer.emit(SpillAccess { offset, register: reg.index() as u32, is_store });
        }
        Ok(self.buffer.finish(code)?)
    }
}

impl<'a> Emitter<'a> {
    #[inline]
    pub fn label(&self, block: MBlock) -> Label {
        self.first_label.nth(block.as_u32())
    }

    /// An explicit operand as the target's encoder takes it.
    #[inline]
    pub fn operand<M: FromMachine>(&mut self, operand: &Operand) -> code::Operand<M> {
        match *operand {
            Operand::Def(reg) | Operand::EarlyDef(reg) | Operand::Use(reg) | Operand::Tied(reg, _) => {
                reg.allocated().into()
            }
            Operand::Imm(value) => value.into(),
            Operand::Mem(address) => M::from_address(self, address).into(),
            Operand::Block(block) => self.label(block).into(),
            Operand::Symbol(named, offset) => {
                let (symbol, base) = self.symbol::<M>(named);
                code::Operand::Symbol(symbol, base.wrapping_add(offset))
            }
            Operand::Frame(_) | Operand::Unwind(_) | Operand::Clobbers(_) | Operand::PartialClobbers(..) => {
                unreachable!("the operand is not encoded")
            }
        }
    }

    /// The text of an `INLINEASM`, with what `convert` makes of each argument's operand and size.
    pub fn assembly<T>(
        &mut self,
        inst: MInst,
        mut convert: impl FnMut(&mut Self, &Operand, u8) -> T,
    ) -> (&'a InlineAsm, Vec<T>) {
        let operands = self.function.operands(inst);
        let asm = self.function.assembly(inst).expect("assembly ends with its index");
        (asm, asm.arguments.iter().map(|it| convert(self, &operands[usize::from(it.operand)], it.size)).collect())
    }

    /// A symbol as the target's encoder takes it, and the offset from that.
    pub fn symbol<M: FromMachine>(&mut self, symbol: Symbol) -> (code::Symbol<M::Modifier>, i64) {
        let (referent, offset) = self.resolve(symbol);
        (code::Symbol::new(referent, M::modifier(symbol.via())), offset)
    }

    /// What a symbol refers to, and the offset from that.
    pub fn resolve(&mut self, symbol: Symbol) -> (Referent, i64) {
        let function = self.function;
        let offset = match symbol.kind() {
            SymbolKind::Global(global) => return (Target::Global(global).into(), 0),
            SymbolKind::External(index) => {
                return (self.buffer.code.external(&*function.externals[index as usize]).into(), 0);
            }
            SymbolKind::BlockAddress(index) => {
                let (owner, block) = function.block_addresses[index as usize];
                return (Target::BlockAddress(owner, block).into(), 0);
            }
            SymbolKind::Constant(index) => *self.data_offsets[index as usize].get_or_insert_with(|| {
                self.buffer.code.add_data(function.constants.bytes(index), function.constants.align_log2(index))
            }),
            SymbolKind::JumpTable(index) => {
                let labels = function.jump_tables[index as usize].iter().map(|to| self.first_label.nth(to.as_u32()));
                *self.data_offsets[function.constants.len() + index as usize]
                    .get_or_insert_with(|| self.buffer.jump_table(labels))
            }
        };
        (Target::Data.into(), offset.into())
    }

    /// Adds an unwind rule that holds from the next byte on.
    pub fn unwind_rule(&mut self, op: CfiOp) {
        match op {
            CfiOp::DefCfa { register, offset } => self.frame_address = (register, offset),
            CfiOp::DefCfaRegister(register) => self.frame_address.0 = register,
            CfiOp::DefCfaOffset(offset) => self.frame_address.1 = offset,
            CfiOp::Offset { .. } => self.saves_hold = true,
            CfiOp::Restore(_) => self.saves_hold = false,
            CfiOp::NegateRaState => self.is_signed = !self.is_signed,
            _ => {}
        }
        if self.has_unwind_rules {
            self.buffer.code.cfi.push(Cfi { offset: self.buffer.offset(), op });
        }
    }

    /// Emits one block, and returns the number of its instructions.
    fn block(&mut self, cx: &Context, block: MBlock, end: Label) -> Result<u64, Error> {
        let function = self.function;
        let data = &self.function[block];
        if data.align_log2 > 0 {
            self.buffer.align(data.align_log2, u32::MAX, cx.target.padding());
        }
        self.buffer.bind(self.label(block));
        let offset = self.buffer.offset();
        self.buffer.code.block_addresses.extend(data.address_taken.map(|named| (named, offset)));
        if let Some(pad) = data.landing_pad {
            self.buffer.code.exceptions.pads[pad as usize].offset = offset;
        }
        if function.first(block).is_some() {
            self.restate_unwind_rules(data.in_frame);
        }
        if self.protects_branches
            && let Some(landing) = self.landing_at(cx, block)
        {
            cx.target.mark_landing(self.buffer, landing, function.first(block).map(|first| function[first].opcode));
        }
        let wants_origins = cx.observer.wants_origins();
        let mut count = 0;
        for inst in function.insts(block) {
            let data = &function[inst];
            if data.is(InstrFlags::META) {
                if let (Opcode::CFI_INSTRUCTION, &[Operand::Imm(rule)]) = (data.opcode, function.operands(inst)) {
                    self.unwind_rule(function.frame.unwind.rules[rule as usize]);
                }
                continue;
            }
            let start = self.buffer.offset();
            if wants_origins {
                self.note_origin(inst);
            }
            if cx.mode == Mode::Snippet && data.is(InstrFlags::RETURN) {
                if function.layout.last() != Some(&block) {
                    cx.target.encode_jump(self.buffer, end);
                }
                continue;
            }
            cx.target.encode(self, inst).map_err(|error| match data.origin.expand() {
                Some(origin) => error.at(origin),
                None => error,
            })?;
            count += 1;
            if let Some(offsets) = self.inst_offsets.get_mut(inst.as_u32() as usize) {
                *offsets = (start, self.buffer.offset());
            }
            if data.is(InstrFlags::BRANCH) && (data.is(InstrFlags::CALL) || data.opcode == Opcode::INLINEASM) {
                self.note_call_site(inst, start);
            }
            if self.protects_branches && cx.calls_with(inst, AttrKind::ReturnsTwice) {
                cx.target.mark_landing(self.buffer, Landing::Jump, None);
            }
        }
        Ok(count)
    }

    fn landing_at(&self, cx: &Context, block: MBlock) -> Option<Landing> {
        let data = &self.function[block];
        match block {
            MBlock::ENTRY => cx.target.marks_entry(self.scope.attrs().function()).then_some(Landing::Call),
            _ if data.address_taken.is_some() || data.landing_pad.is_some() => Some(Landing::Jump),
            _ => self.cases.binary_search(&block).ok().map(|_| Landing::Case),
        }
    }

    fn note_origin(&mut self, inst: MInst) {
        let origin = self.function[inst].origin.expand();
        let offset = self.buffer.offset();
        let code = &mut self.buffer.code;
        if origin.is_some() && matches!(code.origins[..], [] | [Origin { inst: None, .. }]) {
            code.prologue_end = offset;
        }
        let is_ambiguous = self.function[self.function.block_of(inst)].has_many_sources;
        if code.origins.last().is_none_or(|last| (last.inst, last.is_ambiguous) != (origin, is_ambiguous)) {
            code.origins.push(Origin { offset, inst: origin, is_ambiguous });
        }
        if let Some(&MemRef { base: MemBase::Frame(slot), .. }) = self.function.memory(inst)
            && let Some(reg) = self.function.reg_origins.owner_of(slot)
        {
            self.spill_code.push((self.buffer.here(), reg, self.function[inst].is(InstrFlags::MAY_STORE)));
        }
    }

    fn note_call_site(&mut self, call: MInst, start: u32) {
        for operand in self.function.operands(call) {
            if let Operand::Unwind(block) = *operand {
                let pad = self.function[block].landing_pad.expect("a call unwinds to a landing pad");
                self.buffer.code.exceptions.call_sites.push(CallSite { start, end: self.buffer.offset(), pad });
            }
        }
    }

    /// Rules follow the order of the code, not the flow of control, so a block may have to undo its neighbour's.
    fn restate_unwind_rules(&mut self, in_frame: bool) {
        let unwind = &self.function.frame.unwind;
        let (register, offset) = unwind.frame_address[usize::from(in_frame)];
        if self.frame_address.0 != register {
            self.unwind_rule(CfiOp::DefCfa { register, offset });
        } else if self.frame_address.1 != offset {
            self.unwind_rule(CfiOp::DefCfaOffset(offset));
        }
        if self.is_signed != (in_frame && unwind.signs_return_address) {
            self.unwind_rule(CfiOp::NegateRaState);
        }
        if self.saves_hold != in_frame {
            for &(register, offset) in &unwind.saves {
                self.unwind_rule(if in_frame { CfiOp::Offset { register, offset } } else { CfiOp::Restore(register) });
            }
        }
    }

    /// Puts the blocks that were dropped at the end: a `blockaddress` or a jump table may still name them.
    fn finish_blocks(&mut self, end: Label) {
        self.buffer.bind(end);
        for (block, data) in self.function.blocks.iter() {
            if self.buffer.label_offset(self.label(block)).is_none() {
                self.buffer.bind(self.label(block));
                let offset = self.buffer.offset();
                self.buffer.code.block_addresses.extend(data.address_taken.map(|named| (named, offset)));
            }
        }
    }
}

/// Drops the jumps to the next block, reversing a condition where that makes one, or else where that makes the
/// likelier way the shorter. Blocks fall through from here on.
pub fn use_fallthrough(cx: &mut Context) {
    let function = &mut *cx.function;
    let jump_opcode = cx.target.jump_opcode();
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        let next = function.layout.get(at + 1).copied();
        let Some(jump) = function.last(block).filter(|&last| function[last].opcode == jump_opcode) else { continue };
        let destination = function.operands(jump)[0];
        if destination.block() == next {
            function.remove(jump);
            continue;
        }
        let Some(branch) = function.previous(jump).filter(|&inst| function[inst].is_terminator()) else { continue };
        let Some(place) = function.operands(branch).iter().position(|operand| operand.block().is_some()) else {
            continue;
        };
        let taken = function.operands(branch)[place];
        let is_unlikely =
            matches!(function[block].successors[..], [a, b] if (a.weight < b.weight) == (Some(a.to) == taken.block()));
        if (taken.block() == next || is_unlikely) && cx.target.invert_branch(function, branch) {
            function.operands_mut(branch)[place] = destination;
            function.operands_mut(jump)[0] = taken;
            if taken.block() == next {
                function.remove(jump);
            }
        }
    }
}
