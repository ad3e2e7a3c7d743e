//! Builds a self-checking `main` in one of several ways, and runs it.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

use libtest_mimic::Failed;

use crate::script::Program;
use crate::{bounded, finish, limpid, platform};

pub struct Mode {
    pub name: &'static str,
    flags: &'static str,
}

pub const MODES: &[Mode] = &[
    Mode { name: "O0", flags: "-O0" },
    Mode { name: "O0-asm", flags: "-O0 -filetype=asm -relocation-model=static" },
    Mode { name: "O0-dag", flags: "-O0 -fast-isel=false" },
    Mode { name: "O0-skip", flags: "-O0 -fast-isel-skip=all" },
    Mode { name: "O1-static", flags: "-O1 -relocation-model=static" },
    Mode { name: "O2", flags: "-O2" },
    Mode { name: "O2-opt", flags: "-O2 -optimize -verify-each" },
    Mode { name: "O3-asm", flags: "-O3 -filetype=asm -enable-post-misched -function-sections -data-sections" },
];

pub const JIT_MODES: &[Mode] = &[
    Mode { name: "jit-O0", flags: "-O0" },
    Mode { name: "jit-O0-lazy", flags: "-O0 -lazy" },
    Mode { name: "jit-O2-gdb", flags: "-O2 -gdb" },
];

/// The `limpid` whose JIT runs the target's code. For AArch64 it is a cross build, which `cargo xtask long` makes.
pub fn jit_command() -> Option<OsString> {
    let own = (platform().name == std::env::consts::ARCH).then(|| env!("CARGO_BIN_EXE_limpid").into());
    own.or_else(|| std::env::var_os("LIMPID_TEST_CROSS_BUILD"))
}

pub fn run_in_jit(path: &Path, mode: &Mode, flags: &[String], program: &Program) -> Result<(), Failed> {
    let platform = platform();
    let folder = tempfile::tempdir()?;
    let mut command = bounded(platform.launcher[0]);
    command.args(&platform.launcher[1..]).args(jit_command()).args(["run", "--jit", "-mtriple", platform.triple]);
    command.args(mode.flags.split(' ')).args(flags).arg(path);
    for file in &program.companions {
        let object = folder.path().join(file).with_extension("o");
        finish(Command::new(platform.cc).args(["-c", "-fPIC", "-o"]).arg(&object).arg(path.with_file_name(file)), 0)?;
        command.arg("-extra-object").arg(object);
    }
    check_output(&finish(&mut command, 0)?, program)
}

pub fn run(path: &Path, mode: &Mode, flags: &[String], program: &Program) -> Result<(), Failed> {
    let all_flags: Vec<&str> = ["-filetype=obj", "-relocation-model=pic", "-verify-machineinstrs", "-verify-misched"]
        .into_iter()
        .chain(mode.flags.split(' '))
        .chain(flags.iter().map(String::as_str))
        .collect();
    let last = |prefix| all_flags.iter().rev().find_map(|flag| flag.strip_prefix(prefix));
    let folder = tempfile::tempdir()?;
    let code = folder.path().join(if last("-filetype=") == Some("asm") { "test.s" } else { "test.o" });
    let platform = platform();
    finish(limpid().args(["llc", "-mtriple", platform.triple]).args(&all_flags).arg(path).arg("-o").arg(&code), 0)?;

    let executable = folder.path().join("test");
    let mut linker = Command::new(platform.cc);
    linker.arg(&code).args(program.companions.iter().map(|file| path.with_file_name(file)));
    linker.arg("-o").arg(&executable).args(&program.linker_flags).arg("-lm");
    linker.args(["-Wa,--fatal-warnings", "-Wl,--fatal-warnings"]);
    finish(linker.args((last("-relocation-model=") == Some("static")).then_some("-no-pie")), 0)?;

    let output = finish(bounded(platform.launcher[0]).args(&platform.launcher[1..]).arg(executable), 0)
        .map_err(|failed| format!("built with {}\n{}", all_flags.join(" "), failed.message().unwrap_or_default()))?;
    check_output(&output, program)
}

fn check_output(output: &Output, program: &Program) -> Result<(), Failed> {
    let printed = String::from_utf8_lossy(&output.stdout);
    match &program.prints {
        Some(expected) if *expected != printed => Err(format!("expected:\n{expected}printed:\n{printed}").into()),
        _ => Ok(()),
    }
}
