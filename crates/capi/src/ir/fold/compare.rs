//! Compares and selects.

use std::cmp::Ordering;

use limpid_ir::{FloatPredicate, InstFlags, IntPredicate, Linkage, Opcode, UnnamedAddr};

use super::{float, lanewise};
use crate::ir::{Kind, Op, Type, TypeKind, Value};

pub fn compare(op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
    match (op.opcode, a.ty().scalar().kind) {
        (Opcode::FCmp, TypeKind::Float(_)) => floats(op, ty, a, b),
        (Opcode::ICmp, TypeKind::Int(_) | TypeKind::Pointer(_)) => integers(op, ty, a, b),
        _ => None,
    }
}

fn floats(op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
    let order = match (a.as_float(), b.as_float()) {
        _ if [FloatPredicate::False as u8, FloatPredicate::True as u8].contains(&op.detail) => None,
        _ if a.kind() == Kind::Poison || b.kind() == Kind::Poison => return Some(ty.poison()),
        _ if a.is_undefined() || b.is_undefined() => None,
        (Some((kind, x)), Some((_, y))) => float::compare(kind, x, y),
        _ => return lanewise(op, ty, &[a, b]),
    };
    // A predicate has a bit for each outcome that makes it true.
    let bit = match order {
        Some(Ordering::Equal) => 0,
        Some(Ordering::Greater) => 1,
        Some(Ordering::Less) => 2,
        None => 3,
    };
    Some(ty.number((op.detail >> bit & 1).into()))
}

fn integers(op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
    use IntPredicate::*;
    let answer = |truth: bool| Some(ty.number(truth.into()));
    let predicate = IntPredicate::ALL[usize::from(op.detail)];
    let is_equality = matches!(predicate, Eq | Ne);
    let has_undef = a.is_undefined() || b.is_undefined();
    let order = match (a.kind(), b.kind()) {
        (Kind::Poison, _) | (_, Kind::Poison) => return Some(ty.poison()),
        _ if has_undef && (is_equality || a == b) => return Some(ty.undef()),
        _ if has_undef || (a == b && ty.lanes().is_none()) => Ordering::Equal,
        _ if b.is_null() && matches!(predicate, Uge | Ult) => return answer(predicate == Uge),
        _ if a.is_null() && matches!(predicate, Ule | Ugt) && ty.lanes().is_none() => return answer(predicate == Ule),
        (Kind::Int, Kind::Int) if predicate.is_signed() => a.signed().cmp(&b.signed()),
        (Kind::Int, Kind::Int) => a.unsigned().cmp(&b.unsigned()),
        _ if ty.lanes().is_some() => return lanewise(op, ty, &[a, b]),
        _ if predicate.is_signed() => return None,
        (_, Kind::Zero) if is_never_null(a) => Ordering::Greater,
        (Kind::Zero, _) if is_never_null(b) => Ordering::Less,
        _ if is_equality && has_own_address(a) && has_own_address(b) => Ordering::Less,
        _ => return None,
    };
    answer(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    })
}

fn is_never_null(pointer: Value) -> bool {
    match pointer.kind() {
        Kind::Function | Kind::Variable | Kind::IFunc => {
            pointer.global().linkage != Linkage::ExternWeak && pointer.ty().address_space() == Some(0)
        }
        Kind::Expr if pointer.op().flags.contains(InstFlags::INBOUNDS) => {
            pointer.operand(0).is_some_and(|base| base.is_global() && is_never_null(base))
        }
        kind => kind == Kind::BlockAddress,
    }
}

/// Whether no other global can be at this one's address.
fn has_own_address(value: Value) -> bool {
    use Linkage::*;
    if !matches!(value.kind(), Kind::Function | Kind::Variable | Kind::IFunc) {
        return false;
    }
    let (global, ty) = (value.global(), value.source_type());
    let is_interposable = matches!(global.linkage, WeakAny | LinkOnceAny | Common | ExternWeak);
    let may_be_empty = value.kind() == Kind::Variable && (!ty.is_sized() || is_empty(ty));
    !is_interposable && global.unnamed_addr != UnnamedAddr::Global && !may_be_empty
}

fn is_empty(ty: Type) -> bool {
    match ty.kind {
        TypeKind::Array(len) => len == 0 || is_empty(ty.members()[0]),
        _ => ty.is_struct() && ty.members().iter().all(|&field| is_empty(field)),
    }
}

pub fn select(condition: Value, a: Value, b: Value) -> Option<Value> {
    let is_never_poison = |value: Value| match value.kind() {
        Kind::Int | Kind::Float | Kind::Variable | Kind::Function => true,
        Kind::Zero | Kind::Data => value.ty().lanes().is_some() || value.ty().address_space().is_some(),
        _ => false,
    };
    Some(match (condition.kind(), a.kind(), b.kind()) {
        _ if condition.ty().scalar().int_bits() != Some(1) => return None,
        _ if condition.is_null() => b,
        _ if condition.is_all_ones() => a,
        (Kind::Aggregate, ..) => return lanewise(Op::new(Opcode::Select), a.ty(), &[condition, a, b]),
        (Kind::Poison, ..) => a.ty().poison(),
        (Kind::Undef, ..) if a.is_undefined() => a,
        (Kind::Undef, ..) | (_, Kind::Poison, _) => b,
        (.., Kind::Poison) => a,
        (_, Kind::Undef, _) if is_never_poison(b) => b,
        (.., Kind::Undef) if is_never_poison(a) => a,
        _ if a == b => a,
        _ => return None,
    })
}
