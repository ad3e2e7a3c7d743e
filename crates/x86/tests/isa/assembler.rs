//! Inline and module-level assembly: idioms against GNU `as`, templates, symbols, and bad text.

use std::process::Command;

use limpid_mc::code::CodeBuffer;
use limpid_object::image::Binding;
use limpid_object::{FunctionCode, RelocKind, Target};
use limpid_target::ErrorKind;
use limpid_x86::asm::{AsmOperand, assemble_inline, assemble_module};
use limpid_x86::encode::{Emit, Mem};
use limpid_x86::isa::{op, reg};

use crate::compare::assembled_by;

const IDIOMS: &str = include_str!("idioms.s");

#[track_caller]
pub fn assembled(text: &str) -> FunctionCode {
    let mut code = FunctionCode::default();
    assemble_module(text.as_bytes(), &mut Default::default(), &mut code).unwrap_or_else(|error| panic!("{error}"));
    code
}

#[test]
fn idioms_assemble_as_gnu_as_has_them() {
    let (ours, theirs) = (assembled(IDIOMS).bytes, assembled_by(&mut Command::new("as"), IDIOMS));
    let same = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs).count().saturating_sub(4);
    assert!(ours == theirs, "ours {:02x?}\ntheirs {:02x?}", &ours[same..][..12], &theirs[same..][..12]);
    assert_eq!(assembled(&IDIOMS.replace('\n', "\r\n")).bytes, ours);
}

#[test]
fn templates_take_operands_modifiers_and_dialects() {
    let operands = [AsmOperand::Reg(reg::RBX, 4), AsmOperand::Imm(5), AsmOperand::Mem(Mem::at(reg::RSI, 0))];
    let inline = |template: &str, intel| {
        let mut buffer = CodeBuffer::new();
        assemble_inline(&mut buffer, &mut Default::default(), template.as_bytes(), &operands, intel).unwrap();
        buffer.bytes().to_vec()
    };
    let expected =
        assembled("add $5, %ebx; mov %bh, %bl; mov 8(%rsi), %rbx; mov 4(%rsi), %bx; .byte 5, -5; push $1").bytes;
    let att = "add$(l $1, $0$| $0, $1$); mov ${0:h}, ${0:b}; mov ${2:H}, ${0:q}; mov 4+$2, ${0:w}; .byte ${1:c}, ${1:n}; push $$1";
    let intel = "add$(l $1, $0$| $0, $1$); mov ${0:b}, ${0:h}; mov ${0:q}, ${2:H}; mov ${0:w}, word ptr $2+4; .byte $1, ${1:n}; push $$1";
    assert_eq!(inline(att, false), expected);
    assert_eq!(inline(intel, true), expected);
}

#[test]
fn other_sections_follow_a_function_s_labels() {
    let mut buffer = CodeBuffer::new();
    let (exit, callee) = (buffer.new_label(), buffer.code.external("f"));
    let template =
        b"jmp ${0:l}; x${:uid}: call ${1:P}; .pushsection t,\"a\"; .long x${:uid} - .; .quad ${0:l}; .popsection";
    assemble_inline(
        &mut buffer,
        &mut Default::default(),
        template,
        &[AsmOperand::Label(exit), AsmOperand::Symbol(callee.into(), 0)],
        false,
    )
    .unwrap();
    buffer.bind(exit);
    buffer.op(op::RET64);
    buffer.relax();
    let mut code = FunctionCode::default();
    buffer.finish(&mut code).unwrap();
    assert_eq!(code.bytes, [0xEB, 5, 0xE8, 0, 0, 0, 0, 0xC3]);
    assert_eq!((code.relocs[0].target, code.symbols.len()), (callee, 0));
    let table: Vec<_> = code.sections[0].relocs.iter().map(|reloc| (reloc.kind, reloc.target, reloc.addend)).collect();
    assert_eq!(table, [(RelocKind::PcRel32, Target::Code, 2), (RelocKind::Abs64, Target::Code, 7)]);
}

#[test]
fn a_module_defines_symbols_and_unwind_entries() {
    let code = assembled(
        ".globl f; .type f, @function; f: .cfi_startproc; push %rbp; .cfi_adjust_cfa_offset 8; lea .Lv(%rip), %rax
         jmp f; .cfi_endproc; .size f, . - f; .data; .byte 0; .Lv: .quad f; .weak g; .set g, f + 1",
    );
    let names: Vec<_> =
        code.symbols.iter().map(|symbol| (code.name(symbol.name), symbol.binding, symbol.size)).collect();
    assert_eq!(
        names,
        [(&b"f"[..], Some(Binding::Global), Some(13)), (b".Lv", None, None), (b"g", Some(Binding::Weak), Some(13))]
    );
    assert_eq!(code.symbols[2].value, Some((Target::Code, 1)));
    assert_eq!((code.relocs[0].target, code.relocs[0].addend), (Target::Section(0, 1), -4));
    assert_eq!(code.relocs[1].kind, RelocKind::PltPcRel32);
    assert_eq!((&code.sections[1].name[..], code.sections[1].bytes.len() % 8), (&b".eh_frame"[..], 0));
}

#[test]
fn bad_text_is_an_error_that_names_its_cause() {
    let fault = |text: &str| {
        assemble_module(text.as_bytes(), &mut Default::default(), &mut FunctionCode::default()).unwrap_err()
    };
    assert_eq!(
        fault("nop\nfrob %eax").to_string(),
        "module-level assembly, line 2, `frob %eax`: the instruction `frob` is unknown or unsupported"
    );
    for (text, cause) in [
        ("inc (%rax)", "ambiguous"),
        ("add %eax, %rbx", "no form"),
        ("add $0x80000000, %rax", "no form"),
        ("mov %ah, %sil", "REX"),
        ("mov (%rax,%rsp), %eax", "address"),
        ("jmp 1f", "never defined"),
        ("a: a:", "already defined"),
        (".byte 256", "does not fit"),
        (".long 1/0", "division by zero"),
        (".if 1", "`.endif`"),
        (".rept 2", "`.endr`"),
        ("vaddps %zmm0, %zmm1, %zmm2", "zmm0"),
        (&format!(".byte {}", "(".repeat(9999)), "nests"),
    ] {
        assert!(fault(text).to_string().contains(cause), "{text}: {}", fault(text));
    }
    for text in [".macro m; m; .endm; m", ".skip 1 << 40"] {
        assert_eq!(fault(text).kind(), ErrorKind::Limit, "{text}");
    }
}

#[test]
fn mangled_text_never_panics() {
    let (mut rng, lines) = (fastrand::Rng::with_seed(3), IDIOMS.lines().collect::<Vec<_>>());
    let mut outcomes = [0; 2];
    for _ in 0..3000 {
        let mut text = lines[rng.usize(..lines.len())].as_bytes().to_vec();
        for _ in 0..rng.u8(1..3) {
            let (at, from) = (rng.usize(..text.len()), rng.usize(..IDIOMS.len() - 4));
            text.splice(at..at + 1, IDIOMS.bytes().skip(from).take(rng.usize(1..4)));
        }
        outcomes[usize::from(assemble_module(&text, &mut Default::default(), &mut FunctionCode::default()).is_ok())] +=
            1;
        let _ =
            assemble_inline(&mut CodeBuffer::new(), &mut Default::default(), &text, &[AsmOperand::Imm(1)], rng.bool());
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
