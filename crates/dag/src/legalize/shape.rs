//! How a value of any type lies in registers of legal types, its *parts*.
//!
//! Bits and lanes of the parts that the value does not reach are undefined. A target has either no vectors, or all
//! 128-bit ones and perhaps all 256-bit ones, of 8- to 64-bit integers, `f32` and `f64`.

use crate::{Lowering, Vt};

/// The size of the smallest vector register.
pub(super) const CHUNK_BITS: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Shape {
    /// A legal scalar.
    Legal,
    /// A narrow integer, or the bits of a 16-bit float, in the low bits of one integer register.
    Promoted(Vt),
    /// An integer in this many `i64`, lowest first.
    Limbs(u32),
    /// A vector, legal or not, in order in vector registers. Odd integers have wider lanes, and 16-bit floats have
    /// integer lanes. The lanes of a `vNi1` are 0 or all ones; within a block they may have any width.
    Lanes { part: Vt, count: u32 },
    /// A vector as the parts of each element in turn.
    Scalars,
}

/// Whether the elements are floats that are held as integers and computed on in a wider format.
pub(super) fn is_soft(vt: Vt) -> bool {
    matches!(vt.element(), Vt::F16 | Vt::BF16)
}

/// The narrowest legal integer of at least `bits` bits, which is at most 64.
pub(super) fn integer_register(target: &dyn Lowering, bits: u32) -> Vt {
    [Vt::I8, Vt::I16, Vt::I32].into_iter().find(|&vt| vt.bits() >= bits && target.is_legal_type(vt)).unwrap_or(Vt::I64)
}

/// The vector register type for `lanes` lanes of type `lane`.
pub(super) fn vector_register(target: &dyn Lowering, lane: Vt, lanes: u32) -> Vt {
    let wide = lane.vector(2 * CHUNK_BITS / lane.bits());
    if lanes * lane.bits() > CHUNK_BITS && target.is_legal_type(wide) { wide } else { wide.half() }
}

pub(super) fn shape(target: &dyn Lowering, vt: Vt) -> Shape {
    let bits = vt.element_bits();
    if !vt.is_vector() {
        return match bits {
            _ if !(vt.is_int() || is_soft(vt)) || target.is_legal_type(vt) => Shape::Legal,
            ..=64 => Shape::Promoted(integer_register(target, bits)),
            _ => Shape::Limbs(bits.div_ceil(64)),
        };
    }
    if vt.lanes() == 1 || bits > 64 || !target.is_legal_type(Vt::V16I8) {
        return Shape::Scalars;
    }
    let lane = match vt.element() {
        Vt::F32 | Vt::F64 => vt.element(),
        Vt::I1 => Vt::int((CHUNK_BITS / vt.lanes().next_power_of_two()).max(8)),
        _ => Vt::int(bits.next_power_of_two().max(8)),
    };
    let part = vector_register(target, lane, vt.lanes());
    Shape::Lanes { part, count: vt.lanes().div_ceil(part.lanes()) }
}

/// The type and number of the registers that carry a `vt` from one block to another.
pub fn register_shape(target: &dyn Lowering, vt: Vt) -> (Vt, u32) {
    match shape(target, vt) {
        Shape::Legal => (vt, 1),
        Shape::Promoted(part) => (part, 1),
        Shape::Limbs(count) => (Vt::I64, count),
        Shape::Lanes { part, count } => (part, count),
        Shape::Scalars => {
            let (part, count) = register_shape(target, vt.element());
            (part, count * vt.lanes())
        }
    }
}
