//! `loop-idiom`: makes `memset`, `memcpy` or `memmove` of stores that fill or copy adjacent memory, one piece in each
//! iteration. The loop stays, for `loop-deletion`.

use limpid_ir::{Align, Inst, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::accesses::Accesses;
use super::{expand, for_each_innermost_loop};
use crate::analysis::evolution::{Evolution, Linear, may_recur};
use crate::analysis::{Location, Shape};
use crate::body::Body;
use crate::pipeline::Context;

const MOST_WRITES: usize = 16;
const OVERLAP: &str = "the source and the destination may overlap";

/// Memory that is accessed piece by piece.
#[derive(Clone)]
struct Stream {
    /// Anywhere in the object.
    location: Location,
    base: Value,
    /// The first iteration's address.
    start: Linear,
    step: i64,
    align: Align,
}

#[derive(Clone)]
enum Source {
    Byte(Value),
    Memory(Box<Stream>),
}

/// Adjacent writes of one iteration.
#[derive(Clone)]
struct Piece {
    /// With the loads that feed them.
    insts: SmallVec<[Inst; 4]>,
    size: u64,
    to: Stream,
    from: Source,
}

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_innermost_loop(body, cx, visit)
}

fn visit(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    if !matches!(shape.exits[..], [exit] if exit.from == shape.latch) {
        return false;
    }
    let blocks = shape.blocks.iter().filter(|&&block| cx.flow.dominates(block, shape.latch));
    let is_candidate = |&inst: &Inst| match (body[inst].opcode, body.intrinsic(inst)) {
        (Opcode::Store, _) => {
            let value = body.operand(inst, 0);
            body[inst].is_simple_access()
                && may_recur(body, shape, body.pointer_operand(inst))
                && match body.def(value, Opcode::Load).filter(|_| !shape.is_invariant(body, value)) {
                    Some(load) => body.has_one_use(load),
                    None => {
                        value.as_const().is_some() || (body.ty(value) == Type::I8 && shape.is_invariant(body, value))
                    }
                }
        }
        (_, intrinsic) => matches!(intrinsic, Some(Intrinsic::Memset | Intrinsic::Memcpy)),
    };
    let mut writes: SmallVec<[Inst; 4]> = blocks.flat_map(|&block| body.insts(block)).filter(is_candidate).collect();
    writes.retain(|&mut write| {
        let is_hopeless = may_overlap_anyhow(body, cx, write);
        if is_hopeless {
            decline(body, cx, write, OVERLAP);
        }
        !is_hopeless
    });
    if writes.is_empty()
        || writes.len() > MOST_WRITES
        || !shape.insts(body).all(|it| body.effects(it).always_continues())
    {
        return false;
    }
    let evolution = &mut Evolution::new(body, &cx.flow, shape);
    let Some(count) = evolution.count().filter(|count| !count.is_zero()) else { return false };
    let mut pieces: Vec<Piece> = writes.into_iter().filter_map(|inst| piece_of(body, evolution, inst)).collect();
    join_adjacent(&mut pieces);
    let mut accesses = Accesses::of(body, shape);
    let mut changed = false;
    for piece in pieces.iter().filter(|piece| piece.size == piece.to.step.unsigned_abs()) {
        let write = piece.insts[0];
        match choose(body, cx, &mut accesses, piece) {
            Ok(kind) => {
                cx.remark(body, write, RemarkKind::Passed, "ProcessLoopStridedStore", |remark| {
                    remark.text("Transformed loop-strided store into a call to ").arg("NewFunction", kind.stem());
                });
                cx.observer.add(if kind == Intrinsic::Memset { Counter::NumMemSet } else { Counter::NumMemCpy }, 1);
                replace(body, evolution, piece, kind, &count);
                accesses.remove(&piece.insts);
                changed = true;
            }
            Err(why) => decline(body, cx, write, why),
        }
    }
    changed
}

fn decline(body: &Body<'_>, cx: &mut Context<'_>, write: Inst, why: &str) {
    cx.remark(body, write, RemarkKind::Missed, "NotHoisted", |remark| {
        remark.text("loop-strided store not made a library call: ").arg("Reason", why);
    });
}

/// Whether a write copies between two pointers of which nothing is known. Most do, and this needs no evolution.
fn may_overlap_anyhow(body: &Body<'_>, cx: &mut Context<'_>, write: Inst) -> bool {
    let (to, from) = match (body.intrinsic(write), body.def(body.operand(write, 0), Opcode::Load)) {
        (Some(Intrinsic::Memcpy), _) => (Location::of_argument(body, write, 0), Location::of_argument(body, write, 1)),
        (None, Some(load)) if body.block_of(load) == body.block_of(write) => {
            (Location::of_access(body, write), Location::of_access(body, load))
        }
        _ => return false,
    };
    to.object != from.object && cx.alias.may_alias(body, &to.anywhere(), &from.anywhere())
}

fn stream(body: &Body<'_>, evolution: &mut Evolution<'_>, location: Location, align: Align) -> Option<Stream> {
    let pointer = Some(location.pointer).filter(|&pointer| body.ty(pointer) == Type::PTR)?;
    let recurrence = evolution.recurrence(body, pointer)?;
    let (base, step) = (evolution.base(body, pointer)?, recurrence.constant_step().filter(|&step| step != 0)?);
    evolution.recurrence(body, base)?;
    Some(Stream { location: location.anywhere(), base, start: recurrence.start, step, align })
}

fn piece_of(body: &mut Body<'_>, evolution: &mut Evolution<'_>, inst: Inst) -> Option<Piece> {
    let shape = evolution.shape;
    let mut insts = smallvec::smallvec![inst];
    if body[inst].opcode == Opcode::Call {
        let args = body.call_args(inst);
        let size = body.as_int(args[2]).filter(|_| body.is_zero(args[3]))?;
        let mut argument = |index| {
            let align = body.call(inst).site_attrs().param(index).align().unwrap_or_default();
            stream(body, evolution, Location::of_argument(body, inst, index), align)
        };
        let from = match body.intrinsic(inst) {
            Some(Intrinsic::Memset) => Source::Byte(Some(args[1]).filter(|&byte| shape.is_invariant(body, byte))?),
            _ => Source::Memory(argument(1)?.into()),
        };
        return Some(Piece { insts, size, to: argument(0)?, from });
    }
    let (value, ty) = (body.operand(inst, 0), body.accessed_type(inst));
    let size = body.types().store_size(ty);
    // Padding bits and aggregates' holes are not stored, and a non-temporal store is meant as it is.
    if (ty != Type::PTR && body.types().bits(ty) != 8 * size)
        || body.attachment(inst, limpid_ir::metadata::kinds::NONTEMPORAL).is_some()
    {
        return None;
    }
    let to = stream(body, evolution, Location::of_access(body, inst), body[inst].align())?;
    let from = match body.def(value, Opcode::Load).filter(|_| !shape.is_invariant(body, value)) {
        Some(load) if body[load].is_simple_access() && body.has_one_use(load) => {
            insts.push(load);
            Source::Memory(stream(body, evolution, Location::of_access(body, load), body[load].align())?.into())
        }
        Some(_) => return None,
        None => Source::Byte(repeated_byte(body, value, size)?),
    };
    Some(Piece { insts, size, to, from })
}

/// The `i8` that each byte of a value is.
fn repeated_byte(body: &mut Body<'_>, value: Value, size: u64) -> Option<Value> {
    if body.ty(value) == Type::I8 {
        return Some(value);
    }
    if body.is_zero(value) {
        return Some(body.int(Type::I8, 0));
    }
    let bytes = body.as_wide_int(value).or_else(|| body.as_float(value))?.to_le_bytes();
    bytes.get(..size as usize)?.iter().all(|&byte| byte == bytes[0]).then(|| body.int(Type::I8, bytes[0].into()))
}

/// Joins fills of neighbouring fields with one byte.
fn join_adjacent(pieces: &mut Vec<Piece>) {
    let follows = |first: &Piece, second: &Piece| {
        matches!((&first.from, &second.from), (Source::Byte(one), Source::Byte(other)) if one == other)
            && (first.to.base, first.to.step) == (second.to.base, second.to.step)
            && first.size + second.size <= first.to.step.unsigned_abs()
            && (&second.to.start - &first.to.start).as_constant() == Some(first.size.into())
    };
    let find = |pieces: &[Piece]| {
        (0..pieces.len()).find_map(|first| Some((first, pieces.iter().position(|it| follows(&pieces[first], it))?)))
    };
    pieces.retain(|piece| piece.size > 0);
    while let Some((first, second)) = find(pieces) {
        let Piece { insts, size, .. } = pieces[second].clone();
        pieces[first].insts.extend(insts);
        pieces[first].size += size;
        pieces.remove(second);
    }
}

fn choose(
    body: &Body<'_>,
    cx: &mut Context<'_>,
    accesses: &mut Accesses,
    piece: &Piece,
) -> Result<Intrinsic, &'static str> {
    let mut written = piece.to.location.clone();
    if matches!(piece.from, Source::Byte(_)) && piece.insts.len() > 1 {
        // The fields have tags of their own.
        written = Location::new(body, written.pointer, None);
    }
    if accesses.may_write(body, &mut cx.alias, &written, &piece.insts)
        || accesses.may_read(body, &mut cx.alias, &written, &piece.insts)
    {
        return Err("the loop may access the same memory otherwise");
    }
    let kind = match &piece.from {
        Source::Byte(_) => Intrinsic::Memset,
        Source::Memory(from) if from.step != piece.to.step => return Err("the source has another stride"),
        Source::Memory(from) if accesses.may_write(body, &mut cx.alias, &from.location, &piece.insts) => {
            return Err("the loop may change the source");
        }
        Source::Memory(from) if !cx.alias.may_alias(body, &from.location, &written) => Intrinsic::Memcpy,
        // The loop reads ahead of what it writes.
        Source::Memory(from) => match (&from.start - &piece.to.start).as_constant() {
            Some(ahead) if ahead.signum() == from.step.signum().into() && ahead.unsigned_abs() < 1 << 32 => {
                Intrinsic::Memmove
            }
            _ => return Err(OVERLAP),
        },
    };
    let attrs = body.attrs().function();
    let is_forbidden =
        attrs.string("no-builtins").is_some() || attrs.string(&format!("no-builtin-{}", kind.stem())).is_some();
    if is_forbidden || matches!(body.module.name(body.id()), b"memset" | b"memcpy" | b"memmove") {
        return Err("the function may not call it");
    }
    Ok(kind)
}

fn replace(body: &mut Body<'_>, evolution: &mut Evolution<'_>, piece: &Piece, kind: Intrinsic, count: &Linear) {
    let size = expand::integer(body, evolution, &(&(count.clone() + 1) * piece.size as i64), Type::I64);
    let mut lowest = |body: &mut Body<'_>, stream: &Stream| {
        let address = stream.start.plus_times(stream.step.min(0), count);
        (expand::pointer(body, evolution, stream.base, &address).expect("the base has an address"), stream.align)
    };
    let to = lowest(body, &piece.to);
    let from = match &piece.from {
        Source::Byte(byte) => (*byte, Align::ONE),
        Source::Memory(from) => lowest(body, from),
    };
    let loc = body.loc(piece.insts[0]);
    let mut builder = body.before_terminator(evolution.shape.preheader);
    builder.loc = loc;
    match kind {
        Intrinsic::Memset => builder.memset(to, from.0, size),
        _ => builder.transfer(kind, to, from, size),
    };
    piece.insts.iter().for_each(|&inst| body.erase(inst));
}
