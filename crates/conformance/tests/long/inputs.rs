//! Real output of every front end that installs, and many damaged inputs.

use conformance::mutation::{self, Form};
use conformance::producers::{self, C, CXX, Product, RUST, conda_clang, front_end};
use conformance::{Run, Scratch, benchmark_module, limpid, tool};

#[test]
fn every_clang_of_debian_is_read() {
    for clang in [14, 15, 16, 19, 22].map(|version| format!("clang-{version}")) {
        producers::check(&clang, C);
        producers::check(&clang, CXX);
    }
}

#[test]
fn the_newest_clang_is_read() {
    producers::check(conda_clang(23), C);
    producers::check(conda_clang(23), CXX);
}

#[test]
fn rustc_is_read() {
    producers::check("rustc", RUST);
}

#[test]
fn older_bitcode_is_refused_with_its_producer() {
    let scratch = Scratch::default();
    let bitcode = scratch.path("old.bc");
    front_end("clang-13".as_ref(), &scratch.write(CXX.0, CXX.1), Product::Bitcode, &bitcode).succeeds();
    let message = String::from_utf8(limpid().arg("llc").arg(&bitcode).outcome().stderr).unwrap();
    assert!(message.contains("older than LLVM 14") && message.contains("produced by LLVM13."), "{message}");
}

#[test]
fn benchmark_modules_read_the_same_from_bitcode_and_text() {
    for program in ["sqlite", "lua", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"] {
        for (level, debug_info) in [(0, false), (0, true), (2, false), (2, true)] {
            let (scratch, bitcode) = (Scratch::default(), benchmark_module(program, level, debug_info));
            let text = scratch.path("module.ll");
            tool("llvm-dis-22").arg(&bitcode).arg("-o").arg(&text).succeeds();
            let [first, second] = [&bitcode, &text].map(|path| limpid().arg("dis").arg(path).stdout_text());
            assert_eq!(first.lines().zip(second.lines()).find(|(first, second)| first != second), None, "{bitcode:?}");
            assert_eq!(first.len(), second.len(), "{bitcode:?}");
        }
    }
}

#[test]
fn damaged_inputs_end_well() {
    for form in [Form::Bitcode, Form::Text, Form::Assembly] {
        mutation::run(form, 600..10_000);
    }
}
