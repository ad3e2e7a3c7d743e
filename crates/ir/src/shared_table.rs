//! An append-only table that can still grow once it is shared between threads.
//!
//! Module tables are frozen before bodies decode, yet a body may name a type that the module never did. Such late
//! entries get indices that depend on thread timing, so an index must never reach any output or decide an order.

#[derive(Debug)]
pub struct SharedTable<T> {
    early: Vec<T>,
    late: boxcar::Vec<T>,
}

impl<T> Default for SharedTable<T> {
    fn default() -> Self {
        SharedTable { early: Vec::new(), late: boxcar::Vec::new() }
    }
}

impl<T> SharedTable<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        SharedTable { early: Vec::with_capacity(capacity), late: boxcar::Vec::new() }
    }

    /// Appends through a shared reference. Reading such an entry is slower until the next [`settle`](Self::settle).
    pub fn push_shared(&self, item: T) -> u32 {
        (self.early.len() + self.late.push(item)) as u32
    }

    pub fn push(&mut self, item: T) -> u32 {
        self.settle();
        self.early.push(item);
        self.early.len() as u32 - 1
    }

    /// Moves late entries to the plain vector. Indices stay as they were.
    pub fn settle(&mut self) {
        if !self.late.is_empty() {
            self.early.extend(std::mem::take(&mut self.late));
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        match self.early.get(index as usize) {
            Some(item) => item,
            None => self.get_late(index),
        }
    }

    #[cold]
    fn get_late(&self, index: u32) -> &T {
        &self.late[index as usize - self.early.len()]
    }

    pub fn len(&self) -> usize {
        self.early.len() + self.late.count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
