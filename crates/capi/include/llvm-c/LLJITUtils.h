/* LLJIT.h declares LLVMOrcLLJITEnableDebugSupport, which LLVM has here. */

#include "llvm-c/LLJIT.h"
