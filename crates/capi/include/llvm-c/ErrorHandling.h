/* LLVM 22's ErrorHandling.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_ERRORHANDLING_H
#define LLVM_C_ERRORHANDLING_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef void (*LLVMFatalErrorHandler)(const char *Reason);
LLVM_C_ABI void LLVMInstallFatalErrorHandler(LLVMFatalErrorHandler Handler);
LLVM_C_ABI void LLVMResetFatalErrorHandler(void);

/* Does nothing: limpid installs no signal handlers. */
LLVM_C_ABI void LLVMEnablePrettyStackTrace(void);

LLVM_C_EXTERN_C_END

#endif
