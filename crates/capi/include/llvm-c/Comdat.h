/* LLVM 22's Comdat.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_COMDAT_H
#define LLVM_C_COMDAT_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef enum {
  LLVMAnyComdatSelectionKind = 0,
  LLVMExactMatchComdatSelectionKind = 1,
  LLVMLargestComdatSelectionKind = 2,
  LLVMNoDeduplicateComdatSelectionKind = 3,
  LLVMSameSizeComdatSelectionKind = 4
} LLVMComdatSelectionKind;

LLVM_C_ABI LLVMComdatRef LLVMGetOrInsertComdat(LLVMModuleRef Module, const char *Name);
LLVM_C_ABI LLVMComdatRef LLVMGetComdat(LLVMValueRef Global);
LLVM_C_ABI void LLVMSetComdat(LLVMValueRef Global, LLVMComdatRef Comdat);
LLVM_C_ABI LLVMComdatSelectionKind LLVMGetComdatSelectionKind(LLVMComdatRef Comdat);
LLVM_C_ABI void LLVMSetComdatSelectionKind(LLVMComdatRef Comdat, LLVMComdatSelectionKind Kind);

LLVM_C_EXTERN_C_END

#endif
