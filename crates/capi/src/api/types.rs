//! Types.h: the handles.

use std::ffi::c_int;
use std::ptr::NonNull;

use super::core::{Diagnostic, MemoryBuffer};
use crate::ir;

/// An object that the client owns, and disposes of.
#[repr(transparent)]
pub struct Owned<T>(NonNull<T>);

impl<T> Owned<T> {
    pub fn new(object: T) -> Owned<T> {
        Owned(NonNull::from(Box::leak(Box::new(object))))
    }

    /// A handle of what stays ours, which the client must not dispose of.
    pub fn lent(object: NonNull<T>) -> Owned<T> {
        Owned(object)
    }

    /// For a function that takes the object over from the client.
    pub unsafe fn into_box(self) -> Box<T> {
        Box::from_raw(self.0.as_ptr())
    }

    pub unsafe fn take(self) -> T {
        *self.into_box()
    }

    /// Null is nothing to dispose of.
    pub unsafe fn dispose(handle: Option<Owned<T>>) {
        handle.inspect(|handle| drop(Box::from_raw(handle.0.as_ptr())));
    }
}

impl<T> std::ops::Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the client uses a handle only until it disposes of it, and on one thread at a time.
        unsafe { self.0.as_ref() }
    }
}

impl<T> std::ops::DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { self.0.as_mut() }
    }
}

pub type LLVMBool = c_int;
pub type LLVMAttributeRef = ir::Attribute;
pub type LLVMBasicBlockRef = ir::Value;
pub type LLVMBuilderRef = Owned<ir::Builder>;
pub type LLVMComdatRef = ir::Comdat;
pub type LLVMContextRef = ir::Context;
pub type LLVMDbgRecordRef = ir::Record;
pub type LLVMDiagnosticInfoRef = *mut Diagnostic;
pub type LLVMDIBuilderRef = Owned<ir::metadata::DebugBuilder>;
pub type LLVMMemoryBufferRef = *mut MemoryBuffer;
pub type LLVMMetadataRef = ir::Md;
pub type LLVMModuleProviderRef = ir::Module;
pub type LLVMModuleRef = ir::Module;
pub type LLVMNamedMDNodeRef = ir::NamedMetadata;
pub type LLVMOperandBundleRef = Owned<ir::Bundle>;
pub type LLVMPassManagerRef = Owned<u8>;
pub type LLVMTypeRef = ir::Type;
pub type LLVMUseRef = ir::Use;
pub type LLVMValueRef = ir::Value;

#[derive(Clone, Copy)]
pub struct LLVMModuleFlagEntry(pub ir::ModuleFlag);

#[derive(Clone, Copy)]
pub struct LLVMValueMetadataEntry {
    pub kind: u32,
    pub node: ir::Md,
}
