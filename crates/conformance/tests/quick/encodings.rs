//! Each target's instruction table against `llvm-mc`, in both directions, and AArch64's against GNU `as` too.

#[path = "../../../aarch64/tests/isa/samples.rs"]
mod aarch64;
#[path = "../../../x86/tests/isa/samples.rs"]
mod x86;

use std::process::Command;

use conformance::{Run, Scratch, tool};
use limpid_mc::asm::Context;
use limpid_object::{Disassembler, FunctionCode, Operands};
use limpid_target::{AsmSyntax, Error};
use limpid_x86::decode::Printer;
use limpid_x86::isa::{Kind, Row};

const AARCH64_FEATURES: &str = "+v8.6a,+aes,+sha2,+sha3,+sm4,+fullfp16,+fp16fml,+rand";

fn llvm_mc(triple: &str, features: &str) -> Command {
    let mut command = tool("llvm-mc-22");
    command.args([format!("-triple={triple}"), format!("-mattr={features}")]);
    command
}

/// The `.text` that `assembler` makes of `text`.
fn assembled_by(assembler: &mut Command, text: &str) -> Vec<u8> {
    let scratch = Scratch::default();
    let (object, bytes) = (scratch.path("out.o"), scratch.path("out.bin"));
    assembler.arg(scratch.write("in.s", text)).arg("-o").arg(&object).succeeds();
    tool("llvm-objcopy-22").args(["-O", "binary", "-j", ".text"]).args([&object, &bytes]).succeeds();
    std::fs::read(bytes).unwrap()
}

/// What `disassembler` makes of `bytes`, all of which it must know.
fn disassembled_by(disassembler: &mut Command, bytes: impl Iterator<Item = u8>) -> String {
    let scratch = Scratch::default();
    let input = scratch.write("in.txt", bytes.map(|byte| format!("{byte:#x} ")).collect::<String>());
    let output = disassembler.arg("-disassemble").arg(input).succeeds();
    assert!(output.stderr.is_empty(), "{:.3000}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_each_line_assembles(
    text: &str,
    directive: &str,
    assemble: fn(&[u8], &mut Context, &mut FunctionCode) -> Result<(), Error>,
) {
    let fault = |line| {
        assemble(format!("{directive}{line}").as_bytes(), &mut Context::default(), &mut FunctionCode::default()).err()
    };
    let faults: Vec<_> = text.lines().filter_map(fault).take(40).map(|error| error.to_string()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn aarch64_assemblers() -> [Command; 2] {
    let (mut llvm, mut gnu) = (llvm_mc("aarch64", AARCH64_FEATURES), tool("aarch64-linux-gnu-as"));
    llvm.arg("-filetype=obj");
    gnu.arg("-march=armv8.6-a+crypto+sha3+sm4+fp16fml+rng");
    [llvm, gnu]
}

#[test]
fn other_assemblers_read_every_aarch64_row_back() {
    let samples = aarch64::samples(8);
    for mut assembler in aarch64_assemblers() {
        aarch64::assert_words(&samples, &assembled_by(&mut assembler, &aarch64::text_of(&samples)));
    }
}

#[test]
fn we_read_what_llvm_decodes_every_aarch64_row_as() {
    let mut samples = aarch64::samples(4);
    // LLVM has names for more hints, and shorthands for 32-bit arithmetic on the stack pointer.
    samples.retain(|(_, text)| !text.starts_with("hint") && !text.contains("wsp"));
    let bytes = samples.iter().flat_map(|sample| sample.0.to_le_bytes());
    let text = disassembled_by(&mut llvm_mc("aarch64", AARCH64_FEATURES), bytes);
    assert_each_line_assembles(&text, "", limpid_aarch64::asm::assemble_module);
    aarch64::assert_words(&samples, &aarch64::assembled(&text).bytes);
}

#[test]
fn aarch64_wide_atomics_assemble_as_llvm_has_them() {
    let updates =
        ["swpp", "ldclrp", "ldsetp"].iter().flat_map(|name| ["", "a", "l", "al"].map(|order| format!("{name}{order}")));
    let text: String =
        updates.chain(["ldiapp".into(), "stilp".into()]).map(|name| name + " x1, x22, [x13]\n").collect();
    let theirs = assembled_by(llvm_mc("aarch64", "+rcpc3,+lse128").arg("-filetype=obj"), &text);
    assert_eq!(aarch64::assembled(&text).bytes, theirs);
}

#[test]
fn aarch64_idioms_assemble_as_others_have_them() {
    let text = include_str!("../../../aarch64/tests/isa/idioms.s");
    let ours = aarch64::assembled(text).bytes;
    let ours: Vec<_> = ours.as_chunks().0.iter().map(|&word| (u32::from_le_bytes(word), String::new())).collect();
    for mut assembler in aarch64_assemblers() {
        aarch64::assert_words(&ours, &assembled_by(&mut assembler, text));
    }
}

/// Our assembler and LLVM's must make the same instructions of LLVM's spelling of every row.
#[test]
fn we_read_what_llvm_decodes_every_x86_row_as() {
    let (mut samples, printer) = (x86::samples(3), Printer::new(AsmSyntax::Att));
    // No text stands for a form that is longer than it need be.
    samples.retain(|sample| printer.print(&sample.bytes, Operands { fields: &[], label: None }, &mut Vec::new()));
    // It prints a branch's distance as a number, which means an address.
    let is_relative = |opcode| Row::of(opcode).forms().iter().any(|form| matches!(form.kind, Kind::Rel(_)));
    // It also spells out the operands of port strings, which no program does.
    let is_port_string =
        |sample: &x86::Sample| sample.operands.is_empty() && matches!(sample.bytes.last(), Some(0x6C..=0x6F));
    let samples = samples.iter().filter(|sample| !is_relative(sample.opcode) && !is_port_string(sample));
    for (variant, directive) in [("0", ""), ("1", ".intel_syntax noprefix\n")] {
        let spell = |bytes: &[u8]| {
            let mut disassembler = llvm_mc("x86_64", "");
            disassembled_by(disassembler.arg(format!("-output-asm-variant={variant}")), bytes.iter().copied())
        };
        let text = spell(&samples.clone().flat_map(|sample| sample.bytes.clone()).collect::<Vec<_>>());
        assert_each_line_assembles(&text, directive, limpid_x86::asm::assemble_module);
        let mut code = FunctionCode::default();
        limpid_x86::asm::assemble_module(format!("{directive}{text}").as_bytes(), &mut Default::default(), &mut code)
            .unwrap();
        // Either operand of an exchange may come first, and a prefix may get a line of its own.
        let [first, again] = [text, spell(&code.bytes)].map(|text| {
            let lines = text.lines().filter(|line| !line.trim().starts_with("xchg") && line.trim() != "nop");
            lines
                .filter_map(|line| line.split('#').next())
                .flat_map(str::split_whitespace)
                .map(str::to_owned)
                .collect::<Vec<_>>()
        });
        assert_eq!(first.chunks(8).zip(again.chunks(8)).find(|(first, again)| first != again), None);
        assert_eq!(first.len(), again.len());
    }
}
