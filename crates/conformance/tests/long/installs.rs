//! The ways to install limpid, each run outside the checkout.
//!
//! What is tested is the packaging, so the builds are not optimized, and they share a folder for other people's crates.

use std::path::Path;
use std::process::Command;

use conformance::{Run, Scratch, root, tool};

/// A command that may build, in `scratch`.
fn builder(program: impl AsRef<Path>, scratch: &Scratch) -> Command {
    let mut command = tool(program.as_ref());
    command.current_dir(scratch.folder()).env("CARGO_TARGET_DIR", root().join("target/installs"));
    command.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}

fn install(scratch: &Scratch) -> Command {
    let mut command = builder("cargo", scratch);
    command.args(["install", "--debug", "--root", ".", "--features", "parquet"]);
    command
}

fn draws_the_example(scratch: &Scratch) {
    std::fs::copy(root().join("examples/mandelbrot.ll"), scratch.path("example.ll")).unwrap();
    let run = |words: &[&str]| tool(scratch.path("bin/limpid")).current_dir(scratch.folder()).args(words).stdout_text();
    assert_eq!(run(&["run", "example.ll"]).lines().count(), 29);
    assert!(run(&["explain", "example.ll", "-o", "-"]).contains("escape_time"));
    run(&["props", "example.ll", "-o", "table.parquet"]);
    assert!(std::fs::read(scratch.path("table.parquet")).unwrap().starts_with(b"PAR1"));
}

#[test]
fn a_plain_build_has_parquet_and_a_dependent_does_not() {
    let has_parquet = |packages: &[&str]| {
        let mut tree = tool("cargo");
        tree.current_dir(root()).args(["tree", "--edges=normal", "--prefix=none"]).args(packages);
        tree.stdout_text().lines().any(|line| line.starts_with("parquet v"))
    };
    assert!(has_parquet(&[]));
    assert!(!has_parquet(&["--package=limpid"]));
}

/// This one takes the committed tree.
#[test]
fn from_git() {
    let scratch = Scratch::default();
    let commit = tool("git").current_dir(root()).args(["rev-parse", "HEAD"]).stdout_text();
    let repository = format!("file://{}", root().display());
    install(&scratch).args(["--locked", "--git", &repository, "--rev", commit.trim(), "limpid"]).succeeds();
    draws_the_example(&scratch);
}

#[test]
fn from_the_packaged_crates() {
    let scratch = Scratch::default();
    let mut package = tool("cargo");
    package.current_dir(root()).args(["package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir"]);
    package
        .arg(scratch.folder())
        .args(["--exclude", "conformance", "--exclude", "xtask", "--exclude", "pebble*"])
        .succeeds();

    // The crates stand in for the registry's copies of each other.
    let suffix = concat!("-", env!("CARGO_PKG_VERSION"));
    let mut install = install(&scratch);
    for entry in std::fs::read_dir(scratch.path("package")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(folder) = file.strip_suffix(".crate") else { continue };
        tool("tar").current_dir(scratch.folder()).args(["xf", &format!("package/{file}")]).succeeds();
        let name = folder.strip_suffix(suffix).unwrap();
        install.arg(format!("--config=patch.crates-io.{name}.path={:?}", scratch.path(folder)));
    }
    install.args(["--path", &format!("limpid{suffix}")]).succeeds();
    draws_the_example(&scratch);
}

#[test]
fn from_the_wheel() {
    let scratch = Scratch::default();
    builder("python3", &scratch).args(["-m", "venv", "environment"]).succeeds();
    let python = || builder(scratch.path("environment/bin/python"), &scratch);
    let mut build = python();
    build.args(["-m", "pip", "wheel", "--no-deps", "--wheel-dir=wheels"]).arg(root().join("python"));
    build.env("MATURIN_PEP517_ARGS", "--profile dev").succeeds();
    let wheel = std::fs::read_dir(scratch.path("wheels")).unwrap().next().unwrap().unwrap().path();
    python().args(["-m", "pip", "install"]).arg(wheel).succeeds();

    std::fs::copy(root().join("examples/mandelbrot.ll"), scratch.path("example.ll")).unwrap();
    let script = "import limpid, pathlib
pathlib.Path('example.o').write_bytes(limpid.compile(pathlib.Path('example.ll'), pic=True))";
    python().args(["-c", script]).succeeds();
    tool("cc").current_dir(scratch.folder()).args(["example.o", "-o", "example"]).succeeds();
    assert_eq!(tool(scratch.path("example")).stdout_text().lines().count(), 29);
}
