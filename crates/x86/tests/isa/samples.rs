//! Seeded operands for every row, and a way to have another assembler read our text.

use std::process::Command;

use fastrand::Rng;
use limpid_codegen::AsmSyntax;
use limpid_codegen::code::CodeBuffer;
use limpid_codegen::mc::{InstrFlags, Opcode, PhysReg};
use limpid_object::{Disassembler, Operands};
use limpid_x86::decode::Printer;
use limpid_x86::encode::{Mem, Operand, encode_written};
use limpid_x86::isa::{Kind, Row, desc_of, opcodes, reg};

pub struct Sample {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    pub bytes: Vec<u8>,
}

pub fn samples(per_row: usize) -> Vec<Sample> {
    let (mut rng, mut buffer) = (Rng::with_seed(1), CodeBuffer::new());
    let encodable = opcodes().filter(|&opcode| !desc_of(opcode).is(InstrFlags::PSEUDO));
    let sample = |opcode| {
        // Gathers need three different registers.
        let mut numbers: Vec<u8> = (0..16).collect();
        rng.shuffle(&mut numbers);
        let forms = Row::of(opcode).forms().iter().filter(|form| form.is_explicit());
        let operands: Vec<_> = forms.zip(numbers).map(|(form, number)| operand(form.kind, number, &mut rng)).collect();
        buffer.clear();
        encode_written(&mut buffer, opcode, &operands);
        Sample { opcode, operands, bytes: buffer.bytes().to_vec() }
    };
    encodable.flat_map(|opcode| std::iter::repeat_n(opcode, per_row)).map(sample).collect()
}

fn operand(kind: Kind, number: u8, rng: &mut Rng) -> Operand {
    let values = [0, 1, -1, 127, 128, -128, -129, 0x1234, 0x1234_5678, -0x8000_0000, 0x1234_5678_9ABC];
    let mut value = |size: u8| values[rng.usize(..values.len())] << (64 - size * 8) >> (64 - size * 8);
    match kind {
        Kind::Gpr(_) => PhysReg(number).into(),
        Kind::Xmm | Kind::Ymm => reg::xmm(number).into(),
        Kind::St => reg::st(number % 7 + 1).into(),
        Kind::Segment => reg::FS.into(),
        Kind::Cond => Operand::Imm(number.into()),
        Kind::Byte => Operand::Imm(value(1) & 0xFF),
        Kind::Imm(size) => Operand::Imm(value(size)),
        Kind::Rel(_) => Operand::Imm(0),
        _ => {
            let mut mem = Mem::absolute(value(4) as i32);
            mem.base = (rng.u8(..8) != 0).then(|| PhysReg(rng.u8(..16)));
            mem.index = match kind {
                Kind::Vsib { .. } => Some(reg::xmm(number)),
                _ => Some(PhysReg(number)).filter(|&index| index != reg::RSP && rng.bool()),
            };
            mem.scale = if mem.index.is_some() { 1 << rng.u8(..4) } else { 1 };
            mem.base = mem.base.or((mem.index.is_none() && rng.bool()).then_some(reg::RIP));
            mem.segment = (rng.u8(..10) == 0 && kind != Kind::Mem(0)).then_some(reg::GS);
            mem.into()
        }
    }
}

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
