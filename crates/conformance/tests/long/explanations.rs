//! Every dump, trace and report of every benchmark module, level and target: none fails, and none changes the object.

use std::process::Stdio;

use conformance::{Run, benchmark_module_for, limpid, parallel_map};

const PROGRAMS: [&str; 7] = ["sqlite", "lua", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"];

/// The dumps of a whole program take gigabytes, so they are made and thrown away.
const EVERY_REPORT: &[&str] = &[
    "-debug-only=isel,isel-dump,machine-scheduler,misched,regalloc,reg-values",
    "-dump-sorted-dags",
    "-print-after-all",
    "-trace-json=/dev/null",
    "-stats-per-function",
    "-stats-json",
    "-time-passes",
    "-pass-remarks=.*",
    "-pass-remarks-missed=.*",
    "-pass-remarks-analysis=.*",
    "-print-demands",
    "-pass-remarks-output=/dev/null",
    "-fast-isel-report-on-fallback",
    "-stack-usage-file=/dev/null",
];

/// The front end's level, whether there is debug info, and limpid's flags.
const BUILDS: [(u8, bool, &str); 7] = [
    (0, false, "-O0"),
    (0, true, "-O0"),
    (2, false, "-O0"),
    (2, false, "-O1"),
    (2, false, "-O2"),
    (2, true, "-O2 -optimize"),
    (2, true, "-O3"),
];

#[test]
fn every_report_works_on_every_benchmark_module() {
    // The Rust program is built for the host alone.
    let for_target = |target| PROGRAMS.map(|program| (target, program));
    let mut modules = [for_target("x86_64"), for_target("aarch64")].concat();
    modules.retain(|&module| module != ("aarch64", "rust-text"));
    parallel_map(&modules, |&(target, program)| {
        for (front_end_level, debug_info, level) in BUILDS {
            let module = benchmark_module_for(target, program, front_end_level, debug_info);
            let command = |subcommand: &str| {
                let mut command = limpid();
                command.arg(subcommand).args(level.split(' '));
                command.args(["-relocation-model=pic", "-filetype=obj", "-o", "-"]).arg(&module);
                command
            };
            let plain = command("llc").succeeds().stdout;
            let watched = command("llc").args(EVERY_REPORT).stderr(Stdio::null()).succeeds().stdout;
            assert!(plain == watched, "the reports changed the object of {module:?} at {level}");
            let page = command("explain").stdout_text();
            assert!(page.contains("\"hasDetail\":true"), "{module:?} at {level}");
        }
    });
}
