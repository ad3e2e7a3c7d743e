//! What the C library and the unwinder do for a shared library, and so must do for a module.

use std::ffi::{c_char, c_int, c_void};

pub type Destructor = unsafe extern "C" fn(*mut c_void);

// A `handle` is any address that tells one module from all others.
unsafe extern "C" {
    pub static environ: *const *const c_char;

    pub fn __cxa_atexit(function: usize, argument: usize, handle: usize) -> c_int;
    pub fn __cxa_at_quick_exit(function: usize, handle: usize) -> c_int;
    pub fn __register_atfork(prepare: usize, parent: usize, child: usize, handle: usize) -> c_int;
    /// Runs what `__cxa_atexit` has for this handle, latest first, and forgets the other two's.
    pub fn __cxa_finalize(handle: usize);
    /// Here the handle is an address in the library that has `function`.
    pub fn __cxa_thread_atexit_impl(function: Destructor, argument: *mut c_void, handle: usize) -> c_int;

    /// libgcc takes a whole `.eh_frame`, which four zeros end.
    pub fn __register_frame(table: usize);
    pub fn __deregister_frame(table: usize);
}

/// A value for each thread, whose destructor runs at the thread's end, after those of C++ and Rust.
pub struct ThreadKey(libc::pthread_key_t);

impl ThreadKey {
    /// How often the destructor runs, at least, if it sets the value again each time.
    pub const ROUNDS: u32 = 4;

    pub fn new(destructor: Destructor) -> ThreadKey {
        let mut key = 0;
        // SAFETY: it only fills in `key`.
        assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(destructor)) }, 0, "no thread key is left");
        ThreadKey(key)
    }

    /// # Safety
    /// The destructor can take `value`.
    pub unsafe fn set(&self, value: *mut c_void) {
        unsafe { libc::pthread_setspecific(self.0, value) };
    }
}

/// Runs `work` where the code around it does not expect a call.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: this thread's `errno` lives as long as the thread.
    unsafe {
        let saved = *libc::__errno_location();
        let result = work();
        *libc::__errno_location() = saved;
        result
    }
}

/// Calls an ifunc's resolver as the dynamic loader does.
///
/// # Safety
/// `resolver` is one, and is linked.
pub unsafe fn resolve_ifunc(resolver: usize) -> usize {
    // Only AArch64's take arguments. This bit says that there is a second, which starts with its size.
    const HAS_DETAILS: u64 = 1 << 62;
    unsafe {
        let details = [24, libc::getauxval(libc::AT_HWCAP), libc::getauxval(libc::AT_HWCAP2)];
        let resolver = std::mem::transmute::<usize, extern "C" fn(u64, &[u64; 3]) -> usize>(resolver);
        resolver(details[1] | HAS_DETAILS, &details)
    }
}
