//! Decides which entries there are and where each goes, and writes the attributes that many kinds share.
//!
//! Asking for a node's entry only places it, under the entry of its scope. Its attributes are written later, from a
//! queue, so nothing recurses and types may refer to each other freely. A type is written once, in the first unit that
//! needs it. Two kinds of entry may have to wait for the module's end: a global variable, for its place, and the
//! definition of a subprogram, for code that may never come.

mod globals;
mod subprograms;
mod types;
mod units;

use std::collections::VecDeque;

use gimli::constants::*;
use limpid_ir::metadata::{Field, Metadata, Node, NodeKind, flags, subprogram_flags};
use limpid_ir::{Md, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Output;
use super::lists::{ListReference, Lists};
use super::split::Skeleton;
use super::tree::{Die, Tree};
use crate::image::{CStrings, Image, SymbolId};
use subprograms::Usage;
use units::Units;

/// A string this short takes no more room in its entry than an offset and a copy elsewhere would.
const MAX_INLINE_STRING: usize = 8;

/// Marks a node whose scopes are being placed, to notice a cycle.
const PLACING: u32 = u32::MAX;

pub(super) struct Entries<'m> {
    module: &'m Module,
    metadata: &'m Metadata,
    version: u16,
    units: Units<'m>,
    tree: Tree,
    /// `.debug_str`, and a label at its start.
    strings: CStrings<'m>,
    strings_start: SymbolId,
    /// In a split unit, the offset of each string by its index.
    string_offsets: Vec<u32>,
    lists: Lists,
    /// By node: one more than its entry or, for a string, than its offset or index; zero for none yet.
    known: Vec<u32>,
    /// Each unit has its own entry for a namespace.
    namespaces: FxHashMap<(u32, Md), Die>,
    /// The subprograms whose entries are not abstract, but hold their code.
    with_code: FxHashSet<Md>,
    queue: VecDeque<(Die, Md)>,
    /// What has left the queue without being written.
    waiting: Vec<(Die, Md)>,
    chain: Vec<Node<'m>>,
    /// For each scope of a function: the entry that holds its children, and the list of its ranges.
    scope_entries: Vec<(Die, Option<ListReference>)>,
}

/// All entries, and what they refer to.
pub(super) struct Finished<'m> {
    pub tree: Tree,
    pub strings: CStrings<'m>,
    pub string_offsets: Vec<u32>,
    pub lists: Lists,
}

impl<'m> Entries<'m> {
    pub fn new(module: &'m Module, version: u16, strings_start: SymbolId, lists: Lists) -> Self {
        let units = Units::new(module, version, lists.addresses.is_some());
        let mut entries = Entries {
            module,
            metadata: &module.metadata,
            version,
            tree: Tree::new(units.list.len() as u32),
            units,
            strings: CStrings::default(),
            strings_start,
            string_offsets: Vec::new(),
            lists,
            known: vec![0; module.metadata.table_len()],
            namespaces: FxHashMap::default(),
            with_code: FxHashSet::default(),
            queue: VecDeque::new(),
            waiting: Vec::new(),
            chain: Vec::new(),
            scope_entries: Vec::new(),
        };
        entries.place_listed();
        entries
    }

    fn drain(&mut self) {
        while let Some((die, id)) = self.queue.pop_front() {
            self.tree.link(die);
            let node = self.metadata.node(id);
            match node.kind() {
                NodeKind::Subprogram if self.tree.is_closed(die) => {}
                NodeKind::Subprogram if !is_definition(node) => self.subprogram(die, node, Usage::None),
                NodeKind::Subprogram | NodeKind::GlobalVariable => self.waiting.push((die, id)),
                NodeKind::LocalVariable | NodeKind::Label | NodeKind::LexicalBlock => self.abstract_local(die, node),
                NodeKind::Namespace | NodeKind::Module | NodeKind::CommonBlock => self.namespace(die, node),
                NodeKind::ImportedEntity => self.import(die, node),
                _ => self.any_type(die, node),
            }
        }
    }

    /// Writes what has waited, then the units' own entries, and their line tables, which now have all their files.
    pub fn finish(mut self, image: &Image, lines: &mut Output, skeleton: Option<&mut Skeleton>) -> Finished<'m> {
        let mut storage = self.find_storage(image);
        self.drain();
        let mut written = 0;
        while let Some(&(die, id)) = self.waiting.get(written) {
            let node = self.metadata.node(id);
            if node.kind() == NodeKind::GlobalVariable {
                self.global_variable(die, node, storage.remove(&id).unwrap_or_default());
            } else if !self.tree.is_closed(die) {
                self.subprogram(die, node, Usage::None);
            }
            self.drain();
            written += 1;
        }
        match skeleton {
            Some(skeleton) => self.write_split_unit(lines, skeleton),
            None => self.write_units(lines),
        }
        Finished { tree: self.tree, strings: self.strings, string_offsets: self.string_offsets, lists: self.lists }
    }

    #[inline]
    fn slot(&mut self, node: Node) -> &mut u32 {
        // Textual bodies add nodes as they are decoded.
        let index = self.metadata.table_index(node.id());
        if index >= self.known.len() {
            self.known.resize(index + 1, 0);
        }
        &mut self.known[index]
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
            unit = self.units.home_of(node).unwrap_or(unit);
            next = self.enclosing(node);
        };
        while let Some(node) = self.chain.pop() {
            // Code is described by the unit whose ranges and lines cover it.
            let home = self.units.home_of(node).filter(|&home| home != self.tree.unit(parent));
            parent = self.tree.reserve(home.unwrap_or(parent));
            self.queue.push_back((parent, node.id()));
            *self.slot(node) = parent + 1;
            if node.kind() == NodeKind::Namespace {
                self.namespaces.insert((self.tree.unit(parent), node.id()), parent);
            }
        }
        parent
    }

    /// The node whose entry holds this one's. Only the abstract copies of locals lie in the entries of blocks; what
    /// else a block declares goes to its subprogram, whose entry is sure to exist.
    fn enclosing(&self, node: Node<'m>) -> Option<Node<'m>> {
        if is_definition(node) && node.node(Field::Declaration).is_some() {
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
            text if self.lists.addresses.is_some() => self.indexed_string(name, node, text),
            text => {
                if *self.slot(node) == 0 {
                    *self.slot(node) = self.strings.push(text) as u32 + 1;
                }
                let offset = *self.slot(node) - 1;
                self.tree.shared_string(name, (self.strings_start, offset));
            }
        }
    }

    fn indexed_string(&mut self, name: DwAt, node: Node<'m>, text: &'m [u8]) {
        if *self.slot(node) == 0 {
            self.string_offsets.push(self.strings.push(text) as u32);
            *self.slot(node) = self.string_offsets.len() as u32;
        }
        let index = *self.slot(node) - 1;
        self.tree.index(name, if self.version >= 5 { DW_FORM_strx } else { DW_FORM_GNU_str_index }, index);
    }

    #[inline]
    fn address(&mut self, name: DwAt, symbol: SymbolId, offset: u32) {
        let Some(addresses) = &mut self.lists.addresses else { return self.tree.address(name, symbol, offset) };
        let form = if self.version >= 5 { DW_FORM_addrx } else { DW_FORM_GNU_addr_index };
        self.tree.index(name, form, addresses.index(symbol, offset));
    }

    #[inline]
    fn name(&mut self, node: Node<'m>) {
        self.string(DW_AT_name, node, Field::Name);
    }

    /// The number of the file of `node` in the open entry's unit.
    #[inline]
    fn file_of(&mut self, node: Node<'m>) -> Option<u64> {
        Some(self.units.list[self.tree.current_unit() as usize].lines.file(node.node(Field::File)?).into())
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
        let is_prototyped = bits & flags::PROTOTYPED != 0 && self.units.list[self.tree.current_unit() as usize].is_c();
        self.tree.flag(DW_AT_prototyped, is_prototyped);
    }
}

fn is_definition(subprogram: Node) -> bool {
    subprogram.int(Field::SpFlags) & subprogram_flags::DEFINITION != 0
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
