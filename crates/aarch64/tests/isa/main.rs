//! The instruction table and all that reads it. The conformance tests compare the same samples with other assemblers.

mod samples;

use limpid_aarch64::asm::{AsmOperand, assemble_inline, assemble_module};
use limpid_aarch64::decode::Printer;
use limpid_aarch64::encode::{Emit, Mem, Modifier, Operand, Symbol, encode, reach_all_labels};
use limpid_aarch64::isa::*;
use limpid_mc::code::CodeBuffer;
use limpid_object::{Disassembler, FunctionCode, Operands, SymbolicField};
use samples::{assembled, assert_words, samples, text_of};

fn emitted(emit: impl FnOnce(&mut CodeBuffer)) -> FunctionCode {
    let (mut buffer, mut code) = (CodeBuffer::new(), FunctionCode::default());
    emit(&mut buffer);
    reach_all_labels(&mut buffer);
    buffer.finish(&mut code).unwrap();
    code
}

#[test]
fn our_assembler_reads_every_row_back() {
    let samples = samples(3);
    assert_words(&samples, &assembled(&text_of(&samples)).bytes);
}

#[test]
fn every_logical_immediate_is_found() {
    for (size, count) in [(4, 1302), (8, 5334)] {
        let is_canonical =
            |&fields: &u32| logical_value(fields, size).and_then(|v| logical_immediate(v, size)) == Some(fields);
        assert_eq!((0..1 << 13).filter(is_canonical).count(), count);
    }
    let mut rng = fastrand::Rng::with_seed(2);
    for value in (0..100_000).map(|_| (rng.i64(..) >> rng.u32(..64)).rotate_left(rng.u32(..64))) {
        assert!(logical_immediate(value, 8).is_none_or(|fields| logical_value(fields, 8) == Some(value)), "{value:#x}");
    }
}

#[test]
fn the_steps_for_a_constant_make_it() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..10_000 {
        let value = (0..4).fold(0, |value, _| value << 16 | [0, 0xFFFF, 0x0FF0, rng.i64(0..1 << 16)][rng.usize(..4)]);
        let made = constant_steps(value, 8).iter().fold(0, |held, &(opcode, immediate, shift)| match opcode {
            op::MOVNXi => !(immediate << shift),
            op::MOVNWi => !(immediate << shift) & 0xFFFF_FFFF,
            op::MOVKWi | op::MOVKXi => held & !(0xFFFF << shift) | immediate << shift,
            _ => immediate << shift,
        });
        assert_eq!(made, value);
    }
}

#[test]
fn addresses_out_of_reach_go_through_x16() {
    let code = emitted(|buffer| {
        for offset in [-8, -4104, 40_001] {
            buffer.access(op::LDRXui, reg::X0, Mem::at(reg::FP, offset));
        }
        encode(buffer, op::STPXi, &[reg::X0.into(), reg::X1.into(), Mem::at(reg::SP, 1024).into()]);
        buffer.add_imm(reg::SP, reg::SP, -0x100_0000);
    });
    let text = "ldur x0, [fp, -8]; sub x16, fp, 8192; ldr x0, [x16, 4088]; mov w16, 40001; ldr x0, [fp, x16]
        add x16, sp, 1024; stp x0, x1, [x16]; mov x16, -0x1000000; add sp, sp, x16";
    assert_eq!(code.bytes, assembled(text).bytes);
}

#[test]
fn far_conditional_branches_go_around_a_jump() {
    let code = emitted(|buffer| {
        let end = buffer.new_label();
        buffer.branch_if(Cond::Lt, end);
        encode(buffer, op::TBZW, &[reg::X1.into(), Operand::Imm(3), end.into()]);
        buffer.extend(1 << 20).fill(0);
        buffer.branch_on(op::CBZX, reg::X0, end);
        buffer.bind(end);
    });
    assert!(code.bytes == assembled("b.ge .+8; b 1f; tbnz w1, 3, .+8; b 1f; .skip 1 << 20; cbz x0, 1f; 1:").bytes);
}

#[test]
fn relocations_are_printed_and_read_back() {
    let code = emitted(|buffer| {
        let target = buffer.code.external("s");
        buffer.address(reg::X0, target.into(), 8);
        buffer.load_entry(reg::X1, Symbol::new(target, Modifier::Got));
        buffer.access(op::LDRQui, reg::V0, Mem::in_page(reg::X0, target.into(), 16));
        encode(buffer, op::ADDXri, &[reg::X0.into(), reg::X0.into(), Symbol::new(target, Modifier::TpRelHigh).into()]);
        buffer.tls_descriptor_call(target);
        buffer.call(target);
    });
    let mut text = Vec::new();
    for (bytes, reloc) in code.bytes.chunks(4).zip(&code.relocs) {
        let fields = [SymbolicField { offset: 0, kind: reloc.kind, symbol: b"s", addend: reloc.addend }];
        assert!(Printer.print(bytes, Operands { fields: &fields, label: None }, &mut text));
        text.push(b'\n');
    }
    let text = String::from_utf8(text).unwrap();
    assert!(
        text.starts_with("adrp\tx0, s+8\nadd\tx0, x0, :lo12:s+8\nadrp\tx1, :got:s\nldr\tx1, [x1, :got_lo12:s]\n"),
        "{text}"
    );
    let again = assembled(&text);
    assert_eq!((again.bytes, again.relocs), (code.bytes, code.relocs));
}

#[test]
fn templates_take_operands_and_modifiers() {
    let operands = [AsmOperand::Reg(reg::X8), AsmOperand::Reg(reg::v(3)), AsmOperand::Imm(0), AsmOperand::Mem(reg::X1)];
    let template = b"add ${0:w}, ${0:w}, ${2:w}; ldr ${1:q}, $3; dup $1.2d, $0; brk $2";
    let code = emitted(|buffer| assemble_inline(buffer, &mut Default::default(), template, &operands).unwrap());
    assert_eq!(code.bytes, assembled("add w8, w8, wzr; ldr q3, [x1]; dup v3.2d, x8; brk 0").bytes);
}

#[test]
fn a_fixed_operand_takes_no_other_value() {
    for text in ["cmeq v0.4s, v1.4s, #5", "fcmp s0, #1", "shll v0.8h, v1.8b, #3", "casp x0, 1, x2, x3, [x4]"] {
        assert!(
            assemble_module(text.as_bytes(), &mut Default::default(), &mut FunctionCode::default()).is_err(),
            "{text}"
        );
    }
}

#[test]
fn mangled_text_never_panics() {
    let idioms = include_str!("idioms.s");
    let (mut rng, lines) = (fastrand::Rng::with_seed(4), idioms.lines().collect::<Vec<_>>());
    let mut outcomes = [0; 2];
    for _ in 0..3000 {
        let mut text = lines[rng.usize(..lines.len())].as_bytes().to_vec();
        let (at, from) = (rng.usize(..text.len()), rng.usize(..idioms.len() - 4));
        text.splice(at..at + 1, idioms.bytes().skip(from).take(rng.usize(1..4)));
        outcomes[usize::from(assemble_module(&text, &mut Default::default(), &mut FunctionCode::default()).is_ok())] +=
            1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
