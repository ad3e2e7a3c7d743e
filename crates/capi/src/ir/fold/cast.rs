//! Casts.

use std::cmp::Ordering;

use limpid_ir::FloatKind;
use limpid_ir::Opcode::{self, *};

use super::{constant, expression, float, lanewise};
use crate::ir::TypeKind::{Float, Int, Pointer};
use crate::ir::{Kind, Op, Type, Value};

pub fn cast(opcode: Opcode, value: Value, to: Type) -> Option<Value> {
    let from = value.ty();
    if opcode == BitCast && from == to {
        return Some(value);
    } else if !is_plausible(opcode, from, to) {
        return None;
    }
    let number = match (value.kind(), opcode) {
        (Kind::Poison, _) => return Some(to.poison()),
        (Kind::Undef, ZExt | SExt | UIToFP | SIToFP) => return Some(to.null()),
        (Kind::Undef, _) => return Some(to.undef()),
        _ if value.is_null() && opcode != AddrSpaceCast => return Some(to.null()),
        (Kind::Expr, _) => return cast_again(opcode, value, to),
        (Kind::Aggregate | Kind::Data, _) if from.lanes() == to.lanes() => {
            return lanewise(Op::new(opcode), to, &[value]);
        }
        (_, BitCast) if value.is_all_ones() => return Some(to.all_ones()),
        (Kind::Int | Kind::Float, BitCast) if to.lanes().is_some() => {
            return Some(expression(Op::new(BitCast), to, None, &[from.vector(1, false).splat(value)]));
        }
        // The order of its halves is the target's to say.
        (_, BitCast) if [from, to].map(Type::float_kind).contains(&Some(FloatKind::PpcFp128)) => return None,
        (Kind::Int | Kind::Float, BitCast | Trunc | ZExt) => value.unsigned(),
        (Kind::Int, SExt) => value.signed(),
        (Kind::Int, UIToFP) => float::from_integer(to.float_kind()?, &value.unsigned())?.into(),
        (Kind::Int, SIToFP) => float::from_integer(to.float_kind()?, &value.signed())?.into(),
        (Kind::Float, FPTrunc | FPExt) => {
            float::convert(from.float_kind()?, value.low_bits(), to.float_kind()?).0.into()
        }
        (Kind::Float, FPToUI | FPToSI) if to.bits() <= 128 => {
            match float::to_integer(from.float_kind()?, value.low_bits(), to.bits(), opcode == FPToSI) {
                Some(number) => number,
                None => return Some(to.poison()),
            }
        }
        _ => return None,
    };
    Some(to.big_number(&number))
}

/// Whether the types are of the classes that the cast is for.
fn is_plausible(opcode: Opcode, from: Type, to: Type) -> bool {
    match (opcode, from.scalar().kind, to.scalar().kind) {
        (BitCast, ..) => from.bits() == to.bits() && from.bits() != 0,
        (Trunc | ZExt | SExt, Int(_), Int(_))
        | (FPTrunc | FPExt, Float(_), Float(_))
        | (FPToUI | FPToSI, Float(_), Int(_))
        | (UIToFP | SIToFP, Int(_), Float(_))
        | (PtrToInt | PtrToAddr, Pointer(_), Int(_))
        | (IntToPtr, Int(_), Pointer(_))
        | (AddrSpaceCast, Pointer(_), Pointer(_)) => from.lanes() == to.lanes(),
        _ => false,
    }
}

/// Makes one cast of two, where that needs no pointer's size.
fn cast_again(opcode: Opcode, first: Value, to: Type) -> Option<Value> {
    let source = first.operand(0)?;
    let joined = match (first.opcode(), opcode) {
        (Trunc | PtrToInt, Trunc) | (BitCast, BitCast) => first.opcode(),
        (AddrSpaceCast, AddrSpaceCast) if source.ty() == to => BitCast,
        (AddrSpaceCast, AddrSpaceCast) => AddrSpaceCast,
        _ => return None,
    };
    constant(Op::new(joined), to, None, &[source])
}

/// `narrow` or `widen`, as the widths need, or a bit cast if they are the same.
pub fn resize_opcode(narrow: Opcode, widen: Opcode, from: Type, to: Type) -> Opcode {
    match from.bits().cmp(&to.bits()) {
        Ordering::Greater => narrow,
        Ordering::Equal => BitCast,
        Ordering::Less => widen,
    }
}

/// `opcode`, or a bit cast if the elements have the same width.
pub fn unless_same_width(opcode: Opcode, from: Type, to: Type) -> Opcode {
    resize_opcode(opcode, opcode, from.scalar(), to.scalar())
}

/// The cast from a pointer to an integer or to another pointer.
pub fn pointer_cast_opcode(from: Type, to: Type) -> Opcode {
    match to.address_space() {
        None => PtrToInt,
        space if space != from.address_space() => AddrSpaceCast,
        _ => BitCast,
    }
}

/// The cast that keeps the value as far as it can.
pub fn cast_opcode(mut from: Type, is_from_signed: bool, mut to: Type, is_to_signed: bool) -> Opcode {
    if from.lanes() == to.lanes() {
        from = from.scalar();
        to = to.scalar();
    }
    match (from.kind, to.kind) {
        (Int(_), Int(_)) => resize_opcode(Trunc, if is_from_signed { SExt } else { ZExt }, from, to),
        (Float(_), Float(_)) => resize_opcode(FPTrunc, FPExt, from, to),
        (Int(_), Float(_)) if is_from_signed => SIToFP,
        (Int(_), Float(_)) => UIToFP,
        (Float(_), Int(_)) if is_to_signed => FPToSI,
        (Float(_), Int(_)) => FPToUI,
        (Int(_), Pointer(_)) => IntToPtr,
        (Pointer(_), Int(_) | Pointer(_)) => pointer_cast_opcode(from, to),
        _ => BitCast,
    }
}
