//! The command line and the library, as a user meets them. These need only Rust and a C compiler.

mod assemble;
mod diff;
mod explain;
mod faults;
mod files;
mod large;
mod lli;
mod llvm_log;
mod machine_ir;
mod manual;
mod opt;
mod props;
mod refusals;
mod serve;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const LIMPID: &str = env!("CARGO_BIN_EXE_limpid");

/// A module whose `main` returns its argument count plus 40.
const PROGRAM: &str = "define i32 @main(i32 %count) {\n  %status = add i32 %count, 40\n  ret i32 %status\n}\n";

/// A folder that commands run in. It starts with `in.ll`, which holds [`PROGRAM`].
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("in.ll", PROGRAM);
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries.map(|it| it.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command
    }

    /// `words` are split at spaces.
    fn limpid(&self, words: &str) -> Command {
        let mut command = self.command(LIMPID);
        command.args(words.split(' '));
        command
    }
}

#[track_caller]
fn ends_with(status: i32, command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    output
}

#[track_caller]
fn stdout(command: &mut Command) -> String {
    String::from_utf8_lossy(&ends_with(0, command).stdout).into_owned()
}

#[track_caller]
fn fails_saying(command: &mut Command, words: &str) {
    let message = String::from_utf8_lossy(&ends_with(1, command).stderr).into_owned();
    assert!(message.contains(words), "expected {words:?} in: {message}");
}
