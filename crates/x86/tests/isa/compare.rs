//! Having another assembler read our text, and comparing its bytes with ours.

use std::process::Command;

use limpid_object::{Disassembler, Operands};
use limpid_target::AsmSyntax;
use limpid_x86::decode::Printer;

use crate::samples::Sample;

/// The text of each sample that the printer says it can spell.
pub fn spelled(samples: &[Sample], syntax: AsmSyntax) -> Vec<(&Sample, String)> {
    let printer = Printer::new(syntax);
    let spell = |sample: &Sample| {
        let mut text = Vec::new();
        printer.print(&sample.bytes, Operands { fields: &[], label: None }, &mut text).then_some(text)
    };
    samples.iter().filter_map(|sample| Some((sample, String::from_utf8(spell(sample)?).unwrap()))).collect()
}

/// The `.text` that `assembler` makes of `text`.
pub fn assembled_by(assembler: &mut Command, text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [source, object, bytes] = ["in.s", "out.o", "out.bin"].map(|name| folder.path().join(name));
    std::fs::write(&source, format!("{text}\n")).unwrap();
    let mut copy = Command::new("objcopy");
    copy.args(["-O", "binary", "-j", ".text"]).args([&object, &bytes]);
    for command in [assembler.arg(&source).arg("-o").arg(&object), &mut copy] {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}: {:.3000}", String::from_utf8_lossy(&output.stderr));
    }
    std::fs::read(bytes).unwrap()
}

/// Assembles the lines, each in 16 bytes of its own, and describes those whose bytes `differ` from their sample's.
pub fn disagreements(
    lines: &[(&Sample, String)],
    syntax: AsmSyntax,
    assemble: impl FnOnce(&str) -> Vec<u8>,
    differ: impl Fn(&[u8], &[u8]) -> bool,
) -> Vec<String> {
    let mut text = String::from(if syntax == AsmSyntax::Intel { ".intel_syntax noprefix\n" } else { "" });
    text.extend(lines.iter().map(|(_, line)| format!("{line}; .balign 16, 0xF1\n")));
    let bytes = assemble(&text);
    assert_eq!(bytes.len(), lines.len() * 16);
    let compare = |((sample, line), theirs): (&(&Sample, String), &[u8])| {
        let mut ours = sample.bytes.clone();
        ours.resize(16, 0xF1);
        differ(&ours, theirs).then(|| format!("{line}: ours {ours:02x?}, theirs {theirs:02x?}"))
    };
    lines.iter().zip(bytes.chunks(16)).filter_map(compare).collect()
}

#[track_caller]
pub fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
}
