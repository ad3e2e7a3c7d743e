//! The assembler for inline and module-level assembly, in GNU's syntax: all of it but a target's instructions.
//!
//! The text is assembled into scratch buffers until every symbol's value has settled, and then once more for real. So a
//! statement always knows what the names that it uses will turn out to be. Any text gives code or an error, within
//! the limits in [`limits`].

mod assembler;
mod context;
mod cursor;
mod data;
mod directives;
mod expression;
mod files;
mod literals;
mod sections;
mod source;
mod symbols;
mod table;
mod template;
mod unwind;

pub use assembler::{Assembler, assemble_inline, assemble_module};
pub use context::Context;
pub use cursor::Cursor;
pub use expression::Value;
pub use table::{Directive, GNU_DIRECTIVES, SHARED_DIRECTIVES, Treatment, honoured, ignored, refused};
pub use template::{Template, expand};

use limpid_object::RelocKind;
use limpid_platform::Arch;

use crate::code::Padding;

pub use limpid_ir::limits::assembly as limits;

/// What is wrong with a statement.
pub type AsmError = String;

/// The facts about a target's assembly language that the shared part needs.
pub struct Dialect {
    pub arch: Arch,
    /// Assembles the instruction that is the rest of the cursor.
    pub instruction: fn(&mut Assembler, &mut Cursor) -> Result<(), AsmError>,
    /// The directives that only this target has.
    pub directives: &'static [Directive],
    /// What starts a comment anywhere on a line, besides `//` and `/*`. A `#` that starts a statement always does.
    pub comment: Option<u8>,
    /// `.align n` means `2^n` bytes, not `n`.
    pub align_is_log2: bool,
    /// The size of a `.word`.
    pub word_size: u8,
    pub padding: Padding,
    /// The number, from 1, of the modifier in `symbol@NAME`.
    pub modifier: fn(name: &[u8]) -> Option<u8>,
    /// The relocation for a datum of `size` bytes. Modifier 0 is none.
    pub data_relocation: fn(size: u8, modifier: u8, relative: bool) -> Option<RelocKind>,
    pub dwarf_register: fn(name: &[u8]) -> Option<u16>,
}

/// Text for a message: short, and on one line.
pub fn quoted(text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&text[..text.len().min(100)]).replace(char::is_control, " ");
    format!("`{}{}`", shown.trim(), if text.len() > 100 { "…" } else { "" })
}
