//! Metadata: strings, wrapped values and nodes, with the kinds and fields of [`limpid_ir::metadata`].
//!
//! As in LLVM, all of it lasts as long as its context. A node that was replaced forwards to the one that took its
//! place, so whoever holds a node resolves it before use. Only uniqued nodes are rewritten at once, since they may
//! become equal to others.

mod attachments;
mod builder;
mod copy;
mod order;
mod records;

use std::cell::{Cell, RefCell};

use hashbrown::HashTable;
use limpid_ir::metadata::{Field, FieldType, NodeKind};

use super::pool::{Handle, Pool, hash};
use super::{Context, Kind, Op, Text, TypeKind, Value};

pub use builder::DebugBuilder;
pub(super) use copy::{Graph, Original, copy};
pub use records::{Record, RecordFields};

pub type Md = Handle<MdData>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand<N = Md> {
    Null,
    Int(u64),
    Node(N),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Uniqued,
    Distinct,
    Temporary,
}

pub struct MdData {
    pub context: Context,
    /// [`NodeKind::Value`] wraps any value, also one of a function.
    pub kind: NodeKind,
    pub text: Text,
    storage: Cell<Storage>,
    operands: RefCell<Vec<Operand>>,
    /// The wrapped value, until that is deleted.
    value: Cell<Option<Value>>,
    as_value: Cell<Option<Value>>,
    forward: Cell<Option<Md>>,
    /// If it is temporary, or was made of what was: the uniqued nodes that refer to it.
    users: RefCell<Option<Vec<Md>>>,
    /// The stamp of the last lowering that met it, and what it became there.
    pub(super) lowered: Cell<(u64, limpid_ir::Md)>,
}

#[derive(Default)]
pub(super) struct MetadataTables {
    pool: Pool<MdData>,
    records: Pool<Cell<RecordFields>>,
    unique: RefCell<HashTable<Md>>,
}

impl<N> Operand<N> {
    pub fn node(self) -> Option<N> {
        if let Operand::Node(node) = self { Some(node) } else { None }
    }

    pub fn and_then<M>(self, change: impl FnOnce(N) -> Option<M>) -> Operand<M> {
        match self {
            Operand::Null => Operand::Null,
            Operand::Int(value) => Operand::Int(value),
            Operand::Node(node) => change(node).map_or(Operand::Null, Operand::Node),
        }
    }
}

impl From<Md> for Operand {
    fn from(node: Md) -> Operand {
        Operand::Node(node)
    }
}

impl From<Option<Md>> for Operand {
    fn from(node: Option<Md>) -> Operand {
        node.map_or(Operand::Null, Operand::Node)
    }
}

impl From<u64> for Operand {
    fn from(value: u64) -> Operand {
        Operand::Int(value)
    }
}

impl From<u32> for Operand {
    fn from(value: u32) -> Operand {
        Operand::Int(value.into())
    }
}

impl From<bool> for Operand {
    fn from(value: bool) -> Operand {
        Operand::Int(value.into())
    }
}

impl Context {
    fn new_metadata(self, kind: NodeKind, storage: Storage, text: &[u8], operands: Vec<Operand>) -> Md {
        self.0.metadata.pool.add(MdData {
            context: self,
            kind,
            text: Text::new(text),
            storage: storage.into(),
            operands: operands.into(),
            value: None.into(),
            as_value: None.into(),
            forward: None.into(),
            users: (storage == Storage::Temporary).then(Vec::new).into(),
            lowered: Cell::new((0, limpid_ir::Md(0))),
        })
    }

    fn find_metadata(self, kind: NodeKind, text: &[u8], operands: &[Operand]) -> Option<Md> {
        let is_same = |node: &Md| node.kind == kind && *node.text == *text && *node.operands.borrow() == operands;
        self.metadata.unique.borrow().find(hash((kind, text, operands)), is_same).copied()
    }

    pub fn metadata_string(self, text: &[u8]) -> Md {
        let new = || self.new_metadata(NodeKind::String, Storage::Uniqued, text, Vec::new()).enter();
        self.find_metadata(NodeKind::String, text, &[]).unwrap_or_else(new)
    }

    /// A list of these elements, or a node with one operand for each field of its kind.
    pub fn node(self, kind: NodeKind, storage: Storage, mut operands: Vec<Operand>) -> Md {
        operands.iter_mut().for_each(|operand| *operand = operand.and_then(Md::live));
        if storage != Storage::Uniqued {
            return self.new_metadata(kind, storage, b"", operands);
        }
        self.find_metadata(kind, b"", &operands).unwrap_or_else(|| {
            let node = self.new_metadata(kind, storage, b"", operands);
            node.operands.borrow().iter().filter_map(|operand| operand.node()).for_each(|operand| node.watch(operand));
            node.enter()
        })
    }

    pub fn tuple(self, elements: impl IntoIterator<Item = Option<Md>>) -> Md {
        self.node(NodeKind::Tuple, Storage::Uniqued, elements.into_iter().map(Operand::from).collect())
    }

    pub fn dwarf_expression(self, operations: &[u64]) -> Md {
        self.node(NodeKind::Expression, Storage::Uniqued, operations.iter().copied().map(Operand::Int).collect())
    }

    /// A debug-info node. The fields that are not given have their defaults.
    pub fn debug_node(self, kind: NodeKind, storage: Storage, fields: &[(Field, Operand)]) -> Md {
        use FieldType::*;
        let mut operands: Vec<Operand> = (kind.fields().iter())
            .map(|spec| match spec.ty {
                Node | String | Operands | Bound | Optional | EnumKind => Operand::Null,
                _ => Operand::Int(spec.default.into()),
            })
            .collect();
        for &(field, operand) in fields {
            operands[kind.slot(field).expect("the kind has the field")] = operand;
        }
        self.node(kind, storage, operands)
    }

    pub fn location(self, line: u32, column: u32, scope: Option<Md>, inlined_at: Option<Md>) -> Md {
        let column = if column > u16::MAX.into() { 0 } else { column };
        let fields = [
            (Field::Line, line.into()),
            (Field::Column, column.into()),
            (Field::Scope, scope.into()),
            (Field::InlinedAt, inlined_at.into()),
        ];
        self.debug_node(NodeKind::Location, Storage::Uniqued, &fields)
    }
}

impl Md {
    /// The node that has taken this one's place, if any has.
    pub fn resolved(mut self) -> Md {
        while let Some(next) = self.forward.get() {
            self = next;
        }
        self
    }

    /// The same, but `None` for a value that has been deleted.
    fn live(self) -> Option<Md> {
        Some(self.resolved()).filter(|node| node.kind != NodeKind::Value || node.value().is_some())
    }

    /// As in LLVM, a node that named a constant which has been deleted is no longer uniqued.
    pub fn storage(self) -> Storage {
        let has_lost_one =
            || self.operands.borrow().iter().any(|it| it.node().is_some_and(|node| node.live().is_none()));
        match self.storage.get() {
            Storage::Uniqued if has_lost_one() => Storage::Distinct,
            storage => storage,
        }
    }

    /// Whether it is neither a string nor a value, nor a list of a function's values.
    pub fn is_node(self) -> bool {
        !matches!(self.kind, NodeKind::String | NodeKind::Value | NodeKind::ArgList)
    }

    pub fn value(self) -> Option<Value> {
        self.resolved().value.get()
    }

    pub fn operand_count(self) -> usize {
        self.resolved().operands.borrow().len()
    }

    pub fn operand(self, index: usize) -> Operand {
        self.resolved().0.operands.borrow().get(index).map_or(Operand::Null, |operand| operand.and_then(Md::live))
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Operand> + ExactSizeIterator {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn element(self, index: usize) -> Option<Md> {
        self.operand(index).node()
    }

    /// A field that the node lacks is null.
    pub fn get(self, field: Field) -> Operand {
        self.resolved().kind.slot(field).map_or(Operand::Null, |slot| self.operand(slot))
    }

    pub fn int(self, field: Field) -> u64 {
        if let Operand::Int(value) = self.get(field) { value } else { 0 }
    }

    pub fn node(self, field: Field) -> Option<Md> {
        self.get(field).node()
    }

    pub fn string(self, field: Field) -> Option<&'static Text> {
        self.node(field).map(|string| &string.0.text)
    }

    /// The subprogram that a scope is, or is in.
    pub fn subprogram(self) -> Option<Md> {
        let is_block = |scope: &Md| matches!(scope.kind, NodeKind::LexicalBlock | NodeKind::LexicalBlockFile);
        let mut scopes =
            std::iter::successors(Some(self.resolved()), |scope| scope.node(Field::Scope).filter(|_| is_block(scope)));
        scopes.by_ref().take(1 << 16).find(|scope| scope.kind == NodeKind::Subprogram)
    }

    fn key(&self) -> u64 {
        hash((self.kind, &*self.text, &**self.operands.borrow()))
    }

    fn enter(self) -> Md {
        self.context.metadata.unique.borrow_mut().insert_unique(self.key(), self, Md::key);
        self
    }

    fn withdraw(self) {
        if let Ok(entry) = self.context.0.metadata.unique.borrow_mut().find_entry(self.key(), |&other| other == self) {
            entry.remove();
        }
    }

    /// Asks to be rewritten if `operand` is ever replaced.
    fn watch(self, operand: Md) {
        if operand.users.borrow_mut().as_mut().map(|users| users.push(self)).is_some() {
            self.users.borrow_mut().get_or_insert_default();
        }
    }

    /// Changes a node's operands. If it is uniqued, and has become equal to another that can replace it, that one is
    /// returned. Otherwise such a node becomes distinct, as does one that has come to contain itself.
    fn rewrite(self, change: impl FnOnce(&mut [Operand])) -> Option<Md> {
        self.context.touch_tables();
        let is_uniqued = self.storage.get() == Storage::Uniqued;
        if is_uniqued {
            self.withdraw();
        }
        change(&mut self.operands.borrow_mut());
        if is_uniqued {
            let equal = self.context.find_metadata(self.kind, b"", &self.operands.borrow());
            match equal {
                _ if self.operands.borrow().contains(&self.into()) => self.storage.set(Storage::Distinct),
                Some(equal) if self.users.borrow().is_some() => return Some(equal),
                Some(_) => self.storage.set(Storage::Distinct),
                None => drop(self.enter()),
            }
        }
        None
    }

    pub fn set_operand(self, index: usize, operand: Operand) {
        let (node, operand) = (self.resolved(), operand.and_then(Md::live));
        if node.storage.get() == Storage::Uniqued {
            operand.node().inspect(|&operand| node.watch(operand));
        }
        if let Some(equal) = node.rewrite(|operands| operands[index] = operand) {
            node.replace_with(equal);
        }
    }

    pub fn set(self, field: Field, operand: impl Into<Operand>) {
        if let Some(slot) = self.resolved().kind.slot(field) {
            self.set_operand(slot, operand.into());
        }
    }

    /// A node that differs from this one in one field.
    pub fn with(self, field: Field, operand: Operand) -> Md {
        let node = self.resolved();
        let mut operands: Vec<Operand> = node.operands().collect();
        node.kind.slot(field).inspect(|&slot| operands[slot] = operand);
        node.context.node(node.kind, Storage::Uniqued, operands)
    }

    pub fn replace_with(self, new: Md) {
        self.context.touch_tables();
        let mut pending = vec![(self.resolved(), new)];
        while let Some((old, new)) = pending.pop() {
            let new = new.resolved();
            if old == new || old.forward.get().is_some() {
                continue;
            }
            old.withdraw();
            old.forward.set(Some(new));
            for user in old.users.take().into_iter().flatten() {
                if user.forward.get().is_none() && user.storage.get() == Storage::Uniqued {
                    user.watch(new);
                    let update =
                        |operands: &mut [Operand]| operands.iter_mut().for_each(|it| *it = it.and_then(Md::live));
                    pending.extend(user.rewrite(update).map(|equal| (user, equal)));
                }
            }
        }
    }

    /// The value that stands for it as an operand. A tuple of one constant stands for the constant, as in LLVM.
    pub fn as_value(self) -> Value {
        let mut node = self.resolved();
        if node.kind == NodeKind::Tuple && node.operand_count() == 1 {
            match node.element(0) {
                None => node = node.context.tuple([]),
                Some(only) if only.value().is_some_and(Value::is_constant) => node = only,
                Some(_) => {}
            }
        }
        node.as_value.get().unwrap_or_else(|| {
            let value = Value::new(Kind::Metadata, node.context.ty(TypeKind::Metadata, &[]), Op::none(), None);
            value.extra_mut().metadata = Some(node);
            node.as_value.set(Some(value));
            value
        })
    }

    /// The wrapped value is being deleted. Debug records that named it get poison, and nodes get null.
    pub(super) fn forget_value(self) {
        self.value.update(|value| value.filter(|it| it.is_local()).map(|it| it.ty().poison()));
    }
}

impl Value {
    /// The metadata that this value stands for, or else that wraps it.
    pub fn as_metadata(self) -> Md {
        let mut extra = self.extra_mut();
        let wrap = || {
            let wrapper = self.context().new_metadata(NodeKind::Value, Storage::Uniqued, b"", Vec::new());
            wrapper.value.set(Some(self));
            wrapper
        };
        extra.metadata.get_or_insert_with(wrap).resolved()
    }

    pub(super) fn replace_in_metadata(self, new: Value) {
        if self.kind() == Kind::Metadata || self.extra().is_none() {
            return;
        }
        let Some(wrapper) = self.extra_mut().metadata.take() else { return };
        let other = *new.extra_mut().metadata.get_or_insert(wrapper);
        wrapper.value.set(Some(new));
        wrapper.replace_with(other);
    }
}
