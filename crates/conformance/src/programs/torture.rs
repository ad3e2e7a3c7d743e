//! GCC's `gcc.c-torture/execute`, unpacked from Debian's `gcc-12-source`. Each program checks itself.

use std::path::{Path, PathBuf};

use super::{Compiler, Platform, Verdict};
use crate::{Run, Scratch, parallel_map, tool};

const SOURCE_PACKAGE: &str = "/usr/src/gcc-12";
const SECONDS: u32 = 60;

/// Unpacks the programs into `folder`, and lists them.
pub fn unpack(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path, extension: &str| {
        let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == extension));
        paths.sort();
        paths
    };
    let archive = list(Path::new(SOURCE_PACKAGE), "xz").into_iter().next().expect("the package holds GCC's sources");
    let members = ["--wildcards", "*/gcc/testsuite/gcc.c-torture/execute", "*/gcc/testsuite/gcc.dg/*.h"];
    tool("tar").arg("-xf").arg(archive).arg("-C").arg(folder).arg("--strip-components=3").args(members).succeeds();
    ["gcc.c-torture/execute", "gcc.c-torture/execute/ieee"].iter().flat_map(|it| list(&folder.join(it), "c")).collect()
}

/// Every program that passes with LLVM must pass with `compiler`.
pub fn run(platform: Platform, compiler: Compiler, programs: &[PathBuf], level: u8) -> Vec<Verdict> {
    // Some programs are undefined for LLVM's optimizer, and others link only if a certain call is optimized away.
    let references: &[Compiler] = match compiler {
        Compiler::Optimizer => &[Compiler::Llc, Compiler::Clang],
        _ => &[Compiler::Llc],
    };
    parallel_map(programs, |source| {
        let scratch = Scratch::default();
        let bitcode = scratch.path("program.bc");
        let lenient = ["-Wno-int-conversion", "-Wno-incompatible-pointer-types", "-Wno-return-mismatch"];
        let dialect = ["-std=gnu99", "-fwrapv", "-Wno-implicit-int", "-Wno-implicit-function-declaration"];
        let flags = [&dialect[..], &lenient, compiler.front_end_flags()];
        if platform.front_end(source, level, &flags.concat(), &bitcode).is_err() {
            return Verdict::NoReference;
        }
        let run = |compiler| platform.run_module(compiler, &bitcode, level, SECONDS);
        match run(compiler) {
            Ok(_) => Verdict::Passed,
            Err(_) if references.iter().any(|&reference| run(reference).is_err()) => Verdict::NoReference,
            Err(why) => Verdict::Failed(format!("{} at -O{level}: {why}", source.display())),
        }
    })
}
