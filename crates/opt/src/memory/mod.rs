//! The passes over loads, stores and copies.

pub mod dse;
pub mod gvn;
pub mod memcpyopt;

use limpid_ir::{Inst, Intrinsic, Opcode, Value};

use crate::analysis::{Effects, Location};
use crate::body::Body;

/// Whether `inst` is a `memcpy` or `memmove` that is not volatile.
fn is_copy(body: &Body<'_>, inst: Inst) -> bool {
    matches!(body.intrinsic(inst), Some(Intrinsic::Memcpy | Intrinsic::Memmove)) && body.effects(inst) == Effects::ARGS
}

/// Whether `inst` is a `memset` that is not volatile.
fn is_fill(body: &Body<'_>, inst: Inst) -> bool {
    body.intrinsic(inst) == Some(Intrinsic::Memset) && body.effects(inst) == Effects::WRITES_ARGS
}

/// What a plain store, copy or fill writes, which is all that it does write.
fn written_by(body: &Body<'_>, inst: Inst) -> Option<Location> {
    match body[inst].opcode {
        Opcode::Store if body[inst].is_simple_access() => Some(Location::of_access(body, inst)),
        Opcode::Call if is_copy(body, inst) || is_fill(body, inst) => Some(Location::of_argument(body, inst, 0)),
        _ => None,
    }
}

/// Whether `inst` is this lifetime marker of all of `object`.
fn is_marker_of(body: &Body<'_>, inst: Inst, marker: Intrinsic, object: Value) -> bool {
    body.intrinsic(inst) == Some(marker) && body.call_args(inst).last() == Some(&object)
}

/// Groups the accesses that may overlap by a constant distance: those with one base, in one run of 16 bytes.
fn neighbourhoods(location: &Location) -> impl Iterator<Item = (Value, i64)> + use<> {
    let (base, offset) = (location.address.base, location.address.offset);
    let (first, last) = (offset >> 4, offset.wrapping_add(location.size.unwrap_or(1).max(1) as i64 - 1) >> 4);
    let is_wide = !(0..4).contains(&last.wrapping_sub(first)) || location.size.is_none();
    (if is_wide { WHOLE_BASE..=WHOLE_BASE } else { first..=last }).map(move |run| (base, run))
}

/// The neighbourhood of a wide access, which is near all others with its base.
const WHOLE_BASE: i64 = i64::MAX;
