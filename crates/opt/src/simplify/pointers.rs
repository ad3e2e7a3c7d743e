//! Addresses, and compares of them.

use std::cmp::Ordering;

use limpid_ir::{InstData, InstFlags, IntPredicate, Linkage, Opcode, Type, UnnamedAddr, Value};

use super::{Int, holds};
use crate::analysis::{Facts, is_object, object_size, strip_offset};
use crate::body::Body;

#[inline]
pub(super) fn gep(body: &mut Body<'_>, data: &InstData, pointer: Value, index: Value) -> Option<Value> {
    if pointer.as_inst().is_some() && index.as_inst().is_some() {
        return None;
    }
    if body.is_poison(pointer) || body.is_poison(index) {
        return Some(body.poison(Type::PTR));
    }
    let index = if pointer.as_inst().is_some() { body.as_int(index)? as i64 } else { body.as_signed(index)? };
    if pointer.as_inst().is_some() || body.is_undef_or_poison(pointer) {
        return (index == 0 || pointer.as_const().is_some()).then_some(pointer);
    }
    let offset = index.wrapping_mul(body.types().alloc_size(data.source_type) as i64);
    Some(body.offset_address(pointer, offset, data.flags))
}

pub(super) fn compare(body: &mut Body<'_>, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    let answer = if body.is_undef_or_poison(left) || body.is_undef_or_poison(right) {
        holds(predicate, Ordering::Equal)
    } else if left.as_const().is_some() && right.as_inst().is_some() {
        decide(body, predicate.swapped(), right, left)?
    } else {
        decide(body, predicate, left, right)?
    };
    Some(body.bool(answer))
}

/// The number that a constant pointer is, if it was made of one.
pub fn absolute_address(body: &Body<'_>, pointer: Value) -> Option<Int> {
    pointer.as_const()?;
    let (base, offset) = strip_offset(body, pointer);
    let start = match body.constant(base)? {
        limpid_ir::Constant::Zero => 0,
        limpid_ir::Constant::Expr(expr) if expr.opcode == Opcode::IntToPtr => body.as_int(expr.operands[0].into())?,
        _ => return None,
    };
    Some(Int::new(64, start.wrapping_add(offset as u64).into()))
}

fn decide(body: &Body<'_>, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
    if let Some(left) = absolute_address(body, left)
        && let Some(right) = absolute_address(body, right)
    {
        return Some(left.compare(predicate, right));
    }
    if predicate.is_signed() {
        return None;
    }
    if body.is_zero(right) || body.is_zero(left) {
        let (other, order) = if body.is_zero(right) { (left, Ordering::Greater) } else { (right, Ordering::Less) };
        return Facts::without_phis(body).is_non_zero(other).then(|| holds(predicate, order));
    }
    let is_equality = predicate <= IntPredicate::Ne;
    let split = |pointer| if is_equality { strip_offset(body, pointer) } else { strip_inbounds_offset(body, pointer) };
    let (left, right) = (split(left), split(right));
    if left.0 == right.0 {
        return Some(holds(predicate, left.1.cmp(&right.1)));
    }
    (is_equality && are_apart(body, left, right)).then_some(predicate == IntPredicate::Ne)
}

fn strip_inbounds_offset(body: &Body<'_>, pointer: Value) -> (Value, i64) {
    let split = match pointer.as_inst() {
        Some(gep) => body.as_gep(pointer).and_then(|(base, index, stride)| {
            Some((base, (body.as_int(index)? as i64).checked_mul(stride as i64)?, body[gep].flags))
        }),
        None => body.split_address(pointer),
    };
    split.filter(|split| split.2.contains(InstFlags::INBOUNDS)).map_or((pointer, 0), |split| (split.0, split.1))
}

/// Whether two pointers with different bases lie within objects that cannot overlap. Two `alloca`s can, if their
/// lifetimes do not, but only a program that has kept a dead one's address could tell.
fn are_apart(body: &Body<'_>, left: (Value, i64), right: (Value, i64)) -> bool {
    let is_inside = |(base, offset): (Value, i64)| {
        let size = match body.as_global(base) {
            Some(id) if !is_object(body, id) => None,
            Some(id) if body.module[id].as_function().is_some() => Some(1),
            Some(id) => Some(body.types().alloc_size(body.module[id].value_type)),
            None => object_size(body, base),
        };
        size.is_some_and(|size| (offset as u64) < size)
    };
    // The linker may make one of two globals.
    let may_be_merged = |base| {
        body.as_global(base).is_some_and(|id| {
            let global = &body.module[id];
            global.unnamed_addr == UnnamedAddr::Global
                || matches!(global.linkage, Linkage::WeakAny | Linkage::LinkOnceAny | Linkage::Common)
        })
    };
    let are_globals = left.0.as_const().is_some() && right.0.as_const().is_some();
    is_inside(left) && is_inside(right) && !(are_globals && (may_be_merged(left.0) || may_be_merged(right.0)))
}
