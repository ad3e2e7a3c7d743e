//! AArch64 inline and module-level assembly.

mod argument;
mod directives;
mod matcher;
mod statement;
mod template;

pub use directives::DIRECTIVES;
use limpid_mc::asm::{self, Context, Dialect};
use limpid_mc::code::CodeBuffer;
use limpid_object::{FunctionCode, RelocKind};
use limpid_platform::Arch;
use limpid_target::{AsmSyntax, Error};
pub use template::AsmOperand;

use crate::encode::PADDING;
use crate::isa::reg;

/// Appends an inline assembly statement. `operands` are numbered as in the template.
pub fn assemble_inline(
    buffer: &mut CodeBuffer,
    context: &mut Context,
    template: &[u8],
    operands: &[AsmOperand],
) -> Result<(), Error> {
    let text = asm::expand(template, operands, 0, AsmOperand::print)?;
    asm::assemble_inline(&text, &DIALECT, AsmSyntax::default(), context, buffer)
}

/// Assembles a module's `module asm` lines.
pub fn assemble_module(text: &[u8], context: &mut Context, code: &mut FunctionCode) -> Result<(), Error> {
    asm::assemble_module(text, &DIALECT, context, code)?;
    code.align_log2 = code.align_log2.max(2);
    Ok(())
}

static DIALECT: Dialect = Dialect {
    arch: Arch::AArch64,
    instruction: statement::instruction,
    directives: DIRECTIVES,
    comment: None,
    align_is_log2: true,
    word_size: 4,
    padding: PADDING,
    modifier: |_| None,
    data_relocation: |size, _, relative| {
        let kind = if relative { RelocKind::pc_relative(size.into()) } else { RelocKind::absolute(size.into()) };
        kind.filter(|_| size > 1)
    },
    dwarf_register: |name| reg::parse(name).map(|(register, _)| reg::dwarf_number(register)),
};
