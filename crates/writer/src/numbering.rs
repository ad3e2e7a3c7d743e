//! Numbers for things, in the order in which they are first seen.

use rustc_hash::FxHashMap;
use std::hash::Hash;

pub struct Numbering<T> {
    pub order: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Numbering { order: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    #[inline]
    pub fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.order.push(item.clone());
            self.order.len() as u32 - 1
        })
    }

    /// Forgets all but the first `len` items.
    pub fn truncate(&mut self, len: usize) {
        for item in self.order.drain(len..) {
            self.numbers.remove(&item);
        }
    }
}

/// Numbers by a dense index, for what has one already.
#[derive(Default)]
pub struct Memo(Vec<Option<u32>>);

impl Memo {
    #[inline]
    pub fn get(&self, index: usize) -> Option<u32> {
        *self.0.get(index)?
    }

    #[inline]
    pub fn set(&mut self, index: usize, number: u32) {
        if self.0.len() <= index {
            self.0.resize(index + 1, None);
        }
        self.0[index] = Some(number);
    }

    pub fn forget(&mut self, index: usize) {
        self.0[index] = None;
    }
}
