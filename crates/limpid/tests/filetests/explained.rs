//! Turns on every dump, trace and report, which must neither fail nor change the object.

use std::path::Path;

use libtest_mimic::Failed;

use crate::{finish, limpid};

const EVERY_REPORT: &[&str] = &[
    "-debug-only=isel,isel-dump,machine-scheduler,misched,regalloc,reg-values",
    "-dump-sorted-dags",
    "-print-after-all",
    "-dump-dir=dumps",
    "-trace-json=trace.json",
    "-stats-per-function",
    "-save-stats",
    "-time-passes",
    "-pass-remarks=.*",
    "-pass-remarks-missed=.*",
    "-pass-remarks-analysis=.*",
    "-print-demands",
    "-pass-remarks-output=remarks.yaml",
    "-fast-isel-report-on-fallback",
    "-stack-usage-file=stack.su",
];

/// `flags` are those of `limpid llc`, which is to end with `status`.
pub fn run(path: &Path, flags: &[String], status: i32) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let run = |subcommand: &str, more: &[&str]| {
        let mut command = limpid();
        command.current_dir(folder.path()).arg(subcommand).args(flags).arg(path).args(more).args(["-o", "output"]);
        finish(&mut command, status).map(drop)
    };
    if status != 0 {
        // Events show how far a failing function got.
        return run("llc", EVERY_REPORT);
    }
    let output = || std::fs::read(folder.path().join("output"));
    let to_object = ["-filetype=obj", "-info-output-file=info.txt"];
    run("llc", &to_object)?;
    let plain = output()?;
    run("llc", &[EVERY_REPORT, &to_object].concat())?;
    if output()? != plain {
        return Err(format!("with {flags:?}, the reports changed the object").into());
    }
    for line in std::fs::read_to_string(folder.path().join("trace.json"))?.lines() {
        serde_json::from_str::<serde_json::Value>(line)?;
    }
    if flags.iter().any(|flag| flag.starts_with("-stop-") || flag.starts_with("-run-pass")) {
        // There is no code to explain.
        return finish(limpid().current_dir(folder.path()).arg("explain").args(flags).arg(path), 1).map(drop);
    }
    run("explain", &[])?;
    match output()?.starts_with(b"<!doctype html>") {
        true => Ok(()),
        false => Err("`limpid explain` wrote no page".into()),
    }
}
