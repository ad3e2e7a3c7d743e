//! Debug info, as DWARF 4 or 5.
//!
//! A [`Describer`] turns each compiled function into a [`FunctionInfo`], on any thread. [`DebugInfo`] gathers those in
//! the module's order and, once every global has its place, writes the sections into the image. Entries go straight to
//! bytes, and only for the metadata that a function, a variable or a unit's own lists lead to.
//!
//! Metadata is not trusted to be well formed: what makes no sense is left out, and every walk ends.

// DWARF spells its constants in mixed case.
#![allow(non_upper_case_globals)]

mod entries;
mod expression;
mod function;
mod lines;
mod lists;
mod tree;

pub use function::{Describer, FunctionInfo};

use limpid_ir::metadata::{Field, Node};
use limpid_ir::{Md, Module};
use rustc_hash::FxHashMap;

use crate::PlacedFunction;
use crate::image::{Image, Relocation, SectionId, SectionSpec, SymbolId};
use lines::LineTable;

/// A compile unit.
struct Unit<'m> {
    node: Node<'m>,
    lines: LineTable<'m>,
    /// Its functions, with neighbours in one section joined.
    code: Vec<PlacedFunction>,
}

/// A function that has its place.
struct Defined {
    info: FunctionInfo,
    placed: PlacedFunction,
    unit: u32,
}

pub struct DebugInfo<'m> {
    module: &'m Module,
    version: u16,
    units: Vec<Unit<'m>>,
    unit_numbers: FxHashMap<Md, u32>,
    functions: Vec<Defined>,
    /// The unit of the last function, if nothing has been placed since.
    last_unit: Option<u32>,
}

impl<'m> DebugInfo<'m> {
    /// `None` if the module asks for no debug info.
    pub fn new(module: &'m Module) -> Option<Self> {
        let version = if module.int_flag("Dwarf Version").is_some_and(|version| version >= 5) { 5 } else { 4 };
        let (mut units, mut unit_numbers) = (Vec::new(), FxHashMap::default());
        for node in module.debug_units() {
            unit_numbers.entry(node.id()).or_insert_with(|| {
                units.push(Unit { node, lines: LineTable::new(version, node.node(Field::File)), code: Vec::new() });
                units.len() as u32 - 1
            });
        }
        (!units.is_empty()).then(|| Self {
            module,
            version,
            units,
            unit_numbers,
            functions: Vec::new(),
            last_unit: None,
        })
    }

    /// Takes every function in the order that they were placed, with or without debug info.
    pub fn add_function(&mut self, placed: PlacedFunction, info: Option<FunctionInfo>) {
        let metadata = &self.module.metadata;
        let unit_of = |info: &FunctionInfo| metadata.node(info.subprogram).get(Field::Unit).as_node();
        let number = info.as_ref().and_then(unit_of).and_then(|unit| self.unit_numbers.get(&unit)).copied();
        let follows = std::mem::replace(&mut self.last_unit, number) == number;
        let (Some(mut info), Some(number)) = (info, number) else { return };
        let unit = &mut self.units[number as usize];
        unit.lines.add_function(metadata, placed, &std::mem::take(&mut info.rows));
        match unit.code.last_mut() {
            Some(last) if follows && last.section == placed.section => {
                last.size = (placed.offset - last.offset) as u32 + placed.size;
            }
            _ => unit.code.push(placed),
        }
        self.functions.push(Defined { info, placed, unit: number });
    }

    /// Adds the `.debug_*` sections.
    pub fn finish(mut self, image: &mut Image<'m>) {
        let v5 = self.version >= 5;
        let mut open = |name: &'static str, spec| Output::open(image, name, spec);
        let mut abbreviations = open(".debug_abbrev", SectionSpec::UNLOADED);
        let mut info = open(".debug_info", SectionSpec::UNLOADED);
        let mut lines = open(".debug_line", SectionSpec::UNLOADED);
        let ranges = open(if v5 { ".debug_rnglists" } else { ".debug_ranges" }, SectionSpec::UNLOADED);
        let locations = open(if v5 { ".debug_loclists" } else { ".debug_loc" }, SectionSpec::UNLOADED);

        let strings_section = image.section(b".debug_str", SectionSpec::UNLOADED_STRINGS);
        let strings = (image.label(strings_section, 0), image.sections[strings_section].clone());
        let lists = lists::Lists::new(self.version, ranges, locations);
        let functions = std::mem::take(&mut self.functions);
        let mut entries = entries::Entries::new(&mut self, &functions, image, strings, lists);
        entries.add_all();
        let (mut tree, strings, lists) = entries.finish(&mut lines);
        image.sections[strings_section] = strings;
        tree.write(self.version, &mut info, &mut abbreviations);
        for output in [abbreviations, info, lines].into_iter().chain(lists.finish()) {
            let section = &mut image.sections[output.section];
            (section.bytes, section.relocations) = (output.bytes, output.relocations);
        }
    }
}

/// One section being written.
struct Output {
    section: SectionId,
    /// A label at the section's first byte.
    start: SymbolId,
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
    /// The relocations for a section offset and for an address.
    offset_kind: u32,
    address_kind: u32,
}

impl Output {
    /// Takes over the section's contents, which assembly in the module may have started.
    fn open(image: &mut Image, name: &'static str, spec: SectionSpec) -> Output {
        let section = image.section(name.as_bytes(), spec);
        let absolute = |size| image.machine.absolute(size).expect("every machine has 32- and 64-bit addresses");
        let (offset_kind, address_kind) = (absolute(4), absolute(8));
        let bytes = std::mem::take(&mut image.sections[section].bytes);
        let relocations = std::mem::take(&mut image.sections[section].relocations);
        Output { section, start: image.label(section, 0), bytes, relocations, offset_kind, address_kind }
    }

    fn position(&self) -> u32 {
        self.bytes.len() as u32
    }

    fn address(&mut self, symbol: SymbolId, addend: u32) {
        let offset = self.position().into();
        self.relocations.push(Relocation { offset, kind: self.address_kind, symbol, addend: addend.into() });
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
