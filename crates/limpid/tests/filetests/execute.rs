//! Builds a self-checking `main` in one of several ways, and runs it.

use std::path::Path;
use std::process::Command;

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
    let printed = String::from_utf8_lossy(&output.stdout);
    match &program.prints {
        Some(expected) if *expected != printed => Err(format!("expected:\n{expected}printed:\n{printed}").into()),
        _ => Ok(()),
    }
}
