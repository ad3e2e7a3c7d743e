//! An object file that was read for `Object.h`: its sections, symbols and relocations, numbered as LLVM walks them.

use std::ffi::CString;
use std::ops::Range;

use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex};

pub struct ObjectFile {
    pub bytes: Vec<u8>,
    machine: u16,
    /// With the null section.
    pub sections: Vec<Section>,
    /// Without the null symbol.
    pub symbols: Vec<Symbol>,
}

pub struct Section {
    pub name: CString,
    pub address: u64,
    pub size: u64,
    /// In the file's bytes.
    contents: Range<usize>,
    /// Those that it holds, not those that apply to it.
    pub relocations: Vec<Relocation>,
}

pub struct Symbol {
    pub name: CString,
    pub address: u64,
    pub size: u64,
    pub section: Option<usize>,
}

pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: Option<usize>,
}

impl ObjectFile {
    pub fn read(bytes: &[u8]) -> Result<ObjectFile, String> {
        parse(bytes.to_vec()).map_err(|cause| format!("limpid reads only 64-bit little-endian ELF files: {cause}"))
    }

    pub fn contents(&self, section: &Section) -> &[u8] {
        &self.bytes[section.contents.clone()]
    }

    /// The name of a kind of relocation, if it is one that limpid writes.
    pub fn relocation_name(&self, kind: u32) -> &'static str {
        macro_rules! names {
            ($($name:ident)*) => { &[$((elf::$name, stringify!($name))),*] };
        }
        let names: &[(u32, &str)] = match self.machine {
            elf::EM_X86_64 => names! {
                R_X86_64_16 R_X86_64_32 R_X86_64_32S R_X86_64_64 R_X86_64_8 R_X86_64_DTPOFF32 R_X86_64_DTPOFF64
                R_X86_64_GOT32 R_X86_64_GOT64 R_X86_64_GOTOFF64 R_X86_64_GOTPC32 R_X86_64_GOTPC32_TLSDESC
                R_X86_64_GOTPC64 R_X86_64_GOTPCREL R_X86_64_GOTPCREL64 R_X86_64_GOTPCRELX R_X86_64_GOTTPOFF
                R_X86_64_NONE R_X86_64_PC16 R_X86_64_PC32 R_X86_64_PC64 R_X86_64_PC8 R_X86_64_PLT32 R_X86_64_PLTOFF64
                R_X86_64_REX_GOTPCRELX R_X86_64_SIZE32 R_X86_64_SIZE64 R_X86_64_TLSDESC_CALL R_X86_64_TLSGD
                R_X86_64_TLSLD R_X86_64_TPOFF32 R_X86_64_TPOFF64
            },
            elf::EM_AARCH64 => names! {
                R_AARCH64_ABS16 R_AARCH64_ABS32 R_AARCH64_ABS64 R_AARCH64_ADD_ABS_LO12_NC R_AARCH64_ADR_GOT_PAGE
                R_AARCH64_ADR_PREL_LO21 R_AARCH64_ADR_PREL_PG_HI21 R_AARCH64_CALL26 R_AARCH64_CONDBR19 R_AARCH64_JUMP26
                R_AARCH64_LD64_GOT_LO12_NC R_AARCH64_LDST128_ABS_LO12_NC R_AARCH64_LDST16_ABS_LO12_NC
                R_AARCH64_LDST32_ABS_LO12_NC R_AARCH64_LDST64_ABS_LO12_NC R_AARCH64_LDST8_ABS_LO12_NC
                R_AARCH64_LD_PREL_LO19 R_AARCH64_NONE R_AARCH64_PLT32 R_AARCH64_PREL16 R_AARCH64_PREL32 R_AARCH64_PREL64
                R_AARCH64_TLSDESC_ADD_LO12 R_AARCH64_TLSDESC_ADR_PAGE21 R_AARCH64_TLSDESC_CALL
                R_AARCH64_TLSDESC_LD64_LO12 R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC
                R_AARCH64_TLSLE_ADD_TPREL_HI12 R_AARCH64_TLSLE_ADD_TPREL_LO12 R_AARCH64_TLSLE_ADD_TPREL_LO12_NC
                R_AARCH64_TSTBR14
            },
            _ => &[],
        };
        names.iter().find(|entry| entry.0 == kind).map_or("Unknown", |entry| entry.1)
    }
}

fn parse(bytes: Vec<u8>) -> object::read::Result<ObjectFile> {
    let data = &*bytes;
    let header = FileHeader64::<LE>::parse(data)?;
    let endian = header.endian()?;
    let table = header.sections(endian, data)?;
    let c_string = |name: &[u8]| CString::new(name).unwrap_or_default();
    let symbol_table = table.symbols(endian, data, elf::SHT_SYMTAB)?;
    let mut sections = Vec::new();
    for section in table.iter() {
        let relocation = |entry: &elf::Rela64<LE>| Relocation {
            offset: entry.r_offset(endian),
            kind: entry.r_type(endian, false),
            symbol: (entry.r_sym(endian, false) as usize)
                .checked_sub(1)
                .filter(|_| section.link(endian) == symbol_table.section()),
        };
        let len = section.data(endian, data)?.len();
        let start = if len == 0 { 0 } else { section.sh_offset(endian) as usize };
        sections.push(Section {
            name: c_string(table.section_name(endian, section)?),
            address: section.sh_addr(endian),
            size: section.sh_size(endian),
            contents: start..start + len,
            relocations: section.rela(endian, data)?.iter().flat_map(|rela| rela.0).map(relocation).collect(),
        });
    }
    let mut symbols = Vec::new();
    for (index, symbol) in symbol_table.iter().enumerate().skip(1) {
        let section = symbol_table.symbol_section(endian, symbol, SymbolIndex(index))?.map(|index| index.0);
        let name = match section.and_then(|index| sections.get(index)) {
            Some(section) if symbol.st_type() == elf::STT_SECTION => section.name.clone(),
            _ => c_string(symbol_table.symbol_name(endian, symbol)?),
        };
        symbols.push(Symbol { name, address: symbol.st_value(endian), size: symbol.st_size(endian), section });
    }
    Ok(ObjectFile { machine: header.e_machine(endian), bytes, sections, symbols })
}
