//! Commands run from the repository's root, and are shown before they run.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

pub type Outcome<T = ()> = Result<T, String>;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

pub fn cargo() -> Command {
    command(env!("CARGO"))
}

/// npm, in the folder of the explorer's front end.
pub fn npm() -> Command {
    let mut command = command("npm");
    command.current_dir(root().join("crates/explorer/web"));
    command
}

pub fn run(command: &mut Command) -> Outcome {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("failed ({status}): {line}")),
        Err(error) => Err(format!("cannot start ({error}): {line}")),
    }
}

/// What a command prints, or nothing if it cannot start.
pub fn read(command: &mut Command) -> String {
    command.output().map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}
