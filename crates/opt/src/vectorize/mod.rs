//! The vectorizers: of [`loops`], and of straight-line code ([`slp`]).
//!
//! They share the [`operation`]s that work lane by lane, the kinds of [`reduction`], and each target's [`cost`]s.
//! Neither changes anything before it has found that the change is legal and pays.

pub(crate) mod cost;
pub(crate) mod loops;
pub(crate) mod slp;

mod operation;
mod reduction;

use limpid_ir::Type;

/// The width of a type that a lane may have.
#[inline]
fn lane_bits(ty: Type) -> Option<u32> {
    match ty {
        Type::I1 => Some(1),
        Type::I8 => Some(8),
        Type::I16 => Some(16),
        Type::I32 | Type::FLOAT => Some(32),
        Type::I64 | Type::DOUBLE | Type::PTR => Some(64),
        _ => None,
    }
}

/// The width of a type that is known to suit a lane.
fn bits(ty: Type) -> u32 {
    lane_bits(ty).expect("the type suits a lane")
}

/// The size of a type whose vectors lie in memory as its arrays do.
#[inline]
fn element_size(ty: Type) -> Option<i64> {
    lane_bits(ty).filter(|&bits| bits >= 8).map(|bits| i64::from(bits / 8))
}

fn is_float(ty: Type) -> bool {
    matches!(ty, Type::FLOAT | Type::DOUBLE)
}

fn int_type(bits: u32) -> Type {
    match bits {
        1 => Type::I1,
        8 => Type::I8,
        16 => Type::I16,
        32 => Type::I32,
        _ => Type::I64,
    }
}

/// A mask for `shufflevector` whose lane `i` is `source(i)`.
fn shuffle_mask(len: u32, source: impl Fn(u32) -> u32) -> Vec<Option<u32>> {
    (0..len).map(|lane| Some(source(lane))).collect()
}
