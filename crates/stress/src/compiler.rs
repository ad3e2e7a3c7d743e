//! Compiles cases, links and runs them, and tells which of them fail.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::print;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    X86_64,
    X86_64V3,
    AArch64,
}

impl Target {
    pub const ALL: [Target; 3] = [Target::X86_64, Target::X86_64V3, Target::AArch64];

    pub fn name(self) -> &'static str {
        ["x86-64", "x86-64-v3", "aarch64"][self as usize]
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Target::X86_64 => &["-mtriple=x86_64-linux-gnu"],
            Target::X86_64V3 => &["-mtriple=x86_64-linux-gnu", "-mcpu=x86-64-v3"],
            Target::AArch64 => &["-mtriple=aarch64-linux-gnu"],
        }
    }
}

/// One way to compile.
#[derive(Clone, Debug)]
pub struct Configuration {
    /// `limpid`, or else one of LLVM's `llc`s.
    pub compiler: PathBuf,
    pub target: Target,
    pub flags: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Failure {
    /// What the compiler said.
    Compiling(String),
    Linking(String),
    /// What was wrong, or how the program died.
    Running(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Failure::Compiling(message) => write!(out, "does not compile: {message}"),
            Failure::Linking(message) => write!(out, "does not link: {message}"),
            Failure::Running(message) => write!(out, "runs wrongly: {message}"),
        }
    }
}

fn output(command: &mut Command) -> io::Result<Output> {
    let program = command.get_program().display().to_string();
    command.output().map_err(|error| io::Error::new(error.kind(), format!("cannot start {program}: {error}")))
}

/// The start of what a command said, if it failed.
fn complaint(command: &mut Command) -> io::Result<Option<String>> {
    let output = output(command)?;
    let said = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = said.lines().filter(|line| !line.is_empty()).take(3).collect();
    Ok((!output.status.success()).then(|| format!("{} ({})", lines.join(" "), output.status)))
}

impl Configuration {
    /// The arguments that come before the input.
    pub fn arguments(&self) -> Vec<&str> {
        let is_llvm = self.compiler.file_name().is_some_and(|name| name.to_string_lossy().starts_with("llc"));
        let checked: &[&str] = if is_llvm { &[] } else { &["llc", "-verify-machineinstrs", "-verify-misched"] };
        let common = [checked, self.target.flags(), &["-filetype=obj", "-relocation-model=pic"]].concat();
        common.into_iter().chain(self.flags.iter().map(String::as_str)).collect()
    }

    /// The failures among `cases`, which are numbers with their texts. Each comes with its case's number.
    pub fn failures(&self, cases: &[(u64, &str)]) -> io::Result<Vec<(u64, Failure)>> {
        let scratch = tempfile::tempdir()?;
        let program = scratch.path().join("cases");
        let mut failures = Vec::new();
        let mut work = vec![cases.to_vec()];
        while let Some(mut cases) = work.pop() {
            let Some(failure) = self.build(&cases, &program)? else {
                self.run(&cases, &program, &mut failures)?;
                continue;
            };
            let message = failure.to_string();
            match cases.iter().position(|case| cases.len() == 1 || message.contains(&format!("p{}.", case.0))) {
                Some(culprit) => {
                    let later = cases.split_off(culprit + 1);
                    failures.extend(cases.pop().map(|case| (case.0, failure)));
                    work.push(later);
                }
                None => work.push(cases.split_off(cases.len() / 2)),
            }
            work.push(cases);
            work.retain(|cases| !cases.is_empty());
        }
        Ok(failures)
    }

    fn build(&self, cases: &[(u64, &str)], program: &Path) -> io::Result<Option<Failure>> {
        let (source, object) = (program.with_extension("ll"), program.with_extension("o"));
        std::fs::write(&source, print::module(cases))?;
        let mut compile = Command::new(&self.compiler);
        if let Some(message) = complaint(compile.args(self.arguments()).arg(&source).arg("-o").arg(&object))? {
            return Ok(Some(Failure::Compiling(message.replace(&*source.to_string_lossy(), "input"))));
        }
        let mut link = Command::new(if self.target == Target::AArch64 { "aarch64-linux-gnu-gcc" } else { "cc" });
        link.args((self.target == Target::AArch64).then_some("-static"));
        Ok(complaint(link.arg(&object).arg("-lm").arg("-o").arg(program))?.map(Failure::Linking))
    }

    fn run(&self, cases: &[(u64, &str)], program: &Path, failures: &mut Vec<(u64, Failure)>) -> io::Result<()> {
        let mut next = 0;
        while next < cases.len() {
            let mut command =
                Command::new(if self.target == Target::AArch64 { Path::new("qemu-aarch64") } else { program });
            command.args((self.target == Target::AArch64).then_some(program));
            command.current_dir(program.with_file_name(""));
            let output = output(command.arg(next.to_string()))?;
            let printed = String::from_utf8_lossy(&output.stdout);
            next += printed.lines().take_while(|&line| line == "ok").count();
            if next < cases.len() || !output.status.success() {
                let message =
                    printed.lines().find(|&line| line != "ok").map_or(output.status.to_string(), str::to_owned);
                failures.push((cases[next.min(cases.len() - 1)].0, Failure::Running(message)));
                next += 1;
            }
        }
        Ok(())
    }
}
