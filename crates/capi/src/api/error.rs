//! Error.h: errors as objects. Here each is a message.

use super::prelude::*;

pub struct Error(pub String);

/// Null is success.
pub type LLVMErrorRef = *mut Error;
pub type LLVMErrorTypeId = *const c_void;

static STRING_ERROR: u8 = 0;

pub fn export_error(result: Result<(), String>) -> LLVMErrorRef {
    result.err().map_or(std::ptr::null_mut(), |text| Box::into_raw(Box::new(Error(text))))
}

/// Consumes the error.
pub unsafe fn import_error(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() { Ok(()) } else { Err(Box::from_raw(error).0) }
}

/// Writes a result, or else zeros, and returns the error.
pub unsafe fn give<T>(out: *mut T, result: Result<T, String>) -> LLVMErrorRef {
    out.write_bytes(0, 1);
    export_error(result.map(|value| out.write(value)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetErrorTypeId(_error: LLVMErrorRef) -> LLVMErrorTypeId {
    LLVMGetStringErrorTypeId()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetStringErrorTypeId() -> LLVMErrorTypeId {
    (&raw const STRING_ERROR).cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateStringError(text: *const c_char) -> LLVMErrorRef {
    export_error(Err(c_text(text)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConsumeError(error: LLVMErrorRef) {
    drop(import_error(error));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCantFail(error: LLVMErrorRef) {
    import_error(error).unwrap_or_else(|text| fatal(text));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetErrorMessage(error: LLVMErrorRef) -> *mut c_char {
    message(import_error(error).err().unwrap_or_default())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeErrorMessage(text: *mut c_char) {
    libc::free(text.cast());
}
