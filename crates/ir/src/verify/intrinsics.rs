//! The rules for intrinsics: what a declaration's type must be, and what a call's constant arguments may say.

use rustc_hash::FxHashMap;

use super::Checked;
use super::operations::{is_int, shape};
use super::overloads::mangled;
use super::signatures::{self, Form};
use crate::intrinsic::{Listed, listed};
use crate::{
    AttrKind, Call, Constant, FloatPredicate, FunctionType, GlobalId, Intrinsic, Invalid, Module, Opcode, Scope, Type,
    Types, Value,
};

const ROUNDINGS: [&str; 6] = ["dynamic", "tonearest", "downward", "upward", "towardzero", "tonearestaway"];
const EXCEPTIONS: [&str; 3] = ["ignore", "maytrap", "strict"];

/// For each intrinsic that was met, a bit for each argument that must be a constant.
pub(super) type Immediates = FxHashMap<GlobalId, u32>;

fn row(module: &Module, id: GlobalId) -> Option<Listed<'_>> {
    listed(str::from_utf8(module.name(id)).ok()?.strip_prefix("llvm.")?)
}

fn signature(module: &Module, id: GlobalId, intrinsic: Intrinsic) -> Option<&'static str> {
    signatures::portable(intrinsic).or_else(|| Some(row(module, id)?.signature))
}

/// What a function is by its name and its type; `None` unless the name starts with `llvm.`.
pub(crate) fn identify(module: &Module, id: GlobalId) -> Option<Intrinsic> {
    let intrinsic = Intrinsic::from_name(module.name(id))?;
    let Some(forms) = signature(module, id, intrinsic) else { return Some(intrinsic) };
    let (types, function) = (&module.types, module.function_type(id));
    let stem = row(module, id).map_or("", |row| row.stem);
    let fits = Form::matching(types, forms, function).is_some() && has_sound_sizes(types, intrinsic, stem, function);
    Some(if fits { intrinsic } else { Intrinsic::Mistyped })
}

/// What is wrong with a call of an [`Intrinsic::Mistyped`].
pub fn mistyped(name: &[u8]) -> Invalid {
    Invalid::new(format!("the intrinsic '{}' cannot have this type", name.escape_ascii()))
}

/// The name that a target's intrinsic has by its types, if that is not the one written.
///
/// Targets choose an instruction by the whole name, and LLVM corrects names as it reads them.
pub fn corrected_name(module: &Module, id: GlobalId) -> Option<Vec<u8>> {
    let (types, name) = (&module.types, module.name(id));
    let row = row(module, id).filter(|_| Intrinsic::from_name(name) == Some(Intrinsic::Target))?;
    let form = Form::matching(types, row.signature, module.function_type(id))?;
    let written: String =
        row.suffix.split('.').skip(1).filter(|it| !it.starts_with('p')).flat_map(|it| [".", it]).collect();
    let wanted: String = form.overloaded().map(|ty| format!(".{}", mangled(types, ty))).collect();
    (written != wanted).then(|| [&name[..name.len() - row.suffix.len()], wanted.as_bytes()].concat())
}

/// What signatures cannot say of widths and lengths. `function` fits its signature.
pub(super) fn has_sound_sizes(types: &Types, intrinsic: Intrinsic, stem: &str, function: &FunctionType) -> bool {
    use Intrinsic::*;
    let (result, params) = (function.result, &function.params);
    let bits = |ty| types.bits(types.scalar(ty));
    let lanes = |ty| shape(types, ty).map_or(1, |shape| shape.0);
    let shares_lanes = |a, b| types.scalar(a) == types.scalar(b);
    let is_double = |whole, half| shares_lanes(whole, half) && lanes(whole) == 2 * lanes(half);
    match (intrinsic, stem) {
        (Bswap, _) => bits(result).is_multiple_of(16),
        (SCmp | UCmp, _) => bits(result) >= 2,
        (StepVector, _) => is_int(types, result) && bits(result) >= 8,
        (GetActiveLaneMask, _) => types.is_vector(result),
        (CttzElts, _) => is_int(types, params[0]),
        (VectorExtract, _) => shares_lanes(result, params[0]),
        (VectorInsert, _) => shares_lanes(result, params[1]),
        (VectorInterleave2, _) => is_double(result, params[0]),
        (VectorDeinterleave2, _) => types.member(result, 0).is_some_and(|half| is_double(params[0], half.0)),
        (VectorPartialReduceAdd, _) => {
            is_int(types, result) && shares_lanes(result, params[1]) && lanes(params[1]).is_multiple_of(lanes(result))
        }
        (FptruncRound, _) | (Constrained, "fptrunc") => bits(result) < bits(params[0]),
        (Constrained, "fpext") => bits(result) > bits(params[0]),
        _ => true,
    }
}

#[inline]
pub(super) fn check_call(scope: Scope<'_>, call: Call<'_>, id: GlobalId, known: &mut Immediates) -> Checked {
    let Some(intrinsic) = call.intrinsic() else {
        return Err(super::invalid(format_args!("an intrinsic must be called with the type that it is declared with")));
    };
    if intrinsic == Intrinsic::Mistyped {
        return Err(mistyped(scope.module.name(id)));
    }
    let immediates = *known.entry(id).or_insert_with(|| {
        let form = |forms| Form::matching(scope.types(), forms, call.signature());
        signature(scope.module, id, intrinsic).and_then(form).map_or(0, |form| form.immediates())
    });
    let declared = call.callee_attrs();
    for (index, arg) in call.args().iter().enumerate() {
        if immediates.unbounded_shr(index as u32) & 1 != 0 || declared.param(index).has(AttrKind::ImmArg) {
            let value = arg.as_const().map(|arg| scope.constant(arg));
            let is_number = matches!(value, Some(Constant::Int(_) | Constant::WideInt(_) | Constant::Float(_)));
            require!(is_number, "argument {} of this intrinsic must be a plain number", index + 1);
        }
    }
    let may_unwind = matches!(intrinsic, Intrinsic::DoNothing | Intrinsic::Unknown);
    require!(
        may_unwind || scope.function[call.inst].opcode == Opcode::Call,
        "this intrinsic can only be used by 'call'"
    );
    arguments(scope, call, id, intrinsic)
}

fn arguments(scope: Scope<'_>, call: Call<'_>, id: GlobalId, intrinsic: Intrinsic) -> Checked {
    use Intrinsic::*;
    let (types, result) = (scope.types(), call.signature().result);
    let number = |arg: Value| scope.as_int(arg).unwrap_or(0);
    match (intrinsic, call.args()) {
        (VaStart, _) => require!(scope.signature().variadic, "'llvm.va_start' needs a variadic function"),
        (Prefetch, &[_, write, locality, is_data]) => require!(
            number(write) < 2 && number(locality) < 4 && number(is_data) < 2,
            "the hints of 'llvm.prefetch' are at most 1, 3 and 1"
        ),
        (IsFpClass, &[_, classes]) => require!(number(classes) < 1 << 10, "there are only ten classes of float"),
        (SMulFix | SMulFixSat | SDivFix | SDivFixSat, &[_, _, scale]) => {
            require!(number(scale) < types.bits(types.scalar(result)), "the scale must be less than the width")
        }
        (UMulFix | UMulFixSat | UDivFix | UDivFixSat, &[_, _, scale]) => {
            require!(number(scale) <= types.bits(types.scalar(result)), "the scale must be at most the width")
        }
        (MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic, &[.., size]) => {
            require!(number(size).is_power_of_two(), "the size of an element must be a power of two")
        }
        (VectorExtract, &[whole, index]) => return subvector(types, scope.ty(whole), result, number(index)),
        (VectorInsert, &[_, part, index]) => return subvector(types, result, scope.ty(part), number(index)),
        (ThreadLocalAddress, &[address]) => require!(
            scope.as_global(address).is_none_or(|global| scope.module[global].tls.is_some()),
            "'llvm.threadlocal.address' needs a thread-local"
        ),
        (StackProtector, &[_, slot]) => require!(slot.as_inst().is_some(), "'llvm.stackprotector' needs an 'alloca'"),
        (FptruncRound, &[_, mode]) => return one_of(scope, mode, "round.", &ROUNDINGS[1..]),
        (Constrained, _) => return constrained(scope, call, id),
        _ => {}
    }
    Ok(())
}

fn subvector(types: &Types, whole: Type, part: Type, index: u64) -> Checked {
    let Some(((whole, is_scalable), (part, _))) = shape(types, whole).zip(shape(types, part)) else { return Ok(()) };
    require!(index.is_multiple_of(part.into()), "the index must be a multiple of the subvector's length");
    require!(
        is_scalable || index.saturating_add(part.into()) <= whole.into(),
        "the subvector must lie inside the vector"
    );
    Ok(())
}

/// The last argument says what exceptions may do. Before it comes a rounding mode or a predicate, if anything.
fn constrained(scope: Scope<'_>, call: Call<'_>, id: GlobalId) -> Checked {
    let (Some(row), &[.., before, last]) = (row(scope.module, id), call.args()) else { return Ok(()) };
    if row.stem.starts_with("fcmp") {
        let is_predicate =
            |text: &[u8]| !matches!(text, b"true" | b"false") && FloatPredicate::from_spelling(text).is_some();
        require!(text_of(scope, before).is_some_and(is_predicate), "expected a predicate, such as !\"oeq\"");
    } else if scope.ty(before) == Type::METADATA {
        one_of(scope, before, "round.", &ROUNDINGS)?;
    }
    one_of(scope, last, "fpexcept.", &EXCEPTIONS)
}

fn one_of(scope: Scope<'_>, arg: Value, prefix: &str, words: &[&str]) -> Checked {
    let word = text_of(scope, arg).and_then(|text| text.strip_prefix(prefix.as_bytes()));
    require!(
        words.iter().any(|it| Some(it.as_bytes()) == word),
        "expected '{prefix}' and one of: {}",
        words.join(", ")
    );
    Ok(())
}

fn text_of(scope: Scope<'_>, arg: Value) -> Option<&[u8]> {
    let Constant::Metadata(node) = scope.constant(arg.as_const()?) else { return None };
    scope.module.metadata.node(node).as_string()
}
