//! From words back to rows of the table, and on to assembly text.

mod printer;
mod syntax;

use std::cmp::Reverse;
use std::sync::LazyLock;

use limpid_mc::Opcode;
pub use printer::Printer;
use smallvec::SmallVec;

use crate::encode::fields::operand_of;
use crate::encode::{Operand, try_encode};
use crate::isa::{Kind, Row, Usage, opcodes};

/// Starts a file of assembly, so that an assembler takes every instruction of the table.
pub const PREAMBLE: &str = "\t.arch\tarmv8.6-a+aes+sha2+sha3+sm4+fp16fml+rng\n";

/// A decoded instruction.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// As `encode_written` takes them. A branch has its distance.
    pub operands: SmallVec<[Operand; 4]>,
}

/// For each value of a word's top byte, the rows that it may be, those with the most fixed bits first.
static CANDIDATES: LazyLock<Vec<Vec<Opcode>>> = LazyLock::new(|| {
    let mut rows: Vec<_> = opcodes().filter(|&opcode| Row::of(opcode).usage == Usage::Printed).collect();
    rows.sort_by_key(|&opcode| Reverse(Row::of(opcode).mask.count_ones()));
    let may_start = |opcode, top: u32| (top << 24 ^ Row::of(opcode).bits) & Row::of(opcode).mask < 1 << 24;
    (0..256).map(|top| rows.iter().copied().filter(|&opcode| may_start(opcode, top)).collect()).collect()
});

/// The row and operands that encode as exactly `word`, if there are any.
pub fn decode(word: u32) -> Option<Instruction> {
    let matches = |&opcode: &Opcode| word & Row::of(opcode).mask == Row::of(opcode).bits;
    CANDIDATES[word as usize >> 24].iter().copied().filter(matches).find_map(|opcode| {
        let forms = Row::of(opcode).forms().iter().filter(|form| form.is_explicit());
        let operands: SmallVec<_> = forms.clone().map(|form| operand_of(word, form)).collect::<Option<_>>()?;
        let has_names = forms.zip(&operands).all(|(form, operand)| match (form.kind, operand) {
            (Kind::Named(names), &Operand::Imm(value)) => names.spell(value as u32).is_some(),
            _ => true,
        });
        (has_names && try_encode(opcode, operands.iter())?.bits == word).then_some(Instruction { opcode, operands })
    })
}
