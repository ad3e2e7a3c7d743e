//! The way back to a dense function.

use cranelift_entity::packed_option::PackedOption;

use super::Editor;
use crate::metadata::DebugRecord;
use crate::{Attachment, Block, Bundle, ConstPool, Constant, Function, Inst, Span, Type, Value, ValueKind};

/// How the handles of an [`Editor`] and of the function made from it correspond.
#[derive(Clone, Debug, Default)]
pub struct Renumbering {
    insts: Vec<PackedOption<Inst>>,
    blocks: Vec<PackedOption<Block>>,
    origins: Vec<Inst>,
}

impl Renumbering {
    /// What became of an instruction of the editor; `None` if it was removed.
    pub fn inst(&self, old: Inst) -> Option<Inst> {
        self.insts[old.0 as usize].expand()
    }

    /// What became of a block of the editor; `None` if it was removed.
    pub fn block(&self, old: Block) -> Option<Block> {
        self.blocks[old.0 as usize].expand()
    }

    /// The editor's number for a new instruction, or for the one that it was inserted for or duplicated from.
    pub fn origin(&self, new: Inst) -> Inst {
        self.origins[new.0 as usize]
    }

    #[inline]
    fn operand(&self, old: Value) -> Value {
        match old.kind() {
            ValueKind::Inst(inst) => self.inst(inst).expect("an instruction was removed but is still used").into(),
            ValueKind::Block(block) => self.block(block).expect("a block was removed but is still named").into(),
            ValueKind::Const(_) | ValueKind::Index(_) => old,
        }
    }

    fn push_operands(&self, pool: &mut Vec<Value>, operands: &[Value]) -> usize {
        let start = pool.len();
        pool.extend(operands.iter().map(|&operand| self.operand(operand)));
        start
    }
}

impl Editor {
    /// Replaces the contents of `out` with the function as it stands. Every block must end with its one terminator.
    /// Constants keep their handles.
    pub fn finish(&self, out: &mut Function, numbers: &mut Renumbering) {
        let old = &self.function;
        self.renumber(numbers);
        out.reset(old.id, &[]);
        out.arg_count = old.arg_count;
        out.insts.extend_from_slice(&old.insts[..old.arg_count as usize]);
        out.constants.clone_from(&old.constants);
        out.own_attachments.clone_from(&old.own_attachments);
        out.text.clone_from(&old.text);
        for block in self.blocks() {
            self.block_insts(block).for_each(|inst| self.copy_instruction(inst, out, numbers));
        }
        if !old.inst_names.is_empty() {
            let order = old.args().chain(self.blocks().flat_map(|block| self.block_insts(block)));
            out.inst_names.extend(order.map(|inst| old.inst_names.get(inst.0 as usize).copied().unwrap_or_default()));
        }
        if !old.block_names.is_empty() {
            let name = |block: Block| old.block_names.get(block.0 as usize).copied().unwrap_or_default();
            out.block_names.extend(self.blocks().map(name));
        }
        for handle in old.constants.handles().filter(|&handle| old.constants.ty(handle) == Type::METADATA) {
            if let Constant::LocalMetadata(value) = old.constants.get(handle) {
                let value = self.described_value(value, &mut out.constants, numbers);
                out.constants.replace(handle, Type::METADATA, Constant::LocalMetadata(value));
            }
        }
    }

    fn renumber(&self, numbers: &mut Renumbering) {
        let Renumbering { insts, blocks, origins } = numbers;
        insts.clear();
        insts.resize(self.inst_limit(), None.into());
        blocks.clear();
        blocks.resize(self.block_limit(), None.into());
        origins.clear();
        let mut number = |inst: Inst| {
            insts[inst.0 as usize] = Inst(origins.len() as u32).into();
            origins.push(self.insts[inst.0 as usize].origin);
        };
        self.function.args().for_each(&mut number);
        for (index, block) in (0..).zip(self.blocks()) {
            blocks[block.0 as usize] = Block(index).into();
            self.block_insts(block).for_each(&mut number);
        }
    }

    #[inline]
    fn copy_instruction(&self, inst: Inst, out: &mut Function, numbers: &Renumbering) {
        let old = &self.function;
        let start = numbers.push_operands(&mut out.operand_pool, old.operands(inst));
        let new = out.push_with_operands_since(old[inst], start);
        for bundle in old.bundles_of(inst) {
            let start = numbers.push_operands(&mut out.operand_pool, &old.operand_pool[bundle.operands.range()]);
            out.bundles.push(Bundle { inst: new, tag: bundle.tag, operands: Span::since(&out.operand_pool, start) });
        }
        out.attachments
            .extend(old.attachments_of(inst).iter().map(|&attachment| Attachment { inst: new, ..attachment }));
        if let Some(location) = old.debug.location(inst) {
            out.debug.set_location(new, location);
        }
        for record in self.records_before(inst) {
            let start = out.debug.values.len();
            for &value in old.debug.values_of(record) {
                out.debug.values.push(self.described_value(value, &mut out.constants, numbers));
            }
            out.debug.records.push(DebugRecord {
                before: new,
                values: Span::since(&out.debug.values, start),
                ..*record
            });
        }
    }

    /// What a debug record that named `value` names now: the value, what replaced it, or else `poison`.
    fn described_value(&self, value: Value, constants: &mut ConstPool, numbers: &Renumbering) -> Value {
        let Some(inst) = value.as_inst() else { return value };
        match self.surviving(inst) {
            Some(value) => numbers.operand(value),
            None => constants.push(self[inst].ty, Constant::Poison).into(),
        }
    }

    /// `inst` if it is still there, or else what took over its uses, if that is.
    pub fn surviving(&self, inst: Inst) -> Option<Value> {
        /// Longer chains of replacements are given up, which only costs a debugger a value.
        const MAX_CHAIN: usize = 64;
        let is_there = |inst: Inst| inst.0 < self.function.arg_count || self.block_of(inst).is_some();
        let chain =
            std::iter::successors(Some(Value::inst(inst)), |value| self.replacements.get(&value.as_inst()?).copied());
        chain.take(MAX_CHAIN).find(|value| value.as_inst().is_none_or(is_there))
    }
}
