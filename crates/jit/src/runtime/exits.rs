//! Handlers for the end of the process and of a thread, which must not outlive their module.
//!
//! The C library keeps the first kind by `__dso_handle`, as for a shared library. It links the functions that pass the
//! handle statically, so each module gets thunks that put its own in the fourth argument.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::thread::{self, ThreadId};

use crate::lock;
use crate::system::process::{self, Destructor};

/// The function behind `name`, if that needs its caller's handle.
pub fn takes_handle(name: &[u8]) -> Option<usize> {
    let function: *const () = match name {
        b"atexit" => at_exit as _,
        b"at_quick_exit" => at_quick_exit as _,
        b"pthread_atfork" | b"__pthread_atfork" => process::__register_atfork as _,
        b"__cxa_thread_atexit" | b"__cxa_thread_atexit_impl" => at_thread_exit as _,
        _ => return None,
    };
    Some(function as usize)
}

unsafe extern "C" fn at_exit(function: usize, _: usize, _: usize, handle: usize) -> c_int {
    unsafe { process::__cxa_atexit(function, 0, handle) }
}

unsafe extern "C" fn at_quick_exit(function: usize, _: usize, _: usize, handle: usize) -> c_int {
    unsafe { process::__cxa_at_quick_exit(function, handle) }
}

/// One module's destructors of thread-locals.
#[derive(Default)]
struct Pending {
    /// Read while one of them runs, so that the module stays.
    is_closed: RwLock<bool>,
    by_thread: Mutex<rustc_hash::FxHashMap<ThreadId, Vec<(Destructor, usize)>>>,
}

static BY_HANDLE: Mutex<BTreeMap<usize, Arc<Pending>>> = Mutex::new(BTreeMap::new());

impl Pending {
    /// Runs the calling thread's latest, if it has one.
    unsafe fn run_one(&self, thread: ThreadId) -> bool {
        let mut by_thread = lock(&self.by_thread);
        let Some(list) = by_thread.get_mut(&thread) else { return false };
        let (function, argument) = list.pop().expect("an empty list is removed");
        if list.is_empty() {
            by_thread.remove(&thread);
        }
        drop(by_thread);
        unsafe { function(argument as _) };
        true
    }
}

unsafe extern "C" fn at_thread_exit(function: Destructor, argument: usize, _: usize, handle: usize) -> c_int {
    unsafe extern "C" fn run(ticket: *mut c_void) {
        let (pending, thread) = *unsafe { Box::from_raw(ticket.cast::<(Arc<Pending>, ThreadId)>()) };
        let is_closed = pending.is_closed.read().unwrap_or_else(PoisonError::into_inner);
        if !*is_closed {
            unsafe { pending.run_one(thread) };
        }
    }
    let Some(pending) = lock(&BY_HANDLE).get(&handle).cloned() else { return -1 };
    let thread = thread::current().id();
    lock(&pending.by_thread).entry(thread).or_default().push((function, argument));
    let ticket = Box::into_raw(Box::new((pending, thread)));
    unsafe { process::__cxa_thread_atexit_impl(run, ticket.cast(), run as *const () as usize) }
}

/// Lets a module register destructors of thread-locals, for as long as it lives.
pub struct ThreadExits {
    handle: usize,
    pending: Arc<Pending>,
}

impl ThreadExits {
    pub fn new(handle: usize) -> ThreadExits {
        let pending = Arc::<Pending>::default();
        lock(&BY_HANDLE).insert(handle, pending.clone());
        ThreadExits { handle, pending }
    }

    /// Runs the calling thread's. Those of other threads never run, since they cannot run here and would come too late.
    pub unsafe fn run_and_close(&self) {
        while unsafe { self.pending.run_one(thread::current().id()) } {}
        *self.pending.is_closed.write().unwrap_or_else(PoisonError::into_inner) = true;
    }
}

impl Drop for ThreadExits {
    fn drop(&mut self) {
        *self.pending.is_closed.write().unwrap_or_else(PoisonError::into_inner) = true;
        lock(&BY_HANDLE).remove(&self.handle);
    }
}
