//! x86 inline and module-level assembly, in AT&T's syntax and in Intel's.

mod argument;
mod att;
mod directives;
mod intel;
mod matcher;
mod mnemonic;
mod statement;
mod template;

pub use directives::DIRECTIVES;
use limpid_mc::asm::{self, Context, Dialect};
use limpid_mc::code::CodeBuffer;
use limpid_object::{FunctionCode, InitialFrameState, RelocKind};
use limpid_platform::Arch;
use limpid_target::{AsmSyntax, Error};
use statement::Instructions;
pub use template::AsmOperand;

use crate::encode::{Modifier, PADDING};
use crate::isa::reg;

/// Appends an inline assembly statement. `operands` are numbered as in the template; `intel` is its `inteldialect`.
pub fn assemble_inline(
    buffer: &mut CodeBuffer,
    context: &mut Context,
    template: &[u8],
    operands: &[AsmOperand],
    intel: bool,
) -> Result<(), Error> {
    let text = asm::expand(template, operands, intel.into(), |operand, letter, out| operand.print(letter, intel, out))?;
    asm::assemble_inline(&text, &DIALECT, if intel { AsmSyntax::Intel } else { AsmSyntax::Att }, context, buffer)
}

/// Assembles a module's `module asm` lines.
pub fn assemble_module(text: &[u8], context: &mut Context, code: &mut FunctionCode) -> Result<(), Error> {
    asm::assemble_module(text, &DIALECT, context, code)
}

static DIALECT: Dialect = Dialect {
    arch: Arch::X86_64,
    instruction: |assembler, cursor| Instructions::new(assembler.syntax).instruction(assembler, cursor),
    directives: DIRECTIVES,
    comment: Some(b'#'),
    align_is_log2: false,
    word_size: 2,
    padding: PADDING,
    modifier: |name| {
        Modifier::TABLE.iter().find(|row| row.1.as_bytes().eq_ignore_ascii_case(name)).map(|row| row.0 as u8)
    },
    data_relocation,
    dwarf_register: |name| match reg::parse(name)?.0 {
        reg::RIP => Some(InitialFrameState::of(Arch::X86_64).return_address.into()),
        register => (register < reg::EFLAGS).then(|| reg::dwarf_number(register)),
    },
};

fn modifier_numbered(number: u8) -> Modifier {
    number.checked_sub(1).map_or(Modifier::None, |index| Modifier::TABLE[usize::from(index)].0)
}

fn data_relocation(size: u8, modifier: u8, relative: bool) -> Option<RelocKind> {
    let plain = if relative { RelocKind::pc_relative(size.into()) } else { RelocKind::absolute(size.into()) };
    let modifier = modifier_numbered(modifier);
    let kind = modifier.relocation(size, plain?);
    (kind != RelocKind::None && (!relative || matches!(modifier, Modifier::None | Modifier::Plt))).then_some(kind)
}
