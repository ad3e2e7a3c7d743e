//! The ways to install limpid, each run outside the checkout. They take the committed tree.

use std::path::Path;

use conformance::{Run, Scratch, root, tool};

fn draws_the_example(limpid: &Path, scratch: &Scratch) {
    std::fs::copy(root().join("examples/mandelbrot.ll"), scratch.path("example.ll")).unwrap();
    let run = |words: &[&str]| tool(limpid).current_dir(scratch.folder()).args(words).stdout_text();
    assert_eq!(run(&["run", "example.ll"]).lines().count(), 29);
    assert!(run(&["explain", "example.ll", "-o", "-"]).contains("escape_time"));
}

#[test]
fn from_git() {
    let scratch = Scratch::default();
    let commit = tool("git").current_dir(root()).args(["rev-parse", "HEAD"]).stdout_text();
    let mut install = tool("cargo");
    install.current_dir(scratch.folder()).args([
        "install",
        "--locked",
        "--debug",
        "--root",
        ".",
        "--rev",
        commit.trim(),
    ]);
    install.args(["--git", &format!("file://{}", root().display()), "limpid"]).succeeds();
    draws_the_example(&scratch.path("bin/limpid"), &scratch);
}

#[test]
fn from_the_packaged_crates() {
    let scratch = Scratch::default();
    let mut package = tool("cargo");
    package.current_dir(root()).args(["package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir"]);
    package.arg(scratch.folder()).args(["--exclude", "conformance", "--exclude", "xtask"]).succeeds();

    // The crates stand in for the registry's copies of each other.
    let suffix = concat!("-", env!("CARGO_PKG_VERSION"));
    let mut build = tool("cargo");
    for entry in std::fs::read_dir(scratch.path("package")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(folder) = file.strip_suffix(".crate") else { continue };
        tool("tar").current_dir(scratch.folder()).args(["xf", &format!("package/{file}")]).succeeds();
        let name = folder.strip_suffix(suffix).unwrap();
        build.arg(format!("--config=patch.crates-io.{name}.path={:?}", scratch.path(folder)));
    }
    build.current_dir(scratch.path(format!("limpid{suffix}"))).args(["build", "--target-dir", "../built"]).succeeds();
    draws_the_example(&scratch.path("built/debug/limpid"), &scratch);
}
