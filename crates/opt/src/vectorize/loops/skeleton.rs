//! The blocks around the vector loop.
//!
//! ```text
//! preheader ─▶ checks ─▶ entry ─▶ vector loop ─▶ middle ─▶ exit
//!     │ too few   │ overlap                        │ some are left
//!     └───────────┴──────────▶ resume ◀────────────┘
//!                                 └─▶ scalar loop ─▶ exit
//! ```
//!
//! A loop that does many iterations at once is followed by a narrower one, and each of the two may be skipped.

use limpid_ir::metadata::{RecordKind, kinds};
use limpid_ir::{Block, Inst, InstFlags, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Candidate;
use super::dependences::Check;
use super::emit::{self, Blocks, Progress};
use super::factor::Factor;
use super::phis::Kind;
use crate::analysis::Shape;
use crate::analysis::evolution::{Evolution, Linear};
use crate::body::{At, Body, Builder, DebugInfo, Loc};
use crate::loops::{copy, expand, properties};
use crate::pipeline::Context;
use crate::transform::weights;

pub(super) fn build(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    evolution: &mut Evolution<'_>,
    candidate: &Candidate,
    factor: Factor,
    epilogue: Option<Factor>,
) {
    let shape = evolution.shape;
    copy::close(body, cx, shape);
    let loc = body.loc(body.terminator(shape.latch));
    let [checks, entry, resume] = [(); 3].map(|()| body.add_block());

    // With 2⁶⁴ iterations `trips` is 0, and the scalar loop runs them all.
    let is_whole = candidate.held_back == 0;
    let mut trips = expand::integer(body, evolution, &(candidate.count.clone() + i128::from(is_whole)), Type::I64);
    let mut builder = body.before_terminator(shape.preheader);
    if shape.exits.len() > 1 {
        trips = builder.freeze(trips);
    }
    let (step, spare) = (i64::from(epilogue.unwrap_or(factor).step()), candidate.held_back.saturating_sub(1) as i64);
    let least = builder.body.signed_int(Type::I64, step + spare);
    let is_short = builder.icmp(IntPredicate::Ult, trips, least);
    let mut builder = body.append_to(checks, loc);
    let available = builder.with_int(Opcode::Add, trips, -spare);
    let done = builder.with_int(Opcode::And, available, -step);

    let mut conflict = body.bool(false);
    for check in &candidate.dependences.checks {
        let own = Checker { body, evolution, candidate, block: checks, done, loc }.fails(check, factor.width);
        conflict = body.append_to(checks, loc).binary(Opcode::Or, conflict, own);
    }
    // The address of a load that no iteration does may be poison.
    if candidate.memory.accesses.iter().any(|access| access.is_speculated) {
        conflict = body.append_to(checks, loc).freeze(conflict);
    }

    let carried = candidate.phis.all.iter().map(|phi| (!matches!(phi.kind, Kind::Induction(_))).then_some(phi.start));
    let progress = Progress { done: body.zero(Type::I64), carried: carried.collect() };
    let mut chain = Chain { candidate, block: entry, progress, loc };
    match epilogue {
        Some(epilogue) => {
            let most = body.append_to(entry, loc).with_int(Opcode::And, available, -i64::from(factor.step()));
            chain.add_optional_loop(body, evolution, factor, most);
            chain.add_optional_loop(body, evolution, epilogue, done);
        }
        None => chain.add_loop(body, evolution, factor, done),
    }
    mark_vectorized(body, shape.latch);
    let (middle, carried) = (chain.block, chain.progress.carried);

    for (phi, &carried) in candidate.phis.all.iter().zip(&carried) {
        let reached = match &phi.kind {
            Kind::Induction(step) => {
                let ty = if body[phi.inst].ty == Type::PTR { Type::I64 } else { body[phi.inst].ty };
                let step = integer(body, evolution, middle, step, ty);
                advance(&mut body.append_to(middle, loc), phi.start, step, done)
            }
            _ => carried.expect("the vector loop computes it"),
        };
        let merged = body.insert_phi(resume, body[phi.inst].ty);
        for (value, from) in [(phi.start, shape.preheader), (phi.start, checks), (reached, middle)] {
            body.add_incoming(merged, value, from);
        }
        body.add_incoming(phi.inst, merged.into(), resume);
    }
    body.append_to(resume, loc).jump(shape.header);
    let branch = body.append_to(checks, loc).branch(conflict, resume, entry);
    weights::set(body, branch, &[1, 127]);

    if is_whole {
        let exit = shape.exits[0].to;
        body.for_each_phi(exit, |body, phi| {
            let value = body.incoming_value(phi, shape.latch);
            let mut known = candidate.phis.all.iter().zip(&carried).filter(|it| it.0.next == value);
            let last = match known.find_map(|it| *it.1) {
                Some(last) => last,
                None if shape.is_invariant(body, value) => value,
                None => {
                    in_block(body, shape, middle, |body| expand::value_at(body, evolution, value, &candidate.count))
                        .expect("the last iteration is otherwise held back")
                }
            };
            body.add_incoming(phi, last, middle);
        });
        let is_done = body.append_to(middle, loc).icmp(IntPredicate::Eq, done, trips);
        body.append_to(middle, loc).branch(is_done, exit, resume);
    } else {
        body.append_to(middle, loc).jump(resume);
    }
    body.set_branch(shape.preheader, is_short, resume, checks);
}

/// Moves to the end of `block` what `expand` adds to the preheader.
pub(super) fn in_block<'p, T>(
    body: &mut Body<'p>,
    shape: &Shape,
    block: Block,
    expand: impl FnOnce(&mut Body<'p>) -> T,
) -> T {
    let first_new = body.inst_limit();
    let result = expand(body);
    for inst in (first_new..body.inst_limit()).map(|index| Inst(index as u32)) {
        debug_assert_eq!(body.block_of(inst), shape.preheader);
        body.move_to(inst, At::End(block));
    }
    result
}

/// Computes an integer at the end of `block`.
pub(super) fn integer(
    body: &mut Body<'_>,
    evolution: &mut Evolution<'_>,
    block: Block,
    sum: &Linear,
    ty: Type,
) -> Value {
    in_block(body, evolution.shape, block, |body| expand::integer(body, evolution, sum, ty))
}

/// An induction after `done` iterations.
pub(super) fn advance(builder: &mut Builder<'_, '_>, start: Value, step: Value, done: Value) -> Value {
    let done = builder.resize(done, builder.body.ty(step), false);
    let distance = builder.binary(Opcode::Mul, done, step);
    match builder.body.ty(start) {
        Type::PTR => builder.gep(start, distance, 1, InstFlags::empty()),
        _ => builder.binary(Opcode::Add, distance, start),
    }
}

fn mark_vectorized(body: &mut Body<'_>, latch: Block) {
    properties::add(body, latch, &["isvectorized", "unroll.runtime.disable"], &["vectorize.", "interleave."]);
}

/// Vector loops, one after the other.
struct Chain<'c> {
    candidate: &'c Candidate,
    /// Follows them, and lacks its terminator.
    block: Block,
    progress: Progress,
    loc: Loc,
}

impl Chain<'_> {
    fn add_loop(&mut self, body: &mut Body<'_>, evolution: &mut Evolution<'_>, factor: Factor, done: Value) {
        let (shape, blocks) =
            (evolution.shape, Blocks { entry: self.block, vector: body.add_block(), middle: body.add_block() });
        self.progress = emit::vector_loop(body, evolution, self.candidate, factor, blocks, &self.progress, done);
        self.block = blocks.middle;
        forget_variables(body, shape, body.insertion_point(blocks.vector));
        body.attach(
            body.terminator(blocks.vector),
            kinds::LOOP,
            body.attachment(body.terminator(shape.latch), kinds::LOOP),
        );
        mark_vectorized(body, blocks.vector);
    }

    /// A loop that may have nothing to do.
    fn add_optional_loop(&mut self, body: &mut Body<'_>, evolution: &mut Evolution<'_>, factor: Factor, done: Value) {
        let (guard, before, join) = (self.block, self.progress.clone(), body.add_block());
        self.block = body.add_block();
        let is_idle = body.append_to(guard, self.loc).icmp(IntPredicate::Eq, done, before.done);
        body.append_to(guard, self.loc).branch(is_idle, join, self.block);
        self.add_loop(body, evolution, factor, done);
        body.append_to(self.block, self.loc).jump(join);
        for (after, &before) in self.progress.carried.iter_mut().flatten().zip(before.carried.iter().flatten()) {
            let phi = body.insert_phi(join, body.ty(before));
            body.add_incoming(phi, before, guard);
            body.add_incoming(phi, std::mem::replace(after, phi.into()), self.block);
        }
        self.block = join;
    }
}

/// Says before `first` that the variables which the loop assigns are optimized out.
fn forget_variables(body: &mut Body<'_>, shape: &Shape, first: Inst) {
    if !body.debug.has_records() {
        return;
    }
    let records: Vec<_> = shape.insts(body).flat_map(|inst| body.debug.records_before(inst)).collect();
    for id in records {
        let record = *body.debug.record(id);
        if record.kind == RecordKind::Value {
            let values = vec![DebugInfo::GONE; body.debug.values(id).len()];
            body.debug.add_record(first, record, &values);
        }
    }
}

struct Checker<'a, 'p, 's> {
    body: &'a mut Body<'p>,
    evolution: &'a mut Evolution<'s>,
    candidate: &'a Candidate,
    block: Block,
    /// How many iterations the vector loop does.
    done: Value,
    loc: Loc,
}

impl Checker<'_, '_, '_> {
    fn integer(&mut self, sum: &Linear) -> Value {
        integer(self.body, self.evolution, self.block, sum, Type::I64)
    }

    fn fails(&mut self, check: &Check, width: u32) -> Value {
        if let Some((low, high)) = check.unsafe_distances(width) {
            let [first, second] = check.streams.map(|stream| &self.candidate.memory.streams[stream].start);
            let excess = self.integer(&((second - first) + -i128::from(low + 1)));
            let room = self.body.signed_int(Type::I64, high - low - 1);
            return self.body.append_to(self.block, self.loc).icmp(IntPredicate::Ult, excess, room);
        }
        let [first, second] = check.streams.map(|stream| self.extent(stream));
        let mut builder = self.body.append_to(self.block, self.loc);
        let starts_before = builder.icmp(IntPredicate::Ult, first.0, second.1);
        let ends_after = builder.icmp(IntPredicate::Ult, second.0, first.1);
        builder.binary(Opcode::And, starts_before, ends_after)
    }

    /// The first address that a stream's accesses touch in the vector loop, and the one after the last.
    fn extent(&mut self, index: usize) -> (Value, Value) {
        let memory = &self.candidate.memory;
        let stream = &memory.streams[index];
        let own = memory.accesses.iter().filter(|access| access.stream == Some(index));
        let (low, high) = own.fold((0, 0), |(low, high), it| (it.offset.min(low), (it.offset + it.size).max(high)));
        let (first, step) = (self.integer(&stream.start), self.integer(&stream.step));
        let mut builder = self.body.append_to(self.block, self.loc);
        let last_iteration = builder.with_int(Opcode::Add, self.done, -1);
        let distance = builder.binary(Opcode::Mul, last_iteration, step);
        let last = builder.binary(Opcode::Add, first, distance);
        let [least, greatest] = match stream.constant_step() {
            Some(0..) => [first, last],
            Some(_) => [last, first],
            None => [Intrinsic::UMin, Intrinsic::UMax]
                .map(|it| builder.intrinsic(it, &[Type::I64], Type::I64, &[first, last])),
        };
        (builder.with_int(Opcode::Add, least, low), builder.with_int(Opcode::Add, greatest, high))
    }
}
