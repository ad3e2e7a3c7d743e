//! Runs the filetests: every `tests/TOPIC/*.ll` of the repository. `tests/README.md` describes their directives.
//!
//! `cargo test -p limpid --test filetests -- TOPIC/NAME` picks some.

mod checks;
mod execute;
mod explained;
#[path = "../common/platform.rs"]
mod platform;
mod script;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Arguments, Failed, Trial};

use platform::platform;
use script::Script;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let mut trials = Vec::new();
    for path in entries(&root).iter().filter(|path| path.is_dir()).flat_map(|topic| entries(topic)) {
        if path.extension().is_some_and(|ending| ending == "ll") {
            let name = path.strip_prefix(&root).expect("it was found there").with_extension("").display().to_string();
            add_trials(&name, &path, &mut trials);
        }
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    if conclusion.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the folder of filetests is readable");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    paths.sort();
    paths
}

fn add_trials(name: &str, path: &Path, trials: &mut Vec<Trial>) {
    let script = match Script::read(path) {
        Ok(script) => script,
        Err(message) => return trials.push(Trial::test(name, || Err(message.into()))),
    };
    // Commands say their own target, and need no other tools.
    let commands = if platform().name == "x86_64" { script.commands } else { Vec::new() };
    for (number, command) in (1..).zip(commands) {
        if let Some(("llc", flags)) = command.words.split_first().map(|(first, rest)| (first.as_str(), rest)) {
            trials.push(explained_trial(format!("{name}:{number}-explained"), path, flags.to_vec(), command.status));
        }
        let path = path.to_owned();
        trials.push(Trial::test(format!("{name}:{number}"), move || checks::run(&path, &command)));
    }
    if script.only.is_some_and(|name| name != platform().name) {
        return;
    }
    for (number, flags) in (1..).zip(&script.executions) {
        let suffix = if script.executions.len() > 1 { format!(".{number}") } else { String::new() };
        for level in ["O0", "O2"] {
            let first = [format!("-{level}"), format!("-mtriple={}", platform().triple)];
            trials.push(explained_trial(
                format!("{name}:{level}-explained{suffix}"),
                path,
                [&first, &flags[..]].concat(),
                0,
            ));
        }
        for mode in execute::MODES.iter().filter(|mode| !(script.is_unoptimized && mode.name.ends_with("-opt"))) {
            let (path, flags, program) = (path.to_owned(), flags.clone(), script.program.clone());
            let runnable = program.cpu_features.iter().all(|feature| execute::host_has(feature));
            let test = move || execute::run(&path, mode, &flags, &program);
            trials.push(Trial::test(format!("{name}:{}{suffix}", mode.name), test).with_ignored_flag(!runnable));
        }
    }
}

fn explained_trial(name: String, path: &Path, flags: Vec<String>, status: i32) -> Trial {
    let path = path.to_owned();
    Trial::test(name, move || explained::run(&path, &flags, status))
}

/// A command that is ended if it hangs.
fn bounded(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new("timeout");
    command.arg("120").arg(program.as_ref());
    command
}

fn limpid() -> Command {
    bounded(env!("CARGO_BIN_EXE_limpid"))
}

/// Runs a command that is to end with `status`.
fn finish(command: &mut Command, status: i32) -> Result<Output, Failed> {
    let output = command.output()?;
    if output.status.code() != Some(status) {
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        return Err(format!("{command:?}\nended with {}\n{stdout:.1000}{stderr:.3000}", output.status).into());
    }
    Ok(output)
}
