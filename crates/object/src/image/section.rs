//! One section's attributes and contents.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{GroupId, RelocKind, Relocation, SymbolId};

#[derive(Clone, Debug)]
pub enum SectionName<'m> {
    Plain(Cow<'m, [u8]>),
    /// `.text` and `f` make `.text.f`. The string table then holds the symbol's name only once.
    PerSymbol(&'static str, SymbolId),
}

/// What a section holds, where that matters to a linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionType {
    /// Code or data.
    Bytes,
    /// Zeros that take no room in the file.
    ZeroFill,
    Note,
    /// Pointers to the functions that run at the start, at the exit, and before all others.
    InitArray,
    FiniArray,
    PreinitArray,
    Unwind,
    LinkerOptions,
    /// Libraries to add to the link: `#pragma comment(lib, …)`.
    DependentLibraries,
    /// One that assembly gave by a number, which is passed on to the object.
    Other(u32),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct SectionFlags: u16 {
        const WRITE = 1 << 0;
        /// It is loaded with the program.
        const ALLOC = 1 << 1;
        const EXECUTE = 1 << 2;
        /// The linker keeps one copy of equal entries.
        const MERGE = 1 << 3;
        /// Its entries are strings that end in a zero.
        const STRINGS = 1 << 4;
        /// Each thread has a copy.
        const THREAD_LOCAL = 1 << 5;
        /// It is ordered by another section. Where [`SectionSpec::linked_to`] names none, that one was deleted.
        const LINK_ORDER = 1 << 6;
        const COMPRESSED = 1 << 7;
        /// The linker keeps it even if nothing refers to it.
        const RETAIN = 1 << 8;
        /// It goes after all others, where a 32-bit displacement need not reach.
        const LARGE = 1 << 9;
        /// The linker leaves it out of the program.
        const EXCLUDE = 1 << 10;
    }
}

/// What, besides its name, tells a section from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionSpec {
    pub ty: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u32,
    pub group: Option<GroupId>,
    /// The section stays only as long as this symbol's does.
    pub linked_to: Option<SymbolId>,
}

impl SectionSpec {
    pub const READ_ONLY: Self = Self::with_flags(SectionFlags::ALLOC);
    pub const TEXT: Self = Self::READ_ONLY.plus(SectionFlags::EXECUTE);
    pub const DATA: Self = Self::READ_ONLY.plus(SectionFlags::WRITE);
    pub const ZERO_FILL: Self = Self { ty: SectionType::ZeroFill, ..Self::DATA };
    /// Not loaded with the program, like debug info.
    pub const UNLOADED: Self = Self::with_flags(SectionFlags::empty());
    /// Not loaded, and holding C strings that the linker may merge.
    pub const UNLOADED_STRINGS: Self =
        Self { entry_size: 1, ..Self::with_flags(SectionFlags::MERGE.union(SectionFlags::STRINGS)) };

    pub const fn with_flags(flags: SectionFlags) -> Self {
        Self { ty: SectionType::Bytes, flags, entry_size: 0, group: None, linked_to: None }
    }

    pub const fn plus(self, flags: SectionFlags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// Whether it has any of `flags`.
    pub const fn has(self, flags: SectionFlags) -> bool {
        self.flags.intersects(flags)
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
        let offset = self.size;
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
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
    /// Empty in a zero-fill section.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// C strings that follow `bytes`, without their zeros. They are many, and are not copied until they are written.
    strings: Vec<&'m [u8]>,
    /// The size of those strings, or of a zero-fill section.
    tail: u64,
}

impl<'m> Section<'m> {
    pub(super) fn new(name: SectionName<'m>, spec: SectionSpec) -> Self {
        Self { name, spec, align_log2: 0, bytes: Vec::new(), relocations: Vec::new(), strings: Vec::new(), tail: 0 }
    }

    pub fn is_zero_fill(&self) -> bool {
        self.spec.ty == SectionType::ZeroFill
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
        if self.is_zero_fill() {
            self.tail = size;
        } else {
            self.bytes.resize(size as usize, fill);
        }
    }

    /// Nothing may follow them.
    pub(crate) fn end_with(&mut self, strings: CStrings<'m>) {
        self.strings = strings.texts;
        self.tail = strings.size;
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
    pub fn append_field(&mut self, size: usize, kind: RelocKind, symbol: SymbolId, addend: i64) {
        self.relocations.push(Relocation { offset: self.size(), kind, symbol, addend });
        self.bytes.resize(self.bytes.len() + size, 0);
    }
}
