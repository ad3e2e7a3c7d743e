//! Whole projects built by limpid, which then pass their own tests: libiberty, GoogleTest, and limpid.

use std::process::Command;

use conformance::{Run, Scratch, benchmark_module, limpid, limpid_path, root, tool};

fn with_limpid<'a>(command: &'a mut Command, scratch: &Scratch) -> &'a mut Command {
    let compiler = |name| format!("{} {name}", limpid_path().display());
    command.env("CC", compiler("cc")).env("CXX", compiler("c++")).env("LIMPID_STATS", scratch.path("counters.json"))
}

fn functions_compiled(scratch: &Scratch) -> u64 {
    let counters: serde_json::Value =
        serde_json::from_slice(&std::fs::read(scratch.path("counters.json")).unwrap()).unwrap();
    counters["asm-printer.NumFunctions"].as_u64().unwrap()
}

#[test]
fn libiberty_under_autoconf() {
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
    with_limpid(&mut tool(folder.join("configure")), &scratch)
        .env("CFLAGS", "-g -O2 -std=gnu99")
        .current_dir(&folder)
        .succeeds();
    with_limpid(&mut tool("make"), &scratch).current_dir(&folder).arg("-j2").succeeds();
    let report = with_limpid(&mut tool("make"), &scratch).current_dir(&folder).arg("check").stdout_text();
    assert!(report.contains("tests, 0 failures") && !report.contains("FAIL"), "{report}");
    assert!(functions_compiled(&scratch) > 300);
}

#[test]
fn googletest_under_cmake() {
    let scratch = Scratch::default();
    let cmake =
        |words: &[&str]| with_limpid(&mut tool("cmake"), &scratch).current_dir(scratch.folder()).args(words).succeeds();
    cmake(&[
        "-S",
        "/usr/src/googletest",
        "-B",
        ".",
        "-Dgtest_build_tests=ON",
        "-DBUILD_GMOCK=OFF",
        "-DCMAKE_CXX_FLAGS=-w",
    ]);
    for suite in ["gtest_unittest", "googletest-death-test-test", "googletest-printers-test"] {
        cmake(&["--build", ".", "--target", suite]);
        assert!(tool(scratch.path("googletest").join(suite)).stdout_text().contains("[  PASSED  ]"));
    }
    assert!(functions_compiled(&scratch) > 10_000);
}

#[test]
fn limpid_built_by_itself_passes_its_tests_and_emits_the_same_bytes() {
    let scratch = Scratch::default();
    let module = benchmark_module("lua", 2, false);
    for (profile, folder) in [("dev", "debug"), ("release", "release")] {
        let mut cargo = limpid();
        cargo
            .current_dir(root())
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
