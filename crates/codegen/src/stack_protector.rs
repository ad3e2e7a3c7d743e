//! Which functions get a stack guard. Both tiers ask here.

use limpid_ir::{AttrKind, Opcode, Scope, Type, TypeKind, Types};

/// Whether `ty` is or holds an array of bytes of at least `size` bytes.
fn has_buffer(types: &Types, ty: Type, size: u64) -> bool {
    match types.kind(ty) {
        TypeKind::Array { element, len } => *element == Type::I8 && *len >= size,
        TypeKind::Struct(structure) => structure.fields.iter().any(|&field| has_buffer(types, field, size)),
        _ => false,
    }
}

/// Whether the function's attributes and locals call for a guard. Under `sspstrong` any `alloca` does.
pub(crate) fn is_needed(scope: Scope) -> bool {
    let attrs = scope.attrs().function();
    let is_strong = attrs.has(AttrKind::StackProtectStrong);
    if attrs.has(AttrKind::StackProtectReq) || !is_strong && !attrs.has(AttrKind::StackProtect) {
        return attrs.has(AttrKind::StackProtectReq) && !attrs.has(AttrKind::Naked);
    }
    let size = attrs.string("stack-protector-buffer-size").and_then(|text| str::from_utf8(text).ok()?.parse().ok());
    let size = size.unwrap_or(8);
    scope.function.insts.iter().filter(|data| data.opcode == Opcode::Alloca).any(|data| {
        let count = scope.as_int(scope.function.operands_of(data)[0]);
        is_strong || count.is_none_or(|count| count >= size) || has_buffer(scope.types(), data.source_type, size)
    })
}
