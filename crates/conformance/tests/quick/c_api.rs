//! LLVM's C API: each program must print with our library what it prints with libLLVM.

use conformance::c_api::Program;
use conformance::producers::{C, CXX, Product, front_end};
use conformance::{Run, Scratch};

#[test]
fn constants_fold_as_in_llvm() {
    Program::build("folding").compare(&[]);
}

#[test]
fn built_and_edited_modules_are_llvms() {
    Program::build("building").compare(&[]);
}

#[test]
fn invalid_functions_are_printed_and_refused() {
    Program::build("invalid").compare(&[]);
}

#[test]
fn modules_are_linked_cloned_and_written_without_leaks() {
    let program = Program::build("linking");
    program.compare(&[]);
    program.under_valgrind().succeeds();
}

#[test]
fn debug_info_is_llvms() {
    Program::build("debug_info").compare(&[]);
}

#[test]
fn a_lasting_context_does_not_grow() {
    Program::build("churn").compare(&[]);
}

#[test]
fn the_output_of_clang_is_printed_and_copied() {
    let [print, copy] = ["print", "copy"].map(Program::build);
    let scratch = Scratch::default();
    let no_use_order = ["-Xclang", "-no-emit-llvm-uselists"];
    let cases = [(&print, C, &["-g", "-fno-discard-value-names"][..]), (&copy, C, &["-O2"]), (&copy, CXX, &["-O1"])];
    for (program, (name, source), flags) in cases {
        let (source, bitcode) = (scratch.write(name, source), scratch.path("module.bc"));
        front_end("clang-22".as_ref(), &source, Product::Bitcode, &bitcode).args(flags).args(no_use_order).succeeds();
        program.compare(&[&bitcode]);
    }
}

#[test]
fn targets_layouts_and_pipelines_are_llvms() {
    Program::build("machines").compare(&[]);
}

#[test]
fn the_execution_engine_runs_modules_as_llvms_does() {
    Program::build("engine").compare(&[]);
}

#[test]
fn lljit_runs_modules_as_llvms_does() {
    Program::build("orc").compare(&[]);
}

#[test]
fn object_files_are_read_as_llvm_reads_them() {
    let (program, scratch) = (Program::build("objects"), Scratch::default());
    let object = scratch.path("input.o");
    front_end("clang-22".as_ref(), &scratch.write(C.0, C.1), Product::Object, &object).succeeds();
    program.compare(&[&object]);
    program.under_valgrind().arg(object).succeeds();
}

#[test]
fn what_clients_get_away_with_in_llvm_works_too() {
    Program::build("leniency").compare(&[]);
}
