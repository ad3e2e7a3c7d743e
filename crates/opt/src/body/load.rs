//! Turns a dense function into a [`Body`]. Instructions and blocks keep their numbers.

use limpid_ir::metadata::{NodeKind, kinds};
use limpid_ir::{
    Attachment, Block, Const, Constant, Constants, Function, GepStep, GepWalk, Inst, InstFlags, Intrinsic, Opcode,
    Scope, Span, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use super::uses::NONE;
use super::{BUNDLES, Body, END_OF_RUN, Loc, Node, Novelty, Properties, Stored};
use crate::ipo::Rank;

/// Whether the optimizer can hold this function. One that it cannot is passed on as it is.
pub fn can_load(function: &Function) -> bool {
    let is_funclet = |opcode| matches!(opcode, Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad);
    let names_value = |constant| matches!(function.constants.get(constant), Constant::LocalMetadata(_));
    !function.insts.iter().any(|data| is_funclet(data.opcode)) && !function.constants.handles().any(names_value)
}

pub fn load(body: &mut Body<'_>, stored: &Stored, rank: Rank) {
    let source = &stored.function;
    reset(body, stored, rank);
    let mut importer =
        Importer { from: Scope::new(body.module, source).constants(), known: smallvec![None; source.constants.len()] };
    load_instructions(body, source, &mut importer);
    load_attachments(body, source);
    for record in &source.debug.records {
        let values: SmallVec<[Value; 2]> =
            source.debug.values_of(record).iter().map(|&value| importer.value(body, value)).collect();
        body.debug.add_record(record.before, *record, &values);
    }
    for bundles in source.bundles.chunk_by(|left, right| left.inst == right.inst) {
        append_bundles(body, source, bundles, &mut importer);
    }
    for block in source.blocks() {
        body.add_edges(block);
    }
    for inst in source.body() {
        body.properties.add(source[inst].opcode);
        body.refresh_effects(inst);
    }
    for block in source.blocks() {
        drop_repeated_entries(body, block);
    }
    if !stored.is_canonical {
        canonicalize(body, source);
    }
}

fn reset(body: &mut Body<'_>, stored: &Stored, rank: Rank) {
    let source = &stored.function;
    body.rank = rank;
    body.calls_returns_twice = false;
    body.attr_list = stored.attrs;
    body.personality = stored.personality;
    body.function.reset(source.id, &[]);
    body.function.arg_count = source.arg_count;
    body.function.insts.extend_from_slice(&source.insts);
    body.function.own_attachments.extend_from_slice(&source.own_attachments);
    body.function.text.extend_from_slice(&source.text);
    body.function.inst_names.extend_from_slice(&source.inst_names);
    body.function.block_names.extend_from_slice(&source.block_names);
    body.nodes.clear();
    body.nodes.resize(source.arg_count as usize, Node::new(Loc::NONE));
    body.novelty.clone_from(&stored.novelty);
    body.novelty.resize(source.insts.len(), Novelty::Nearby);
    body.blocks.clear();
    body.properties = Properties::default();
    body.uses.reset(source.insts.len());
    body.interner.clear();
    body.debug.clear();
    body.attachments.clear();
    body.attachments.push(END_OF_RUN);
    body.bundles.clear();
    for block in source.blocks() {
        body.add_block();
        let range = source.block_range(block);
        body.blocks[block.0 as usize].first = range.start;
        body.blocks[block.0 as usize].last = range.end - 1;
    }
    body.labels.clone_from(&stored.labels);
    for &(block, _) in &stored.labels {
        body.blocks[block.0 as usize].is_address_taken = true;
    }
}

/// Imports each of a function's own constants once.
struct Importer<'a> {
    from: Constants<'a>,
    known: SmallVec<[Option<Value>; 64]>,
}

impl Importer<'_> {
    #[inline]
    fn value(&mut self, body: &mut Body<'_>, value: Value) -> Value {
        value.as_const().map_or(value, |constant| self.constant(body, constant))
    }

    fn constant(&mut self, body: &mut Body<'_>, constant: Const) -> Value {
        if !constant.is_local() {
            return body.import(self.from, constant);
        }
        *self.known[constant.position()].get_or_insert_with(|| body.import(self.from, constant))
    }
}

fn load_instructions(body: &mut Body<'_>, source: &Function, importer: &mut Importer<'_>) {
    body.nodes.reserve(source.insts.len());
    for block in source.blocks() {
        let range = source.block_range(block);
        for inst in range.clone().map(Inst) {
            let start = body.function.operand_pool.len();
            for (slot, &operand) in (start as u32..).zip(source.operands(inst)) {
                let operand = importer.value(body, operand);
                body.function.operand_pool.push(operand);
                body.uses.add_slot(inst);
                operand.as_inst().into_iter().for_each(|def| body.uses.link(slot, def));
            }
            body.function.insts[inst.0 as usize].operands = Span::since(&body.function.operand_pool, start);
            let loc = source.debug.location(inst).map_or(Loc::NONE, |location| body.debug.add_location(location));
            let previous = if inst.0 == range.start { NONE } else { inst.0 - 1 };
            let next = if inst.0 + 1 == range.end { NONE } else { inst.0 + 1 };
            body.nodes.push(Node { block: block.0, previous, next, ..Node::new(loc) });
        }
    }
}

fn load_attachments(body: &mut Body<'_>, source: &Function) {
    let metadata = &body.module.metadata;
    // A loop's id that holds only its source range is there with `-g` alone, and passes must not see a difference.
    let is_debug_info = |attachment: &Attachment| match attachment.kind {
        kinds::LOOP => metadata.node(attachment.node).elements().skip(1).all(|it| it.kind() == NodeKind::Location),
        kind => kind == kinds::ASSIGN_ID,
    };
    for run in source.attachments.chunk_by(|left, right| left.inst == right.inst) {
        let kept = run.iter().filter(|attachment| !is_debug_info(attachment));
        body.set_attachments(run[0].inst, kept.map(|attachment| (attachment.kind, attachment.node)));
    }
}

fn append_bundles(body: &mut Body<'_>, source: &Function, bundles: &[limpid_ir::Bundle], importer: &mut Importer<'_>) {
    let call = bundles[0].inst;
    let inputs = bundles.iter().flat_map(|bundle| &source.operand_pool[bundle.operands.range()]);
    let inputs: Vec<Value> = inputs.map(|&input| importer.value(body, input)).collect();
    let (head, blocks) = body.operands(call).split_at(1 + body.call_args(call).len());
    body.set_operands(call, &[head, &inputs, blocks].concat());
    body.attach(call, BUNDLES, Some(limpid_ir::Md(body.bundles.len() as u32)));
    body.bundles.push(bundles.iter().map(|bundle| (bundle.tag, bundle.operands.len)).collect());
}

fn drop_repeated_entries(body: &mut Body<'_>, block: Block) {
    body.for_each_phi(block, |body, phi| {
        if body.incoming(phi).len() != body.predecessors(block).len() {
            let mut entries: Vec<(Value, Block)> = body.incoming(phi).collect();
            entries.sort_by_key(|entry| entry.1);
            entries.dedup_by_key(|entry| entry.1);
            let operands: Vec<Value> = entries.into_iter().flat_map(|(value, from)| [value, from.into()]).collect();
            body.set_operands(phi, &operands);
        }
    });
}

/// Brings a front end's IR into the forms that passes rely on.
fn canonicalize(body: &mut Body<'_>, source: &Function) {
    let mut declares_scopes = false;
    for inst in source.body() {
        match (body[inst].opcode, body.intrinsic(inst)) {
            (Opcode::GetElementPtr, _) if body[inst].ty == Type::PTR => split_gep(body, inst),
            (Opcode::Call, Some(Intrinsic::Assume)) if body[inst].flags.contains(InstFlags::HAS_BUNDLES) => {
                body.erase(inst);
            }
            (Opcode::Call, Some(Intrinsic::NoaliasScopeDecl)) => {
                declares_scopes = true;
                body.erase(inst);
            }
            _ => {}
        }
    }
    // A declared scope holds only until it is declared again, which every pass that copies code would have to know.
    for inst in source.body().filter(|_| declares_scopes) {
        body.retain_attachments(inst, |kind, _| !matches!(kind, kinds::ALIAS_SCOPE | kinds::NOALIAS));
    }
}

/// Makes a `getelementptr` a chain with one index each. The order stays, so each link is as `inbounds` as the whole.
fn split_gep(body: &mut Body<'_>, gep: Inst) {
    let mut steps: SmallVec<[(Option<Value>, u64); 4]> = SmallVec::new();
    let mut walk = GepWalk::new(body.constants(), body[gep].source_type);
    for &index in &body.operands(gep)[1..] {
        let constant = index.as_const().and_then(|index| body.constants().as_index(index));
        let step = match (walk.step(index), constant) {
            (Some(GepStep::Field(offset)), _) => (None, offset),
            (Some(GepStep::Scaled(size)), Some(index)) => (None, size.wrapping_mul(index as u64)),
            (Some(GepStep::Scaled(size)), None) => (Some(index), size),
            (None, _) => unreachable!("the indices fit the type"),
        };
        match (steps.last_mut(), step) {
            (_, (_, 0)) => {}
            (Some((None, sum)), (None, offset)) => *sum = sum.wrapping_add(offset),
            _ => steps.push(step),
        }
    }
    let (flags, mut pointer) = (body[gep].flags, body.operand(gep, 0));
    let Some(last) = steps.pop() else {
        // In unreachable code an instruction may be its own operand.
        let same = if pointer == gep.into() { body.poison(Type::PTR) } else { pointer };
        return body.replace_and_erase(gep, same);
    };
    let lower = |body: &mut Body<'_>, step: (Option<Value>, u64)| match step {
        (Some(index), size) => (body.before(gep).resize(index, Type::I64, true), size),
        (None, offset) => (body.int(Type::I64, offset), 1),
    };
    for step in steps {
        let (index, stride) = lower(body, step);
        pointer = body.before(gep).gep(pointer, index, stride, flags);
    }
    let (index, stride) = lower(body, last);
    let source_type = body.stride_type(stride);
    body.rewrite(gep, body[gep].with_source_type(source_type), &[pointer, index]);
}
