//! The intrinsics that can be declared by name: their types, their attributes and their full names.
//!
//! `table.txt` has all of LLVM 22's portable intrinsics, and those of our targets that limpid compiles. A line in
//! brackets gives the function attributes of the lines below it. Each of those is a signature, and the names that have
//! it. A signature is a word for the result and one for each parameter, each with its attributes after a `+`.
//!
//! | Word | Type |
//! |---|---|
//! | `void`, `ptr`, `meta`, `token`, `...`, `{A,B}` | as they say |
//! | `32`, `f32`, `bf16`; `4x32` | the integer or float of that width; a vector of four |
//! | `=N`, `eN` | overloaded type N, or its element |
//! | `wN`, `hN`, `=N/K` | the same with elements of twice or half the width, or with a Kth of the lanes |
//! | `A~N` | an A for each lane of type N |

use std::ffi::CString;
use std::sync::LazyLock;

use limpid_ir::{AttrKind, FloatKind};

use super::{AttrList, AttributeData, Context, Module, Type, TypeKind, Value};

pub struct Intrinsic {
    /// Never zero. The numbers are not LLVM's, which change with each of its releases.
    pub id: u32,
    pub name: CString,
    signature: &'static str,
    function_attributes: &'static str,
}

/// Sorted by name.
static TABLE: LazyLock<Vec<Intrinsic>> = LazyLock::new(|| {
    let mut table = Vec::new();
    let mut function_attributes = "";
    for line in include_str!("table.txt").lines() {
        let Some((signature, names)) = line.split_once(": ") else {
            function_attributes = line.trim_matches(['[', ']']);
            continue;
        };
        let name = |name| CString::new(format!("llvm.{name}")).expect("the table is text");
        table.extend(names.split(' ').map(|it| Intrinsic { id: 0, name: name(it), signature, function_attributes }));
    }
    table.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    (1..).zip(&mut table).for_each(|(id, intrinsic)| intrinsic.id = id);
    table
});

pub fn by_id(id: u32) -> Option<&'static Intrinsic> {
    TABLE.get(id.checked_sub(1)? as usize)
}

/// The intrinsic that a function of this name is. Only one that is overloaded may have a suffix.
pub fn lookup(name: &[u8]) -> Option<&'static Intrinsic> {
    if !name.starts_with(b"llvm.") {
        return None;
    }
    let mut stems = std::iter::successors(Some(name), |stem| Some(&stem[..stem.iter().rposition(|&it| it == b'.')?]));
    let found = &TABLE[stems.find_map(|stem| TABLE.binary_search_by(|it| it.name.as_bytes().cmp(stem)).ok())?];
    (found.is_overloaded() || found.name.as_bytes() == name).then_some(found)
}

impl Intrinsic {
    fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.signature.split(' ').filter(|&word| word != "...")
    }

    pub fn is_overloaded(&self) -> bool {
        self.words().any(|word| type_word(word).contains('='))
    }

    /// `None` if too few types are given, or types that cannot be widened or narrowed.
    pub fn ty(&self, context: Context, overloads: &[Type]) -> Option<Type> {
        let types: Vec<Type> =
            self.words().map(|word| decode(context, type_word(word), overloads)).collect::<Option<_>>()?;
        Some(types[0].function(&types[1..], self.signature.ends_with("...")))
    }

    pub fn full_name(&self, overloads: &[Type]) -> Vec<u8> {
        let mut name = self.name.as_bytes().to_vec();
        overloads.iter().for_each(|&ty| name.extend(format!(".{}", mangle(ty)).bytes()));
        name
    }

    pub fn declare(&self, module: Module, overloads: &[Type]) -> Value {
        let ty = self.ty(module.context, overloads);
        let ty = ty.unwrap_or_else(|| panic!("{:?} cannot be declared with these types", self.name));
        module.find_or_add_function(ty, &self.full_name(overloads))
    }

    /// The attributes of a declaration of type `ty`. One that is mistyped has none.
    pub fn attributes(&self, ty: Type) -> Option<AttrList> {
        let context = ty.context;
        // Only a word that names no overloaded type can be decoded without one.
        let fits = |(word, &member): (&str, &Type)| match decode(context, type_word(word), &[]) {
            Some(fixed) => fixed == member,
            None => !word.contains("+captures") || member.address_space().is_some(),
        };
        if self.words().count() != ty.members().len() || !self.words().zip(ty.members()).all(fits) {
            return None;
        }
        let set = |words: &mut dyn Iterator<Item = &str>, ty| {
            context.attribute_set(words.filter_map(|word| Some(context.attribute(attribute(word, ty)?))).collect())
        };
        let values = self.words().zip(ty.members()).map(|(word, &ty)| set(&mut word.split('+').skip(1), ty));
        context.attribute_list([set(&mut self.function_attributes.split(' '), ty)].into_iter().chain(values).collect())
    }
}

fn type_word(word: &str) -> &str {
    word.split_once('+').map_or(word, |parts| parts.0)
}

/// `kind`, `kind=NUMBER` or `range=LOW..HIGH`, on a value of type `ty`.
fn attribute(word: &str, ty: Type) -> Option<AttributeData> {
    let (name, value) = word.split_once('=').unwrap_or((word, "0"));
    let kind = AttrKind::from_spelling(name)?;
    let Some((low, high)) = value.split_once("..") else { return Some(AttributeData::Enum(kind, value.parse().ok()?)) };
    let words = |bound: &str| Some(ty.scalar().big_number(&bound.parse().ok()?).words());
    Some(AttributeData::Ranges(kind, ty.scalar().int_bits()?, [words(low)?, words(high)?].concat().into()))
}

fn decode(context: Context, word: &str, overloads: &[Type]) -> Option<Type> {
    let part = |word| decode(context, word, overloads);
    let overload = |number: &str| overloads.get(number.parse::<usize>().ok()?).copied();
    let float = |bits: u64| {
        let kinds = [FloatKind::Half, FloatKind::Float, FloatKind::Double, FloatKind::Fp128];
        Some(context.float(kinds.into_iter().find(|kind| u64::from(kind.bits()) == bits)?))
    };
    let scaled = |ty: Type, scale: fn(u64) -> u64| {
        let bits = scale(ty.scalar().bits());
        Some(if ty.scalar().int_bits().is_some() { context.int(bits as u32) } else { float(bits)? }.shaped_like(ty))
    };
    if let Some(fields) = word.strip_prefix('{').and_then(|word| word.strip_suffix('}')) {
        return Some(context.structure(&fields.split(',').map(part).collect::<Option<Vec<_>>>()?, false));
    } else if let Some((lane, number)) = word.split_once('~') {
        return Some(part(lane)?.shaped_like(overload(number)?));
    } else if let Some((whole, divisor)) = word.split_once('/') {
        let (len, is_scalable) = part(whole)?.lanes()?;
        return Some(part(whole)?.scalar().vector(len / divisor.parse::<u32>().ok()?, is_scalable));
    } else if let Some((len, lane)) = word.split_once('x') {
        return Some(part(lane)?.vector(len.parse().ok()?, false));
    }
    Some(match (word, word.split_at(1)) {
        ("void", _) => context.void(),
        ("ptr", _) => context.pointer(0),
        ("meta", _) => context.ty(TypeKind::Metadata, &[]),
        ("token", _) => context.ty(TypeKind::Token, &[]),
        ("bf16", _) => context.float(FloatKind::BFloat),
        (_, ("f", bits)) => float(bits.parse().ok()?)?,
        (_, ("=", number)) => overload(number)?,
        (_, ("e", number)) => overload(number)?.scalar(),
        (_, ("w", number)) => scaled(overload(number)?, |bits| bits * 2)?,
        (_, ("h", number)) => scaled(overload(number)?, |bits| bits / 2)?,
        _ => context.int(word.parse().ok()?),
    })
}

/// How a type is spelled in the name of an intrinsic.
fn mangle(ty: Type) -> String {
    let members =
        |before: &str| ty.members().iter().map(|&member| before.to_owned() + &mangle(member)).collect::<String>();
    let name = String::from_utf8_lossy(&ty.name);
    match ty.kind {
        TypeKind::Int(bits) => format!("i{bits}"),
        TypeKind::Float(FloatKind::BFloat) => "bf16".into(),
        TypeKind::Float(FloatKind::PpcFp128) => "ppcf128".into(),
        TypeKind::Float(kind) => format!("f{}", kind.bits()),
        TypeKind::Pointer(space) => format!("p{space}"),
        TypeKind::Vector { len, scalable } => format!("{}v{len}{}", if scalable { "nx" } else { "" }, members("")),
        TypeKind::Array(len) => format!("a{len}{}", members("")),
        TypeKind::Struct { .. } => format!("sl_{}s", members("")),
        TypeKind::Identified => format!("s_{name}s"),
        TypeKind::Function { variadic } => format!("f_{}{}f", members(""), if variadic { "vararg" } else { "" }),
        TypeKind::Target => {
            format!("t{name}{}{}t", members("_"), ty.integers.iter().map(|it| format!("_{it}")).collect::<String>())
        }
        TypeKind::Void => "isVoid".into(),
        TypeKind::Metadata => "Metadata".into(),
        TypeKind::X86Amx => "x86amx".into(),
        TypeKind::Label => "label".into(),
        TypeKind::Token => "token".into(),
    }
}
