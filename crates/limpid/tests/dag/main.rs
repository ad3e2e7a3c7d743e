//! The selection DAG on seeded random programs: its combines keep their meaning, and its dumps keep their promises.
//!
//! `LIMPID_SEED_RANGE=0..500` widens the search.

mod combines;
mod dumps;
mod programs;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn scratch(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dag");
    std::fs::create_dir_all(&directory).unwrap();
    directory.join(name)
}

fn run(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    output
}

/// Compiles `source` to an object, which is the output's stdout.
fn llc(source: &Path, flags: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_limpid"));
    run(command.args(["llc", "-filetype=obj", "-relocation-model=pic", "-o", "-"]).args(flags).arg(source))
}
