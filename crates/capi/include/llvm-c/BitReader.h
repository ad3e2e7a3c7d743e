/* LLVM 22's BitReader.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_BITREADER_H
#define LLVM_C_BITREADER_H

#include "llvm-c/Deprecated.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

LLVM_C_ABI LLVMBool LLVMParseBitcodeInContext(LLVMContextRef Context, LLVMMemoryBufferRef Buffer,
    LLVMModuleRef *OutModule, char **OutMessage);
LLVM_C_ABI LLVMBool LLVMParseBitcodeInContext2(LLVMContextRef Context, LLVMMemoryBufferRef Buffer,
    LLVMModuleRef *OutModule);
LLVM_C_ABI LLVMBool LLVMGetBitcodeModuleInContext(LLVMContextRef Context, LLVMMemoryBufferRef Buffer,
    LLVMModuleRef *OutModule, char **OutMessage);
LLVM_C_ABI LLVMBool LLVMGetBitcodeModuleInContext2(LLVMContextRef Context, LLVMMemoryBufferRef Buffer,
    LLVMModuleRef *OutModule);
LLVM_C_ABI LLVMBool LLVMParseBitcode(LLVMMemoryBufferRef Buffer, LLVMModuleRef *OutModule, char **OutMessage);
LLVM_C_ABI LLVMBool LLVMParseBitcode2(LLVMMemoryBufferRef Buffer, LLVMModuleRef *OutModule);
LLVM_C_ABI LLVMBool LLVMGetBitcodeModule(LLVMMemoryBufferRef Buffer, LLVMModuleRef *OutModule, char **OutMessage);
LLVM_C_ABI LLVMBool LLVMGetBitcodeModule2(LLVMMemoryBufferRef Buffer, LLVMModuleRef *OutModule);

LLVM_C_EXTERN_C_END

#endif
