//! ELF: its numbers, its usual sections, and the writer and reader of relocatable little-endian ELF64 files.
//!
//! Everything is numbered and measured first, so the file streams out in one pass. What is public here is for the
//! assembler, which must read ELF's spellings.

mod attributes;
mod compression;
mod file_info;
mod notes;
mod read;
mod relocations;
mod sections;
mod strings;
mod symbols;

use std::io::{self, Write};

use limpid_platform::Arch;
use object::{I64, LittleEndian as LE, U16, U32, U64, bytes_of, elf};

pub(crate) use attributes::section_type;
pub use attributes::{SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES, section_type_numbered};
pub(crate) use file_info::ElfFileInfo;
pub use read::read;
pub(crate) use relocations::relocation_name;
pub use relocations::relocation_named;

use crate::destination::{BlockWriter, Destination};
use crate::image::{Definition, Image, Section, SectionFlags, SymbolType};
use crate::{Compression, RelocKind};
use sections::{Body, Header, Sections};

pub(crate) fn write(image: &mut Image, compression: Option<Compression>, out: &mut dyn Destination) -> io::Result<()> {
    apply_local_relocations(image);
    if let Some(compression) = compression {
        compression::compress_debug_sections(image, compression)?;
    }
    let sections = Sections::new(image);
    let end = sections.each(|_, _, _| Ok(()))?;
    let headers_offset = end.next_multiple_of(8);
    out.expect(headers_offset + u64::from(sections.count()) * size_of::<Header>() as u64);
    let mut out = BlockWriter::new(out);
    out.write_all(bytes_of(&file_header(image, &sections, headers_offset)))?;
    sections.each(|_, padding, body| {
        if padding != 0 {
            out.write_all(&[0; 8][..padding])?;
        }
        write_body(image, &sections, body, &mut out)
    })?;
    out.write_all(&[0; 8][..(headers_offset - end) as usize])?;
    out.write_all(bytes_of(&null_header(&sections)))?;
    sections.each(|header, _, _| out.write_all(bytes_of(header)))?;
    out.flush()
}

fn write_body(image: &Image, sections: &Sections, body: Body, out: &mut impl Write) -> io::Result<()> {
    match body {
        Body::Bytes(bytes) => out.write_all(bytes),
        Body::Contents(section) => section.write(out),
        Body::Strings => sections.strings.write(out),
        Body::Relocations(section) => section.relocations.iter().try_for_each(|relocation| {
            let (symbol, addend) = sections.symbols.target(image, relocation);
            let ty = relocations::relocation_type(image.platform.arch, relocation.kind);
            let ty = ty.expect("a target makes only the relocations that it has");
            out.write_all(bytes_of(&elf::Rela64 {
                r_offset: U64::new(LE, relocation.offset),
                r_info: U64::new(LE, u64::from(symbol) << 32 | u64::from(ty)),
                r_addend: I64::new(LE, addend),
            }))
        }),
    }
}

/// Fills in the x86 distances that cannot change, as an assembler does. Calls to static functions are most of them.
fn apply_local_relocations(image: &mut Image) {
    if image.platform.arch != Arch::X86_64 {
        return;
    }
    for (id, Section { bytes, relocations, .. }) in &mut image.sections {
        relocations.retain(|relocation| {
            let symbol = &image.symbols[relocation.symbol];
            if matches!(relocation.kind, RelocKind::PcRel32 | RelocKind::PltPcRel32)
                && let Definition::At(section, offset) = symbol.definition
                && section == id
                && symbol.is_local()
                && symbol.ty != SymbolType::IFunc
                && let Ok(distance) =
                    i32::try_from((offset.wrapping_sub(relocation.offset) as i64).wrapping_add(relocation.addend))
                && let Some(field) = bytes.get_mut(relocation.offset as usize..relocation.offset as usize + 4)
            {
                field.copy_from_slice(&distance.to_le_bytes());
                return false;
            }
            true
        });
    }
}

/// A section's number or the count of sections, if the file header can hold it.
fn short(number: u32) -> Option<u16> {
    u16::try_from(number).ok().filter(|&number| number < elf::SHN_LORESERVE)
}

/// It holds the numbers that are too large for the file header.
fn null_header(sections: &Sections) -> Header {
    let long = |number| short(number).map_or(number, |_| 0);
    let word = U32::new(LE, 0);
    let long_word = U64::new(LE, 0);
    Header {
        sh_name: word,
        sh_type: word,
        sh_flags: long_word,
        sh_addr: long_word,
        sh_offset: long_word,
        sh_size: U64::new(LE, long(sections.count()).into()),
        sh_link: U32::new(LE, long(sections.strings_index)),
        sh_info: word,
        sh_addralign: long_word,
        sh_entsize: long_word,
    }
}

fn file_header(image: &Image, sections: &Sections, headers_offset: u64) -> elf::FileHeader64<LE> {
    let retains = |section: &Section| section.spec.has(SectionFlags::RETAIN);
    let uses_gnu_extension = sections.symbols.uses_gnu_extension || image.sections.values().any(retains);
    let machine = match image.platform.arch {
        Arch::X86_64 => elf::EM_X86_64,
        Arch::AArch64 => elf::EM_AARCH64,
    };
    elf::FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: attributes::os_abi(image.platform.os, uses_gnu_extension),
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, elf::ET_REL),
        e_machine: U16::new(LE, machine),
        e_version: U32::new(LE, elf::EV_CURRENT.into()),
        e_entry: U64::new(LE, 0),
        e_phoff: U64::new(LE, 0),
        e_shoff: U64::new(LE, headers_offset),
        e_flags: U32::new(LE, 0),
        e_ehsize: U16::new(LE, size_of::<elf::FileHeader64<LE>>() as u16),
        e_phentsize: U16::new(LE, 0),
        e_phnum: U16::new(LE, 0),
        e_shentsize: U16::new(LE, size_of::<Header>() as u16),
        e_shnum: U16::new(LE, short(sections.count()).unwrap_or(0)),
        e_shstrndx: U16::new(LE, short(sections.strings_index).unwrap_or(elf::SHN_XINDEX)),
    }
}
