//! The old pass managers. LLVM 22 has no function left that adds a pass to one, so they run nothing there either.

use crate::api::prelude::*;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreatePassManager() -> LLVMPassManagerRef {
    Owned::new(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateFunctionPassManagerForModule(_module: LLVMModuleRef) -> LLVMPassManagerRef {
    LLVMCreatePassManager()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateFunctionPassManager(_provider: LLVMModuleProviderRef) -> LLVMPassManagerRef {
    LLVMCreatePassManager()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRunPassManager(_manager: LLVMPassManagerRef, _module: LLVMModuleRef) -> LLVMBool {
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInitializeFunctionPassManager(_manager: LLVMPassManagerRef) -> LLVMBool {
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRunFunctionPassManager(_manager: LLVMPassManagerRef, _function: LLVMValueRef) -> LLVMBool {
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFinalizeFunctionPassManager(_manager: LLVMPassManagerRef) -> LLVMBool {
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposePassManager(manager: Option<LLVMPassManagerRef>) {
    Owned::dispose(manager);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateModuleProviderForExistingModule(module: LLVMModuleRef) -> LLVMModuleProviderRef {
    module
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeModuleProvider(provider: LLVMModuleProviderRef) {
    provider.dispose();
}
