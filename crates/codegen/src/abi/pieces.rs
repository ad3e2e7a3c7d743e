//! Cuts a value into register-sized pieces, as LLVM does before any calling convention sees it.
//!
//! One case differs. LLVM widens the lanes of `<N x i1>` and of other vectors with odd lanes; we pass their packed
//! memory image as integers. No C type gives rise to them.

use super::PartKind;
use limpid_ir::{FloatKind, Leaf, Type, TypeKind, Types};

/// A byte range of a value's memory image that travels as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: PartKind,
    /// From the start of the whole value.
    pub offset: u32,
    /// In bytes. The last piece of an odd integer or vector need not be a power of two.
    pub size: u8,
    /// For an integer, how many of the bits belong to the value; otherwise zero.
    pub bits: u8,
    /// The scalar or vector that holds this piece.
    pub leaf_type: Type,
    pub leaf_offset: u32,
}

/// Calls `visit` with each piece of `ty`, until it fails.
///
/// `vector_sizes` is the bitwise or of the byte sizes of the target's vector types, such as `16 | 32`.
#[inline]
pub fn pieces<E>(
    types: &Types,
    ty: Type,
    vector_sizes: u64,
    mut visit: impl FnMut(Piece) -> Result<(), E>,
) -> Result<(), E> {
    if !types.is_aggregate(ty) {
        return leaf_pieces(types, Leaf { ty, offset: 0 }, vector_sizes, &mut visit);
    }
    types.leaves(ty).try_for_each(|leaf| leaf_pieces(types, leaf, vector_sizes, &mut visit))
}

fn leaf_pieces<E>(
    types: &Types,
    leaf: Leaf,
    vector_sizes: u64,
    visit: &mut impl FnMut(Piece) -> Result<(), E>,
) -> Result<(), E> {
    let size = types.store_size(leaf.ty);
    let (kind, step) = match *types.kind(leaf.ty) {
        TypeKind::Vector { element, len, .. } => vector_step(types, element, len, vector_sizes),
        _ => scalar_step(types, leaf.ty),
    };
    let bits = types.bits(leaf.ty);
    (0..size).step_by(step as usize).try_for_each(|start| {
        let size = step.min(size - start);
        visit(Piece {
            kind,
            offset: (leaf.offset + start) as u32,
            size: size as u8,
            bits: if kind == PartKind::Int { (size * 8).min(bits - start * 8) as u8 } else { 0 },
            leaf_type: leaf.ty,
            leaf_offset: leaf.offset as u32,
        })
    })
}

/// The kind and the byte size of a scalar's pieces.
fn scalar_step(types: &Types, ty: Type) -> (PartKind, u64) {
    match types.float_kind(ty) {
        Some(FloatKind::X86Fp80) => (PartKind::X87, 10),
        Some(FloatKind::PpcFp128) => (PartKind::Float, 8),
        Some(_) => (PartKind::Float, types.store_size(ty)),
        None => (PartKind::Int, 8),
    }
}

fn vector_step(types: &Types, element: Type, len: u32, vector_sizes: u64) -> (PartKind, u64) {
    let lane_size = types.store_size(element);
    let (lane_kind, lane_step) = scalar_step(types, element);
    let by_lane = (lane_kind, lane_step.min(lane_size));
    if !matches!(types.bits(element), 8 | 16 | 32 | 64) {
        return if lane_kind == PartKind::Int { (PartKind::Int, 8) } else { by_lane };
    }
    let size = lane_size * u64::from(len);
    if len == 1 && size & vector_sizes == 0 {
        by_lane
    } else if len.is_power_of_two() {
        (PartKind::Vector, size.min(1 << vector_sizes.ilog2()))
    } else if size.next_power_of_two() & vector_sizes != 0 {
        (PartKind::Vector, size)
    } else {
        by_lane
    }
}
