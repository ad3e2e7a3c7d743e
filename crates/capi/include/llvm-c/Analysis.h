/* LLVM 22's Analysis.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_ANALYSIS_H
#define LLVM_C_ANALYSIS_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef enum {
  LLVMAbortProcessAction = 0,
  LLVMPrintMessageAction = 1,
  LLVMReturnStatusAction = 2
} LLVMVerifierFailureAction;

/* The message describes the first fault. It is empty if there is none, and must be disposed of either way. */
LLVM_C_ABI LLVMBool LLVMVerifyModule(LLVMModuleRef Module, LLVMVerifierFailureAction Action, char **OutMessage);

LLVM_C_ABI LLVMBool LLVMVerifyFunction(LLVMValueRef Function, LLVMVerifierFailureAction Action);

/* Not implemented: `limpid explain` draws a function's blocks. */
LLVM_C_ABI void LLVMViewFunctionCFG(LLVMValueRef Function);

/* Not implemented: `limpid explain` draws a function's blocks. */
LLVM_C_ABI void LLVMViewFunctionCFGOnly(LLVMValueRef Function);

LLVM_C_EXTERN_C_END

#endif
