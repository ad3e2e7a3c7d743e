//! The type rules of the pure operations, which instructions and constant expressions share.

use super::Checked;
use crate::fold::Lookup;
use crate::{ConstExpr, Constant, Opcode, Type, TypeKind, Types, print};

/// An operation, with its operands behind closures so that both kinds of user can supply them.
pub(super) struct Operation<'a, 'c> {
    pub types: &'a Types,
    pub opcode: Opcode,
    pub result: Type,
    pub source_type: Type,
    pub operands: &'a [Type],
    /// An operand's value, if it is a constant. A plain index is an `Int`.
    pub constant: &'a dyn Fn(usize) -> Option<Constant<'c>>,
    pub lookup: Lookup<'a, 'c>,
}

/// Checks a constant expression of type `result`.
pub fn expression(types: &Types, result: Type, expr: &ConstExpr<'_>, lookup: Lookup<'_, '_>) -> Checked {
    let operands: smallvec::SmallVec<[Type; 8]> = expr.operands.iter().map(|&operand| lookup(operand).0).collect();
    let constant = &|index: usize| Some(lookup(expr.operands[index]).1);
    Operation {
        types,
        opcode: expr.opcode,
        result,
        source_type: expr.source_type,
        operands: &operands,
        constant,
        lookup,
    }
    .check()
}

pub(super) fn is_int(types: &Types, ty: Type) -> bool {
    types.int_bits(types.scalar(ty)).is_some()
}

pub(super) fn is_float(types: &Types, ty: Type) -> bool {
    types.float_kind(types.scalar(ty)).is_some()
}

/// Whether a type is floats, maybe in arrays or structures.
pub(super) fn holds_floats(types: &Types, mut ty: Type) -> bool {
    while let Some((member, _)) = types.member(ty, 0) {
        ty = member;
    }
    is_float(types, ty)
}

pub(super) fn is_pointer(types: &Types, ty: Type) -> bool {
    types.is_pointer(types.scalar(ty))
}

/// A vector's length and whether it is scalable.
pub(super) fn shape(types: &Types, ty: Type) -> Option<(u32, bool)> {
    if let TypeKind::Vector { len, scalable, .. } = *types.kind(ty) { Some((len, scalable)) } else { None }
}

/// Whether a value may have this type.
pub(super) fn is_value(types: &Types, ty: Type) -> bool {
    !matches!(types.kind(ty), TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_))
}

/// Whether memory can hold this type, be its size fixed or not.
pub(super) fn is_sized(types: &Types, ty: Type) -> bool {
    let is_scalable =
        |ty: Type| matches!(types.kind(ty), TypeKind::Vector { .. } | TypeKind::Target(_) | TypeKind::X86Amx);
    types[ty].sized
        || match types.kind(ty) {
            TypeKind::Struct(structure) => structure.fields.first().copied().is_some_and(is_scalable),
            TypeKind::Array { element, .. } => is_scalable(*element),
            _ => is_scalable(ty),
        }
}

impl Operation<'_, '_> {
    #[inline]
    pub fn check(&self) -> Checked {
        use Opcode::*;
        let (types, result) = (self.types, self.result);
        let is_mask_for = |mask, ty| types.scalar(mask) == Type::I1 && shape(types, mask) == shape(types, ty);
        let is_valid = match (self.opcode, self.operands) {
            (GetElementPtr, [base, ..]) => return self.getelementptr(*base),
            (FNeg, &[operand]) => operand == result && is_float(types, result),
            (Freeze, &[operand]) => operand == result && is_value(types, result) && result != Type::TOKEN,
            (FAdd | FSub | FMul | FDiv | FRem, &[a, b]) => a == result && b == result && is_float(types, result),
            (opcode, &[a, b]) if opcode.is_binary() => a == result && b == result && is_int(types, result),
            (opcode, &[from]) if opcode.is_cast() => self.is_valid_cast(from),
            (ICmp, &[a, b]) => a == b && (is_int(types, a) || is_pointer(types, a)) && is_mask_for(result, a),
            (FCmp, &[a, b]) => a == b && is_float(types, a) && is_mask_for(result, a),
            (Select, &[condition, a, b]) => {
                let is_selectable = is_value(types, a) && a != Type::TOKEN;
                a == result && b == result && is_selectable && (condition == Type::I1 || is_mask_for(condition, a))
            }
            (ExtractElement, &[vector, index]) => self.is_lane(vector, result, index),
            (InsertElement, &[vector, lane, index]) => vector == result && self.is_lane(vector, lane, index),
            (ShuffleVector, &[a, b, mask]) => a == b && self.is_valid_shuffle(a, mask),
            (ExtractValue, &[aggregate, _, ..]) => self.member(aggregate, 1) == Some(result),
            (InsertValue, &[aggregate, member, _, ..]) => {
                aggregate == result && self.member(aggregate, 2) == Some(member)
            }
            _ => false,
        };
        require!(is_valid, "{}", self.complaint());
        Ok(())
    }

    #[cold]
    fn complaint(&self) -> String {
        let spelled: Vec<String> = self.operands.iter().take(4).map(|&ty| print::ty(self.types, ty)).collect();
        let (opcode, operands, result) =
            (self.opcode.spelling(), spelled.join("', '"), print::ty(self.types, self.result));
        let mask = if self.opcode == Opcode::ShuffleVector { " with this mask" } else { "" };
        format!("'{opcode}' cannot make '{result}' from '{operands}'{mask}")
    }

    fn is_lane(&self, vector: Type, lane: Type, index: Type) -> bool {
        self.types.is_vector(vector) && self.types.scalar(vector) == lane && self.types.int_bits(index).is_some()
    }

    fn is_valid_cast(&self, from: Type) -> bool {
        use Opcode::*;
        let (types, to) = (self.types, self.result);
        let (from_bits, to_bits) = (types.bits(types.scalar(from)), types.bits(types.scalar(to)));
        let goes = |source: fn(&Types, Type) -> bool, target: fn(&Types, Type) -> bool| {
            source(types, from) && target(types, to) && shape(types, from) == shape(types, to)
        };
        match self.opcode {
            Trunc => goes(is_int, is_int) && from_bits > to_bits,
            ZExt | SExt => goes(is_int, is_int) && from_bits < to_bits,
            FPTrunc => goes(is_float, is_float) && from_bits > to_bits,
            FPExt => goes(is_float, is_float) && from_bits < to_bits,
            FPToUI | FPToSI => goes(is_float, is_int),
            UIToFP | SIToFP => goes(is_int, is_float),
            PtrToInt => goes(is_pointer, is_int),
            PtrToAddr => goes(is_pointer, is_int) && from_bits == to_bits,
            IntToPtr => goes(is_int, is_pointer),
            AddrSpaceCast => goes(is_pointer, is_pointer) && from != to,
            _ if is_pointer(types, from) || is_pointer(types, to) => {
                let lanes = |ty| shape(types, ty).unwrap_or((1, false));
                types.scalar(from) == types.scalar(to) && lanes(from) == lanes(to)
            }
            _ => {
                let bits = |ty| if ty == Type::X86_AMX { 8192 } else { types.bits(ty) };
                let size = |ty| (bits(ty), shape(types, ty).is_some_and(|shape| shape.1));
                bits(from) != 0 && size(from) == size(to)
            }
        }
    }

    fn is_valid_shuffle(&self, source: Type, mask: Type) -> bool {
        let types = self.types;
        let (Some((len, scalable)), Some(mask_shape)) = (shape(types, source), shape(types, mask)) else {
            return false;
        };
        let is_lane = |lane: Constant<'_>| match lane {
            Constant::Int(index) => index < 2 * u64::from(len),
            _ => matches!(lane, Constant::Undef | Constant::Poison),
        };
        let is_in_range = match (self.constant)(2) {
            Some(Constant::Zero | Constant::Undef | Constant::Poison) => true,
            Some(Constant::Data(bytes)) => bytes.as_chunks().0.iter().all(|&lane| u32::from_le_bytes(lane) < 2 * len),
            Some(lanes @ (Constant::Aggregate(_) | Constant::Splat(_))) => {
                lanes.operands().iter().all(|&lane| is_lane((self.lookup)(lane).1))
            }
            _ => false,
        };
        let is_result =
            shape(types, self.result) == Some(mask_shape) && types.scalar(self.result) == types.scalar(source);
        types.scalar(mask) == Type::I32 && mask_shape.1 == scalable && is_in_range && is_result
    }

    /// The member of `aggregate` that the operands from `first` on name.
    fn member(&self, aggregate: Type, first: usize) -> Option<Type> {
        (first..self.operands.len()).try_fold(aggregate, |ty, index| Some(self.types.member(ty, self.field(index)?)?.0))
    }

    /// The `i32` that an operand is, or that it has in every lane.
    fn field(&self, operand: usize) -> Option<u64> {
        match (self.constant)(operand).filter(|_| self.types.scalar(self.operands[operand]) == Type::I32)? {
            Constant::Int(field) => Some(field),
            Constant::Zero => Some(0),
            Constant::Splat(lane) => {
                if let Constant::Int(field) = (self.lookup)(lane).1 {
                    Some(field)
                } else {
                    None
                }
            }
            Constant::Data(bytes) => {
                let (first, rest) = bytes.as_chunks().0.split_first()?;
                rest.iter().all(|lane| lane == first).then(|| u32::from_le_bytes(*first).into())
            }
            _ => None,
        }
    }

    fn getelementptr(&self, base: Type) -> Checked {
        let types = self.types;
        require!(is_pointer(types, base), "'getelementptr' needs a pointer, not '{}'", print::ty(types, base));
        require!(types.scalar(self.result) == types.scalar(base), "{}", self.complaint());
        require!(is_sized(types, self.source_type), "'getelementptr' cannot index a type that has no size");
        let (mut indexed, mut lanes) = (self.source_type, shape(types, base));
        for (position, &index) in self.operands.iter().enumerate().skip(1) {
            require!(is_int(types, index), "an index must be an integer, not '{}'", print::ty(types, index));
            if let Some(own) = shape(types, index) {
                require!(*lanes.get_or_insert(own) == own, "the vectors of a 'getelementptr' differ in length");
            }
            let next = match *types.kind(indexed) {
                _ if position == 1 => Some(indexed),
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
                _ => self.field(position).and_then(|field| Some(types.member(indexed, field)?.0)),
            };
            require!(
                next.is_some(),
                "index {position} names no member of '{}'; a field is a constant i32",
                print::ty(types, indexed)
            );
            indexed = next.unwrap_or(indexed);
        }
        require!(shape(types, self.result) == lanes, "{}", self.complaint());
        Ok(())
    }
}
