//! The rules for attributes.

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
const ACCESSES: u128 = mask(&[ReadNone, ReadOnly, WriteOnly]);
/// These suit a function or a parameter.
const FOR_BOTH: u128 = ACCESSES | mask(&[NoFree, Preallocated]);
const FOR_FUNCTIONS: u128 = !(FOR_VALUES | FOR_BOTH | mask(&[Alignment, StackAlignment]));
/// A value may have one from each of these.
const EXCLUSIVE: [u128; 7] = [
    EXTENSIONS,
    mask(IN_MEMORY) | mask(&[Nest, Preallocated]),
    mask(&[ByVal, ByRef, InAlloca, Nest, Preallocated, InReg]),
    ACCESSES,
    mask(&[StructRet, Returned]),
    mask(&[Writable, ReadNone]),
    mask(&[Writable, ReadOnly]),
];
/// Pairs that no function may have.
const CONFLICTS: [[AttrKind; 2]; 6] = [
    [NoInline, AlwaysInline],
    [OptimizeNone, OptimizeForSize],
    [OptimizeNone, MinSize],
    [OptimizeNone, OptimizeForDebugging],
    [OptimizeForDebugging, OptimizeForSize],
    [OptimizeForDebugging, MinSize],
];
/// Function attributes whose value is `true`, `false` or nothing.
const SWITCHES: [&[u8]; 7] = [
    b"less-precise-fpmad",
    b"no-infs-fp-math",
    b"no-inline-line-tables",
    b"no-jump-tables",
    b"no-nans-fp-math",
    b"no-signed-zeros-fp-math",
    b"profile-sample-accurate",
];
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
    check_global(function)?;
    for pair in CONFLICTS {
        at_most_one(function.kinds() & mask(&pair))?;
    }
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
    let misplaced = list.result().kinds() & (FOR_PARAMETERS | FOR_BOTH);
    require!(misplaced == 0, "'{}' is no attribute of a result", first(misplaced));
    value(types, list.result(), result)?;
    let mut seen = 0;
    for (index, &ty) in params.iter().enumerate() {
        let set = list.param(index);
        if set.kinds() & !NoUndef.bit() == 0 {
            continue;
        }
        value(types, set, ty)?;
        require!(
            seen & set.kinds() & UNIQUE == 0,
            "only one parameter may be '{}'",
            first(seen & set.kinds() & UNIQUE)
        );
        require!(index < 2 || !set.has(StructRet), "only the first or second parameter may be 'sret'");
        require!(index + 1 == params.len() || !set.has(InAlloca), "only the last parameter may be 'inalloca'");
        let is_like_result = || ty == result || (types.is_vector(ty) && types.bits(ty) == types.bits(result));
        require!(!set.has(Returned) || is_like_result(), "a 'returned' parameter must have the result's type");
        seen |= set.kinds();
    }
    Ok(())
}

/// Checks the attributes that are of a function or variable as a whole.
#[inline]
pub(super) fn check_global(set: &AttrSet) -> Checked {
    let misplaced = set.kinds() & FOR_VALUES;
    require!(misplaced == 0, "'{}' is no attribute of a function or variable", first(misplaced));
    Ok(())
}

/// What else holds where the function is no intrinsic.
#[inline]
pub(super) fn check_ordinary(list: AttrList<'_>, is_assembly: bool) -> Checked {
    let misplaced = list.value_kinds() & (ImmArg.bit() | if is_assembly { 0 } else { ElementType.bit() });
    require!(misplaced == 0, "'{}' is only for intrinsics", first(misplaced));
    Ok(())
}

/// What else holds for the function attributes of a declaration or definition.
pub(super) fn check_declared(set: &AttrSet) -> Checked {
    require!(!set.has(OptimizeNone) || set.has(NoInline), "'optnone' needs 'noinline'");
    require!(!set.has(Builtin), "'builtin' is only for calls");
    for attr in set.attrs() {
        let is_sound = match attr {
            Attr::String(key, value) => match &**key {
                b"frame-pointer" => {
                    matches!(&**value, b"all" | b"none" | b"non-leaf" | b"non-leaf-no-reserve" | b"reserved")
                }
                b"patchable-function-entry" | b"patchable-function-prefix" | b"warn-stack-size" => {
                    str::from_utf8(value).is_ok_and(|number| number.parse::<u32>().is_ok())
                }
                key => matches!(&**value, b"" | b"true" | b"false") || !SWITCHES.contains(&key),
            },
            // One of `alloc`, `realloc` and `free`, and not both `uninitialized` and `zeroed`.
            Attr::Int(AllocKind, kinds) => (kinds & 7).is_power_of_two() && kinds & 24 != 24,
            Attr::Int(VScaleRange, bounds) => {
                let (least, most) = ((bounds >> 32) as u32, *bounds as u32);
                least > 0 && (most == 0 || least <= most)
            }
            _ => true,
        };
        let name = || match attr {
            Attr::String(key, _) => key.escape_ascii().to_string(),
            _ => attr.kind().map_or("", AttrKind::spelling).to_owned(),
        };
        require!(is_sound, "the attribute '{}' cannot have this value", name());
    }
    Ok(())
}

#[inline]
fn at_most_one(kinds: u128) -> Checked {
    let rest = kinds & kinds.wrapping_sub(1);
    require!(rest == 0, "'{}' and '{}' exclude each other", first(kinds), first(rest));
    Ok(())
}

fn value(types: &Types, set: &AttrSet, ty: Type) -> Checked {
    let kinds = set.kinds();
    let unsuited = kinds
        & (FOR_FUNCTIONS
            | if is_int(types, ty) { 0 } else { EXTENSIONS | Range.bit() | AllocAlign.bit() }
            | if is_pointer(types, ty) { 0 } else { FOR_ADDRESSES | ReadNone.bit() | ReadOnly.bit() }
            | if types.is_pointer(ty) { 0 } else { FOR_POINTERS | Preallocated.bit() }
            | if set.has(NoFPClass) && !holds_floats(types, ty) { NoFPClass.bit() } else { 0 });
    require!(unsuited == 0, "'{}' does not apply to a value of type '{}'", first(unsuited), print::ty(types, ty));
    for exclusive in EXCLUSIVE {
        at_most_one(kinds & exclusive)?;
    }
    if let Some(Attr::Ranges { bits, words, .. }) = set.get(Range) {
        let (low, high) = words.split_at(words.len() / 2);
        require!(low != high || low.iter().all(|&word| word == 0), "the bounds of a 'range' must differ");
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
