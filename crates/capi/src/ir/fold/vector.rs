//! The members of vectors and aggregates.

use limpid_ir::Opcode;

use crate::ir::{Kind, POISON_LANE, Type, Value};

pub fn extract_element(vector: Value, index: Value) -> Option<Value> {
    let ((len, is_scalable), lane) = (vector.ty().lanes()?, vector.ty().scalar());
    match index.as_int() {
        _ if vector.kind() == Kind::Poison || index.is_undefined() => Some(lane.poison()),
        _ if vector.kind() == Kind::Undef => Some(lane.undef()),
        Some(index) if index >= len.into() && !is_scalable => Some(lane.poison()),
        index => vector.element(index?),
    }
}

pub fn insert_element(vector: Value, lane: Value, index: Value) -> Option<Value> {
    match index.as_int() {
        _ if index.is_undefined() => Some(vector.ty().poison()),
        _ if vector.is_null() && lane.is_null() => Some(vector),
        Some(index) if index >= vector.ty().fixed_lanes()?.into() => Some(vector.ty().poison()),
        index => insert_value(vector, lane, index?),
    }
}

pub fn shuffle(ty: Type, a: Value, b: Value, mask: &[u32]) -> Option<Value> {
    if mask.iter().all(|&lane| lane == POISON_LANE) {
        return Some(ty.poison());
    }
    // This is how bitcode spells a scalable splat.
    let inserts_first = a.opcode() == Opcode::InsertElement && a.operand(2).is_some_and(Value::is_null);
    if inserts_first && mask.iter().all(|&lane| lane == 0) {
        return Some(ty.splat(a.operand(1)?));
    }
    let len = u64::from(a.ty().fixed_lanes()?);
    let lane = |&index: &u32| match u64::from(index) {
        index if index >= 2 * len => Some(ty.scalar().undef()),
        index if index >= len => b.element(index - len),
        index => a.element(index),
    };
    Some(ty.aggregate(&mask.iter().map(lane).collect::<Option<Vec<_>>>()?))
}

pub fn insert_value(aggregate: Value, member: Value, index: u64) -> Option<Value> {
    let ty = aggregate.ty();
    if !member.is_constant() || ty.member(index)? != member.ty() {
        return None;
    }
    let members =
        (0..ty.member_count()).map(|each| aggregate.element(each).map(|old| if each == index { member } else { old }));
    Some(ty.aggregate(&members.collect::<Option<Vec<_>>>()?))
}
