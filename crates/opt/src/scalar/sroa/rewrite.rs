//! Gives each partition an `alloca` of its own, and divides each access among those.

use limpid_ir::metadata::{DebugRecord, RecordKind, kinds};
use limpid_ir::{Align, Inst, InstFlags, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::partition::Partition;
use super::slices::{Kind, Slice, Slices};
use crate::analysis::{known_alignment, strip_offset};
use crate::body::{Body, Builder, Expression, variable_bits};
use crate::simplify::load_from_constant;
use crate::transform::bytes::{convert, filled, lane_size, part_of};

/// The new `alloca`s that can be promoted, and others whose accesses have changed, go to `work`.
pub(super) fn apply(
    body: &mut Body<'_>,
    alloca: Inst,
    slices: &Slices,
    mut partitions: Vec<Partition>,
    work: &mut Vec<Inst>,
) {
    // Before LLVM 22 a marker could be about a part alone.
    let are_markers_whole = slices.markers.iter().all(|&marker| body.call_args(marker).last() == Some(&alloca.into()));
    for partition in partitions.iter_mut().filter(|partition| partition.is_read && partition.is_written) {
        let ty = partition.ty.unwrap_or_else(|| body.stride_type(partition.end - partition.start));
        let new = body.add_alloca(ty, body[alloca].align().at_offset(partition.start));
        partition.alloca = Some(new);
        describe(body, alloca, partition, new);
        for &marker in slices.markers.iter().filter(|_| are_markers_whole) {
            let kind = body.intrinsic(marker).expect("a marker is an intrinsic");
            if partition.ty.is_none() || kind == Intrinsic::LifetimeStart {
                body.before(marker).lifetime(kind, new);
            }
        }
    }
    for slice in &slices.slices {
        let first = partitions.partition_point(|partition| partition.end <= slice.start);
        let count = partitions[first..].partition_point(|partition| partition.start < slice.end);
        rewrite(body, slice, &partitions[first..first + count], work);
    }
    for &inst in slices.idle.iter().chain(&slices.markers) {
        if body.is_used(inst) {
            let undef = body.undef(body[inst].ty);
            body.replace_all_uses(inst, undef);
        }
        body.erase(inst);
    }
    slices.pointers.iter().rev().for_each(|&(pointer, _)| body.erase(pointer));
    work.extend(partitions.iter().filter(|partition| partition.ty.is_some()).filter_map(|partition| partition.alloca));
}

/// Declares, in a partition's `alloca`, its part of each variable that the old one held.
fn describe(body: &mut Body<'_>, old: Inst, partition: &Partition, new: Inst) {
    let metadata = &body.module.metadata;
    for id in body.debug.users(old) {
        let record = *body.debug.record(id);
        let Some(mut expression) = Expression::of(metadata, &record).filter(|_| record.kind == RecordKind::Declare)
        else {
            continue;
        };
        let start = match expression.operations[..] {
            [] => 0,
            [Expression::PLUS_UCONST, offset] => offset,
            _ => continue,
        };
        let Some((base, bits)) = expression.fragment.or_else(|| Some((0, variable_bits(metadata, record.variable)?)))
        else {
            continue;
        };
        let Some(offset) = partition.start.checked_sub(start).map(|bytes| 8 * bytes).filter(|&offset| offset < bits)
        else {
            continue;
        };
        let size = (8 * (partition.end - partition.start)).min(bits - offset);
        expression.operations.clear();
        if size != bits {
            expression.fragment = Some((base + offset, size));
        }
        if let Some(before) = body.record_position(id) {
            let record = DebugRecord { expression: expression.intern(metadata).into(), ..record };
            body.debug.add_record(before, record, &[new.into()]);
        }
    }
}

/// The part of a partition that one slice touches.
struct Piece<'a> {
    partition: &'a Partition,
    /// Where it starts in the partition, and in the slice.
    inner: u64,
    outer: u64,
    size: u64,
}

fn rewrite(body: &mut Body<'_>, slice: &Slice, partitions: &[Partition], work: &mut Vec<Inst>) {
    let inst = slice.inst;
    let pieces = partitions.iter().map(|partition| {
        let start = partition.start.max(slice.start);
        Piece {
            partition,
            inner: start - partition.start,
            outer: start - slice.start,
            size: partition.end.min(slice.end) - start,
        }
    });
    let pieces: SmallVec<[Piece; 4]> = pieces.filter(|piece| piece.partition.alloca.is_some()).collect();
    let builder = &mut body.before(inst);
    match slice.kind {
        Kind::Load(ty) => {
            let value = load(builder, ty, &pieces);
            body.replace_all_uses(inst, value);
        }
        Kind::Store(_) => {
            let value = builder.body.operand(inst, 0);
            for piece in &pieces {
                let part = part_of(builder, value, piece.outer, piece.size);
                write(builder, piece, part);
            }
        }
        Kind::Fill => pieces.iter().for_each(|piece| fill(builder, piece, builder.body.operand(inst, 2))),
        Kind::CopyIn | Kind::CopyOut => {
            let index = usize::from(slice.kind == Kind::CopyIn);
            let other = builder.body.call_args(inst)[index];
            let stated = builder.body.call(inst).site_attrs().param(index).align().unwrap_or_default();
            let align = stated.max(known_alignment(builder.body, other));
            pieces.iter().for_each(|piece| copy(builder, slice, piece, other, align));
            let neighbour = body.def(strip_offset(body, other).0, Opcode::Alloca);
            work.extend(neighbour.filter(|&alloca| body.static_alloca_size(alloca).is_some()));
        }
    }
    body.erase(inst);
}

fn address(builder: &mut Builder<'_, '_>, piece: &Piece) -> (Value, Align) {
    let alloca = piece.partition.alloca.expect("the partition is made");
    (builder.offset(alloca.into(), piece.inner as i64), builder.body[alloca].align().at_offset(piece.inner))
}

fn load(builder: &mut Builder<'_, '_>, ty: Type, pieces: &[Piece]) -> Value {
    let size = builder.body.types().store_size(ty);
    if let [piece] = pieces
        && piece.size == size
    {
        if piece.partition.ty.is_none() {
            let (pointer, align) = address(builder, piece);
            return builder.load(ty, pointer, align).into();
        }
        let value = read(builder, piece);
        return convert(builder, value, ty);
    }
    let mut whole = None;
    for piece in pieces {
        let (int, part) = (builder.body.int_type(8 * size as u32), read(builder, piece));
        let narrow = builder.body.int_type(8 * piece.size as u32);
        let part = convert(builder, part, narrow);
        let part = builder.cast(Opcode::ZExt, part, int);
        let shift = builder.body.int(int, 8 * piece.outer);
        let part = builder.flagged(Opcode::Shl, InstFlags::NUW, part, shift);
        whole = Some(whole.map_or(part, |lower| builder.flagged(Opcode::Or, InstFlags::DISJOINT, part, lower)));
    }
    match whole {
        Some(whole) => convert(builder, whole, ty),
        None => builder.body.undef(ty),
    }
}

/// Reads a piece of a partition that has a type.
fn read(builder: &mut Builder<'_, '_>, piece: &Piece) -> Value {
    let (alloca, ty) = piece.partition.alloca.zip(piece.partition.ty).expect("the partition is a value");
    let whole = builder.load(ty, alloca.into(), builder.body[alloca].align());
    part_of(builder, whole.into(), piece.inner, piece.size)
}

/// The type in which a piece of a partition of type `ty` is written.
fn piece_type(body: &mut Body<'_>, piece: &Piece, ty: Type) -> Type {
    let types = body.types();
    match lane_size(types, ty) {
        _ if piece.size == types.store_size(ty) => ty,
        Some(lane) if piece.size == lane => types.scalar(ty),
        Some(lane) => body.vector_type(types.scalar(ty), (piece.size / lane) as u32),
        None => unreachable!("scalars are cut wherever a write starts or ends"),
    }
}

fn write(builder: &mut Builder<'_, '_>, piece: &Piece, value: Value) {
    let Some(ty) = piece.partition.ty else {
        let (pointer, align) = address(builder, piece);
        builder.store(value, pointer, align);
        return;
    };
    let (types, alloca) = (builder.body.types(), piece.partition.alloca.expect("the partition is made"));
    let (part_type, align) = (piece_type(builder.body, piece, ty), builder.body[alloca].align());
    let mut value = convert(builder, value, part_type);
    if let Some(lane) = lane_size(types, ty).filter(|_| part_type != ty) {
        let old = builder.load(ty, alloca.into(), align).into();
        let (first, count, len) =
            ((piece.inner / lane) as u32, (piece.size / lane) as u32, types.member_count(ty) as u32);
        value = if count == 1 {
            builder.insert_element(old, value, first)
        } else {
            let own = |lane: u32| lane.checked_sub(first).filter(|&own| own < count);
            let spread = builder.shuffle(value, None, &(0..len).map(own).collect::<Vec<_>>());
            let blend: Vec<_> = (0..len).map(|lane| Some(own(lane).map_or(lane, |_| len + lane))).collect();
            builder.shuffle(old, Some(spread), &blend)
        };
    }
    builder.store(value, alloca.into(), align);
}

fn fill(builder: &mut Builder<'_, '_>, piece: &Piece, byte: Value) {
    let Some(ty) = piece.partition.ty else {
        let (to, size) = (address(builder, piece), builder.body.int(Type::I64, piece.size));
        builder.memset(to, byte, size);
        return;
    };
    let ty = piece_type(builder.body, piece, ty);
    let value = filled(builder, byte, ty);
    write(builder, piece, value);
}

fn copy(builder: &mut Builder<'_, '_>, slice: &Slice, piece: &Piece, other: Value, align: Align) {
    let other = (builder.offset(other, piece.outer as i64), align.at_offset(piece.outer));
    let access = match (piece.partition.ty, slice.kind) {
        (None, kind) => {
            let (own, size) = (address(builder, piece), builder.body.int(Type::I64, piece.size));
            let (to, from) = if kind == Kind::CopyIn { (own, other) } else { (other, own) };
            builder.transfer(Intrinsic::Memcpy, to, from, size);
            return;
        }
        (Some(ty), Kind::CopyIn) => {
            let ty = piece_type(builder.body, piece, ty);
            if let Some(constant) = load_from_constant(builder.body, other.0, 0, ty) {
                return write(builder, piece, constant);
            }
            let load = builder.load(ty, other.0, other.1);
            write(builder, piece, load.into());
            load
        }
        (Some(_), _) => {
            let value = read(builder, piece);
            builder.store(value, other.0, other.1)
        }
    };
    let tag = field_tag(builder.body, slice.inst, piece);
    builder.body.set_attachments(access, tag.map(|tag| (kinds::TBAA, tag)));
}

/// The tag that a copy's `!tbaa.struct`, a list of offsets, sizes and tags, gives to just this piece.
fn field_tag(body: &Body<'_>, copy: Inst, piece: &Piece) -> Option<limpid_ir::Md> {
    let fields = body.module.metadata.node(body.attachment(copy, kinds::TBAA_STRUCT)?);
    let number = |index| body.module.metadata_int(fields.element(index)?);
    let mut starts = (0..fields.operands().len()).step_by(3);
    let index = starts.find(|&index| number(index) == Some(piece.outer) && number(index + 1) == Some(piece.size))?;
    fields.operand(index + 2).as_node()
}
