//! The assembler for inline and module-level assembly, in GNU's syntax: all of it but a target's instructions.
//!
//! The text is assembled into scratch buffers until every symbol's value has settled, and then once more for real. So a
//! statement always knows what the names that it uses will turn out to be. Any text gives code or an error, within
//! the limits in [`limits`].

mod assembler;
mod cursor;
mod data;
mod directives;
mod expression;
mod sections;
mod source;
mod symbols;
mod template;
mod unwind;

pub use assembler::{Assembler, assemble_inline, assemble_module};
pub use cursor::Cursor;
pub use expression::Value;
pub use template::{Template, expand};

use crate::code::Padding;

pub use limpid_ir::limits::assembly as limits;

/// What is wrong with a statement.
pub type Fault = String;

/// The facts about a target's assembly language that the shared part needs.
pub struct Dialect {
    /// What starts a comment anywhere on a line, besides `//` and `/*`. A `#` that starts a statement always does.
    pub comment: Option<u8>,
    /// `.align n` means `2^n` bytes, not `n`.
    pub align_is_log2: bool,
    /// The size of a `.word`.
    pub word_size: u8,
    pub padding: Padding,
    /// The number, from 1, of the modifier in `symbol@NAME`.
    pub modifier: fn(name: &[u8]) -> Option<u8>,
    /// The relocation type for a datum of `size` bytes. Modifier 0 is none.
    pub data_relocation: fn(size: u8, modifier: u8, relative: bool) -> Option<u32>,
    pub dwarf_register: fn(name: &[u8]) -> Option<u16>,
    pub return_address_register: u8,
    /// The stack pointer's DWARF number, and the canonical frame address's offset from it at a function's entry.
    pub entry_frame: (u16, i32),
}

/// A target's part of the assembler.
pub trait InstructionSet {
    /// Goes back to the state in which the text starts.
    fn restart(&mut self);

    /// Assembles the instruction that is the rest of `cursor`.
    fn instruction(&mut self, assembler: &mut Assembler, cursor: &mut Cursor) -> Result<(), Fault>;

    /// Carries out a directive of the target's own. False if `name` is none.
    fn directive(&mut self, assembler: &mut Assembler, name: &[u8], cursor: &mut Cursor) -> Result<bool, Fault>;
}

/// Text for a message: short, and on one line.
pub fn quoted(text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&text[..text.len().min(100)]).replace(char::is_control, " ");
    format!("`{}{}`", shown.trim(), if text.len() > 100 { "…" } else { "" })
}
