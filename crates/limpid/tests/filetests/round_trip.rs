//! Stops twice on the way to the object, writing machine IR and reading it again, which must not change the object.

use std::path::Path;

use libtest_mimic::Failed;

use crate::{finish, limpid};

/// The passes to stop after, before registers are allocated and from then on. A test's name picks one of each.
const EARLY: [&str; 7] = [
    "isel",
    "finalize-isel",
    "machine-block-freq",
    "machine-sink",
    "anchor-variables",
    "machine-scheduler",
    "register-coalescer",
];
const LATE: [&str; 6] = ["greedy", "branch-folder", "prologepilog", "peephole-opt", "tailduplication", "fallthrough"];

/// `flags` are those of `limpid llc`.
pub fn run(name: &str, path: &Path, flags: &[String]) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let starts_with = |flag: &str, starts: &[&str]| starts.iter().any(|start| flag.starts_with(start));
    // The fast tier has no machine IR, and the optimizer can run only at the start.
    let flags = flags.iter().filter(|flag| !starts_with(flag, &["-fast-isel", "-stop-after"]));
    let compile = |input: &Path, more: &[&str], output: &str| {
        let mut command = limpid();
        command.current_dir(folder.path()).arg("llc");
        command.args(flags.clone().filter(|flag| input == path || !starts_with(flag, &["-optimize", "-passes"])));
        command.args(["-fast-isel=false", "-filetype=obj"]).args(more).arg(input).args(["-o", output]);
        finish(&mut command, 0).map(|_| folder.path().join(output))
    };
    let choice: usize = name.bytes().map(usize::from).sum();
    let early = EARLY[choice % EARLY.len()];
    let late = LATE[choice % LATE.len()];
    let direct = compile(path, &[], "direct.o")?;
    let first = compile(path, &["-stop-after", early], "first.mir")?;
    let second = compile(&first, &["-start-after", early, "-stop-after", late, "-verify-machineinstrs"], "second.mir")?;
    let resumed = compile(&second, &["-verify-machineinstrs"], "resumed.o")?;
    match std::fs::read(direct)? == std::fs::read(resumed)? {
        true => Ok(()),
        false => Err(format!("stopping after {early} and {late} changed the object").into()),
    }
}
