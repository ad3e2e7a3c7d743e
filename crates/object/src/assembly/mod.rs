//! Prints an [`Image`] as GNU assembly, which assembles to the same bytes at the same offsets in each section.
//!
//! Exception tables, jump tables and debug info hold offsets as plain numbers, and rely on that.

mod code;
mod data;
mod directives;
mod fill;
mod names;

use std::io::Write;

use cranelift_entity::SecondaryMap;
use limpid_ir::Invalid;
use rustc_hash::FxHashSet;

pub use code::{Line, Listing};

use crate::Disassembler;
use crate::image::{CodeRange, Definition, Image, Relocation, SectionId, SymbolId};
use names::Names;

/// Appends formatted text to a byte vector, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut $out, format_args!($($format)*));
    }};
}
use put;

/// What stands in one section, each kind sorted by offset.
#[derive(Clone, Default)]
struct Marks<'a> {
    symbols: Vec<(u64, SymbolId)>,
    code: Vec<&'a CodeRange>,
}

struct Printer<'a> {
    image: &'a Image<'a>,
    names: Names,
    disassembler: &'a dyn Disassembler,
    out: Vec<u8>,
}

/// Why assembly text could not be written.
#[derive(Debug)]
pub enum AssemblyError {
    Unprintable(Invalid),
    Io(std::io::Error),
}

impl Image<'_> {
    /// `preamble` is the line that selects the disassembler's syntax, if that needs one.
    pub fn write_assembly(
        &mut self,
        disassembler: &dyn Disassembler,
        preamble: &str,
        out: &mut dyn Write,
    ) -> Result<(), AssemblyError> {
        self.sort_relocations();
        self.sections.values_mut().for_each(|section| section.gather_strings());
        if let Some(symbol) = self.symbols.values().find(|symbol| symbol.name.contains(&b'\n')) {
            let message =
                format!("assembly text cannot spell the symbol '{}'; use -filetype=obj", symbol.name.escape_ascii());
            return Err(AssemblyError::Unprintable(Invalid::new(message)));
        }
        let names = Names::new(self);
        let mut printer = Printer { image: self, names, disassembler, out: preamble.into() };
        let used = self.used_symbols();
        let mut marks = SecondaryMap::<SectionId, Marks>::new();
        for (id, symbol) in &self.symbols {
            match symbol.definition {
                Definition::At(section, offset) if used[id] || !symbol.name.is_empty() => {
                    marks[section].symbols.push((offset, id));
                }
                _ => {}
            }
        }
        self.code_ranges.iter().for_each(|range| marks[range.section].code.push(range));

        printer.file();
        let mut seen = FxHashSet::default();
        // A section that is linked to a symbol must follow that symbol's definition.
        let (linked, free): (Vec<_>, Vec<_>) =
            self.sections.keys().partition(|&id| self.sections[id].spec.linked_to.is_some());
        for id in free.into_iter().chain(linked) {
            if marks[id].symbols.is_empty() && printer.comment_section(id) {
                continue;
            }
            marks[id].symbols.sort_unstable();
            printer.section_header(id, &mut seen);
            printer.section_body(id, &marks[id], out).map_err(AssemblyError::Io)?;
        }
        self.symbols.keys().for_each(|id| printer.placeless_symbol(id, used[id]));
        out.write_all(&printer.out).map_err(AssemblyError::Io)
    }

    fn sort_relocations(&mut self) {
        self.sections.values_mut().for_each(|section| section.relocations.sort_by_key(|it| it.offset));
    }

    fn used_symbols(&self) -> SecondaryMap<SymbolId, bool> {
        let mut used = SecondaryMap::new();
        self.sections.values().flat_map(|section| &section.relocations).for_each(|it| used[it.symbol] = true);
        self.sections.values().filter_map(|section| section.spec.linked_to).for_each(|symbol| used[symbol] = true);
        for eh_info in self.code_ranges.iter().filter_map(|range| range.eh_info) {
            used[eh_info.personality] = true;
            used[eh_info.lsda] = true;
        }
        used
    }
}

impl Printer<'_> {
    fn section_body(&mut self, id: SectionId, marks: &Marks, sink: &mut dyn Write) -> std::io::Result<()> {
        let size = self.image.sections[id].size();
        let mut symbols = marks.symbols.as_slice();
        let mut code = marks.code.as_slice();
        let mut position = 0;
        loop {
            if self.out.len() > 64 << 10 {
                sink.write_all(&self.out)?;
                self.out.clear();
            }
            self.labels(&mut symbols, position);
            if let Some((range, rest)) = code.split_first().filter(|(range, _)| range.start == position) {
                self.code(range, &mut symbols);
                position = range.end;
                code = rest;
            } else if position < size {
                let next_symbol = symbols.first().map_or(size, |&(offset, _)| offset.min(size));
                let stop = code.first().map_or(next_symbol, |range| range.start.min(next_symbol));
                position = self.data(id, position, stop);
            } else {
                break;
            }
        }
        for relocation in relocations_in(&self.image.sections[id].relocations, size, u64::MAX) {
            self.raw_relocation(relocation, position);
        }
        // Aliases may point outside their section.
        symbols.iter().for_each(|&(offset, symbol)| self.label(symbol, offset.wrapping_sub(position) as i64));
        Ok(())
    }

    /// Prints the symbols up to `position`, and takes them off the list.
    fn labels(&mut self, symbols: &mut &[(u64, SymbolId)], position: u64) {
        while let Some((&(offset, symbol), rest)) = symbols.split_first().filter(|(first, _)| first.0 <= position) {
            self.label(symbol, offset.wrapping_sub(position) as i64);
            *symbols = rest;
        }
    }
}

/// Those of a section's sorted relocations that start in `start..end`.
fn relocations_in(relocations: &[Relocation], start: u64, end: u64) -> &[Relocation] {
    let rest = &relocations[relocations.partition_point(|it| it.offset < start)..];
    &rest[..rest.partition_point(|it| it.offset < end)]
}
