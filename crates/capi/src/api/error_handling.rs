//! ErrorHandling.h: who hears of an error that ends the process.

use std::sync::Mutex;

use super::prelude::*;

pub type LLVMFatalErrorHandler = Option<unsafe extern "C" fn(reason: *const c_char)>;

pub static FATAL_ERROR_HANDLER: Mutex<LLVMFatalErrorHandler> = Mutex::new(None);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstallFatalErrorHandler(handler: LLVMFatalErrorHandler) {
    *lock(&FATAL_ERROR_HANDLER) = handler;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMResetFatalErrorHandler() {
    LLVMInstallFatalErrorHandler(None);
}

/// Does nothing: limpid installs no signal handlers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMEnablePrettyStackTrace() {}
