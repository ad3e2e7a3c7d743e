//! The JIT's linker and loader: it puts an [`Image`](limpid_object::image::Image) into the running process.
//!
//! [`Object::place`] copies an image to its pages and applies the relocations within it. A [`Session`] binds what is
//! left by name, seals the pages, and frees them once nothing can reach them. It knows no IR and no compiler: what is
//! compiled late comes through a [`Materializer`] or a [`FirstCall`].
//!
//! No page is ever writable and executable, and sealed code never changes. Whatever is redirected later jumps through
//! a pointer in writable data. Only `system/` knows the operating system.
//!
//! Internal to limpid: this interface changes without notice.

#![cfg(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64")))]
#![expect(unsafe_code, reason = "a loader maps memory and runs what it put there")]

mod error;
mod load;
mod runtime;
mod session;
mod system;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use error::Error;
pub use load::{Allocator, FirstCall, Object, Placement, Segment, Stubs};
pub use runtime::{Arguments, THREAD_LOCAL_PREFIX, thread_local_address};
pub use session::{Declaration, DylibId, Generator, Materializer, Pin, ReentrantLock, Session, Strength, UnitId};
pub use system::library::Library;
pub use tools::Tools;

/// A symbol's name.
pub type Name = Arc<[u8]>;

/// No lock here is held while its data is inconsistent and a panic is possible.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
