//! The code buffer, driven through x86's branches.

use std::process::Command;

use limpid_mc::PhysReg;
use limpid_mc::code::{CodeBuffer, CodeError};
use limpid_object::{Cfi, CfiOp, FunctionCode, Target};
use limpid_x86::encode::{Emit, Mem};
use limpid_x86::isa::{Cond, op, reg};

use crate::compare::assembled_by;

fn finished(buffer: &mut CodeBuffer) -> FunctionCode {
    let mut code = FunctionCode::default();
    buffer.finish(&mut code).unwrap();
    code
}

#[test]
fn relaxation_finds_the_layout_that_gnu_as_finds() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut buffer, mut text) = (CodeBuffer::new(), String::new());
    let labels = buffer.new_labels(2000);
    for block in 0..2000 {
        let (filler, target) = (rng.usize(..24), rng.u32(block.max(12) - 12..(block + 12).min(2000)));
        buffer.bind(labels.nth(block));
        buffer.extend(filler).fill(0xCC);
        buffer.jcc(Cond::Ne, labels.nth(target));
        text += &format!("b{block}: .fill {filler}, 1, 0xCC; jne b{target}\n");
    }
    buffer.relax();
    assert!(finished(&mut buffer).bytes == assembled_by(&mut Command::new("as"), &text));
}

#[test]
fn the_emitters_of_single_instructions_agree_with_the_general_ones() {
    let (mut special, mut general) = (CodeBuffer::default(), CodeBuffer::default());
    let registers = || (0..16).map(PhysReg);
    for to in registers() {
        special.push(to);
        general.r(op::PUSH64r, to);
        special.pop(to);
        general.r(op::POP64r, to);
        special.mov_imm(to, 0x8765_4321);
        general.ri(op::MOV32ri, to, 0x8765_4321);
        for from in registers() {
            special.mov(to, from);
            general.rr(op::MOV64rr, to, from);
        }
    }
    assert_eq!(finished(&mut special).bytes, finished(&mut general).bytes);
}

#[test]
fn a_prologue_moves_everything_behind_it() {
    let mut buffer = CodeBuffer::new();
    let (top, callee) = (buffer.here(), buffer.code.external("f"));
    buffer.call(callee);
    buffer.code.cfi.push(Cfi { offset: buffer.offset(), op: CfiOp::RememberState });
    buffer.jump_table([top, top]);
    buffer.jmp(top);
    let mark = buffer.begin_prologue();
    buffer.r(op::PUSH64r, reg::RBP);
    buffer.code.cfi.push(Cfi { offset: buffer.offset(), op: CfiOp::DefCfaOffset(16) });
    assert_eq!(buffer.end_prologue(mark), 1);
    let code = finished(&mut buffer);
    assert_eq!(code.bytes, [0x55, 0xE8, 0, 0, 0, 0, 0xEB, 0xF9]);
    assert_eq!(code.relocs[0].offset, 2);
    assert_eq!(code.cfi.iter().map(|cfi| cfi.offset).collect::<Vec<_>>(), [1, 6]);
    assert_eq!(code.data_relocs.iter().map(|reloc| reloc.addend).collect::<Vec<_>>(), [1, 5]);
}

#[test]
fn a_snippet_brings_its_names_and_data() {
    let mut buffer = CodeBuffer::new();
    let (constant, callee) = (buffer.code.add_data(&[7; 8], 3), buffer.code.external("inner"));
    buffer.rm(op::MOVSDrm, reg::XMM0, Mem::rip(Target::Data, constant as i32));
    buffer.call(callee);
    let snippet = finished(&mut buffer);
    buffer.clear();
    buffer.code.add_data(&[1], 0);
    buffer.code.external("outer");
    buffer.op(op::NOOP);
    buffer.splice(&snippet);
    let code = finished(&mut buffer);
    assert_eq!((code.relocs[0].offset, code.relocs[0].addend), (5, 8 - 4));
    assert!(matches!(code.relocs[1].target, Target::External(name) if code.name(name) == b"inner"));
}

#[test]
fn a_short_jump_that_does_not_reach_is_an_error() {
    let mut buffer = CodeBuffer::new();
    let label = buffer.new_label();
    buffer.jmp_short(label);
    buffer.extend(128).fill(0x90);
    buffer.bind(label);
    assert_eq!(buffer.finish(&mut FunctionCode::default()), Err(CodeError::OutOfReach));
}
