//! The directives that only AArch64 has.

use limpid_mc::asm::{AsmError, Assembler, Cursor, Directive, honoured, ignored, refused};
use limpid_object::{CfiOp, RelocKind};

pub static DIRECTIVES: &[Directive] = &[
    honoured(".inst", |asm, text| asm.each(text, raw_instruction)),
    honoured(".xword .dword", |asm, text| asm.integers(text, 8)),
    honoured(".ltorg .pool", |asm, _| asm.place_literals()),
    honoured(".tlsdesccall", mark_descriptor_call),
    honoured(".variant_pcs", |asm, text| asm.mark_variant_pcs(text)),
    honoured(".cfi_negate_ra_state", |asm, _| asm.add_rule(CfiOp::NegateRaState)),
    honoured(".cfi_negate_ra_state_with_pc", |asm, _| asm.add_rule(CfiOp::Escape(0x2C))),
    honoured(".cfi_b_key_frame", |asm, _| asm.augment(b'B')),
    honoured(".cfi_mte_tagged_frame", |asm, _| asm.augment(b'G')),
    ignored(".arch .arch_extension .cpu", "every known instruction is accepted anyway"),
    refused(".unreq", "names for registers are not supported"),
    refused(".aeabi_attribute .aeabi_subsection", "build attributes are not supported"),
];

fn raw_instruction(assembler: &mut Assembler, cursor: &mut Cursor) -> Result<(), AsmError> {
    assembler.constant(cursor).map(|word| assembler.buffer().put_u32(word as u32))
}

fn mark_descriptor_call(assembler: &mut Assembler, cursor: &mut Cursor) -> Result<(), AsmError> {
    let value = assembler.expression(cursor)?;
    let referent = assembler.referent(value)?.ok_or("expected a symbol")?;
    let buffer = assembler.buffer();
    buffer.reloc(buffer.offset(), RelocKind::TlsDescCall, referent, 0);
    Ok(())
}
