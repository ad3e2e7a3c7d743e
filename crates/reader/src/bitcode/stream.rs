//! The container that bitcode comes in: nested blocks of records, each record plain or shaped by an abbreviation.
//!
//! Every length is checked against the bits that remain before anything is reserved for it.

use super::bit_instructions::{BitInstructions, with_bit_instructions};
use super::cursor::Cursor;
use super::fault::{Result, malformed};
use super::format::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION, PLAIN_RECORD, Scalar, Tail, encoding,
    small_code,
};

/// LLVM's longest abbreviation has a dozen operands. A literal takes no bits, so without a limit a small file could
/// describe records of any length.
const MAX_ABBREVIATION_OPERANDS: u64 = 64;

#[derive(Clone, Debug)]
pub struct Abbreviation {
    pub code: Scalar,
    pub scalars: smallvec::SmallVec<[Scalar; 8]>,
    pub tail: Tail,
}

impl Scalar {
    #[inline(always)]
    fn read(self, cursor: &mut Cursor) -> u64 {
        match self {
            Self::Literal(value) => value,
            Self::Fixed(width) => cursor.fixed(width.into()),
            Self::Vbr(6) => cursor.vbr6(),
            Self::Vbr(width) => cursor.vbr(width.into()),
            Self::Char6 => CHAR6[cursor.fixed(6) as usize].into(),
        }
    }
}

impl Abbreviation {
    /// Reads a definition, after its `DEFINE_ABBREVIATION` id.
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let mut count = cursor.vbr(5);
        if count == 0 || count > MAX_ABBREVIATION_OPERANDS {
            return malformed("an abbreviation has no operands or too many");
        }
        let mut all = smallvec::SmallVec::<[Scalar; 8]>::new();
        let (mut tail, mut in_array) = (Tail::None, false);
        while count > 0 {
            count -= 1;
            let scalar = if cursor.fixed(1) == 1 {
                Scalar::Literal(cursor.vbr(8))
            } else {
                match cursor.fixed(3) {
                    kind @ (encoding::FIXED | encoding::VBR) => match cursor.vbr(5) {
                        0 => Scalar::Literal(0),
                        width @ 1..=32 if kind == encoding::FIXED => Scalar::Fixed(width as u8),
                        width @ 2..=32 => Scalar::Vbr(width as u8),
                        _ => return malformed("an abbreviation has a field of an impossible width"),
                    },
                    encoding::ARRAY if count == 1 => {
                        in_array = true;
                        continue;
                    }
                    encoding::CHAR6 => Scalar::Char6,
                    encoding::BLOB if count == 0 && !in_array => {
                        tail = Tail::Blob;
                        continue;
                    }
                    _ => return malformed("an abbreviation has an unknown or misplaced encoding"),
                }
            };
            if in_array { tail = Tail::Array(scalar) } else { all.push(scalar) }
        }
        if all.is_empty() {
            return malformed("an abbreviation has no record code");
        }
        Ok(Self { code: all.remove(0), scalars: all, tail })
    }
}

/// The abbreviations that every block of an id starts with.
#[derive(Default)]
pub struct BlockInfo {
    by_block: Vec<Vec<Abbreviation>>,
}

impl BlockInfo {
    const KNOWN_BLOCKS: u64 = 32;

    /// Reads a BLOCKINFO block.
    pub fn read(cursor: &mut Cursor, header: Header) -> Result<Self> {
        let mut by_block = vec![Vec::new(); Self::KNOWN_BLOCKS as usize + 1];
        let mut current = None;
        let mut record = Record::default();
        loop {
            match cursor.fixed(header.id_width) {
                END_BLOCK => return header.leave(cursor).map(|()| Self { by_block }),
                DEFINE_ABBREVIATION => match current {
                    Some(block) => by_block[block as usize].push(Abbreviation::read(cursor)?),
                    None => return malformed("a shared abbreviation belongs to no block"),
                },
                PLAIN_RECORD => {
                    if record.read_plain::<true>(cursor, BitInstructions::NONE)? == small_code::SET_BLOCK {
                        current = record.operands().first().map(|&block| block.min(Self::KNOWN_BLOCKS));
                    }
                }
                _ => return malformed("the block of shared abbreviations holds something else"),
            }
        }
    }

    #[inline]
    pub fn of(&self, block: u32) -> &[Abbreviation] {
        self.by_block.get(block as usize).map_or(&[], Vec::as_slice)
    }
}

/// The start of a block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub id: u32,
    pub id_width: u32,
    /// The position of its first entry.
    pub start: usize,
    /// The position of what follows it.
    pub end: usize,
}

impl Header {
    /// Reads a header, after its `ENTER_BLOCK` id.
    #[inline]
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let id = cursor.vbr(8);
        let id_width = cursor.vbr(4);
        cursor.align();
        let bits = cursor.fixed(32) as usize * 32;
        if bits > cursor.remaining() || bits == 0 {
            return malformed("a block runs past the end of the file, which may have been cut short");
        }
        if !(2..=32).contains(&id_width) {
            return malformed("a block has an impossible abbreviation width");
        }
        let start = cursor.position();
        Ok(Self { id: id.try_into().unwrap_or(u32::MAX), id_width: id_width as u32, start, end: start + bits })
    }

    /// Checks, after an `END_BLOCK` id, that the block ends where it said it would.
    #[inline]
    pub fn leave(&self, cursor: &mut Cursor) -> Result<()> {
        cursor.align();
        if cursor.position() != self.end {
            return malformed("a block's length is not that of its contents");
        }
        Ok(())
    }
}

/// The last record read. The buffer only grows, so that a record costs no allocation and no clearing.
#[derive(Default)]
pub struct Record<'a> {
    buffer: Vec<u64>,
    length: usize,
    pub blob: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn operands(&self) -> &[u64] {
        &self.buffer[..self.length]
    }

    /// The operands from `start` on, as bytes.
    pub fn bytes(&self, start: usize) -> Vec<u8> {
        self.operands().iter().skip(start).map(|&byte| byte as u8).collect()
    }

    #[inline(always)]
    fn resize(&mut self, length: usize) -> &mut [u64] {
        if length > self.buffer.len() {
            self.grow(length);
        }
        self.length = length;
        &mut self.buffer[..length]
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.buffer.resize(length.max(64), 0);
    }

    /// Reads a record that has no abbreviation, after its id, and gives its code. `SPARSE` is a
    /// guess that most operands are small.
    #[inline(always)]
    pub fn read_plain<const SPARSE: bool>(&mut self, outer: &mut Cursor, instructions: BitInstructions) -> Result<u32> {
        let (mut cursor, mut head) = (outer.using(instructions), [0; 2]);
        cursor.vbr6_array(&mut head);
        let [code, length] = head;
        if length > 32 && length > cursor.remaining() as u64 / 6 {
            return malformed("a record is longer than the file");
        }
        let operands = self.resize(length as usize);
        if SPARSE {
            cursor.sparse_vbr6_array(operands)
        } else {
            cursor.vbr6_array(operands)
        }
        outer.seek(cursor.position());
        Ok(code.min(u32::MAX.into()) as u32)
    }

    /// Reads the operands of a plain record whose code and small `length` are known.
    #[inline(always)]
    pub fn read_operands(&mut self, cursor: &mut Cursor, length: u8) {
        cursor.vbr6_array(self.resize(length.into()));
    }

    /// Reads an abbreviated record, after its id, and gives its code.
    #[inline]
    pub fn read_abbreviated(&mut self, outer: &mut Cursor<'a>, abbreviation: &Abbreviation) -> Result<u32> {
        with_bit_instructions(
            #[inline(always)]
            |instructions| self.unpack(outer, abbreviation, instructions),
        )
    }

    #[inline(always)]
    fn unpack(
        &mut self,
        outer: &mut Cursor<'a>,
        abbreviation: &Abbreviation,
        instructions: BitInstructions,
    ) -> Result<u32> {
        let mut cursor = outer.using(instructions);
        let code = abbreviation.code.read(&mut cursor);
        let head = abbreviation.scalars.len();
        for (operand, scalar) in self.resize(head).iter_mut().zip(&abbreviation.scalars) {
            *operand = scalar.read(&mut cursor);
        }
        match abbreviation.tail {
            Tail::None => {}
            Tail::Array(element) => {
                let length = cursor.vbr6();
                let bits = match element {
                    Scalar::Fixed(width) | Scalar::Vbr(width) => width.into(),
                    Scalar::Char6 => 6,
                    // Only a table of one type has fields of no width, and its records are short.
                    Scalar::Literal(_) if length <= MAX_ABBREVIATION_OPERANDS => 0,
                    Scalar::Literal(_) => u64::MAX,
                };
                if length.saturating_mul(bits) > cursor.remaining() as u64 {
                    return malformed("a record is longer than the file");
                }
                let elements = &mut self.resize(head + length as usize)[head..];
                match element {
                    Scalar::Vbr(6) => cursor.vbr6_array(elements),
                    Scalar::Fixed(width) => elements.fill_with(|| cursor.fixed(width.into())),
                    _ => elements.fill_with(|| element.read(&mut cursor)),
                }
            }
            Tail::Blob => {
                let length = cursor.vbr6();
                cursor.align();
                let Some(blob) = cursor.take_bytes(length) else {
                    return malformed("a blob is longer than the file");
                };
                self.blob = blob;
                cursor.align();
            }
        }
        outer.seek(cursor.position());
        Ok(code.min(u32::MAX.into()) as u32)
    }
}

/// What a block holds next.
pub enum Entry {
    End,
    /// The cursor is at the inner block's first entry.
    Block(Header),
    /// A record's code. Its operands are in the [`Record`].
    Record(u32),
}

/// A block being read.
pub struct Block<'i> {
    pub header: Header,
    shared: &'i [Abbreviation],
    own: Vec<Abbreviation>,
}

impl<'i> Block<'i> {
    #[inline]
    pub fn new(header: Header, info: &'i BlockInfo) -> Self {
        Self { header, shared: info.of(header.id), own: Vec::new() }
    }

    /// Reads the next entry, taking in any abbreviations before it.
    #[inline(always)]
    pub fn next<'a>(&mut self, cursor: &mut Cursor<'a>, record: &mut Record<'a>) -> Result<Entry> {
        loop {
            if cursor.position() >= self.header.end {
                return malformed("a block's length is not that of its contents");
            }
            match cursor.fixed(self.header.id_width) {
                PLAIN_RECORD => {
                    return with_bit_instructions(
                        #[inline(always)]
                        |instructions| record.read_plain::<true>(cursor, instructions),
                    )
                    .map(Entry::Record);
                }
                END_BLOCK => return self.header.leave(cursor).map(|()| Entry::End),
                ENTER_BLOCK => return Header::read(cursor).map(Entry::Block),
                DEFINE_ABBREVIATION => self.own.push(Abbreviation::read(cursor)?),
                id => {
                    let index = (id - FIRST_ABBREVIATION) as usize;
                    let own = || self.own.get(index - self.shared.len());
                    let Some(abbreviation) = self.shared.get(index).or_else(own) else {
                        return malformed("a record uses an abbreviation that is not defined");
                    };
                    return record.read_abbreviated(cursor, abbreviation).map(Entry::Record);
                }
            }
        }
    }

    /// Reads the next record and gives its code, or `None` at the block's end. Inner blocks are skipped.
    #[inline(always)]
    pub fn next_record<'a>(&mut self, cursor: &mut Cursor<'a>, record: &mut Record<'a>) -> Result<Option<u32>> {
        loop {
            match self.next(cursor, record)? {
                Entry::End => return Ok(None),
                Entry::Block(inner) => cursor.seek(inner.end),
                Entry::Record(code) => return Ok(Some(code)),
            }
        }
    }
}
