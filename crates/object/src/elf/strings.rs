//! The one string table, for sections and symbols. `.rela.text.f` is stored once, and serves `.text.f` and `f` too.

use cranelift_entity::SecondaryMap;

use crate::image::{Binding, Image, SectionId, SectionName, SymbolId};

const RELA: &[u8] = b".rela";

pub(super) struct Strings {
    bytes: Vec<u8>,
    sections: SecondaryMap<SectionId, u32>,
    /// 0 until the name is stored.
    symbols: SecondaryMap<SymbolId, u32>,
}

impl Strings {
    /// Starts with the names of all sections.
    pub fn new(image: &Image) -> Self {
        let mut strings = Self {
            bytes: vec![0],
            sections: SecondaryMap::with_capacity(image.sections.len()),
            symbols: SecondaryMap::with_capacity(image.symbols.len()),
        };
        for (id, section) in &image.sections {
            let prefix = if section.relocations.is_empty() { &[] } else { RELA };
            let start = match &section.name {
                SectionName::Plain(name) => strings.add(&[prefix, name]),
                &SectionName::PerSymbol(stem, symbol) => {
                    let [private, name] = symbol_name(image, symbol);
                    let start = strings.add(&[prefix, stem.as_bytes(), b".", private, name]);
                    strings.symbols[symbol] = start + (prefix.len() + stem.len() + 1) as u32;
                    start
                }
            };
            strings.sections[id] = start + prefix.len() as u32;
        }
        strings
    }

    /// Stores the string that `parts` make up, and returns its offset.
    pub fn add(&mut self, parts: &[&[u8]]) -> u32 {
        let start = self.bytes.len() as u32;
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        self.bytes.push(0);
        start
    }

    pub fn symbol_name(&mut self, image: &Image, symbol: SymbolId) -> u32 {
        match self.symbols[symbol] {
            0 => self.add(&symbol_name(image, symbol)),
            stored => stored,
        }
    }

    pub fn section_name(&self, section: SectionId) -> u32 {
        self.sections[section]
    }

    /// The name of the relocations of a section that has some.
    pub fn relocations_name(&self, section: SectionId) -> u32 {
        self.sections[section] - RELA.len() as u32
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

fn symbol_name<'a>(image: &'a Image, symbol: SymbolId) -> [&'a [u8]; 2] {
    let symbol = &image.symbols[symbol];
    [if symbol.binding == Binding::Temporary { b".L" } else { b"" }, &symbol.name]
}
