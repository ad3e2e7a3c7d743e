//! Values as the bytes that they are in memory: what a load gives of what a store or a `memset` wrote.

use limpid_ir::{Opcode, Type, TypeKind, Types, Value};
use smallvec::SmallVec;

use crate::body::Builder;

/// Whether a value of this type can be taken apart and put together as an integer.
pub fn is_plain(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Int(..=128)) || [Type::PTR, Type::FLOAT, Type::DOUBLE, Type::HALF].contains(&ty)
}

/// The size of a vector's lanes, if they are whole bytes that can be reinterpreted.
pub fn lane_size(types: &Types, ty: Type) -> Option<u64> {
    let lane = types.scalar(ty);
    (lane != ty && is_plain(types, lane) && matches!(types.bits(lane), 8 | 16 | 32 | 64))
        .then(|| types.store_size(lane))
}

/// A value as another type of the same size in memory.
pub fn convert(builder: &mut Builder<'_, '_>, mut value: Value, ty: Type) -> Value {
    let (types, from) = (builder.body.types(), builder.body.ty(value));
    if types.bits(from) != types.bits(ty) {
        let bytes = builder.body.int_type(8 * types.store_size(ty) as u32);
        value = match types.int_bits(from) {
            Some(_) => builder.cast(Opcode::ZExt, value, bytes),
            None => builder.reinterpret(value, bytes),
        };
        if types.int_bits(ty).is_some() {
            return builder.cast(Opcode::Trunc, value, ty);
        }
    }
    builder.reinterpret(value, ty)
}

/// `size` bytes of a value, from `offset` on. Of a vector they are whole lanes.
pub fn part_of(builder: &mut Builder<'_, '_>, value: Value, offset: u64, size: u64) -> Value {
    let (types, ty) = (builder.body.types(), builder.body.ty(value));
    match lane_size(types, ty) {
        _ if size == types.store_size(ty) => value,
        Some(lane) if size == lane => builder.extract_element(value, (offset / lane) as u32),
        Some(lane) => {
            let lanes: SmallVec<[_; 16]> =
                (offset / lane..(offset + size) / lane).map(|lane| Some(lane as u32)).collect();
            builder.shuffle(value, None, &lanes)
        }
        None => {
            let (int, narrow) =
                (builder.body.int_type(8 * types.store_size(ty) as u32), builder.body.int_type(8 * size as u32));
            let whole = convert(builder, value, int);
            let shifted = builder.with_int(Opcode::LShr, whole, 8 * offset as i64);
            builder.cast(Opcode::Trunc, shifted, narrow)
        }
    }
}

/// A value of as many bytes as `ty` has, each of them `byte`. `ty` is plain, or a vector of that.
pub fn filled(builder: &mut Builder<'_, '_>, byte: Value, ty: Type) -> Value {
    let size = builder.body.types().store_size(ty) as u32;
    if builder.body.is_zero(byte) {
        builder.body.zero(ty)
    } else if builder.body.types().is_vector(ty) {
        builder.broadcast(byte, size)
    } else {
        let int = builder.body.int_type(8 * size);
        let (wide, ones) = (builder.cast(Opcode::ZExt, byte, int), builder.body.wide_int(int, u128::MAX / 0xff));
        builder.binary(Opcode::Mul, wide, ones)
    }
}
