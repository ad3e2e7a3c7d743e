//! Contexts and modules that may change threads, and the names that a module defines.

use std::sync::Arc;

use limpid::driver::Source;
use limpid_ir::{ComdatKind, Linkage, Visibility};
use limpid_jit::{Declaration, ReentrantLock, Strength, THREAD_LOCAL_PREFIX};

use crate::api::core::LLVMContextDispose;
use crate::api::error::LLVMErrorRef;
use crate::api::prelude::*;
use crate::api::target_machine::lower;
use crate::ir::{Context, DataLayout, Module, Value};

pub type LLVMOrcThreadSafeContextRef = Owned<Arc<SharedContext>>;
pub type LLVMOrcThreadSafeModuleRef = Owned<SharedModule>;
pub type LLVMOrcGenericIRModuleOperationFunction =
    Option<unsafe extern "C" fn(context: *mut c_void, module: LLVMModuleRef) -> LLVMErrorRef>;

pub struct SharedContext {
    context: Context,
    lock: ReentrantLock,
}

pub struct SharedModule {
    module: Module,
    owner: Arc<SharedContext>,
}

// SAFETY: all use of the context is under the lock.
unsafe impl Send for SharedContext {}
unsafe impl Sync for SharedContext {}
unsafe impl Send for SharedModule {}

impl Drop for SharedContext {
    fn drop(&mut self) {
        unsafe { LLVMContextDispose(Some(self.context)) };
    }
}

impl Drop for SharedModule {
    fn drop(&mut self) {
        // The last owner frees the whole context, which is quicker.
        if Arc::strong_count(&self.owner) > 1 || self.module.context != self.owner.context {
            self.with(Module::dispose);
        }
    }
}

impl SharedModule {
    fn with<T>(&self, work: impl FnOnce(Module) -> T) -> T {
        let _guard = self.owner.lock.enter();
        work(self.module)
    }

    pub fn declarations(&self) -> Vec<Declaration> {
        self.with(|module| module.globals().filter_map(declaration_of).collect())
    }

    pub fn give_layout(&self, layout: &DataLayout) {
        self.with(|module| {
            if module.layout.borrow().text.is_empty() {
                module.layout.replace(layout.clone());
            }
        });
    }

    pub fn lower(self) -> Result<Source<'static>, String> {
        self.with(lower)
    }
}

pub fn symbol_name(global: Value) -> Vec<u8> {
    let name = global.name();
    let prefix = if global.global().tls.is_some() { THREAD_LOCAL_PREFIX } else { b"" };
    [prefix, name.strip_prefix(&[1]).unwrap_or(&name)].concat()
}

/// What other modules can see of a global.
pub fn declaration_of(global: Value) -> Option<Declaration> {
    let properties = global.global();
    let is_in_comdat = properties.comdat.is_some_and(|comdat| comdat.kind.get() != ComdatKind::NoDeduplicate);
    let strength = match properties.linkage {
        _ if global.is_declaration() || !global.has_name() => return None,
        Linkage::Internal | Linkage::Private | Linkage::Appending | Linkage::AvailableExternally => return None,
        Linkage::Common => Strength::Common(global.module()?.layout.borrow().alloc_size(global.source_type())),
        Linkage::External if !is_in_comdat => Strength::Strong,
        _ => Strength::Weak,
    };
    Some(Declaration {
        name: symbol_name(global).into(),
        strength,
        is_hidden: properties.visibility == Visibility::Hidden,
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateNewThreadSafeContext() -> LLVMOrcThreadSafeContextRef {
    LLVMOrcCreateNewThreadSafeContextFromLLVMContext(Context::create())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateNewThreadSafeContextFromLLVMContext(
    context: LLVMContextRef,
) -> LLVMOrcThreadSafeContextRef {
    Owned::new(Arc::new(SharedContext { context, lock: ReentrantLock::default() }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeThreadSafeContext(context: Option<LLVMOrcThreadSafeContextRef>) {
    Owned::dispose(context);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateNewThreadSafeModule(
    module: LLVMModuleRef,
    context: LLVMOrcThreadSafeContextRef,
) -> LLVMOrcThreadSafeModuleRef {
    Owned::new(SharedModule { module, owner: Arc::clone(&context) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeThreadSafeModule(module: Option<LLVMOrcThreadSafeModuleRef>) {
    Owned::dispose(module);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcThreadSafeModuleWithModuleDo(
    module: LLVMOrcThreadSafeModuleRef,
    operation: LLVMOrcGenericIRModuleOperationFunction,
    context: *mut c_void,
) -> LLVMErrorRef {
    module.with(|module| operation.expect("there is an operation")(context, module))
}
