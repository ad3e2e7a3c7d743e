//! What the printer writes, GNU `as` and our own assembler read back as the same bytes.

use std::process::Command;

use limpid_object::{Disassembler, Operands, RelocKind, SymbolicField};
use limpid_target::AsmSyntax;
use limpid_x86::decode::Printer;
use limpid_x86::isa::desc_of;

use crate::assembler::assembled;
use crate::compare::{assembled_by, assert_none, disagreements, spelled};
use crate::samples::samples;

#[test]
fn gnu_as_reads_every_row_back() {
    let samples = samples(6);
    for syntax in [AsmSyntax::Att, AsmSyntax::Intel] {
        let gnu = |text: &str| assembled_by(&mut Command::new("as"), text);
        assert_none(&disagreements(&spelled(&samples, syntax), syntax, gnu, |a, b| !equivalent(a, b)));
    }
}

#[test]
fn our_assembler_reads_every_row_back() {
    let samples = samples(2);
    for syntax in [AsmSyntax::Att, AsmSyntax::Intel] {
        let ours = |text: &str| assembled(text).bytes;
        assert_none(&disagreements(&spelled(&samples, syntax), syntax, ours, |a, b| !equivalent(a, b)));
    }
}

/// The same instruction at the same length: only the order of prefixes, or which field holds which register, may differ.
fn equivalent(ours: &[u8], theirs: &[u8]) -> bool {
    let [ours, theirs] = [ours, theirs].map(|bytes| {
        let decoded = iced_x86::Decoder::new(64, bytes, 0).decode();
        let registers: Vec<_> = (0..decoded.op_count()).map(|at| decoded.op_register(at)).collect();
        let all_registers = decoded.op_kinds().all(|kind| kind == iced_x86::OpKind::Register);
        (decoded.len(), decoded.mnemonic(), registers, (!all_registers).then_some(decoded))
    });
    ours == theirs
}

#[test]
fn only_needlessly_long_forms_go_unspelled() {
    let samples = samples(8);
    let spelled = spelled(&samples, AsmSyntax::Att);
    let mut missing: Vec<_> = samples.iter().map(|sample| desc_of(sample.opcode).name).collect();
    missing.dedup();
    missing.retain(|&name| !spelled.iter().any(|(sample, _)| desc_of(sample.opcode).name == name));
    assert_eq!(missing, [""; 0]);
}

#[test]
fn relocations_are_spelled_as_symbols() {
    let print = |syntax, bytes: &[u8], offset, kind, symbol: &str, addend| {
        let fields = [SymbolicField { offset, kind, symbol: symbol.as_bytes(), addend }];
        let mut text = Vec::new();
        let is_exact = Printer::new(syntax).print(bytes, Operands { fields: &fields, label: None }, &mut text);
        is_exact.then(|| String::from_utf8(text).unwrap())
    };
    let (att, intel) = (AsmSyntax::Att, AsmSyntax::Intel);
    let (call, store, load) = ([0xE8, 0, 0, 0, 0], [0xC6, 5, 0, 0, 0, 0, 7], [0x48, 0x8B, 5, 0, 0, 0, 0]);
    assert_eq!(print(att, &call, 1, RelocKind::PltPcRel32, "f", -4).unwrap(), "callq\tf@PLT");
    assert_eq!(print(att, &store, 2, RelocKind::PcRel32, "v", 3).unwrap(), "movb\t$7, v+8(%rip)");
    assert_eq!(print(att, &[0xB8, 0, 0, 0, 0], 1, RelocKind::Abs32, "v", 0).unwrap(), "movl\t$v, %eax");
    let got = print(intel, &load, 3, RelocKind::X86RelaxableGotRex, "v", -4);
    assert_eq!(got.unwrap(), "mov\trax, qword ptr [rip + v@GOTPCREL]");
    assert_eq!(print(intel, &call, 1, RelocKind::PltPcRel32, "shl", -4), None);
    assert_eq!(print(att, &call, 1, RelocKind::Abs32, "f", 0), None);
}
