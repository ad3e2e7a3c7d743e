//! What every header's module uses: C's types, strings and arrays in both directions, and the ways to fail.

use std::ffi::CStr;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use std::ffi::{c_char, c_double, c_int, c_longlong, c_uint, c_ulonglong, c_void};

pub use super::core::{MemoryBuffer, diagnose, global_context};
pub use super::types::*;

/// Null is the empty string.
#[inline]
pub unsafe fn c_str<'a>(text: *const c_char) -> &'a [u8] {
    if text.is_null() || *text == 0 { &[] } else { CStr::from_ptr(text).to_bytes() }
}

pub unsafe fn c_text(text: *const c_char) -> String {
    String::from_utf8_lossy(c_str(text)).into_owned()
}

pub unsafe fn c_path<'a>(path: *const c_char) -> &'a std::path::Path {
    std::ffi::OsStr::from_bytes(c_str(path)).as_ref()
}

/// Null is an empty array.
#[inline]
pub unsafe fn slice<'a, T>(items: *const T, len: impl TryInto<usize>) -> &'a [T] {
    if items.is_null() { &[] } else { std::slice::from_raw_parts(items, len.try_into().unwrap_or(0)) }
}

pub unsafe fn bytes<'a>(text: *const c_char, len: impl TryInto<usize>) -> &'a [u8] {
    slice(text.cast(), len)
}

/// Writes a result, unless the client passed null for it.
pub unsafe fn set<T>(out: *mut T, value: T) {
    if !out.is_null() {
        out.write(value);
    }
}

/// Fills an array that the client has made long enough.
pub unsafe fn fill<T>(out: *mut T, items: impl IntoIterator<Item = T>) {
    items.into_iter().enumerate().for_each(|(index, item)| out.add(index).write(item));
}

/// Lends bytes that last and have a zero after them, and tells their length.
pub unsafe fn lend<N: TryFrom<usize> + Default>(text: &[u8], out_len: *mut N) -> *const c_char {
    set(out_len, text.len().try_into().unwrap_or_default());
    if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }
}

/// The same, with null for none.
pub unsafe fn lend_optional<N: TryFrom<usize> + Default>(text: Option<&[u8]>, out_len: *mut N) -> *const c_char {
    let lent = lend(text.unwrap_or_default(), out_len);
    if text.is_some() { lent } else { std::ptr::null() }
}

/// A copy that `free` disposes of.
pub fn export_array<T: Copy>(items: &[T]) -> *mut T {
    // SAFETY: the allocation is checked, holds the items, and is aligned for any type of ours.
    unsafe {
        let copy = libc::malloc(size_of_val(items).max(1)).cast::<T>();
        assert!(!copy.is_null(), "out of memory");
        copy.copy_from_nonoverlapping(items.as_ptr(), items.len());
        copy
    }
}

/// A string that `LLVMDisposeMessage` disposes of.
pub fn message(text: impl AsRef<[u8]>) -> *mut c_char {
    export_array(&[text.as_ref(), b"\0"].concat()).cast()
}

/// A callback's own pointer. Which threads may use it is the client's business.
#[derive(Clone, Copy, Default)]
pub struct Opaque(usize);

impl Opaque {
    pub fn new(pointer: *mut c_void) -> Opaque {
        Opaque(pointer as usize)
    }

    pub fn get(self) -> *mut c_void {
        self.0 as _
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a panic into an error.
pub fn guard<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("internal error: {}", cause.unwrap_or("a panic")))
    })
}

/// LLVM's usual result: true for an error, whose message is written.
pub unsafe fn status(result: Result<(), String>, out_message: *mut *mut c_char) -> LLVMBool {
    if let Err(error) = &result
        && !out_message.is_null()
    {
        out_message.write(message(error));
    }
    result.is_err().into()
}

/// Ends the process, for an error that the function has no way to return.
pub fn fatal(text: impl std::fmt::Display) -> ! {
    let handler = *lock(&super::error_handling::FATAL_ERROR_HANDLER);
    match handler {
        // SAFETY: the client has installed it, and the string ends with a zero.
        Some(handler) => unsafe { handler(format!("{text}\0").as_ptr().cast()) },
        None => eprintln!("LLVM ERROR: {text}"),
    }
    std::process::abort()
}
