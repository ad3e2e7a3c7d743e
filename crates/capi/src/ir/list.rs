//! The doubly linked lists of instructions, blocks and globals. The links are in the values.

use std::cell::Cell;

use super::Value;

#[derive(Default)]
pub struct List {
    first: Cell<Option<Value>>,
    last: Cell<Option<Value>>,
}

impl List {
    pub fn first(&self) -> Option<Value> {
        self.first.get()
    }

    pub fn last(&self) -> Option<Value> {
        self.last.get()
    }

    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    /// The value that was last yielded may be removed.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Value> + use<> {
        std::iter::successors(self.first(), |value| value.next())
    }

    /// Adds `value` before `next`, or at the end.
    #[inline]
    pub(super) fn insert(&self, value: Value, next: Option<Value>) {
        let previous = next.as_ref().map_or(&self.last, |next| &next.previous).replace(Some(value));
        previous.as_ref().map_or(&self.first, |previous| &previous.next).set(Some(value));
        value.previous.set(previous);
        value.next.set(next);
    }

    pub(super) fn remove(&self, value: Value) {
        let (previous, next) = (value.previous.take(), value.next.take());
        previous.as_ref().map_or(&self.first, |previous| &previous.next).set(next);
        next.as_ref().map_or(&self.last, |next| &next.previous).set(previous);
    }
}
