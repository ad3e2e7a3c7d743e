//! Memory that the client allocates, and the listeners that hear of code.

use std::ffi::CStr;

use limpid_jit::{Allocator, Segment, Tools};

use crate::api::prelude::*;

pub type LLVMMemoryManagerAllocateCodeSectionCallback = Option<
    unsafe extern "C" fn(opaque: *mut c_void, size: usize, align: c_uint, id: c_uint, name: *const c_char) -> *mut u8,
>;
pub type LLVMMemoryManagerAllocateDataSectionCallback = Option<
    unsafe extern "C" fn(
        opaque: *mut c_void,
        size: usize,
        align: c_uint,
        id: c_uint,
        name: *const c_char,
        is_read_only: LLVMBool,
    ) -> *mut u8,
>;
pub type LLVMMemoryManagerFinalizeMemoryCallback =
    Option<unsafe extern "C" fn(opaque: *mut c_void, out_message: *mut *mut c_char) -> LLVMBool>;
pub type LLVMMemoryManagerDestroyCallback = Option<unsafe extern "C" fn(opaque: *mut c_void)>;

pub type LLVMMCJITMemoryManagerRef = Owned<MemoryManager>;
pub type LLVMJITEventListenerRef = &'static Tools;

#[derive(Clone, Copy)]
pub struct MemoryCallbacks {
    pub allocate_code: LLVMMemoryManagerAllocateCodeSectionCallback,
    pub allocate_data: LLVMMemoryManagerAllocateDataSectionCallback,
    pub finalize: LLVMMemoryManagerFinalizeMemoryCallback,
    pub destroy: LLVMMemoryManagerDestroyCallback,
}

pub struct MemoryManager {
    pub opaque: Opaque,
    pub callbacks: MemoryCallbacks,
}

// SAFETY: the client promises what the trait asks for, as it does to LLVM.
unsafe impl Allocator for MemoryManager {
    fn allocate(&self, segment: Segment, size: usize, align: usize) -> Option<usize> {
        let (opaque, align, id) = (self.opaque.get(), align.try_into().ok()?, segment as c_uint);
        let name: &CStr = [c".text", c".rodata", c".data"][segment as usize];
        let start = unsafe {
            match segment {
                Segment::Code => self.callbacks.allocate_code?(opaque, size, align, id, name.as_ptr()),
                _ => {
                    let is_read_only = (segment == Segment::ReadOnly).into();
                    self.callbacks.allocate_data?(opaque, size, align, id, name.as_ptr(), is_read_only)
                }
            }
        };
        (!start.is_null()).then_some(start as usize)
    }

    fn finalize(&self) -> Result<(), String> {
        let mut text = std::ptr::null_mut();
        unsafe {
            let has_failed =
                self.callbacks.finalize.is_some_and(|finalize| finalize(self.opaque.get(), &mut text) != 0);
            let error = c_text(text);
            libc::free(text.cast());
            if has_failed { Err(error) } else { Ok(()) }
        }
    }
}

impl Drop for MemoryManager {
    fn drop(&mut self) {
        self.callbacks.destroy.inspect(|destroy| unsafe { destroy(self.opaque.get()) });
    }
}

/// A module asks for at most three sections: `.text`, with its unwind table, `.rodata` and `.data`. They must lie within
/// 2 GiB of each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateSimpleMCJITMemoryManager(
    opaque: *mut c_void,
    allocate_code: LLVMMemoryManagerAllocateCodeSectionCallback,
    allocate_data: LLVMMemoryManagerAllocateDataSectionCallback,
    finalize: LLVMMemoryManagerFinalizeMemoryCallback,
    destroy: LLVMMemoryManagerDestroyCallback,
) -> Option<LLVMMCJITMemoryManagerRef> {
    let is_whole = allocate_code.is_some() && allocate_data.is_some() && finalize.is_some() && destroy.is_some();
    let callbacks = MemoryCallbacks { allocate_code, allocate_data, finalize, destroy };
    is_whole.then(|| Owned::new(MemoryManager { opaque: Opaque::new(opaque), callbacks }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeMCJITMemoryManager(manager: Option<LLVMMCJITMemoryManagerRef>) {
    Owned::dispose(manager);
}

family! {
    fn() -> Option<LLVMJITEventListenerRef>;
    LLVMCreateGDBRegistrationListener => Some(&Tools { debugger: true, perf_map: false }),
    /// It writes `/tmp/perf-PID.map`.
    LLVMCreatePerfJITEventListener => Some(&Tools { debugger: false, perf_map: true }),
    /// Null, as in an LLVM that was built without it.
    LLVMCreateIntelJITEventListener => None,
    /// Null, as in an LLVM that was built without it.
    LLVMCreateOProfileJITEventListener => None,
}
