//! Comdat.h.

use limpid_ir::ComdatKind;

use super::prelude::*;

c_enum! {
    LLVMComdatSelectionKind {
        LLVMAnyComdatSelectionKind = 0, LLVMExactMatchComdatSelectionKind = 1, LLVMLargestComdatSelectionKind = 2,
        LLVMNoDeduplicateComdatSelectionKind = 3, LLVMSameSizeComdatSelectionKind = 4,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOrInsertComdat(module: LLVMModuleRef, name: *const c_char) -> LLVMComdatRef {
    module.comdat(c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetComdat(global: LLVMValueRef) -> Option<LLVMComdatRef> {
    global.global().comdat
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetComdat(global: LLVMValueRef, comdat: Option<LLVMComdatRef>) {
    global.global_mut().comdat = comdat;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetComdatSelectionKind(comdat: LLVMComdatRef) -> LLVMComdatSelectionKind {
    comdat.kind.get() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetComdatSelectionKind(comdat: LLVMComdatRef, kind: LLVMComdatSelectionKind) {
    comdat.kind.set(ComdatKind::ALL[kind as usize]);
}
