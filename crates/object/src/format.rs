//! Where the object formats part: each one's conventions, and its writer.

use std::borrow::Cow;
use std::io;

use limpid_ir::Module;
use limpid_platform::{Arch, ObjectFormat};

use crate::image::{Image, SectionSpec};
use crate::{Destination, RelocKind, elf};

/// What a piece of the program needs of its section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SectionKind {
    Text,
    ReadOnly,
    /// Read-only once the loader has filled in addresses.
    ReadOnlyWithRel,
    Data,
    Bss,
    ThreadData,
    ThreadBss,
    ExceptionTable,
}

impl SectionKind {
    pub const COUNT: usize = Self::ExceptionTable as usize + 1;
}

/// Constants of which a linker keeps one copy.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mergeable {
    CString { char_size: u32, align: u64 },
    Constant { size: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Structor {
    Constructor,
    Destructor,
}

/// The sections that a format's linkers and loaders expect. The names and flags are those that `llc` chooses.
pub(crate) trait ObjectFileInfo {
    fn standard_section(&self, kind: SectionKind) -> (&'static str, SectionSpec);

    /// The same for a global that [is large](crate::is_large).
    fn large_section(&self, kind: SectionKind) -> (&'static str, SectionSpec);

    fn mergeable_section(&self, contents: Mergeable) -> (Cow<'static, [u8]>, SectionSpec);

    /// `None` is the priority that runs last.
    fn structor_section(&self, structor: Structor, priority: Option<u64>) -> (String, SectionSpec);

    /// Where DWARF's call frame information goes.
    fn frame_section(&self, arch: Arch) -> (&'static str, SectionSpec);

    /// The type and flags that a section has by its name alone.
    fn implied_by_name(&self, name: &[u8]) -> Option<SectionSpec>;

    fn has_relocation(&self, arch: Arch, kind: RelocKind) -> bool;

    /// Adds what tells the linker and the loader about the whole object.
    fn add_notes(&self, image: &mut Image, module: &Module, has_executable_stack: bool);
}

/// Of debug sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Zlib,
    Zstd,
}

impl Image<'_> {
    pub(crate) fn file_info(&self) -> &'static dyn ObjectFileInfo {
        match self.platform.object_format {
            ObjectFormat::Elf => &elf::ElfFileInfo,
        }
    }

    /// Afterwards the image is good for nothing else.
    pub fn write_object(&mut self, compression: Option<Compression>, out: &mut dyn Destination) -> io::Result<()> {
        match self.platform.object_format {
            ObjectFormat::Elf => elf::write(self, compression, out),
        }
    }
}
