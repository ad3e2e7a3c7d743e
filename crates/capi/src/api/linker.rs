//! Linker.h.

use super::core::{LLVMDSError, LLVMDSWarning};
use super::prelude::*;

c_enum! {
    LLVMLinkerMode {
        LLVMLinkerDestroySource = 0, LLVMLinkerPreserveSource_Removed = 1,
    }
}

/// Disposes of the source. Errors and warnings go to the context's handler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMLinkModules2(module: LLVMModuleRef, source: LLVMModuleRef) -> LLVMBool {
    let result = guard(|| module.link(source));
    match &result {
        Ok(warnings) => warnings.iter().for_each(|warning| diagnose(module.context, LLVMDSWarning, warning)),
        Err(error) => diagnose(module.context, LLVMDSError, error),
    }
    result.is_err().into()
}
