//! ELF's number for each attribute of a section or symbol, and how `.section` spells those of sections.

use limpid_platform::Os;
use object::elf;

use crate::image::{Binding, SectionFlags, SectionType, SymbolType, Visibility};

// The `object` crate lacks these.
const SHT_LLVM_LINKER_OPTIONS: u32 = 0x6fff_4c01;
const SHF_X86_64_LARGE: u32 = 0x1000_0000;
const SHF_SUNW_NODISCARD: u32 = 0x10_0000;

/// The types that have a name after `@`.
pub const SECTION_TYPE_NAMES: [(SectionType, &str); 9] = [
    (SectionType::Bytes, "progbits"),
    (SectionType::ZeroFill, "nobits"),
    (SectionType::Note, "note"),
    (SectionType::InitArray, "init_array"),
    (SectionType::FiniArray, "fini_array"),
    (SectionType::PreinitArray, "preinit_array"),
    (SectionType::Unwind, "unwind"),
    (SectionType::LinkerOptions, "llvm_linker_options"),
    (SectionType::DependentLibraries, "llvm_dependent_libraries"),
];

pub const SECTION_FLAG_LETTERS: [(SectionFlags, u8); 10] = [
    (SectionFlags::ALLOC, b'a'),
    (SectionFlags::EXCLUDE, b'e'),
    (SectionFlags::WRITE, b'w'),
    (SectionFlags::EXECUTE, b'x'),
    (SectionFlags::MERGE, b'M'),
    (SectionFlags::STRINGS, b'S'),
    (SectionFlags::THREAD_LOCAL, b'T'),
    (SectionFlags::RETAIN, b'R'),
    (SectionFlags::LARGE, b'l'),
    (SectionFlags::LINK_ORDER, b'o'),
];

/// The type that assembly means by a number after `@`.
pub fn section_type_numbered(number: u32) -> SectionType {
    let mut named = SECTION_TYPE_NAMES.into_iter().map(|row| row.0);
    named.find(|&ty| section_type(ty) == number).unwrap_or(SectionType::Other(number))
}

#[inline]
pub(crate) fn section_type(ty: SectionType) -> u32 {
    match ty {
        SectionType::Bytes => elf::SHT_PROGBITS,
        SectionType::ZeroFill => elf::SHT_NOBITS,
        SectionType::Note => elf::SHT_NOTE,
        SectionType::InitArray => elf::SHT_INIT_ARRAY,
        SectionType::FiniArray => elf::SHT_FINI_ARRAY,
        SectionType::PreinitArray => elf::SHT_PREINIT_ARRAY,
        SectionType::Unwind => elf::SHT_X86_64_UNWIND,
        SectionType::LinkerOptions => SHT_LLVM_LINKER_OPTIONS,
        SectionType::DependentLibraries => elf::SHT_LLVM_DEPENDENT_LIBRARIES,
        SectionType::Other(number) => number,
    }
}

#[inline]
pub(super) fn section_flags(flags: SectionFlags, os: Os) -> u32 {
    let bit = |flag, bit| if flags.contains(flag) { bit } else { 0 };
    bit(SectionFlags::WRITE, elf::SHF_WRITE)
        | bit(SectionFlags::ALLOC, elf::SHF_ALLOC)
        | bit(SectionFlags::EXECUTE, elf::SHF_EXECINSTR)
        | bit(SectionFlags::MERGE, elf::SHF_MERGE)
        | bit(SectionFlags::STRINGS, elf::SHF_STRINGS)
        | bit(SectionFlags::LINK_ORDER, elf::SHF_LINK_ORDER)
        | bit(SectionFlags::THREAD_LOCAL, elf::SHF_TLS)
        | bit(SectionFlags::COMPRESSED, elf::SHF_COMPRESSED)
        | bit(SectionFlags::RETAIN, if os == Os::Solaris { SHF_SUNW_NODISCARD } else { elf::SHF_GNU_RETAIN })
        | bit(SectionFlags::LARGE, SHF_X86_64_LARGE)
        | bit(SectionFlags::EXCLUDE, elf::SHF_EXCLUDE)
}

/// A symbol's `st_info`.
#[inline]
pub(super) fn symbol_info(binding: Binding, ty: SymbolType) -> u8 {
    let binding = match binding {
        Binding::Temporary | Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
        Binding::Unique => elf::STB_GNU_UNIQUE,
    };
    let ty = match ty {
        SymbolType::Unknown => elf::STT_NOTYPE,
        SymbolType::Object => elf::STT_OBJECT,
        SymbolType::Function => elf::STT_FUNC,
        SymbolType::IFunc => elf::STT_GNU_IFUNC,
        SymbolType::ThreadLocal => elf::STT_TLS,
    };
    binding << 4 | ty
}

#[inline]
pub(super) fn visibility(visibility: Visibility) -> u8 {
    match visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Internal => elf::STV_INTERNAL,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    }
}

pub(super) fn os_abi(os: Os, uses_gnu_extension: bool) -> u8 {
    match os {
        Os::FreeBsd => elf::ELFOSABI_FREEBSD,
        Os::Hermit => elf::ELFOSABI_STANDALONE,
        Os::OpenBsd => elf::ELFOSABI_OPENBSD,
        Os::Solaris => elf::ELFOSABI_SOLARIS,
        _ if uses_gnu_extension => elf::ELFOSABI_GNU,
        _ => elf::ELFOSABI_NONE,
    }
}
