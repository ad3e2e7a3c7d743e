/* LLVM 22's Support.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_SUPPORT_H
#define LLVM_C_SUPPORT_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

LLVM_C_ABI LLVMBool LLVMLoadLibraryPermanently(const char *Path);
LLVM_C_ABI void *LLVMSearchForAddressOfSymbol(const char *Name);
LLVM_C_ABI void LLVMAddSymbol(const char *Name, void *Address);

/* Takes the flags of `limpid llc` that bear on the code, each as one word. As in LLVM, any other is passed over, here
   with a warning. */
LLVM_C_ABI void LLVMParseCommandLineOptions(int Argc, const char *const *Argv, const char *Overview);

LLVM_C_EXTERN_C_END

#endif
