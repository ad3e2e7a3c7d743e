//! The reader of text, the printer and the verifier, beside `llvm-as` and `llvm-dis`.

use std::path::Path;

use conformance::{Run, Scratch, limpid, root, tool};

/// What LLVM makes of a text, without the lines and comments that depend on the file's name or the order of uses.
fn as_llvm_prints(text: &Path, scratch: &Scratch) -> Vec<String> {
    let bitcode = scratch.path("module.bc");
    tool("llvm-as-22").arg(text).arg("-o").arg(&bitcode).succeeds();
    let printed = tool("llvm-dis-22").arg(&bitcode).args(["-o", "-"]).stdout_text();
    printed.lines().skip(1).map(|line| line.split("; preds").next().unwrap_or(line).to_owned()).collect()
}

#[test]
fn printing_loses_nothing_of_the_language() {
    let (scratch, original) = (Scratch::default(), root().join("crates/reader/tests/text/language.ll"));
    let reprinted = scratch.write("reprinted.ll", limpid().arg("dis").arg(&original).stdout_text());
    assert_eq!(as_llvm_prints(&reprinted, &scratch), as_llvm_prints(&original, &scratch));

    let (bitcode, text) = (scratch.path("module.bc"), scratch.path("module.ll"));
    tool("llvm-dis-22").arg(&bitcode).arg("-o").arg(&text).succeeds();
    assert_eq!(limpid().arg("dis").arg(bitcode).stdout_text(), limpid().arg("dis").arg(text).stdout_text());
}

#[test]
fn llvm_refuses_what_the_verifier_does() {
    let (scratch, cases) = (Scratch::default(), include_str!("../../../reader/tests/text/invalid.txt"));
    for (_, module) in cases.lines().skip(1).map(|line| line.split_once(" | ").unwrap()) {
        let outcome = tool("llvm-as-22").arg(scratch.write("case.ll", module)).arg("-disable-output").outcome();
        assert!(!outcome.status.success(), "{module}");
    }
}

#[test]
fn random_functions_print_the_same_from_text_and_bitcode() {
    let scratch = Scratch::default();
    let (text, bitcode) = (scratch.path("stress.ll"), scratch.path("module.bc"));
    for seed in 0..10 {
        tool("llvm-stress-22").args([&format!("-seed={seed}"), "-size=200", "-o"]).arg(&text).succeeds();
        let printed = limpid().arg("dis").arg(&text).stdout_text();
        assert_eq!(as_llvm_prints(&scratch.write("printed.ll", &printed), &scratch), as_llvm_prints(&text, &scratch));
        assert_eq!(limpid().arg("dis").arg(&bitcode).stdout_text(), printed, "seed {seed}");
    }
}
