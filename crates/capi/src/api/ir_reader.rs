//! IRReader.h: text or bitcode.

use limpid::driver::Source;

use super::core::LLVMDisposeMemoryBuffer;
use super::prelude::*;
use crate::ir::{Context, Module};

/// Writes the module, or null. An error names the buffer.
pub(super) unsafe fn read(
    context: Context,
    buffer: &MemoryBuffer,
    out_module: *mut Option<Module>,
) -> Result<(), String> {
    let result = guard(|| {
        let mut bytes = buffer.bytes();
        // Clients often count the zero that ends their text.
        if !Source::is_bitcode(bytes) {
            bytes = bytes.strip_suffix(b"\0").unwrap_or(bytes);
        }
        let source = Source::read(bytes).map_err(|error| error.to_string())?;
        Module::raise(context, buffer.name(), &source)
    });
    set(out_module, result.as_ref().ok().copied());
    result.map(drop).map_err(|error| {
        let has_position = error.starts_with(|first: char| first.is_ascii_digit());
        let (position, cause) = error.split_once(' ').filter(|_| has_position).unwrap_or(("", &error));
        format!("{}:{position} error: {cause}\n", String::from_utf8_lossy(buffer.name()))
    })
}

/// Disposes of the buffer. Text that the verifier would refuse is an error already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseIRInContext(
    context: LLVMContextRef,
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let failed = LLVMParseIRInContext2(context, buffer, out_module, out_message);
    LLVMDisposeMemoryBuffer(buffer);
    failed
}

/// Leaves the buffer to the caller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseIRInContext2(
    context: LLVMContextRef,
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    status(read(context, &*buffer, out_module), out_message)
}
