/* LLVM 22's BitWriter.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_BITWRITER_H
#define LLVM_C_BITWRITER_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

LLVM_C_ABI int LLVMWriteBitcodeToFile(LLVMModuleRef Module, const char *Path);
LLVM_C_ABI int LLVMWriteBitcodeToFD(LLVMModuleRef Module, int Descriptor, int ShouldClose, int Unbuffered);
LLVM_C_ABI int LLVMWriteBitcodeToFileHandle(LLVMModuleRef Module, int Handle);
LLVM_C_ABI LLVMMemoryBufferRef LLVMWriteBitcodeToMemoryBuffer(LLVMModuleRef Module);

LLVM_C_EXTERN_C_END

#endif
