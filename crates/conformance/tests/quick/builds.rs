//! `limpid cc`, `c++` and `cargo` inside real build tools.

use std::path::Path;
use std::process::Command;

use conformance::{Run, Scratch, limpid, limpid_path, tool};

const MAIN: &str = "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { printf(\"%d\\n\", twice(21)); }\n";

fn project() -> Scratch {
    let scratch = Scratch::default();
    scratch.write("main.c", MAIN);
    scratch.write("twice.h", "int twice(int);\n");
    scratch.write("twice $x.c", "int twice(int x) { return 2 * x; }\n");
    scratch
}

fn limpid_in(scratch: &Scratch, words: &[&str]) -> Command {
    let mut command = limpid();
    command.current_dir(scratch.folder()).args(words);
    command
}

fn is_ours(file: &Path) -> bool {
    tool("readelf").args(["-p", ".comment"]).arg(file).stdout_text().contains("limpid")
}

fn counter(file: &Path, name: &str) -> u64 {
    serde_json::from_slice::<serde_json::Value>(&std::fs::read(file).unwrap()).unwrap()[name].as_u64().unwrap()
}

#[test]
fn cc_compiles_and_links_in_one_command() {
    let scratch = project();
    for flags in
        [&["-O0"][..], &["-Os", "-g", "-fno-pic", "-no-pie"], &["-O3", "-ffunction-sections", "-Wl,--gc-sections"]]
    {
        limpid_in(&scratch, &["cc", "main.c", "twice $x.c", "-Werror", "-o", "program"]).args(flags).succeeds();
        assert_eq!(tool(scratch.path("program")).stdout_text(), "42\n");
        assert!(is_ours(&scratch.path("program")));
    }
}

#[test]
fn cc_makes_what_clang_would() {
    let scratch = project();
    scratch.write("empty.s", ".section .note.GNU-stack,\"\",@progbits\n");
    limpid_in(&scratch, &["cc", "-c", "main.c", "-MMD", "-Werror", "-o", "first.o"]).succeeds();
    limpid_in(&scratch, &["cc", "-c", "empty.s", "-Werror", "-o", "empty.o"]).succeeds();
    limpid_in(&scratch, &["cc", "-S", "twice $x.c"]).succeeds();
    limpid_in(&scratch, &["cc", "first.o", "empty.o", "twice $x.s"]).succeeds();
    assert_eq!(tool(scratch.path("a.out")).stdout_text(), "42\n");
    assert!(is_ours(&scratch.path("first.o")));
    assert_eq!(std::fs::read_to_string(scratch.path("first.d")).unwrap().trim(), "first.o: main.c twice.h");
    assert!(limpid_in(&scratch, &["cc", "-E", "main.c"]).stdout_text().contains("int twice(int);"));
}

#[test]
fn a_failed_compile_leaves_no_object() {
    let scratch = project();
    scratch.write("syntax.c", "int f( {");
    scratch.write("assembly.c", "void f(void) { __asm__(\"no_such_instruction\"); }");
    for (source, cause) in
        [("syntax.c", "expected"), ("assembly.c", "no_such_instruction"), ("missing.c", "no such file")]
    {
        for output in [&["-o", "out.o"][..], &[]] {
            let outcome = limpid_in(&scratch, &["cc", "-c", source]).args(output).outcome();
            assert_eq!(outcome.status.code(), Some(1));
            assert!(String::from_utf8_lossy(&outcome.stderr).contains(cause), "{outcome:?}");
            assert!(!scratch.path("out.o").exists() && !scratch.path(source).with_extension("o").exists());
        }
    }
}

#[test]
fn make_keeps_the_ir_and_sums_the_counters() {
    let scratch = project();
    std::fs::rename(scratch.path("twice $x.c"), scratch.path("twice.c")).unwrap();
    scratch.write("Makefile", "main: main.o twice.o\n");
    let mut make = tool("make");
    make.current_dir(scratch.folder()).args(["-j2", &format!("CC='{}' cc", limpid_path().display())]);
    make.env("LIMPID_KEEP_IR", "ir")
        .env("LIMPID_STATS", "counters.json")
        .env("LIMPID_FLAGS", "-fast-isel-skip=Mul")
        .succeeds();
    assert_eq!(tool(scratch.path("main")).stdout_text(), "42\n");
    assert_eq!(std::fs::read_dir(scratch.path("ir")).unwrap().count(), 2);
    assert_eq!(counter(&scratch.path("counters.json"), "asm-printer.NumFunctions"), 2);
    assert_eq!(counter(&scratch.path("counters.json"), "isel.NumFastIselFailMul"), 1);
}

#[test]
fn exceptions_and_thread_locals_cross_a_shared_library() {
    let scratch = Scratch::default();
    let shared =
        "template <class T> struct Problem { T code; };\ninline int &count() { thread_local int n; return n; }\n";
    scratch.write("library.cpp", format!("{shared}int base = 5;\nint get() {{ return base; }}\nvoid fail() {{ count()++; throw Problem<int>{{get()}}; }}"));
    scratch.write("main.cpp", format!("{shared}void fail();\nint main() {{ try {{ fail(); }} catch (Problem<int> p) {{ return p.code + ++count(); }} }}"));
    for flags in [["-O0", "-fuse-ld=bfd"], ["-O2", "-fuse-ld=lld"]] {
        let library = ["c++", "-shared", "-fPIC", "-fno-semantic-interposition", "library.cpp", "-o", "library.so"];
        limpid_in(&scratch, &library).args(flags).succeeds();
        limpid_in(&scratch, &["c++", "main.cpp", "./library.so", "-Wl,--fatal-warnings"]).args(flags).succeeds();
        assert_eq!(tool(scratch.path("a.out")).current_dir(scratch.folder()).outcome().status.code(), Some(7));
    }
}

#[test]
fn cargo_builds_tests_and_recompiles_only_what_changed() {
    let scratch = Scratch::default();
    std::fs::create_dir_all(scratch.path("macros/src")).unwrap();
    std::fs::create_dir(scratch.path("src")).unwrap();
    let package = |name| format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    scratch.write("Cargo.toml", package("demo") + "[dependencies]\nmacros = { path = \"macros\" }\n[workspace]\n");
    scratch.write("macros/Cargo.toml", package("macros") + "[lib]\nproc-macro = true\n");
    scratch.write(
        "macros/src/lib.rs",
        "use proc_macro::TokenStream as T;\n#[proc_macro]\npub fn same(tokens: T) -> T { tokens }\n",
    );
    scratch.write("build.rs", "fn main() { println!(\"cargo::rerun-if-changed=build.rs\"); }\n");
    let library = "/// ```\n/// assert_eq!(demo::sorted(&[2, 1]), [1, 2]);\n/// ```\n\
                   pub fn sorted(all: &[u32]) -> Vec<u32> { let mut all = all.to_vec(); all.sort(); macros::same!(all) }\n\
                   #[test]\n#[should_panic]\nfn unwinds() { sorted(&[])[0].to_string(); }\n";
    scratch.write("src/lib.rs", library);
    let main = |index| format!("fn main() {{\n    println!(\"{{}}\", demo::sorted(&[3, 1, 2])[{index}]);\n}}\n");
    let cargo = |words: &[&str]| {
        let mut command = limpid_in(&scratch, &["cargo"]);
        command.args(words).env_remove("CARGO_TARGET_DIR");
        command
    };

    scratch.write("src/main.rs", main(0));
    assert_eq!(cargo(&["run"]).env("LIMPID_STATS", "all.json").stdout_text(), "1\n");
    assert!(is_ours(&scratch.path("target/limpid/debug/demo")));
    assert_eq!(cargo(&["test"]).stdout_text().matches("1 passed; 0 failed").count(), 2);

    scratch.write("src/main.rs", main(9));
    let panic = cargo(&["run"]).env("LIMPID_STATS", "edit.json").env("RUST_BACKTRACE", "1").outcome();
    assert!(String::from_utf8_lossy(&panic.stderr).contains("at ./src/main.rs:2"), "{panic:?}");
    let compiled = |file| counter(&scratch.path(file), "asm-printer.NumFunctions");
    assert!(10 * compiled("edit.json") < compiled("all.json"));

    scratch.write("src/main.rs", main(2));
    assert_eq!(cargo(&["run", "--release"]).stdout_text(), "3\n");
}
