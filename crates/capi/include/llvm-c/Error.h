/* LLVM 22's Error.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_ERROR_H
#define LLVM_C_ERROR_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

/* Null is success. */
typedef struct LLVMOpaqueError *LLVMErrorRef;

typedef const void *LLVMErrorTypeId;
LLVM_C_ABI LLVMErrorTypeId LLVMGetErrorTypeId(LLVMErrorRef Error);
LLVM_C_ABI LLVMErrorTypeId LLVMGetStringErrorTypeId(void);
LLVM_C_ABI LLVMErrorRef LLVMCreateStringError(const char *Text);
LLVM_C_ABI void LLVMConsumeError(LLVMErrorRef Error);
LLVM_C_ABI void LLVMCantFail(LLVMErrorRef Error);
LLVM_C_ABI char *LLVMGetErrorMessage(LLVMErrorRef Error);
LLVM_C_ABI void LLVMDisposeErrorMessage(char *Text);

#define LLVMErrorSuccess 0

LLVM_C_EXTERN_C_END

#endif
