//! Cuts values into the parts that a calling convention passes, and joins such parts again.
//!
//! Each part travels as a value of a legal type, its *carrier*, whose low bytes are the part's. The carrier of an
//! indirect part is its address.

use limpid_ir::{Inst, Type, Value};
use limpid_lowering::abi::{Extension, Location, Part, PartKind};
use limpid_target::Error;

use crate::builder::{Builder, Result, aggregates, memory, operations};
use crate::call::Carriers;
use crate::{MemRef, Op, Val, Vals, Vt};

/// The type of exactly a part's bits.
fn piece_type(cx: &Builder, part: &Part) -> Result<Vt> {
    let element = || cx.vt(part.piece.leaf_type).map(Vt::element);
    Ok(match part.piece.kind {
        PartKind::Int => Vt::int(part.piece.bits.into()),
        PartKind::Float | PartKind::Extended => element()?,
        PartKind::Vector => element()?.vector(part.piece.lanes.into()),
    })
}

#[inline]
pub fn carrier_type(cx: &Builder, part: &Part) -> Result<Vt> {
    if part.is_indirect {
        return Ok(Vt::PTR);
    }
    if part.piece.kind != PartKind::Int {
        return vector_register_type(cx, part);
    }
    let extended = if part.extension == Extension::None { part.piece.size } else { part.extended_size };
    let vt = Vt::int(u32::from(extended.next_power_of_two()) * 8);
    Ok(if cx.legal_types.contains(vt) { vt } else { Vt::I32 })
}

/// The type of a part on its way.
fn travelling_type(cx: &Builder, part: &Part) -> Result<Vt> {
    let piece = piece_type(cx, part)?;
    let lane = || Vt::int(u32::from(part.piece.size) * 8 / piece.lanes());
    Ok(if part.piece.has_promoted_lanes() { piece.with_element(lane()) } else { piece })
}

fn vector_register_type(cx: &Builder, part: &Part) -> Result<Vt> {
    let piece = travelling_type(cx, part)?;
    let wide = |element: Vt, bytes: u32| element.vector(piece.bytes().next_power_of_two().max(bytes) / element.bytes());
    let candidates = match part.location {
        // A slot may be smaller than any register that would do.
        Location::Stack(_) if piece.bytes() <= 8 && !cx.legal_types.contains(piece) => {
            [Vt::int(piece.bytes().next_power_of_two() * 8); 4]
        }
        Location::Special(_) => [piece; 4],
        _ if piece.is_vector() => {
            [wide(piece.element(), 8), wide(piece.element(), 16), wide(piece.element().to_int(), 16), wide(Vt::F64, 16)]
        }
        _ => [piece, if piece.bytes() <= 4 { Vt::F32 } else { Vt::V2I64 }, piece, piece],
    };
    let legal = candidates.into_iter().find(|&vt| cx.legal_types.contains(vt));
    legal.ok_or_else(|| Error::unsupported(format!("passing {piece} with this function's target features")))
}

/// A part of a leaf, in its own type `piece`.
fn extract_piece(cx: &mut Builder, leaf: Val, part: &Part, piece: Vt) -> Val {
    if piece.is_vector() {
        return cx.dag.extract_subvector(leaf, part.piece.first_lane, piece.lanes());
    }
    let is_lane = cx.dag.vt(leaf).is_vector();
    let scalar = if is_lane { cx.dag.extract_lane(leaf, part.piece.first_lane) } else { leaf };
    let vt = cx.dag.vt(scalar);
    if vt == piece {
        return scalar;
    }
    let bits = cx.dag.bitcast(scalar, vt.to_int());
    let shifted = cx.dag.binary_imm(Op::SRL, bits, part.piece.first_bit.into());
    cx.dag.anyext_or_trunc(shifted, piece)
}

/// The carrier of one part of a held leaf.
#[inline]
fn carrier(cx: &mut Builder, leaf: Val, part: &Part) -> Result<Val> {
    let carrier = carrier_type(cx, part)?;
    if part.piece.leaf_type == Type::I1 {
        let wide = cx.dag.zext_or_trunc(leaf, carrier);
        return Ok(if part.extension == Extension::Sign { cx.dag.neg(wide) } else { wide });
    }
    let vt = cx.dag.vt(leaf);
    if vt == carrier && part.piece.is_image && u32::from(part.piece.size) == vt.bytes() {
        return Ok(leaf);
    }
    if part.piece.size == 0 {
        return Ok(cx.dag.undef(carrier));
    }
    let piece = piece_type(cx, part)?;
    let mut value = extract_piece(cx, leaf, part, piece);
    if part.piece.has_promoted_lanes() {
        value = cx.dag.anyext_or_trunc(value, travelling_type(cx, part)?);
    }
    Ok(match part.extension {
        _ if part.is_indirect => {
            let size = u64::from(part.piece.register_size);
            let (address, mem) = cx.temporary(size, size)?;
            cx.write(value, address, mem.part(cx.dag.vt(value), 0));
            address
        }
        Extension::Zero => cx.dag.zext_or_trunc(value, carrier),
        Extension::Sign => cx.dag.sext_or_trunc(value, carrier),
        _ => operations::reinterpret(cx, value, carrier),
    })
}

/// Appends the carrier of each of a value's parts.
#[inline]
pub fn split_into_parts(cx: &mut Builder, value: Value, parts: &[Part], carriers: &mut Carriers) -> Result<()> {
    let ty = cx.scope.ty(value);
    if !cx.is_aggregate(ty) {
        let leaf = cx.value(value)?;
        return parts.iter().try_for_each(|part| carrier(cx, leaf, part).map(|it| carriers.push(it)));
    }
    let memory = if cx.is_large(ty) { Some(aggregates::in_memory(cx, value)?) } else { None };
    let leaves = if memory.is_some() { Vals::new() } else { aggregates::leaves_of(cx, value)? };
    for (index, parts) in parts.chunk_by(|a, b| a.piece.leaf_offset == b.piece.leaf_offset).enumerate() {
        let leaf = match memory {
            Some(memory) => {
                memory::read_typed(cx, parts[0].piece.leaf_type, memory, parts[0].piece.leaf_offset.into())?
            }
            None => leaves[index],
        };
        parts.iter().try_for_each(|part| carrier(cx, leaf, part).map(|it| carriers.push(it)))?;
    }
    Ok(())
}

/// A part, in exactly its own type, from its carrier.
fn unpack(cx: &mut Builder, mut carrier: Val, part: &Part) -> Result<Val> {
    let vt = cx.dag.vt(carrier);
    let piece = piece_type(cx, part)?;
    if part.is_indirect {
        let copy = cx.read(carrier, MemRef::new(travelling_type(cx, part)?, 1));
        return Ok(if part.piece.is_image { copy } else { cx.dag.anyext_or_trunc(copy, piece) });
    }
    if vt == piece {
        return Ok(carrier);
    }
    if part.piece.has_promoted_lanes() {
        let wide = operations::reinterpret(cx, carrier, travelling_type(cx, part)?);
        return Ok(cx.dag.anyext_or_trunc(wide, piece));
    }
    // A carrier wider than the convention's extension has more bits than were promised.
    let is_promised = matches!(part.extension, Extension::Zero | Extension::Sign);
    if is_promised && cx.optimize && vt.bytes() == u32::from(part.extended_size) {
        let op = if part.extension == Extension::Zero { Op::ASSERT_ZEXT } else { Op::ASSERT_SEXT };
        carrier = cx.dag.node_with(op, vt, &[carrier], piece.raw().into());
    }
    if part.piece.leaf_type == Type::I1 {
        return Ok(cx.low_bit(carrier));
    }
    Ok(operations::reinterpret(cx, carrier, piece))
}

/// A held leaf, from the carriers of all its parts.
fn join_leaf(cx: &mut Builder, parts: &[Part], carriers: &[Val]) -> Result<Val> {
    let vt = cx.held_vt(parts[0].piece.leaf_type)?;
    let mut pieces = Carriers::new();
    let mut previous = None;
    for (part, &carrier) in parts.iter().zip(carriers).filter(|(part, _)| part.piece.size != 0) {
        // Some conventions pass the same bits twice.
        let start = (part.piece.first_lane, part.piece.first_bit);
        if previous.replace(start) != Some(start) {
            pieces.push(unpack(cx, carrier, part)?);
        }
    }
    let first = cx.dag.vt(pieces[0]);
    if first == vt {
        return Ok(pieces[0]);
    }
    if first.is_vector() {
        // The last run of lanes may be shorter.
        let runs: Carriers = pieces.iter().map(|&piece| cx.dag.resize_vector(piece, first.lanes())).collect();
        let joined = cx.dag.concat(&runs);
        return Ok(cx.dag.resize_vector(joined, vt.lanes()));
    }
    let words = pieces.len() / vt.lanes() as usize;
    let lanes: Carriers = pieces.chunks(words).map(|words| join_words(cx, words, vt.element())).collect();
    Ok(if vt.is_vector() { cx.dag.node(Op::BUILD_VECTOR, vt, &lanes) } else { lanes[0] })
}

/// A scalar from its words, lowest first.
fn join_words(cx: &mut Builder, words: &[Val], vt: Vt) -> Val {
    match *words {
        [only] => only,
        [_, _] if vt == Vt::I128 => cx.dag.node(Op::BUILD_PAIR, vt, words),
        _ => {
            let mut bits = cx.dag.zext_or_trunc(words[0], vt);
            for (&word, index) in words[1..].iter().zip(1..) {
                let wide = cx.dag.zext_or_trunc(word, vt);
                let shifted = cx.dag.binary_imm(Op::SHL, wide, index * 64);
                bits = cx.dag.binary(Op::OR, bits, shifted);
            }
            bits
        }
    }
}

/// Defines `inst` from the carriers of its parts.
pub fn define_from_parts(cx: &mut Builder, inst: Inst, parts: &[Part], mut carriers: &[Val]) -> Result<()> {
    let ty = cx.function[inst].ty;
    if let [only] = *carriers
        && !cx.is_aggregate(ty)
        && ty != Type::I1
        && !parts[0].is_indirect
        && cx.dag.vt(only) == cx.vt(ty)?
    {
        cx.define(inst, only);
        return Ok(());
    }
    let memory = if cx.is_large(ty) { Some(aggregates::new_storage(cx, inst)?) } else { None };
    let mut leaves = Vals::new();
    for parts in parts.chunk_by(|a, b| a.piece.leaf_offset == b.piece.leaf_offset) {
        let leaf = join_leaf(cx, parts, &carriers[..parts.len()])?;
        carriers = &carriers[parts.len()..];
        match memory {
            Some(memory) => {
                memory::write_typed(cx, leaf, parts[0].piece.leaf_type, memory, parts[0].piece.leaf_offset.into())
            }
            None => leaves.push(leaf),
        }
    }
    if memory.is_none() {
        aggregates::define_leaves(cx, inst, &leaves);
    }
    Ok(())
}
