//! The compile units: which code each covers, its line table, and its own entry.

use std::hash::{DefaultHasher, Hash, Hasher};

use gimli::constants::*;
use limpid_ir::metadata::{Field, Node};
use limpid_ir::{Md, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::lines::LineTable;
use super::super::lists::Lists;
use super::super::split::Skeleton;
use super::super::tree::{Die, Tree};
use super::super::{Defined, Output};
use super::Entries;
use crate::PlacedFunction;

pub(super) struct Unit<'m> {
    pub node: Node<'m>,
    pub lines: LineTable<'m>,
    /// Its functions, with neighbours in one section joined.
    code: Vec<PlacedFunction>,
}

impl Unit<'_> {
    pub fn is_c(&self) -> bool {
        matches!(language(self.node), DW_LANG_C89 | DW_LANG_C | DW_LANG_C99 | DW_LANG_C11 | DW_LANG_C17 | DW_LANG_ObjC)
    }

    /// Says, in the open entry, where its lines and its code are.
    fn locate(&self, version: u16, tree: &mut Tree, lines: &mut Output, lists: &mut Lists) {
        tree.section_offset(DW_AT_stmt_list, (lines.start, lines.position()));
        self.lines.write(version, lines);
        match self.code[..] {
            [] => {}
            [only] => {
                tree.address(DW_AT_low_pc, only.start, 0);
                tree.word(DW_AT_high_pc, only.size);
            }
            ref code => {
                tree.zero_address(DW_AT_low_pc);
                tree.section_offset(DW_AT_ranges, lists.add_code(code));
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Units<'m> {
    pub list: Vec<Unit<'m>>,
    numbers: FxHashMap<Md, u32>,
    /// The unit of the function that was placed last.
    last: Option<u32>,
}

impl<'m> Units<'m> {
    /// One split unit cannot refer to another's entries, so there the first stands for all, as in LLVM.
    pub fn new(module: &'m Module, version: u16, is_split: bool) -> Self {
        let mut units = Self::default();
        for node in module.debug_units() {
            units.numbers.entry(node.id()).or_insert_with(|| {
                if is_split && !units.list.is_empty() {
                    return 0;
                }
                units.list.push(Unit {
                    node,
                    lines: LineTable::new(version, node.node(Field::File)),
                    code: Vec::new(),
                });
                units.list.len() as u32 - 1
            });
        }
        units
    }

    /// The unit that a node names as its own.
    pub fn home_of(&self, node: Node) -> Option<u32> {
        self.numbers.get(&node.get(Field::Unit).as_node()?).copied()
    }
}

impl<'m> Entries<'m> {
    /// Places what the units list for themselves.
    pub(super) fn place_listed(&mut self) {
        let mut seen = FxHashSet::default();
        for node in self.module.debug_units().filter(|node| seen.insert(node.id())) {
            let unit = self.units.numbers[&node.id()];
            let variables = node.list(Field::Globals).filter_map(|expression| expression.node(Field::Var));
            let types = node.list(Field::Enums).chain(node.list(Field::RetainedTypes));
            for node in variables.chain(types).chain(node.list(Field::Imports)) {
                self.entry(node, unit);
            }
        }
    }

    /// Adds a function to its unit, if it has one, and writes its entries and those that they lead to.
    pub fn add_function(&mut self, function: Defined) {
        let Defined { info, placed } = function;
        let subprogram = info.subprogram().map(|id| self.metadata.node(id));
        let number = subprogram.and_then(|node| self.units.home_of(node));
        let follows = std::mem::replace(&mut self.units.last, number) == number;
        let (Some(subprogram), Some(number)) = (subprogram, number) else { return };
        let unit = &mut self.units.list[number as usize];
        unit.lines.add_function(self.metadata, placed, &info.rows);
        match unit.code.last_mut() {
            Some(last) if follows && last.section == placed.section => {
                last.size = (placed.offset - last.offset) as u32 + placed.size;
            }
            _ => unit.code.push(placed),
        }
        self.describe_code(subprogram, function, number);
    }

    pub(super) fn write_units(&mut self, lines: &mut Output) {
        for unit in 0..self.units.list.len() {
            self.open_unit(unit);
            self.units.list[unit].locate(self.version, &mut self.tree, lines, &mut self.lists);
            self.tree.close();
        }
    }

    pub(super) fn write_split_unit(&mut self, lines: &mut Output, skeleton: &mut Skeleton) {
        self.open_unit(0);
        // The id tells a debugger whether a `.dwo` file is the one that was made with the object.
        let mut hasher = DefaultHasher::new();
        (&skeleton.file, &self.strings).hash(&mut hasher);
        self.tree.hash_attributes(&mut hasher);
        self.lists.hash_bytes(&mut hasher);
        skeleton.id = hasher.finish();
        skeleton.identify(&mut self.tree);
        self.tree.close();

        let unit = &self.units.list[0];
        let directory = unit.node.node(Field::File).map_or(&[][..], |file| file.string(Field::Directory));
        let tree = skeleton.open(directory, self.lists.ranges_start());
        unit.locate(self.version, tree, lines, &mut self.lists);
        tree.close();
    }

    fn open_unit(&mut self, unit: usize) {
        let node = self.units.list[unit].node;
        self.tree.open(unit as Die, DW_TAG_compile_unit);
        self.string(DW_AT_producer, node, Field::Producer);
        self.tree.unsigned(DW_AT_language, language(node).0.into());
        if let Some(file) = node.node(Field::File) {
            self.string(DW_AT_name, file, Field::Filename);
            self.string(DW_AT_comp_dir, file, Field::Directory);
        }
    }
}

/// A unit may give its language in the manner of DWARF 6, as a name and a version.
fn language(unit: Node) -> DwLang {
    match unit.get(Field::SourceLanguageName).as_int() {
        None | Some(0) => DwLang(unit.int(Field::Language) as u16),
        Some(0x04) => DW_LANG_C_plus_plus_14,
        Some(0x07) => DW_LANG_D,
        Some(0x09) => DW_LANG_Fortran08,
        Some(0x19) => DW_LANG_Rust,
        Some(0x1a) => DW_LANG_Swift,
        Some(_) => DW_LANG_C11,
    }
}
