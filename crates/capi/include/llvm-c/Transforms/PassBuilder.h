/* LLVM 22's Transforms/PassBuilder.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_TRANSFORMS_PASSBUILDER_H
#define LLVM_C_TRANSFORMS_PASSBUILDER_H

#include "llvm-c/Error.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef struct LLVMOpaquePassBuilderOptions *LLVMPassBuilderOptionsRef;

/* The passes are limpid's. Those of LLVM's that it lacks are left out if they only make code faster. Globals and
   arguments keep their handles, but instructions and blocks do not. */
LLVM_C_ABI LLVMErrorRef LLVMRunPasses(LLVMModuleRef Module, const char *Passes, LLVMTargetMachineRef Machine,
    LLVMPassBuilderOptionsRef Options);

LLVM_C_ABI LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef Function, const char *Passes,
    LLVMTargetMachineRef Machine, LLVMPassBuilderOptionsRef Options);
LLVM_C_ABI LLVMPassBuilderOptionsRef LLVMCreatePassBuilderOptions(void);
LLVM_C_ABI void LLVMDisposePassBuilderOptions(LLVMPassBuilderOptionsRef Options);
LLVM_C_ABI void LLVMPassBuilderOptionsSetVerifyEach(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetLoopVectorization(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetSLPVectorization(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetLoopUnrolling(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetInlinerThreshold(LLVMPassBuilderOptionsRef Options, int Threshold);
LLVM_C_ABI void LLVMPassBuilderOptionsSetDebugLogging(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetLoopInterleaving(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetForgetAllSCEVInLoopUnroll(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetCallGraphProfile(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetMergeFunctions(LLVMPassBuilderOptionsRef Options, LLVMBool On);
LLVM_C_ABI void LLVMPassBuilderOptionsSetLicmMssaOptCap(LLVMPassBuilderOptionsRef Options, unsigned Limit);
LLVM_C_ABI void LLVMPassBuilderOptionsSetLicmMssaNoAccForPromotionCap(LLVMPassBuilderOptionsRef Options,
    unsigned Limit);
LLVM_C_ABI void LLVMPassBuilderOptionsSetAAPipeline(LLVMPassBuilderOptionsRef Options, const char *Analyses);

LLVM_C_EXTERN_C_END

#endif
