/* LLVM 22's Linker.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_LINKER_H
#define LLVM_C_LINKER_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef enum {
  LLVMLinkerDestroySource = 0,
  LLVMLinkerPreserveSource_Removed = 1
} LLVMLinkerMode;

/* Disposes of the source. Errors and warnings go to the context's handler. */
LLVM_C_ABI LLVMBool LLVMLinkModules2(LLVMModuleRef Module, LLVMModuleRef Source);

LLVM_C_EXTERN_C_END

#endif
