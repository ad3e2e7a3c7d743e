//! Directives that make bytes: numbers, addresses, strings, fills and alignment.

use super::expression::integer;
use super::{Assembler, Cursor, Fault, Value, limits, quoted};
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
    /// Carries out a directive that makes bytes. False if `name` is none.
    pub(super) fn data_directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool, Fault> {
        let size = match name {
            b".byte" => 1,
            b".short" | b".hword" | b".2byte" | b".value" => 2,
            b".long" | b".int" | b".4byte" => 4,
            b".quad" | b".8byte" | b".xword" | b".dword" => 8,
            b".word" => self.dialect.word_size,
            _ => return self.other_data(name, cursor),
        };
        self.each(cursor, |this, cursor| this.expression(cursor).and_then(|value| this.datum(value, size)))?;
        Ok(true)
    }

    /// Runs `item` on each of a list's items.
    pub fn each(
        &mut self,
        cursor: &mut Cursor,
        mut item: impl FnMut(&mut Self, &mut Cursor) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut more = !cursor.at_end();
        while more {
            item(self, cursor)?;
            more = cursor.eat(",");
        }
        Ok(())
    }

    pub(super) fn datum(&mut self, value: Value, size: u8) -> Result<(), Fault> {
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

    fn other_data(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool, Fault> {
        match name {
            b".ascii" | b".asciz" | b".string" | b".octa" | b".float" | b".single" | b".double" | b".uleb128"
            | b".sleb128" => self.each(cursor, |this, cursor| {
                let bytes = this.literal(name, cursor)?;
                this.buffer().put_bytes(&bytes);
                Ok(())
            })?,
            b".zero" | b".skip" | b".space" => {
                let count = self.constant(cursor)?;
                let byte = self.optional(cursor)?.unwrap_or(0) as u8;
                self.reserve(count)?.fill(byte);
            }
            b".org" => {
                let (target, here) = (self.expression(cursor)?, self.current_location());
                let start = self.symbols.expected_place(here).map_or(0, |place| place.offset);
                let count = match target.constant() {
                    Some(offset) => offset.wrapping_sub(start.into()),
                    None => self.sum(target, Value { origin: Some(here), ..Value::default() })?.require_constant()?,
                };
                let byte = self.optional(cursor)?.unwrap_or(0) as u8;
                self.reserve(count)?.fill(byte);
            }
            b".fill" => {
                let count = self.constant(cursor)?;
                let size = self.optional(cursor)?.unwrap_or(1).clamp(0, 8) as usize;
                let pattern = u64::from(self.optional(cursor)?.unwrap_or(0) as u32).to_le_bytes();
                let bytes = self.reserve(count.max(0).saturating_mul(size as i64))?;
                let stretch = pattern[..size].repeat((count as usize).min(512));
                bytes.chunks_mut(stretch.len().max(1)).for_each(|chunk| chunk.copy_from_slice(&stretch[..chunk.len()]));
            }
            b".nops" => {
                let (count, _, padding) = (self.constant(cursor)?, self.optional(cursor)?, self.dialect.padding);
                padding.fill(self.reserve(count)?);
            }
            b".align" => self.align(cursor, self.dialect.align_is_log2)?,
            b".p2align" => self.align(cursor, true)?,
            b".balign" => self.align(cursor, false)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn literal(&mut self, directive: &[u8], cursor: &mut Cursor) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        match directive {
            b".uleb128" | b".sleb128" => leb128(self.constant(cursor)?, directive == b".sleb128", &mut bytes),
            b".ascii" | b".asciz" | b".string" => {
                bytes = cursor.string()?;
                while cursor.peek() == Some(b'"') {
                    bytes.extend(cursor.string()?);
                }
                bytes.extend((directive != b".ascii").then_some(0));
            }
            _ => {
                let word = cursor.take_while(|byte| byte != b',').trim_ascii();
                let text = str::from_utf8(word).unwrap_or_default();
                let parsed = match directive {
                    b".octa" => integer(word).map(|number| number.to_le_bytes().into()),
                    b".double" => text.parse().ok().map(|number: f64| number.to_le_bytes().into()),
                    _ => text.parse().ok().map(|number: f32| number.to_le_bytes().into()),
                };
                bytes = parsed.ok_or_else(|| format!("{} is no number", quoted(word)))?;
            }
        }
        Ok(bytes)
    }

    /// A further argument, which may be left out or empty.
    pub(super) fn optional(&mut self, cursor: &mut Cursor) -> Result<Option<i64>, Fault> {
        let given = cursor.eat(",") && !matches!(cursor.peek(), None | Some(b','));
        given.then(|| self.constant(cursor)).transpose()
    }

    pub(super) fn reserve(&mut self, count: i64) -> Result<&mut [u8], Fault> {
        let count = usize::try_from(count).map_err(|_| "the size is negative")?;
        self.spend(count)?;
        Ok(self.buffer().extend(count))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.reserved = self.reserved.saturating_add(bytes);
        let limit = limits::OUTPUT_BYTES;
        if self.reserved > limit { Err(format!("it makes more than {} MiB", limit >> 20)) } else { Ok(()) }
    }

    fn align(&mut self, cursor: &mut Cursor, is_log2: bool) -> Result<(), Fault> {
        let amount = self.constant(cursor)?;
        let padding = match self.optional(cursor)? {
            None | Some(0x90) if self.sections.holds_code() => self.dialect.padding,
            byte => Padding::Byte(byte.unwrap_or(0) as u8),
        };
        let max_skip = self.optional(cursor)?.filter(|&most| most > 0).and_then(|most| u32::try_from(most).ok());
        self.align_to(amount, is_log2, max_skip.unwrap_or(u32::MAX), padding)
    }

    pub(super) fn align_to(
        &mut self,
        amount: i64,
        is_log2: bool,
        max_skip: u32,
        padding: Padding,
    ) -> Result<(), Fault> {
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
