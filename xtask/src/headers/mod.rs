//! `cargo xtask headers`: writes the C API's headers from its Rust source, so that the two cannot disagree.
//!
//! `source` finds the exports, and `c` spells them. The headers that declare nothing of the library's are written by hand.

mod c;
mod source;

use std::fmt::Write;
use std::path::PathBuf;

use crate::shell::{Outcome, root};
use source::{Declaration, Kind};

/// Each header, the Rust module that it is made from, and what it includes besides `Types.h`, as LLVM's does.
const HEADERS: &[(&str, &str, &[&str])] = &[
    ("Analysis.h", "analysis", &[]),
    ("BitReader.h", "bit_reader", &["llvm-c/Deprecated.h"]),
    ("BitWriter.h", "bit_writer", &[]),
    ("Comdat.h", "comdat", &[]),
    ("Core.h", "core", &["llvm-c/Deprecated.h", "llvm-c/ErrorHandling.h"]),
    ("DebugInfo.h", "debug_info", &[]),
    ("Error.h", "error", &[]),
    ("ErrorHandling.h", "error_handling", &[]),
    ("ExecutionEngine.h", "execution_engine", &["llvm-c/Target.h", "llvm-c/TargetMachine.h"]),
    ("IRReader.h", "ir_reader", &[]),
    ("LLJIT.h", "lljit", &["llvm-c/Error.h", "llvm-c/Orc.h", "llvm-c/TargetMachine.h"]),
    ("Linker.h", "linker", &[]),
    ("Object.h", "object", &["llvm/Config/llvm-config.h"]),
    ("Orc.h", "orc", &["llvm-c/Error.h", "llvm-c/TargetMachine.h"]),
    ("OrcEE.h", "orc_ee", &["llvm-c/ExecutionEngine.h", "llvm-c/Orc.h"]),
    ("Support.h", "support", &[]),
    ("Target.h", "target", &["llvm-c/Deprecated.h", "llvm/Config/llvm-config.h"]),
    ("TargetMachine.h", "target_machine", &["llvm-c/Target.h"]),
    ("Transforms/PassBuilder.h", "pass_builder", &["llvm-c/Error.h", "llvm-c/TargetMachine.h"]),
    ("Types.h", "types", &["llvm-c/DataTypes.h", "llvm-c/ExternC.h", "llvm-c/Visibility.h"]),
];

pub fn write() -> Outcome {
    generate()?.into_iter().try_for_each(|(path, text)| {
        let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, text));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))
    })
}

fn generate() -> Outcome<Vec<(PathBuf, String)>> {
    let capi = root().join("crates/capi");
    let declarations = source::read(&capi.join("src/api"))?;
    let belongs = |it: &Declaration, (file, module, _): &(&str, &str, &[&str])| it.home == *file || it.home == *module;
    if let Some(stray) = declarations.iter().find(|it| !HEADERS.iter().any(|header| belongs(it, header))) {
        return Err(format!("{} is in '{}', which is no header's module", stray.name, stray.home));
    }
    let header = |entry @ &(file, _, includes): &(&str, &str, &[&str])| {
        let own: Vec<&Declaration> = declarations.iter().filter(|it| belongs(it, entry)).collect();
        Ok((capi.join("include/llvm-c").join(file), header(file, includes, &own)?))
    };
    HEADERS.iter().map(header).collect()
}

fn header(file: &str, includes: &[&str], declarations: &[&Declaration]) -> Outcome<String> {
    let guard = format!("LLVM_C_{}", file.to_uppercase().replace(['/', '.'], "_"));
    let mut text =
        format!("/* LLVM 22's {file}, as limpid implements it. `cargo xtask headers` writes this file. */\n\n");
    text += &format!("#ifndef {guard}\n#define {guard}\n\n");
    for include in includes.iter().chain((file != "Types.h").then_some(&"llvm-c/Types.h")) {
        text += &format!("#include \"{include}\"\n");
    }
    text += "\nLLVM_C_EXTERN_C_BEGIN\n\n";
    let is_function = |it: &&Declaration| matches!(it.kind, Kind::Function(..));
    let (functions, types): (Vec<&Declaration>, _) = declarations.iter().copied().partition(is_function);
    for declaration in in_order_of_use(types)?.into_iter().chain(functions.iter().copied()) {
        text += &c::declaration(declaration).map_err(|cause| format!("{}: {cause}", declaration.name))?;
    }
    text += &match file {
        "Core.h" => value_subclasses(&functions),
        "Error.h" => "\n#define LLVMErrorSuccess 0\n".to_owned(),
        "Target.h" => initializers(),
        _ => String::new(),
    };
    Ok(format!("{text}\nLLVM_C_EXTERN_C_END\n\n#endif\n").replace("\n\n\n", "\n\n"))
}

/// C needs a type before its first use, and Rust does not.
fn in_order_of_use(mut rest: Vec<&Declaration>) -> Outcome<Vec<&Declaration>> {
    let mut ordered = Vec::new();
    while !rest.is_empty() {
        let is_ready = |it: &&Declaration| {
            let text = c::declaration(it).unwrap_or_default();
            let code = text.rsplit("*/").next().unwrap_or_default();
            let mut words = code.split(|it: char| !it.is_ascii_alphanumeric());
            words.all(|word| word == it.name || rest.iter().all(|other| other.name != word))
        };
        let next = rest.iter().position(is_ready).ok_or_else(|| format!("{} is made of itself", rest[0].name))?;
        ordered.push(rest.remove(next));
    }
    Ok(ordered)
}

/// The macro that applies another to each class of values that has an `LLVMIsA…`.
fn value_subclasses(functions: &[&Declaration]) -> String {
    let is_class = |name: &&str| !matches!(*name, "MDNode" | "MDString" | "TerminatorInst" | "ValueAsMetadata");
    let classes = functions.iter().filter_map(|it| it.name.strip_prefix("LLVMIsA")).filter(is_class);
    let classes = classes.filter(|name| name.starts_with(char::is_uppercase));
    classes
        .fold("\n#define LLVM_FOR_EACH_VALUE_SUBCLASS(macro)".to_owned(), |text, it| text + " \\\n  macro(" + it + ")")
        + "\n"
}

/// The functions that are inline in LLVM's header, and so are no part of any library.
fn initializers() -> String {
    let mut text = String::new();
    let mut function = |result: &str, name: &str, targets: &[&str], parts: &[&str]| {
        _ = writeln!(text, "\nstatic inline {result} LLVMInitialize{name}(void) {{");
        for (target, part) in targets.iter().flat_map(|target| parts.iter().map(move |part| (target, part))) {
            _ = match *target {
                "Native" => writeln!(text, "  LLVM_NATIVE_{}();", part.to_uppercase()),
                _ => writeln!(text, "  LLVMInitialize{target}{part}();"),
            };
        }
        text += if result == "void" { "}\n" } else { "  return 0;\n}\n" };
    };
    for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"] {
        function("void", &format!("All{part}s"), &["AArch64", "X86"], &[part]);
    }
    function("LLVMBool", "NativeTarget", &["Native"], &["TargetInfo", "Target", "TargetMC"]);
    for part in ["AsmPrinter", "AsmParser", "Disassembler"] {
        function("LLVMBool", &format!("Native{part}"), &["Native"], &[part]);
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_headers_are_current() {
        for (path, text) in super::generate().unwrap() {
            let is_current = std::fs::read_to_string(&path).is_ok_and(|written| written == text);
            assert!(is_current, "{} is out of date: run `cargo xtask headers`", path.display());
        }
    }
}
