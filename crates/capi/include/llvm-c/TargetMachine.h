/* LLVM 22's TargetMachine.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_TARGETMACHINE_H
#define LLVM_C_TARGETMACHINE_H

#include "llvm-c/Target.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef struct LLVMTarget *LLVMTargetRef;
typedef struct LLVMOpaqueTargetMachine *LLVMTargetMachineRef;
typedef struct LLVMOpaqueTargetMachineOptions *LLVMTargetMachineOptionsRef;

typedef enum {
  LLVMCodeGenLevelNone = 0,
  LLVMCodeGenLevelLess = 1,
  LLVMCodeGenLevelDefault = 2,
  LLVMCodeGenLevelAggressive = 3
} LLVMCodeGenOptLevel;

typedef enum {
  LLVMRelocDefault = 0,
  LLVMRelocStatic = 1,
  LLVMRelocPIC = 2,
  LLVMRelocDynamicNoPic = 3,
  LLVMRelocROPI = 4,
  LLVMRelocRWPI = 5,
  LLVMRelocROPI_RWPI = 6
} LLVMRelocMode;

typedef enum {
  LLVMCodeModelDefault = 0,
  LLVMCodeModelJITDefault = 1,
  LLVMCodeModelTiny = 2,
  LLVMCodeModelSmall = 3,
  LLVMCodeModelKernel = 4,
  LLVMCodeModelMedium = 5,
  LLVMCodeModelLarge = 6
} LLVMCodeModel;

typedef enum {
  LLVMAssemblyFile = 0,
  LLVMObjectFile = 1
} LLVMCodeGenFileType;

typedef enum {
  LLVMGlobalISelAbortEnable = 0,
  LLVMGlobalISelAbortDisable = 1,
  LLVMGlobalISelAbortDisableWithDiag = 2
} LLVMGlobalISelAbortMode;

LLVM_C_ABI LLVMTargetRef LLVMGetFirstTarget(void);
LLVM_C_ABI LLVMTargetRef LLVMGetNextTarget(LLVMTargetRef Target);
LLVM_C_ABI LLVMTargetRef LLVMGetTargetFromName(const char *Name);
LLVM_C_ABI LLVMBool LLVMGetTargetFromTriple(const char *Triple, LLVMTargetRef *OutTarget, char **OutMessage);
LLVM_C_ABI const char *LLVMGetTargetName(LLVMTargetRef Target);
LLVM_C_ABI const char *LLVMGetTargetDescription(LLVMTargetRef Target);
LLVM_C_ABI LLVMBool LLVMTargetHasJIT(LLVMTargetRef Target);
LLVM_C_ABI LLVMBool LLVMTargetHasTargetMachine(LLVMTargetRef Target);
LLVM_C_ABI LLVMBool LLVMTargetHasAsmBackend(LLVMTargetRef Target);
LLVM_C_ABI LLVMTargetMachineOptionsRef LLVMCreateTargetMachineOptions(void);
LLVM_C_ABI void LLVMDisposeTargetMachineOptions(LLVMTargetMachineOptionsRef Options);
LLVM_C_ABI void LLVMTargetMachineOptionsSetCPU(LLVMTargetMachineOptionsRef Options, const char *Cpu);
LLVM_C_ABI void LLVMTargetMachineOptionsSetFeatures(LLVMTargetMachineOptionsRef Options, const char *Features);
LLVM_C_ABI void LLVMTargetMachineOptionsSetABI(LLVMTargetMachineOptionsRef Options, const char *Abi);
LLVM_C_ABI void LLVMTargetMachineOptionsSetCodeGenOptLevel(LLVMTargetMachineOptionsRef Options,
    LLVMCodeGenOptLevel Level);
LLVM_C_ABI void LLVMTargetMachineOptionsSetRelocMode(LLVMTargetMachineOptionsRef Options, LLVMRelocMode Mode);
LLVM_C_ABI void LLVMTargetMachineOptionsSetCodeModel(LLVMTargetMachineOptionsRef Options, LLVMCodeModel Model);
LLVM_C_ABI LLVMTargetMachineRef LLVMCreateTargetMachineWithOptions(LLVMTargetRef Target, const char *Triple,
    LLVMTargetMachineOptionsRef Options);
LLVM_C_ABI LLVMTargetMachineRef LLVMCreateTargetMachine(LLVMTargetRef Target, const char *Triple, const char *Cpu,
    const char *Features, LLVMCodeGenOptLevel Level, LLVMRelocMode Mode, LLVMCodeModel Model);
LLVM_C_ABI void LLVMDisposeTargetMachine(LLVMTargetMachineRef Machine);
LLVM_C_ABI LLVMTargetRef LLVMGetTargetMachineTarget(LLVMTargetMachineRef Machine);
LLVM_C_ABI char *LLVMGetTargetMachineTriple(LLVMTargetMachineRef Machine);
LLVM_C_ABI char *LLVMGetTargetMachineCPU(LLVMTargetMachineRef Machine);
LLVM_C_ABI char *LLVMGetTargetMachineFeatureString(LLVMTargetMachineRef Machine);
LLVM_C_ABI LLVMTargetDataRef LLVMCreateTargetDataLayout(LLVMTargetMachineRef Machine);

/* It can only be turned on. Without it, the level decides. */
LLVM_C_ABI void LLVMSetTargetMachineFastISel(LLVMTargetMachineRef Machine, LLVMBool On);

/* Does nothing: assembly output has no commentary. */
LLVM_C_ABI void LLVMSetTargetMachineAsmVerbosity(LLVMTargetMachineRef Machine, LLVMBool On);

/* Does nothing: there is no such selector. */
LLVM_C_ABI void LLVMSetTargetMachineGlobalISel(LLVMTargetMachineRef Machine, LLVMBool On);

/* Does nothing: there is no such pass. */
LLVM_C_ABI void LLVMSetTargetMachineMachineOutliner(LLVMTargetMachineRef Machine, LLVMBool On);

/* Does nothing: there is no such selector. */
LLVM_C_ABI void LLVMSetTargetMachineGlobalISelAbort(LLVMTargetMachineRef Machine, LLVMGlobalISelAbortMode Mode);

LLVM_C_ABI LLVMBool LLVMTargetMachineEmitToFile(LLVMTargetMachineRef Machine, LLVMModuleRef Module, const char *Path,
    LLVMCodeGenFileType Kind, char **OutMessage);
LLVM_C_ABI LLVMBool LLVMTargetMachineEmitToMemoryBuffer(LLVMTargetMachineRef Machine, LLVMModuleRef Module,
    LLVMCodeGenFileType Kind, char **OutMessage, LLVMMemoryBufferRef *OutBuffer);
LLVM_C_ABI char *LLVMGetDefaultTargetTriple(void);

/* On x86-64 this is the level, such as `x86-64-v3`, and on AArch64 it is `generic`. */
LLVM_C_ABI char *LLVMGetHostCPUName(void);

/* Only those that limpid can use. */
LLVM_C_ABI char *LLVMGetHostCPUFeatures(void);

LLVM_C_ABI char *LLVMNormalizeTargetTriple(const char *Triple);

/* Does nothing, as the old pass managers run nothing. */
LLVM_C_ABI void LLVMAddAnalysisPasses(LLVMTargetMachineRef Machine, LLVMPassManagerRef Manager);

LLVM_C_EXTERN_C_END

#endif
