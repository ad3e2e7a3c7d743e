//! The bitcode reader.
//!
//! [`read`] decodes the module's tables and all of its metadata, and only notes where each body starts; `body` decodes
//! one on demand. Every index is checked against its table and every operand against the type that its user needs, so
//! later stages can index freely. What takes more than one record to see, such as dominance, is left to the verifier.
//!
//! Record layouts are those of LLVM's `LLVMBitCodes.h` and bitcode writer.

mod attributes;
mod bit_instructions;
mod body;
mod constants;
mod cursor;
mod fault;
mod fields;
pub mod format;
mod globals;
mod metadata;
mod module;
mod stream;
mod tables;
mod types;

use crate::{Error, Parsed};
use cursor::Cursor;
use fault::{OrMalformed, Result, ensure};
use format::{ENTER_BLOCK, MAGIC, TOP_ID_WIDTH, block_id, small_code};
use stream::{Block, BlockInfo, Header, Record};

/// The versions of LLVM whose bitcode is read.
pub const OLDEST_LLVM: u32 = 14;
pub const NEWEST_LLVM: u32 = 23;

/// Apple's tools put a header of five words around bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// The module copies no name that lies within `lasting`.
pub fn read<'a>(bytes: &'a [u8], lasting: &'static [u8]) -> Result<Parsed<'a>> {
    let mut file = File { bytes: unwrap(bytes)?, ..File::default() };
    file.scan().and_then(|()| module::read(&file, lasting)).map_err(|error| with_producer(error, &file.producer))
}

fn unwrap(bytes: &[u8]) -> Result<&[u8]> {
    if !bytes.starts_with(WRAPPER_MAGIC) {
        return Ok(bytes);
    }
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?) as usize);
    let inner = || bytes.get(word(2)?..)?.get(..word(3)?).filter(|inner| inner.starts_with(MAGIC));
    inner().or_malformed("its wrapper holds no bitcode")
}

fn with_producer(error: Error, producer: &str) -> Error {
    if producer.is_empty() { error } else { Error::new(format!("{error} (produced by {})", producer.escape_debug())) }
}

/// The outermost blocks.
#[derive(Default)]
struct File<'a> {
    bytes: &'a [u8],
    producer: String,
    module: Option<Header>,
    strings: &'a [u8],
}

impl File<'_> {
    fn scan(&mut self) -> Result<()> {
        let mut cursor = Cursor::new(self.bytes, MAGIC.len() * 8);
        // Archivers and linkers may pad the file.
        while cursor.remaining() >= 64 && cursor.peek() != 0 {
            if cursor.fixed(TOP_ID_WIDTH) != ENTER_BLOCK {
                return fault::malformed("there is something other than a block at the top level");
            }
            let header = Header::read(&mut cursor)?;
            match header.id {
                block_id::MODULE if self.module.is_some() => {
                    return Err(Error::new("the file holds several modules; join them with `llvm-link`"));
                }
                block_id::MODULE => self.module = Some(header),
                block_id::IDENTIFICATION | block_id::STRING_TABLE => self.read_small_block(cursor, header)?,
                _ => {}
            }
            cursor.seek(header.end);
        }
        ensure(self.module.is_some(), "there is no module in the file, which may have been cut short")?;
        let digits = |version: &str| version.split('.').next()?.parse::<u32>().ok();
        match self.producer.strip_prefix("LLVM").and_then(digits) {
            Some(version) if version < OLDEST_LLVM => Err(too_old()),
            _ => Ok(()),
        }
    }

    fn read_small_block(&mut self, start: Cursor, header: Header) -> Result<()> {
        let (info, mut record) = (BlockInfo::default(), Record::default());
        let (mut block, mut cursor) = (Block::new(header, &info), Cursor::new(self.bytes, start.position()));
        while let Some(code) = block.next_record(&mut cursor, &mut record)? {
            match (header.id, code, record.operands()) {
                (block_id::IDENTIFICATION, small_code::PRODUCER, _) => {
                    self.producer = String::from_utf8_lossy(&record.bytes(0)).into()
                }
                (block_id::IDENTIFICATION, small_code::EPOCH, &[epoch @ 1..=u64::MAX]) => {
                    return fault::unknown("epoch", epoch);
                }
                (block_id::STRING_TABLE, small_code::STRING_TABLE, _) => self.strings = record.blob,
                _ => {}
            }
        }
        Ok(())
    }
}

fn too_old() -> Error {
    Error::new(format!(
        "the bitcode is older than LLVM {OLDEST_LLVM}; bring it up to date with a newer `opt FILE -o NEW_FILE`"
    ))
}
