//! From a draft to a dense function: blocks in their order, each with its parts, and everything numbered anew.

use limpid_ir as ir;
use limpid_ir::analysis::CountingSort;
use limpid_ir::metadata::{DebugLoc, DebugRecord};
use limpid_ir::{Attachment, Block, Bundle, Inst, Md, Span, Value, ValueKind};

use super::draft::{Draft, Item, Part, Step};
use super::ssa::Replacements;
use crate::Caller;
use crate::names::Names;

pub(super) struct LaidOut {
    pub function: ir::Function,
    /// By instruction, without the arguments.
    callers: Vec<Caller>,
    numbers: Numbers,
}

impl LaidOut {
    pub fn caller(&self, inst: Inst) -> Caller {
        self.callers[(inst.0 - self.function.arg_count) as usize]
    }

    /// What became of a block of the draft.
    pub fn block(&self, old: Block) -> Block {
        self.numbers.blocks[old.0 as usize]
    }
}

/// What became of a draft's instructions and blocks.
struct Numbers {
    values: Vec<Value>,
    blocks: Vec<Block>,
}

impl Numbers {
    #[inline]
    fn operand(&self, old: Value) -> Value {
        match old.kind() {
            ValueKind::Inst(inst) => self.values[inst.0 as usize],
            ValueKind::Block(block) => self.blocks[block.0 as usize].into(),
            ValueKind::Const(_) | ValueKind::Index(_) => old,
        }
    }

    fn inst(&self, old: Inst) -> Inst {
        self.values[old.0 as usize].as_inst().expect("only the reads of variables are replaced")
    }

    #[inline]
    fn copy(&self, operands: &[Value], pool: &mut Vec<Value>) -> Span {
        let start = pool.len();
        pool.extend(operands.iter().map(|&operand| self.operand(operand)));
        Span::since(pool, start)
    }
}

/// Every block that is used has its terminator.
pub(super) fn lay_out(draft: &mut Draft, replacements: &Replacements, subprogram: Option<Md>) -> LaidOut {
    give_phis_their_operands(draft);
    draft.layout.retain(|block| draft.blocks[block.0 as usize].terminator.is_some());
    let (order, numbers) = number(draft, replacements);
    let old = &draft.function;
    let mut new = ir::Function { id: old.id, arg_count: old.arg_count, ..ir::Function::default() };
    new.insts.reserve(old.arg_count as usize + order.len());
    new.insts.extend(&old.insts[..old.arg_count as usize]);
    new.operand_pool.reserve(old.operand_pool.len());
    let (mut callers, mut latest) = (Vec::with_capacity(order.len()), None);
    for step in order.iter().map(|&index| &draft.steps[index as usize]) {
        match step.item {
            Item::Inst(inst) => {
                let start = numbers.copy(old.operands(inst), &mut new.operand_pool).start;
                let copy = new.push_with_operands_since(old[inst], start as usize);
                callers.push(step.caller);
                // The inliner needs a location on each call.
                let stand_in = subprogram.filter(|_| old[inst].opcode.is_call());
                let stand_in = stand_in.map(|scope| DebugLoc { line: 0, column: 0, scope, inlined_at: None.into() });
                match old.debug.location(inst).or(stand_in) {
                    Some(location) if latest.replace(location) == Some(location) => new.debug.repeat_location(copy),
                    Some(location) => new.debug.set_location(copy, location),
                    None => {}
                }
            }
            Item::Record(index) => {
                let record = old.debug.records[index as usize];
                let values = numbers.copy(old.debug.values_of(&record), &mut new.debug.values);
                new.debug.records.push(DebugRecord { before: Inst(new.insts.len() as u32), values, ..record });
            }
        }
    }
    copy_bundles_and_attachments(old, &numbers, &mut new);
    copy_names(draft, &numbers, &mut new);
    LaidOut { function: new, callers, numbers }
}

fn give_phis_their_operands(draft: &mut Draft) {
    let function = &mut draft.function;
    draft.incoming.sort_by_key(|entry| entry.0);
    for entries in draft.incoming.chunk_by(|a, b| a.0 == b.0) {
        let start = function.operand_pool.len();
        function.operand_pool.extend(entries.iter().flat_map(|&(_, value, block)| [value, block.into()]));
        function.insts[entries[0].0.0 as usize].operands = Span::since(&function.operand_pool, start);
    }
}

/// The indices of the steps in their final order, and the new numbers.
fn number(draft: &Draft, replacements: &Replacements) -> (Vec<u32>, Numbers) {
    let mut blocks = vec![Block::ENTRY; draft.blocks.len()];
    for (position, block) in (0..).zip(&draft.layout) {
        blocks[block.0 as usize] = Block(position);
    }
    let key = |step: &Step| blocks[step.block.0 as usize].0 * Part::COUNT + step.part as u32;
    let (mut starts, mut order, keys) = (Vec::new(), Vec::new(), draft.layout.len() * Part::COUNT as usize);
    let mut sort = CountingSort::for_keys(&mut starts, &mut order, keys, draft.steps.iter().map(key));
    (0..).zip(&draft.steps).for_each(|(index, step)| sort.push(key(step), index));

    let mut values: Vec<Value> = (0..draft.function.insts.len() as u32).map(|inst| Inst(inst).into()).collect();
    let mut next = draft.function.arg_count;
    for &index in &order {
        if let Item::Inst(inst) = draft.steps[index as usize].item {
            values[inst.0 as usize] = Inst(next).into();
            next += 1;
        }
    }
    let mut numbers = Numbers { values, blocks };
    for (inst, value) in replacements.iter() {
        numbers.values[inst.0 as usize] = numbers.operand(value);
    }
    (order, numbers)
}

fn copy_bundles_and_attachments(old: &ir::Function, numbers: &Numbers, new: &mut ir::Function) {
    for bundle in &old.bundles {
        let operands = numbers.copy(&old.operand_pool[bundle.operands.range()], &mut new.operand_pool);
        new.bundles.push(Bundle { inst: numbers.inst(bundle.inst), tag: bundle.tag, operands });
    }
    new.bundles.sort_by_key(|bundle| bundle.inst);
    // Of two of one kind, the later wins.
    new.attachments.extend(old.attachments.iter().rev().map(|&it| Attachment { inst: numbers.inst(it.inst), ..it }));
    new.attachments.sort_by_key(|it| (it.inst, it.kind));
    new.attachments.dedup_by_key(|it| (it.inst, it.kind));
}

fn copy_names(draft: &mut Draft, numbers: &Numbers, new: &mut ir::Function) {
    new.text = std::mem::take(&mut draft.function.text);
    if new.text.is_empty() {
        return;
    }
    let (text, mut names) = (&mut new.text, Names::default());
    let mut unique = |name: Span| match name.is_empty() {
        true => name,
        false => names.take(&text[name.range()]).map_or(name, |other| Span::push(text, &other)),
    };
    if !draft.function.inst_names.is_empty() {
        new.inst_names.resize(new.insts.len(), Span::EMPTY);
    }
    for (inst, &name) in (0..).map(Inst).zip(&draft.function.inst_names).filter(|(_, name)| !name.is_empty()) {
        new.inst_names[numbers.inst(inst).0 as usize] = unique(name);
    }
    new.block_names.extend(draft.layout.iter().map(|block| unique(draft.blocks[block.0 as usize].name)));
}
