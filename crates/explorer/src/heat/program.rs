//! A profiled program or library: which of its functions each site is in.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use limpid_demangle::{Detail, demangle};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SectionIndex, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Heat, Site};

/// A program is loaded at a multiple of this.
const PAGE_SIZE: u64 = 4096;

struct Function<'a> {
    names: Vec<&'a str>,
    size: u64,
    section: SectionIndex,
}

pub struct Program<'a> {
    /// By address.
    functions: BTreeMap<u64, Function<'a>>,
    by_page_offset: FxHashMap<u64, Vec<u64>>,
    /// Each way to spell a name, with the addresses that have it.
    by_spelling: OnceCell<FxHashMap<String, Vec<u64>>>,
}

impl<'a> Program<'a> {
    /// The heat of each function that has any, under each of its symbols. An error completes "…, which".
    pub fn heat(
        path: &Path,
        build_id: Option<&String>,
        profiled: SystemTime,
        costs: &FxHashMap<Site, u64>,
    ) -> Result<Vec<(String, Arc<Heat>)>, &'static str> {
        let metadata = path.metadata().ok().filter(|it| it.is_file()).ok_or("is not there")?;
        let bytes = std::fs::read(path).map_err(|_| "cannot be read")?;
        let file = ElfFile64::<Endianness>::parse(&*bytes).map_err(|_| "is no 64-bit ELF file")?;
        let own_id =
            file.build_id().ok().flatten().map(|id| String::from_iter(id.iter().map(|it| format!("{it:02x}"))));
        let has_changed = match build_id.zip(own_id) {
            // `perf` pads a short id with zeros.
            Some((recorded, own)) => !recorded.starts_with(&own),
            None => metadata.modified().is_ok_and(|modified| modified > profiled),
        };
        if has_changed {
            return Err("has changed since the profile was taken");
        }
        let program = Program::of(&file);
        let mut heats: BTreeMap<u64, Heat> = BTreeMap::new();
        for (site, &cost) in costs {
            let Some((address, offset)) = program.locate(site) else { continue };
            let heat = heats.entry(address).or_default();
            heat.total = heat.total.saturating_add(cost);
            if let Some(offset) = offset {
                let sum = heat.by_offset.entry(offset as u32).or_default();
                *sum = sum.saturating_add(cost);
            }
        }
        let mut named = Vec::new();
        for (address, heat) in heats {
            let Function { names, size, section } = &program.functions[&address];
            let code = file.section_by_index(*section).ok().and_then(|it| it.data_range(address, *size).ok()?);
            let heat = Arc::new(Heat { bytes: code.unwrap_or_default().to_vec(), ..heat });
            named.extend(names.iter().map(|&name| (name.to_owned(), heat.clone())));
        }
        Ok(named)
    }

    fn of(file: &ElfFile64<'a, Endianness>) -> Program<'a> {
        let mut functions = BTreeMap::new();
        let symbols = file.symbols().chain(file.dynamic_symbols());
        for symbol in symbols.filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0) {
            let (Ok(name), Some(section)) = (symbol.name(), symbol.section_index()) else { continue };
            let function = Function { names: Vec::new(), size: symbol.size(), section };
            let names = &mut functions.entry(symbol.address()).or_insert(function).names;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let mut by_page_offset: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
        functions.keys().for_each(|&address| by_page_offset.entry(address % PAGE_SIZE).or_default().push(address));
        Program { functions, by_page_offset, by_spelling: OnceCell::new() }
    }

    /// The address of the site's function, and its offset there. A site that may be in either of two is in none.
    fn locate(&self, site: &Site) -> Option<(u64, Option<u64>)> {
        let only = |addresses: &[u64]| addresses.first().copied().filter(|_| addresses.len() == 1);
        match *site {
            Site::Address(address) => {
                let (&start, function) = self.functions.range(..=address).next_back()?;
                (address - start < function.size).then_some((start, Some(address - start)))
            }
            Site::InSymbol { ref name, start, offset } => {
                let fitting = |is_named: &dyn Fn(&str) -> bool| {
                    let mut addresses = self.by_page_offset.get(&(start % PAGE_SIZE))?.clone();
                    addresses.retain(|address| {
                        let function = &self.functions[address];
                        offset < function.size && function.names.iter().any(|symbol| is_named(symbol))
                    });
                    only(&addresses)
                };
                let address = fitting(&|symbol| symbol == name)
                    .or_else(|| fitting(&|symbol| spellings(symbol).contains(&plain(name))))
                    .or_else(|| fitting(&|symbol| has_words_of(symbol, name)))?;
                Some((address, Some(offset)))
            }
            Site::Symbol(ref name) => Some((only(self.by_spelling().get(&plain(name))?)?, None)),
        }
    }

    fn by_spelling(&self) -> &FxHashMap<String, Vec<u64>> {
        self.by_spelling.get_or_init(|| {
            let mut table: FxHashMap<String, Vec<u64>> = FxHashMap::default();
            for (&address, function) in &self.functions {
                for spelling in function.names.iter().flat_map(|symbol| spellings(symbol)) {
                    let addresses = table.entry(spelling).or_default();
                    addresses.extend((addresses.last() != Some(&address)).then_some(address));
                }
            }
            table
        })
    }
}

/// Demanglers differ in their blanks.
fn plain(name: &str) -> String {
    name.replace(' ', "")
}

fn spellings(symbol: &str) -> [String; 3] {
    [symbol, &demangle(symbol, Detail::Name), &demangle(symbol, Detail::Signature)].map(plain)
}

/// Whether another demangler may have made `name` of `symbol`: they start with the same words.
fn has_words_of(symbol: &str, name: &str) -> bool {
    let ours = demangle(symbol, Detail::Name);
    let start = name.split(['<', '(', '{']).next().unwrap_or_default();
    ours != symbol && start.split(|letter: char| !letter.is_alphanumeric() && letter != '_').all(|it| ours.contains(it))
}
