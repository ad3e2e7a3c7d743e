//! Writes an [`Image`] as a relocatable little-endian ELF64 file.
//!
//! Everything is numbered and measured first, so the file streams out in one pass. Section headers are in the order:
//! null, groups, each section followed by its relocations, then the string and symbol tables.

mod strings;
mod symbols;

use std::io::{self, BufWriter, Write};

use cranelift_entity::{EntityRef, SecondaryMap};
use object::{I64, LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice, elf};

use crate::Machine;
use crate::image::{Definition, Image, Section, SectionId};
use strings::Strings;
use symbols::SymbolTable;

type Header = elf::SectionHeader64<LE>;

/// What follows a section header in the file.
enum Body<'a> {
    Bytes(&'a [u8]),
    Relocations(&'a Section<'a>),
}

/// The section headers, each with the offset that its body will have.
struct Layout<'a> {
    headers: Vec<Header>,
    bodies: Vec<Body<'a>>,
    end: u64,
}

/// The fields of a section header that do not follow from its body.
#[derive(Default)]
struct Attributes {
    name: u32,
    kind: u32,
    flags: u32,
    link: u32,
    info: u32,
    align_log2: u8,
    entry_size: u32,
}

impl<'a> Layout<'a> {
    fn add(&mut self, attributes: Attributes, body: Body<'a>) -> &mut Header {
        let Attributes { name, kind, flags, link, info, align_log2, entry_size } = attributes;
        let size = match body {
            Body::Bytes(bytes) => bytes.len(),
            Body::Relocations(section) => section.relocations.len() * size_of::<elf::Rela64<LE>>(),
        } as u64;
        // A relocatable file is not mapped, so it needs only the alignment of the widest field that is read in place.
        let offset = self.end.next_multiple_of(1 << align_log2.min(3));
        self.end = offset + size;
        self.bodies.push(body);
        self.headers.push_mut(Header {
            sh_name: U32::new(LE, name),
            sh_type: U32::new(LE, kind),
            sh_flags: U64::new(LE, flags.into()),
            sh_addr: U64::new(LE, 0),
            sh_offset: U64::new(LE, offset),
            sh_size: U64::new(LE, size),
            sh_link: U32::new(LE, link),
            sh_info: U32::new(LE, info),
            sh_addralign: U64::new(LE, 1 << align_log2),
            sh_entsize: U64::new(LE, entry_size.into()),
        })
    }
}

impl Image<'_> {
    pub fn write_elf(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.apply_local_relocations();
        let mut indices = SecondaryMap::with_capacity(self.sections.len());
        let mut next = 1 + self.groups.len() as u32;
        for (id, section) in &self.sections {
            indices[id] = next;
            next += 1 + u32::from(!section.relocations.is_empty());
        }
        let (strings_index, symbols_index) = (next, next + 1);

        let mut strings = Strings::new(&self);
        let symbols = SymbolTable::new(&self, &indices, &mut strings);
        let (group_words, group_ends) = self.group_members(&indices);
        let [group_name, strings_name, symbols_name, extended_name] =
            [".group", ".strtab", ".symtab", ".symtab_shndx"].map(|name| strings.add(&[name.as_bytes()]));

        let count = symbols_index as usize + 2;
        let mut layout = Layout {
            headers: Vec::with_capacity(count),
            bodies: Vec::with_capacity(count),
            end: size_of::<elf::FileHeader64<LE>>() as u64,
        };
        layout.add(Attributes::default(), Body::Bytes(&[]));
        let table = |name, kind, align_log2, entry_size| Attributes {
            name,
            kind,
            link: symbols_index,
            align_log2,
            entry_size,
            ..Attributes::default()
        };
        let mut start = 0;
        for (group, &end) in self.groups.values().zip(&group_ends) {
            let attributes =
                Attributes { info: symbols.index(group.signature), ..table(group_name, elf::SHT_GROUP, 2, 4) };
            layout.add(attributes, Body::Bytes(bytes_of_slice(&group_words[start..end])));
            start = end;
        }
        for (id, section) in &self.sections {
            let spec = section.spec;
            let in_group = if spec.group.is_some() { elf::SHF_GROUP } else { 0 };
            let linked = spec.linked_to.map(|symbol| match self.symbols[symbol].definition {
                Definition::At(section, _) => indices[section],
                _ => 0,
            });
            let attributes = Attributes {
                name: strings.section_name(id),
                kind: spec.kind,
                flags: spec.flags | in_group | linked.map_or(0, |_| elf::SHF_LINK_ORDER),
                link: linked.unwrap_or(0),
                info: 0,
                align_log2: section.align_log2,
                entry_size: spec.entry_size,
            };
            layout.add(attributes, Body::Bytes(&section.bytes)).sh_size.set(LE, section.size());
            if !section.relocations.is_empty() {
                let attributes = table(strings.relocations_name(id), elf::SHT_RELA, 3, 24);
                let attributes = Attributes { flags: elf::SHF_INFO_LINK | in_group, info: indices[id], ..attributes };
                layout.add(attributes, Body::Relocations(section));
            }
        }
        layout.add(Attributes { link: 0, ..table(strings_name, elf::SHT_STRTAB, 0, 0) }, Body::Bytes(strings.bytes()));
        let attributes = table(symbols_name, elf::SHT_SYMTAB, 3, 24);
        let attributes = Attributes { link: strings_index, info: symbols.first_global, ..attributes };
        layout.add(attributes, Body::Bytes(bytes_of_slice(&symbols.entries)));
        if !symbols.extended_indices.is_empty() {
            let body = Body::Bytes(bytes_of_slice(&symbols.extended_indices));
            layout.add(table(extended_name, elf::SHT_SYMTAB_SHNDX, 2, 4), body);
        }
        self.stream(layout, strings_index, &symbols, out)
    }

    /// Fills in the x86 distances that cannot change, as an assembler does. Calls to static functions are most of them.
    fn apply_local_relocations(&mut self) {
        if self.machine != Machine::X86_64 {
            return;
        }
        for (id, Section { bytes, relocations, .. }) in &mut self.sections {
            relocations.retain(|relocation| {
                let symbol = &self.symbols[relocation.symbol];
                if matches!(relocation.kind, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32)
                    && let Definition::At(section, offset) = symbol.definition
                    && section == id
                    && symbol.is_local()
                    && symbol.kind != elf::STT_GNU_IFUNC
                    && let Ok(distance) =
                        i32::try_from((offset.wrapping_sub(relocation.offset) as i64).wrapping_add(relocation.addend))
                {
                    bytes[relocation.offset as usize..][..4].copy_from_slice(&distance.to_le_bytes());
                    return false;
                }
                true
            });
        }
    }

    /// The bodies of all groups, one after another, and where each ends.
    fn group_members(&self, indices: &SecondaryMap<SectionId, u32>) -> (Vec<U32<LE>>, Vec<usize>) {
        let members = || {
            self.sections.iter().filter_map(|(id, section)| {
                let count = 1 + u32::from(!section.relocations.is_empty());
                Some((section.spec.group?.index(), indices[id]..indices[id] + count))
            })
        };
        let mut cursors = vec![0; self.groups.len()];
        members().for_each(|(group, range)| cursors[group] += range.len());
        let mut words = Vec::new();
        for (cursor, group) in cursors.iter_mut().zip(self.groups.values()) {
            words.push(U32::new(LE, if group.deduplicate { elf::GRP_COMDAT } else { 0 }));
            let count = std::mem::replace(cursor, words.len());
            words.resize(words.len() + count, U32::new(LE, 0));
        }
        for (group, range) in members() {
            for index in range {
                words[cursors[group]].set(LE, index);
                cursors[group] += 1;
            }
        }
        (words, cursors)
    }

    fn stream(
        &self,
        mut layout: Layout,
        strings_index: u32,
        symbols: &SymbolTable,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let headers_offset = layout.end.next_multiple_of(8);
        let count = layout.headers.len() as u32;
        // Numbers too large for the file header go in the null section's.
        let fits = |number: u32| u16::try_from(number).ok().filter(|&number| number < elf::SHN_LORESERVE);
        let null = &mut layout.headers[0];
        null.sh_offset.set(LE, 0);
        null.sh_addralign.set(LE, 0);
        null.sh_size.set(LE, fits(count).map_or(count.into(), |_| 0));
        null.sh_link.set(LE, fits(strings_index).map_or(strings_index, |_| 0));
        let uses_gnu_extension = symbols.has_ifunc || self.sections.values().any(|s| s.spec.has(elf::SHF_GNU_RETAIN));
        let header = elf::FileHeader64 {
            e_ident: elf::Ident {
                magic: elf::ELFMAG,
                class: elf::ELFCLASS64,
                data: elf::ELFDATA2LSB,
                version: elf::EV_CURRENT,
                os_abi: if uses_gnu_extension { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
                abi_version: 0,
                padding: [0; 7],
            },
            e_type: U16::new(LE, elf::ET_REL),
            e_machine: U16::new(LE, self.machine.elf_number()),
            e_version: U32::new(LE, elf::EV_CURRENT.into()),
            e_entry: U64::new(LE, 0),
            e_phoff: U64::new(LE, 0),
            e_shoff: U64::new(LE, headers_offset),
            e_flags: U32::new(LE, 0),
            e_ehsize: U16::new(LE, size_of::<elf::FileHeader64<LE>>() as u16),
            e_phentsize: U16::new(LE, 0),
            e_phnum: U16::new(LE, 0),
            e_shentsize: U16::new(LE, size_of::<Header>() as u16),
            e_shnum: U16::new(LE, fits(count).unwrap_or(0)),
            e_shstrndx: U16::new(LE, fits(strings_index).unwrap_or(elf::SHN_XINDEX)),
        };

        let mut out = BufWriter::with_capacity(128 << 10, out);
        out.write_all(bytes_of(&header))?;
        let mut position = size_of_val(&header) as u64;
        for (header, body) in layout.headers.iter().zip(&layout.bodies).skip(1) {
            let offset = header.sh_offset.get(LE);
            out.write_all(&[0; 8][..(offset - position) as usize])?;
            position = offset;
            match body {
                Body::Bytes(bytes) => {
                    out.write_all(bytes)?;
                    position += bytes.len() as u64;
                }
                Body::Relocations(section) => {
                    for relocation in &section.relocations {
                        let (symbol, addend) = symbols.target(self, relocation);
                        out.write_all(bytes_of(&elf::Rela64 {
                            r_offset: U64::new(LE, relocation.offset),
                            r_info: U64::new(LE, u64::from(symbol) << 32 | u64::from(relocation.kind)),
                            r_addend: I64::new(LE, addend),
                        }))?;
                    }
                    position += header.sh_size.get(LE);
                }
            }
        }
        out.write_all(&[0; 8][..(headers_offset - position) as usize])?;
        out.write_all(bytes_of_slice(&layout.headers))?;
        out.flush()
    }
}
