/* LLVM 22's IRReader.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_IRREADER_H
#define LLVM_C_IRREADER_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

/* Disposes of the buffer. Text that the verifier would refuse is an error already. */
LLVM_C_ABI LLVMBool LLVMParseIRInContext(LLVMContextRef Context, LLVMMemoryBufferRef Buffer, LLVMModuleRef *OutModule,
    char **OutMessage);

/* Leaves the buffer to the caller. */
LLVM_C_ABI LLVMBool LLVMParseIRInContext2(LLVMContextRef Context, LLVMMemoryBufferRef Buffer, LLVMModuleRef *OutModule,
    char **OutMessage);

LLVM_C_EXTERN_C_END

#endif
