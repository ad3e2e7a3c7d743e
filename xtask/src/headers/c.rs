//! Spells Rust's declarations in C.

use syn::{BinOp, Expr, GenericArgument, Lit, PathArguments, ReturnType, Type, UnOp};

use super::source::{Declaration, Kind, Members, parameters};
use crate::shell::Outcome;

const WIDTH: usize = 120;
/// The enums that LLVM leaves without a name, beside an unsigned type.
const UNSIGNED_ENUMS: [&str; 4] = ["LLVMAttributeIndex", "LLVMFastMathFlags", "LLVMGEPNoWrapFlags", "LLVMMetadataKind"];
/// The types that LLVM names by their tag alone.
const TAGGED: [(&str, &str); 2] = [("enum", "LLVMByteOrdering"), ("struct", "LLVMMCJITCompilerOptions")];

pub fn declaration(declaration: &Declaration) -> Outcome<String> {
    let name = &*declaration.name;
    let compound = |keyword: &str, body: String| match name {
        _ if UNSIGNED_ENUMS.contains(&name) => format!("\nenum {{\n{body}}};\ntypedef unsigned {name};\n"),
        _ if TAGGED.contains(&(keyword, name)) => format!("\n{keyword} {name} {{\n{body}}};\n"),
        _ => format!("\ntypedef {keyword} {{\n{body}}} {name};\n"),
    };
    let code = match &declaration.kind {
        Kind::Function(result, params) => format!("LLVM_C_ABI {};", function(result, name, params)?),
        Kind::Alias(_) if let Some(stem) = name.strip_suffix("Ref") => format!("typedef struct {} *{name};", tag(stem)),
        Kind::Alias(ty) => format!("typedef {};", declarator(ty, name, false)?),
        Kind::Opaque => format!("typedef struct {} {name};", tag(name)),
        Kind::Enum(members) => {
            let lines = members.iter().map(|(name, value)| Ok(format!("  {name} = {}", expression(value)?)));
            compound("enum", lines.collect::<Outcome<Vec<_>>>()?.join(",\n") + "\n")
        }
        Kind::Struct(fields) => {
            let lines =
                fields.iter().map(|(name, ty)| Ok(format!("  {};\n", declarator(ty, &camel_case(name), false)?)));
            compound("struct", lines.collect::<Outcome<String>>()?)
        }
    };
    Ok(match &*declaration.docs {
        [] => format!("{}\n", wrapped(&code)),
        docs => format!("\n/* {} */\n{}\n\n", docs.join("\n   ").replace("*/", "* /"), wrapped(code.trim())),
    })
}

/// The structure behind a handle. Clients declare these themselves, and C++ has them in its symbols.
fn tag(stem: &str) -> String {
    match (stem, stem.strip_prefix("LLVMOrc")) {
        ("LLVMComdat" | "LLVMTarget", _) => stem.to_owned(),
        ("LLVMAttribute", _) => "LLVMOpaqueAttributeRef".to_owned(),
        ("LLVMTargetLibraryInfo", _) => "LLVMOpaqueTargetLibraryInfotData".to_owned(),
        (_, Some(rest)) => format!("LLVMOrcOpaque{rest}"),
        _ => stem.replacen("LLVM", "LLVMOpaque", 1),
    }
}

/// Breaks a long line after its commas.
fn wrapped(code: &str) -> String {
    let mut text = String::new();
    for piece in code.split_inclusive(", ") {
        if !code.contains('\n') && !text.is_empty() && text.lines().last().map_or(0, str::len) + piece.len() > WIDTH {
            text = format!("{}\n    ", text.trim_end());
        }
        text += piece;
    }
    text
}

/// No keyword of C or C++ starts with a capital.
fn camel_case(name: &str) -> String {
    let capitalized = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
    name.trim_start_matches("r#").split('_').filter_map(capitalized).collect()
}

fn function(result: &ReturnType, name: &str, params: &Members) -> Outcome<String> {
    let params =
        params.iter().map(|(name, ty)| declarator(ty, &camel_case(name), false)).collect::<Outcome<Vec<_>>>()?;
    let inner = format!("{name}({})", if params.is_empty() { "void".to_owned() } else { params.join(", ") });
    match result {
        ReturnType::Default => Ok(format!("void {inner}")),
        ReturnType::Type(_, ty) => declarator(ty, &inner, false),
    }
}

/// Declares `inner` as a `ty`, from the inside out.
fn declarator(ty: &Type, inner: &str, is_const: bool) -> Outcome<String> {
    let qualifier = if is_const { "const " } else { "" };
    let pointer = format!("*{qualifier}{inner}");
    let segment = match ty {
        Type::Ptr(ty) => return declarator(&ty.elem, &pointer, ty.const_token.is_some()),
        Type::Reference(ty) => return declarator(&ty.elem, &pointer, ty.mutability.is_none()),
        Type::BareFn(ty) => return function(&ty.output, &format!("({pointer})"), &parameters(ty)),
        Type::Tuple(unit) if unit.elems.is_empty() => return Ok(format!("void {inner}")),
        Type::Path(ty) => ty.path.segments.last(),
        _ => None,
    };
    let segment = segment.ok_or("C has no such type")?;
    let name = segment.ident.to_string();
    let base = match &*name {
        // C does not say which pointers may be null.
        "Option"
            if let PathArguments::AngleBracketed(list) = &segment.arguments
                && let Some(GenericArgument::Type(ty)) = list.args.first() =>
        {
            return declarator(ty, inner, is_const);
        }
        "c_void" | "c_char" | "c_int" | "c_double" => name[2..].to_owned(),
        "f64" => "double".to_owned(),
        "c_uint" => "unsigned".to_owned(),
        "c_longlong" => "long long".to_owned(),
        "c_ulonglong" => "unsigned long long".to_owned(),
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &name[1..]),
        "i32" | "i64" => format!("int{}_t", &name[1..]),
        "usize" => "size_t".to_owned(),
        _ if let Some((keyword, _)) = TAGGED.iter().find(|tagged| tagged.1 == name) => format!("{keyword} {name}"),
        _ if name.starts_with("LLVM") => name,
        _ => return Err(format!("C has no name for '{name}'")),
    };
    Ok(format!("{qualifier}{base} {inner}").trim_end().to_owned())
}

fn expression(expr: &Expr) -> Outcome<String> {
    Ok(match expr {
        // An enumerator is an `int`.
        Expr::Lit(literal) if matches!(&literal.lit, Lit::Int(it) if it.base10_parse().ok() == Some(u32::MAX)) => {
            "-1".to_owned()
        }
        Expr::Lit(literal) if let Lit::Int(number) = &literal.lit => number.to_string().replace('_', ""),
        Expr::Path(path) if let Some(name) = path.path.get_ident() => name.to_string(),
        Expr::Paren(inner) => format!("({})", expression(&inner.expr)?),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => format!("~{}", expression(&unary.expr)?),
        Expr::Binary(binary) if matches!(binary.op, BinOp::Shl(_) | BinOp::BitOr(_)) => {
            let sign = if matches!(binary.op, BinOp::Shl(_)) { "<<" } else { "|" };
            format!("{} {sign} {}", expression(&binary.left)?, expression(&binary.right)?)
        }
        _ => return Err("C cannot spell an enumerator's value".to_owned()),
    })
}
