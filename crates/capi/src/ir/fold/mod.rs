//! Folds operations on constants, to the results that LLVM's builder gives. No data layout is asked.
//!
//! The operands may have the wrong types, since only the verifier checks those. Nothing is folded then.

mod binary;
mod cast;
mod compare;
pub mod float;
mod vector;

use limpid_ir::Opcode;

use super::{Kind, Op, Shape, Type, Value};

pub use cast::{cast_opcode, pointer_cast_opcode, resize_opcode, unless_same_width};
pub use vector::insert_value;

/// The constant that an operation gives, unless that takes an instruction.
pub fn constant(op: Op, ty: Type, source_type: Option<Type>, operands: &[Value]) -> Option<Value> {
    use Opcode::*;
    let is_expression = matches!(op.opcode, Add | Sub | Xor | GetElementPtr | Trunc | BitCast)
        || matches!(op.opcode, PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast);
    if is_expression { Some(expression(op, ty, source_type, operands)) } else { simplify(op, ty, operands) }
}

/// A constant expression, or what it folds to.
pub fn expression(op: Op, ty: Type, source_type: Option<Type>, operands: &[Value]) -> Value {
    simplify(op, ty, operands).unwrap_or_else(|| Shape::expression(op, ty, source_type, operands).intern())
}

fn simplify(op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    match (op.opcode, operands) {
        (Opcode::GetElementPtr, [base, indices @ ..]) => address(ty, *base, indices),
        (Opcode::FNeg, &[value]) => binary::negate(value),
        (opcode, &[value]) if opcode.is_cast() => cast::cast(opcode, value, ty),
        (Opcode::Select, &[condition, a, b]) if a.ty() == b.ty() => compare::select(condition, a, b),
        (Opcode::ExtractElement, &[vector, index]) => vector::extract_element(vector, index),
        (Opcode::InsertElement, &[vector, lane, index]) => vector::insert_element(vector, lane, index),
        (Opcode::ShuffleVector, &[a, b, mask]) if a.ty() == b.ty() => vector::shuffle(ty, a, b, &mask.as_mask()),
        (_, &[a, b]) if a.ty() != b.ty() => None,
        (Opcode::ICmp | Opcode::FCmp, &[a, b]) => compare::compare(op, ty, a, b),
        (opcode, &[a, b]) if opcode.is_binary() => binary::binary(opcode, a, b),
        _ => None,
    }
}

/// Folds an operation on vectors, lane by lane.
fn lanewise(op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    if operands.iter().any(|operand| operand.ty().lanes() != ty.lanes()) {
        return None;
    }
    let lane = |index: u32| {
        let lanes: Option<Vec<Value>> = operands.iter().map(|operand| operand.element(index.into())).collect();
        constant(op, ty.scalar(), None, &lanes?)
    };
    let (len, is_scalable) = ty.lanes()?;
    Some(ty.aggregate(&(0..if is_scalable { 1 } else { len }).map(lane).collect::<Option<Vec<_>>>()?))
}

/// The type of a `getelementptr` with these operands.
#[inline]
pub fn address_type(operands: &[Value]) -> Type {
    let base = operands[0].ty();
    operands.iter().map(|it| it.ty()).find(|ty| ty.lanes().is_some()).map_or(base, |ty| base.scalar().shaped_like(ty))
}

fn address(ty: Type, base: Value, indices: &[Value]) -> Option<Value> {
    match base.kind() {
        Kind::Poison => Some(ty.poison()),
        Kind::Undef => Some(ty.undef()),
        _ if !indices.iter().all(|index| index.is_null() || index.is_undefined()) => None,
        _ => Some(if ty == base.ty() { base } else { ty.splat(base) }),
    }
}

/// The offset that `indices` give within a `ty`, as an `i64`.
fn offset(ty: Type, indices: &[Value]) -> Value {
    let null = ty.context.pointer(0).null();
    let address = expression(Op::new(Opcode::GetElementPtr), null.ty(), Some(ty), &[&[null], indices].concat());
    expression(Op::new(Opcode::PtrToInt), ty.context.int(64), None, &[address])
}

pub fn size_of(ty: Type) -> Value {
    offset(ty, &[ty.context.int(32).number(1)])
}

pub fn align_of(ty: Type) -> Value {
    let context = ty.context;
    offset(context.structure(&[context.int(1), ty], false), &[context.int(64).null(), context.int(32).number(1)])
}
