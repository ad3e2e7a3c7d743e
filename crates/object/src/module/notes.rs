//! The small sections that tell the linker and the loader about the whole object.

use object::elf;

use super::ObjectBuilder;
use crate::Machine;
use crate::image::SectionSpec;

/// Libraries that lld adds to the link: `#pragma comment(lib, …)`.
const SHT_LLVM_DEPENDENT_LIBRARIES: u32 = 0x6fff_4c04;
const GNU_PROPERTY_AARCH64_FEATURE_1_GCS: u32 = 1 << 2;

impl ObjectBuilder<'_> {
    pub(super) fn add_notes(&mut self) {
        let metadata = &self.module.metadata;
        let strings = |name| metadata.named(name).filter_map(|node| node.element(0)?.as_string());

        let comment = self.image.section(b".comment", SectionSpec::UNLOADED_STRINGS);
        let mut producers: Vec<&[u8]> = strings("llvm.ident").collect();
        producers.dedup();
        for text in [&[][..], concat!("limpid ", env!("CARGO_PKG_VERSION")).as_bytes()].into_iter().chain(producers) {
            self.image.sections[comment].bytes.extend(text.iter().chain(&[0]));
        }
        for (index, line) in strings("llvm.commandline").enumerate() {
            let section = self.image.section(b".GCC.command.line", SectionSpec::UNLOADED_STRINGS);
            self.image.sections[section].bytes.extend((index == 0).then_some(&0).into_iter().chain(line).chain(&[0]));
        }
        for library in strings("llvm.dependent-libraries") {
            let spec = SectionSpec { kind: SHT_LLVM_DEPENDENT_LIBRARIES, ..SectionSpec::UNLOADED_STRINGS };
            let section = self.image.section(b".deplibs", spec);
            self.image.sections[section].bytes.extend(library.iter().chain(&[0]));
        }

        let flags = if self.has_executable_stack { elf::SHF_EXECINSTR } else { 0 };
        self.image.section(b".note.GNU-stack", SectionSpec::with_flags(flags));
        self.add_protection_note();
    }

    /// Says which control-flow protections the code was built for.
    fn add_protection_note(&mut self) {
        let flag = |name, bit| if self.module.int_flag(name).unwrap_or(0) != 0 { bit } else { 0 };
        let (kind, features) = match self.image.machine {
            Machine::X86_64 => (
                elf::GNU_PROPERTY_X86_FEATURE_1_AND,
                flag("cf-protection-branch", elf::GNU_PROPERTY_X86_FEATURE_1_IBT)
                    | flag("cf-protection-return", elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK),
            ),
            Machine::AArch64 => (
                elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                flag("branch-target-enforcement", elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI)
                    | flag("sign-return-address", elf::GNU_PROPERTY_AARCH64_FEATURE_1_PAC)
                    | flag("guarded-control-stack", GNU_PROPERTY_AARCH64_FEATURE_1_GCS),
            ),
        };
        if features != 0 {
            let spec = SectionSpec { kind: elf::SHT_NOTE, ..SectionSpec::READ_ONLY };
            let section = self.image.section(b".note.gnu.property", spec);
            let header = [4, 16, elf::NT_GNU_PROPERTY_TYPE_0, u32::from_le_bytes(*b"GNU\0")];
            let property = [kind, 4, features, 0];
            self.image.sections[section].align(3, 0);
            self.image.sections[section].bytes.extend(header.into_iter().chain(property).flat_map(u32::to_le_bytes));
        }
    }
}
