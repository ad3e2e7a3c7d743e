//! Runs the filetests: every `.ll` and `.mir` in `tests/TOPIC`. `tests/README.md` describes their directives.
//!
//! `cargo test -p limpid --test filetests -- TOPIC/NAME` picks some.

mod checks;
mod execute;
mod expected;
mod explained;
mod pattern;
#[path = "../common/platform.rs"]
mod platform;
mod round_trip;
mod script;
mod self_tests;
#[path = "../common/trials.rs"]
mod trials;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Failed, Trial};

use platform::platform;
use script::Script;
use trials::Trials;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let mut trials = Trials::default();
    trials.extend(self_tests::trials());
    for path in entries(&root).iter().filter(|path| path.is_dir()).flat_map(|topic| entries(topic)) {
        if path.extension().is_some_and(|ending| ending == "ll" || ending == "mir") {
            let name = path.strip_prefix(&root).expect("it was found there").with_extension("").display().to_string();
            match Script::read(&path) {
                Ok(script) => add_trials(&name, &path, script, &mut trials),
                Err(message) => trials.extend([Trial::test(name, || Err(message.into()))]),
            }
        }
    }
    trials.run()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the folder of filetests is readable");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    paths.sort();
    paths
}

fn add_trials(name: &str, path: &Path, script: Script, trials: &mut Trials) {
    // Commands say their own target, and need no other tools.
    let commands = if platform().name == "x86_64" { script.commands } else { Vec::new() };
    let is_ir = path.extension().is_some_and(|ending| ending == "ll");
    let first_compile = commands.iter().filter(|command| command.status == 0).find_map(|command| command.llc_flags());
    trials.extend(
        first_compile.filter(|_| is_ir).map(|flags| round_trip_trial(format!("{name}:mir"), path, flags.to_vec())),
    );
    for (number, command) in (1..).zip(commands) {
        if let Some(flags) = command.llc_flags().filter(|_| is_ir) {
            trials.extend([explained_trial(
                format!("{name}:{number}-explained"),
                path,
                flags.to_vec(),
                command.status,
            )]);
        }
        let path = path.to_owned();
        trials.extend([Trial::test(format!("{name}:{number}"), move || checks::run(&path, &command))]);
    }
    if script.only.is_some_and(|name| name != platform().name) {
        return;
    }
    for (number, flags) in (1..).zip(&script.executions) {
        let suffix = if script.executions.len() > 1 { format!(".{number}") } else { String::new() };
        let flags_at = |level| [&[format!("-{level}"), format!("-mtriple={}", platform().triple)], &flags[..]].concat();
        for level in ["O0", "O2"] {
            trials.extend([explained_trial(format!("{name}:{level}-explained{suffix}"), path, flags_at(level), 0)]);
        }
        trials.extend([round_trip_trial(format!("{name}:O2-mir{suffix}"), path, flags_at("O2"))]);
        for mode in execute::MODES.iter().filter(|mode| !(script.is_unoptimized && mode.name.ends_with("-opt"))) {
            let path = path.to_owned();
            let flags = flags.clone();
            let program = script.program.clone();
            let test = move || execute::run(&path, mode, &flags, &program);
            trials.add(Trial::test(format!("{name}:{}{suffix}", mode.name), test), &script.program.cpu_features);
        }
        for mode in execute::JIT_MODES.iter().filter(|_| !script.needs_linker && execute::jit_command().is_some()) {
            let path = path.to_owned();
            let flags = flags.clone();
            let program = script.program.clone();
            let test = move || execute::run_in_jit(&path, mode, &flags, &program);
            trials.add(Trial::test(format!("{name}:{}{suffix}", mode.name), test), &script.program.cpu_features);
        }
    }
}

fn explained_trial(name: String, path: &Path, flags: Vec<String>, status: i32) -> Trial {
    let path = path.to_owned();
    Trial::test(name, move || explained::run(&path, &flags, status))
}

fn round_trip_trial(name: String, path: &Path, flags: Vec<String>) -> Trial {
    let path = path.to_owned();
    Trial::test(name.clone(), move || round_trip::run(&name, &path, &flags))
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
