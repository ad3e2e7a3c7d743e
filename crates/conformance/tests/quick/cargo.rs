//! `limpid cargo` does what the user's Cargo would, with limpid's code.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use conformance::{Run, Scratch, limpid, tool};

const MANIFEST: &str = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

fn project(manifest: &str, files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::default();
    scratch.write("Cargo.toml", MANIFEST.to_owned() + manifest);
    for (name, text) in files {
        std::fs::create_dir_all(scratch.path(name).parent().unwrap()).unwrap();
        scratch.write(name, text);
    }
    scratch
}

fn program(manifest: &str) -> Scratch {
    // With this variable, a build script that runs Cargo would wait for the outer one.
    let main = "const _: () = assert!(option_env!(\"CARGO_BUILD_BUILD_DIR\").is_none());\n\
                fn main() { println!(\"{}\", 6 * std::hint::black_box(7)); }";
    project(manifest, &[("src/main.rs", main)])
}

fn run_in(scratch: &Scratch, mut command: Command, words: &str) -> Command {
    command.current_dir(scratch.folder()).args(words.split(' ')).env("CARGO_ALIAS_ALIASED", "build --target-dir=out");
    for variable in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "RUSTC_WRAPPER", "RUSTFLAGS"] {
        command.env_remove(variable);
    }
    command
}

fn cargo(scratch: &Scratch, words: &str) -> Command {
    run_in(scratch, limpid(), &format!("cargo {words}"))
}

fn is_ours(file: &Path) -> bool {
    tool("readelf").args(["-p", ".comment"]).arg(file).stdout_text().contains("limpid")
}

/// A script that adds its arguments to `NAME.log`, and then runs `program` with them.
fn logger(scratch: &Scratch, name: &str, program: &str) -> PathBuf {
    let path = scratch.write(name, format!("#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec {program} \"$@\"\n"));
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// Removes the log, so that the next build starts afresh.
fn logged(scratch: &Scratch, name: &str) -> String {
    let path = scratch.path(format!("{name}.log"));
    let text = std::fs::read_to_string(&path).unwrap_or_default();
    let _ = std::fs::remove_file(path);
    text
}

#[test]
fn the_linker_is_the_one_that_rustc_would_run() {
    let scratch = program("");
    std::fs::create_dir(scratch.path(".cargo")).unwrap();
    scratch.write(".cargo/config.toml", "[target.'cfg(unix)']\nlinker = './configured'\n");
    logger(&scratch, "configured", "cc");
    let clang = logger(&scratch, "clang-22", "clang-22");
    assert_eq!(cargo(&scratch, "run").stdout_text(), "42\n");
    assert!(logged(&scratch, "configured").contains("-lc"));

    let flags = format!("-C linker={}", clang.display());
    assert_eq!(cargo(&scratch, "run").env("RUSTFLAGS", &flags).stdout_text(), "42\n");
    assert!(is_ours(&scratch.path("target/limpid/debug/demo")));
    assert_eq!(logged(&scratch, "configured"), "");
    // rustc tells from a linker's name which flags to give it.
    let flags_in = |log: String| {
        Vec::from_iter(log.split(' ').filter(|it| it.starts_with('-') && !it.contains('/')).map(String::from))
    };
    let ours = flags_in(logged(&scratch, "clang-22"));
    run_in(&scratch, tool("cargo"), "build").env("RUSTFLAGS", &flags).succeeds();
    assert_eq!(ours, flags_in(logged(&scratch, "clang-22")));
}

#[test]
fn the_wrapper_is_the_one_that_cargo_would_run() {
    let scratch = project("", &[("src/lib.rs", ""), (".cargo/more.toml", "build.rustc-wrapper = './included'")]);
    let names = ["included", "configured", "argument", "variable"];
    let paths = names.map(|name| logger(&scratch, name, ""));
    let wrappers_of = |command: &mut Command| {
        scratch.write("src/lib.rs", "");
        command.succeeds();
        Vec::from_iter(names.into_iter().filter(|name| logged(&scratch, name).contains("--crate-name demo")))
    };
    scratch.write(".cargo/config.toml", "include = ['more.toml']");
    assert_eq!(wrappers_of(&mut cargo(&scratch, "build")), ["included"]);
    scratch.write(".cargo/config.toml", "build.rustc-wrapper = './configured'");
    assert_eq!(wrappers_of(&mut cargo(&scratch, "build")), ["configured"]);
    let with_argument = || cargo(&scratch, "build --config build.rustc-wrapper='./argument'");
    assert_eq!(wrappers_of(&mut with_argument()), ["argument"]);
    assert_eq!(wrappers_of(with_argument().env("RUSTC_WRAPPER", &paths[3])), ["variable"]);
    assert_eq!(wrappers_of(with_argument().env("RUSTC_WRAPPER", "")), [""; 0]);
}

#[test]
fn plain_cargos_work_is_never_taken_for_ours() {
    for (words, built) in [
        ("build --target-dir out", "out/debug/demo"),
        ("--config build.build-dir='between' build", "target/limpid/debug/demo"),
        ("aliased", "out/debug/demo"),
        ("install --debug --force --path . --root out", "out/bin/demo"),
    ] {
        let scratch = program("");
        run_in(&scratch, tool("cargo"), words).succeeds();
        cargo(&scratch, words).succeeds();
        assert!(is_ours(&scratch.path(built)), "{words}");
        assert_eq!(scratch.path("between/limpid/debug/deps").exists(), words.contains("between"));
        run_in(&scratch, tool("cargo"), words).succeeds();
        assert!(!is_ours(&scratch.path(built.replace("limpid/", ""))), "{words}");
    }
}

#[test]
fn each_package_has_its_own_level_and_other_flags_build_again() {
    let library = "#[inline(never)]\npub fn sum(all: &[u64]) -> u64 { all.iter().fold(0, |a, b| a.wrapping_add(*b)) }";
    let files = [
        ("src/main.rs", "fn main() { println!(\"{}\", inner::sum(&[40, 2])); }"),
        ("inner/Cargo.toml", &MANIFEST.replace("demo", "inner")),
        ("inner/src/lib.rs", library),
    ];
    // Under thin LTO, the library's bitcode is compiled only when the program is linked.
    for lto in ["false", "'thin'"] {
        let settings =
            format!("[dependencies]\ninner.path = 'inner'\n[profile.dev]\nlto = {lto}\npackage.inner.opt-level = 3\n");
        let scratch = project(&settings, &files);
        let scheduled_with = |flags: &str| {
            let _ = std::fs::remove_dir_all(scratch.path("dumps"));
            let flags = format!("{flags} -debug-only=machine-scheduler -dump-dir={}", scratch.path("dumps").display());
            assert_eq!(cargo(&scratch, "run").env("LIMPID_FLAGS", flags).stdout_text(), "42\n");
            let dumps = std::fs::read_dir(scratch.path("dumps")).into_iter().flatten();
            let names = String::from_iter(dumps.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
            ["5inner3sum", "4demo4main"].map(|function| names.contains(function))
        };
        assert_eq!(scheduled_with(""), [true, false], "lto = {lto}");
        assert_eq!(scheduled_with(""), [false, false], "nothing is to be built again");
        assert_eq!(scheduled_with("-O2"), [true, true], "lto = {lto}");
    }
}

#[test]
fn release_builds_get_our_optimizer_unless_they_need_llvms() {
    let files = [
        ("src/main.rs", "fn main() { println!(\"{}\", inner::twice(std::hint::black_box(21))); }"),
        ("inner/Cargo.toml", &MANIFEST.replace("demo", "inner")),
        ("inner/src/lib.rs", "#[inline]\npub fn twice(x: u32) -> u32 { (0..2).map(|_| x).sum() }"),
    ];
    let scratch = project("[dependencies]\ninner.path = 'inner'\n", &files);
    for (variable, value, is_ours) in [
        ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16", true),
        ("LIMPID_OPTIMIZER", "limpid", true),
        ("LIMPID_OPTIMIZER", "llvm", false),
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z", true),
        ("CARGO_PROFILE_RELEASE_LTO", "thin", true),
        ("CARGO_PROFILE_RELEASE_LTO", "fat", true),
        ("RUSTFLAGS", "-Cpasses=lint", false),
        ("RUSTFLAGS", "-Cremark=inline", true),
    ] {
        let _ = std::fs::remove_dir_all(scratch.path("target/limpid/objects"));
        let counters = scratch.write("counters.json", "");
        let outcome = cargo(&scratch, "run --release").env(variable, value).env("LIMPID_STATS", &counters).outcome();
        assert_eq!(outcome.stdout, b"42\n", "{value}: {outcome:?}");
        let counters = std::fs::read_to_string(counters).unwrap();
        assert_eq!((counters.contains("asm-printer."), counters.contains("sroa.")), (true, is_ours), "{value}");
        assert_eq!(String::from_utf8_lossy(&outcome.stderr).contains("remark: "), value.contains("remark"));
        assert!(!tool("nm").arg(scratch.path("target/limpid/release/demo")).stdout_text().contains("twice"), "{value}");
    }
}

#[test]
fn every_kind_of_output_holds_machine_code() {
    let source = "#[no_mangle]\npub extern \"C\" fn answer() -> i32 { vec![40, 2].iter().sum() }";
    let scratch = project("[lib]\ncrate-type = ['rlib', 'staticlib', 'cdylib']\n", &[("src/lib.rs", source)]);
    let main = scratch.write("main.c", "int answer(void);\nint main(void) { return answer(); }");
    cargo(&scratch, "rustc --lib -- --emit=obj=whole.o").succeeds();
    for file in ["whole.o", "target/limpid/debug/libdemo.rlib"] {
        assert!(tool("nm").arg(scratch.path(file)).stdout_text().contains("T answer") && is_ours(&scratch.path(file)));
    }
    for library in ["libdemo.a", "libdemo.so"].map(|name| scratch.path("target/limpid/debug").join(name)) {
        tool("gcc").arg(&main).arg(&library).arg("-o").arg(scratch.path("main")).succeeds();
        assert_eq!(tool(scratch.path("main")).outcome().status.code(), Some(42));
        assert!(is_ours(&library));
    }
}

#[test]
fn subcommands_work_outside_a_project() {
    let scratch = Scratch::default();
    assert!(cargo(&scratch, "--version").stdout_text().starts_with("cargo 1."));
    cargo(&scratch, "new --vcs git fresh").succeeds();
    let git = |words: &str| run_in(&scratch, tool("git"), &format!("-C fresh {words}")).succeeds();
    git("add .");
    git("-c user.name=test -c user.email=test@example.com commit -m first");
    let install = format!("install --debug --root . --git file://{}", scratch.path("fresh").display());
    cargo(&scratch, &install).env("CARGO_HOME", scratch.path("home")).succeeds();
    assert!(is_ours(&scratch.path("bin/fresh")) && !scratch.path("target").exists());
    let outcome = cargo(&scratch, "build").outcome();
    assert!(!outcome.status.success() && String::from_utf8_lossy(&outcome.stderr).contains("Cargo.toml"));
}

#[test]
fn what_cannot_be_compiled_fails_the_build_each_time() {
    let scratch = project("", &[("src/lib.rs", "pub fn one() -> u8 { 1 }")]);
    for _ in 0..2 {
        let outcome = cargo(&scratch, "build").env("RUSTFLAGS", "-Cllvm-args=--trap-unreachable").outcome();
        let message = String::from_utf8_lossy(&outcome.stderr);
        assert!(!outcome.status.success() && message.contains("-trap-unreachable is not supported"), "{message}");
    }
}
