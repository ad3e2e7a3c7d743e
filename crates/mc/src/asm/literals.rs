//! Literal pools: values that an instruction loads from near the code. Each section has its own.

use super::symbols::SymbolId;
use super::{AsmError, Assembler, Value};
use crate::code::Padding;

/// A pool that the text does not place comes after all else in its section.
const LAST_SUBSECTION: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Literal {
    section: usize,
    label: SymbolId,
    value: Value,
    size: u8,
}

impl Assembler<'_> {
    /// The address at which `value` will be stored in `size` bytes.
    pub fn literal(&mut self, value: Value, size: u8) -> Value {
        let label = self.symbols.advance(b"=");
        self.literals.push(Literal { section: self.sections.current, label, value, size });
        self.symbols.value(label)
    }

    /// Writes out the current section's pool here.
    pub fn place_literals(&mut self) -> Result<(), AsmError> {
        let section = self.sections.current;
        let pool: Vec<_> = self.literals.extract_if(.., |literal| literal.section == section).collect();
        pool.into_iter().try_for_each(|literal| self.place_literal(literal))
    }

    pub(super) fn place_remaining_literals(&mut self) -> Result<(), AsmError> {
        std::mem::take(&mut self.literals).into_iter().try_for_each(|literal| {
            let end = self.sections.subsection(literal.section, LAST_SUBSECTION);
            self.in_section(end, |this| this.place_literal(literal))
        })
    }

    fn place_literal(&mut self, Literal { label, value, size, .. }: Literal) -> Result<(), AsmError> {
        self.align_to(size.into(), false, u32::MAX, Padding::Byte(0))?;
        self.place_here(label);
        self.datum(value, size)
    }
}
