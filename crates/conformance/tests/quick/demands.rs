//! The tables of what is honoured, ignored and refused: against LLVM 22's own lists, and against the compiler.

use std::collections::BTreeSet;
use std::process::Stdio;

use conformance::{Run, Scratch, limpid, parallel_map, tool};
use limpid::{ErrorKind, OptLevel, Options};
use limpid_ir::AttrKind;
use limpid_platform::{Component, ComponentKind};
use limpid_target::demands::*;

type Names = BTreeSet<String>;

fn header(name: &str) -> String {
    let folder = tool("llvm-config-22").arg("--includedir").stdout_text();
    std::fs::read_to_string(format!("{}/llvm/{name}", folder.trim())).unwrap()
}

/// The names in some tables, each of which must have one verdict.
fn names(tables: &[&Table]) -> Names {
    let mut names = Names::new();
    for (name, _) in tables.iter().flat_map(|table| table.entries()) {
        assert!(names.insert(name.trim_start_matches(['+', '-']).to_owned()), "{name} has two verdicts");
    }
    names
}

/// The first quoted text on each line that has `marker`.
fn quoted(text: &str, marker: &str) -> Names {
    let lines = text.lines().filter(|line| line.trim_start().starts_with(marker));
    lines.filter_map(|line| Some(line.split('"').nth(1)?.to_owned())).collect()
}

/// Checks that we have all of LLVM's names, and gives those that we have besides.
#[track_caller]
fn beyond(ours: &Names, llvm: &Names) -> Vec<String> {
    assert!(llvm.len() > 5, "LLVM's list was not found");
    let missing: Vec<_> = llvm.difference(ours).collect();
    assert!(missing.is_empty(), "these have no verdict: {missing:?}");
    ours.difference(llvm).cloned().collect()
}

#[test]
fn every_attribute_has_a_verdict() {
    let generated = header("IR/Attributes.inc");
    let listed = ["ATTRIBUTE_ENUM(", "ATTRIBUTE_STRBOOL(", "ATTRIBUTE_COMPLEXSTR("];
    let rows = generated.lines().filter(|line| listed.iter().any(|start| line.starts_with(start)));
    let llvm: Names =
        rows.filter_map(|line| Some(line.split_once(',')?.1.trim_matches([' ', ')']).to_owned())).collect();
    let ours = names(&[&ATTRIBUTES, &CALLEE_ATTRIBUTES]);
    beyond(&ours, &llvm);
    beyond(&ours, &(0..256).filter_map(AttrKind::from_code).map(|kind| kind.spelling().to_owned()).collect());
}

#[test]
fn every_attachment_and_bundle_has_a_verdict() {
    let kinds = header("IR/FixedMetadataKinds.def").replace(",\n", ",");
    assert_eq!(beyond(&names(&[&ATTACHMENTS]), &quoted(&kinds, "LLVM_FIXED_MD_KIND(")), ["heapallocsite", "srcloc"]);
    assert_eq!(names(&[&BUNDLES]), quoted(&header("IR/LLVMContext.h"), "OB_"));
}

#[test]
fn every_feature_has_a_verdict() {
    for (triple, table) in
        [("x86_64", &limpid_x86::isa::FEATURE_DEMANDS), ("aarch64", &limpid_aarch64::isa::FEATURE_DEMANDS)]
    {
        let help = tool("llc-22").args(["-mtriple", triple, "-mattr=help"]).stdin(Stdio::null()).stderr_text();
        let rows = help.split("Available features").nth(1).unwrap().lines().skip(2).take_while(|line| !line.is_empty());
        assert_eq!(names(&[table]), rows.filter_map(|row| Some(row.split_whitespace().next()?.to_owned())).collect());
    }
}

#[test]
fn every_part_of_a_triple_has_a_verdict() {
    let source = header("TargetParser/Triple.h");
    let spelling = |variant: &str| match variant {
        "MacOSX" => "macos".to_owned(),
        "HermitCore" => "hermit".to_owned(),
        "GNUILP32" => "gnu_ilp32".to_owned(),
        "OpenHOS" => "ohos".to_owned(),
        _ => variant.to_lowercase(),
    };
    let variants = |name: &str| -> Names {
        let body = source.split_once(&format!("enum {name} {{")).unwrap().1.split_once('}').unwrap().0;
        let words = body.lines().flat_map(|line| line.split("//").next().unwrap().split(',')).map(str::trim);
        words.filter(|it| !it.is_empty() && !it.starts_with("Unknown") && !it.contains('=')).map(spelling).collect()
    };
    let ours = |kind| -> Names { Component::all().filter(|it| it.kind == kind).map(|it| it.name.to_owned()).collect() };
    assert_eq!(beyond(&ours(ComponentKind::Os), &variants("OSType")), ["cygwin", "mingw", "msys", "redox", "windows"]);
    assert_eq!(beyond(&ours(ComponentKind::Environment), &variants("EnvironmentType")), ["uclibc"]);
    assert_eq!(ours(ComponentKind::ObjectFormat), variants("ObjectFormatType"));
}

/// From `readelf`'s relocations and strings of one object: each string that is loaded just before a call of `callee`.
fn string_arguments(listing: &str, callee: &str) -> Vec<String> {
    let Some((relocations, strings)) = listing.split_once("String dump") else { return Vec::new() };
    let argument = |at: usize| {
        let mut lines = relocations[..at].rsplit('\n');
        let is_named = relocations[at..].lines().next()?.contains("StringRef");
        let load: Vec<&str> = lines.nth(1)?.split_whitespace().collect();
        let start = u64::from_str_radix(load.get(3).filter(|_| is_named && load[4].starts_with(".L"))?, 16).ok()?;
        Some(strings.split_once(&format!("[{start:6x}]  "))?.1.lines().next()?.to_owned())
    };
    relocations.match_indices(callee).filter_map(|(at, _)| argument(at)).collect()
}

/// LLVM has no list of the strings that it acts on, so this finds where its code generators look one up.
#[test]
fn every_string_that_llvm_looks_up_has_a_verdict() {
    let folder = tool("llvm-config-22").arg("--libdir").stdout_text();
    let mut found = [Names::new(), Names::new()];
    for library in ["AArch64CodeGen", "AsmPrinter", "CodeGen", "SelectionDAG", "X86CodeGen"] {
        let archive = format!("{}/libLLVM{library}.a", folder.trim());
        let listing = tool("readelf").args(["-W", "-r", "-p", ".rodata.str1.1", &archive]).stdout_text();
        for member in listing.split("\nFile: ") {
            found[0].extend(string_arguments(member, "FnAttr"));
            found[1].extend(string_arguments(member, "getModuleFlag"));
        }
    }
    // It is the value that goes with a name.
    found[0].remove("all");
    beyond(&names(&[&ATTRIBUTES, &CALLEE_ATTRIBUTES]), &found[0]);
    beyond(&names(&[&MODULE_FLAGS]), &found[1]);
}

/// Whether a module compiles, or else that its refusal names `name`.
#[track_caller]
fn compiles(triple: &str, module: &str, name: &str) -> bool {
    let options = Options::new().opt_level(OptLevel::O0).triple(triple);
    let Err(error) = limpid::compile(module.as_bytes(), &options) else { return true };
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(name), "{module}\n{error}");
    false
}

#[test]
fn the_compiler_refuses_what_the_tables_do() {
    const X86: &str = "x86_64-linux-gnu";
    let function = |attributes: &str| format!("define void @f() {attributes} {{\n  ret void\n}}\n!0 = !{{i32 1}}\n");
    for (triple, table) in
        [(X86, &limpid_x86::isa::FEATURE_DEMANDS), ("aarch64-linux-gnu", &limpid_aarch64::isa::FEATURE_DEMANDS)]
    {
        for (name, verdict) in table.entries() {
            let sign = if name.starts_with(['+', '-']) { "" } else { "+" };
            let module = function(&format!("\"target-features\"=\"{sign}{name}\""));
            assert_eq!(compiles(triple, &module, name), verdict.refusal(b"").is_none(), "{name}");
        }
    }
    for component @ Component { name, .. } in Component::all() {
        assert_eq!(compiles(&format!("x86_64-unknown-{name}"), "", name), component.refusal().is_none(), "{name}");
    }
    for (name, _) in ATTRIBUTES.refusing() {
        let attribute =
            if AttrKind::from_spelling(name).is_some() { name.to_owned() } else { format!("\"{name}\"=\"7\"") };
        let (module, options) = (function(&attribute), Options::new().flag("-disable-verify").unwrap());
        let error = limpid::compile(module.as_bytes(), &options).err().unwrap_or_else(|| panic!("{name} is accepted"));
        assert!(error.message().contains(name), "{name}: {error}");
    }
    for (name, _) in CALLEE_ATTRIBUTES.refusing().filter(|entry| AttrKind::from_spelling(entry.0).is_none()) {
        assert!(!compiles(X86, &format!("declare void @f() \"{name}\""), name), "{name}");
    }
    for (name, _) in ATTACHMENTS.refusing() {
        assert!(!compiles(X86, &function(&format!("!{name} !0")), name), "{name}");
    }
    for (name, _) in MODULE_FLAGS.refusing() {
        let module = format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", i32 7}}");
        assert!(!compiles(X86, &module, name), "{name}");
    }
    for (name, verdict) in BUNDLES.entries().filter(|entry| entry.0 != "convergencectrl") {
        let module = format!("define void @f(ptr %g) {{\n  call void %g() [\"{name}\"(ptr %g)]\n  ret void\n}}");
        let outcome = limpid::compile(module.as_bytes(), &Options::new().opt_level(OptLevel::O0));
        assert_eq!(outcome.is_ok(), verdict.refusal(b"").is_none(), "{name}");
    }
}

#[test]
fn what_clang_writes_with_common_flags_is_known_and_compiles() {
    const HARDENING: &str = "-O2 -g -fPIC -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection \
        -ftrivial-auto-var-init=zero -fno-delete-null-pointer-checks -fno-plt -fexceptions -frecord-command-line";
    let cases = [
        format!("--target=x86_64-linux-gnu {HARDENING} -fcf-protection -march=znver4"),
        format!("--target=aarch64-linux-gnu {HARDENING} -mbranch-protection=standard -mcpu=neoverse-v2"),
        "--target=x86_64-linux-gnu -O1 -ffast-math -fno-builtin -fno-jump-tables -pg -mno-red-zone -mstackrealign"
            .into(),
        "--target=x86_64-linux-gnu -fsanitize=address,undefined -Wframe-larger-than=4096".into(),
        "--target=x86_64-linux-gnu -O2 -fprofile-instr-generate -fcoverage-mapping -flto=thin".into(),
        "--target=x86_64-unknown-freebsd -O2 -mstack-protector-guard=global -fstack-protector-all".into(),
        "--target=x86_64-unknown-openbsd -O2".into(),
        "--target=aarch64-linux-android30 -O2".into(),
        "--target=aarch64-none-elf -Os -mstrict-align -mno-implicit-float -ftrap-function=halt".into(),
    ];
    parallel_map(&cases, |flags| {
        let scratch = Scratch::default();
        let source = "void use(char *); int (*hook)(int); int f(int n) { char b[32]; use(b); return hook(n); }";
        let (source, module) = (scratch.write("unit.c", source), scratch.path("unit.bc"));
        tool("clang-22")
            .args(flags.split_whitespace())
            .args(["-c", "-emit-llvm", "-o"])
            .args([&module, &source])
            .succeeds();
        for level in ["-O0", "-O2"] {
            let listing = limpid().args(["llc", level, "-filetype=null", "-print-demands"]).arg(&module).stderr_text();
            assert!(listing.contains("honoured") && !listing.contains("does not know"), "{flags}\n{listing}");
        }
    });
}
