//! Other programs that we start, and the folders that they work in. No shell is involved, so a name is never syntax.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use super::interrupt;
use crate::{Error, ErrorKind};

/// A temporary folder that an interrupt does not leave behind.
pub struct WorkFolder {
    folder: tempfile::TempDir,
    _interrupts: interrupt::Deferred,
}

impl WorkFolder {
    pub fn new() -> Result<Self, Error> {
        let interrupts = interrupt::defer();
        let folder = tempfile::TempDir::with_prefix("limpid-").map_err(|error| Error::io("make a folder", &error))?;
        Ok(Self { folder, _interrupts: interrupts })
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// Why a command did not start. `advice` says how to get the program.
pub fn cannot_start(command: &Command, cause: &std::io::Error, advice: &str) -> Error {
    let program = command.get_program().display();
    match cause.kind() {
        std::io::ErrorKind::NotFound => Error::new(ErrorKind::Io, format!("cannot find {program}: {advice}")),
        _ => Error::io(format_args!("start {program}"), cause),
    }
}

/// Runs a command, which prints its own errors.
pub fn status(command: &mut Command, advice: &str) -> Result<ExitStatus, Error> {
    command.status().map_err(|error| cannot_start(command, &error, advice))
}

/// The status that a shell would report.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
