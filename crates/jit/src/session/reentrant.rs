//! A lock around calls of the client's code, which may call back.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::lock;

#[derive(Default)]
pub struct ReentrantLock {
    mutex: Mutex<()>,
    /// The address of the owner's [`MARK`], or zero.
    owner: AtomicUsize,
}

thread_local! {
    static MARK: u8 = const { 0 };
}

pub struct Guard<'a> {
    owner: &'a AtomicUsize,
    _held: MutexGuard<'a, ()>,
}

impl ReentrantLock {
    /// `None` if this thread has the lock already.
    pub fn enter(&self) -> Option<Guard<'_>> {
        let thread = MARK.with(|mark| std::ptr::from_ref(mark) as usize);
        (self.owner.load(Ordering::Relaxed) != thread).then(|| {
            let held = lock(&self.mutex);
            self.owner.store(thread, Ordering::Relaxed);
            Guard { owner: &self.owner, _held: held }
        })
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.owner.store(0, Ordering::Relaxed);
    }
}
