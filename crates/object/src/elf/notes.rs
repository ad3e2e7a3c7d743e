//! The small sections that tell the linker and the loader about the whole object.

use limpid_ir::Module;
use limpid_platform::{Arch, Os};
use object::elf;

use crate::image::{Image, SectionFlags, SectionSpec, SectionType};

const GNU_PROPERTY_AARCH64_FEATURE_1_GCS: u32 = 1 << 2;

pub(super) fn add(image: &mut Image, module: &Module, has_executable_stack: bool) {
    let strings = |name| module.metadata.named(name).filter_map(|node| node.element(0)?.as_string());

    let comment = image.section(b".comment", SectionSpec::UNLOADED_STRINGS);
    let mut producers: Vec<&[u8]> = strings("llvm.ident").collect();
    producers.dedup();
    for text in [&[][..], concat!("limpid ", env!("CARGO_PKG_VERSION")).as_bytes()].into_iter().chain(producers) {
        image.sections[comment].bytes.extend(text.iter().chain(&[0]));
    }
    for (index, line) in strings("llvm.commandline").enumerate() {
        let section = image.section(b".GCC.command.line", SectionSpec::UNLOADED_STRINGS);
        image.sections[section].bytes.extend((index == 0).then_some(&0).into_iter().chain(line).chain(&[0]));
    }
    for library in strings("llvm.dependent-libraries") {
        let spec = SectionSpec { ty: SectionType::DependentLibraries, ..SectionSpec::UNLOADED_STRINGS };
        let section = image.section(b".deplibs", spec);
        image.sections[section].bytes.extend(library.iter().chain(&[0]));
    }
    // Solaris's linker does not know this note.
    if image.platform.os != Os::Solaris {
        let flags = if has_executable_stack { SectionFlags::EXECUTE } else { SectionFlags::empty() };
        image.section(b".note.GNU-stack", SectionSpec::with_flags(flags));
    }
    add_property_note(image, module);
}

/// Says which control-flow protections the code was built for.
fn add_property_note(image: &mut Image, module: &Module) {
    let flag = |name, bit| if module.int_flag(name).unwrap_or(0) != 0 { bit } else { 0 };
    let (kind, features) = match image.platform.arch {
        Arch::X86_64 => (
            elf::GNU_PROPERTY_X86_FEATURE_1_AND,
            flag("cf-protection-branch", elf::GNU_PROPERTY_X86_FEATURE_1_IBT)
                | flag("cf-protection-return", elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK),
        ),
        Arch::AArch64 => (
            elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
            flag("branch-target-enforcement", elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI)
                | flag("sign-return-address", elf::GNU_PROPERTY_AARCH64_FEATURE_1_PAC)
                | flag("guarded-control-stack", GNU_PROPERTY_AARCH64_FEATURE_1_GCS),
        ),
    };
    if features != 0 {
        let spec = SectionSpec { ty: SectionType::Note, ..SectionSpec::READ_ONLY };
        let section = image.section(b".note.gnu.property", spec);
        let header = [4, 16, elf::NT_GNU_PROPERTY_TYPE_0, u32::from_le_bytes(*b"GNU\0")];
        let property = [kind, 4, features, 0];
        image.sections[section].align(3, 0);
        image.sections[section].bytes.extend(header.into_iter().chain(property).flat_map(u32::to_le_bytes));
    }
}
