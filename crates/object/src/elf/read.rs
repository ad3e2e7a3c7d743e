//! Reads a relocatable file back into an [`Image`], for the JIT to load.

use cranelift_entity::EntityRef;
use limpid_platform::{Arch, Platform};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, elf};

use super::attributes::{section_flags, section_type_numbered, symbol_info, visibility};
use super::relocations::relocation_kind;
use crate::image::{
    Binding, Definition, Group, Image, Relocation, SectionFlags, SectionSpec, Symbol, SymbolId, SymbolType, Visibility,
};

/// The most that a section of zeros or an alignment may ask for.
const MAX_SIZE: u64 = limpid_ir::limits::MAX_TYPE_SIZE;

type Failure = Box<dyn std::error::Error>;

/// The error is a message. Symbol number n of the file is symbol number n of the image.
pub fn read(bytes: &[u8], platform: Platform) -> Result<Image<'_>, String> {
    read_unworded(bytes, platform).map_err(|cause| format!("cannot read the object file: {cause}"))
}

fn read_unworded(bytes: &[u8], platform: Platform) -> Result<Image<'_>, Failure> {
    let failure = |error: object::Error| Failure::from(error.to_string());
    let header = elf::FileHeader64::<LE>::parse(bytes).map_err(failure)?;
    let machine = if platform.arch == Arch::X86_64 { elf::EM_X86_64 } else { elf::EM_AARCH64 };
    if !header.is_little_endian() || header.e_type(LE) != elf::ET_REL || header.e_machine(LE) != machine {
        return Err(format!("it is not a relocatable file for {}", platform.arch.name()).into());
    }
    let headers = header.sections(LE, bytes).map_err(failure)?;
    let symbols = headers.symbols(LE, bytes, elf::SHT_SYMTAB).map_err(failure)?;
    let symbol_id = |index: u32| {
        ((index as usize) < symbols.len())
            .then(|| SymbolId::new(index as usize))
            .ok_or("a symbol's number is too large")
    };

    let mut image = Image::empty(platform);
    let mut sections = vec![None; headers.len()];
    for (index, section) in headers.enumerate() {
        use elf::{SHT_GROUP, SHT_NULL, SHT_RELA, SHT_STRTAB, SHT_SYMTAB, SHT_SYMTAB_SHNDX};
        match section.sh_type(LE) {
            SHT_NULL | SHT_GROUP | SHT_RELA | SHT_STRTAB | SHT_SYMTAB | SHT_SYMTAB_SHNDX => continue,
            elf::SHT_REL | elf::SHT_CREL => return Err("its relocations are not of the usual form".into()),
            _ if section.sh_size(LE).max(section.sh_addralign(LE)) > MAX_SIZE => {
                return Err("a section is too large".into());
            }
            _ => {}
        }
        let is_set = |&flag: &SectionFlags| section.sh_flags(LE) & u64::from(section_flags(flag, platform.os)) != 0;
        let spec = SectionSpec {
            ty: section_type_numbered(section.sh_type(LE)),
            entry_size: section.sh_entsize(LE) as u32,
            ..SectionSpec::with_flags(SectionFlags::all().iter().filter(is_set).collect())
        };
        let id = image.unique_section(headers.section_name(LE, section).map_err(failure)?.to_vec(), spec);
        image.sections[id].align_log2 = section.sh_addralign(LE).max(1).ilog2() as u8;
        image.sections[id].bytes = section.data(LE, bytes).map_err(failure)?.to_vec();
        image.sections[id].grow_to(section.sh_size(LE), 0);
        sections[index.0] = Some(id);
    }
    let section_id = |index: usize| sections.get(index).copied().flatten();

    for (index, symbol) in symbols.enumerate() {
        let home = symbols.symbol_section(LE, symbol, index).map_err(failure)?.and_then(|index| section_id(index.0));
        let value = symbol.st_value(LE);
        let definition = match (home, symbol.st_shndx(LE)) {
            (Some(section), _) if value <= image.sections[section].size() => Definition::At(section, value),
            (None, elf::SHN_COMMON) if value.max(symbol.st_size(LE)) <= MAX_SIZE => {
                Definition::Common { align_log2: value.max(1).ilog2() as u8 }
            }
            (Some(_), _) | (None, elf::SHN_COMMON) => return Err("a symbol is out of bounds".into()),
            (None, elf::SHN_ABS) => Definition::Absolute(value as i64),
            (None, _) => Definition::Undefined,
        };
        let mut bindings = [Binding::Global, Binding::Weak, Binding::Unique].into_iter();
        let mut types =
            [SymbolType::Object, SymbolType::Function, SymbolType::IFunc, SymbolType::ThreadLocal].into_iter();
        let mut visibilities = [Visibility::Internal, Visibility::Hidden, Visibility::Protected].into_iter();
        let local = if matches!(symbol.st_type(), elf::STT_SECTION | elf::STT_FILE) {
            Binding::Temporary
        } else {
            Binding::Local
        };
        image.symbols.push(Symbol {
            binding: bindings
                .find(|&it| symbol_info(it, SymbolType::Unknown) >> 4 == symbol.st_bind())
                .unwrap_or(local),
            ty: types.find(|&it| symbol_info(Binding::Local, it) == symbol.st_type()).unwrap_or(SymbolType::Unknown),
            visibility: visibilities
                .find(|&it| visibility(it) == symbol.st_visibility())
                .unwrap_or(Visibility::Default),
            definition,
            size: symbol.st_size(LE),
            ..Symbol::external(symbols.symbol_name(LE, symbol).map_err(failure)?)
        });
    }

    for header in headers.iter() {
        if let Some((flags, members)) = header.group(LE, bytes).map_err(failure)? {
            let group = Group { signature: symbol_id(header.sh_info(LE))?, is_comdat: flags & elf::GRP_COMDAT != 0 };
            let group = image.groups.push(group);
            for member in members.iter().filter_map(|member| section_id(member.get(LE) as usize)) {
                image.sections[member].spec.group = Some(group);
            }
        }
        let Some((entries, _)) = header.rela(LE, bytes).map_err(failure)? else { continue };
        let section =
            &mut image.sections[section_id(header.sh_info(LE) as usize).ok_or("relocations lack their section")?];
        for entry in entries {
            let number = entry.r_type(LE, false);
            let offset = entry.r_offset(LE);
            match relocation_kind(platform.arch, number) {
                Some(kind) if offset <= section.bytes.len() as u64 => {
                    let symbol = symbol_id(entry.r_sym(LE, false))?;
                    section.relocations.push(Relocation { offset, kind, symbol, addend: entry.r_addend(LE) });
                }
                Some(_) => return Err("a relocation is out of bounds".into()),
                None if !section.spec.has(SectionFlags::ALLOC) => {}
                None => return Err(format!("relocations of type {number} are not supported").into()),
            }
        }
    }
    Ok(image)
}
