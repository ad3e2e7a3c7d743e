//! Makes a plan's instructions: invariants before the vector loop, each part's copy of the body in it, and what the
//! scalar loop would have left behind after it.

use limpid_ir::metadata::kinds;
use limpid_ir::{Align, Block, Inst, InstFlags, IntPredicate, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Candidate;
use super::accesses::{Access, Pattern};
use super::factor::Factor;
use super::phis::{Kind, Phi};
use super::plan::{Id, Node, Recipe};
use super::skeleton::{advance, in_block, integer};
use crate::analysis::evolution::{Evolution, Linear, Recurrence};
use crate::body::{At, Body, Builder, Loc};
use crate::loops::expand;
use crate::vectorize::operation::Operation;
use crate::vectorize::reduction::Reducer;
use crate::vectorize::shuffle_mask;

#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub entry: Block,
    pub vector: Block,
    pub middle: Block,
}

/// How many iterations have run, and what each phi that is no induction holds after them.
#[derive(Clone)]
pub(super) struct Progress {
    pub done: Value,
    pub carried: Vec<Option<Value>>,
}

/// Fills the blocks, all but the middle's terminator, with a loop that goes on until `done` iterations have run.
pub(super) fn vector_loop(
    body: &mut Body<'_>,
    evolution: &mut Evolution<'_>,
    candidate: &Candidate,
    factor: Factor,
    blocks: Blocks,
    before: &Progress,
    done: Value,
) -> Progress {
    let loc = body.loc(body.terminator(evolution.shape.latch));
    let index = body.insert_phi(blocks.vector, Type::I64);
    let mut emitter = Emitter {
        body,
        evolution,
        candidate,
        blocks,
        width: factor.width,
        index: index.into(),
        part: 0,
        loc,
        values: vec![None; candidate.plan.nodes.len()],
        cycles: Vec::new(),
        cursors: vec![Vec::new(); candidate.memory.streams.len()],
        skipped: before.done,
        starts: candidate.phis.all.iter().zip(&before.carried).map(|it| it.1.unwrap_or(it.0.start)).collect(),
    };
    let mut parts: Vec<Vec<Value>> = vec![Vec::new(); candidate.phis.all.len()];
    for part in 0..factor.interleave {
        emitter.part = part;
        for (id, node) in candidate.plan.live().filter(|(_, node)| part == 0 || !node.is_invariant) {
            emitter.loc = node.loc;
            emitter.values[id] = emitter.node(id, node);
        }
        for (all, next) in parts.iter_mut().zip(&candidate.plan.carried) {
            all.extend(next.map(|next| emitter.value(next)));
        }
    }
    emitter.loc = loc;
    emitter.close_cycles(&parts);
    let carried = emitter.finish(&parts);

    let step = body.int(Type::I64, factor.step().into());
    let mut builder = body.append_to(blocks.vector, loc);
    let next = builder.flagged(Opcode::Add, InstFlags::NUW, index.into(), step);
    let is_done = builder.icmp(IntPredicate::Eq, next, done);
    builder.branch(is_done, blocks.middle, blocks.vector);
    body.append_to(blocks.entry, loc).jump(blocks.vector);
    body.add_incoming(index, before.done, blocks.entry);
    body.add_incoming(index, next, blocks.vector);
    Progress { done, carried }
}

/// A phi of the vector loop that still lacks its back edge.
struct Cycle {
    node: Id,
    part: u32,
    phi: Inst,
    /// For an induction or a recurrence, what the next part starts from.
    latest: Value,
    /// What an induction gains in each part.
    step: Option<Value>,
}

struct Emitter<'a, 'p, 's> {
    body: &'a mut Body<'p>,
    evolution: &'a mut Evolution<'s>,
    candidate: &'a Candidate,
    blocks: Blocks,
    width: u32,
    /// The scalar iteration of the first part's first lane.
    index: Value,
    /// Where `index` starts.
    skipped: Value,
    part: u32,
    loc: Loc,
    /// By node, in this part.
    values: Vec<Option<Value>>,
    cycles: Vec<Cycle>,
    /// For each stream, its address at `index`, and if the step is not constant, in the iterations that follow.
    cursors: Vec<Vec<Value>>,
    /// Each phi's start, frozen where it is used twice.
    starts: Vec<Value>,
}

impl<'p> Emitter<'_, 'p, '_> {
    fn value(&self, id: Id) -> Value {
        self.values[id].expect("operands come first")
    }

    fn at(&mut self, block: Block) -> Builder<'_, 'p> {
        self.body.append_to(block, if block == self.blocks.entry { Loc::NONE } else { self.loc })
    }

    fn in_loop(&mut self) -> Builder<'_, 'p> {
        self.at(self.blocks.vector)
    }

    fn integer(&mut self, sum: &Linear, ty: Type) -> Value {
        integer(self.body, self.evolution, self.blocks.entry, sum, ty)
    }

    fn broadcast(&mut self, scalar: Value) -> Value {
        let width = self.width;
        self.at(self.blocks.entry).broadcast(scalar, width)
    }

    fn node(&mut self, id: Id, node: &Node) -> Option<Value> {
        let (memory, width, entry) = (&self.candidate.memory, self.width, self.blocks.entry);
        let operands: SmallVec<[Value; 4]> = node.operands.iter().map(|&operand| self.value(operand)).collect();
        let leader = |group: usize| &memory.accesses[memory.groups[group].members[0].expect("a group has its first")];
        let factor = |group: usize| memory.groups[group].members.len() as u32;
        Some(match node.recipe {
            Recipe::Broadcast(value) => {
                let scalar = self.at(entry).cast(Opcode::Trunc, value, node.ty);
                self.broadcast(scalar)
            }
            Recipe::Int(constant) => {
                let ty = self.body.vector_type(node.ty, width);
                self.body.int(ty, constant)
            }
            Recipe::Induction(ref recurrence) => self.induction(id, recurrence, node.ty),
            Recipe::Accumulator(phi) => {
                let start = self.accumulator_start(phi);
                self.add_cycle(id, start, None).latest
            }
            Recipe::Previous(phi) => {
                if self.part == 0 {
                    let start = self.broadcast(self.starts[phi]);
                    self.add_cycle(id, start, None);
                }
                let before = std::mem::replace(&mut self.cycle(id).latest, operands[0]);
                self.in_loop().shuffle(before, Some(operands[0]), &shuffle_mask(width, |lane| width - 1 + lane))
            }
            Recipe::Compute(operation, _) => {
                operation.emit(&mut self.at(if node.is_invariant { entry } else { self.blocks.vector }), &operands)
            }
            Recipe::Load(access, extension) => self.load(&memory.accesses[access], operands.first(), extension),
            Recipe::Store(access) => {
                self.store(&memory.accesses[access], operands[0]);
                return None;
            }
            Recipe::LoadGroup(group) => {
                let (pointer, ty) =
                    (self.address(leader(group), 0), self.body.vector_type(node.ty, width * factor(group)));
                let align = self.align(leader(group));
                self.in_loop().load(ty, pointer, align).into()
            }
            Recipe::Member { group, element } => {
                self.in_loop().shuffle(operands[0], None, &shuffle_mask(width, |lane| lane * factor(group) + element))
            }
            Recipe::StoreGroup(group) => {
                let (pointer, align) = (self.address(leader(group), 0), self.align(leader(group)));
                let all = interleave(&mut self.in_loop(), &operands, width);
                self.in_loop().store(all, pointer, align);
                return None;
            }
        })
    }
}

/// Values that pass from one iteration to the next.
impl Emitter<'_, '_, '_> {
    fn add_cycle(&mut self, node: Id, start: Value, step: Option<Value>) -> &Cycle {
        let phi = self.body.insert_phi(self.blocks.vector, self.body.ty(start));
        self.body.add_incoming(phi, start, self.blocks.entry);
        self.cycles.push(Cycle { node, part: self.part, phi, latest: phi.into(), step });
        &self.cycles[self.cycles.len() - 1]
    }

    fn cycle(&mut self, node: Id) -> &mut Cycle {
        self.cycles.iter_mut().find(|cycle| cycle.node == node).expect("the first part made it")
    }

    fn induction(&mut self, id: Id, recurrence: &Recurrence, ty: Type) -> Value {
        if self.part > 0 {
            let &mut Cycle { latest, step, .. } = self.cycle(id);
            let next = self.in_loop().binary(Opcode::Add, latest, step.expect("an induction has a step"));
            self.cycle(id).latest = next;
            return next;
        }
        let sums = [&recurrence.start, &recurrence.step, &(&recurrence.step * self.width.into())];
        let ([start, step, stride], skipped) = (sums.map(|sum| self.integer(sum, ty)), self.skipped);
        let start = advance(&mut self.at(self.blocks.entry), start, step, skipped);
        let [start, step, stride] = [start, step, stride].map(|scalar| self.broadcast(scalar));
        let numbers: Vec<Value> = (0..self.width).map(|lane| self.body.int(ty, lane.into())).collect();
        let numbers = self.body.aggregate(self.body.ty(start), &numbers);
        let mut builder = self.at(self.blocks.entry);
        let offsets = builder.binary(Opcode::Mul, numbers, step);
        let first = builder.binary(Opcode::Add, start, offsets);
        self.add_cycle(id, first, Some(stride)).latest
    }

    fn accumulator_start(&mut self, phi: usize) -> Value {
        let identity = match self.candidate.phis.all[phi].kind {
            Kind::Reduction(reducer) => reducer.identity(self.body),
            _ => None,
        };
        if identity.is_none() && self.part == 0 {
            let start = self.starts[phi];
            self.starts[phi] = self.at(self.blocks.entry).freeze(start);
        }
        self.broadcast(identity.unwrap_or(self.starts[phi]))
    }

    /// `parts` has each phi's next value in each part.
    fn close_cycles(&mut self, parts: &[Vec<Value>]) {
        for Cycle { node, part, phi, latest, step } in std::mem::take(&mut self.cycles) {
            let next = match (&self.candidate.plan.nodes[node].recipe, step) {
                (&Recipe::Accumulator(index), _) => parts[index][part as usize],
                (_, Some(step)) => self.in_loop().binary(Opcode::Add, latest, step),
                _ => latest,
            };
            self.body.add_incoming(phi, next, self.blocks.vector);
        }
    }

    fn finish(&mut self, parts: &[Vec<Value>]) -> Vec<Option<Value>> {
        let (candidate, middle, last_lane) = (self.candidate, self.blocks.middle, self.width - 1);
        let phis = &candidate.phis.all;
        let carried: Vec<_> =
            (0..phis.len()).map(|it| self.last_value(&phis[it], self.starts[it], &parts[it])).collect();
        for &(store, lanes) in &candidate.plan.sunk {
            let stored = self.body.operand(store, 0);
            let value = match lanes.map(|id| self.value(id)) {
                Some(lanes) => self.at(middle).extract_element(lanes, last_lane),
                None => phis.iter().zip(&carried).find_map(|it| it.1.filter(|_| it.0.next == stored)).unwrap_or(stored),
            };
            let access = candidate.memory.accesses.iter().find(|access| access.inst == store).expect("it is an access");
            let pointer = self.first_address(access);
            let copy = self.body.insert(At::End(middle), self.body[store], &[value, pointer], self.body.loc(store));
            self.tag(copy, access);
        }
        carried
    }

    fn last_value(&mut self, phi: &Phi, start: Value, parts: &[Value]) -> Option<Value> {
        let width = self.width;
        let mut builder = self.at(self.blocks.middle);
        Some(match phi.kind {
            Kind::Induction(_) => return None,
            Kind::Previous => builder.extract_element(parts[parts.len() - 1], width - 1),
            Kind::Reduction(reducer) => {
                let reduced = reducer.reduce(&mut builder, parts);
                let lacks_start = reducer.identity(builder.body).is_some();
                if lacks_start { reducer.0.emit(&mut builder, &[reduced, start]) } else { reduced }
            }
            Kind::AnyOf(chosen) => {
                let starts = builder.broadcast(start, width);
                let mut has_changed = |&part: &Value| {
                    // A later choice ends poison in the scalar loop, but only in its own lane here.
                    let lanes = builder.freeze(part);
                    builder.icmp(IntPredicate::Ne, lanes, starts)
                };
                let changes: Vec<Value> = parts.iter().map(&mut has_changed).collect();
                let any = Reducer(Operation::new(Opcode::Or, Type::I1)).reduce(&mut builder, &changes);
                builder.select(any, chosen, start)
            }
        })
    }
}

/// Loads and stores.
impl Emitter<'_, '_, '_> {
    fn stream_start(&mut self, stream: usize, offset: i64) -> Value {
        let (stream, evolution) = (&self.candidate.memory.streams[stream], &mut *self.evolution);
        let (address, shape) = (stream.start.clone() + offset.into(), evolution.shape);
        let expand = |body: &mut Body<'_>| expand::pointer(body, evolution, stream.base, &address);
        in_block(self.body, shape, self.blocks.entry, expand).expect("the base has a recurrence")
    }

    fn first_address(&mut self, access: &Access) -> Value {
        self.stream_start(access.stream.expect("it is no gather"), access.offset)
    }

    /// The address of one lane's access in this part.
    fn address(&mut self, access: &Access, lane: u32) -> Value {
        let number = access.stream.expect("it is no gather");
        let (stream, index) = (&self.candidate.memory.streams[number], self.index);
        if self.cursors[number].is_empty() {
            let (start, step) = (self.stream_start(number, 0), self.integer(&stream.step, Type::I64));
            let (index, stride) = match stream.constant_step() {
                Some(step @ 1..) => (index, step as u64),
                _ => (self.in_loop().binary(Opcode::Mul, index, step), 1),
            };
            let cursor = self.in_loop().gep(start, index, stride, InstFlags::empty());
            self.cursors[number].push(cursor);
        }
        let iteration = (self.part * self.width + lane) as usize;
        let (cursor, offset) = match stream.constant_step() {
            Some(step) => (self.cursors[number][0], access.offset + step * iteration as i64),
            None => {
                for known in self.cursors[number].len() - 1..iteration {
                    let (last, step) = (self.cursors[number][known], self.integer(&stream.step, Type::I64));
                    let next = self.in_loop().gep(last, step, 1, InstFlags::empty());
                    self.cursors[number].push(next);
                }
                (self.cursors[number][iteration], access.offset)
            }
        };
        let offset = self.body.signed_int(Type::I64, offset);
        self.in_loop().gep(cursor, offset, 1, InstFlags::empty())
    }

    fn align(&self, access: &Access) -> Align {
        if access.is_speculated { Align::ONE } else { self.body[access.inst].align() }
    }

    /// Gives a new access what its original says about aliasing.
    fn tag(&mut self, new: Inst, access: &Access) {
        let keeps_scopes = !self.candidate.memory.declares_scopes;
        if !access.is_speculated {
            self.body.copy_attachments(access.inst, new);
            self.body.retain_attachments(new, |kind, _| {
                kind == kinds::TBAA || (keeps_scopes && matches!(kind, kinds::ALIAS_SCOPE | kinds::NOALIAS))
            });
        }
    }

    fn load_at(&mut self, block: Block, access: &Access, ty: Type, pointer: Value) -> Value {
        let align = self.align(access);
        let load = self.at(block).load(ty, pointer, align);
        self.tag(load, access);
        load.into()
    }

    fn reversed(&mut self, vector: Value) -> Value {
        let width = self.width;
        self.in_loop().shuffle(vector, None, &shuffle_mask(width, |lane| width - 1 - lane))
    }

    fn load(&mut self, access: &Access, indices: Option<&Value>, extension: Option<Opcode>) -> Value {
        let (ty, vector) = (self.body.vector_type(access.ty, self.width), self.blocks.vector);
        match access.pattern {
            Pattern::Invariant => {
                let pointer = self.first_address(access);
                let scalar = self.load_at(self.blocks.entry, access, access.ty, pointer);
                self.broadcast(scalar)
            }
            Pattern::Consecutive => {
                let pointer = self.address(access, 0);
                self.load_at(vector, access, ty, pointer)
            }
            Pattern::Reversed => {
                let pointer = self.address(access, self.width - 1);
                let lanes = self.load_at(vector, access, ty, pointer);
                self.reversed(lanes)
            }
            pattern => (0..self.width).fold(self.body.poison(ty), |lanes, lane| {
                let pointer = match (pattern, indices) {
                    (Pattern::Gathered { base, stride, .. }, Some(&indices)) => {
                        let mut builder = self.in_loop();
                        let index = builder.extract_element(indices, lane);
                        let index = builder.resize(index, Type::I64, extension == Some(Opcode::SExt));
                        builder.gep(base, index, stride, InstFlags::empty())
                    }
                    _ => self.address(access, lane),
                };
                let scalar = self.load_at(vector, access, access.ty, pointer);
                self.in_loop().insert_element(lanes, scalar, lane)
            }),
        }
    }

    fn store(&mut self, access: &Access, vector: Value) {
        let pieces: Vec<(Value, u32)> = match access.pattern {
            Pattern::Consecutive => vec![(vector, 0)],
            Pattern::Reversed => vec![(self.reversed(vector), self.width - 1)],
            _ => (0..self.width).map(|lane| (self.in_loop().extract_element(vector, lane), lane)).collect(),
        };
        for (value, lane) in pieces {
            let (pointer, align) = (self.address(access, lane), self.align(access));
            let store = self.in_loop().store(value, pointer, align);
            self.tag(store, access);
        }
    }
}

/// One vector with the first lane of each of `vectors`, then the second of each, and so on.
fn interleave(builder: &mut Builder<'_, '_>, vectors: &[Value], width: u32) -> Value {
    let factor = vectors.len() as u32;
    let (mut pieces, mut len) = (vectors.to_vec(), width);
    while pieces.len() > 2 {
        let mask = shuffle_mask(2 * len, |lane| lane);
        pieces = pieces.chunks(2).map(|pair| builder.shuffle(pair[0], pair.get(1).copied(), &mask)).collect();
        len *= 2;
    }
    builder.shuffle(
        pieces[0],
        Some(pieces[1]),
        &shuffle_mask(factor * width, |lane| lane % factor * width + lane / factor),
    )
}
