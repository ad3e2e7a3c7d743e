//! Turns a [`Body`] into a dense function that is valid IR. Its blocks are in an order in which each follows its
//! dominators and each loop is contiguous, and it holds only the constants that it uses.

use limpid_ir::metadata::{DebugRecord, RecordKind};
use limpid_ir::{
    Attachment, AttrListId, Block, Bundle, Const, Constant, Function, Inst, InstFlags, Md, Opcode, Span, Type, Value,
    ValueKind,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{BUNDLES, Body, DebugInfo, Loc, Novelty};
use crate::analysis::Flow;

/// A function between stages of the pipeline.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    pub function: Function,
    pub attrs: AttrListId,
    pub personality: Option<Const>,
    /// Each block whose address is taken, with the number that `blockaddress` constants give it.
    pub labels: Vec<(Block, Block)>,
    /// Whether [`store`] made it, so that it has the forms that a [`Body`] has.
    pub is_canonical: bool,
    /// By instruction. Whoever changes `function` empties this.
    pub novelty: Vec<Novelty>,
    /// Whether the costly passes have yet to see it.
    pub is_deferred: bool,
}

/// What [`store`] keeps from one function to the next, for its memory.
#[derive(Default)]
pub struct StoreBuffers {
    order: Vec<Block>,
    /// The instructions, in their new order.
    sequence: Vec<Inst>,
    /// The new numbers, by the old.
    insts: Vec<u32>,
    blocks: Vec<u32>,
    constants: Vec<Option<Const>>,
}

/// Replaces `into`, and reuses its memory. Every block must be reachable, or else have its address taken.
pub fn store(body: &Body<'_>, flow: &mut Flow, buffers: &mut StoreBuffers, into: &mut Stored) {
    let StoreBuffers { order, sequence, insts, blocks, constants } = buffers;
    flow.lay_out(body, order);
    order.extend(body.labels.iter().map(|label| label.0).filter(|&block| !flow.is_reachable(block)));
    insts.resize(body.inst_limit(), 0);
    blocks.resize(body.block_limit(), 0);
    constants.clear();
    constants.resize(body.function.constants.len(), None);
    let extra_edges = FxHashMap::default();
    let mut storer =
        Storer { body, out: &mut into.function, insts, blocks, constants, extra_edges, last_loc: Loc::NONE };
    storer.number(order, sequence);
    sequence.iter().for_each(|&inst| storer.instruction(inst));
    if body.debug.has_records() {
        flow.update_dominators(body);
        storer.records(order, flow);
    }
    storer.names(order);
    into.novelty.clear();
    into.novelty.reserve_exact(into.function.insts.len());
    into.novelty.resize(body.args().len(), Novelty::None);
    into.novelty.extend(sequence.iter().map(|inst| body.novelty[inst.0 as usize]));
    into.labels = body.labels.iter().map(|&(block, label)| (Block(blocks[block.0 as usize]), label)).collect();
    into.attrs = body.attr_list;
    into.personality = body.personality;
    into.is_canonical = true;
}

struct Storer<'a, 'p> {
    body: &'a Body<'p>,
    out: &'a mut Function,
    insts: &'a mut [u32],
    blocks: &'a mut [u32],
    constants: &'a mut [Option<Const>],
    /// How many more edges than one lead from a block to another.
    extra_edges: FxHashMap<(Block, Block), u32>,
    last_loc: Loc,
}

impl Storer<'_, '_> {
    /// Gives the blocks and instructions their new numbers, and starts the function with room for them.
    fn number(&mut self, order: &[Block], sequence: &mut Vec<Inst>) {
        let (body, out) = (self.body, &mut *self.out);
        let (mut operand_count, mut annotated) = (0, 0);
        sequence.clear();
        body.args().for_each(|arg| self.insts[arg.0 as usize] = arg.0);
        for (number, &block) in (0..).zip(order) {
            self.blocks[block.0 as usize] = number;
            for inst in body.insts(block) {
                self.insts[inst.0 as usize] = body.function.arg_count + sequence.len() as u32;
                sequence.push(inst);
                operand_count += body[inst].operands.len as usize;
                annotated += usize::from(body.nodes[inst.0 as usize].attachments != 0);
            }
            let may_repeat = match (body[body.terminator(block)].opcode, body.operands(body.terminator(block))) {
                (Opcode::Br, &[_, if_true, if_false]) => if_true == if_false,
                (opcode, _) => !matches!(opcode, Opcode::Br | Opcode::Ret),
            };
            if may_repeat {
                let mut merges: SmallVec<[Block; 4]> = body.successors(block).filter(|&to| body.has_phis(to)).collect();
                merges.sort_unstable();
                for edges in merges.chunk_by(Block::eq).filter(|edges| edges.len() > 1) {
                    self.extra_edges.insert((block, edges[0]), edges.len() as u32 - 1);
                }
            }
        }
        out.reset(body.id(), &[]);
        out.arg_count = body.function.arg_count;
        out.insts.reserve_exact(body.args().len() + sequence.len());
        out.insts.extend(body.args().map(|arg| body[arg]));
        out.operand_pool.reserve_exact(operand_count);
        out.block_ends.reserve_exact(order.len());
        out.attachments.reserve_exact(annotated);
        out.constants.reserve(self.constants.len().min(operand_count / 4));
        out.own_attachments.clone_from(&body.function.own_attachments);
    }

    #[inline]
    fn value(&mut self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => Inst(self.insts[inst.0 as usize]).into(),
            ValueKind::Const(constant) if constant.is_local() => {
                self.constants[constant.position()].unwrap_or_else(|| self.constant(constant)).into()
            }
            ValueKind::Block(block) => Block(self.blocks[block.0 as usize]).into(),
            _ => value,
        }
    }

    fn constant(&mut self, constant: Const) -> Const {
        if let Some(known) = if constant.is_local() { self.constants[constant.position()] } else { Some(constant) } {
            return known;
        }
        let pool = &self.body.function.constants;
        let copy = match pool.as_int(constant) {
            Some(number) => self.out.constants.push(pool.ty(constant), Constant::Int(number)),
            None => {
                let value = pool.get(constant);
                let operands: SmallVec<[Const; 4]> = value.operands().iter().map(|&it| self.constant(it)).collect();
                self.out.constants.push(pool.ty(constant), value.with_operands(&operands))
            }
        };
        self.constants[constant.position()] = Some(copy);
        copy
    }

    #[inline]
    fn push_values(&mut self, values: &[Value]) {
        for &value in values {
            let value = self.value(value);
            self.out.operand_pool.push(value);
        }
    }

    fn instruction(&mut self, inst: Inst) {
        let (body, new) = (self.body, Inst(self.out.insts.len() as u32));
        let (data, operands) = (body[inst], body.operands(inst));
        let mut start = self.out.operand_pool.len();
        if data.opcode == Opcode::PHI && !self.extra_edges.is_empty() {
            for entry in operands.chunks_exact(2) {
                for _ in 0..=self.extra_edges.get(&(entry[1].to_block(), body.block_of(inst))).copied().unwrap_or(0) {
                    self.push_values(entry);
                }
            }
        } else if data.flags.contains(InstFlags::HAS_BUNDLES) {
            let args_end = self.bundles(inst, new);
            start = self.out.operand_pool.len();
            self.push_values(&operands[..args_end]);
            self.push_values(&operands[1 + body.call_args(inst).len()..]);
        } else {
            self.push_values(operands);
        }
        self.out.push_with_operands_since(data, start);
        for (kind, node) in body.attachments(inst).filter(|attachment| attachment.0 != BUNDLES) {
            self.out.attachments.push(Attachment { inst: new, kind, node });
        }
        let loc = body.loc(inst);
        match body.debug.location(loc) {
            Some(_) if std::mem::replace(&mut self.last_loc, loc) == loc => self.out.debug.repeat_location(new),
            Some(location) => self.out.debug.set_location(new, location),
            None => {}
        }
    }

    /// Stores a call's bundles, and returns where its true arguments end among its operands.
    fn bundles(&mut self, call: Inst, new: Inst) -> usize {
        let body = self.body;
        let layout = &body.bundles[body.attachment(call, BUNDLES).expect("the call has bundles").0 as usize];
        let args_end = 1 + body.call_args(call).len() - layout.iter().map(|bundle| bundle.1 as usize).sum::<usize>();
        let mut inputs = &body.operands(call)[args_end..];
        for &(tag, count) in layout {
            let start = self.out.operand_pool.len();
            self.push_values(inputs.split_off(..count as usize).expect("the call has its inputs"));
            let tag = Span::push(&mut self.out.text, &body.function.text[tag.range()]);
            self.out.bundles.push(Bundle { inst: new, tag, operands: Span::since(&self.out.operand_pool, start) });
        }
        args_end
    }

    /// Stores the debug records, but for those of variables that never have a value, and those that the next overrides.
    fn records(&mut self, order: &[Block], flow: &Flow) {
        let body = self.body;
        let variable = |record: &DebugRecord| (record.variable, record.location.inlined_at);
        let mut all = Vec::new();
        let mut located: FxHashSet<(Md, _)> = FxHashSet::default();
        for inst in order.iter().flat_map(|&block| body.insts(block)) {
            for id in body.debug.records_before(inst) {
                let record = body.debug.record(id);
                let is_available = |&value: &Value| match value.as_inst() {
                    Some(def) => !body.is_erased(def) && flow.dominates_inst(body, value, inst),
                    None => value != DebugInfo::GONE && !body.is_undef_or_poison(value) && self.is_plain(value),
                };
                let is_known = body.debug.values(id).iter().all(is_available);
                if is_known {
                    located.insert(variable(record));
                }
                all.push((inst, id, is_known));
            }
        }
        let mut poison = None;
        for (index, &(inst, id, is_known)) in all.iter().enumerate() {
            const MOST_COMPARED: usize = 8;
            let record = body.debug.record(id);
            let later = all[index + 1..].iter().take(MOST_COMPARED).take_while(|later| later.0 == inst);
            let is_overridden = later.map(|later| body.debug.record(later.1)).any(|later| {
                (later.kind, variable(later), later.expression) == (record.kind, variable(record), record.expression)
            });
            let is_needed = is_known || (record.kind == RecordKind::Value && located.contains(&variable(record)));
            if is_overridden || !is_needed {
                continue;
            }
            let start = self.out.debug.values.len();
            for &value in body.debug.values(id) {
                let value = match is_known {
                    true => self.value(value),
                    false => {
                        (*poison.get_or_insert_with(|| self.out.constants.push(Type::I1, Constant::Poison))).into()
                    }
                };
                self.out.debug.values.push(value);
            }
            let (before, values) = (Inst(self.insts[inst.0 as usize]), Span::since(&self.out.debug.values, start));
            self.out.debug.records.push(DebugRecord { before, values, ..*record });
        }
    }

    /// Whether a constant names no global. A debug record must neither keep one alive nor outlive it.
    fn is_plain(&self, constant: Value) -> bool {
        self.body.constant(constant).is_some_and(|constant| {
            constant.global().is_none() && constant.operands().iter().all(|&operand| self.is_plain(operand.into()))
        })
    }

    fn names(&mut self, order: &[Block]) {
        let (body, function) = (self.body, &self.body.function);
        if function.text.is_empty() {
            return;
        }
        for inst in body.args().chain(order.iter().flat_map(|&block| body.insts(block))) {
            if !function.inst_name(inst).is_empty() && body[inst].ty != Type::VOID {
                self.out.set_inst_name(Inst(self.insts[inst.0 as usize]), function.inst_name(inst));
            }
        }
        for (new, &block) in (0..).zip(order).filter(|(_, block)| !function.block_name(**block).is_empty()) {
            self.out.set_block_name(Block(new), function.block_name(block));
        }
    }
}
