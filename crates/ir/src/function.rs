//! A function's body in its dense, read-only form.
//!
//! `insts` holds the arguments and then each block's instructions, in file order. Every block ends with its only
//! terminator, and its phis come first. One `Function` is cleared and refilled for each body, so nothing is allocated
//! once its vectors have grown.

use crate::metadata::FunctionDebug;
use crate::{Block, ConstPool, GlobalId, Inst, InstData, InstFlags, Md, Opcode, Span, Type, Value};

/// Metadata attached to an instruction. [`Metadata::kind_name`](crate::metadata::Metadata::kind_name) names its `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub inst: Inst,
    pub kind: u32,
    pub node: Md,
}

/// An operand bundle of a call.
#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    pub inst: Inst,
    /// In [`Function::text`].
    pub tag: Span,
    /// In [`Function::operand_pool`], outside the call's own operands.
    pub operands: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: GlobalId,
    pub arg_count: u32,
    pub insts: Vec<InstData>,
    /// For each block, the index in `insts` just past its terminator.
    pub block_ends: Vec<u32>,
    pub operand_pool: Vec<Value>,
    pub constants: ConstPool,
    /// Sorted by instruction.
    pub bundles: Vec<Bundle>,
    /// Sorted by instruction. Source locations are in `debug` instead.
    pub attachments: Vec<Attachment>,
    /// The metadata kinds and nodes attached to the definition itself.
    pub own_attachments: Vec<(u32, Md)>,
    /// Empty unless [`Detail::debug`](crate::Detail::debug) asked for it.
    pub debug: FunctionDebug,
    /// The bytes of names and bundle tags.
    pub text: Vec<u8>,
    /// Names in `text`, by instruction. Shorter than `insts` if the rest have none, or if names were not asked for.
    pub inst_names: Vec<Span>,
    /// Names in `text`, by block, in the same way.
    pub block_names: Vec<Span>,
}

impl Default for Function {
    fn default() -> Function {
        Function {
            id: GlobalId(0),
            arg_count: 0,
            insts: Vec::new(),
            block_ends: Vec::new(),
            operand_pool: Vec::new(),
            constants: ConstPool::for_function(),
            bundles: Vec::new(),
            attachments: Vec::new(),
            own_attachments: Vec::new(),
            debug: FunctionDebug::default(),
            text: Vec::new(),
            inst_names: Vec::new(),
            block_names: Vec::new(),
        }
    }
}

impl std::ops::Index<Inst> for Function {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst.0 as usize]
    }
}

impl Function {
    /// Empties this function and starts the body of `id`, with arguments of the given types.
    pub fn reset(&mut self, id: GlobalId, params: &[Type]) {
        self.id = id;
        self.arg_count = params.len() as u32;
        self.insts.clear();
        self.insts.extend(params.iter().map(|&ty| InstData::new(Opcode::Argument, ty)));
        self.block_ends.clear();
        self.operand_pool.clear();
        self.constants.clear();
        self.bundles.clear();
        self.attachments.clear();
        self.own_attachments.clear();
        self.debug.clear();
        self.text.clear();
        self.inst_names.clear();
        self.block_names.clear();
    }

    /// Appends an instruction. A terminator ends its block.
    #[inline]
    pub fn push(&mut self, data: InstData, operands: &[Value]) -> Inst {
        let start = self.operand_pool.len();
        self.operand_pool.extend_from_slice(operands);
        self.push_with_operands_since(data, start)
    }

    /// Appends an instruction whose operands are already in the pool, from `start` to its end.
    #[inline(always)]
    pub fn push_with_operands_since(&mut self, mut data: InstData, start: usize) -> Inst {
        data.operands = Span::since(&self.operand_pool, start);
        self.insts.push(data);
        if data.opcode.is_terminator() {
            self.block_ends.push(self.insts.len() as u32);
        }
        Inst(self.insts.len() as u32 - 1)
    }

    pub fn set_inst_name(&mut self, inst: Inst, name: &[u8]) {
        set_name(&mut self.inst_names, inst.0, Span::push(&mut self.text, name));
    }

    pub fn set_block_name(&mut self, block: Block, name: &[u8]) {
        set_name(&mut self.block_names, block.0, Span::push(&mut self.text, name));
    }

    /// Empty if the instruction or argument has no name.
    pub fn inst_name(&self, inst: Inst) -> &[u8] {
        self.inst_names.get(inst.0 as usize).map_or(&[], |name| &self.text[name.range()])
    }

    /// Empty if the block has no name.
    pub fn block_name(&self, block: Block) -> &[u8] {
        self.block_names.get(block.0 as usize).map_or(&[], |name| &self.text[name.range()])
    }

    pub fn args(&self) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + use<> {
        (0..self.arg_count).map(Inst)
    }

    #[inline]
    pub fn block_count(&self) -> usize {
        self.block_ends.len()
    }

    #[inline]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.block_ends.len() as u32).map(Block)
    }

    /// The indices in `insts` of a block's instructions.
    #[inline]
    pub fn block_range(&self, block: Block) -> std::ops::Range<u32> {
        let index = block.0 as usize;
        let start = if index == 0 { self.arg_count } else { self.block_ends[index - 1] };
        start..self.block_ends[index]
    }

    #[inline]
    pub fn block_insts(&self, block: Block) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + use<> {
        self.block_range(block).map(Inst)
    }

    /// Every instruction, without the arguments.
    pub fn body(&self) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + use<> {
        (self.arg_count..self.insts.len() as u32).map(Inst)
    }

    /// The block that holds `inst`, by binary search. Arguments count as the entry block's.
    pub fn block_of(&self, inst: Inst) -> Block {
        Block(self.block_ends.partition_point(|&end| end <= inst.0) as u32)
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        Inst(self.block_ends[block.0 as usize] - 1)
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.block_insts(block).take_while(|&inst| self[inst].opcode == Opcode::PHI)
    }

    /// A block's successors in operand order, with repeats.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.operands(self.terminator(block)).iter().filter_map(|operand| operand.as_block())
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        self.operands_of(&self[inst])
    }

    #[inline]
    pub fn operands_of(&self, data: &InstData) -> &[Value] {
        &self.operand_pool[data.operands.range()]
    }

    /// A phi's incoming values with their blocks.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> {
        self.operands(phi).chunks_exact(2).map(|pair| (pair[0], pair[1].to_block()))
    }

    /// A switch's cases, without its default.
    pub fn cases(&self, switch: Inst) -> impl ExactSizeIterator<Item = (crate::Const, Block)> {
        self.operands(switch)[2..].chunks_exact(2).map(|pair| (pair[0].to_const(), pair[1].to_block()))
    }

    /// The arguments of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call_args(&self, call: Inst) -> &[Value] {
        let operands = &self.operands(call)[1..];
        let blocks = match self[call].opcode {
            Opcode::Call => 0,
            Opcode::Invoke => 2,
            _ => operands.iter().rev().take_while(|operand| operand.as_block().is_some()).count(),
        };
        &operands[..operands.len() - blocks]
    }

    pub fn bundles_of(&self, call: Inst) -> &[Bundle] {
        if !self[call].flags.contains(InstFlags::HAS_BUNDLES) {
            return &[];
        }
        entries_of(&self.bundles, call, |bundle| bundle.inst)
    }

    pub fn attachments_of(&self, inst: Inst) -> &[Attachment] {
        entries_of(&self.attachments, inst, |attachment| attachment.inst)
    }
}

fn set_name(names: &mut Vec<Span>, index: u32, name: Span) {
    let index = index as usize;
    if names.len() <= index {
        names.resize(index + 1, Span::EMPTY);
    }
    names[index] = name;
}

fn entries_of<T>(sorted: &[T], inst: Inst, owner: impl Fn(&T) -> Inst) -> &[T] {
    let rest = &sorted[sorted.partition_point(|entry| owner(entry) < inst)..];
    &rest[..rest.iter().take_while(|entry| owner(entry) == inst).count()]
}
