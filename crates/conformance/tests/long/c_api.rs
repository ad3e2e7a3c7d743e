//! LLVM's C API, on the benchmark's modules and under Valgrind.

use conformance::c_api::{INSTALLED_OUTPUT, Program, install};
use conformance::{Run, Scratch, benchmark_module, limpid_path, parallel_map, root, tool, yardstick};

#[test]
fn a_copy_of_each_benchmark_module_is_a_working_program() {
    let copy = Program::build("copy");
    let llc = format!("{} llc -O{{level}} -filetype=obj -relocation-model=pic", limpid_path().display());
    let steps = format!("{} {{input}} {{output}}.bc && {llc} {{output}}.bc -o {{output}}", copy.ours.display());
    for level in ["-O0", "-O2"] {
        yardstick().args(["correct", &format!("sh -c '{steps}'"), level]).succeeds();
    }
}

#[test]
fn a_copy_of_each_benchmark_module_is_llvms() {
    let copy = Program::build("copy");
    for program in ["sqlite", "lua", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"] {
        copy.compare(&[&benchmark_module(program, 2, false)]);
    }
}

#[test]
fn valgrind_finds_no_leak_and_no_bad_access() {
    let programs = ["folding", "building", "invalid", "debug_info", "churn", "machines", "engine", "orc"];
    parallel_map(&programs, |name| Program::build(name).under_valgrind().succeeds());
    Program::build("copy").under_valgrind().arg(benchmark_module("lua", 2, true)).succeeds();
}

#[test]
fn cmake_finds_the_installed_prefix() {
    let scratch = Scratch::default();
    let (prefix, source) = (install(&scratch), root().join("crates/conformance/src/c_api/installed.c"));
    let project = format!(
        "cmake_minimum_required(VERSION 3.20)\nproject(client C)\nfind_package(LLVM 22.1 REQUIRED CONFIG)\n\
         llvm_map_components_to_libnames(libraries core mcjit native)\nadd_executable(client {source:?})\n\
         target_include_directories(client PRIVATE ${{LLVM_INCLUDE_DIRS}})\ntarget_link_libraries(client ${{libraries}})\n"
    );
    scratch.write("CMakeLists.txt", project);
    tool("cmake").current_dir(scratch.folder()).args(["-B", "build"]).env("CMAKE_PREFIX_PATH", prefix).succeeds();
    tool("cmake").arg("--build").arg(scratch.path("build")).succeeds();
    assert_eq!(tool(scratch.path("build/client")).stdout_text(), INSTALLED_OUTPUT);
}

#[test]
fn the_inkwell_example_builds_against_the_installed_prefix() {
    let scratch = Scratch::default();
    let prefix = install(&scratch);
    for command in [&["clippy", "--locked", "--all-targets", "--", "--deny", "warnings"][..], &["test", "--locked"]] {
        let mut cargo = tool("cargo");
        cargo
            .current_dir(root().join("examples/pebble/inkwell"))
            .env("CARGO_TARGET_DIR", root().join("target/inkwell"));
        cargo.env("LLVM_SYS_221_PREFIX", &prefix).args(command).succeeds();
    }
}
