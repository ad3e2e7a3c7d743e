//! The one string table, for sections and symbols. `.rela.text.f` is stored once, and serves `.text.f` and `f` too.
//!
//! Names are only measured at first, and go straight from where they are to the file.

use std::io::{self, Write};

use cranelift_entity::SecondaryMap;

use crate::image::{Image, Section, SectionId, SectionName, SymbolId};

const RELA: &[u8] = b".rela";

/// A string that follows the sections' names.
#[derive(Clone, Copy)]
enum Entry<'a> {
    Plain(&'a [u8]),
    Symbol(SymbolId),
}

pub(super) struct Strings<'a> {
    image: &'a Image<'a>,
    size: u32,
    entries: Vec<Entry<'a>>,
    sections: SecondaryMap<SectionId, u32>,
    /// 0 until the name is stored.
    symbols: SecondaryMap<SymbolId, u32>,
}

impl<'a> Strings<'a> {
    /// Starts with the names of all sections.
    pub fn new(image: &'a Image<'a>) -> Self {
        let mut strings = Self {
            image,
            size: 1,
            entries: Vec::new(),
            sections: SecondaryMap::new(),
            symbols: SecondaryMap::with_capacity(image.symbols.len()),
        };
        strings.sections.resize(image.sections.len());
        for (id, section) in &image.sections {
            let parts = section_name(image, section);
            let start = strings.measure(&parts) + parts[0].len() as u32;
            strings.sections[id] = start;
            if let SectionName::PerSymbol(section_prefix, symbol) = section.name {
                strings.symbols[symbol] = start + section_prefix.len() as u32 + 1;
            }
        }
        strings
    }

    /// Makes room for the string that `parts` make up, and returns its offset.
    fn measure(&mut self, parts: &[&[u8]]) -> u32 {
        let start = self.size;
        self.size += parts.iter().map(|part| part.len() as u32).sum::<u32>() + 1;
        start
    }

    pub fn add(&mut self, text: &'a [u8]) -> u32 {
        self.entries.push(Entry::Plain(text));
        self.measure(&[text])
    }

    pub fn symbol_name(&mut self, symbol: SymbolId) -> u32 {
        if self.symbols[symbol] != 0 {
            return self.symbols[symbol];
        }
        self.entries.push(Entry::Symbol(symbol));
        self.measure(&symbol_name(self.image, symbol))
    }

    pub fn section_name(&self, section: SectionId) -> u32 {
        self.sections[section]
    }

    /// The name of the relocations of a section that has some.
    pub fn relocations_name(&self, section: SectionId) -> u32 {
        self.sections[section] - RELA.len() as u32
    }

    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut write = |parts: &[&[u8]]| {
            parts.iter().filter(|part| !part.is_empty()).try_for_each(|part| out.write_all(part))?;
            out.write_all(&[0])
        };
        write(&[])?;
        self.image.sections.values().try_for_each(|section| write(&section_name(self.image, section)))?;
        self.entries.iter().try_for_each(|entry| match *entry {
            Entry::Plain(text) => write(&[text]),
            Entry::Symbol(symbol) => write(&symbol_name(self.image, symbol)),
        })
    }
}

/// The first part is the prefix for its relocations, if it has any.
fn section_name<'a>(image: &'a Image, section: &'a Section) -> [&'a [u8]; 5] {
    let prefix = if section.relocations.is_empty() { &[] } else { RELA };
    match &section.name {
        SectionName::Plain(name) => [prefix, name, b"", b"", b""],
        &SectionName::PerSymbol(section_prefix, symbol) => {
            let [private, name] = symbol_name(image, symbol);
            [prefix, section_prefix.as_bytes(), b".", private, name]
        }
    }
}

fn symbol_name<'a>(image: &'a Image, symbol: SymbolId) -> [&'a [u8]; 2] {
    let symbol = &image.symbols[symbol];
    [image.name_prefix(symbol).as_bytes(), &symbol.name]
}
