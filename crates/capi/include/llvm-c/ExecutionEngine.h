/* LLVM 22's ExecutionEngine.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_EXECUTIONENGINE_H
#define LLVM_C_EXECUTIONENGINE_H

#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef struct LLVMOpaqueGenericValue *LLVMGenericValueRef;
typedef uint8_t *(*LLVMMemoryManagerAllocateCodeSectionCallback)(void *Opaque, size_t Size, unsigned Align,
    unsigned Id, const char *Name);
typedef uint8_t *(*LLVMMemoryManagerAllocateDataSectionCallback)(void *Opaque, size_t Size, unsigned Align,
    unsigned Id, const char *Name, LLVMBool IsReadOnly);
typedef LLVMBool (*LLVMMemoryManagerFinalizeMemoryCallback)(void *Opaque, char **OutMessage);
typedef void (*LLVMMemoryManagerDestroyCallback)(void *Opaque);
typedef struct LLVMOpaqueMCJITMemoryManager *LLVMMCJITMemoryManagerRef;
typedef struct LLVMOpaqueJITEventListener *LLVMJITEventListenerRef;
typedef struct LLVMOpaqueExecutionEngine *LLVMExecutionEngineRef;

struct LLVMMCJITCompilerOptions {
  unsigned OptLevel;
  LLVMCodeModel CodeModel;
  LLVMBool NoFramePointerElim;
  LLVMBool EnableFastISel;
  LLVMMCJITMemoryManagerRef MCJMM;
};

LLVM_C_ABI LLVMGenericValueRef LLVMCreateGenericValueOfInt(LLVMTypeRef Ty, unsigned long long Number,
    LLVMBool IsSigned);
LLVM_C_ABI LLVMGenericValueRef LLVMCreateGenericValueOfPointer(void *Pointer);
LLVM_C_ABI LLVMGenericValueRef LLVMCreateGenericValueOfFloat(LLVMTypeRef Ty, double Number);
LLVM_C_ABI unsigned LLVMGenericValueIntWidth(LLVMGenericValueRef Value);
LLVM_C_ABI unsigned long long LLVMGenericValueToInt(LLVMGenericValueRef Value, LLVMBool IsSigned);
LLVM_C_ABI void *LLVMGenericValueToPointer(LLVMGenericValueRef Value);
LLVM_C_ABI double LLVMGenericValueToFloat(LLVMTypeRef Ty, LLVMGenericValueRef Value);
LLVM_C_ABI void LLVMDisposeGenericValue(LLVMGenericValueRef Value);

/* A module asks for at most three sections: `.text`, with its unwind table, `.rodata` and `.data`. They must lie within
   2 GiB of each other. */
LLVM_C_ABI LLVMMCJITMemoryManagerRef LLVMCreateSimpleMCJITMemoryManager(void *Opaque,
    LLVMMemoryManagerAllocateCodeSectionCallback AllocateCode,
    LLVMMemoryManagerAllocateDataSectionCallback AllocateData, LLVMMemoryManagerFinalizeMemoryCallback Finalize,
    LLVMMemoryManagerDestroyCallback Destroy);

LLVM_C_ABI void LLVMDisposeMCJITMemoryManager(LLVMMCJITMemoryManagerRef Manager);
LLVM_C_ABI LLVMJITEventListenerRef LLVMCreateGDBRegistrationListener(void);

/* It writes `/tmp/perf-PID.map`. */
LLVM_C_ABI LLVMJITEventListenerRef LLVMCreatePerfJITEventListener(void);

/* Null, as in an LLVM that was built without it. */
LLVM_C_ABI LLVMJITEventListenerRef LLVMCreateIntelJITEventListener(void);

/* Null, as in an LLVM that was built without it. */
LLVM_C_ABI LLVMJITEventListenerRef LLVMCreateOProfileJITEventListener(void);

LLVM_C_ABI void LLVMLinkInMCJIT(void);
LLVM_C_ABI void LLVMLinkInInterpreter(void);
LLVM_C_ABI LLVMBool LLVMCreateExecutionEngineForModule(LLVMExecutionEngineRef *OutEngine, LLVMModuleRef Module,
    char **OutMessage);

/* Always fails, and as in LLVM then disposes of the module. */
LLVM_C_ABI LLVMBool LLVMCreateInterpreterForModule(LLVMExecutionEngineRef *OutEngine, LLVMModuleRef Module,
    char **OutMessage);

LLVM_C_ABI LLVMBool LLVMCreateJITCompilerForModule(LLVMExecutionEngineRef *OutEngine, LLVMModuleRef Module,
    unsigned Level, char **OutMessage);
LLVM_C_ABI void LLVMInitializeMCJITCompilerOptions(struct LLVMMCJITCompilerOptions *Options, size_t Size);
LLVM_C_ABI LLVMBool LLVMCreateMCJITCompilerForModule(LLVMExecutionEngineRef *OutEngine, LLVMModuleRef Module,
    struct LLVMMCJITCompilerOptions *Given, size_t Size, char **OutMessage);
LLVM_C_ABI void LLVMDisposeExecutionEngine(LLVMExecutionEngineRef Engine);
LLVM_C_ABI void LLVMRunStaticConstructors(LLVMExecutionEngineRef Engine);
LLVM_C_ABI void LLVMRunStaticDestructors(LLVMExecutionEngineRef Engine);
LLVM_C_ABI int LLVMRunFunctionAsMain(LLVMExecutionEngineRef Engine, LLVMValueRef Function, unsigned Argc,
    const char *const *Argv, const char *const *Envp);

/* The parameters and the result may be any mix of integers, pointers, `float`s and `double`s. */
LLVM_C_ABI LLVMGenericValueRef LLVMRunFunction(LLVMExecutionEngineRef Engine, LLVMValueRef Function, unsigned Count,
    LLVMGenericValueRef *Arguments);

/* Does nothing, as in LLVM. */
LLVM_C_ABI void LLVMFreeMachineCodeForFunction(LLVMExecutionEngineRef Engine, LLVMValueRef Function);

/* Returns null, as in LLVM. */
LLVM_C_ABI void *LLVMRecompileAndRelinkFunction(LLVMExecutionEngineRef Engine, LLVMValueRef Function);

LLVM_C_ABI void LLVMAddModule(LLVMExecutionEngineRef Engine, LLVMModuleRef Module);

/* Its code stays, and another module may define its names again. */
LLVM_C_ABI LLVMBool LLVMRemoveModule(LLVMExecutionEngineRef Engine, LLVMModuleRef Module, LLVMModuleRef *OutModule,
    char **OutMessage);

LLVM_C_ABI LLVMBool LLVMFindFunction(LLVMExecutionEngineRef Engine, const char *Name, LLVMValueRef *OutFunction);
LLVM_C_ABI LLVMTargetDataRef LLVMGetExecutionEngineTargetData(LLVMExecutionEngineRef Engine);
LLVM_C_ABI LLVMTargetMachineRef LLVMGetExecutionEngineTargetMachine(LLVMExecutionEngineRef Engine);
LLVM_C_ABI void LLVMAddGlobalMapping(LLVMExecutionEngineRef Engine, LLVMValueRef Global, void *Address);
LLVM_C_ABI void *LLVMGetPointerToGlobal(LLVMExecutionEngineRef Engine, LLVMValueRef Global);
LLVM_C_ABI uint64_t LLVMGetGlobalValueAddress(LLVMExecutionEngineRef Engine, const char *Name);
LLVM_C_ABI uint64_t LLVMGetFunctionAddress(LLVMExecutionEngineRef Engine, const char *Name);
LLVM_C_ABI LLVMBool LLVMExecutionEngineGetErrMsg(LLVMExecutionEngineRef Engine, char **OutMessage);

LLVM_C_EXTERN_C_END

#endif
