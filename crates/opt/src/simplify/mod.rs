//! Finds the constant or the existing value that an instruction equals. It makes no instruction, looks at no use list
//! and needs no analysis, so it can be asked before the instruction exists.

mod aggregates;
mod casts;
mod floats;
mod int;
mod integers;
mod intrinsics;
mod memory;
mod pointers;
pub(crate) mod rules;
mod vectors;
mod wide;

use limpid_ir::{InstData, Intrinsic, Opcode, Type, Value};

use crate::analysis::Facts;
use crate::body::Body;
pub use floats::Real;
pub use int::{Int, holds};
pub use integers::evaluate;
pub use memory::{from_bytes, load_from_constant};
pub use pointers::absolute_address;
pub use rules::{Op, View};
pub use vectors::{lane_count, mask_lanes, splat_value};

/// `data` is not a phi. If it has effects, an answer means that it need not run.
pub fn simplify(body: &mut Body<'_>, data: &InstData, operands: &[Value]) -> Option<Value> {
    let intrinsic = match data.opcode {
        Opcode::Call => Some(body.module[body.as_global(operands[0])?].as_function()?.intrinsic?),
        _ => None,
    };
    let view = View::new(body, data, intrinsic, operands);
    without_rules(body, data, intrinsic, view.as_ref(), operands)
        .or_else(|| rules::find(body, None, &view?.canonical(), data.ty)?.existing_value(body))
}

/// The part of [`simplify`] that is written by hand. `view` is the instruction's.
#[inline]
pub(crate) fn without_rules(
    body: &mut Body<'_>,
    data: &InstData,
    intrinsic: Option<Intrinsic>,
    view: Option<&View>,
    operands: &[Value],
) -> Option<Value> {
    use Opcode::*;
    let simpler = match (data.opcode, operands, view) {
        (Select, &[condition, if_true, if_false], _) => select(body, condition, if_true, if_false),
        (ICmp, &[left, right], _) if body.ty(left) == Type::PTR => {
            return pointers::compare(body, data.int_predicate(), left, right);
        }
        (_, _, Some(view)) => integers::simplify(body, view, data.ty),
        (Load, &[pointer], _) if data.is_simple_access() => return load_from_constant(body, pointer, 0, data.ty),
        (GetElementPtr, &[pointer, index], _) if data.ty == Type::PTR => {
            return pointers::gep(body, data, pointer, index);
        }
        (Call, [_, args @ ..], _) => intrinsics::simplify(body, intrinsic?, data, args),
        (FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp, _, _) => floats::simplify(body, data, operands),
        (Freeze, &[value], _) => return freeze(body, value),
        (ExtractValue, &[aggregate, ref indices @ ..], _) => return aggregates::extract(body, aggregate, indices),
        (InsertValue, &[aggregate, member, ref indices @ ..], _) => {
            return aggregates::insert(body, aggregate, member, indices);
        }
        (ExtractElement, &[vector, lane], _) => return vectors::extract(body, vector, lane),
        (InsertElement, &[vector, element, lane], _) => return vectors::insert(body, vector, element, lane),
        (ShuffleVector, &[first, second, mask], _) => return vectors::shuffle(body, data.ty, first, second, mask),
        (opcode, &[value], _) if opcode.is_cast() => casts::simplify(body, opcode, value, data.ty),
        _ => return None,
    };
    match simpler {
        None if operands.iter().all(|it| it.as_const().is_some()) => vectors::by_lane(body, data, intrinsic, operands),
        _ => simpler,
    }
}

#[inline]
fn select(body: &mut Body<'_>, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    if if_true == if_false {
        return Some(if_true);
    }
    if let Some(condition) = body.as_int_or_splat(condition) {
        return Some(if condition != 0 { if_true } else { if_false });
    }
    if body.is_undef_or_poison(condition) {
        return Some(if if_false.as_const().is_some() { if_false } else { if_true });
    }
    // Poison must not take the place of undef.
    let gives_way = |arm, other| {
        body.is_undef_or_poison(arm)
            && (body.is_poison(arm) || Facts::without_phis(body).implies_poison(other, condition))
    };
    if gives_way(if_true, if_false) { Some(if_false) } else { gives_way(if_false, if_true).then_some(if_true) }
}

fn freeze(body: &mut Body<'_>, value: Value) -> Option<Value> {
    if body.is_undef_or_poison(value) {
        return Some(body.zero(body.ty(value)));
    }
    Facts::without_phis(body).is_well_defined(value).then_some(value)
}
