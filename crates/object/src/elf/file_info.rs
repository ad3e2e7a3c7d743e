//! The names, types and flags of ELF's usual sections.

use std::borrow::Cow;

use limpid_ir::Module;
use limpid_platform::Arch;

use super::notes;
use super::relocations::relocation_type;
use crate::RelocKind;
use crate::format::{Mergeable, ObjectFileInfo, SectionKind, Structor};
use crate::image::{Image, SectionFlags, SectionSpec, SectionType};

pub(crate) struct ElfFileInfo;

impl ObjectFileInfo for ElfFileInfo {
    fn standard_section(&self, kind: SectionKind) -> (&'static str, SectionSpec) {
        match kind {
            SectionKind::Text => (".text", SectionSpec::TEXT),
            SectionKind::ReadOnly => (".rodata", SectionSpec::READ_ONLY),
            SectionKind::ReadOnlyWithRel => (".data.rel.ro", SectionSpec::DATA),
            SectionKind::Data => (".data", SectionSpec::DATA),
            SectionKind::Bss => (".bss", SectionSpec::ZERO_FILL),
            SectionKind::ThreadData => (".tdata", SectionSpec::DATA.plus(SectionFlags::THREAD_LOCAL)),
            SectionKind::ThreadBss => (".tbss", SectionSpec::ZERO_FILL.plus(SectionFlags::THREAD_LOCAL)),
            SectionKind::ExceptionTable => (".gcc_except_table", SectionSpec::READ_ONLY),
        }
    }

    fn large_section(&self, kind: SectionKind) -> (&'static str, SectionSpec) {
        let (name, spec) = self.standard_section(kind);
        let name = match kind {
            SectionKind::ReadOnly => ".lrodata",
            SectionKind::ReadOnlyWithRel => ".ldata.rel.ro",
            SectionKind::Data => ".ldata",
            SectionKind::Bss => ".lbss",
            _ => name,
        };
        (name, spec.plus(SectionFlags::LARGE))
    }

    fn mergeable_section(&self, contents: Mergeable) -> (Cow<'static, [u8]>, SectionSpec) {
        let spec = SectionSpec::READ_ONLY.plus(SectionFlags::MERGE);
        match contents {
            Mergeable::CString { char_size, align } => {
                let name = match (char_size, align) {
                    (1, 1) => b".rodata.str1.1".into(),
                    _ => format!(".rodata.str{char_size}.{align}").into_bytes().into(),
                };
                (name, SectionSpec { entry_size: char_size, ..spec.plus(SectionFlags::STRINGS) })
            }
            Mergeable::Constant { size } => {
                (format!(".rodata.cst{size}").into_bytes().into(), SectionSpec { entry_size: size, ..spec })
            }
        }
    }

    fn structor_section(&self, structor: Structor, priority: Option<u64>) -> (String, SectionSpec) {
        let (prefix, ty) = match structor {
            Structor::Constructor => (".init_array", SectionType::InitArray),
            Structor::Destructor => (".fini_array", SectionType::FiniArray),
        };
        let name = priority.map_or_else(|| prefix.to_owned(), |priority| format!("{prefix}.{priority}"));
        (name, SectionSpec { ty, ..SectionSpec::DATA })
    }

    fn frame_section(&self, arch: Arch) -> (&'static str, SectionSpec) {
        let ty = if arch == Arch::X86_64 { SectionType::Unwind } else { SectionType::Bytes };
        (".eh_frame", SectionSpec { ty, ..SectionSpec::READ_ONLY })
    }

    fn implied_by_name(&self, name: &[u8]) -> Option<SectionSpec> {
        if name == b".init" || name == b".fini" {
            return Some(SectionSpec::TEXT);
        }
        let array = |ty| SectionSpec { ty, ..SectionSpec::DATA };
        let table = [
            self.standard_section(SectionKind::Text),
            self.standard_section(SectionKind::ReadOnly),
            self.standard_section(SectionKind::Data),
            self.standard_section(SectionKind::Bss),
            self.standard_section(SectionKind::ThreadData),
            self.standard_section(SectionKind::ThreadBss),
            self.standard_section(SectionKind::ExceptionTable),
            (".lbss", SectionSpec::ZERO_FILL),
            (".eh_frame", SectionSpec::READ_ONLY),
            (".init_array", array(SectionType::InitArray)),
            (".fini_array", array(SectionType::FiniArray)),
            (".preinit_array", array(SectionType::PreinitArray)),
            (".note.GNU-stack", SectionSpec::UNLOADED),
            (".note", SectionSpec { ty: SectionType::Note, ..SectionSpec::UNLOADED }),
        ];
        let names_it = |prefix: &str| matches!(name.strip_prefix(prefix.as_bytes()), Some([] | [b'.', ..]));
        table.into_iter().find(|(prefix, _)| names_it(prefix)).map(|(_, spec)| spec)
    }

    fn has_relocation(&self, arch: Arch, kind: RelocKind) -> bool {
        relocation_type(arch, kind).is_some()
    }

    fn add_notes(&self, image: &mut Image, module: &Module, has_executable_stack: bool) {
        notes::add(image, module, has_executable_stack);
    }
}
