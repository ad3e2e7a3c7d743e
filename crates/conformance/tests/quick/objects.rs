//! Our objects beside `llc`'s, and beside what GNU `as` makes of our assembly.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use conformance::{Run, Scratch, benchmark_module, limpid, root, tool};

/// Templates, virtual tables, exceptions, statics with guards and constructors.
fn cxx_module(scratch: &Scratch) -> PathBuf {
    let source = scratch.write(
        "shapes.cpp",
        r#"#include <map>
           #include <stdexcept>
           struct Shape { virtual ~Shape() {} virtual int sides() const { throw std::runtime_error("none"); } };
           struct Square : Shape { int sides() const override { static int n = Shape::sides(); return n; } };
           inline std::map<int, int> counts;
           thread_local int calls = 3;
           int main() { try { return Square().sides(); } catch (std::exception &) { return counts[calls]; } }"#,
    );
    let module = scratch.path("shapes.bc");
    tool("clang++-22").args(["-fPIE", "-emit-llvm", "-c"]).arg(source).arg("-o").arg(&module).succeeds();
    module
}

/// The type, binding, visibility, section and name of each symbol that is not the assembler's own.
fn symbols(object: &Path) -> BTreeSet<String> {
    let listing = tool("objdump").arg("-t").arg(object).stdout_text();
    let rows = listing.lines().filter_map(|line| {
        let (attributes, rest) = line.get(17..)?.split_once('\t')?;
        let name = rest.split_once(' ')?.1;
        let is_incidental = attributes.contains("d  ") || attributes.contains("df ") || attributes.contains("*UND*");
        (!is_incidental && !name.starts_with(".L") && !name.starts_with("GCC_except"))
            .then(|| format!("{attributes} {name}"))
    });
    rows.collect()
}

#[test]
fn symbols_and_their_sections_are_llcs() {
    let scratch = Scratch::default();
    let (ours, theirs) = (scratch.path("ours.o"), scratch.path("theirs.o"));
    for module in
        [cxx_module(&scratch), root().join("tests/object/sections.ll"), root().join("tests/object/thread-locals.ll")]
    {
        for flags in
            [&["-relocation-model=pic"][..], &["-relocation-model=pic", "-function-sections", "-data-sections"]]
        {
            limpid().args(["llc", "-O0", "-filetype=obj"]).args(flags).arg(&module).arg("-o").arg(&ours).succeeds();
            tool("llc-22").args(["-O0", "-filetype=obj"]).args(flags).arg(&module).arg("-o").arg(&theirs).succeeds();
            let (ours, theirs) = (symbols(&ours), symbols(&theirs));
            assert!(theirs.len() > 5);
            assert_eq!(ours.symmetric_difference(&theirs).collect::<Vec<_>>(), [""; 0], "{module:?} {flags:?}");
        }
    }
}

#[test]
fn assembly_links_to_the_same_program_as_the_object() {
    let scratch = Scratch::default();
    let runs = [(cxx_module(&scratch), "-O2", "att"), (benchmark_module("lua", 0, false), "-O0", "intel")];
    for (module, level, syntax) in runs {
        let [direct, assembled] = [("obj", "a.o"), ("asm", "a.s")].map(|(kind, name)| {
            let (code, program, text) = (scratch.path(name), scratch.path("program"), scratch.path("text"));
            let flags =
                [level, "-relocation-model=pic", &format!("-filetype={kind}"), &format!("-x86-asm-syntax={syntax}")];
            limpid().arg("llc").args(flags).arg(&module).arg("-o").arg(&code).succeeds();
            let mut link = tool("clang++-22");
            link.args(["-fno-integrated-as", "-fuse-ld=lld", "-Wl,--no-relax,--fatal-warnings"])
                .arg(code)
                .arg("-o")
                .arg(&program)
                .succeeds();
            tool(&program).succeeds();
            tool("objcopy").args(["-Obinary", "--only-section=.text"]).arg(&program).arg(&text).succeeds();
            std::fs::metadata(text).unwrap().len()
        });
        assert_eq!(direct, assembled, "{module:?}");
    }
}
