//! Compiles cases, links them with the driver and runs them. A failure is pinned on the one case that caused it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::case::Case;
use crate::platform::platform;

/// Finding the case that fails to compile takes several compilations, so only so many are looked for in a batch.
const MOST_COMPILE_FAILURES: usize = 12;

pub struct Failure<'a> {
    pub case: &'a Case,
    pub message: String,
}

pub struct Runner<'a> {
    /// The compiler's command line, without its input and output.
    pub compiler: &'a [String],
    pub directory: &'a Path,
}

pub fn module(cases: &[Case]) -> String {
    let mut text = format!("target triple = \"{}\"\n", platform().triple);
    let names: Vec<_> = (0..cases.len()).map(|index| format!("ptr @case{index}")).collect();
    text += &format!("@cases = constant [{} x ptr] [{}]\n", cases.len(), names.join(", "));
    for (index, case) in cases.iter().enumerate() {
        text += &format!("define void @case{index}(ptr %in, ptr %out) {{\n{}}}\n", case.body);
    }
    let declarations: BTreeSet<_> = cases.iter().flat_map(|case| &case.declarations).collect();
    declarations.into_iter().fold(text, |text, declaration| text + declaration + "\n")
}

fn succeed(command: &mut Command) -> Result<(), String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    if output.status.success() {
        return Ok(());
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    Err(format!("{}: {}", output.status, errors.trim().lines().take(4).collect::<Vec<_>>().join("\n")))
}

impl Runner<'_> {
    pub fn prepare(&self) {
        fs::write(self.directory.join("driver.c"), include_str!("driver.c")).expect("a writable directory");
        succeed(self.command(platform().cc).args(["-O1", "-c", "driver.c"])).expect("the driver compiles");
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.directory);
        command
    }

    fn build(&self, cases: &[Case]) -> Result<(), String> {
        fs::write(self.directory.join("cases.ll"), module(cases)).expect("a writable directory");
        let files = ["-relocation-model=pic", "-filetype=obj", "cases.ll", "-o", "cases.o"];
        succeed(self.command(&self.compiler[0]).args(&self.compiler[1..]).args(files))?;
        succeed(self.command(platform().cc).args(["driver.o", "cases.o", "-lm", "-o", "cases"]))
    }

    pub fn run<'a>(&self, cases: &'a [Case]) -> Vec<Failure<'a>> {
        let (mut failures, mut unbuilt, mut pending) = (Vec::new(), 0, vec![cases]);
        while let Some(cases) = pending.pop() {
            match self.build(cases) {
                Ok(()) => self.execute(cases, &mut failures),
                Err(message) if cases.len() == 1 || unbuilt >= MOST_COMPILE_FAILURES => {
                    unbuilt += 1;
                    let message = format!("not built (among {}), {message}", cases.len());
                    failures.push(Failure { case: &cases[0], message });
                }
                Err(_) => pending.extend(cases.chunks(cases.len().div_ceil(4)).rev()),
            }
        }
        failures
    }

    fn execute<'a>(&self, cases: &'a [Case], failures: &mut Vec<Failure<'a>>) {
        let mut next = 0;
        while next < cases.len() {
            let mut requests = Vec::new();
            for (index, case) in cases.iter().enumerate().skip(next) {
                for trial in &case.trials {
                    let header = [index, trial.input.len(), case.result.bytes()];
                    requests.extend(header.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
                    requests.extend(&trial.input);
                }
            }
            let path = self.directory.join("requests");
            fs::write(&path, requests).expect("a writable directory");
            let mut driver = self.command(platform().launcher[0]);
            driver.args(&platform().launcher[1..]).arg("./cases");
            let output = driver.stdin(File::open(path).expect("just written")).output().expect("the driver starts");
            let mut answers = &output.stdout[..];
            for case in &cases[next..] {
                next += 1;
                let size = case.result.bytes() + 1;
                let Some(own) = answers.split_off(..size * case.trials.len()) else {
                    failures.push(Failure { case, message: format!("crashed, {}", output.status) });
                    break;
                };
                let fault = case.trials.iter().zip(own.chunks(size)).find_map(|(trial, answer)| match answer {
                    [result @ .., 0] => case.fault(trial, result),
                    _ => Some("wrote past the result".to_owned()),
                });
                failures.extend(fault.map(|message| Failure { case, message }));
            }
        }
    }
}
