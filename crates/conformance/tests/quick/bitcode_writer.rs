//! The bitcode writer, beside `llvm-as`.

use std::path::{Path, PathBuf};

use conformance::producers::{C, CXX, Product, RUST, front_end};
use conformance::round_trip::{Expected, assert_same, check, limpid_as, llvm_as, llvm_text};
use conformance::{Run, Scratch, limpid, parallel_map, root, tool};

#[test]
fn the_whole_language_is_written_as_llvm_writes_it() {
    let scratch = Scratch::default();
    for text in ["crates/reader/tests/text/language.ll", "crates/writer/tests/rarities.ll"].map(|it| root().join(it)) {
        let expected = llvm_text(&llvm_as(&text, scratch.path("theirs.bc")));
        let first = limpid_as(&text, scratch.path("first.bc"));
        let second = limpid_as(&first, scratch.path("second.bc"));
        assert_same(&llvm_text(&first), &expected, &text);
        assert_same(&llvm_text(&second), &expected, &text);
    }
}

#[test]
fn every_filetest_survives() {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries(&root().join("tests")).flat_map(|topic| entries(&topic));
    let files: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|it| it == "ll")).collect();
    assert!(files.len() > 100);
    parallel_map(&files, |file| {
        if limpid().arg("dis").arg(file).outcome().status.success() {
            check(file, Expected::Printed);
        } else {
            assert!(std::fs::read_to_string(file).unwrap().contains("; FAIL:"), "{file:?} is not read");
        }
    });
}

#[test]
fn the_output_of_front_ends_survives() {
    let cases = [
        ("clang-22", C, &["-O2"][..], Expected::Input),
        ("clang-22", C, &["-g", "-fdebug-macro", "-fno-discard-value-names"], Expected::Input),
        ("clang-22", CXX, &["-O2", "-g"], Expected::Printed),
        ("clang-14", CXX, &["-O2", "-g"], Expected::Printed),
        ("rustc", RUST, &["-O", "-g"], Expected::Printed),
    ];
    parallel_map(&cases, |&(compiler, (name, source), flags, expected)| {
        let scratch = Scratch::default();
        let bitcode = scratch.path("module.bc");
        front_end(compiler.as_ref(), &scratch.write(name, source), Product::Bitcode, &bitcode).args(flags).succeeds();
        assert!(check(&bitcode, expected) < std::fs::metadata(&bitcode).unwrap().len() * 11 / 10);
    });
}

/// `llvm-link` loads bodies lazily, and moves each as it goes.
#[test]
fn a_block_address_in_a_later_function_can_be_linked() {
    let scratch = Scratch::default();
    let text = "define void @lender() { br label %lent  lent: ret void }
        define ptr @borrower() { ret ptr blockaddress(@lender, %lent) }";
    let bitcode = limpid_as(&scratch.write("in.ll", text), scratch.path("in.bc"));
    let linked = tool("llvm-link-22").arg("-S").arg(scratch.write("empty.ll", "")).arg(bitcode).stdout_text();
    assert!(linked.contains("ret ptr blockaddress(@lender, %lent)"), "{linked}");
}
