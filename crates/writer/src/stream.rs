//! The container: nested blocks of records.
//!
//! A record takes the first abbreviation of its block that it fits, or none. So no caller chooses one, and none can be
//! too narrow for its operands.

use limpid_reader::format::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION, PLAIN_RECORD, Scalar, Tail, block_id,
    encoding, small_code,
};

const NOT_CHAR6: u8 = u8::MAX;

static CHAR6_CODES: [u8; 256] = {
    let mut codes = [NOT_CHAR6; 256];
    let mut code = 0;
    while code < CHAR6.len() {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

#[derive(Default)]
pub struct Bits {
    bytes: Vec<u8>,
    /// The bits that do not yet make a word of 64.
    pending: u64,
    used: u32,
}

impl Bits {
    /// `width` is below 64, and `value` fits it.
    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.used;
        self.used += width;
        if self.used >= 64 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes());
            self.used -= 64;
            self.pending = value >> (width - self.used);
        }
    }

    #[inline(always)]
    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar, value: u64) {
        match scalar {
            Scalar::Literal(_) => {}
            Scalar::Fixed(width) => self.fixed(value, width.into()),
            Scalar::Vbr(width) => self.vbr(value, width.into()),
            Scalar::Char6 => self.fixed(CHAR6_CODES[value as usize].into(), 6),
        }
    }

    /// Pads to a multiple of 32 bits, and leaves nothing pending.
    fn align(&mut self) {
        let length = self.used.div_ceil(32) as usize * 4;
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..length]);
        self.pending = 0;
        self.used = 0;
    }

    /// Appends bytes, with padding to a multiple of 32 bits on both sides.
    pub fn aligned_bytes(&mut self, bytes: &[u8]) {
        self.align();
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Starts entries that will be [appended](Block::append) to a block of this format. They get no end.
    pub fn resume<'b>(&'b mut self, format: &'b BlockFormat) -> Block<'b> {
        Block { start: 0, bits: self, format }
    }

    /// Starts a block inside one whose abbreviation ids have `outer_width` bits.
    pub fn enter<'b>(&'b mut self, outer_width: u32, format: &'b BlockFormat) -> Block<'b> {
        self.fixed(ENTER_BLOCK, outer_width);
        self.vbr(format.id.into(), 8);
        self.vbr(format.id_width.into(), 4);
        self.aligned_bytes(&[0; 4]);
        let mut block = Block { start: self.bytes.len(), bits: self, format };
        if !format.is_shared {
            block.define(&format.abbreviations);
        }
        block
    }
}

pub struct Abbreviation {
    code: u32,
    scalars: Box<[Scalar]>,
    tail: Tail,
}

#[inline(always)]
fn holds(scalar: Scalar, value: u64) -> bool {
    match scalar {
        Scalar::Literal(literal) => value == literal,
        Scalar::Fixed(width) => value >> width == 0,
        Scalar::Vbr(_) => true,
        Scalar::Char6 => CHAR6_CODES.get(value as usize).is_some_and(|&code| code != NOT_CHAR6),
    }
}

impl Abbreviation {
    pub fn new(code: u32, scalars: &[Scalar], tail: Tail) -> Self {
        Abbreviation { code, scalars: scalars.into(), tail }
    }

    #[inline(always)]
    fn fits(&self, count: usize, mut operands: impl Iterator<Item = u64>) -> bool {
        let is_long_enough = match self.tail {
            Tail::None => count == self.scalars.len(),
            Tail::Array(_) => count >= self.scalars.len(),
            Tail::Blob => false,
        };
        is_long_enough
            && self.scalars.iter().zip(&mut operands).all(|(&scalar, value)| holds(scalar, value))
            && match self.tail {
                Tail::Array(Scalar::Vbr(_)) | Tail::None | Tail::Blob => true,
                Tail::Array(element) => operands.all(|value| holds(element, value)),
            }
    }
}

/// A kind of block, with its abbreviations.
pub struct BlockFormat {
    id: u32,
    id_width: u32,
    /// Sorted by code, and then as they were given.
    abbreviations: Vec<Abbreviation>,
    /// By code, and one more: the index of its first abbreviation.
    starts: Vec<u8>,
    /// Whether the abbreviations are defined once, by [`Block::share`], rather than in each block.
    is_shared: bool,
}

impl BlockFormat {
    pub fn new(id: u32, mut abbreviations: Vec<Abbreviation>) -> Self {
        abbreviations.sort_by_key(|abbreviation| abbreviation.code);
        let codes = 0..=abbreviations.last().map_or(0, |last| last.code + 1);
        let starts = codes.map(|code| abbreviations.partition_point(|each| each.code < code) as u8).collect();
        let id_width = (FIRST_ABBREVIATION + abbreviations.len() as u64 - 1).ilog2() + 1;
        BlockFormat { id, id_width, abbreviations, starts, is_shared: false }
    }

    pub fn plain(id: u32) -> Self {
        Self::new(id, Vec::new())
    }

    pub fn shared(id: u32, abbreviations: Vec<Abbreviation>) -> Self {
        BlockFormat { is_shared: true, ..Self::new(id, abbreviations) }
    }

    #[inline(always)]
    fn candidates(&self, code: u32) -> std::ops::Range<usize> {
        match self.starts.get(code as usize..code as usize + 2) {
            Some(&[start, end]) => start.into()..end.into(),
            _ => 0..0,
        }
    }
}

/// A block being written. It is not whole until [`Block::end`].
#[must_use]
pub struct Block<'b> {
    bits: &'b mut Bits,
    format: &'b BlockFormat,
    /// The offset of its first entry, just after its length.
    start: usize,
}

impl Block<'_> {
    pub fn enter<'i>(&'i mut self, format: &'i BlockFormat) -> Block<'i> {
        self.bits.enter(self.format.id_width, format)
    }

    pub fn end(self) {
        self.bits.fixed(END_BLOCK, self.format.id_width);
        self.bits.align();
        let words = ((self.bits.bytes.len() - self.start) / 4) as u32;
        self.bits.bytes[self.start - 4..self.start].copy_from_slice(&words.to_le_bytes());
    }

    /// Appends entries that were written apart. They must follow an inner block and end with one, as only those end on
    /// a word.
    pub fn append(&mut self, entries: Bits) {
        assert!(self.bits.used == 0 && entries.used == 0);
        self.bits.aligned_bytes(&entries.bytes);
    }

    /// Writes the block that defines the abbreviations of shared formats.
    pub fn share(&mut self, formats: &[&BlockFormat]) {
        let info = BlockFormat::plain(block_id::INFO);
        let mut block = self.enter(&info);
        for format in formats {
            block.record(small_code::SET_BLOCK, &[format.id.into()]);
            block.define(&format.abbreviations);
        }
        block.end();
    }

    fn define(&mut self, abbreviations: &[Abbreviation]) {
        let kind = |bits: &mut Bits, encoding: u64| bits.fixed(encoding << 1, 4);
        let operand = |bits: &mut Bits, scalar| match scalar {
            Scalar::Literal(value) => {
                bits.fixed(1, 1);
                bits.vbr(value, 8);
            }
            Scalar::Fixed(width) | Scalar::Vbr(width) => {
                kind(bits, if scalar == Scalar::Fixed(width) { encoding::FIXED } else { encoding::VBR });
                bits.vbr(width.into(), 5);
            }
            Scalar::Char6 => kind(bits, encoding::CHAR6),
        };
        for Abbreviation { code, scalars, tail } in abbreviations {
            let in_tail = match tail {
                Tail::None => 0,
                Tail::Blob => 1,
                Tail::Array(_) => 2,
            };
            self.bits.fixed(DEFINE_ABBREVIATION, self.format.id_width);
            self.bits.vbr(1 + scalars.len() as u64 + in_tail, 5);
            operand(self.bits, Scalar::Literal((*code).into()));
            scalars.iter().for_each(|&scalar| operand(self.bits, scalar));
            match *tail {
                Tail::None => {}
                Tail::Blob => kind(self.bits, encoding::BLOB),
                Tail::Array(element) => {
                    kind(self.bits, encoding::ARRAY);
                    operand(self.bits, element);
                }
            }
        }
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.any_record(code, operands.len(), operands.iter().copied());
    }

    /// A record that has an operand for each byte of `text`, after those of `head`.
    pub fn text(&mut self, code: u32, head: &[u64], text: &[u8]) {
        let operands = head.iter().copied().chain(text.iter().map(|&byte| byte.into()));
        self.any_record(code, head.len() + text.len(), operands);
    }

    /// A record that ends in a blob. The format has one abbreviation for its code.
    pub fn blob(&mut self, code: u32, head: &[u64], blob: &[u8]) {
        self.abbreviated_head(self.format.candidates(code).start, &mut head.iter().copied());
        self.bits.vbr(blob.len() as u64, 6);
        self.bits.aligned_bytes(blob);
    }

    #[inline(always)]
    fn abbreviated_head(&mut self, index: usize, operands: &mut impl Iterator<Item = u64>) {
        self.bits.fixed(FIRST_ABBREVIATION + index as u64, self.format.id_width);
        for (&scalar, value) in self.format.abbreviations[index].scalars.iter().zip(operands) {
            self.bits.scalar(scalar, value);
        }
    }

    #[inline(always)]
    fn any_record(&mut self, code: u32, count: usize, mut operands: impl Iterator<Item = u64> + Clone) {
        let abbreviations = &self.format.abbreviations;
        match self.format.candidates(code).find(|&index| abbreviations[index].fits(count, operands.clone())) {
            Some(index) => {
                self.abbreviated_head(index, &mut operands);
                if let Tail::Array(element) = abbreviations[index].tail {
                    self.bits.vbr((count - abbreviations[index].scalars.len()) as u64, 6);
                    operands.for_each(|value| self.bits.scalar(element, value));
                }
            }
            None => {
                self.bits.fixed(PLAIN_RECORD, self.format.id_width);
                self.bits.vbr(code.into(), 6);
                self.bits.vbr(count as u64, 6);
                operands.for_each(|value| self.bits.vbr(value, 6));
            }
        }
    }
}
