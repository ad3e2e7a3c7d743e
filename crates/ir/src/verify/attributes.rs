//! The rules for attributes that bear on how values are passed and how code is made.

use super::Checked;
use super::operations::{holds_floats, is_int, is_pointer, is_sized};
use crate::AttrKind::{self, *};
use crate::{Attr, AttrList, AttrSet, Type, Types, print};

const fn mask(kinds: &[AttrKind]) -> u128 {
    match kinds {
        [] => 0,
        [first, rest @ ..] => first.bit() | mask(rest),
    }
}

const EXTENSIONS: u128 = mask(&[ZExt, SExt, NoExt]);
const IN_MEMORY: &[AttrKind] = &[ByVal, ByRef, StructRet, InAlloca];
/// These also suit a vector of pointers.
const FOR_ADDRESSES: u128 = mask(&[NonNull, Alignment]);
const FOR_POINTERS: u128 = mask(IN_MEMORY)
    | mask(&[Nest, NoAlias, Dereferenceable, DereferenceableOrNull, ElementType, SwiftError])
    | POINTER_USES;
const POINTER_USES: u128 =
    mask(&[Captures, NoCapture, Writable, DeadOnUnwind, DeadOnReturn, Initializes, AllocatedPointer]);
const FOR_PARAMETERS: u128 = mask(IN_MEMORY)
    | mask(&[Nest, Returned, SwiftSelf, SwiftError, SwiftAsync, ImmArg, ElementType, AllocAlign])
    | POINTER_USES;
const FOR_VALUES: u128 =
    EXTENSIONS | FOR_POINTERS | FOR_PARAMETERS | mask(&[InReg, NoUndef, NonNull, Range, NoFPClass]);
const FOR_FUNCTIONS: u128 =
    mask(&[AlwaysInline, NoInline, Naked, NoReturn, NoUnwind, NoRedZone, OptimizeNone, ReturnsTwice])
        | mask(&[
            StackProtect,
            StackProtectReq,
            StackProtectStrong,
            UWTable,
            Cold,
            Hot,
            MinSize,
            OptimizeForSize,
            Memory,
        ]);
/// No two parameters may share one of these.
const UNIQUE: u128 = mask(&[StructRet, Nest, Returned, SwiftSelf, SwiftError, SwiftAsync]);

/// The first kind in a mask that is not empty.
fn first(kinds: u128) -> &'static str {
    AttrKind::from_code(kinds.trailing_zeros().into()).map_or("", AttrKind::spelling)
}

/// Checks the attributes of a function or call with this result and these parameters.
#[inline]
pub(super) fn check(types: &Types, list: AttrList<'_>, result: Type, params: &[Type]) -> Checked {
    let function = list.function();
    require!(
        function.kinds() & FOR_VALUES == 0,
        "'{}' is no attribute of a function",
        first(function.kinds() & FOR_VALUES)
    );
    require!(
        !(function.has(NoInline) && function.has(AlwaysInline)),
        "'noinline' and 'alwaysinline' exclude each other"
    );
    require!(result != Type::VOID || list.result().kinds() == 0, "'void' cannot have attributes");
    if let Some(indices) = function.int(AllocSize) {
        let is_size = |index: u32| params.get(index as usize).is_some_and(|&ty| types.int_bits(ty).is_some());
        let (size, count) = ((indices >> 32) as u32, indices as u32);
        require!(is_size(size) && (count == u32::MAX || is_size(count)), "'allocsize' must name integer parameters");
    }
    if list.value_kinds() & !NoUndef.bit() == 0 {
        return Ok(());
    }
    require!(list.param_ids().len() <= params.len(), "there are attributes for more parameters than there are");
    let misplaced = list.result().kinds() & FOR_PARAMETERS;
    require!(misplaced == 0, "'{}' is no attribute of a result", first(misplaced));
    value(types, list.result(), result)?;
    let mut seen = 0;
    for (index, &ty) in params.iter().enumerate() {
        let set = list.param(index);
        value(types, set, ty)?;
        require!(
            seen & set.kinds() & UNIQUE == 0,
            "only one parameter may be '{}'",
            first(seen & set.kinds() & UNIQUE)
        );
        require!(index < 2 || !set.has(StructRet), "only the first or second parameter may be 'sret'");
        seen |= set.kinds();
    }
    Ok(())
}

fn value(types: &Types, set: &AttrSet, ty: Type) -> Checked {
    let kinds = set.kinds();
    let unsuited = kinds
        & (FOR_FUNCTIONS
            | if is_int(types, ty) { 0 } else { EXTENSIONS | Range.bit() }
            | if is_pointer(types, ty) { 0 } else { FOR_ADDRESSES }
            | if types.is_pointer(ty) { 0 } else { FOR_POINTERS }
            | if set.has(NoFPClass) && !holds_floats(types, ty) { NoFPClass.bit() } else { 0 });
    require!(unsuited == 0, "'{}' does not apply to a value of type '{}'", first(unsuited), print::ty(types, ty));
    for exclusive in [kinds & EXTENSIONS, kinds & mask(IN_MEMORY)] {
        require!(
            exclusive.count_ones() <= 1,
            "'{}' and '{}' exclude each other",
            first(exclusive),
            first(exclusive & (exclusive - 1))
        );
    }
    if let Some(Attr::Ranges { bits, .. }) = set.get(Range) {
        require!(types.int_bits(types.scalar(ty)) == Some(*bits), "a 'range' must have the width of its value");
    }
    if let Some(Attr::Ranges { words, .. }) = set.get(Initializes) {
        let ascends = words.is_sorted_by(|&earlier, &later| (earlier as i64) < later as i64);
        require!(ascends && !words.is_empty(), "the ranges of 'initializes' must ascend");
    }
    for &kind in IN_MEMORY {
        require!(
            set.ty(kind).is_none_or(|held| is_sized(types, held)),
            "'{}' needs a type that has a size",
            kind.spelling()
        );
    }
    Ok(())
}
