//! Handles, and the pools that they point into.

use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet};
use typed_arena::Arena;

/// A reference to an object of a context. Handles are equal if they name the same object.
#[repr(transparent)]
pub struct Handle<T: 'static>(pub &'static T);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> std::ops::Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

/// Objects that never move. A pool that is never used allocates nothing.
pub struct Pool<T: 'static> {
    arena: OnceCell<Arena<T>>,
    released: RefCell<Vec<Handle<T>>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool { arena: OnceCell::new(), released: RefCell::default() }
    }
}

impl<T> Pool<T> {
    /// Each later chunk is twice as long as the one before.
    const FIRST_CHUNK: usize = 32;

    #[inline]
    fn arena(&self) -> &Arena<T> {
        self.arena.get_or_init(|| Arena::with_capacity(Self::FIRST_CHUNK))
    }

    #[inline]
    pub fn add(&'static self, item: T) -> Handle<T> {
        Handle(self.arena().alloc(item))
    }

    #[inline]
    pub fn add_all(&'static self, items: impl IntoIterator<Item = T>) -> &'static [T] {
        self.arena().alloc_extend(items)
    }

    /// An object that was released, if there is one.
    #[inline]
    pub fn reuse(&self) -> Option<Handle<T>> {
        self.released.borrow_mut().pop()
    }

    pub fn release(&self, item: Handle<T>) {
        self.released.borrow_mut().push(item);
    }
}

/// A pool that holds each value once.
pub struct Interner<T: 'static> {
    pool: Pool<T>,
    known: RefCell<FxHashSet<&'static T>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { pool: Pool::default(), known: RefCell::default() }
    }
}

impl<T: Eq + Hash> Interner<T> {
    pub fn intern(&'static self, item: T) -> Handle<T> {
        let mut known = self.known.borrow_mut();
        known.get(&item).copied().map(Handle).unwrap_or_else(|| {
            let handle = self.pool.add(item);
            known.insert(handle.0);
            handle
        })
    }
}

#[inline]
pub fn hash(item: impl Hash) -> u64 {
    FxBuildHasher.hash_one(item)
}
