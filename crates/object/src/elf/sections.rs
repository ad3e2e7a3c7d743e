//! The file's sections: their numbers, headers and offsets.
//!
//! They are in the order: null, groups, each of the image's followed by its relocations, then the string and symbol
//! tables. C++ has three for each function, so headers are made anew for each pass over them, and never stored.

use std::io;

use cranelift_entity::{EntityRef, SecondaryMap};
use object::{LittleEndian as LE, U32, U64, bytes_of_slice, elf};

use super::attributes::{section_flags, section_type};
use super::strings::Strings;
use super::symbols::SymbolTable;
use crate::image::{Definition, Image, Section, SectionId};

pub(super) type Header = elf::SectionHeader64<LE>;

/// What a section holds in the file.
#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Bytes(&'a [u8]),
    Contents(&'a Section<'a>),
    Relocations(&'a Section<'a>),
    Strings,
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

pub(super) struct Sections<'a> {
    image: &'a Image<'a>,
    indices: SecondaryMap<SectionId, u32>,
    /// The string table's. The symbol table is next.
    pub strings_index: u32,
    pub strings: Strings<'a>,
    pub symbols: SymbolTable,
    /// The bodies of all groups, one after another, and where each ends.
    group_words: Vec<U32<LE>>,
    group_ends: Vec<usize>,
    table_names: [u32; 4],
}

impl<'a> Sections<'a> {
    pub fn new(image: &'a Image<'a>) -> Self {
        let mut indices = SecondaryMap::new();
        indices.resize(image.sections.len());
        let mut next = 1 + image.groups.len() as u32;
        for (id, section) in &image.sections {
            indices[id] = next;
            next += 1 + u32::from(!section.relocations.is_empty());
        }
        let mut strings = Strings::new(image);
        let symbols = SymbolTable::new(image, &indices, &mut strings);
        let (group_words, group_ends) = group_members(image, &indices);
        let table_names = [".group", ".strtab", ".symtab", ".symtab_shndx"].map(|name| strings.add(name.as_bytes()));
        Sections { image, indices, strings_index: next, strings, symbols, group_words, group_ends, table_names }
    }

    /// With the null section.
    pub fn count(&self) -> u32 {
        self.strings_index + 2 + u32::from(!self.symbols.extended_indices.is_empty())
    }

    /// Visits each section but the null one, with the padding before its body. Returns where the last body ends.
    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(&Header, usize, Body) -> io::Result<()>) -> io::Result<u64> {
        let mut end = size_of::<elf::FileHeader64<LE>>() as u64;
        self.each_unplaced(
            #[inline(always)]
            |Attributes { name, kind, flags, link, info, align_log2, entry_size }, body| {
                let size = match body {
                    Body::Bytes(bytes) => bytes.len() as u64,
                    Body::Contents(section) => section.size(),
                    Body::Relocations(section) => (section.relocations.len() * size_of::<elf::Rela64<LE>>()) as u64,
                    Body::Strings => self.strings.size().into(),
                };
                // A relocatable file is not mapped, so it needs only the alignment of the widest field that is read in place.
                let offset = end.next_multiple_of(1 << align_log2.min(3));
                let padding =
                    offset - std::mem::replace(&mut end, offset + if kind == elf::SHT_NOBITS { 0 } else { size });
                let header = Header {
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
                };
                visit(&header, padding as usize, body)
            },
        )?;
        Ok(end)
    }

    #[inline(always)]
    fn each_unplaced(&self, mut visit: impl FnMut(Attributes, Body) -> io::Result<()>) -> io::Result<()> {
        let Self { image, indices, strings, symbols, .. } = self;
        let [group_name, strings_name, symbols_name, extended_name] = self.table_names;
        let table = |name, kind, align_log2, entry_size| Attributes {
            name,
            kind,
            link: self.strings_index + 1,
            align_log2,
            entry_size,
            ..Attributes::default()
        };
        let mut start = 0;
        for (group, &end) in image.groups.values().zip(&self.group_ends) {
            let attributes =
                Attributes { info: symbols.index(group.signature), ..table(group_name, elf::SHT_GROUP, 2, 4) };
            visit(attributes, Body::Bytes(bytes_of_slice(&self.group_words[start..end])))?;
            start = end;
        }
        for (id, section) in &image.sections {
            let spec = section.spec;
            let in_group = if spec.group.is_some() { elf::SHF_GROUP } else { 0 };
            let linked = spec.linked_to.map(|symbol| match image.symbols[symbol].definition {
                Definition::At(section, _) => indices[section],
                _ => 0,
            });
            let attributes = Attributes {
                name: strings.section_name(id),
                kind: section_type(spec.ty),
                flags: section_flags(spec.flags, image.platform.os)
                    | in_group
                    | linked.map_or(0, |_| elf::SHF_LINK_ORDER),
                link: linked.unwrap_or(0),
                info: 0,
                align_log2: section.align_log2,
                entry_size: spec.entry_size,
            };
            visit(attributes, Body::Contents(section))?;
            if !section.relocations.is_empty() {
                let attributes = table(strings.relocations_name(id), elf::SHT_RELA, 3, 24);
                let attributes = Attributes { flags: elf::SHF_INFO_LINK | in_group, info: indices[id], ..attributes };
                visit(attributes, Body::Relocations(section))?;
            }
        }
        visit(Attributes { link: 0, ..table(strings_name, elf::SHT_STRTAB, 0, 0) }, Body::Strings)?;
        let attributes = table(symbols_name, elf::SHT_SYMTAB, 3, 24);
        let attributes = Attributes { link: self.strings_index, info: symbols.first_global, ..attributes };
        visit(attributes, Body::Bytes(bytes_of_slice(&symbols.entries)))?;
        if symbols.extended_indices.is_empty() {
            return Ok(());
        }
        visit(table(extended_name, elf::SHT_SYMTAB_SHNDX, 2, 4), Body::Bytes(bytes_of_slice(&symbols.extended_indices)))
    }
}

fn group_members(image: &Image, indices: &SecondaryMap<SectionId, u32>) -> (Vec<U32<LE>>, Vec<usize>) {
    let members = || {
        image.sections.iter().filter_map(|(id, section)| {
            let count = 1 + u32::from(!section.relocations.is_empty());
            Some((section.spec.group?.index(), indices[id]..indices[id] + count))
        })
    };
    let mut cursors = vec![0; image.groups.len()];
    members().for_each(|(group, range)| cursors[group] += range.len());
    let mut words = Vec::new();
    for (cursor, group) in cursors.iter_mut().zip(image.groups.values()) {
        words.push(U32::new(LE, if group.is_comdat { elf::GRP_COMDAT } else { 0 }));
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
