//! `cargo xtask`: the commands that CI and contributors run.

mod headers;
mod install;
mod setup;
mod shell;

use std::path::Path;
use std::process::ExitCode;

use shell::{Outcome, cargo, run};

const USAGE: &str = "\
usage: cargo xtask COMMAND

  test            install what the tests need, then lint and run every test
  lint            only the formatters, linters and type checkers
  update [FILTER] rewrite the filetests' EXPECT lines to what limpid prints now
  long [FILTER]   the slow suites: full conformance, fuzzing, installs
  headers         write the C API's headers from its source
  install PREFIX [--from FOLDER]
                  build, or take what is built in FOLDER, and install the command and the C API";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((command, [])) if command == "test" => test(),
        Some((command, [])) if command == "lint" => lint(),
        Some((command, filters)) if command == "update" => update(filters),
        Some((command, filters)) if command == "long" => long(filters),
        Some((command, [])) if command == "headers" => headers::write(),
        Some((command, [prefix])) if command == "install" && !prefix.starts_with('-') => {
            install::install(Path::new(prefix), None)
        }
        Some((command, [prefix, from, built])) if command == "install" && from == "--from" => {
            install::install(Path::new(prefix), Some(Path::new(built)))
        }
        _ => Err(USAGE.to_owned()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn test() -> Outcome {
    setup::debian_packages(setup::Suite::Quick)?;
    lint()?;
    run(cargo().args(["test", "--workspace", "--no-fail-fast"]))?;
    let portable = [
        "test",
        "--workspace",
        "--no-fail-fast",
        "--test",
        "filetests",
        "--test",
        "operations",
        "--test",
        "strict_float",
    ];
    run(cargo().args(portable).env("LIMPID_TEST_TARGET", "aarch64"))
}

fn lint() -> Outcome {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--test", "long", "--", "--deny", "warnings"]))?;
    run(cargo().args(["clippy", "--package", "limpid", "--no-default-features", "--", "--deny", "warnings"]))?;
    // Without its default feature, the fuzz targets' crate does not build libFuzzer.
    for (folder, features) in [("python", None), ("fuzz", Some("--no-default-features"))] {
        let manifest = &format!("--manifest-path={folder}/Cargo.toml");
        run(cargo().args(["fmt", manifest, "--check"]))?;
        let clippy = ["clippy", manifest, "--locked", "--target-dir=target", "--no-deps"];
        run(cargo().args(clippy).args(features).args(["--", "--deny", "warnings"]))?;
    }
    run(cargo().args(["fmt", "--manifest-path=examples/pebble/inkwell/Cargo.toml", "--check"]))?;
    run(cargo().args(["doc", "--package", "limpid", "--no-deps"]).env("RUSTDOCFLAGS", "--deny warnings"))?;
    setup::node_packages()?;
    run(shell::npm().args(["run", "--silent", "lint"]))?;
    let python = setup::python_tools()?;
    run(python.tool("ruff").args(["check", "--no-cache", "."]))?;
    run(python.tool("mypy").args(["--config-file=python/pyproject.toml", "--cache-dir=target/mypy", "python/limpid"]))?;
    run(python.tool("mypy").args(["--strict", "--cache-dir=target/mypy", "--scripts-are-modules"]).args([
        "bench/yardstick",
        "bench/corpus.py",
        "bench/chart.py",
        "bench/inner_loops.py",
        "bench/overheads.py",
        "bench/suite/shapes.py",
        "bench/suite/worst_cases.py",
    ]))
}

fn update(filters: &[String]) -> Outcome {
    let filetests = ["test", "--package", "limpid", "--test", "filetests", "--"];
    run(cargo().args(filetests).args(filters).env("LIMPID_UPDATE_EXPECTED", "1"))
}

fn long(filters: &[String]) -> Outcome {
    setup::debian_packages(setup::Suite::Long)?;
    run(cargo().args(["test", "--release", "--package", "conformance", "--test", "long", "--"]).args(filters))
}
