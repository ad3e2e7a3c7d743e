//! AArch64 inline and module-level assembly.

mod argument;
mod directives;
mod matcher;
mod statement;
mod template;

pub use directives::DIRECTIVES;
use limpid_mc::asm::{self, Context, Dialect};
use limpid_mc::code::CodeBuffer;
use limpid_object::reloc::*;
use limpid_object::{FunctionCode, Machine};
use limpid_target::{AsmSyntax, Error};
pub use template::AsmOperand;

use crate::encode::PADDING;
use crate::isa::reg;

/// Appends an inline assembly statement. `operands` are numbered as in the template.
pub fn assemble_inline(buffer: &mut CodeBuffer, template: &[u8], operands: &[AsmOperand]) -> Result<(), Error> {
    let text = asm::expand(template, operands, 0, AsmOperand::print)?;
    asm::assemble_inline(&text, &DIALECT, AsmSyntax::default(), buffer)
}

/// Assembles a module's `module asm` lines.
pub fn assemble_module(text: &[u8], context: &mut Context, code: &mut FunctionCode) -> Result<(), Error> {
    asm::assemble_module(text, &DIALECT, context, code)?;
    code.align_log2 = code.align_log2.max(2);
    Ok(())
}

static DIALECT: Dialect = Dialect {
    machine: Machine::AArch64,
    instruction: statement::instruction,
    directives: DIRECTIVES,
    comment: None,
    align_is_log2: true,
    word_size: 4,
    padding: PADDING,
    modifier: |_| None,
    data_relocation: |size, _, relative| {
        let kinds = match size {
            2 => [R_AARCH64_ABS16, R_AARCH64_PREL16],
            4 => [R_AARCH64_ABS32, R_AARCH64_PREL32],
            8 => [R_AARCH64_ABS64, R_AARCH64_PREL64],
            _ => return None,
        };
        Some(kinds[usize::from(relative)])
    },
    dwarf_register: |name| reg::parse(name).map(|(register, _)| reg::dwarf_number(register)),
    return_address_register: reg::LR.0,
    entry_frame: (reg::dwarf_number(reg::SP), 0),
};
