//! Directives that make bytes: numbers, addresses, strings, fills and alignment.

use limpid_object::image::SectionFlags;
use limpid_object::{AsmSection, elf};

use super::expression::integer;
use super::{AsmError, Assembler, Cursor, Value, limits, quoted};
use crate::code::{Field, Padding};

static DISTANCES: [Field; 4] = [
    Field { write: store::<1> },
    Field { write: store::<2> },
    Field { write: store::<4> },
    Field { write: store::<8> },
];

fn store<const SIZE: usize>(bytes: &mut [u8], value: i64) -> bool {
    bytes[..SIZE].copy_from_slice(&value.to_le_bytes()[..SIZE]);
    fits(value, SIZE as u8)
}

/// Whether `value` is a signed or an unsigned number of `size` bytes.
fn fits(value: i64, size: u8) -> bool {
    size == 8 || matches!(value >> (size * 8 - 1), -1..=1)
}

pub(super) fn leb128(value: i64, signed: bool, out: &mut Vec<u8>) {
    let mut rest = if signed { i128::from(value) } else { i128::from(value as u64) };
    while if signed { !(-64..64).contains(&rest) } else { rest >= 128 } {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8 & 0x7F);
}

impl Assembler<'_> {
    pub fn integers(&mut self, cursor: &mut Cursor, size: u8) -> Result<(), AsmError> {
        self.each(cursor, |this, cursor| this.expression(cursor).and_then(|value| this.datum(value, size)))
    }

    /// Runs `item` on each of a list's items.
    pub fn each(
        &mut self,
        cursor: &mut Cursor,
        mut item: impl FnMut(&mut Self, &mut Cursor) -> Result<(), AsmError>,
    ) -> Result<(), AsmError> {
        let mut more = !cursor.at_end();
        while more {
            item(self, cursor)?;
            more = cursor.eat(",");
        }
        Ok(())
    }

    pub(super) fn datum(&mut self, value: Value, size: u8) -> Result<(), AsmError> {
        let here = value.origin.map(|_| self.current_location());
        let offset = self.buffer().offset();
        self.buffer().put_bytes(&value.constant().unwrap_or(0).to_le_bytes()[..size.into()]);
        let mut addend = value.number;
        if let (Some(origin), Some(here)) = (value.origin, here) {
            let label = value.symbol.and_then(|symbol| self.local_label(symbol));
            if let (Some(label), Some(origin), 0) = (label, self.local_label(origin), value.modifier) {
                self.buffer().difference(offset, &DISTANCES[size.ilog2() as usize], label, origin, addend);
                return Ok(());
            }
            let distance = self.distance(origin, here).filter(|_| value.symbol.is_some());
            addend = addend.wrapping_add(distance.ok_or("the distance between these symbols is not known")?);
        }
        let Some(referent) = self.referent(Value { origin: None, ..value })? else {
            return if fits(addend, size) {
                Ok(())
            } else {
                Err(format!("{addend} does not fit in {} bits", size * 8))
            };
        };
        let kind = (self.dialect.data_relocation)(size, value.modifier, here.is_some());
        self.buffer().reloc(offset, kind.ok_or("no relocation can fill a field of this size")?, referent, addend);
        Ok(())
    }

    /// Appends the bytes that `parse` makes of each of a list's items.
    fn byte_strings(
        &mut self,
        cursor: &mut Cursor,
        parse: impl Fn(&mut Self, &mut Cursor) -> Result<Vec<u8>, AsmError>,
    ) -> Result<(), AsmError> {
        self.each(cursor, |this, cursor| parse(this, cursor).map(|bytes| this.buffer().put_bytes(&bytes)))
    }

    /// The same for numbers that are no expressions.
    fn numerals(&mut self, cursor: &mut Cursor, parse: impl Fn(&str) -> Option<Vec<u8>>) -> Result<(), AsmError> {
        self.byte_strings(cursor, |_, cursor| {
            let word = cursor.take_while(|byte| byte != b',').trim_ascii();
            str::from_utf8(word).ok().and_then(&parse).ok_or_else(|| format!("{} is no number", quoted(word)))
        })
    }

    pub(super) fn wide_integers(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        self.numerals(cursor, |word| integer(word.as_bytes()).map(|number| number.to_le_bytes().into()))
    }

    pub(super) fn floats(&mut self, cursor: &mut Cursor, is_double: bool) -> Result<(), AsmError> {
        // An assembler's NaN has every bit of its fraction set.
        self.numerals(cursor, |word| match is_double {
            true => word
                .parse()
                .ok()
                .map(|it: f64| (it.to_bits() | (u64::from(it.is_nan()) * (u64::MAX >> 1))).to_le_bytes().into()),
            false => word
                .parse()
                .ok()
                .map(|it: f32| (it.to_bits() | (u32::from(it.is_nan()) * (u32::MAX >> 1))).to_le_bytes().into()),
        })
    }

    pub(super) fn variable_integers(&mut self, cursor: &mut Cursor, signed: bool) -> Result<(), AsmError> {
        self.byte_strings(cursor, |this, cursor| {
            let mut bytes = Vec::new();
            leb128(this.constant(cursor)?, signed, &mut bytes);
            Ok(bytes)
        })
    }

    pub(super) fn strings(&mut self, cursor: &mut Cursor, is_terminated: bool) -> Result<(), AsmError> {
        self.byte_strings(cursor, |_, cursor| {
            let mut bytes = cursor.string()?;
            while cursor.peek() == Some(b'"') {
                bytes.extend(cursor.string()?);
            }
            bytes.extend(is_terminated.then_some(0));
            Ok(bytes)
        })
    }

    pub(super) fn identify(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let flags = Some(SectionFlags::MERGE | SectionFlags::STRINGS);
        let comment =
            self.sections.number(AsmSection { flags, entry_size: 1, ..AsmSection::named(".comment") }, None)?;
        self.in_section(comment, |this| this.strings(cursor, true))
    }

    pub(super) fn skip(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let count = self.constant(cursor)?;
        let byte = self.optional(cursor)?.unwrap_or(0) as u8;
        self.reserve(count).map(|bytes| bytes.fill(byte))
    }

    pub(super) fn zeros(&mut self, cursor: &mut Cursor, size: i64) -> Result<(), AsmError> {
        let count = self.constant(cursor)?;
        self.reserve(count.saturating_mul(size)).map(|bytes| bytes.fill(0))
    }

    /// `.org`
    pub(super) fn advance_to(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let target = self.expression(cursor)?;
        let here = self.current_location();
        let start = self.symbols.expected_position(here).map_or(0, |place| place.offset);
        let count = match target.constant() {
            Some(_) if self.is_inline || self.sections.is_in_subsection() => {
                return Err("its section's start is not known here; count from a label".into());
            }
            Some(offset) => offset.wrapping_sub(start.into()),
            None => self.sum(target, Value { origin: Some(here), ..Value::default() })?.require_constant()?,
        };
        let byte = self.optional(cursor)?.unwrap_or(0) as u8;
        self.reserve(count).map(|bytes| bytes.fill(byte))
    }

    pub(super) fn fill(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let count = self.constant(cursor)?;
        let size = self.optional(cursor)?.unwrap_or(1).clamp(0, 8) as usize;
        let pattern = u64::from(self.optional(cursor)?.unwrap_or(0) as u32).to_le_bytes();
        let bytes = self.reserve(count.max(0).saturating_mul(size as i64))?;
        let stretch = pattern[..size].repeat((count as usize).min(512));
        bytes.chunks_mut(stretch.len().max(1)).for_each(|chunk| chunk.copy_from_slice(&stretch[..chunk.len()]));
        Ok(())
    }

    /// `.nops size, longest`
    pub fn no_operations(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let count = self.constant(cursor)?;
        let padding = self.dialect.padding;
        let longest = self.optional(cursor)?.and_then(|it| usize::try_from(it).ok()).filter(|&it| it > 0);
        self.reserve(count)?.chunks_mut(longest.unwrap_or(usize::MAX)).for_each(|chunk| padding.fill(chunk));
        Ok(())
    }

    /// `.reloc place, type, value`
    pub(super) fn relocation(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let place = self.expression(cursor)?;
        cursor.expect(",")?;
        let name = cursor.word();
        let kind = elf::relocation_named(self.dialect.arch, name);
        let kind = kind.ok_or_else(|| format!("the relocation type {} is unknown or unsupported", quoted(name)))?;
        let value = if cursor.eat(",") { self.expression(cursor)? } else { Value::default() };
        let referent = self.referent(value)?.ok_or("a relocation needs a symbol")?;
        // The buffer keeps the offset right as code moves, if nothing that changes its size lies between.
        let here = self.current_location();
        let fragments = [place.symbol, Some(here)]
            .map(|it| self.symbols.expected_position(it?).map(|it| (it.section, it.fragment)));
        let distance = self.sum(place, Value { origin: Some(here), ..Value::default() })?.constant();
        let offset = distance
            .filter(|_| fragments[0] == fragments[1])
            .and_then(|it| u32::try_from(it.checked_add(self.buffer().offset().into())?).ok());
        let offset = offset.ok_or("the place must be `.` or a label, with no jump or alignment between it and here")?;
        self.buffer().reloc(offset, kind, referent, value.number);
        Ok(())
    }

    /// A further argument, which may be left out or empty.
    pub(super) fn optional(&mut self, cursor: &mut Cursor) -> Result<Option<i64>, AsmError> {
        let given = cursor.eat(",") && !matches!(cursor.peek(), None | Some(b','));
        given.then(|| self.constant(cursor)).transpose()
    }

    pub(super) fn reserve(&mut self, count: i64) -> Result<&mut [u8], AsmError> {
        let count = usize::try_from(count).map_err(|_| "the size is negative")?;
        self.spend(count)?;
        Ok(self.buffer().extend(count))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), AsmError> {
        self.reserved = self.reserved.saturating_add(bytes);
        let limit = limits::OUTPUT_BYTES;
        if self.reserved > limit { Err(format!("it makes more than {} MiB", limit >> 20)) } else { Ok(()) }
    }

    /// The value to fill with has `size` bytes.
    pub(super) fn align(&mut self, cursor: &mut Cursor, is_log2: bool, size: usize) -> Result<(), AsmError> {
        let amount = self.constant(cursor)?;
        let padding = match self.optional(cursor)? {
            None if self.sections.holds_code() => self.dialect.padding,
            value => {
                let bytes = value.unwrap_or(0).to_le_bytes();
                Padding::Pattern(std::array::from_fn(|index| bytes[index % size]))
            }
        };
        let max_skip = self.optional(cursor)?.filter(|&most| most > 0).and_then(|most| u32::try_from(most).ok());
        self.align_to(amount, is_log2, max_skip.unwrap_or(u32::MAX), padding)
    }

    /// Pads to an even offset.
    pub fn even(&mut self) -> Result<(), AsmError> {
        self.align(&mut Cursor::new(b"2"), false, 1)
    }

    pub(super) fn align_to(
        &mut self,
        amount: i64,
        is_log2: bool,
        max_skip: u32,
        padding: Padding,
    ) -> Result<(), AsmError> {
        let bytes = (amount as u64).max(1);
        let log2 = if is_log2 { Some(amount) } else { bytes.is_power_of_two().then(|| bytes.ilog2().into()) };
        let log2 = log2.ok_or("the alignment is not a power of two")?;
        if !(0..=limits::ALIGN_LOG2.into()).contains(&log2) {
            return Err(format!("the alignment is more than 2^{}", limits::ALIGN_LOG2));
        }
        self.spend(1 << log2)?;
        self.buffer().align(log2 as u8, max_skip, padding);
        Ok(())
    }
}
