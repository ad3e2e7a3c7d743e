//! Whole projects built by limpid, which then pass their own tests: libiberty, GoogleTest, and limpid.

use std::process::Command;

use conformance::{Run, Scratch, benchmark_module, limpid, limpid_path, root, tool};

type Environment = [(&'static str, &'static str); 2];

const LLVMS_OPTIMIZER: Environment = [("LIMPID_OPTIMIZER", "llvm"), ("LIMPID_FLAGS", "")];
const OUR_OPTIMIZER: Environment = [("LIMPID_OPTIMIZER", "limpid"), ("LIMPID_FLAGS", "-verify-each")];

fn with_limpid<'a>(command: &'a mut Command, scratch: &Scratch, optimizer: Environment) -> &'a mut Command {
    let compiler = |name| format!("{} {name}", limpid_path().display());
    command.envs(optimizer);
    command.env("CC", compiler("cc")).env("CXX", compiler("c++")).env("LIMPID_STATS", scratch.path("counters.json"))
}

fn functions_compiled(scratch: &Scratch) -> u64 {
    let counters: serde_json::Value =
        serde_json::from_slice(&std::fs::read(scratch.path("counters.json")).unwrap()).unwrap();
    counters["asm-printer.NumFunctions"].as_u64().unwrap()
}

#[test]
fn libiberty_under_autoconf() {
    libiberty(LLVMS_OPTIMIZER);
}

#[test]
fn optimized_libiberty_under_autoconf() {
    libiberty(OUR_OPTIMIZER);
}

fn libiberty(optimizer: Environment) {
    let scratch = Scratch::default();
    let mut archives = std::fs::read_dir("/usr/src/gcc-12").unwrap().map(|entry| entry.unwrap().path());
    let archive = archives.find(|path| path.to_string_lossy().ends_with("-dfsg.tar.xz")).unwrap();
    let parts = ["libiberty", "include", "config*", "install-sh", "mkinstalldirs", "move-if-change"]
        .map(|it| format!("gcc-*/{it}"));
    let mut tar = tool("tar");
    tar.current_dir(scratch.folder()).args([
        "--strip-components=1",
        "--wildcards",
        "--no-wildcards-match-slash",
        "-xf",
    ]);
    tar.arg(archive).args(parts).succeeds();
    let folder = scratch.path("libiberty");
    with_limpid(&mut tool(folder.join("configure")), &scratch, optimizer)
        .env("CFLAGS", "-g -O2 -std=gnu99")
        .current_dir(&folder)
        .succeeds();
    with_limpid(&mut tool("make"), &scratch, optimizer).current_dir(&folder).arg("-j2").succeeds();
    let report = with_limpid(&mut tool("make"), &scratch, optimizer).current_dir(&folder).arg("check").stdout_text();
    assert!(report.contains("tests, 0 failures") && !report.contains("FAIL"), "{report}");
    assert!(functions_compiled(&scratch) > 300);
}

#[test]
fn googletest_under_cmake() {
    assert!(googletest(LLVMS_OPTIMIZER, "-O0") > 10_000);
}

#[test]
fn optimized_googletest_under_cmake() {
    assert!(googletest(OUR_OPTIMIZER, "-O2") > 2000);
}

/// Returns how many functions were compiled.
fn googletest(optimizer: Environment, level: &str) -> u64 {
    let scratch = Scratch::default();
    let cmake = |words: &[&str]| {
        with_limpid(&mut tool("cmake"), &scratch, optimizer).current_dir(scratch.folder()).args(words).succeeds()
    };
    cmake(&[
        "-S",
        "/usr/src/googletest",
        "-B",
        ".",
        "-Dgtest_build_tests=ON",
        "-DBUILD_GMOCK=OFF",
        &format!("-DCMAKE_CXX_FLAGS=-w {level}"),
    ]);
    for suite in ["gtest_unittest", "googletest-death-test-test", "googletest-printers-test"] {
        cmake(&["--build", ".", "--target", suite]);
        assert!(tool(scratch.path("googletest").join(suite)).stdout_text().contains("[  PASSED  ]"));
    }
    functions_compiled(&scratch)
}

#[test]
fn limpid_built_by_itself_passes_its_tests_and_emits_the_same_bytes() {
    let scratch = Scratch::default();
    let module = benchmark_module("lua", 2, false);
    for (profile, folder) in [("dev", "debug"), ("release", "release")] {
        let mut cargo = limpid();
        cargo
            .current_dir(root())
            .envs(OUR_OPTIMIZER)
            .env("CARGO_TARGET_DIR", scratch.folder())
            .args(["cargo", "test", "--profile", profile])
            .succeeds();
        for level in ["-O0", "-O2"] {
            let [first, second] = [limpid_path(), scratch.path("limpid").join(folder).join("limpid")]
                .map(|it| tool(it).args(["llc", level, "-filetype=obj", "-o", "-"]).arg(&module).succeeds().stdout);
            assert!(first == second, "{profile} {level}");
        }
    }
}
