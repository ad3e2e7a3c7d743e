//! Contexts, messages and diagnostics.

use std::sync::atomic::{AtomicPtr, Ordering};

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::{Context, ContextData, Handle};

pub type LLVMDiagnosticHandler = Option<unsafe extern "C" fn(LLVMDiagnosticInfoRef, *mut c_void)>;
pub type LLVMYieldCallback = Option<unsafe extern "C" fn(LLVMContextRef, *mut c_void)>;

pub struct Diagnostic {
    severity: LLVMDiagnosticSeverity,
    text: String,
}

/// Tells the context's handler. Without one, as in LLVM, it is printed and an error ends the process.
pub unsafe fn diagnose(context: Context, severity: LLVMDiagnosticSeverity, text: &str) {
    if let Some(handler) = context.diagnostic_handler.get() {
        return handler(&mut Diagnostic { severity, text: text.into() }, context.diagnostic_context.get());
    }
    eprintln!("{}: {text}", ["error", "warning", "remark", "note"][severity as usize]);
    if severity == LLVMDSError {
        std::process::exit(1);
    }
}

/// The context of the functions that take none. It is made at its first use, and never freed.
pub fn global_context() -> Context {
    static CONTEXT: std::sync::LazyLock<AtomicPtr<ContextData>> =
        std::sync::LazyLock::new(|| std::ptr::from_ref(Context::create().0).cast_mut().into());
    // SAFETY: the pointer is to a context that is never freed.
    Handle(unsafe { &*CONTEXT.load(Ordering::Relaxed) })
}

/// Does nothing: all memory belongs to contexts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMShutdown() {}

/// The version of LLVM whose interface this is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetVersion(major: *mut c_uint, minor: *mut c_uint, patch: *mut c_uint) {
    set(major, 22);
    set(minor, 1);
    set(patch, 8);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateMessage(text: *const c_char) -> *mut c_char {
    message(c_str(text))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeMessage(text: *mut c_char) {
    libc::free(text.cast());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextCreate() -> LLVMContextRef {
    Context::create()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetGlobalContext() -> LLVMContextRef {
    global_context()
}

/// Frees all that is in the context, its modules too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextDispose(context: Option<LLVMContextRef>) {
    if let Some(context) = context {
        drop(Box::from_raw(std::ptr::from_ref(context.0).cast_mut()));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextSetDiagnosticHandler(
    context: LLVMContextRef,
    handler: LLVMDiagnosticHandler,
    handler_context: *mut c_void,
) {
    context.diagnostic_handler.set(handler);
    context.diagnostic_context.set(handler_context);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextGetDiagnosticHandler(context: LLVMContextRef) -> LLVMDiagnosticHandler {
    context.diagnostic_handler.get()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextGetDiagnosticContext(context: LLVMContextRef) -> *mut c_void {
    context.diagnostic_context.get()
}

/// The callback is never called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextSetYieldCallback(
    _context: LLVMContextRef,
    _callback: LLVMYieldCallback,
    _handle: *mut c_void,
) {
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextShouldDiscardValueNames(context: LLVMContextRef) -> LLVMBool {
    context.discards_names.get().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMContextSetDiscardValueNames(context: LLVMContextRef, discards: LLVMBool) {
    context.discards_names.set(discards != 0);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDiagInfoDescription(diagnostic: LLVMDiagnosticInfoRef) -> *mut c_char {
    message(&(*diagnostic).text)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDiagInfoSeverity(diagnostic: LLVMDiagnosticInfoRef) -> LLVMDiagnosticSeverity {
    (*diagnostic).severity
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMDKindIDInContext(context: LLVMContextRef, name: *const c_char, len: c_uint) -> c_uint {
    context.metadata_kind(bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMDKindID(name: *const c_char, len: c_uint) -> c_uint {
    global_context().metadata_kind(bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSyncScopeID(context: LLVMContextRef, name: *const c_char, len: usize) -> c_uint {
    context.sync_scope(bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStartMultithreaded() -> LLVMBool {
    1
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStopMultithreaded() {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsMultithreaded() -> LLVMBool {
    1
}
