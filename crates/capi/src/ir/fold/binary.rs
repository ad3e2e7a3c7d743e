//! Arithmetic and logic.

use limpid_ir::Opcode::{self, *};
use num_bigint::BigInt;

use super::{constant, float, lanewise};
use crate::ir::{Kind, Op, Type, Value};

pub fn negate(value: Value) -> Option<Value> {
    match value.as_float() {
        Some((kind, bits)) => Some(value.ty().big_number(&float::negate(kind, bits).into())),
        None if value.is_undefined() && value.ty().fixed_lanes().is_none() => Some(value),
        None => lanewise(Op::new(FNeg), value.ty(), &[value]),
    }
}

pub fn binary(opcode: Opcode, a: Value, b: Value) -> Option<Value> {
    let ty = a.ty();
    let is_float = matches!(opcode, FAdd | FSub | FMul | FDiv | FRem);
    if ty.bits() == 0 || is_float != ty.scalar().float_kind().is_some() {
        return None;
    }
    let commutes = matches!(opcode, Add | Mul | And | Or | Xor | FAdd | FMul);
    let identity = identity(opcode, ty);
    if commutes && Some(a) == identity {
        return Some(b);
    } else if Some(b) == identity {
        return Some(a);
    } else if a.kind() == Kind::Poison || b.kind() == Kind::Poison {
        return Some(ty.poison());
    } else if ty.fixed_lanes().is_none() && (a.is_undefined() || b.is_undefined()) {
        return Some(with_undef(opcode, a, b));
    } else if matches!(opcode, UDiv | SDiv | URem | SRem) && b.is_null() {
        return Some(ty.poison());
    }
    let again = |opcode, a, b| constant(Op::new(opcode), ty, None, &[a, b]);
    match (a.kind(), b.kind(), opcode) {
        (Kind::Int, Kind::Int, _) => Some(integers(opcode, a, b).map_or_else(|| ty.poison(), |it| ty.big_number(&it))),
        (Kind::Float, Kind::Float, _) => {
            Some(ty.big_number(&float::arithmetic(opcode, ty.float_kind()?, a.low_bits(), b.low_bits()).into()))
        }
        _ if ty.lanes().is_some() => lanewise(Op::new(opcode), ty, &[a, b]),
        (_, Kind::Int, Mul | And) if b.is_null() => Some(b),
        (_, Kind::Int, Or) if b.is_all_ones() => Some(b),
        (_, Kind::Int, URem | SRem) if b == ty.number(1) => Some(ty.null()),
        (Kind::Expr, Kind::Int, And) if b.unsigned().bits() <= low_zeros(a) => Some(ty.null()),
        (Kind::Int, _, _) if commutes => again(opcode, b, a),
        (Kind::Int, _, Shl | LShr | AShr | UDiv | SDiv | URem | SRem) if a.is_null() => Some(a),
        (Kind::Expr, _, Add | Xor) if a.opcode() == opcode => {
            let inner = again(opcode, a.operand(1)?, b).filter(|inner| inner.opcode() != opcode)?;
            again(opcode, a.operand(0)?, inner)
        }
        (_, _, Add | Sub) if ty.bits() == 1 => again(Xor, a, b),
        (_, _, Shl | LShr | AShr | UDiv | SDiv) if ty.bits() == 1 => Some(a),
        (_, _, URem | SRem) if ty.bits() == 1 => Some(ty.null()),
        _ => None,
    }
}

/// The right operand that leaves the left as it is.
fn identity(opcode: Opcode, ty: Type) -> Option<Value> {
    Some(match opcode {
        Add | Sub | Or | Xor | Shl | LShr | AShr | FSub => ty.null(),
        Mul | UDiv | SDiv => ty.number(1),
        And => ty.all_ones(),
        FAdd => float::from_double(ty, -0.0),
        FMul | FDiv => float::from_double(ty, 1.0),
        _ => return None,
    })
}

fn with_undef(opcode: Opcode, a: Value, b: Value) -> Value {
    let ty = a.ty();
    let known = if a.is_undefined() { b } else { a };
    match opcode {
        Xor if known.is_undefined() => ty.null(),
        Add | Sub | Xor => ty.undef(),
        UDiv | SDiv | URem | SRem if b.is_undefined() || b.is_null() => ty.poison(),
        Shl | LShr | AShr if b.is_undefined() => ty.poison(),
        _ if known.is_undefined() => a,
        Mul if known.as_int().is_some_and(|factor| factor % 2 == 1) => ty.undef(),
        Or => ty.all_ones(),
        FSub if a == float::from_double(ty, -0.0) => b,
        FAdd | FSub | FMul | FDiv | FRem => float::from_double(ty, f64::NAN),
        _ => ty.null(),
    }
}

/// `None` for poison. The divisor is not zero.
fn integers(opcode: Opcode, a: Value, b: Value) -> Option<BigInt> {
    let width = a.ty().bits();
    let (x, y) = (a.unsigned(), b.unsigned());
    let shift = u64::try_from(&y).ok().filter(|&shift| shift < width);
    Some(match opcode {
        Add => x + y,
        Sub => x - y,
        Mul => x * y,
        UDiv => x / y,
        URem => x % y,
        SDiv | SRem if width > 1 && b.is_all_ones() && x.trailing_zeros() == Some(width - 1) => return None,
        SDiv => a.signed() / b.signed(),
        SRem => a.signed() % b.signed(),
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Shl => x << shift?,
        LShr => x >> shift?,
        _ => a.signed() >> shift?,
    })
}

/// How many low bits of a `ptrtoint` are zero because its variable is aligned.
fn low_zeros(expression: Value) -> u64 {
    let variable = expression.operand(0).filter(|it| expression.opcode() == PtrToInt && it.kind() == Kind::Variable);
    variable.and_then(|variable| variable.global().align).map_or(0, |align| align.log2().into())
}
