//! Puts a copy of a callee in place of a call, simplifying as it goes. Blocks that folded branches no longer reach are
//! not copied.
//!
//! The callee's entry goes on in the block of the call. What followed the call moves to a continuation block, to which
//! each `ret` jumps. A call of a callee with one block needs none.

use limpid_ir::metadata::{DebugLoc, DebugRecord, NodeKind, kinds};
use limpid_ir::{
    AttrKind, Block, Constants, Function, Inst, InstData, InstFlags, Intrinsic, Md, Opcode, Scope, TailKind, Type,
    Value, ValueKind,
};
use smallvec::SmallVec;

use super::Callee;
use super::locations::Locations;
use crate::analysis::{Effects, known_alignment};
use crate::body::{At, Body, DebugInfo, Loc, Novelty, Stored};
use crate::simplify::simplify;
use crate::transform::cfg;

/// The one block to which a callee's `br` or `switch` leads, if `condition`, a value of the caller's, decides that.
pub(super) fn taken_edge(
    body: &Body<'_>,
    constants: Constants<'_>,
    callee: &Function,
    terminator: Inst,
    condition: Value,
) -> Option<Block> {
    let (condition, operands) = (body.as_int(condition)?, callee.operands(terminator));
    match callee[terminator].opcode {
        Opcode::Br => Some(operands[2 - condition as usize].to_block()),
        Opcode::Switch => {
            let case = callee.cases(terminator).find(|case| constants.as_int(case.0) == Some(condition));
            Some(case.map_or(operands[1].to_block(), |case| case.1))
        }
        _ => None,
    }
}

/// Returns each call that may be inlined in its turn, in the callee and in the caller.
pub(super) fn inline(
    body: &mut Body<'_>,
    mut call: Inst,
    stored: &Stored,
    callee: &Callee,
    maps: &mut Maps,
) -> SmallVec<[(Inst, Inst); 8]> {
    if body[call].opcode == Opcode::Invoke && !body.effects(call).contains(Effects::MAY_UNWIND) {
        call = cfg::change_to_call(body, call);
    }
    let mut splicer = Splicer::new(body, call, stored, callee.has_cycles, maps);
    splicer.bind_arguments();
    let saved = callee
        .has_dynamic_allocas
        .then(|| splicer.body.before(call).intrinsic_call(Intrinsic::StackSave, &[Type::PTR], Type::PTR, &[]));
    let continuation = splicer.make_room();
    splicer.copy_blocks(continuation);
    splicer.fill_phis();
    let result = splicer.result(continuation);
    let Splicer { body, call, allocas, calls, pad, first_inst, .. } = splicer;
    // The call still stands where the callee ends.
    if let Some(saved) = saved {
        body.before(call).intrinsic_call(Intrinsic::StackRestore, &[Type::PTR], Type::VOID, &[saved.into()]);
    }
    for alloca in allocas {
        if !body.users(alloca).any(|user| body.intrinsic(user) == Some(Intrinsic::LifetimeStart)) {
            body.before(first_inst).lifetime(Intrinsic::LifetimeStart, alloca);
            body.before(call).lifetime(Intrinsic::LifetimeEnd, alloca);
        }
    }
    body.erase(first_inst);
    if body.is_used(call) || body.debug.has_users(call) {
        let result = result.filter(|&result| result != call.into()).unwrap_or_else(|| body.poison(body[call].ty));
        body.replace_all_uses(call, result);
    }
    body.erase(call);
    if let Some(pad) = pad {
        pad.finish(body);
    }
    calls
}

/// The landing pad of an `invoke` that is being inlined.
struct Pad {
    block: Block,
    landingpad: Inst,
    /// The block's phis, each with the value that it had for the `invoke`.
    phis: SmallVec<[(Inst, Value); 4]>,
    /// Each block that ended in `resume`, and now lacks a terminator, with the exception.
    resumes: SmallVec<[(Block, Value, Loc); 2]>,
}

impl Pad {
    fn add_predecessor(&self, body: &mut Body<'_>, from: Block) {
        self.phis.iter().for_each(|&(phi, value)| body.add_incoming(phi, value, from));
    }

    /// Splits the pad's block after its `landingpad`, and leads the resumed exceptions into the second half.
    fn finish(self, body: &mut Body<'_>) {
        if self.resumes.is_empty() {
            return;
        }
        let rest = cfg::split_before(body, body.next(self.landingpad).expect("a terminator follows a landing pad"));
        self.resumes.iter().for_each(|&(from, _, loc)| _ = body.append_to(from, loc).jump(rest));
        let merged = self.phis.iter().map(|&(phi, value)| (phi, Some(value))).chain([(self.landingpad, None)]);
        let mut phis: SmallVec<[(Inst, Inst); 4]> = SmallVec::new();
        for (old, value) in merged {
            let new = body.insert_phi(rest, body[old].ty);
            self.resumes
                .iter()
                .for_each(|&(from, exception, _)| body.add_incoming(new, value.unwrap_or(exception), from));
            phis.push((old, new));
        }
        for (old, new) in phis {
            body.replace_all_uses(old, new.into());
            body.add_incoming(new, old.into(), self.block);
        }
    }
}

/// The memory of a [`Splicer`]'s tables, which is kept from one call to the next.
#[derive(Default)]
pub(super) struct Maps {
    values: Vec<Value>,
    imported: Vec<Option<Value>>,
    is_copied: Vec<bool>,
    starts: Vec<Option<Block>>,
    ends: Vec<Option<Block>>,
}

fn refill<T: Clone>(table: &mut Vec<T>, value: T, len: usize) -> &mut [T] {
    table.clear();
    table.resize(len, value);
    table
}

struct Splicer<'a, 'p> {
    body: &'a mut Body<'p>,
    callee: &'a Function,
    constants: Constants<'a>,
    call: Inst,
    /// A stand-in before all that is copied. It holds the debug records that stood before the call.
    first_inst: Inst,
    keeps_tail_calls: bool,
    /// Without cycles, a block that has been passed over is never reached.
    has_cycles: bool,
    /// By the callee's instruction, and by its own constant.
    values: &'a mut [Value],
    imported: &'a mut [Option<Value>],
    /// By the callee's instruction: whether its value is a plain copy of it, and what the callee knew.
    is_copied: &'a mut [bool],
    novelty: &'a [Novelty],
    /// By the callee's block: where its copy starts, once an edge leads there, and where it ends, once it is made.
    starts: &'a mut [Option<Block>],
    ends: &'a mut [Option<Block>],
    /// Phis that wait for their operands, in the callee and in the caller.
    phis: SmallVec<[(Inst, Inst); 8]>,
    /// A value and a block for each `ret`.
    returns: SmallVec<[(Option<Value>, Block); 4]>,
    allocas: SmallVec<[Inst; 4]>,
    calls: SmallVec<[(Inst, Inst); 8]>,
    pad: Option<Pad>,
    /// `None` if the call has no location, in which case the copy has no debug info.
    locations: Option<Locations<'p>>,
    last_location: Option<(DebugLoc, Loc)>,
    /// The first of the callee's debug records that has not been passed.
    next_record: usize,
}

impl<'a, 'p: 'a> Splicer<'a, 'p> {
    fn new(body: &'a mut Body<'p>, call: Inst, stored: &'a Stored, has_cycles: bool, maps: &'a mut Maps) -> Self {
        let callee = &stored.function;
        let first_inst = body.insert(At::Before(call), InstData::new(Opcode::Fence, Type::VOID), &[], body.loc(call));
        body.debug.move_records(call, first_inst);
        let module = body.module;
        Splicer {
            constants: Scope::new(module, callee).constants(),
            keeps_tail_calls: body[call].opcode == Opcode::Call && body[call].tail_kind() == TailKind::Tail,
            values: refill(&mut maps.values, DebugInfo::GONE, callee.insts.len()),
            imported: refill(&mut maps.imported, None, callee.constants.len()),
            is_copied: refill(&mut maps.is_copied, false, callee.insts.len()),
            novelty: &stored.novelty,
            starts: refill(&mut maps.starts, None, callee.block_count()),
            ends: refill(&mut maps.ends, None, callee.block_count()),
            phis: SmallVec::new(),
            returns: SmallVec::new(),
            allocas: SmallVec::new(),
            calls: SmallVec::new(),
            pad: None,
            locations: body.debug.location(body.loc(call)).map(|location| Locations::new(&module.metadata, location)),
            last_location: None,
            next_record: 0,
            body,
            callee,
            call,
            first_inst,
            has_cycles,
        }
    }

    /// Each parameter becomes its argument, or for `byval` a copy of what that points to.
    fn bind_arguments(&mut self) {
        for index in 0..self.callee.arg_count as usize {
            let site = self.body.call(self.call);
            let mut arg = site.args()[index];
            if let Some(ty) = site.param_with(index, AttrKind::ByVal).and_then(|set| set.ty(AttrKind::ByVal)) {
                let types = self.body.types();
                let stated =
                    [site.site_attrs(), site.callee_attrs()].map(|list| list.param(index).align().unwrap_or_default());
                let align = types.align(ty).max(stated[0]).max(stated[1]);
                let (copy, size) = (self.body.add_alloca(ty, align), self.body.int(Type::I64, types.alloc_size(ty)));
                let from = (arg, known_alignment(self.body, arg));
                self.body.before(self.call).transfer(Intrinsic::Memcpy, (copy.into(), align), from, size);
                self.allocas.push(copy);
                self.keeps_tail_calls = false;
                arg = copy.into();
            }
            self.values[index] = arg;
        }
    }

    /// Moves the call and what follows it to the continuation, if one is needed. An `invoke` becomes a call there.
    fn make_room(&mut self) -> Option<Block> {
        let (body, call) = (&mut *self.body, self.call);
        let head = body.block_of(call);
        self.starts[0] = Some(head);
        let is_invoke = body[call].opcode == Opcode::Invoke;
        if !is_invoke
            && self.callee.block_count() == 1
            && self.callee[self.callee.terminator(Block::ENTRY)].opcode == Opcode::Ret
        {
            return None;
        }
        if is_invoke {
            let block = body.successors(head).next_back().expect("an invoke has a pad");
            let phis = body.phis(block).map(|phi| (phi, body.incoming_value(phi, head))).collect();
            self.pad = Some(Pad { block, landingpad: body.first_non_phi(block), phis, resumes: SmallVec::new() });
            self.call = cfg::change_to_call(body, call);
        }
        let continuation = body.add_block();
        body.move_tail(self.call, continuation);
        Some(continuation)
    }

    #[inline]
    fn value(&mut self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => self.values[inst.0 as usize],
            ValueKind::Const(constant) if constant.is_local() => {
                *self.imported[constant.position()].get_or_insert_with(|| self.body.import(self.constants, constant))
            }
            ValueKind::Const(constant) => self.body.import(self.constants, constant),
            ValueKind::Block(block) => {
                (*self.starts[block.0 as usize].get_or_insert_with(|| self.body.add_block())).into()
            }
            _ => value,
        }
    }

    fn copy_blocks(&mut self, continuation: Option<Block>) {
        // In an irreducible cycle, a block may first be reached from a later one.
        let mut is_done = false;
        while !std::mem::replace(&mut is_done, true) {
            for block in self.callee.blocks() {
                if let (Some(start), None) = (self.starts[block.0 as usize], self.ends[block.0 as usize]) {
                    self.copy_block(block, start, continuation);
                    let is_waiting = |to: Block| {
                        to < block && self.starts[to.0 as usize].is_some() && self.ends[to.0 as usize].is_none()
                    };
                    is_done &= !self.callee.successors(block).any(is_waiting);
                }
            }
        }
    }

    fn copy_block(&mut self, block: Block, start: Block, continuation: Option<Block>) {
        let callee = self.callee;
        let mut at = if continuation.is_some() { At::End(start) } else { At::Before(self.call) };
        self.next_record =
            callee.debug.records.partition_point(|record| record.before.0 < callee.block_range(block).start);
        for inst in callee.block_insts(block) {
            let (data, loc) = (callee[inst], self.loc(inst));
            let copy = match data.opcode {
                Opcode::PHI => {
                    self.copy_phi(inst, block, at, loc);
                    None
                }
                _ if data.opcode.is_terminator() => self.copy_terminator(inst, at, loc, continuation),
                _ => self.copy_instruction(inst, &mut at, loc),
            };
            if let Some(copy) = copy {
                self.copy_records(inst, copy);
            }
        }
        self.ends[block.0 as usize] = Some(if let At::End(end) = at { end } else { start });
    }

    fn has_edge(&self, from: Block, to: Block) -> Option<Block> {
        let (from, to) = (self.ends[from.0 as usize]?, self.starts[to.0 as usize]?);
        let predecessors = self.body.predecessors(to);
        let is_there = if predecessors.len() <= 8 {
            predecessors.contains(&from)
        } else {
            self.body.successors(from).any(|it| it == to)
        };
        is_there.then_some(from)
    }

    fn copy_phi(&mut self, phi: Inst, block: Block, at: At, loc: Loc) {
        let callee = self.callee;
        let mut taken =
            callee.incoming(phi).filter(|&(_, from)| self.has_edge(from, block).is_some()).map(|entry| entry.0);
        let is_complete = callee
            .incoming(phi)
            .all(|(_, from)| from < block && (self.ends[from.0 as usize].is_some() || !self.has_cycles));
        let only = taken.next().filter(|&first| is_complete && taken.all(|value| value == first));
        self.values[phi.0 as usize] = only.map(|value| self.value(value)).unwrap_or_else(|| {
            let copy = self.body.insert(at, callee[phi], &[], loc);
            self.phis.push((phi, copy));
            copy.into()
        });
    }

    fn fill_phis(&mut self) {
        let mut operands: SmallVec<[Value; 16]> = SmallVec::new();
        for (phi, copy) in std::mem::take(&mut self.phis) {
            let block = self.callee.block_of(phi);
            operands.clear();
            for (value, from) in self.callee.incoming(phi) {
                // The entries of several edges from one block lie together.
                if let Some(from) = self.has_edge(from, block).filter(|&from| operands.last() != Some(&from.into())) {
                    operands.extend([self.value(value), from.into()]);
                }
            }
            self.body.set_operands(copy, &operands);
        }
    }

    #[inline(always)]
    fn operands(&mut self, inst: Inst) -> SmallVec<[Value; 8]> {
        let mut operands = SmallVec::new();
        self.callee.operands(inst).iter().for_each(|&operand| operands.push(self.value(operand)));
        operands
    }

    fn insert(&mut self, inst: Inst, at: At, data: InstData, operands: &[Value], loc: Loc) -> Inst {
        let copy = self.body.insert(at, data, operands, loc);
        self.values[inst.0 as usize] = copy.into();
        let is_copy = |original: &Value| original.as_inst().is_none_or(|original| self.is_copied[original.0 as usize]);
        if self.callee.operands(inst).iter().all(is_copy) {
            self.body.set_novelty(copy, self.novelty.get(inst.0 as usize).copied().unwrap_or(Novelty::Nearby));
        }
        self.is_copied[inst.0 as usize] = true;
        let attachments = self.callee.attachments_of(inst);
        if !attachments.is_empty() {
            // Alias scopes speak of a single call of their function.
            let kept = attachments.iter().filter(|it| !matches!(it.kind, kinds::ALIAS_SCOPE | kinds::NOALIAS));
            let module = self.body.module;
            let node = |it: &limpid_ir::Attachment| {
                if it.kind == kinds::LOOP { without_locations(module, it.node) } else { Some(it.node) }
            };
            self.body.set_attachments(copy, kept.filter_map(|it| Some((it.kind, node(it)?))));
        }
        if data.opcode.is_call()
            && self.body.intrinsic(copy).is_none()
            && self.body.call(copy).decl.is_some_and(|it| it.has_body)
        {
            self.calls.push((inst, copy));
        }
        copy
    }

    fn copy_instruction(&mut self, inst: Inst, at: &mut At, loc: Loc) -> Option<Inst> {
        let (mut data, mut operands) = (self.callee[inst], self.operands(inst));
        let is_copy = |original: &Value| original.as_inst().is_none_or(|original| self.is_copied[original.0 as usize]);
        let has_new_operands = !self.callee.operands(inst).iter().all(is_copy);
        if has_new_operands && let Some(value) = simplify(self.body, &data, &operands) {
            self.values[inst.0 as usize] = value;
            return None;
        }
        match (data.opcode, &self.pad) {
            (Opcode::Alloca, _)
                if inst.0 < self.callee.block_ends[0] && self.callee.operands(inst)[0].as_const().is_some() =>
            {
                let copy = self.insert(inst, At::Before(self.body.first(Block::ENTRY)), data, &operands, Loc::NONE);
                self.allocas.push(copy);
                return None;
            }
            // What the callee does not catch is resumed, and must stop here if the caller's pad wants it.
            (Opcode::LandingPad, Some(pad)) => {
                let clauses = self.body.operands(pad.landingpad);
                operands.extend(
                    clauses.iter().copied().filter(|it| !operands.contains(it)).collect::<SmallVec<[Value; 4]>>(),
                );
                data.flags |= self.body[pad.landingpad].flags & InstFlags::CLEANUP;
            }
            // What were the callee's arguments may be the caller's `alloca`s.
            (Opcode::Call, _) if data.tail_kind() == TailKind::Tail && !self.keeps_tail_calls => {
                data.detail = TailKind::None as u8
            }
            _ => {}
        }
        let copy = self.insert(inst, *at, data, &operands, loc);
        let may_unwind = self.body.effects(copy).contains(Effects::MAY_UNWIND) && self.body.intrinsic(copy).is_none();
        let Some(pad) = self.pad.take_if(|_| data.opcode == Opcode::Call && may_unwind) else { return Some(copy) };
        let (from, normal) = (self.body.block_of(copy), self.body.add_block());
        self.calls.retain(|call| call.1 != copy);
        self.body.erase(copy);
        data.opcode = Opcode::Invoke;
        operands.extend([normal.into(), pad.block.into()]);
        let invoke = self.insert(inst, *at, data.with_detail(0), &operands, loc);
        self.body.attach(invoke, kinds::PROF, None);
        pad.add_predecessor(self.body, from);
        self.pad = Some(pad);
        *at = At::End(normal);
        Some(invoke)
    }

    /// Returns the instruction before which the terminator's debug records belong.
    fn copy_terminator(&mut self, inst: Inst, at: At, loc: Loc, continuation: Option<Block>) -> Option<Inst> {
        let (callee, data) = (self.callee, self.callee[inst]);
        let first =
            callee.operands(inst).first().filter(|first| first.as_block().is_none()).map(|&first| self.value(first));
        let At::End(block) = at else {
            self.returns.push((first, self.body.block_of(self.call)));
            return Some(self.call);
        };
        if let (Opcode::Resume, Some(pad), Some(exception)) = (data.opcode, &mut self.pad, first) {
            pad.resumes.push((block, exception, loc));
            return None;
        }
        let target = match data.opcode {
            Opcode::Ret => {
                self.returns.push((first, block));
                continuation
            }
            _ => first
                .and_then(|condition| taken_edge(self.body, self.constants, callee, inst, condition))
                .map(|target| self.value(target.into()).to_block()),
        };
        Some(match target {
            Some(target) => self.body.append_to(block, loc).jump(target),
            None => {
                let operands = self.operands(inst);
                self.insert(inst, at, data, &operands, loc)
            }
        })
    }

    /// The value of the call, if it has one and returns.
    fn result(&mut self, continuation: Option<Block>) -> Option<Value> {
        let first = self.returns.first()?.0?;
        if self.returns.iter().all(|each| each.0 == Some(first)) {
            return Some(first);
        }
        let phi = self.body.insert_phi(continuation?, self.body[self.call].ty);
        let operands: SmallVec<[Value; 8]> =
            self.returns.iter().flat_map(|&(value, from)| [value.unwrap_or(first), from.into()]).collect();
        self.body.set_operands(phi, &operands);
        Some(phi.into())
    }

    fn loc(&mut self, inst: Inst) -> Loc {
        let Some(locations) = &mut self.locations else { return Loc::NONE };
        let Some(own) = self.callee.debug.location(inst) else {
            // A callee without debug info counts as part of the call's line.
            return if self.callee.subprogram().is_some() && !self.callee[inst].opcode.is_call() {
                Loc::NONE
            } else {
                self.body.loc(self.call)
            };
        };
        if self.last_location.is_none_or(|last| last.0 != own) {
            self.last_location = Some((own, self.body.debug.add_location(locations.inlined(own))));
        }
        self.last_location.map_or(Loc::NONE, |last| last.1)
    }

    /// Copies the records up to those before `inst`.
    fn copy_records(&mut self, inst: Inst, before: Inst) {
        let debug = &self.callee.debug;
        if self.body[before].opcode == Opcode::LandingPad {
            return;
        }
        while let Some(record) = debug.records.get(self.next_record).filter(|record| record.before <= inst) {
            self.next_record += 1;
            let Some(location) = self.locations.as_mut().map(|locations| locations.inlined(record.location)) else {
                continue;
            };
            let values: SmallVec<[Value; 2]> = debug.values_of(record).iter().map(|&value| self.value(value)).collect();
            self.body.debug.add_record(before, DebugRecord { location, ..*record }, &values);
        }
    }
}

/// A loop's properties without its source range, which would name the callee as the function that it is in.
fn without_locations(module: &limpid_ir::Module, id: Md) -> Option<Md> {
    let node = module.metadata.node(id);
    if node.elements().all(|element| element.kind() != NodeKind::Location) {
        return Some(id);
    }
    let properties = node.elements().skip(1).filter(|element| element.kind() != NodeKind::Location);
    let properties: SmallVec<[Md; 4]> = properties.map(|element| element.id()).collect();
    (!properties.is_empty()).then(|| module.metadata.add_self_referring(&properties))
}
