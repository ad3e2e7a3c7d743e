//! LLVM's C API, on the benchmark's modules and under Valgrind.

use conformance::c_api::Program;
use conformance::{Run, benchmark_module, limpid_path, parallel_map, yardstick};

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
