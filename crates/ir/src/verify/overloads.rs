//! From an intrinsic's stem and its arguments to its declaration: the result's type, and the name with its suffixes.

use super::intrinsics::has_sound_sizes;
use super::signatures::{self, Form, is_open};
use crate::intrinsic::listed;
use crate::{FloatKind, FunctionType, Intrinsic, Invalid, Type, TypeKind, Types, print};

/// One declaration of an intrinsic.
#[derive(Clone, Debug)]
pub struct Overload {
    pub intrinsic: Intrinsic,
    /// Such as `llvm.memcpy.p0.p0.i64`.
    pub name: String,
    pub function: FunctionType,
}

/// The declaration of the intrinsic `stem`, which comes without `llvm.` and without suffixes, for these arguments.
/// `result` may be left out where the arguments decide it.
pub fn overload(types: &Types, stem: &str, result: Option<Type>, args: &[Type]) -> Result<Overload, Invalid> {
    let mut name = format!("llvm.{stem}");
    let row = listed(stem).filter(|row| row.suffix.is_empty());
    let intrinsic = Intrinsic::from_name(name.as_bytes()).unwrap_or(Intrinsic::Unknown);
    let portable = signatures::portable(intrinsic).filter(|_| intrinsic.stem() == stem);
    let Some(forms) = portable.or(row.as_ref().map(|row| row.signature)) else {
        return Err(Invalid::new(format!("there is no intrinsic {name:?}; write its name without type suffixes")));
    };
    let newest = forms.split(" | ").next().unwrap_or(forms);
    let variadic = newest.ends_with("...");
    let params = if variadic { &[] } else { args };
    let mistyped = || {
        let spelled: Vec<String> = args.iter().map(|&ty| print::ty(types, ty)).collect();
        let result = result.map(|ty| format!(" and return '{}'", print::ty(types, ty))).unwrap_or_default();
        Invalid::new(format!("'llvm.{stem}' cannot take ({}){result}", spelled.join(", ")))
    };
    let words: Vec<&str> = newest.split(' ').filter(|&word| word != "...").collect();
    if words.len() != 1 + params.len() {
        return Err(Invalid::new(format!("'{name}' takes {} arguments, not {}", words.len() - 1, args.len())));
    }
    let Some(result) = result.or_else(|| implied(types, words[0], &words, params)) else {
        return Err(Invalid::new(format!("the arguments of '{name}' do not decide the type of its result")));
    };
    let function = FunctionType { result, params: params.into(), variadic };
    let is_sound = |_: &Form| has_sound_sizes(types, intrinsic, row.as_ref().map_or("", |row| row.stem), &function);
    let form = Form::matching(types, newest, &function).filter(is_sound).ok_or_else(mistyped)?;
    for ty in suffix_types(types, intrinsic, &form, &function) {
        name = format!("{name}.{}", mangled(types, ty));
    }
    // A target has instructions only for the types that fill its registers.
    if Intrinsic::from_name(name.as_bytes()) != Some(intrinsic) {
        return Err(mistyped());
    }
    Ok(Overload { intrinsic, name, function })
}

/// The type of the result's `word`, if the parameters' types decide it.
fn implied(types: &Types, word: &str, words: &[&str], params: &[Type]) -> Option<Type> {
    let like_result = || Some(params[words[1..].iter().position(|&word| word == "=0")?]);
    let at = |digit: u8| usize::from(digit - b'0').checked_sub(1).map_or_else(like_result, |index| Some(params[index]));
    match (word, word.as_bytes()) {
        (_, [b'{', ..]) => {
            let fields = word[1..word.len() - 1].split(',').map(|field| implied(types, field, words, params));
            types.literal_struct(&fields.collect::<Option<Vec<Type>>>()?, false).ok()
        }
        (_, &[b'=', digit]) => at(digit),
        (_, &[b'e', digit]) => Some(types.scalar(at(digit)?)),
        (_, &[b'm', digit]) => types.with_element(at(digit)?, Type::I1).ok(),
        _ if word == "p" || is_open(word) => like_result(),
        ("void", _) => Some(Type::VOID),
        ("ptr", _) => Some(Type::PTR),
        ("f16", _) => Some(Type::HALF),
        ("bf16", _) => Some(Type::BFLOAT),
        ("f32", _) => Some(Type::FLOAT),
        ("f64", _) => Some(Type::DOUBLE),
        _ => match word.split_once('x') {
            Some((len, lane)) => types.vector(implied(types, lane, words, params)?, len.parse().ok()?).ok(),
            None => types.int(word.parse().ok()?).ok(),
        },
    }
}

/// The types that end the name. As the readers do, a target's intrinsic leaves its pointers out, and LLVM adds them.
fn suffix_types(types: &Types, intrinsic: Intrinsic, form: &Form<'_>, function: &FunctionType) -> Vec<Type> {
    use Intrinsic::*;
    let (result, params) = (function.result, &function.params);
    // The words that are a `ptr` of any address space, or a `p`.
    let pointers: &[usize] = match intrinsic {
        Frexp => return vec![params[0], types.member(result, 1).map_or(result, |field| field.0)],
        GetActiveLaneMask => return vec![result, params[0]],
        VectorInterleave2 => return vec![result],
        VectorDeinterleave2 => return vec![params[0]],
        Ptrmask | ThreadLocalAddress | LaunderInvariantGroup | StripInvariantGroup | ThreadPointer | StackSave => &[0],
        StackAddress | AddressOfReturnAddress | Sponentry | FrameAddress => &[0],
        Memset | MemsetInline | MemsetElementUnorderedAtomic | MemsetPattern | MaskedLoad | MaskedGather => &[1],
        Prefetch | VaStart | VaEnd | VaCopy | StackRestore | EhTypeIdFor | LifetimeStart | LifetimeEnd => &[1],
        ObjectSize => &[1],
        MaskedStore | MaskedScatter | InvariantStart | Annotation => &[2],
        InvariantEnd => &[3],
        Memcpy | MemcpyInline | Memmove | MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic => &[1, 2],
        VarAnnotation => &[1, 2],
        PtrAnnotation => &[0, 2],
        _ => &[],
    };
    let overloaded = form.words().enumerate().filter(|(position, word)| is_open(word) || pointers.contains(position));
    overloaded.map(|(position, _)| form.at(position)).collect()
}

/// A type as the names of intrinsics spell it.
pub fn mangled(types: &Types, ty: Type) -> String {
    match types.kind(ty) {
        &TypeKind::Vector { element, len, scalable } => {
            format!("{}v{len}{}", if scalable { "nx" } else { "" }, mangled(types, element))
        }
        &TypeKind::Array { element, len } => format!("a{len}{}", mangled(types, element)),
        TypeKind::Struct(structure) => match &structure.name {
            Some(name) => format!("s_{}s", String::from_utf8_lossy(name)),
            None => format!("sl_{}s", structure.fields.iter().map(|&it| mangled(types, it)).collect::<String>()),
        },
        TypeKind::Pointer { address_space } => format!("p{address_space}"),
        TypeKind::Float(FloatKind::BFloat) => "bf16".to_owned(),
        TypeKind::Float(FloatKind::PpcFp128) => "ppcf128".to_owned(),
        TypeKind::Float(kind) => format!("f{}", kind.bits()),
        _ => print::ty(types, ty),
    }
}
