//! The Python package: installed with pip, unoptimized, and then run through its own tests, Ray's included.

use conformance::{Run, limpid_path, root, tool};

#[test]
fn the_python_package_passes_its_tests() {
    let environment = root().join("target/python-package");
    tool("python3").args(["-m", "venv"]).arg(&environment).succeeds();
    let python = || {
        let mut command = tool(environment.join("bin/python"));
        command.current_dir(root().join("python/tests"));
        command
    };
    python()
        .args(["-m", "pip", "install", "--quiet", "--requirement", "requirements.txt"])
        .arg(root().join("python[ray]"))
        .env("CARGO_TARGET_DIR", root().join("target"))
        .env("MATURIN_PEP517_ARGS", "--profile dev")
        .succeeds();
    python().args(["-m", "pytest", "-p", "no:cacheprovider"]).env("LIMPID", limpid_path()).succeeds();
}
