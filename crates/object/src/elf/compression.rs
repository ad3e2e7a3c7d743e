//! Compressed debug sections (`SHF_COMPRESSED`). Relocations and symbols still count in the bytes as they were.

use std::io::{self, Write};

use object::{LittleEndian as LE, U32, U64, bytes_of, elf};

use crate::Compression;
use crate::image::{Image, SectionFlags, SectionName};

impl Compression {
    fn elf_number(self) -> u32 {
        match self {
            Self::Zlib => elf::ELFCOMPRESS_ZLIB,
            Self::Zstd => elf::ELFCOMPRESS_ZSTD,
        }
    }

    fn append(self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Zlib => {
                let mut encoder = flate2::write::ZlibEncoder::new(out, flate2::Compression::default());
                encoder.write_all(bytes)?;
                encoder.try_finish()
            }
            Self::Zstd => {
                ruzstd::encoding::compress(bytes, out, ruzstd::encoding::CompressionLevel::Fastest);
                Ok(())
            }
        }
    }
}

/// Compresses each debug section that gets smaller by it.
pub(super) fn compress_debug_sections(image: &mut Image, compression: Compression) -> io::Result<()> {
    for section in image.sections.values_mut() {
        let is_debug_info = matches!(&section.name, SectionName::Plain(name) if name.starts_with(b".debug_"));
        if !is_debug_info || section.spec.has(SectionFlags::ALLOC | SectionFlags::COMPRESSED) {
            continue;
        }
        section.gather_strings();
        let header = elf::CompressionHeader64 {
            ch_type: U32::new(LE, compression.elf_number()),
            ch_reserved: U32::new(LE, 0),
            ch_size: U64::new(LE, section.size()),
            ch_addralign: U64::new(LE, 1 << section.align_log2),
        };
        let mut compressed = bytes_of(&header).to_vec();
        compression.append(&section.bytes, &mut compressed)?;
        if compressed.len() < section.bytes.len() {
            section.bytes = compressed;
            section.spec.flags |= SectionFlags::COMPRESSED;
            section.align_log2 = 3;
        }
    }
    Ok(())
}
