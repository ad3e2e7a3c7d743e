//! Debug info, as DWARF 4 or 5.
//!
//! A [`Describer`] turns each compiled function into a [`FunctionInfo`], on any thread. [`DebugInfo`] takes those in
//! the module's order and writes their entries at once, while later functions compile. Entries go straight to bytes,
//! and only for the metadata that a function, a variable or a unit's own lists lead to.
//!
//! Metadata is not trusted to be well formed: what makes no sense is left out, and every walk ends.

// DWARF spells its constants in mixed case.
#![allow(non_upper_case_globals)]

mod entries;
mod expression;
mod function;
mod lines;
mod lists;
mod split;
mod tree;

pub use function::{Describer, FunctionInfo};
pub use split::SplitDwarf;

use limpid_ir::Module;

use crate::PlacedFunction;
use crate::image::{Definition, Image, RelocKind, Relocation, SectionFlags, SectionId, SectionSpec, SymbolId};
use entries::{Entries, Finished};
use lists::Lists;
use split::{Skeleton, write_string_offsets};
use tree::UnitKind;

pub struct DebugInfo<'m> {
    version: u16,
    entries: Entries<'m>,
    abbreviations: Output,
    info: Output,
    lines: Output,
    strings: Output,
    /// With split DWARF: the skeleton, and `.debug_str_offsets.dwo`.
    split: Option<(Skeleton, Output)>,
    /// The `.dwo` file, if it is a separate one.
    dwo: Option<Image<'m>>,
}

impl<'m> DebugInfo<'m> {
    /// Adds the `.debug_*` sections, still empty. `None` if the module asks for no debug info.
    pub fn new(module: &'m Module, image: &mut Image<'m>, split: Option<SplitDwarf>) -> Option<Self> {
        module.debug_units().next()?;
        let v5 = module.int_flag("Dwarf Version").is_some_and(|version| version >= 5);
        let version = if v5 { 5 } else { 4 };
        if let Some(split) = split {
            return Some(Self::new_split(module, version, image, split));
        }
        let mut open = |name| Output::open(image, name, SectionSpec::UNLOADED);
        let abbreviations = open(".debug_abbrev");
        let info = open(".debug_info");
        let lines = open(".debug_line");
        let ranges = open(if v5 { ".debug_rnglists" } else { ".debug_ranges" });
        let locations = open(if v5 { ".debug_loclists" } else { ".debug_loc" });
        let strings = Output::open(image, ".debug_str", SectionSpec::UNLOADED_STRINGS);
        let entries = Entries::new(module, version, strings.start, Lists::new(version, ranges, locations));
        Some(Self { version, entries, abbreviations, info, lines, strings, split: None, dwo: None })
    }

    fn new_split(module: &'m Module, version: u16, image: &mut Image<'m>, split: SplitDwarf) -> Self {
        let v5 = version >= 5;
        let skeleton = Skeleton::new(version, split.file, image);
        let lines = Output::open(image, ".debug_line", SectionSpec::UNLOADED);
        let ranges = Output::open(image, if v5 { ".debug_rnglists" } else { ".debug_ranges" }, SectionSpec::UNLOADED);

        let mut dwo = split.is_separate.then(|| Image::empty(image.platform));
        let home = dwo.as_mut().unwrap_or(image);
        let mut open = |name, spec: SectionSpec| Output {
            is_dwo: true,
            ..Output::open(home, name, spec.plus(SectionFlags::EXCLUDE))
        };
        let abbreviations = open(".debug_abbrev.dwo", SectionSpec::UNLOADED);
        let info = open(".debug_info.dwo", SectionSpec::UNLOADED);
        let split_ranges = v5.then(|| open(".debug_rnglists.dwo", SectionSpec::UNLOADED));
        let locations = open(if v5 { ".debug_loclists.dwo" } else { ".debug_loc.dwo" }, SectionSpec::UNLOADED);
        let strings = open(".debug_str.dwo", SectionSpec::UNLOADED_STRINGS);
        let string_offsets = open(".debug_str_offsets.dwo", SectionSpec::UNLOADED);
        let entries =
            Entries::new(module, version, strings.start, Lists::split(version, ranges, split_ranges, locations));
        Self { version, entries, abbreviations, info, lines, strings, split: Some((skeleton, string_offsets)), dwo }
    }

    /// Takes every function in the order that they were placed, with or without debug info.
    pub fn add_function(&mut self, placed: PlacedFunction, info: &FunctionInfo) {
        self.entries.add_function(Defined { info, placed });
    }

    /// Fills the sections, once every global has its place. Returns the `.dwo` file, if there is a separate one.
    pub fn finish(self, image: &mut Image<'m>) -> Option<Image<'m>> {
        let Self { version, entries, mut abbreviations, mut info, mut lines, strings, mut split, mut dwo } = self;
        let skeleton = split.as_mut().map(|(skeleton, _)| skeleton);
        let Finished { mut tree, strings: texts, string_offsets, lists } = entries.finish(image, &mut lines, skeleton);
        let kind = split.as_ref().map_or(UnitKind::Whole, |(skeleton, _)| UnitKind::Split(skeleton.id));
        tree.write(version, kind, &mut info, &mut abbreviations);
        let strings_section = strings.section;
        let mut outputs = vec![abbreviations, info, lines, strings];
        if let Some(((skeleton, mut offsets), addresses)) = split.zip(lists.addresses.as_ref()) {
            write_string_offsets(version, &string_offsets, &mut offsets);
            outputs.push(offsets);
            outputs.extend(skeleton.finish(addresses));
        }
        for output in outputs.into_iter().chain(lists.finish()) {
            let home = dwo.as_mut().filter(|_| output.is_dwo).unwrap_or(image);
            output.close(home);
        }
        dwo.as_mut().unwrap_or(image).sections[strings_section].end_with(texts);
        dwo
    }
}

/// A function that has its place.
#[derive(Clone, Copy)]
struct Defined<'a> {
    info: &'a FunctionInfo,
    placed: PlacedFunction,
}

/// Our part of one section. It follows whatever the module's assembly puts there.
struct Output {
    section: SectionId,
    /// A label at its first byte.
    start: SymbolId,
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
    is_dwo: bool,
}

impl Output {
    fn open(image: &mut Image, name: &'static str, spec: SectionSpec) -> Output {
        let section = image.section(name.as_bytes(), spec);
        let start = image.label(section, 0);
        Output { section, start, bytes: Vec::new(), relocations: Vec::new(), is_dwo: false }
    }

    fn close(self, image: &mut Image) {
        let section = &mut image.sections[self.section];
        let base = section.size();
        image.symbols[self.start].definition = Definition::At(self.section, base);
        if base == 0 && section.relocations.is_empty() {
            section.bytes = self.bytes;
            section.relocations = self.relocations;
        } else {
            section.bytes.extend(self.bytes);
            let moved = |relocation: Relocation| Relocation { offset: base + relocation.offset, ..relocation };
            section.relocations.extend(self.relocations.into_iter().map(moved));
        }
    }

    fn position(&self) -> u32 {
        self.bytes.len() as u32
    }

    fn address(&mut self, symbol: SymbolId, addend: u32) {
        let offset = self.position().into();
        self.relocations.push(Relocation { offset, kind: RelocKind::Abs64, symbol, addend: addend.into() });
        self.bytes.extend([0; 8]);
    }

    /// Leaves room for the length of what follows, which [`end_length`](Self::end_length) fills in.
    fn begin_length(&mut self) -> usize {
        self.bytes.extend([0; 4]);
        self.bytes.len()
    }

    fn end_length(&mut self, start: usize) {
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }
}

/// Appends `text` up to any zero in it, and a zero.
fn push_c_string(out: &mut Vec<u8>, text: &[u8]) {
    out.extend_from_slice(&text[..memchr::memchr(0, text).unwrap_or(text.len())]);
    out.push(0);
}
