//! A view of one metadata node.
//!
//! Nothing checks that a field refers to the kind of node that it should, so every accessor here answers for any
//! node: a field that is missing or of another sort reads as null, zero or empty.

use super::{Entry, Field, Metadata, NodeKind, Operand};
use crate::{Const, Md, Span};

#[derive(Clone, Copy)]
pub struct Node<'m> {
    pub(super) store: &'m Metadata,
    pub(super) id: Md,
    pub(super) entry: Entry,
}

impl<'m> Node<'m> {
    #[inline]
    pub fn id(self) -> Md {
        self.id
    }

    #[inline]
    pub fn kind(self) -> NodeKind {
        self.entry.kind
    }

    pub fn is_distinct(self) -> bool {
        self.entry.distinct
    }

    /// The text of a string node.
    #[inline]
    pub fn as_string(self) -> Option<&'m [u8]> {
        (self.kind() == NodeKind::String).then(|| match self.entry.late {
            false => self.store.text.get(Span { start: self.entry.start, len: self.entry.len }),
            true => &self.store.late_node(self.id).text,
        })
    }

    /// The module constant that a value node wraps.
    #[inline]
    pub fn as_value(self) -> Option<Const> {
        (self.kind() == NodeKind::Value).then_some(Const(self.entry.start))
    }

    /// The bitcode's number for the value that a [`NodeKind::Local`] stands for.
    #[inline]
    pub fn as_local(self) -> Option<u32> {
        (self.kind() == NodeKind::Local).then_some(self.entry.start)
    }

    #[inline]
    fn words(self) -> &'m [u32] {
        match self.kind() {
            NodeKind::Undefined | NodeKind::String | NodeKind::Value | NodeKind::Local => &[],
            _ if self.entry.late => &self.store.late_node(self.id).words,
            _ => &self.store.words[self.entry.range()],
        }
    }

    /// The elements of a list, or one operand for each of [`NodeKind::fields`].
    #[inline]
    pub fn operands(self) -> impl ExactSizeIterator<Item = Operand> + DoubleEndedIterator + Clone + 'm {
        self.words().iter().map(|&word| self.store.unpack(word))
    }

    /// The operand at `index`, or null.
    #[inline]
    pub fn operand(self, index: usize) -> Operand {
        self.words().get(index).map_or(Operand::Null, |&word| self.store.unpack(word))
    }

    /// The node that the operand at `index` refers to.
    #[inline]
    pub fn element(self, index: usize) -> Option<Node<'m>> {
        self.operand(index).as_node().map(|id| self.store.node(id))
    }

    /// The nodes in a tuple, without its nulls.
    #[inline]
    pub fn elements(self) -> impl DoubleEndedIterator<Item = Node<'m>> + Clone + 'm {
        self.operands().filter_map(|operand| Some(self.store.node(operand.as_node()?)))
    }

    #[inline(always)]
    pub fn get(self, field: Field) -> Operand {
        match self.kind().slot(field) {
            Some(slot) if self.entry.late => self.store.late_operand(self.id, slot),
            Some(slot) => self.store.unpack(self.store.words[self.entry.start as usize + slot]),
            None => Operand::Null,
        }
    }

    #[inline]
    pub fn int(self, field: Field) -> u64 {
        self.get(field).as_int().unwrap_or(0)
    }

    #[inline]
    pub fn node(self, field: Field) -> Option<Node<'m>> {
        self.get(field).as_node().map(|id| self.store.node(id))
    }

    #[inline]
    pub fn string(self, field: Field) -> &'m [u8] {
        self.node(field).and_then(Node::as_string).unwrap_or_default()
    }

    /// The nodes in the tuple that `field` refers to.
    #[inline]
    pub fn list(self, field: Field) -> impl DoubleEndedIterator<Item = Node<'m>> + Clone + 'm {
        let words = self.node(field).filter(|list| list.kind() == NodeKind::Tuple).map_or(&[][..], Node::words);
        words.iter().filter_map(|&word| Some(self.store.node(self.store.unpack(word).as_node()?)))
    }
}
