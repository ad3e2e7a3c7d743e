//! The JIT on real programs, and on AArch64.

use std::path::PathBuf;

use conformance::{Run, Scratch, benchmark_module, limpid, root, tool};

const AARCH64: &str = "aarch64-unknown-linux-gnu";

#[test]
fn each_benchmark_program_prints_what_it_does_when_linked() {
    for program in ["lua", "sqlite", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"] {
        let module = benchmark_module(program, 2, false);
        let scratch = Scratch::default();
        let run =
            |flags: &[&str]| limpid().arg("run").args(flags).arg(&module).current_dir(scratch.folder()).stdout_text();
        let expected = run(&[]);
        for flags in [&["--jit", "-O0"][..], &["--jit", "-O2"], &["--jit", "-O2", "-lazy"]] {
            assert_eq!(run(flags), expected, "{program} with {flags:?}");
        }
    }
}

/// `LIMPID_TEST_CROSS_CARGO` may name a Cargo that has the target's library. Otherwise rustup adds that.
#[test]
fn the_tests_pass_on_aarch64() {
    let cross_cargo = std::env::var_os("LIMPID_TEST_CROSS_CARGO").map(PathBuf::from).unwrap_or_else(|| {
        tool("rustup").args(["target", "add", AARCH64]).succeeds();
        "cargo".into()
    });
    let folder = root().join("target/cross");
    let mut cross = tool(cross_cargo);
    cross
        .current_dir(root())
        .args(["test", "--package=limpid", "--test=jit", "--target", AARCH64, "--target-dir"])
        .arg(&folder);
    cross.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    cross.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu").succeeds();

    let mut filetests = tool("cargo");
    filetests.current_dir(root()).args(["test", "--package=limpid", "--test=filetests", "--", ":jit-"]);
    filetests
        .env("LIMPID_TEST_TARGET", "aarch64")
        .env("LIMPID_TEST_CROSS_BUILD", folder.join(AARCH64).join("debug/limpid"));
    assert!(filetests.stdout_text().contains(":jit-O0-lazy"));
}
