//! Memory buffers, and files.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use crate::api::prelude::*;

pub struct MemoryBuffer {
    /// Those that it owns have a zero after them.
    storage: Cow<'static, [u8]>,
    name: Vec<u8>,
}

impl MemoryBuffer {
    pub fn export(mut bytes: Vec<u8>, name: &[u8]) -> LLVMMemoryBufferRef {
        bytes.push(0);
        Box::into_raw(Box::new(MemoryBuffer { storage: bytes.into(), name: name.into() }))
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.storage {
            Cow::Borrowed(bytes) => bytes,
            Cow::Owned(bytes) => &bytes[..bytes.len() - 1],
        }
    }

    pub fn name(&self) -> &[u8] {
        &self.name
    }
}

/// The cause of an error in the system's own words, as LLVM gives it.
fn describe(error: io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).into()
}

/// `-` is the standard output.
pub unsafe fn write_file(path: *const c_char, bytes: &[u8]) -> Result<(), String> {
    match c_str(path) {
        b"-" => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        _ => std::fs::write(c_path(path), bytes),
    }
    .map_err(describe)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateMemoryBufferWithContentsOfFile(
    path: *const c_char,
    out_buffer: *mut LLVMMemoryBufferRef,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let read = std::fs::read(c_path(path)).map_err(describe);
    status(read.map(|bytes| set(out_buffer, MemoryBuffer::export(bytes, c_str(path)))), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateMemoryBufferWithSTDIN(
    out_buffer: *mut LLVMMemoryBufferRef,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let mut bytes = Vec::new();
    let read = io::stdin().read_to_end(&mut bytes).map_err(describe);
    status(read.map(|_| set(out_buffer, MemoryBuffer::export(bytes, b"<stdin>"))), out_message)
}

/// The data must outlast the buffer. It need not end with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateMemoryBufferWithMemoryRange(
    data: *const c_char,
    len: usize,
    name: *const c_char,
    _needs_zero: LLVMBool,
) -> LLVMMemoryBufferRef {
    Box::into_raw(Box::new(MemoryBuffer { storage: bytes(data, len).into(), name: c_str(name).into() }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateMemoryBufferWithMemoryRangeCopy(
    data: *const c_char,
    len: usize,
    name: *const c_char,
) -> LLVMMemoryBufferRef {
    MemoryBuffer::export(bytes(data, len).to_vec(), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBufferStart(buffer: LLVMMemoryBufferRef) -> *const c_char {
    (*buffer).bytes().as_ptr().cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBufferSize(buffer: LLVMMemoryBufferRef) -> usize {
    (*buffer).bytes().len()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeMemoryBuffer(buffer: LLVMMemoryBufferRef) {
    if !buffer.is_null() {
        drop(Box::from_raw(buffer));
    }
}
