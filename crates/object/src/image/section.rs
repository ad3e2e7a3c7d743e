//! One section's attributes and contents.

use std::borrow::Cow;
use std::io::{self, Write};

use object::elf;

use super::{GroupId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: SymbolId,
    pub addend: i64,
}

#[derive(Clone, Debug)]
pub enum SectionName<'m> {
    Plain(Cow<'m, [u8]>),
    /// `.text` and `f` make `.text.f`. The string table then holds the symbol's name only once.
    PerSymbol(&'static str, SymbolId),
}

/// What, besides its name, tells a section from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionSpec {
    /// `SHT_*`.
    pub kind: u32,
    /// `SHF_*`, apart from those that `group` and `linked_to` imply. `SHF_LINK_ORDER` here links it to no section.
    pub flags: u32,
    pub entry_size: u32,
    pub group: Option<GroupId>,
    /// The section stays only as long as this symbol's does.
    pub linked_to: Option<SymbolId>,
}

impl SectionSpec {
    pub const TEXT: Self = Self::with_flags(elf::SHF_ALLOC | elf::SHF_EXECINSTR);
    pub const READ_ONLY: Self = Self::with_flags(elf::SHF_ALLOC);
    pub const DATA: Self = Self::with_flags(elf::SHF_ALLOC | elf::SHF_WRITE);
    pub const ZEROS: Self = Self { kind: elf::SHT_NOBITS, ..Self::DATA };
    /// Not loaded with the program, like debug info.
    pub const UNLOADED: Self = Self::with_flags(0);
    /// Not loaded, and holding C strings that the linker may merge.
    pub const UNLOADED_STRINGS: Self = Self { entry_size: 1, ..Self::with_flags(elf::SHF_MERGE | elf::SHF_STRINGS) };

    pub const fn with_flags(flags: u32) -> Self {
        Self { kind: elf::SHT_PROGBITS, flags, entry_size: 0, group: None, linked_to: None }
    }

    pub const fn plus(self, flags: u32) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub const fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}

/// Strings for the end of a section.
#[derive(Default, Hash)]
pub(crate) struct CStrings<'m> {
    texts: Vec<&'m [u8]>,
    size: u64,
}

impl<'m> CStrings<'m> {
    /// Appends `text` up to any zero in it, and a zero, and returns its offset.
    pub fn push(&mut self, text: &'m [u8]) -> u64 {
        let (offset, text) = (self.size, &text[..memchr::memchr(0, text).unwrap_or(text.len())]);
        self.texts.push(text);
        self.size += text.len() as u64 + 1;
        offset
    }
}

#[derive(Debug)]
pub struct Section<'m> {
    pub name: SectionName<'m>,
    pub spec: SectionSpec,
    pub align_log2: u8,
    /// Empty in a section of type `SHT_NOBITS`.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// C strings that follow `bytes`, without their zeros. They are many, and are not copied until they are written.
    strings: Vec<&'m [u8]>,
    /// The size of those strings, or of a section of type `SHT_NOBITS`.
    tail: u64,
}

impl<'m> Section<'m> {
    pub(super) fn new(name: SectionName<'m>, spec: SectionSpec) -> Self {
        Self { name, spec, align_log2: 0, bytes: Vec::new(), relocations: Vec::new(), strings: Vec::new(), tail: 0 }
    }

    pub fn holds_only_zeros(&self) -> bool {
        self.spec.kind == elf::SHT_NOBITS
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.tail
    }

    /// Pads with `fill` up to an alignment, and returns the new size.
    pub fn align(&mut self, align_log2: u8, fill: u8) -> u64 {
        self.align_log2 = self.align_log2.max(align_log2);
        let size = self.size().next_multiple_of(1 << align_log2);
        self.grow_to(size, fill);
        size
    }

    pub fn grow_to(&mut self, size: u64, fill: u8) {
        if self.holds_only_zeros() {
            self.tail = size;
        } else {
            self.bytes.resize(size as usize, fill);
        }
    }

    /// Nothing may follow them.
    pub(crate) fn end_with(&mut self, strings: CStrings<'m>) {
        (self.strings, self.tail) = (strings.texts, strings.size);
    }

    /// Makes the strings at its end a part of `bytes`.
    pub(crate) fn gather_strings(&mut self) {
        for text in std::mem::take(&mut self.strings) {
            self.bytes.extend(text.iter().chain(&[0]));
            self.tail = 0;
        }
    }

    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.bytes)?;
        self.strings.iter().try_for_each(|text| out.write_all(text).and_then(|()| out.write_all(&[0])))
    }

    /// Appends `size` zeros under a relocation.
    pub fn append_field(&mut self, size: usize, kind: u32, symbol: SymbolId, addend: i64) {
        self.relocations.push(Relocation { offset: self.size(), kind, symbol, addend });
        self.bytes.resize(self.bytes.len() + size, 0);
    }
}
