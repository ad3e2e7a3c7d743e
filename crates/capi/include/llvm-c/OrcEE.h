/* LLVM 22's OrcEE.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_ORCEE_H
#define LLVM_C_ORCEE_H

#include "llvm-c/ExecutionEngine.h"
#include "llvm-c/Orc.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef void *(*LLVMMemoryManagerCreateContextCallback)(void *Context);
typedef void (*LLVMMemoryManagerNotifyTerminatingCallback)(void *Context);
LLVM_C_ABI LLVMErrorRef LLVMOrcCreateObjectLinkingLayerWithInProcessMemoryManager(LLVMOrcObjectLayerRef *OutLayer,
    LLVMOrcExecutionSessionRef Jit);
LLVM_C_ABI LLVMOrcObjectLayerRef LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(LLVMOrcExecutionSessionRef Jit);
LLVM_C_ABI LLVMOrcObjectLayerRef LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManagerReserveAlloc(LLVMOrcExecutionSessionRef Jit,
    LLVMBool Reserves);

/* The session takes all its memory from these callbacks from now on. */
LLVM_C_ABI LLVMOrcObjectLayerRef LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(LLVMOrcExecutionSessionRef Jit,
    void *Context, LLVMMemoryManagerCreateContextCallback CreateContext,
    LLVMMemoryManagerNotifyTerminatingCallback NotifyTerminating,
    LLVMMemoryManagerAllocateCodeSectionCallback AllocateCode,
    LLVMMemoryManagerAllocateDataSectionCallback AllocateData, LLVMMemoryManagerFinalizeMemoryCallback Finalize,
    LLVMMemoryManagerDestroyCallback Destroy);

LLVM_C_ABI void LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(LLVMOrcObjectLayerRef Jit,
    LLVMJITEventListenerRef Listener);

LLVM_C_EXTERN_C_END

#endif
