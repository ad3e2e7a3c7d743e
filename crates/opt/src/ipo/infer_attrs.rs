//! `inferattrs`: gives the declarations of C library functions the attributes that the standard implies.

use limpid_ir::{Attr, AttrKind, AttrListId, FunctionType, GlobalKind, Module, Type};
use limpid_observe::Observer;

use super::function_attrs::with_summary;
use super::{Summary, Unit};
use crate::analysis::{Effects, ParamFacts};

const READS: Effects = Effects::READS_ARGS;
const ARGS: Effects = Effects::ARGS;
const HEAP: Effects = Effects::HIDDEN;
/// It may read the locale.
const ONLY_READS: Effects = Effects::READS;
const ERRNO: Effects = Effects::WRITES_ERRNO;
const ANY_MEMORY: Effects = Effects::MEMORY.union(Effects::MAY_NOT_RETURN);

/// Names, what they may do, and their result and parameters. `i` is an `int`, `l` a `long`, `d` a `double`, `f` a
/// `float` and `v` nothing. Pointers: `n` is new memory; `r`, `w` and `u` are only read, only written, or used, and not
/// kept; `R` is only read but may be returned; `p` is any.
const LIBRARY: &[(&str, Effects, &str)] = &[
    ("strlen", READS, "l r"),
    ("strnlen", READS, "l rl"),
    ("strcmp", READS, "i rr"),
    ("strncmp memcmp bcmp", READS, "i rrl"),
    ("strspn strcspn", READS, "l rr"),
    ("strchr strrchr", READS, "p Ri"),
    ("memchr memrchr", READS, "p Ril"),
    ("strstr strpbrk", READS, "p Rr"),
    ("strcpy strcat stpcpy", ARGS, "p pr"),
    ("strncpy strncat stpncpy memcpy memmove mempcpy", ARGS, "p prl"),
    ("memset", Effects::WRITES_ARGS, "p pil"),
    ("strcasecmp strcoll", ONLY_READS, "i rr"),
    ("strncasecmp", ONLY_READS, "i rrl"),
    ("atoi", ONLY_READS, "i r"),
    ("atol atoll", ONLY_READS, "l r"),
    ("atof", ONLY_READS, "d r"),
    ("getenv", ONLY_READS, "p r"),
    ("strtol strtoul strtoll strtoull", Effects::MEMORY, "l pui"),
    ("strtod", Effects::MEMORY, "d pu"),
    ("malloc", HEAP.union(ERRNO), "n l"),
    ("calloc aligned_alloc", HEAP.union(ERRNO), "n ll"),
    ("realloc", HEAP.union(ARGS).union(ERRNO), "n ul"),
    ("strdup", HEAP.union(READS).union(ERRNO), "n r"),
    ("free", HEAP.union(ARGS), "v u"),
    ("sin cos tan asin acos atan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt", ERRNO, "d d"),
    ("sinf cosf tanf asinf acosf atanf sinhf coshf tanhf expf exp2f logf log2f log10f sqrtf cbrtf", ERRNO, "f f"),
    ("pow fmod atan2 hypot", ERRNO, "d dd"),
    ("powf fmodf atan2f hypotf", ERRNO, "f ff"),
    ("frexp modf", Effects::WRITES_ARGS, "d dw"),
    ("puts printf", ANY_MEMORY, "i r"),
    ("fputs", ANY_MEMORY, "i ru"),
    ("fprintf sprintf", ANY_MEMORY, "i ur"),
    ("snprintf", ANY_MEMORY, "i ulr"),
    ("fwrite", ANY_MEMORY, "l rllu"),
    ("fread", ANY_MEMORY, "l ullu"),
    ("putchar", ANY_MEMORY, "i i"),
    ("fputc putc", ANY_MEMORY, "i iu"),
];

/// Whether a function has the type that these letters spell.
pub fn fits(signature: &FunctionType, letters: &str) -> bool {
    let ty = |letter| match letter {
        'i' => Type::I32,
        'l' => Type::I64,
        'd' => Type::DOUBLE,
        'f' => Type::FLOAT,
        'v' => Type::VOID,
        _ => Type::PTR,
    };
    std::iter::once(signature.result)
        .chain(signature.params.iter().copied())
        .eq(letters.chars().filter(|&letter| letter != ' ').map(ty))
}

fn facts(letter: char) -> ParamFacts {
    let unkept = ParamFacts::NO_CAPTURE | ParamFacts::NO_ADDRESS;
    match letter {
        'r' => unkept | ParamFacts::NO_WRITE,
        'w' => unkept | ParamFacts::NO_READ,
        'u' => unkept,
        'R' => ParamFacts::NO_WRITE,
        _ => ParamFacts::empty(),
    }
}

/// Whether attributes forbid taking `name` for the library's function.
pub fn forbids_builtin(attrs: &limpid_ir::AttrSet, name: &str) -> bool {
    let forbids = |key: &[u8]| key == b"no-builtins" || key.strip_prefix(b"no-builtin-") == Some(name.as_bytes());
    attrs.has(AttrKind::NoBuiltin)
        || attrs.attrs().iter().any(|attr| matches!(attr, Attr::String(key, _) if forbids(key)))
}

/// Says which functions make and end objects on the heap, and how large.
fn with_allocator_attrs(module: &Module, attrs: AttrListId, name: &str) -> AttrListId {
    const ONE_ARGUMENT: u64 = u32::MAX as u64;
    // The values of `allockind` and `allocsize`.
    let (kind, size) = match name {
        "malloc" => (1 | 8, Some(ONE_ARGUMENT)),
        "calloc" => (1 | 16, Some(1)),
        "realloc" => (2, Some(1 << 32 | ONE_ARGUMENT)),
        "free" => (4, None),
        _ => return attrs,
    };
    let (attributes, list) = (&module.attributes, module.attributes.list(attrs));
    let family = Attr::String((*b"alloc-family").into(), (*b"malloc").into());
    let added = [Attr::Int(AttrKind::AllocKind, kind), family]
        .into_iter()
        .chain(size.map(|size| Attr::Int(AttrKind::AllocSize, size)));
    let function = attributes.intern_set(list.function().attrs().iter().cloned().chain(added).collect());
    let mut params = list.param_ids().to_vec();
    if let ("realloc" | "free", Some(first)) = (name, params.first_mut()) {
        *first =
            attributes.intern_set([attributes.set(*first).attrs(), &[Attr::Flag(AttrKind::AllocatedPointer)]].concat());
    }
    attributes.intern_list(function, list.result_id(), &params)
}

pub fn run(unit: &mut Unit<'_>, _: &mut Observer) {
    for &(names, effects, signature) in LIBRARY {
        let (result, params) = (char::from(signature.as_bytes()[0]), &signature[2..]);
        for name in names.split(' ') {
            let Some(id) = unit.find(name) else { continue };
            let module = &*unit.module;
            let Some(decl) = module[id].as_function().filter(|decl| !decl.has_body) else { continue };
            if forbids_builtin(module.attributes.list(decl.attrs).function(), name)
                || !fits(module.function_type(id), signature)
            {
                continue;
            }
            let summary =
                Summary { effects, params: params.chars().map(facts).collect(), returns_noalias: result == 'n' };
            let attrs = with_allocator_attrs(module, with_summary(module, decl.attrs, &summary), name);
            if let GlobalKind::Function(decl) = &mut unit.module.globals[id].kind {
                decl.attrs = attrs;
            }
        }
    }
}
