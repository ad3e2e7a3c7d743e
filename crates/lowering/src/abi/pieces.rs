//! Cuts a value into register-sized pieces, as LLVM does before any calling convention sees it.

use super::{Breakdown, PartKind, VectorRules, VectorShape};
use limpid_ir::{FloatKind, Leaf, Type, TypeKind, Types};

/// What travels as one: a scalar, a word of a wide integer, or a run of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: PartKind,
    /// Whether the register holds just `size` bytes of the value's memory image, from `offset` on. Lanes that grow on
    /// their way, with any upper bits, and lanes of an odd width do not.
    pub is_image: bool,
    /// From the start of the whole value.
    pub offset: u32,
    /// In bytes. The last piece of an odd integer or vector need not be a power of two.
    pub size: u8,
    /// For an integer, how many of the bits belong to the value; otherwise zero. The last words of a lane of over
    /// 128 bits may have none.
    pub bits: u8,
    /// The bytes of the type that LLVM gives the piece, which decide its stack slot.
    pub register_size: u8,
    /// Which lanes it has, or is a word of. A scalar is one lane.
    pub first_lane: u32,
    pub lanes: u8,
    /// Where a word starts in its lane.
    pub first_bit: u32,
    /// The scalar or vector that holds this piece.
    pub leaf_type: Type,
    pub leaf_offset: u32,
}

impl Piece {
    pub fn starts_leaf(&self) -> bool {
        self.first_lane == 0 && self.first_bit == 0
    }

    /// Whether it is a run of lanes that grow until they fill the register.
    #[inline]
    pub fn has_promoted_lanes(&self) -> bool {
        self.kind == PartKind::Vector && !self.is_image
    }
}

/// Calls `visit` with each piece of `ty`, until it fails.
#[inline]
pub fn pieces<E>(
    types: &Types,
    ty: Type,
    rules: &impl VectorRules,
    mut visit: impl FnMut(Piece) -> Result<(), E>,
) -> Result<(), E> {
    if !types.is_aggregate(ty) {
        return leaf_pieces(types, Leaf { ty, offset: 0 }, rules, &mut visit);
    }
    types.leaves(ty).try_for_each(|leaf| leaf_pieces(types, leaf, rules, &mut visit))
}

fn leaf_pieces<E>(
    types: &Types,
    leaf: Leaf,
    rules: &impl VectorRules,
    visit: &mut impl FnMut(Piece) -> Result<(), E>,
) -> Result<(), E> {
    let TypeKind::Vector { element, len, .. } = *types.kind(leaf.ty) else {
        return scalar_pieces(types, leaf, leaf.ty, types.bits(leaf.ty)).try_for_each(visit);
    };
    let lane_bits = types.bits(element);
    let shape = VectorShape { lanes: len, lane_bits, is_float: types.float_kind(element).is_some() };
    if let Some(breakdown) = rules.break_down(shape) {
        return vector_pieces(leaf, shape, breakdown).try_for_each(visit);
    }
    let is_image = shape.is_float || lane_bits >= 8 && lane_bits.is_power_of_two();
    // Unlike a scalar, an integer lane takes a power of two of words.
    let padded_bits = if shape.is_float { lane_bits } else { lane_bits.next_power_of_two() };
    (0..len).try_for_each(|first_lane| {
        let start = (u64::from(first_lane) * lane_bits / 8) as u32;
        scalar_pieces(types, leaf, element, padded_bits)
            .try_for_each(|piece| visit(Piece { is_image, first_lane, offset: piece.offset + start, ..piece }))
    })
}

/// The pieces that cover `padded_bits` of `scalar`, which is `leaf` or its first lane.
#[inline]
fn scalar_pieces(types: &Types, leaf: Leaf, scalar: Type, padded_bits: u64) -> impl Iterator<Item = Piece> {
    let bits = types.bits(scalar);
    let (kind, step) = match types.float_kind(scalar) {
        Some(FloatKind::X86Fp80) => (PartKind::Extended, bits),
        Some(FloatKind::PpcFp128) => (PartKind::Float, 64),
        Some(_) => (PartKind::Float, bits),
        None => (PartKind::Int, 64),
    };
    let register_size = bits.min(step).div_ceil(8).next_power_of_two() as u8;
    (0..padded_bits).step_by(step as usize).map(move |first_bit| {
        let own_bits = step.min(bits.saturating_sub(first_bit));
        Piece {
            kind,
            is_image: true,
            offset: (leaf.offset + first_bit / 8) as u32,
            size: own_bits.div_ceil(8) as u8,
            bits: if kind == PartKind::Int { own_bits as u8 } else { 0 },
            register_size,
            first_lane: 0,
            lanes: 1,
            first_bit: first_bit as u32,
            leaf_type: leaf.ty,
            leaf_offset: leaf.offset as u32,
        }
    })
}

fn vector_pieces(leaf: Leaf, shape: VectorShape, breakdown: Breakdown) -> impl Iterator<Item = Piece> {
    let room = breakdown.size / breakdown.lane_size;
    (0..shape.lanes).step_by(room.into()).map(move |first_lane| {
        let lanes = (shape.lanes - first_lane).min(room.into()) as u8;
        Piece {
            kind: PartKind::Vector,
            is_image: u64::from(breakdown.lane_size) * 8 == shape.lane_bits,
            offset: (leaf.offset + u64::from(first_lane) * shape.lane_bits / 8) as u32,
            size: lanes * breakdown.lane_size,
            bits: 0,
            register_size: breakdown.size,
            first_lane,
            lanes,
            first_bit: 0,
            leaf_type: leaf.ty,
            leaf_offset: leaf.offset as u32,
        }
    })
}
