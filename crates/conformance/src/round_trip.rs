//! Checks the bitcode that `limpid as` writes against LLVM's own.

use std::path::{Path, PathBuf};

use crate::{Run, Scratch, limpid, tool};

/// What `llvm-dis` prints, without what depends on the file's name or the order of uses.
pub fn llvm_text(bitcode: &Path) -> String {
    let output = tool("llvm-dis-22").arg(bitcode).args(["-o", "-"]).succeeds();
    // LLVM only warns of debug info that it finds invalid.
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{bitcode:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    let lines = text.lines().skip(1).filter(|line| !line.starts_with("source_filename"));
    lines.flat_map(|line| [line.split("; preds").next().unwrap_or(line), "\n"]).collect()
}

#[track_caller]
pub fn assert_same(ours: &str, expected: &str, input: &Path) {
    assert_eq!(ours.lines().zip(expected.lines()).find(|(ours, expected)| ours != expected), None, "{input:?}");
    assert_eq!(ours.len(), expected.len(), "{input:?}");
}

pub fn llvm_as(text: &Path, output: PathBuf) -> PathBuf {
    tool("llvm-as-22").arg(text).arg("-o").arg(&output).succeeds();
    output
}

pub fn limpid_as(input: &Path, output: PathBuf) -> PathBuf {
    limpid().arg("as").arg(input).arg("-o").arg(&output).succeeds();
    output
}

/// What LLVM must find in the bitcode.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    /// The input, which is bitcode.
    Input,
    /// What `limpid dis` prints: for text that leaves things unsaid, or a module with hints that the readers drop.
    Printed,
}

/// Writes `input` as bitcode that LLVM verifies, and in which both LLVM and limpid find the same module. Gives its size.
pub fn check(input: &Path, expected: Expected) -> u64 {
    let scratch = Scratch::default();
    let ours = limpid_as(input, scratch.path("ours.bc"));
    tool("opt-22").args(["-passes=verify", "-disable-output"]).arg(&ours).succeeds();
    let [printed, reprinted] = [input, &ours].map(|path| limpid().arg("dis").arg(path).stdout_text());
    assert_same(&reprinted, &printed, input);
    let theirs = match expected {
        Expected::Input => input.into(),
        Expected::Printed => llvm_as(&scratch.write("printed.ll", printed), scratch.path("theirs.bc")),
    };
    assert_same(&llvm_text(&ours), &llvm_text(&theirs), input);
    std::fs::metadata(ours).expect("it was written").len()
}
