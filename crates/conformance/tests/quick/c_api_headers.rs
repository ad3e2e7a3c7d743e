//! Our headers declare what LLVM's do, and the library has all of it.

use std::path::Path;

use conformance::c_api::library_folder;
use conformance::{Run, Scratch, root, tool};

const HEADERS: &str = "Analysis BitReader BitWriter Comdat Core DebugInfo Error ErrorHandling ExecutionEngine IRReader \
    LLJIT Linker Object Orc OrcEE Support Target TargetMachine Transforms/PassBuilder Types";

/// Prints each type in full, through the name that C++ gives it.
const PROBE: &str = r#"
#include <cstdio>
#include <typeinfo>
#define TYPE(what) std::printf("%s: %s\n", #what, typeid(what).name());
#define FUNCTION(name) TYPE(&name)
#define VALUE(name) std::printf("%s = %lld, %zu bytes\n", #name, (long long)name, sizeof(name));
#define RECORD(name) std::printf("%s: %zu bytes\n", #name, sizeof(name));
#define FIELD(record, name) TYPE(record::name) VALUE(__builtin_offsetof(record, name))
#define TYPEDEF(name) TYPE(name *)
#define CLASS(name) classes++;
int main() {
  int classes = 0;
  LLVM_FOR_EACH_VALUE_SUBCLASS(CLASS)
  VALUE(classes) VALUE(LLVMErrorSuccess) VALUE(LLVM_VERSION_MAJOR) VALUE(LLVM_VERSION_MINOR)
"#;

fn includes() -> String {
    HEADERS.split(' ').map(|name| format!("#include <llvm-c/{name}.h>\n")).collect()
}

/// A line of the probe for each thing that LLVM's headers declare, and the functions that are not inline.
fn declarations(scratch: &Scratch, include: &Path) -> (String, Vec<String>) {
    let mut clang = tool("clang-22");
    clang
        .args(["-fsyntax-only", "-Xclang", "-ast-dump=json", "-I"])
        .arg(include)
        .arg(scratch.write("all.c", includes()));
    let unit: serde_json::Value = serde_json::from_slice(&clang.succeeds().stdout).unwrap();
    let members = |node: &serde_json::Value, kind: &str| -> Vec<String> {
        let inner = node["inner"].as_array().into_iter().flatten().filter(|it| it["kind"] == kind);
        inner.filter_map(|it| Some(it["name"].as_str()?.to_owned())).collect()
    };
    let (mut lines, mut functions, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    for node in unit["inner"].as_array().unwrap() {
        let (kind, name) = (node["kind"].as_str().unwrap(), node["name"].as_str().unwrap_or(""));
        // A structure without a name gets that of the typedef after it.
        let mut own_fields = std::mem::replace(&mut fields, members(node, "FieldDecl"));
        match kind {
            "EnumDecl" => lines.extend(members(node, "EnumConstantDecl").iter().map(|it| format!("VALUE({it})"))),
            _ if !name.starts_with("LLVM") => continue,
            "FunctionDecl" if node["inline"] == true => lines.push(format!("TYPE(decltype({name}))")),
            "FunctionDecl" => functions.push(name.to_owned()),
            "TypedefDecl" => lines.push(format!("TYPEDEF({name})")),
            _ => own_fields = std::mem::take(&mut fields),
        }
        if kind != "EnumDecl" && !own_fields.is_empty() {
            lines.push(format!("RECORD({name})"));
            lines.extend(own_fields.iter().map(|field| format!("FIELD({name}, {field})")));
        }
    }
    lines.extend(functions.iter().map(|name| format!("FUNCTION({name})")));
    (lines.join("\n"), functions)
}

#[test]
fn each_of_llvms_declarations_is_ours_too_and_is_exported() {
    let scratch = Scratch::default();
    let theirs = tool("llvm-config-22").arg("--includedir").stdout_text();
    let (theirs, ours) = (Path::new(theirs.trim()), root().join("crates/capi/include"));
    let (lines, functions) = declarations(&scratch, theirs);
    assert!(functions.len() > 1200 && lines.contains("FIELD(LLVMMCJITCompilerOptions, OptLevel)"));

    let probe = scratch.write("probe.cpp", format!("{}{PROBE}{lines}\n}}\n", includes()));
    let [expected, found] = [theirs, &ours].map(|include| {
        let mut compiler = tool("clang++-22");
        compiler
            .args(["-w", "-ferror-limit=0", "-fno-caret-diagnostics", "-I"])
            .arg(include)
            .arg(&probe)
            .arg("-o")
            .arg(scratch.path("probe"));
        compiler.succeeds();
        tool(scratch.path("probe")).stdout_text()
    });
    let differences: Vec<_> =
        expected.lines().zip(found.lines()).filter(|(expected, found)| expected != found).collect();
    assert!(differences.is_empty(), "{differences:#?}");

    let exported =
        tool("nm").args(["-D", "--defined-only", "-j"]).arg(library_folder().join("liblimpid_llvm.so")).stdout_text();
    let missing: Vec<_> = functions.iter().filter(|name| !exported.lines().any(|it| it == *name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn each_header_stands_alone_in_strict_c() {
    let scratch = Scratch::default();
    let source = |name: &str| scratch.write(name.replace('/', "") + ".c", format!("#include <llvm-c/{name}.h>\n"));
    let mut compiler = tool("cc");
    compiler.args([
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Wstrict-prototypes",
        "-Werror",
        "-fsyntax-only",
        "-I",
    ]);
    compiler.arg(root().join("crates/capi/include")).args(HEADERS.split(' ').map(source)).succeeds();
}
