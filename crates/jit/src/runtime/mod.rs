//! What running code needs that no shared library can give it: thread-locals, and handlers that end with their module.

mod exits;
mod thread_locals;

use std::arch::naked_asm;
use std::ffi::{c_char, c_int};

pub(crate) use exits::{ThreadExits, takes_handle};
pub(crate) use thread_locals::free as free_thread_locals;
pub use thread_locals::{THREAD_LOCAL_PREFIX, thread_local_address};

use crate::Library;
use crate::system::process;

/// `argc` and `argv`, which glibc also passes to constructors.
#[derive(Clone, Copy)]
pub struct Arguments(pub c_int, pub *const *const c_char);

impl Arguments {
    pub const NONE: Arguments = Arguments(0, &std::ptr::null());

    /// # Safety
    /// `function` takes these and the environment, or fewer of them.
    pub(crate) unsafe fn call(self, function: usize) {
        type Structor = extern "C-unwind" fn(c_int, *const *const c_char, *const *const c_char);
        unsafe { std::mem::transmute::<usize, Structor>(function)(self.0, self.1, process::environ) }
    }

    /// # Safety
    /// `function` is a C program's `main`.
    pub unsafe fn call_main(self, function: usize) -> c_int {
        unsafe { call_as_outermost(self.0, self.1, process::environ, function) }
    }
}

/// Calls `main` from a frame at which the stack ends for an unwinder, as `_start` does. Otherwise `pthread_exit` and an
/// uncaught exception would run into Rust's frames, and abort.
#[unsafe(naked)]
unsafe extern "C" fn call_as_outermost(
    count: c_int,
    words: *const *const c_char,
    environment: *const *const c_char,
    main: usize,
) -> c_int {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(".cfi_startproc", ".cfi_undefined rip", "push rax", "call rcx", "pop rcx", "ret", ".cfi_endproc");
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined x30",
        "stp x29, x30, [sp, #-16]!",
        "blr x3",
        "ldp x29, x30, [sp], #16",
        "ret",
        ".cfi_endproc"
    );
}

impl Library {
    /// Finds a name as an object imports it. The process includes the libraries that it implies.
    pub fn find_import(self, name: &[u8]) -> Option<usize> {
        find_in_libraries(name, &[self], self == Library::PROCESS)
    }
}

/// Seeks what an object imports in `libraries`, and then perhaps in the process and the libraries that it implies.
pub(crate) fn find_in_libraries(name: &[u8], libraries: &[Library], searches_process: bool) -> Option<usize> {
    let thread_local = name.strip_prefix(THREAD_LOCAL_PREFIX);
    let defaults = Library::defaults(thread_local.unwrap_or(name)).take(if searches_process { usize::MAX } else { 0 });
    libraries.iter().copied().chain(defaults).find_map(|library| match thread_local {
        Some(name) => thread_locals::foreign_control(library, name),
        None => library.find(name),
    })
}
