//! Real output of each front end and version: as bitcode and text, with and without debug info, optimized or not.
//!
//! Each must run as the front end's own build does, linked and in the JIT, and print as IR that LLVM accepts.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Run, Scratch, limpid, parallel_map, root, tool};

pub const C: (&str, &str) = ("features.c", include_str!("features.c"));
pub const CXX: (&str, &str) = ("features.cpp", include_str!("features.cpp"));
pub const RUST: (&str, &str) = ("features.rs", include_str!("features.rs.in"));

/// A version of clang that Debian lacks. It is installed from conda-forge into the build folder, once.
pub fn conda_clang(version: u32) -> PathBuf {
    let prefix = root().join(format!("target/clang-{version}"));
    let clang = prefix.join(format!("bin/clang-{version}"));
    if !clang.exists() {
        let package = format!("clang={version}");
        tool("micromamba").args(["create", "-y", "-q", "-c", "conda-forge", &package, "-p"]).arg(&prefix).succeeds();
    }
    clang
}

/// Links objects into a program, with Rust's shared standard library if `is_rust`.
pub fn link(object: &Path, is_rust: bool) -> PathBuf {
    let (mut linker, program) = (tool("c++"), object.with_extension("exe"));
    linker.arg(object).arg("-o").arg(&program);
    if is_rust {
        let folder = tool("rustc").args(["--print", "target-libdir"]).stdout_text();
        let files = std::fs::read_dir(folder.trim()).expect("rustc has libraries").flatten().map(|entry| entry.path());
        let mut libraries = files.filter(|path| path.extension().is_some_and(|extension| extension == "so"));
        let library = libraries.find(|path| path.to_string_lossy().contains("libstd-")).expect("a shared libstd");
        linker.arg(library).arg(format!("-Wl,-rpath,{}", folder.trim()));
    }
    linker.succeeds();
    program
}

/// What a front end is to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Product {
    Bitcode,
    Text,
    Object,
}

/// A command that compiles `source`, with clang or rustc, to `output`.
pub fn front_end(compiler: &Path, source: &Path, product: Product, output: &Path) -> Command {
    let mut command = tool(compiler);
    command.arg(source).arg("-o").arg(output);
    if compiler == Path::new("rustc") {
        command.args(["--edition=2021", "-Cprefer-dynamic", "-Ccodegen-units=1", "--emit"]);
        command.arg(["llvm-bc", "llvm-ir", "obj"][product as usize]);
    } else {
        command.arg("-fPIE").args([&["-c", "-emit-llvm"][..], &["-S", "-emit-llvm"], &["-c"]][product as usize]);
    }
    command
}

pub fn check(compiler: impl AsRef<Path>, (name, source): (&str, &str)) {
    let (compiler, scratch, is_rust) = (compiler.as_ref(), Scratch::default(), name == RUST.0);
    let (source, own) = (scratch.write(name, source), scratch.path("own.o"));
    front_end(compiler, &source, Product::Object, &own).succeeds();
    let expected = tool(link(&own, is_rust)).stdout_text();
    let cases: Vec<_> = (0..8).collect();
    parallel_map(&cases, |case| {
        let (product, optimizes, has_debug_info) =
            ([Product::Bitcode, Product::Text][case & 1], case & 2 != 0, case & 4 != 0);
        let [ir, object, printed] = ["ir", "o", "ll"].map(|extension| scratch.path(format!("case{case}.{extension}")));
        let mut command = front_end(compiler, &source, product, &ir);
        command.args(optimizes.then_some(if is_rust { "-O" } else { "-O2" })).args(has_debug_info.then_some("-g"));
        command.succeeds();
        for level in ["-O0", "-O2"] {
            limpid()
                .args(["llc", "-filetype=obj", "-relocation-model=pic", level])
                .arg(&ir)
                .arg("-o")
                .arg(&object)
                .succeeds();
            assert_eq!(tool(link(&object, is_rust)).stdout_text(), expected, "{command:?}, then {level}");
            tool("llvm-dwarfdump-22").arg("--verify").arg(&object).succeeds();
        }
        let flags = if has_debug_info { ["-O2", "-gdb"] } else { ["-O0", "-lazy"] };
        assert_eq!(limpid().arg("lli").args(flags).arg(&ir).stdout_text(), expected, "{command:?}, then the JIT");
        std::fs::write(&printed, limpid().arg("dis").arg(&ir).succeeds().stdout).expect("the folder is writable");
        let complaints = tool("llvm-as-22").arg(&printed).arg("-disable-output").stderr_text();
        // LLVM 23 lists static locals among a subprogram's retained nodes, which LLVM 22 warns of.
        let is_newer = compiler.ends_with("clang-23") && complaints.starts_with("invalid retained nodes");
        assert!(complaints.is_empty() || is_newer, "{command:?}: {complaints}");
    });
}
