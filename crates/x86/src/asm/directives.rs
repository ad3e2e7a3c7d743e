//! The directives that only x86 has.

use limpid_mc::asm::{AsmError, Assembler, Cursor, Directive, honoured, ignored, refused};
use limpid_target::AsmSyntax;

pub static DIRECTIVES: &[Directive] = &[
    honoured(".att_syntax", |asm, text| choose_syntax(asm, text, AsmSyntax::Att)),
    honoured(".intel_syntax", |asm, text| choose_syntax(asm, text, AsmSyntax::Intel)),
    honoured(".nops", |asm, text| asm.no_operations(text)),
    honoured(".even", |asm, _| asm.even()),
    ignored(".code64", "it asks for the state that always holds"),
    ignored(".arch .arch_extension", "every known instruction is accepted anyway"),
    refused(".code32", "only 64-bit code is supported"),
    refused(
        ".cv_fpo_endproc .cv_fpo_endprologue .cv_fpo_proc .cv_fpo_pushreg .cv_fpo_setframe .cv_fpo_stackalign \
         .cv_fpo_stackalloc .seh_pushframe",
        "it is for COFF objects",
    ),
];

fn choose_syntax(assembler: &mut Assembler, cursor: &mut Cursor, syntax: AsmSyntax) -> Result<(), AsmError> {
    assembler.syntax = syntax;
    let _ = cursor.eat_word("prefix") || syntax == AsmSyntax::Intel && cursor.eat_word("noprefix");
    Ok(())
}
