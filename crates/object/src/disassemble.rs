//! How assembly output learns what a function's bytes say.
//!
//! Both tiers only make bytes. Assembly text is those bytes decoded, so it cannot disagree with the object file.

use crate::RelocKind;

/// A relocation inside the instruction that is being printed.
#[derive(Clone, Copy, Debug)]
pub struct SymbolicField<'a> {
    /// From the instruction's first byte.
    pub offset: u32,
    /// The printer takes the modifier from it: `@PLT`, `:lo12:`.
    pub kind: RelocKind,
    /// The symbol or label, already quoted where it must be.
    pub symbol: &'a [u8],
    pub addend: i64,
}

/// The shape of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub length: u32,
    /// The destination of a PC-relative field (a branch, or an address), as a distance from the instruction's first
    /// byte. It means nothing where a relocation covers that field.
    pub relative: Option<i64>,
}

/// What an instruction's text needs beyond its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Operands<'a> {
    pub fields: &'a [SymbolicField<'a>],
    /// The label at [`Decoded::relative`], where no relocation covers it.
    pub label: Option<&'a [u8]>,
}

/// A target's decoder and printer, in the syntax that the options chose.
pub trait Disassembler {
    /// Decodes the instruction at the start of `bytes`. `None` makes the writer print a `.byte`.
    fn decode(&self, bytes: &[u8]) -> Option<Decoded>;

    /// Appends the text of the instruction that is exactly `bytes`, without indent or newline.
    ///
    /// Returns false if GNU `as` would not make an equivalent instruction of the same length from any text. The writer
    /// then prints `.byte`s and `.reloc`s, with whatever was appended as a comment.
    fn print(&self, bytes: &[u8], operands: Operands, out: &mut Vec<u8>) -> bool;
}
