//! BitWriter.h.

use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use super::core::{LLVMDSError, write_file};
use super::prelude::*;
use crate::ir::Module;

/// A module that is unfinished has no bitcode, which is reported to the context's handler.
unsafe fn bitcode(module: Module) -> Option<Vec<u8>> {
    let written = guard(|| {
        let (tables, bodies) = module.lower(true)?;
        limpid_writer::part(&tables, &|_| true, &bodies).map_err(|invalid| invalid.message)
    });
    written.inspect_err(|error| diagnose(module.context, LLVMDSError, &format!("cannot write bitcode: {error}"))).ok()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMWriteBitcodeToFile(module: LLVMModuleRef, path: *const c_char) -> c_int {
    if bitcode(module).is_some_and(|bytes| write_file(path, &bytes).is_ok()) { 0 } else { -1 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMWriteBitcodeToFD(
    module: LLVMModuleRef,
    descriptor: c_int,
    should_close: c_int,
    _unbuffered: c_int,
) -> c_int {
    if descriptor < 0 {
        return -1;
    }
    let mut file = ManuallyDrop::new(File::from_raw_fd(descriptor));
    let is_written = bitcode(module).is_some_and(|bytes| file.write_all(&bytes).is_ok());
    // As in LLVM, the standard streams stay open.
    if should_close != 0 && descriptor > libc::STDERR_FILENO {
        ManuallyDrop::drop(&mut file);
    }
    if is_written { 0 } else { -1 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMWriteBitcodeToFileHandle(module: LLVMModuleRef, handle: c_int) -> c_int {
    LLVMWriteBitcodeToFD(module, handle, 1, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMWriteBitcodeToMemoryBuffer(module: LLVMModuleRef) -> LLVMMemoryBufferRef {
    MemoryBuffer::export(bitcode(module).unwrap_or_default(), b"")
}
