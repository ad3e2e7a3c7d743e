//! Where output goes, and the buffer in front of it.

use std::io::{self, Write};

/// A file takes writes fastest when each covers whole blocks of this size.
const BLOCK: usize = 64 << 10;

/// What an object is written to.
pub trait Destination: Write {
    /// Says, before the first write, how many bytes will come.
    fn expect(&mut self, size: u64);
}

impl Destination for Vec<u8> {
    fn expect(&mut self, size: u64) {
        self.reserve_exact(size as usize);
    }
}

/// Unlike a `BufWriter`, it passes on only whole blocks until it is flushed.
pub(crate) struct BlockWriter<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
}

impl<'a> BlockWriter<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, buffer: Vec::with_capacity(BLOCK) }
    }

    #[cold]
    fn overflow(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (head, rest) = bytes.split_at(bytes.len().min(BLOCK - self.buffer.len()));
        let (blocks, tail) = rest.split_at(rest.len() / BLOCK * BLOCK);
        self.buffer.extend_from_slice(head);
        self.out.write_all(&self.buffer)?;
        self.out.write_all(blocks)?;
        self.buffer.clear();
        self.buffer.extend_from_slice(tail);
        Ok(())
    }
}

impl Write for BlockWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.buffer.len() + bytes.len() >= BLOCK {
            return self.overflow(bytes);
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_any_size_arrive_in_order() {
        let sizes = [0, 1, BLOCK - 1, BLOCK, 5, 3 * BLOCK + 7, 0, BLOCK - 13, 2];
        let pieces: Vec<Vec<u8>> = sizes.iter().map(|&size| (0..size).map(|at| (at % 251) as u8).collect()).collect();
        let mut written = Vec::new();
        let mut writer = BlockWriter::new(&mut written);
        pieces.iter().for_each(|piece| writer.write_all(piece).unwrap());
        writer.flush().unwrap();
        assert!(written == pieces.concat());
    }
}
