//! BitReader.h. Nothing is read lazily: a module is whole once it is returned.

use limpid::driver::Source;

use super::core::{LLVMDSError, LLVMDisposeMemoryBuffer};
use super::prelude::*;
use crate::ir::{Context, Module};

unsafe fn parse(context: Context, buffer: LLVMMemoryBufferRef, out_module: *mut Option<Module>) -> Result<(), String> {
    if !Source::is_bitcode((*buffer).bytes()) {
        set(out_module, None);
        return Err("Invalid bitcode signature".into());
    }
    super::ir_reader::read(context, &*buffer, out_module)
}

/// The same, but a buffer that could be read is disposed of.
unsafe fn take(context: Context, buffer: LLVMMemoryBufferRef, out_module: *mut Option<Module>) -> Result<(), String> {
    parse(context, buffer, out_module).map(|()| LLVMDisposeMemoryBuffer(buffer))
}

unsafe fn diagnosed(context: Context, result: Result<(), String>) -> LLVMBool {
    result.inspect_err(|error| diagnose(context, LLVMDSError, error)).is_err().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseBitcodeInContext(
    context: LLVMContextRef,
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    status(parse(context, buffer, out_module), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseBitcodeInContext2(
    context: LLVMContextRef,
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
) -> LLVMBool {
    diagnosed(context, parse(context, buffer, out_module))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBitcodeModuleInContext(
    context: LLVMContextRef,
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    status(take(context, buffer, out_module), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBitcodeModuleInContext2(
    context: LLVMContextRef,
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
) -> LLVMBool {
    diagnosed(context, take(context, buffer, out_module))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseBitcode(
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    LLVMParseBitcodeInContext(global_context(), buffer, out_module, out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseBitcode2(
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
) -> LLVMBool {
    LLVMParseBitcodeInContext2(global_context(), buffer, out_module)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBitcodeModule(
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    LLVMGetBitcodeModuleInContext(global_context(), buffer, out_module, out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBitcodeModule2(
    buffer: LLVMMemoryBufferRef,
    out_module: *mut Option<LLVMModuleRef>,
) -> LLVMBool {
    LLVMGetBitcodeModuleInContext2(global_context(), buffer, out_module)
}
