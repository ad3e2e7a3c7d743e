//! The jobs of clang's driver: reading their list, and running them with limpid as the code generator.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, ExitCode};

use super::{Job, NO_PASSES, generate, passes, relay, write_bitcode};
use crate::Error;
use crate::cli::process::{self, WorkFolder, exit_code};

/// Whether a word has the compiler proper do something else than generate code.
pub fn is_other_action(word: &OsStr) -> bool {
    let starts = ["-emit-", "-ast-", "-dump-", "-rewrite-"].iter().any(|it| word.as_bytes().starts_with(it.as_bytes()));
    let is_no_other = ["-emit-obj", "-emit-llvm-uselists", "-dump-coverage-mapping"].iter().any(|it| word == *it);
    starts && !is_no_other || ["-E", "-fsyntax-only", "-analyze", "-plugin"].iter().any(|it| word == *it)
}

/// Where a job of the compiler proper says that it generates code.
pub fn code_action(job: &[OsString]) -> Option<usize> {
    job.iter()
        .position(|word| word == "-emit-obj" || word == "-S")
        .filter(|_| job.get(1).is_some_and(|word| word == "-cc1"))
        .filter(|_| !job.iter().any(|word| is_other_action(word)))
}

/// What `clang -###` prints.
#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Vec<OsString>>,
    /// Every line, with whether it is a diagnostic.
    lines: Vec<(Vec<u8>, bool)>,
    pub failed: bool,
}

impl Plan {
    pub fn parse(listing: &[u8]) -> Self {
        let mut plan = Self::default();
        // A word may hold a newline, so a job ends with the first line that closes its quotes.
        let mut job = Vec::new();
        for line in listing.split_inclusive(|&byte| byte == b'\n') {
            let in_job = !job.is_empty() || line.starts_with(b" \"");
            let says = |word| !in_job && String::from_utf8_lossy(line).contains(word);
            plan.failed |= says("error: ");
            plan.lines.push((line.to_vec(), says("warning: ")));
            if in_job {
                job.extend_from_slice(line);
                if let Some(words) = shlex::bytes::split(&job) {
                    plan.jobs.push(words.into_iter().map(OsString::from_vec).collect());
                    job.clear();
                }
            }
        }
        plan
    }

    /// Build systems read `-v`'s output to learn the implicit libraries, so it is passed on.
    pub fn run(self, folder: &WorkFolder, may_optimize: bool, verbose: bool) -> Result<ExitCode, Error> {
        for (line, _) in self.lines.iter().filter(|&&(_, diagnostic)| diagnostic || verbose) {
            let shown: Vec<u8> =
                line.iter().copied().filter(|&byte| !(byte == b'"' && line.starts_with(b" \""))).collect();
            std::io::stderr().write_all(&shown).map_err(|error| Error::io("write to stderr", &error))?;
        }
        let bitcode = folder.join("module.bc");
        for mut job in self.jobs {
            let mut pending = None;
            if let (Some(action), Some(flag)) = (code_action(&job), job.iter().rposition(|word| word == "-o")) {
                let file_type = if job[action] == "-S" { "asm" } else { "obj" };
                job[action] = "-emit-llvm-bc".into();
                pending = job
                    .get_mut(flag + 1)
                    .map(|output| (action, file_type, std::mem::replace(output, bitcode.clone().into())));
            }
            let is_raw = pending.is_some() && may_optimize && passes::can_be_ours(&job);
            let start = |job: &[OsString]| {
                let mut command = command(job);
                command.args(is_raw.then_some(NO_PASSES));
                command
            };
            let mut status = None;
            if let Some((action, ..)) = pending {
                // A pipe could not be read again, so it gets the form that always works.
                if job.last().is_some_and(|input| Path::new(input).is_file())
                    && let Some((ended, messages)) = write_bitcode(&mut start(&job), folder)?
                {
                    relay(&messages)?;
                    status = Some(ended);
                }
                if status.is_none() {
                    job[action] = "-emit-llvm".into();
                }
            }
            let status = match status {
                Some(status) => status,
                None => process::status(&mut start(&job), "clang needs it for this command")?,
            };
            if !status.success() {
                return Ok(exit_code(status));
            }
            if let Some((_, file_type, output)) = pending {
                let working = job.iter().skip_while(|word| *word != "-working-directory").nth(1);
                let output = working.map_or(Path::new(""), Path::new).join(output);
                generate(Job { words: &job, is_raw, file_type, output: &output }, &bitcode, folder)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn command(job: &[OsString]) -> Command {
    let mut command = Command::new(job.first().map_or(OsStr::new(""), OsString::as_os_str));
    command.args(job.iter().skip(1));
    command
}
