//! Reads fixed-width and variable-width fields from a stream of bits.
//!
//! No read fails. Past the end of the bytes the stream is all zeros, which ends every block and every number, so a
//! caller checks [`Cursor::position`] once, at the end of a block, and each count against [`Cursor::remaining`].

use super::bit_instructions::BitInstructions;

/// How many bits of [`Cursor::peek`] are always from the stream.
pub const WINDOW: u32 = 57;

/// The continuation bits of the first five chunks of a 6-bit VBR.
const VBR6_CONTINUES: u32 = 0x2082_0820;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
    instructions: BitInstructions,
}

/// The low `width` bits of `bits`. The width is under 64.
#[inline(always)]
pub fn low(bits: u64, width: u32) -> u64 {
    bits & ((1 << width) - 1)
}

/// Decodes the 6-bit VBR at the bottom of `bits` without a branch, and gives its value and its width in bits.
/// The value is right only where the width is at most [`SHORT_VBR6`].
#[inline(always)]
pub fn short_vbr6(bits: u64, instructions: BitInstructions) -> (u64, u32) {
    let ends = !(bits as u32) & VBR6_CONTINUES;
    let own = bits as u32 & (ends ^ ends.wrapping_sub(1));
    let value = instructions.gather(own, !VBR6_CONTINUES).unwrap_or_else(|| {
        let pairs = own & 0x0001_f01f | (own >> 1) & 0x003e_03e0;
        pairs & 0x3ff | (pairs >> 2) & 0xf_fc00
    });
    (value.into(), ends.trailing_zeros() + 1)
}

/// The widest field that [`short_vbr6`] decodes: four chunks, which hold 20 bits.
pub const SHORT_VBR6: u32 = 24;

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position, instructions: BitInstructions::NONE }
    }

    /// The same place, to be read with these instructions.
    #[inline(always)]
    pub fn using(self, instructions: BitInstructions) -> Self {
        Self { instructions, ..self }
    }

    /// The offset of the next bit.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.position
    }

    #[inline(always)]
    pub fn seek(&mut self, position: usize) {
        self.position = position;
    }

    /// How many bits are left.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    /// The next [`WINDOW`] bits at least, the first of them lowest.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let at = self.position / 8;
        let word = match self.bytes.get(at..at + 8) {
            Some(word) => u64::from_le_bytes(word.try_into().unwrap_or_default()),
            None => last_word(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    pub fn advance(&mut self, bits: u32) {
        self.position += bits as usize;
    }

    /// Reads a field of up to 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = low(self.peek(), width);
        self.advance(width);
        value
    }

    /// Reads a number in chunks of 2 to 32 bits, the top bit of each saying that another follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let first = low(self.peek(), width);
        if first >> (width - 1) == 0 {
            self.advance(width);
            return first;
        }
        self.long_vbr(width)
    }

    #[inline(always)]
    pub fn vbr6(&mut self) -> u64 {
        let (value, width) = short_vbr6(self.peek(), self.instructions);
        if width > SHORT_VBR6 {
            return self.long_vbr(6);
        }
        self.advance(width);
        value
    }

    /// Fills `values` with 6-bit VBRs, two to a load.
    #[inline(always)]
    pub fn vbr6_array(&mut self, values: &mut [u64]) {
        let (pairs, rest) = values.as_chunks_mut::<2>();
        for pair in pairs {
            let bits = self.peek();
            let (first, first_width) = short_vbr6(bits, self.instructions);
            let (second, second_width) = short_vbr6(bits >> first_width, self.instructions);
            if first_width.max(second_width) > SHORT_VBR6 {
                *pair = [self.vbr6(), self.vbr6()];
            } else {
                *pair = [first, second];
                self.advance(first_width + second_width);
            }
        }
        if let [last] = rest {
            *last = self.vbr6();
        }
    }

    /// Fills `values` with 6-bit VBRs. Quicker than [`vbr6_array`](Self::vbr6_array) where most are small, and which
    /// ones are is much the same from record to record, as in a module's tables.
    #[inline(always)]
    pub fn sparse_vbr6_array(&mut self, values: &mut [u64]) {
        let (mut bits, mut last) = (0, 0);
        for value in values {
            if self.position >= last {
                bits = self.peek();
                last = self.position + (WINDOW - SHORT_VBR6) as usize;
            }
            let width;
            (*value, width) = if bits & 32 == 0 { (bits & 31, 6) } else { short_vbr6(bits, self.instructions) };
            if width > SHORT_VBR6 {
                (*value, last) = (self.long_vbr(6), 0);
            } else {
                bits >>= width;
                self.advance(width);
            }
        }
    }

    /// The cursor goes to the slow path by value, so that it can live in registers on the fast one.
    #[inline(always)]
    fn long_vbr(&mut self, width: u32) -> u64 {
        let (value, position) = long_vbr(self.bytes, self.position, width);
        self.position = position;
        value
    }

    /// Moves to the next multiple of 32 bits.
    #[inline(always)]
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Takes `length` whole bytes from an aligned position, if there are that many.
    pub fn take_bytes(&mut self, length: u64) -> Option<&'a [u8]> {
        let bytes = self.bytes.get(self.position / 8..)?.get(..usize::try_from(length).ok()?)?;
        self.position += bytes.len() * 8;
        Some(bytes)
    }
}

#[cold]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Stops after 64 bits of value, whatever follows.
#[inline(never)]
fn long_vbr(bytes: &[u8], position: usize, width: u32) -> (u64, usize) {
    let mut cursor = Cursor::new(bytes, position);
    let (mut value, mut shift, more) = (0, 0, 1 << (width - 1));
    'number: while shift < 64 {
        let (mut bits, last) = (cursor.peek(), cursor.position + (WINDOW - width) as usize);
        while cursor.position <= last && shift < 64 {
            value |= (bits & (more - 1)) << shift;
            cursor.advance(width);
            if bits & more == 0 {
                break 'number;
            }
            bits >>= width;
            shift += width - 1;
        }
    }
    (value, cursor.position)
}

#[cfg(test)]
mod tests {
    use super::super::bit_instructions::with_bit_instructions;
    use super::*;

    fn encode(values: &[u64], width: u32, skip: usize) -> Vec<u8> {
        let mut bits = vec![true; skip];
        for &value in values {
            let mut rest = value;
            loop {
                bits.extend((0..width - 1).map(|bit| rest >> bit & 1 == 1));
                rest >>= width - 1;
                bits.push(rest != 0);
                if rest == 0 {
                    break;
                }
            }
        }
        bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |all, &bit| all << 1 | u8::from(bit))).collect()
    }

    #[test]
    fn every_length_of_number_reads_back_at_every_bit_offset() {
        let values: Vec<u64> = (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, u64::MAX >> bit]).collect();
        for skip in 0..8 {
            for width in [2, 4, 6, 8, 32] {
                let bytes = encode(&values, width, skip);
                let mut cursor = Cursor::new(&bytes, skip);
                assert_eq!(values.iter().map(|_| cursor.vbr(width)).collect::<Vec<_>>(), values);
            }
            let bytes = encode(&values[1..], 6, skip);
            for instructions in [BitInstructions::NONE, with_bit_instructions(|instructions| instructions)] {
                let (cursor, mut read) = (Cursor::new(&bytes, skip).using(instructions), vec![0; values.len() - 1]);
                { cursor }.vbr6_array(&mut read);
                assert_eq!(read, values[1..]);
                read.fill(0);
                { cursor }.sparse_vbr6_array(&mut read);
                assert_eq!(read, values[1..]);
            }
        }
    }

    #[test]
    fn the_stream_is_zeros_past_its_end() {
        let mut cursor = Cursor::new(&[0xff], 4);
        assert_eq!((cursor.fixed(8), cursor.vbr6(), cursor.remaining()), (0xf, 0, 0));
        assert_eq!(cursor.take_bytes(1), None);
    }
}
