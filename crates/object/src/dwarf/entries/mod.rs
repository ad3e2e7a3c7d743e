//! Decides which entries there are and where each goes, and writes the attributes that many kinds share.
//!
//! Asking for a node's entry only places it, under the entry of its scope. Its attributes are written later, from a
//! queue, so nothing recurses and types may refer to each other freely. A type is written once, in the first unit that
//! needs it.

mod globals;
mod subprograms;
mod types;

use std::collections::VecDeque;

use gimli::constants::*;
use limpid_ir::metadata::{Field, Metadata, Node, NodeKind, flags, subprogram_flags};
use limpid_ir::{GlobalId, Md, Module};
use rustc_hash::FxHashMap;

use super::lists::Lists;
use super::tree::{Die, Tree};
use super::{DebugInfo, Defined, Output, Unit};
use crate::image::{Image, Section, SymbolId};

/// A string this short takes no more room in its entry than an offset and a copy elsewhere would.
const MAX_INLINE_STRING: usize = 8;

/// Marks a node whose scopes are being placed, to notice a cycle.
const PLACING: u32 = u32::MAX;

/// How the code uses a subprogram's definition.
#[derive(Clone, Copy)]
enum Usage {
    /// It is this function, and nothing else.
    Only(u32),
    /// It is inlined somewhere, so each copy refers to one abstract entry.
    Inlined,
}

pub(super) struct Entries<'a, 'm> {
    module: &'m Module,
    metadata: &'m Metadata,
    image: &'a Image<'m>,
    version: u16,
    units: &'a mut [Unit<'m>],
    unit_numbers: &'a FxHashMap<Md, u32>,
    functions: &'a [Defined],
    usage: FxHashMap<Md, Usage>,
    /// For each `DIGlobalVariable`, the globals that hold its parts, with their expressions.
    storage: FxHashMap<Md, Vec<(Option<GlobalId>, Node<'m>)>>,
    tree: Tree,
    /// `.debug_str`, and a label at its start.
    strings: Section<'m>,
    strings_start: SymbolId,
    lists: Lists,
    /// By node: one more than its entry or, for a string, than its offset; zero for none yet.
    known: Vec<u32>,
    /// Each unit has its own entry for a namespace.
    namespaces: FxHashMap<(u32, Md), Die>,
    queue: VecDeque<(Die, Md)>,
    chain: Vec<Node<'m>>,
    scope_entries: Vec<Die>,
}

impl<'a, 'm> Entries<'a, 'm> {
    pub fn new(
        info: &'a mut DebugInfo<'m>,
        functions: &'a [Defined],
        image: &'a Image<'m>,
        (strings_start, strings): (SymbolId, Section<'m>),
        lists: Lists,
    ) -> Self {
        Entries {
            module: info.module,
            metadata: &info.module.metadata,
            image,
            version: info.version,
            tree: Tree::new(info.units.len() as u32),
            units: &mut info.units,
            unit_numbers: &info.unit_numbers,
            functions,
            usage: FxHashMap::default(),
            storage: FxHashMap::default(),
            strings,
            strings_start,
            lists,
            known: vec![0; info.module.metadata.table_len()],
            namespaces: FxHashMap::default(),
            queue: VecDeque::new(),
            chain: Vec::new(),
            scope_entries: Vec::new(),
        }
    }

    pub fn add_all(&mut self) {
        self.find_usage();
        self.find_storage();
        for unit in 0..self.units.len() as u32 {
            let node = self.units[unit as usize].node;
            let variables = node.list(Field::Globals).filter_map(|expression| expression.node(Field::Var));
            let types = node.list(Field::Enums).chain(node.list(Field::RetainedTypes));
            for node in variables.chain(types).chain(node.list(Field::Imports)) {
                self.entry(node, unit);
            }
        }
        for index in 0..self.functions.len() {
            self.add_function(index);
            self.drain();
        }
        self.drain();
    }

    fn drain(&mut self) {
        while let Some((die, node)) = self.queue.pop_front() {
            self.tree.link(die);
            self.fill(die, self.metadata.node(node));
        }
    }

    /// Writes the units' own entries, and their line tables, which now have all their files.
    pub fn finish(mut self, lines: &mut Output) -> (Tree, Section<'m>, Lists) {
        for unit in 0..self.units.len() {
            let node = self.units[unit].node;
            self.tree.open(unit as Die, DW_TAG_compile_unit);
            self.string(DW_AT_producer, node, Field::Producer);
            self.tree.unsigned(DW_AT_language, language(node).0.into());
            if let Some(file) = node.node(Field::File) {
                self.string(DW_AT_name, file, Field::Filename);
                self.string(DW_AT_comp_dir, file, Field::Directory);
            }
            self.tree.section_offset(DW_AT_stmt_list, (lines.start, lines.position()));
            self.units[unit].lines.write(self.version, lines);
            match self.units[unit].code[..] {
                [] => {}
                [only] => {
                    self.tree.address(DW_AT_low_pc, only.start, 0);
                    self.tree.word(DW_AT_high_pc, only.size);
                }
                ref code => {
                    self.tree.zero_address(DW_AT_low_pc);
                    self.tree.section_offset(DW_AT_ranges, self.lists.add_code(code));
                }
            }
            self.tree.close();
        }
        (self.tree, self.strings, self.lists)
    }

    fn fill(&mut self, die: Die, node: Node<'m>) {
        match node.kind() {
            NodeKind::Subprogram => self.subprogram(die, node),
            NodeKind::LocalVariable | NodeKind::Label | NodeKind::LexicalBlock => self.abstract_local(die, node),
            NodeKind::GlobalVariable => self.global_variable(die, node),
            NodeKind::Namespace | NodeKind::Module | NodeKind::CommonBlock => self.namespace(die, node),
            NodeKind::ImportedEntity => self.import(die, node),
            _ => self.any_type(die, node),
        }
    }

    #[inline]
    fn slot(&mut self, node: Node) -> &mut u32 {
        &mut self.known[self.metadata.table_index(node.id())]
    }

    /// The node's entry, if it has one yet.
    #[inline]
    fn existing(&mut self, node: Node, unit: u32) -> Option<Die> {
        match node.kind() {
            NodeKind::String => None,
            NodeKind::Namespace => self.namespaces.get(&(unit, node.id())).copied(),
            _ => self.slot(node).checked_sub(1).filter(|&die| die != PLACING - 1),
        }
    }

    /// The entry for a node that `unit` needs. `None` if such a node has none.
    #[inline]
    fn entry(&mut self, node: Node<'m>, unit: u32) -> Option<Die> {
        self.existing(node, unit).or_else(|| has_entry(node).then(|| self.place(node, unit)))
    }

    /// Places a node and those of its scopes that have no entry yet.
    fn place(&mut self, node: Node<'m>, mut unit: u32) -> Die {
        let mut next = Some(node);
        let mut parent = loop {
            let Some(node) = next.filter(|&node| has_entry(node)) else { break unit };
            match self.existing(node, unit) {
                Some(die) => break die,
                None if std::mem::replace(self.slot(node), PLACING) == PLACING => break unit,
                None => self.chain.push(node),
            }
            unit = self.home_unit(node).unwrap_or(unit);
            next = self.enclosing(node);
        };
        while let Some(node) = self.chain.pop() {
            // Code is described by the unit whose ranges and lines cover it.
            let home = self.home_unit(node).filter(|&home| home != self.tree.unit(parent));
            parent = self.tree.reserve(home.unwrap_or(parent));
            self.queue.push_back((parent, node.id()));
            *self.slot(node) = parent + 1;
            if node.kind() == NodeKind::Namespace {
                self.namespaces.insert((self.tree.unit(parent), node.id()), parent);
            }
        }
        parent
    }

    fn home_unit(&self, node: Node) -> Option<u32> {
        self.unit_numbers.get(&node.get(Field::Unit).as_node()?).copied()
    }

    /// The node whose entry holds this one's. Only the abstract copies of locals lie in the entries of blocks; what
    /// else a block declares goes to its subprogram, whose entry is sure to exist.
    fn enclosing(&self, node: Node<'m>) -> Option<Node<'m>> {
        let is_definition = node.int(Field::SpFlags) & subprogram_flags::DEFINITION != 0;
        if is_definition && node.node(Field::Declaration).is_some() {
            return None;
        }
        let is_local = matches!(node.kind(), NodeKind::LocalVariable | NodeKind::Label | NodeKind::LexicalBlock);
        let is_skipped = |scope: &Node| match scope.kind() {
            NodeKind::LexicalBlockFile => true,
            NodeKind::LexicalBlock => !is_local,
            _ => false,
        };
        let scopes = std::iter::successors(node.node(Field::Scope), |scope| scope.node(Field::Scope));
        scopes.take(limpid_ir::limits::MAX_NESTING as usize).find(|scope| !is_skipped(scope))
    }

    /// Adds a last child, and opens it.
    #[inline]
    fn open_child(&mut self, parent: Die, tag: DwTag) -> Die {
        let die = self.tree.add(parent);
        self.tree.open(die, tag);
        die
    }

    /// Refers to the entry of `target`, if there can be one.
    #[inline]
    fn refer(&mut self, name: DwAt, target: Option<Node<'m>>) {
        if let Some(die) = target.and_then(|target| self.entry(target, self.tree.current_unit())) {
            self.tree.reference(name, die);
        }
    }

    #[inline]
    fn refer_to_type(&mut self, ty: Option<Node<'m>>) {
        self.refer(DW_AT_type, ty.filter(|&ty| is_type(ty)));
    }

    fn string(&mut self, name: DwAt, node: Node<'m>, field: Field) {
        let Some(node) = node.node(field) else { return };
        match node.as_string().unwrap_or_default() {
            [] => {}
            text if text.len() <= MAX_INLINE_STRING => self.tree.inline_string(name, text),
            text => {
                if *self.slot(node) == 0 {
                    *self.slot(node) = self.strings.append_string(text) as u32 + 1;
                }
                let offset = *self.slot(node) - 1;
                self.tree.shared_string(name, (self.strings_start, offset));
            }
        }
    }

    #[inline]
    fn name(&mut self, node: Node<'m>) {
        self.string(DW_AT_name, node, Field::Name);
    }

    /// The number of the file of `node` in the open entry's unit.
    #[inline]
    fn file_of(&mut self, node: Node<'m>) -> Option<u64> {
        Some(self.units[self.tree.current_unit() as usize].lines.file(node.node(Field::File)?).into())
    }

    fn declared_at(&mut self, node: Node<'m>) {
        let line = node.int(Field::Line);
        if let Some(file) = (line != 0).then(|| self.file_of(node)).flatten() {
            self.tree.unsigned(DW_AT_decl_file, file);
            self.tree.unsigned(DW_AT_decl_line, line);
        }
    }

    fn alignment(&mut self, node: Node) {
        self.tree.nonzero(DW_AT_alignment, node.int(Field::Align) / 8);
    }

    fn accessibility(&mut self, bits: u64) {
        let access = match bits & flags::ACCESS {
            0 => return,
            flags::PRIVATE => DW_ACCESS_private,
            flags::PROTECTED => DW_ACCESS_protected,
            _ => DW_ACCESS_public,
        };
        self.tree.unsigned(DW_AT_accessibility, access.0.into());
    }

    /// Only in C can a function lack a prototype.
    fn prototyped(&mut self, bits: u64) {
        let is_c = |unit: &Unit| {
            matches!(
                language(unit.node),
                DW_LANG_C89 | DW_LANG_C | DW_LANG_C99 | DW_LANG_C11 | DW_LANG_C17 | DW_LANG_ObjC
            )
        };
        let is_prototyped = bits & flags::PROTOTYPED != 0 && is_c(&self.units[self.tree.current_unit() as usize]);
        self.tree.flag(DW_AT_prototyped, is_prototyped);
    }
}

fn is_type(node: Node) -> bool {
    use NodeKind::*;
    matches!(
        node.kind(),
        BasicType | DerivedType | CompositeType | SubroutineType | StringType | SubrangeType | FixedPointType
    )
}

fn has_entry(node: Node) -> bool {
    use NodeKind::*;
    is_type(node)
        || matches!(node.kind(), Subprogram | LexicalBlock | LocalVariable | Label | GlobalVariable)
        || matches!(node.kind(), Namespace | Module | CommonBlock | ImportedEntity)
}

/// The node's tag, or `otherwise` if it has none that DWARF can hold.
fn tag_of(node: Node, otherwise: DwTag) -> DwTag {
    u16::try_from(node.int(Field::Tag)).ok().filter(|&tag| tag != 0).map_or(otherwise, DwTag)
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
