//! Metadata: strings, wrapped constants, tuples and debug-info nodes, all in one store for the module.
//!
//! A node is a kind and a run of 32-bit operands; [`NodeKind::fields`] says what they mean. Nodes may form cycles, and
//! a field may refer to a node of any kind, so whatever walks them bounds its depth. Readers guarantee only that every
//! reference is to a node in the store.

mod debug;
mod node;
mod schema;
mod words;

pub use debug::*;
pub use node::*;
pub use schema::*;
pub use words::*;

use crate::{Const, Md, SharedTable, Text};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};

/// The kinds of attachment that have the same number in every module.
pub mod kinds {
    pub const DBG: u32 = 0;
    pub const TBAA: u32 = 1;
    pub const PROF: u32 = 2;
    pub const RANGE: u32 = 4;
    pub const TBAA_STRUCT: u32 = 5;
    pub const INVARIANT_LOAD: u32 = 6;
    pub const ALIAS_SCOPE: u32 = 7;
    pub const NOALIAS: u32 = 8;
    pub const NONTEMPORAL: u32 = 9;
    pub const NONNULL: u32 = 11;
    pub const DEREFERENCEABLE: u32 = 12;
    pub const UNPREDICTABLE: u32 = 15;
    pub const ALIGN: u32 = 17;
    pub const LOOP: u32 = 18;
    pub const ASSOCIATED: u32 = 22;
    pub const ASSIGN_ID: u32 = 23;
    pub const NOUNDEF: u32 = 24;

    #[rustfmt::skip]
    pub(super) const NAMES: [&str; 25] = [
        "dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias",
        "nontemporal", "llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null",
        "make.implicit", "unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix",
        "absolute_symbol", "associated", "DIAssignID", "noundef",
    ];
}

/// One operand of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Null,
    Int(u64),
    Node(Md),
}

impl Operand {
    #[inline]
    pub fn as_int(self) -> Option<u64> {
        if let Operand::Int(value) = self { Some(value) } else { None }
    }

    #[inline]
    pub fn as_node(self) -> Option<Md> {
        if let Operand::Node(id) = self { Some(id) } else { None }
    }
}

/// An operand as the store holds it. The default is null.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packed(u32);

/// What a node is made of, on its way into the store.
#[derive(Clone, Copy, Debug)]
pub enum NewNode<'a> {
    String(&'a [u8]),
    /// A constant of the module's pool.
    Value(Const),
    /// The elements of a list, or one operand for each of the kind's fields.
    Operands {
        kind: NodeKind,
        distinct: bool,
        operands: &'a [Operand],
    },
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: NodeKind,
    distinct: bool,
    /// Whether the contents are in a [`LateNode`].
    late: bool,
    /// In `text` or `words`; or a wrapped value.
    start: u32,
    len: u32,
}

impl Entry {
    const UNDEFINED: Entry = Entry::new(NodeKind::Undefined, 0, 0);

    const fn new(kind: NodeKind, start: u32, len: u32) -> Entry {
        Entry { kind, distinct: false, late: false, start, len }
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// A node added through a shared reference.
#[derive(Debug)]
struct LateNode {
    entry: Entry,
    words: Box<[u32]>,
    text: Box<[u8]>,
}

type LateKey = (NodeKind, Box<[Operand]>, Box<[u8]>);

#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: Box<[u8]>,
    pub nodes: Vec<Md>,
}

#[derive(Debug, Default)]
pub struct Metadata {
    /// In file order.
    pub named: Vec<NamedMetadata>,
    entries: Vec<Entry>,
    words: Vec<u32>,
    pub text: Text,
    /// The integers that do not fit a word.
    wide: SharedTable<u64>,
    late: boxcar::Vec<LateNode>,
    late_ids: Mutex<FxHashMap<LateKey, Md>>,
    /// The kinds of attachment past [`kinds`].
    kind_names: SharedTable<Box<[u8]>>,
    kind_ids: Mutex<FxHashMap<Box<[u8]>, u32>>,
}

/// Set in the ids of late nodes.
const LATE: u32 = 1 << 29;

/// The low two bits of a word say what the other thirty are. A word of zero is null.
const TAG_INT: u32 = 1;
const TAG_NODE: u32 = 2;
const TAG_WIDE: u32 = 3;

impl Metadata {
    /// The node `id`. One that was never added reads as [`NodeKind::Undefined`].
    #[inline]
    pub fn node(&self, id: Md) -> Node<'_> {
        let entry = match self.entries.get(id.0 as usize) {
            Some(&entry) => entry,
            None => self.late_entry(id),
        };
        Node { store: self, id, entry }
    }

    #[cold]
    fn late_entry(&self, id: Md) -> Entry {
        self.late.get((id.0 ^ LATE) as usize).map_or(Entry::UNDEFINED, |node| node.entry)
    }

    #[cold]
    fn late_node(&self, id: Md) -> &LateNode {
        &self.late[(id.0 ^ LATE) as usize]
    }

    #[cold]
    #[inline(never)]
    fn late_operand(&self, id: Md, index: usize) -> Operand {
        self.node(id).operand(index)
    }

    /// How many nodes were added other than by [`intern`](Self::intern). Their ids count up from zero.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// An index for `id` in a side table of [`table_len`](Self::table_len) entries. It must not decide any order.
    #[inline]
    pub fn table_index(&self, id: Md) -> usize {
        if id.0 & LATE == 0 { id.0 as usize } else { self.entries.len() + (id.0 ^ LATE) as usize }
    }

    /// How many nodes there are so far. Decoding a textual body may add more.
    pub fn table_len(&self) -> usize {
        self.entries.len() + self.late.count()
    }

    /// Takes an id for a node that [`define`](Self::define) will supply.
    pub fn reserve(&mut self) -> Md {
        self.push_entry(Entry::UNDEFINED)
    }

    pub fn define(&mut self, id: Md, node: NewNode<'_>) {
        self.entries[id.0 as usize] = self.store(node);
    }

    /// Adds a node, even if an equal one exists.
    #[inline]
    pub fn push(&mut self, node: NewNode<'_>) -> Md {
        let entry = self.store(node);
        self.push_entry(entry)
    }

    /// Adds strings that lie one after another in `text`. The lengths add up to no more than its own.
    pub fn push_strings(&mut self, text: &[u8], lengths: impl ExactSizeIterator<Item = u32>) {
        let mut end = self.text.add(text).start;
        self.entries.extend(lengths.map(|len| {
            end += len;
            Entry::new(NodeKind::String, end - len, len)
        }));
    }

    /// Adds a [`NodeKind::Local`].
    #[inline]
    pub fn push_local(&mut self, value: u32) -> Md {
        self.push_entry(Entry::new(NodeKind::Local, value, 0))
    }

    /// Adds a node whose operands need not be gathered first.
    #[inline(always)]
    pub fn push_operands(&mut self, kind: NodeKind, distinct: bool, operands: impl Iterator<Item = Operand>) -> Md {
        let entry = self.store_operands(kind, distinct, operands);
        self.push_entry(entry)
    }

    #[inline(always)]
    pub fn pack(&self, operand: Operand) -> Packed {
        Packed(pack(&self.wide, operand))
    }

    /// Adds a node that has one operand for each of its kind's fields.
    #[inline]
    pub fn push_packed(&mut self, kind: NodeKind, distinct: bool, operands: &[Packed]) -> Md {
        let start = self.words.len() as u32;
        self.words.extend(operands.iter().map(|operand| operand.0));
        self.push_entry(Entry { distinct, ..Entry::new(kind, start, operands.len() as u32) })
    }

    /// Adds a node through a shared reference, for what a textual body spells in place, or finds the equal one that
    /// was added so. Its id depends on thread timing. This takes a lock.
    pub fn intern(&self, node: NewNode<'_>) -> Md {
        let (kind, distinct, start, operands, text): (_, _, _, &[Operand], &[u8]) = match node {
            NewNode::String(text) => (NodeKind::String, false, 0, &[], text),
            NewNode::Value(constant) => (NodeKind::Value, false, constant.0, &[Operand::Int(constant.0.into())], &[]),
            NewNode::Operands { kind, distinct, operands } => (kind, distinct, 0, operands, &[]),
        };
        let add = || {
            let entry = Entry { kind, distinct, late: true, start, len: 0 };
            let words = operands.iter().map(|&operand| pack(&self.wide, operand)).collect();
            Md(self.late.push(LateNode { entry, words, text: text.into() }) as u32 | LATE)
        };
        if distinct {
            return add();
        }
        let mut ids = self.late_ids.lock().unwrap_or_else(PoisonError::into_inner);
        *ids.entry((kind, operands.into(), text.into())).or_insert_with(add)
    }

    /// Adds, through a shared reference, a distinct tuple of itself and then `rest`: the form of a loop's id or a scope.
    pub fn add_self_referring(&self, rest: &[Md]) -> Md {
        let node = |index: usize| {
            let entry = Entry { kind: NodeKind::Tuple, distinct: true, late: true, start: 0, len: 0 };
            let all = std::iter::once(Md(index as u32 | LATE)).chain(rest.iter().copied());
            LateNode { entry, words: all.map(|id| pack(&self.wide, Operand::Node(id))).collect(), text: Box::default() }
        };
        Md(self.late.push_with(node) as u32 | LATE)
    }

    #[inline]
    fn push_entry(&mut self, entry: Entry) -> Md {
        self.entries.push(entry);
        Md(self.entries.len() as u32 - 1)
    }

    #[inline]
    fn store(&mut self, node: NewNode<'_>) -> Entry {
        match node {
            NewNode::String(text) => {
                let span = self.text.add(text);
                Entry::new(NodeKind::String, span.start, span.len)
            }
            NewNode::Value(constant) => Entry::new(NodeKind::Value, constant.0, 0),
            NewNode::Operands { kind, distinct, operands } => {
                self.store_operands(kind, distinct, operands.iter().copied())
            }
        }
    }

    #[inline(always)]
    fn store_operands(&mut self, kind: NodeKind, distinct: bool, operands: impl Iterator<Item = Operand>) -> Entry {
        let (start, wide) = (self.words.len(), &self.wide);
        self.words.extend(operands.map(|operand| pack(wide, operand)));
        let len = self.words.len() - start;
        debug_assert!(kind.fields().is_empty() || kind.fields().len() == len);
        Entry { distinct, ..Entry::new(kind, start as u32, len as u32) }
    }

    #[inline(always)]
    fn unpack(&self, word: u32) -> Operand {
        match word & 3 {
            TAG_INT => Operand::Int((word >> 2).into()),
            TAG_NODE => Operand::Node(Md(word >> 2)),
            TAG_WIDE => Operand::Int(self.wide_int(word >> 2)),
            _ => Operand::Null,
        }
    }

    #[cold]
    #[inline(never)]
    fn wide_int(&self, index: u32) -> u64 {
        *self.wide.get(index)
    }

    /// The number of the kind of attachment with this name. Past [`kinds`], it depends on thread timing.
    pub fn kind(&self, name: &[u8]) -> u32 {
        if let Some(id) = kinds::NAMES.iter().position(|fixed| fixed.as_bytes() == name) {
            return id as u32;
        }
        let mut ids = self.kind_ids.lock().unwrap_or_else(PoisonError::into_inner);
        ids.get(name).copied().unwrap_or_else(|| {
            let id = kinds::NAMES.len() as u32 + self.kind_names.push_shared(name.into());
            ids.insert(name.into(), id);
            id
        })
    }

    pub fn kind_name(&self, kind: u32) -> &[u8] {
        match kinds::NAMES.get(kind as usize) {
            Some(name) => name.as_bytes(),
            None => self.kind_names.get(kind - kinds::NAMES.len() as u32),
        }
    }

    /// The nodes of the named metadata `!name`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Node<'_>> {
        let named = self.named.iter().filter(move |named| *named.name == *name.as_bytes());
        named.flat_map(|named| &named.nodes).map(|&id| self.node(id))
    }

    /// The value of the module flag with this key.
    pub fn module_flag(&self, key: &str) -> Option<Node<'_>> {
        let has_key = |flag: &Node| flag.element(1).and_then(Node::as_string) == Some(key.as_bytes());
        self.named("llvm.module.flags").find(has_key)?.element(2)
    }
}

#[inline(always)]
fn pack(wide: &SharedTable<u64>, operand: Operand) -> u32 {
    #[cold]
    fn pack_wide(wide: &SharedTable<u64>, value: u64) -> u32 {
        wide.push_shared(value) << 2 | TAG_WIDE
    }
    match operand {
        Operand::Null => 0,
        Operand::Node(id) => id.0 << 2 | TAG_NODE,
        Operand::Int(value @ ..0x4000_0000) => (value as u32) << 2 | TAG_INT,
        Operand::Int(value) => pack_wide(wide, value),
    }
}

impl crate::Module {
    /// The value of an integer module flag, such as `PIC Level`.
    pub fn int_flag(&self, key: &str) -> Option<u64> {
        self.metadata_int(self.metadata.module_flag(key)?)
    }

    /// The integer that a node wraps, zero-extended.
    pub fn metadata_int(&self, node: Node<'_>) -> Option<u64> {
        self.constants.as_int(node.as_value()?)
    }

    /// The compile units that ask for debug info. LLVM drops debug info of any version but 3, and so do we.
    pub fn debug_units(&self) -> impl Iterator<Item = Node<'_>> {
        let current = self.int_flag("Debug Info Version") == Some(3);
        let emits = |unit: &Node| unit.kind() == NodeKind::CompileUnit && unit.int(Field::EmissionKind) != 0;
        self.metadata.named("llvm.dbg.cu").filter(move |unit| current && emits(unit))
    }
}

impl crate::Function {
    /// The function's `DISubprogram`.
    pub fn subprogram(&self) -> Option<Md> {
        self.own_attachments.iter().find(|attachment| attachment.0 == kinds::DBG).map(|attachment| attachment.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_read_back_from_early_and_late_nodes() {
        let mut metadata = Metadata::default();
        let name = metadata.push(NewNode::String(b"x"));
        let operands = [Operand::Null, Operand::Int(0), Operand::Int(1 << 30), Operand::Node(name)];
        let list = NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands: &operands };
        let (early, late) = (metadata.push(list), metadata.intern(list));
        assert_eq!(metadata.intern(list), late);
        for id in [early, late] {
            assert!(metadata.node(id).operands().eq(operands));
            assert_eq!(metadata.node(id).element(3).and_then(Node::as_string), Some(&b"x"[..]));
            assert_eq!(metadata.node(id).get(Field::Name), Operand::Null);
        }
    }

    #[test]
    fn fixed_kinds_have_their_numbers() {
        let metadata = Metadata::default();
        assert_eq!((metadata.kind(b"llvm.loop"), metadata.kind(b"associated")), (kinds::LOOP, kinds::ASSOCIATED));
    }

    #[test]
    fn words_read_back() {
        let mut text = String::new();
        FieldType::Flags.write(&mut text, 3 | 1 << 8).unwrap();
        assert_eq!(text, "DIFlagPublic | DIFlagPrototyped");
        assert_eq!(FieldType::Tag.parse_word(b"DW_TAG_GNU_template_parameter_pack"), Some(0x4107));
        assert_eq!(FieldType::Language.parse_word(b"DW_LANG_C_plus_plus_14"), Some(0x21));
        assert_eq!(FieldType::Encoding.parse_word(b"DW_TAG_member"), None);
        assert_eq!(parse_expression_word(b"DW_OP_LLVM_fragment"), Some(operations::FRAGMENT));
    }
}
