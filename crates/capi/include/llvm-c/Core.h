/* LLVM 22's Core.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_CORE_H
#define LLVM_C_CORE_H

#include "llvm-c/Deprecated.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef void (*LLVMDiagnosticHandler)(LLVMDiagnosticInfoRef, void *);
typedef void (*LLVMYieldCallback)(LLVMContextRef, void *);

typedef enum {
  LLVMRet = 1,
  LLVMBr = 2,
  LLVMSwitch = 3,
  LLVMIndirectBr = 4,
  LLVMInvoke = 5,
  LLVMUnreachable = 7,
  LLVMCallBr = 67,
  LLVMFNeg = 66,
  LLVMAdd = 8,
  LLVMFAdd = 9,
  LLVMSub = 10,
  LLVMFSub = 11,
  LLVMMul = 12,
  LLVMFMul = 13,
  LLVMUDiv = 14,
  LLVMSDiv = 15,
  LLVMFDiv = 16,
  LLVMURem = 17,
  LLVMSRem = 18,
  LLVMFRem = 19,
  LLVMShl = 20,
  LLVMLShr = 21,
  LLVMAShr = 22,
  LLVMAnd = 23,
  LLVMOr = 24,
  LLVMXor = 25,
  LLVMAlloca = 26,
  LLVMLoad = 27,
  LLVMStore = 28,
  LLVMGetElementPtr = 29,
  LLVMTrunc = 30,
  LLVMZExt = 31,
  LLVMSExt = 32,
  LLVMFPToUI = 33,
  LLVMFPToSI = 34,
  LLVMUIToFP = 35,
  LLVMSIToFP = 36,
  LLVMFPTrunc = 37,
  LLVMFPExt = 38,
  LLVMPtrToInt = 39,
  LLVMPtrToAddr = 69,
  LLVMIntToPtr = 40,
  LLVMBitCast = 41,
  LLVMAddrSpaceCast = 60,
  LLVMICmp = 42,
  LLVMFCmp = 43,
  LLVMPHI = 44,
  LLVMCall = 45,
  LLVMSelect = 46,
  LLVMUserOp1 = 47,
  LLVMUserOp2 = 48,
  LLVMVAArg = 49,
  LLVMExtractElement = 50,
  LLVMInsertElement = 51,
  LLVMShuffleVector = 52,
  LLVMExtractValue = 53,
  LLVMInsertValue = 54,
  LLVMFreeze = 68,
  LLVMFence = 55,
  LLVMAtomicCmpXchg = 56,
  LLVMAtomicRMW = 57,
  LLVMResume = 58,
  LLVMLandingPad = 59,
  LLVMCleanupRet = 61,
  LLVMCatchRet = 62,
  LLVMCatchPad = 63,
  LLVMCleanupPad = 64,
  LLVMCatchSwitch = 65
} LLVMOpcode;

typedef enum {
  LLVMVoidTypeKind = 0,
  LLVMHalfTypeKind = 1,
  LLVMFloatTypeKind = 2,
  LLVMDoubleTypeKind = 3,
  LLVMX86_FP80TypeKind = 4,
  LLVMFP128TypeKind = 5,
  LLVMPPC_FP128TypeKind = 6,
  LLVMLabelTypeKind = 7,
  LLVMIntegerTypeKind = 8,
  LLVMFunctionTypeKind = 9,
  LLVMStructTypeKind = 10,
  LLVMArrayTypeKind = 11,
  LLVMPointerTypeKind = 12,
  LLVMVectorTypeKind = 13,
  LLVMMetadataTypeKind = 14,
  LLVMTokenTypeKind = 16,
  LLVMScalableVectorTypeKind = 17,
  LLVMBFloatTypeKind = 18,
  LLVMX86_AMXTypeKind = 19,
  LLVMTargetExtTypeKind = 20
} LLVMTypeKind;

typedef enum {
  LLVMExternalLinkage = 0,
  LLVMAvailableExternallyLinkage = 1,
  LLVMLinkOnceAnyLinkage = 2,
  LLVMLinkOnceODRLinkage = 3,
  LLVMLinkOnceODRAutoHideLinkage = 4,
  LLVMWeakAnyLinkage = 5,
  LLVMWeakODRLinkage = 6,
  LLVMAppendingLinkage = 7,
  LLVMInternalLinkage = 8,
  LLVMPrivateLinkage = 9,
  LLVMDLLImportLinkage = 10,
  LLVMDLLExportLinkage = 11,
  LLVMExternalWeakLinkage = 12,
  LLVMGhostLinkage = 13,
  LLVMCommonLinkage = 14,
  LLVMLinkerPrivateLinkage = 15,
  LLVMLinkerPrivateWeakLinkage = 16
} LLVMLinkage;

typedef enum {
  LLVMDefaultVisibility = 0,
  LLVMHiddenVisibility = 1,
  LLVMProtectedVisibility = 2
} LLVMVisibility;

typedef enum {
  LLVMNoUnnamedAddr = 0,
  LLVMLocalUnnamedAddr = 1,
  LLVMGlobalUnnamedAddr = 2
} LLVMUnnamedAddr;

typedef enum {
  LLVMDefaultStorageClass = 0,
  LLVMDLLImportStorageClass = 1,
  LLVMDLLExportStorageClass = 2
} LLVMDLLStorageClass;

typedef enum {
  LLVMCCallConv = 0,
  LLVMFastCallConv = 8,
  LLVMColdCallConv = 9,
  LLVMGHCCallConv = 10,
  LLVMHiPECallConv = 11,
  LLVMAnyRegCallConv = 13,
  LLVMPreserveMostCallConv = 14,
  LLVMPreserveAllCallConv = 15,
  LLVMSwiftCallConv = 16,
  LLVMCXXFASTTLSCallConv = 17,
  LLVMX86StdcallCallConv = 64,
  LLVMX86FastcallCallConv = 65,
  LLVMARMAPCSCallConv = 66,
  LLVMARMAAPCSCallConv = 67,
  LLVMARMAAPCSVFPCallConv = 68,
  LLVMMSP430INTRCallConv = 69,
  LLVMX86ThisCallCallConv = 70,
  LLVMPTXKernelCallConv = 71,
  LLVMPTXDeviceCallConv = 72,
  LLVMSPIRFUNCCallConv = 75,
  LLVMSPIRKERNELCallConv = 76,
  LLVMIntelOCLBICallConv = 77,
  LLVMX8664SysVCallConv = 78,
  LLVMWin64CallConv = 79,
  LLVMX86VectorCallCallConv = 80,
  LLVMHHVMCallConv = 81,
  LLVMHHVMCCallConv = 82,
  LLVMX86INTRCallConv = 83,
  LLVMAVRINTRCallConv = 84,
  LLVMAVRSIGNALCallConv = 85,
  LLVMAVRBUILTINCallConv = 86,
  LLVMAMDGPUVSCallConv = 87,
  LLVMAMDGPUGSCallConv = 88,
  LLVMAMDGPUPSCallConv = 89,
  LLVMAMDGPUCSCallConv = 90,
  LLVMAMDGPUKERNELCallConv = 91,
  LLVMX86RegCallCallConv = 92,
  LLVMAMDGPUHSCallConv = 93,
  LLVMMSP430BUILTINCallConv = 94,
  LLVMAMDGPULSCallConv = 95,
  LLVMAMDGPUESCallConv = 96
} LLVMCallConv;

typedef enum {
  LLVMArgumentValueKind = 0,
  LLVMBasicBlockValueKind = 1,
  LLVMMemoryUseValueKind = 2,
  LLVMMemoryDefValueKind = 3,
  LLVMMemoryPhiValueKind = 4,
  LLVMFunctionValueKind = 5,
  LLVMGlobalAliasValueKind = 6,
  LLVMGlobalIFuncValueKind = 7,
  LLVMGlobalVariableValueKind = 8,
  LLVMBlockAddressValueKind = 9,
  LLVMConstantExprValueKind = 10,
  LLVMConstantArrayValueKind = 11,
  LLVMConstantStructValueKind = 12,
  LLVMConstantVectorValueKind = 13,
  LLVMUndefValueValueKind = 14,
  LLVMConstantAggregateZeroValueKind = 15,
  LLVMConstantDataArrayValueKind = 16,
  LLVMConstantDataVectorValueKind = 17,
  LLVMConstantIntValueKind = 18,
  LLVMConstantFPValueKind = 19,
  LLVMConstantPointerNullValueKind = 20,
  LLVMConstantTokenNoneValueKind = 21,
  LLVMMetadataAsValueValueKind = 22,
  LLVMInlineAsmValueKind = 23,
  LLVMInstructionValueKind = 24,
  LLVMPoisonValueValueKind = 25,
  LLVMConstantTargetNoneValueKind = 26,
  LLVMConstantPtrAuthValueKind = 27
} LLVMValueKind;

typedef enum {
  LLVMIntEQ = 32,
  LLVMIntNE = 33,
  LLVMIntUGT = 34,
  LLVMIntUGE = 35,
  LLVMIntULT = 36,
  LLVMIntULE = 37,
  LLVMIntSGT = 38,
  LLVMIntSGE = 39,
  LLVMIntSLT = 40,
  LLVMIntSLE = 41
} LLVMIntPredicate;

typedef enum {
  LLVMRealPredicateFalse = 0,
  LLVMRealOEQ = 1,
  LLVMRealOGT = 2,
  LLVMRealOGE = 3,
  LLVMRealOLT = 4,
  LLVMRealOLE = 5,
  LLVMRealONE = 6,
  LLVMRealORD = 7,
  LLVMRealUNO = 8,
  LLVMRealUEQ = 9,
  LLVMRealUGT = 10,
  LLVMRealUGE = 11,
  LLVMRealULT = 12,
  LLVMRealULE = 13,
  LLVMRealUNE = 14,
  LLVMRealPredicateTrue = 15
} LLVMRealPredicate;

typedef enum {
  LLVMNotThreadLocal = 0,
  LLVMGeneralDynamicTLSModel = 1,
  LLVMLocalDynamicTLSModel = 2,
  LLVMInitialExecTLSModel = 3,
  LLVMLocalExecTLSModel = 4
} LLVMThreadLocalMode;

typedef enum {
  LLVMAtomicOrderingNotAtomic = 0,
  LLVMAtomicOrderingUnordered = 1,
  LLVMAtomicOrderingMonotonic = 2,
  LLVMAtomicOrderingAcquire = 4,
  LLVMAtomicOrderingRelease = 5,
  LLVMAtomicOrderingAcquireRelease = 6,
  LLVMAtomicOrderingSequentiallyConsistent = 7
} LLVMAtomicOrdering;

typedef enum {
  LLVMAtomicRMWBinOpXchg = 0,
  LLVMAtomicRMWBinOpAdd = 1,
  LLVMAtomicRMWBinOpSub = 2,
  LLVMAtomicRMWBinOpAnd = 3,
  LLVMAtomicRMWBinOpNand = 4,
  LLVMAtomicRMWBinOpOr = 5,
  LLVMAtomicRMWBinOpXor = 6,
  LLVMAtomicRMWBinOpMax = 7,
  LLVMAtomicRMWBinOpMin = 8,
  LLVMAtomicRMWBinOpUMax = 9,
  LLVMAtomicRMWBinOpUMin = 10,
  LLVMAtomicRMWBinOpFAdd = 11,
  LLVMAtomicRMWBinOpFSub = 12,
  LLVMAtomicRMWBinOpFMax = 13,
  LLVMAtomicRMWBinOpFMin = 14,
  LLVMAtomicRMWBinOpUIncWrap = 15,
  LLVMAtomicRMWBinOpUDecWrap = 16,
  LLVMAtomicRMWBinOpUSubCond = 17,
  LLVMAtomicRMWBinOpUSubSat = 18,
  LLVMAtomicRMWBinOpFMaximum = 19,
  LLVMAtomicRMWBinOpFMinimum = 20
} LLVMAtomicRMWBinOp;

typedef enum {
  LLVMDSError = 0,
  LLVMDSWarning = 1,
  LLVMDSRemark = 2,
  LLVMDSNote = 3
} LLVMDiagnosticSeverity;

typedef enum {
  LLVMInlineAsmDialectATT = 0,
  LLVMInlineAsmDialectIntel = 1
} LLVMInlineAsmDialect;

typedef enum {
  LLVMModuleFlagBehaviorError = 0,
  LLVMModuleFlagBehaviorWarning = 1,
  LLVMModuleFlagBehaviorRequire = 2,
  LLVMModuleFlagBehaviorOverride = 3,
  LLVMModuleFlagBehaviorAppend = 4,
  LLVMModuleFlagBehaviorAppendUnique = 5
} LLVMModuleFlagBehavior;

enum {
  LLVMAttributeReturnIndex = 0,
  LLVMAttributeFunctionIndex = -1
};
typedef unsigned LLVMAttributeIndex;

typedef enum {
  LLVMTailCallKindNone = 0,
  LLVMTailCallKindTail = 1,
  LLVMTailCallKindMustTail = 2,
  LLVMTailCallKindNoTail = 3
} LLVMTailCallKind;

enum {
  LLVMFastMathAllowReassoc = 1,
  LLVMFastMathNoNaNs = 2,
  LLVMFastMathNoInfs = 4,
  LLVMFastMathNoSignedZeros = 8,
  LLVMFastMathAllowReciprocal = 16,
  LLVMFastMathAllowContract = 32,
  LLVMFastMathApproxFunc = 64,
  LLVMFastMathNone = 0,
  LLVMFastMathAll = 127
};
typedef unsigned LLVMFastMathFlags;

enum {
  LLVMGEPFlagInBounds = 1,
  LLVMGEPFlagNUSW = 2,
  LLVMGEPFlagNUW = 4
};
typedef unsigned LLVMGEPNoWrapFlags;

typedef enum {
  LLVMDbgRecordLabel = 0,
  LLVMDbgRecordDeclare = 1,
  LLVMDbgRecordValue = 2,
  LLVMDbgRecordAssign = 3
} LLVMDbgRecordKind;

LLVM_C_ABI unsigned LLVMGetEnumAttributeKindForName(const char *Name, size_t Len);
LLVM_C_ABI unsigned LLVMGetLastEnumAttributeKind(void);
LLVM_C_ABI LLVMAttributeRef LLVMCreateEnumAttribute(LLVMContextRef Context, unsigned Id, uint64_t Value);
LLVM_C_ABI unsigned LLVMGetEnumAttributeKind(LLVMAttributeRef Attribute);
LLVM_C_ABI uint64_t LLVMGetEnumAttributeValue(LLVMAttributeRef Attribute);
LLVM_C_ABI LLVMAttributeRef LLVMCreateTypeAttribute(LLVMContextRef Context, unsigned Id, LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMGetTypeAttributeValue(LLVMAttributeRef Attribute);
LLVM_C_ABI LLVMAttributeRef LLVMCreateConstantRangeAttribute(LLVMContextRef Context, unsigned Id, unsigned Bits,
    const uint64_t *Lower, const uint64_t *Upper);
LLVM_C_ABI LLVMAttributeRef LLVMCreateStringAttribute(LLVMContextRef Context, const char *Key, unsigned KeyLen,
    const char *Value, unsigned ValueLen);
LLVM_C_ABI const char *LLVMGetStringAttributeKind(LLVMAttributeRef Attribute, unsigned *OutLen);
LLVM_C_ABI const char *LLVMGetStringAttributeValue(LLVMAttributeRef Attribute, unsigned *OutLen);
LLVM_C_ABI LLVMBool LLVMIsEnumAttribute(LLVMAttributeRef Attribute);
LLVM_C_ABI LLVMBool LLVMIsStringAttribute(LLVMAttributeRef Attribute);
LLVM_C_ABI LLVMBool LLVMIsTypeAttribute(LLVMAttributeRef Attribute);
LLVM_C_ABI void LLVMAddAttributeAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index, LLVMAttributeRef Attribute);
LLVM_C_ABI unsigned LLVMGetAttributeCountAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index);
LLVM_C_ABI void LLVMGetAttributesAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index, LLVMAttributeRef *Out);
LLVM_C_ABI LLVMAttributeRef LLVMGetEnumAttributeAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index, unsigned Kind);
LLVM_C_ABI LLVMAttributeRef LLVMGetStringAttributeAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index,
    const char *Key, unsigned Len);
LLVM_C_ABI void LLVMRemoveEnumAttributeAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index, unsigned Kind);
LLVM_C_ABI void LLVMRemoveStringAttributeAtIndex(LLVMValueRef Function, LLVMAttributeIndex Index, const char *Key,
    unsigned Len);
LLVM_C_ABI void LLVMAddTargetDependentFunctionAttr(LLVMValueRef Function, const char *Key, const char *Value);
LLVM_C_ABI void LLVMSetParamAlignment(LLVMValueRef Arg, unsigned Align);
LLVM_C_ABI void LLVMSetInstrParamAlignment(LLVMValueRef Call, LLVMAttributeIndex Index, unsigned Align);
LLVM_C_ABI void LLVMAddCallSiteAttribute(LLVMValueRef Call, LLVMAttributeIndex Index, LLVMAttributeRef Attribute);
LLVM_C_ABI unsigned LLVMGetCallSiteAttributeCount(LLVMValueRef Call, LLVMAttributeIndex Index);
LLVM_C_ABI void LLVMGetCallSiteAttributes(LLVMValueRef Call, LLVMAttributeIndex Index, LLVMAttributeRef *Out);
LLVM_C_ABI LLVMAttributeRef LLVMGetCallSiteEnumAttribute(LLVMValueRef Call, LLVMAttributeIndex Index, unsigned Kind);
LLVM_C_ABI LLVMAttributeRef LLVMGetCallSiteStringAttribute(LLVMValueRef Call, LLVMAttributeIndex Index,
    const char *Key, unsigned Len);
LLVM_C_ABI void LLVMRemoveCallSiteEnumAttribute(LLVMValueRef Call, LLVMAttributeIndex Index, unsigned Kind);
LLVM_C_ABI void LLVMRemoveCallSiteStringAttribute(LLVMValueRef Call, LLVMAttributeIndex Index, const char *Key,
    unsigned Len);
LLVM_C_ABI LLVMValueRef LLVMBasicBlockAsValue(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMValueAsBasicBlock(LLVMValueRef Value);
LLVM_C_ABI LLVMBool LLVMValueIsBasicBlock(LLVMValueRef Value);
LLVM_C_ABI const char *LLVMGetBasicBlockName(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMValueRef LLVMGetBasicBlockParent(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMValueRef LLVMGetBasicBlockTerminator(LLVMBasicBlockRef Block);
LLVM_C_ABI unsigned LLVMCountBasicBlocks(LLVMValueRef Function);
LLVM_C_ABI void LLVMGetBasicBlocks(LLVMValueRef Function, LLVMBasicBlockRef *Out);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetFirstBasicBlock(LLVMValueRef Function);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetEntryBasicBlock(LLVMValueRef Function);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetLastBasicBlock(LLVMValueRef Function);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetNextBasicBlock(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetPreviousBasicBlock(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMCreateBasicBlockInContext(LLVMContextRef Context, const char *Name);
LLVM_C_ABI void LLVMAppendExistingBasicBlock(LLVMValueRef Function, LLVMBasicBlockRef Block);
LLVM_C_ABI void LLVMInsertExistingBasicBlockAfterInsertBlock(LLVMBuilderRef Builder, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMAppendBasicBlockInContext(LLVMContextRef Context, LLVMValueRef Function,
    const char *Name);

/* The block is in the function's context. */
LLVM_C_ABI LLVMBasicBlockRef LLVMAppendBasicBlock(LLVMValueRef Function, const char *Name);

LLVM_C_ABI LLVMBasicBlockRef LLVMInsertBasicBlockInContext(LLVMContextRef Context, LLVMBasicBlockRef Next,
    const char *Name);
LLVM_C_ABI LLVMBasicBlockRef LLVMInsertBasicBlock(LLVMBasicBlockRef Next, const char *Name);
LLVM_C_ABI void LLVMDeleteBasicBlock(LLVMBasicBlockRef Block);
LLVM_C_ABI void LLVMRemoveBasicBlockFromParent(LLVMBasicBlockRef Block);
LLVM_C_ABI void LLVMMoveBasicBlockBefore(LLVMBasicBlockRef Block, LLVMBasicBlockRef Next);
LLVM_C_ABI void LLVMMoveBasicBlockAfter(LLVMBasicBlockRef Block, LLVMBasicBlockRef Previous);
LLVM_C_ABI LLVMValueRef LLVMGetFirstInstruction(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMValueRef LLVMGetLastInstruction(LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetInstructionParent(LLVMValueRef Inst);
LLVM_C_ABI LLVMValueRef LLVMGetNextInstruction(LLVMValueRef Inst);
LLVM_C_ABI LLVMValueRef LLVMGetPreviousInstruction(LLVMValueRef Inst);
LLVM_C_ABI void LLVMInstructionRemoveFromParent(LLVMValueRef Inst);
LLVM_C_ABI void LLVMInstructionEraseFromParent(LLVMValueRef Inst);
LLVM_C_ABI void LLVMDeleteInstruction(LLVMValueRef Inst);
LLVM_C_ABI LLVMValueRef LLVMInstructionClone(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMCreateMemoryBufferWithContentsOfFile(const char *Path, LLVMMemoryBufferRef *OutBuffer,
    char **OutMessage);
LLVM_C_ABI LLVMBool LLVMCreateMemoryBufferWithSTDIN(LLVMMemoryBufferRef *OutBuffer, char **OutMessage);

/* The data must outlast the buffer. It need not end with a zero. */
LLVM_C_ABI LLVMMemoryBufferRef LLVMCreateMemoryBufferWithMemoryRange(const char *Data, size_t Len, const char *Name,
    LLVMBool NeedsZero);

LLVM_C_ABI LLVMMemoryBufferRef LLVMCreateMemoryBufferWithMemoryRangeCopy(const char *Data, size_t Len,
    const char *Name);
LLVM_C_ABI const char *LLVMGetBufferStart(LLVMMemoryBufferRef Buffer);
LLVM_C_ABI size_t LLVMGetBufferSize(LLVMMemoryBufferRef Buffer);
LLVM_C_ABI void LLVMDisposeMemoryBuffer(LLVMMemoryBufferRef Buffer);
LLVM_C_ABI LLVMValueRef LLVMBuildRetVoid(LLVMBuilderRef Builder);
LLVM_C_ABI LLVMValueRef LLVMBuildRet(LLVMBuilderRef Builder, LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMBuildAggregateRet(LLVMBuilderRef Builder, LLVMValueRef *Members, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMBuildBr(LLVMBuilderRef Builder, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMValueRef LLVMBuildCondBr(LLVMBuilderRef Builder, LLVMValueRef Condition, LLVMBasicBlockRef IfTrue,
    LLVMBasicBlockRef IfFalse);
LLVM_C_ABI LLVMValueRef LLVMBuildSwitch(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMBasicBlockRef Default,
    unsigned Cases);
LLVM_C_ABI LLVMValueRef LLVMBuildIndirectBr(LLVMBuilderRef Builder, LLVMValueRef Address, unsigned Blocks);
LLVM_C_ABI LLVMValueRef LLVMBuildUnreachable(LLVMBuilderRef Builder);
LLVM_C_ABI LLVMValueRef LLVMBuildResume(LLVMBuilderRef Builder, LLVMValueRef Exception);
LLVM_C_ABI LLVMValueRef LLVMBuildPhi(LLVMBuilderRef Builder, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCall2(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Callee, LLVMValueRef *Args,
    unsigned Count, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCallWithOperandBundles(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Callee,
    LLVMValueRef *Args, unsigned Count, LLVMOperandBundleRef *Bundles, unsigned BundleCount, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildInvoke2(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Callee,
    LLVMValueRef *Args, unsigned Count, LLVMBasicBlockRef Normal, LLVMBasicBlockRef Unwind, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildInvokeWithOperandBundles(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Callee,
    LLVMValueRef *Args, unsigned Count, LLVMBasicBlockRef Normal, LLVMBasicBlockRef Unwind,
    LLVMOperandBundleRef *Bundles, unsigned BundleCount, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCallBr(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Callee,
    LLVMBasicBlockRef Default, LLVMBasicBlockRef *Others, unsigned OtherCount, LLVMValueRef *Args, unsigned Count,
    LLVMOperandBundleRef *Bundles, unsigned BundleCount, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildLandingPad(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Personality,
    unsigned Clauses, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCatchPad(LLVMBuilderRef Builder, LLVMValueRef Parent, LLVMValueRef *Args,
    unsigned Count, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCleanupPad(LLVMBuilderRef Builder, LLVMValueRef Parent, LLVMValueRef *Args,
    unsigned Count, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCatchSwitch(LLVMBuilderRef Builder, LLVMValueRef Parent, LLVMBasicBlockRef Unwind,
    unsigned Handlers, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCatchRet(LLVMBuilderRef Builder, LLVMValueRef Pad, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMValueRef LLVMBuildCleanupRet(LLVMBuilderRef Builder, LLVMValueRef Pad, LLVMBasicBlockRef Unwind);
LLVM_C_ABI LLVMValueRef LLVMBuildAlloca(LLVMBuilderRef Builder, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildArrayAlloca(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Count,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildMalloc(LLVMBuilderRef Builder, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildArrayMalloc(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Count,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFree(LLVMBuilderRef Builder, LLVMValueRef Pointer);
LLVM_C_ABI LLVMValueRef LLVMBuildGlobalString(LLVMBuilderRef Builder, const char *Text, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildGlobalStringPtr(LLVMBuilderRef Builder, const char *Text, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildMemSet(LLVMBuilderRef Builder, LLVMValueRef Pointer, LLVMValueRef Byte,
    LLVMValueRef Len, unsigned PointerAlign);
LLVM_C_ABI LLVMValueRef LLVMBuildMemCpy(LLVMBuilderRef Builder, LLVMValueRef To, unsigned ToAlign, LLVMValueRef From,
    unsigned FromAlign, LLVMValueRef Len);
LLVM_C_ABI LLVMValueRef LLVMBuildMemMove(LLVMBuilderRef Builder, LLVMValueRef To, unsigned ToAlign, LLVMValueRef From,
    unsigned FromAlign, LLVMValueRef Len);
LLVM_C_ABI LLVMValueRef LLVMBuildLoad2(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Pointer, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildStore(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMValueRef Pointer);
LLVM_C_ABI LLVMValueRef LLVMBuildVAArg(LLVMBuilderRef Builder, LLVMValueRef List, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildGEP2(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Base, LLVMValueRef *Indices,
    unsigned Count, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildInBoundsGEP2(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Base,
    LLVMValueRef *Indices, unsigned Count, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildGEPWithNoWrapFlags(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Base,
    LLVMValueRef *Indices, unsigned Count, const char *Name, LLVMGEPNoWrapFlags Flags);
LLVM_C_ABI LLVMValueRef LLVMBuildStructGEP2(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Base, unsigned Field,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildPtrDiff2(LLVMBuilderRef Builder, LLVMTypeRef Element, LLVMValueRef Left,
    LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFence(LLVMBuilderRef Builder, LLVMAtomicOrdering Ordering, LLVMBool IsSingleThread,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFenceSyncScope(LLVMBuilderRef Builder, LLVMAtomicOrdering Ordering, unsigned Scope,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildAtomicRMW(LLVMBuilderRef Builder, LLVMAtomicRMWBinOp Operation, LLVMValueRef Pointer,
    LLVMValueRef Value, LLVMAtomicOrdering Ordering, LLVMBool IsSingleThread);
LLVM_C_ABI LLVMValueRef LLVMBuildAtomicRMWSyncScope(LLVMBuilderRef Builder, LLVMAtomicRMWBinOp Operation,
    LLVMValueRef Pointer, LLVMValueRef Value, LLVMAtomicOrdering Ordering, unsigned Scope);
LLVM_C_ABI LLVMValueRef LLVMBuildAtomicCmpXchg(LLVMBuilderRef Builder, LLVMValueRef Pointer, LLVMValueRef Expected,
    LLVMValueRef New, LLVMAtomicOrdering Success, LLVMAtomicOrdering Failure, LLVMBool IsSingleThread);
LLVM_C_ABI LLVMValueRef LLVMBuildAtomicCmpXchgSyncScope(LLVMBuilderRef Builder, LLVMValueRef Pointer,
    LLVMValueRef Expected, LLVMValueRef New, LLVMAtomicOrdering Success, LLVMAtomicOrdering Failure, unsigned Scope);
LLVM_C_ABI LLVMBuilderRef LLVMCreateBuilderInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMBuilderRef LLVMCreateBuilder(void);
LLVM_C_ABI void LLVMDisposeBuilder(LLVMBuilderRef Builder);
LLVM_C_ABI LLVMContextRef LLVMGetBuilderContext(LLVMBuilderRef Builder);
LLVM_C_ABI void LLVMPositionBuilder(LLVMBuilderRef Builder, LLVMBasicBlockRef Block, LLVMValueRef Next);
LLVM_C_ABI void LLVMPositionBuilderBeforeDbgRecords(LLVMBuilderRef Builder, LLVMBasicBlockRef Block, LLVMValueRef Next);
LLVM_C_ABI void LLVMPositionBuilderBefore(LLVMBuilderRef Builder, LLVMValueRef Next);
LLVM_C_ABI void LLVMPositionBuilderBeforeInstrAndDbgRecords(LLVMBuilderRef Builder, LLVMValueRef Next);
LLVM_C_ABI void LLVMPositionBuilderAtEnd(LLVMBuilderRef Builder, LLVMBasicBlockRef Block);
LLVM_C_ABI void LLVMClearInsertionPosition(LLVMBuilderRef Builder);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetInsertBlock(LLVMBuilderRef Builder);
LLVM_C_ABI void LLVMInsertIntoBuilder(LLVMBuilderRef Builder, LLVMValueRef Inst);
LLVM_C_ABI void LLVMInsertIntoBuilderWithName(LLVMBuilderRef Builder, LLVMValueRef Inst, const char *Name);
LLVM_C_ABI LLVMMetadataRef LLVMGetCurrentDebugLocation2(LLVMBuilderRef Builder);
LLVM_C_ABI void LLVMSetCurrentDebugLocation2(LLVMBuilderRef Builder, LLVMMetadataRef Location);
LLVM_C_ABI LLVMValueRef LLVMGetCurrentDebugLocation(LLVMBuilderRef Builder);
LLVM_C_ABI void LLVMSetCurrentDebugLocation(LLVMBuilderRef Builder, LLVMValueRef Location);
LLVM_C_ABI void LLVMSetInstDebugLocation(LLVMBuilderRef Builder, LLVMValueRef Inst);
LLVM_C_ABI void LLVMAddMetadataToInst(LLVMBuilderRef Builder, LLVMValueRef Inst);
LLVM_C_ABI LLVMMetadataRef LLVMBuilderGetDefaultFPMathTag(LLVMBuilderRef Builder);
LLVM_C_ABI void LLVMBuilderSetDefaultFPMathTag(LLVMBuilderRef Builder, LLVMMetadataRef Tag);
LLVM_C_ABI LLVMValueRef LLVMBuildAdd(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNSWAdd(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNUWAdd(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFAdd(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSub(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNSWSub(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNUWSub(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFSub(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildMul(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNSWMul(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNUWMul(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFMul(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildUDiv(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildExactUDiv(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSDiv(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildExactSDiv(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFDiv(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildURem(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSRem(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFRem(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildShl(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildLShr(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildAShr(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildAnd(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildOr(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildXor(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNeg(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNSWNeg(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNUWNeg(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildNot(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFNeg(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFreeze(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildIsNull(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildIsNotNull(LLVMBuilderRef Builder, LLVMValueRef Value, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildTrunc(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildZExt(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSExt(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFPToUI(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFPToSI(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildUIToFP(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSIToFP(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFPTrunc(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFPExt(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildPtrToInt(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildIntToPtr(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildBitCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildAddrSpaceCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildZExtOrBitCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSExtOrBitCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildTruncOrBitCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildPointerCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFPCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildIntCast(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildBinOp(LLVMBuilderRef Builder, LLVMOpcode Opcode, LLVMValueRef Left,
    LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildCast(LLVMBuilderRef Builder, LLVMOpcode Opcode, LLVMValueRef Value, LLVMTypeRef Ty,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildIntCast2(LLVMBuilderRef Builder, LLVMValueRef Value, LLVMTypeRef Ty,
    LLVMBool IsSigned, const char *Name);
LLVM_C_ABI LLVMOpcode LLVMGetCastOpcode(LLVMValueRef Value, LLVMBool IsFromSigned, LLVMTypeRef Ty, LLVMBool IsToSigned);
LLVM_C_ABI LLVMValueRef LLVMBuildICmp(LLVMBuilderRef Builder, LLVMIntPredicate Predicate, LLVMValueRef Left,
    LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildFCmp(LLVMBuilderRef Builder, LLVMRealPredicate Predicate, LLVMValueRef Left,
    LLVMValueRef Right, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildSelect(LLVMBuilderRef Builder, LLVMValueRef Condition, LLVMValueRef IfTrue,
    LLVMValueRef IfFalse, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildExtractElement(LLVMBuilderRef Builder, LLVMValueRef Vector, LLVMValueRef Index,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildInsertElement(LLVMBuilderRef Builder, LLVMValueRef Vector, LLVMValueRef Lane,
    LLVMValueRef Index, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildShuffleVector(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right,
    LLVMValueRef Mask, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildExtractValue(LLVMBuilderRef Builder, LLVMValueRef Aggregate, unsigned Index,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMBuildInsertValue(LLVMBuilderRef Builder, LLVMValueRef Aggregate, LLVMValueRef Member,
    unsigned Index, const char *Name);
LLVM_C_ABI LLVMOperandBundleRef LLVMCreateOperandBundle(const char *Tag, size_t Len, LLVMValueRef *Operands,
    unsigned Count);
LLVM_C_ABI void LLVMDisposeOperandBundle(LLVMOperandBundleRef Bundle);
LLVM_C_ABI const char *LLVMGetOperandBundleTag(LLVMOperandBundleRef Bundle, size_t *OutLen);
LLVM_C_ABI unsigned LLVMGetNumOperandBundleArgs(LLVMOperandBundleRef Bundle);
LLVM_C_ABI LLVMValueRef LLVMGetOperandBundleArgAtIndex(LLVMOperandBundleRef Bundle, unsigned Index);
LLVM_C_ABI unsigned LLVMGetNumOperandBundles(LLVMValueRef Call);

/* The caller disposes of the result. */
LLVM_C_ABI LLVMOperandBundleRef LLVMGetOperandBundleAtIndex(LLVMValueRef Call, unsigned Index);

LLVM_C_ABI unsigned LLVMGetNumArgOperands(LLVMValueRef Call);
LLVM_C_ABI LLVMValueRef LLVMGetArgOperand(LLVMValueRef Pad, unsigned Index);
LLVM_C_ABI void LLVMSetArgOperand(LLVMValueRef Pad, unsigned Index, LLVMValueRef Value);
LLVM_C_ABI LLVMTypeRef LLVMGetCalledFunctionType(LLVMValueRef Call);
LLVM_C_ABI LLVMValueRef LLVMGetCalledValue(LLVMValueRef Call);
LLVM_C_ABI unsigned LLVMGetInstructionCallConv(LLVMValueRef Call);
LLVM_C_ABI void LLVMSetInstructionCallConv(LLVMValueRef Call, unsigned Convention);
LLVM_C_ABI LLVMBool LLVMIsTailCall(LLVMValueRef Call);
LLVM_C_ABI void LLVMSetTailCall(LLVMValueRef Call, LLVMBool IsTail);
LLVM_C_ABI LLVMTailCallKind LLVMGetTailCallKind(LLVMValueRef Call);
LLVM_C_ABI void LLVMSetTailCallKind(LLVMValueRef Call, LLVMTailCallKind Kind);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetNormalDest(LLVMValueRef Invoke);
LLVM_C_ABI void LLVMSetNormalDest(LLVMValueRef Invoke, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetUnwindDest(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetUnwindDest(LLVMValueRef Inst, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetCallBrDefaultDest(LLVMValueRef Call);
LLVM_C_ABI unsigned LLVMGetCallBrNumIndirectDests(LLVMValueRef Call);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetCallBrIndirectDest(LLVMValueRef Call, unsigned Index);
LLVM_C_ABI unsigned LLVMGetNumClauses(LLVMValueRef Pad);
LLVM_C_ABI LLVMValueRef LLVMGetClause(LLVMValueRef Pad, unsigned Index);
LLVM_C_ABI void LLVMAddClause(LLVMValueRef Pad, LLVMValueRef Clause);
LLVM_C_ABI void LLVMAddHandler(LLVMValueRef CatchSwitch, LLVMBasicBlockRef Block);
LLVM_C_ABI unsigned LLVMGetNumHandlers(LLVMValueRef CatchSwitch);
LLVM_C_ABI void LLVMGetHandlers(LLVMValueRef CatchSwitch, LLVMBasicBlockRef *Out);
LLVM_C_ABI LLVMValueRef LLVMGetParentCatchSwitch(LLVMValueRef Pad);
LLVM_C_ABI void LLVMSetParentCatchSwitch(LLVMValueRef Pad, LLVMValueRef CatchSwitch);
LLVM_C_ABI LLVMValueRef LLVMIsAArgument(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsABasicBlock(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAInlineAsm(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAUser(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstant(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsABlockAddress(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantDataSequential(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantAggregateZero(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantArray(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantDataArray(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantDataVector(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantExpr(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantFP(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantInt(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantPointerNull(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantStruct(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantTokenNone(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantVector(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAConstantPtrAuth(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAGlobalValue(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAGlobalObject(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAGlobalAlias(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFunction(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAGlobalVariable(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAGlobalIFunc(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAUndefValue(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAPoisonValue(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAInstruction(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsATerminatorInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsABinaryOperator(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACastInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAUnaryInstruction(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACmpInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFuncletPadInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAUnaryOperator(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAPHINode(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsABranchInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAReturnInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACleanupReturnInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACatchReturnInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACallInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFCmpInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAICmpInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAExtractElementInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAGetElementPtrInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAInsertElementInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAInsertValueInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsALandingPadInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsASelectInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAShuffleVectorInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAStoreInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAIndirectBrInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAInvokeInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsASwitchInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAUnreachableInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAResumeInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACatchSwitchInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACallBrInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACatchPadInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsACleanupPadInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAAllocaInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAAddrSpaceCastInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsABitCastInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFPExtInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFPToSIInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFPToUIInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFPTruncInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAIntToPtrInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAPtrToIntInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsASExtInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsASIToFPInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsATruncInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAUIToFPInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAZExtInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAExtractValueInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsALoadInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAVAArgInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFreezeInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAAtomicCmpXchgInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAAtomicRMWInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAFenceInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAIntrinsicInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsADbgInfoIntrinsic(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsADbgVariableIntrinsic(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsADbgDeclareInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsADbgLabelInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAMemIntrinsic(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAMemCpyInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAMemMoveInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAMemSetInst(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAMDNode(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAValueAsMetadata(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMIsAMDString(LLVMValueRef Value);
LLVM_C_ABI LLVMValueRef LLVMConstNull(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstPointerNull(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstAllOnes(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMGetUndef(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMGetPoison(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMSizeOf(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMAlignOf(LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstInt(LLVMTypeRef Ty, unsigned long long Value, LLVMBool IsSigned);
LLVM_C_ABI LLVMValueRef LLVMConstIntOfArbitraryPrecision(LLVMTypeRef Ty, unsigned Count, const uint64_t *Words);
LLVM_C_ABI LLVMValueRef LLVMConstIntOfString(LLVMTypeRef Ty, const char *Text, uint8_t Radix);
LLVM_C_ABI LLVMValueRef LLVMConstIntOfStringAndSize(LLVMTypeRef Ty, const char *Text, unsigned Len, uint8_t Radix);
LLVM_C_ABI LLVMValueRef LLVMConstReal(LLVMTypeRef Ty, double Value);
LLVM_C_ABI LLVMValueRef LLVMConstRealOfString(LLVMTypeRef Ty, const char *Text);
LLVM_C_ABI LLVMValueRef LLVMConstRealOfStringAndSize(LLVMTypeRef Ty, const char *Text, unsigned Len);
LLVM_C_ABI LLVMValueRef LLVMConstFPFromBits(LLVMTypeRef Ty, const uint64_t *Words);
LLVM_C_ABI unsigned long long LLVMConstIntGetZExtValue(LLVMValueRef Constant);
LLVM_C_ABI long long LLVMConstIntGetSExtValue(LLVMValueRef Constant);
LLVM_C_ABI double LLVMConstRealGetDouble(LLVMValueRef Constant, LLVMBool *OutLosesInfo);
LLVM_C_ABI LLVMValueRef LLVMConstStringInContext2(LLVMContextRef Context, const char *Text, size_t Len,
    LLVMBool LacksZero);
LLVM_C_ABI LLVMValueRef LLVMConstStringInContext(LLVMContextRef Context, const char *Text, unsigned Len,
    LLVMBool LacksZero);
LLVM_C_ABI LLVMValueRef LLVMConstString(const char *Text, unsigned Len, LLVMBool LacksZero);
LLVM_C_ABI LLVMBool LLVMIsConstantString(LLVMValueRef Constant);
LLVM_C_ABI const char *LLVMGetAsString(LLVMValueRef Constant, size_t *OutLen);
LLVM_C_ABI const char *LLVMGetRawDataValues(LLVMValueRef Constant, size_t *OutLen);
LLVM_C_ABI LLVMValueRef LLVMConstStructInContext(LLVMContextRef Context, LLVMValueRef *Fields, unsigned Count,
    LLVMBool IsPacked);
LLVM_C_ABI LLVMValueRef LLVMConstStruct(LLVMValueRef *Fields, unsigned Count, LLVMBool IsPacked);
LLVM_C_ABI LLVMValueRef LLVMConstNamedStruct(LLVMTypeRef Ty, LLVMValueRef *Fields, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMConstArray(LLVMTypeRef Element, LLVMValueRef *Elements, unsigned Len);
LLVM_C_ABI LLVMValueRef LLVMConstArray2(LLVMTypeRef Element, LLVMValueRef *Elements, uint64_t Len);
LLVM_C_ABI LLVMValueRef LLVMConstDataArray(LLVMTypeRef Element, const char *Data, size_t Size);
LLVM_C_ABI LLVMValueRef LLVMConstVector(LLVMValueRef *Lanes, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMGetAggregateElement(LLVMValueRef Constant, unsigned Index);
LLVM_C_ABI LLVMValueRef LLVMGetElementAsConstant(LLVMValueRef Constant, unsigned Index);
LLVM_C_ABI LLVMValueRef LLVMConstantPtrAuth(LLVMValueRef Pointer, LLVMValueRef Key, LLVMValueRef Discriminator,
    LLVMValueRef Address);
LLVM_C_ABI LLVMValueRef LLVMBlockAddress(LLVMValueRef Function, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetBlockAddressBasicBlock(LLVMValueRef Address);
LLVM_C_ABI LLVMValueRef LLVMGetConstantPtrAuthPointer(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMGetConstantPtrAuthKey(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMGetConstantPtrAuthDiscriminator(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMGetConstantPtrAuthAddrDiscriminator(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMGetBlockAddressFunction(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMConstNeg(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMConstNSWNeg(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMConstNUWNeg(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMConstNot(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMConstAdd(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstNSWAdd(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstNUWAdd(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstSub(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstNSWSub(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstNUWSub(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstXor(LLVMValueRef Left, LLVMValueRef Right);
LLVM_C_ABI LLVMValueRef LLVMConstTrunc(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstPtrToInt(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstIntToPtr(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstBitCast(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstAddrSpaceCast(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstTruncOrBitCast(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMConstPointerCast(LLVMValueRef Constant, LLVMTypeRef Ty);
LLVM_C_ABI LLVMOpcode LLVMGetConstOpcode(LLVMValueRef Constant);
LLVM_C_ABI LLVMValueRef LLVMConstGEP2(LLVMTypeRef Ty, LLVMValueRef Base, LLVMValueRef *Indices, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMConstInBoundsGEP2(LLVMTypeRef Ty, LLVMValueRef Base, LLVMValueRef *Indices, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMConstGEPWithNoWrapFlags(LLVMTypeRef Ty, LLVMValueRef Base, LLVMValueRef *Indices,
    unsigned Count, LLVMGEPNoWrapFlags Flags);
LLVM_C_ABI LLVMValueRef LLVMConstExtractElement(LLVMValueRef Vector, LLVMValueRef Index);
LLVM_C_ABI LLVMValueRef LLVMConstInsertElement(LLVMValueRef Vector, LLVMValueRef Lane, LLVMValueRef Index);
LLVM_C_ABI LLVMValueRef LLVMConstShuffleVector(LLVMValueRef Left, LLVMValueRef Right, LLVMValueRef Mask);
LLVM_C_ABI LLVMValueRef LLVMGetInlineAsm(LLVMTypeRef Ty, const char *Text, size_t TextLen, const char *Constraints,
    size_t ConstraintsLen, LLVMBool HasSideEffects, LLVMBool AlignsStack, LLVMInlineAsmDialect Dialect,
    LLVMBool CanUnwind);
LLVM_C_ABI LLVMValueRef LLVMConstInlineAsm(LLVMTypeRef Ty, const char *Text, const char *Constraints,
    LLVMBool HasSideEffects, LLVMBool AlignsStack);
LLVM_C_ABI const char *LLVMGetInlineAsmAsmString(LLVMValueRef Asm, size_t *OutLen);
LLVM_C_ABI const char *LLVMGetInlineAsmConstraintString(LLVMValueRef Asm, size_t *OutLen);
LLVM_C_ABI LLVMInlineAsmDialect LLVMGetInlineAsmDialect(LLVMValueRef Asm);
LLVM_C_ABI LLVMTypeRef LLVMGetInlineAsmFunctionType(LLVMValueRef Asm);
LLVM_C_ABI LLVMBool LLVMGetInlineAsmHasSideEffects(LLVMValueRef Asm);
LLVM_C_ABI LLVMBool LLVMGetInlineAsmNeedsAlignedStack(LLVMValueRef Asm);
LLVM_C_ABI LLVMBool LLVMGetInlineAsmCanUnwind(LLVMValueRef Asm);

/* Does nothing: all memory belongs to contexts. */
LLVM_C_ABI void LLVMShutdown(void);

/* The version of LLVM whose interface this is. */
LLVM_C_ABI void LLVMGetVersion(unsigned *Major, unsigned *Minor, unsigned *Patch);

LLVM_C_ABI char *LLVMCreateMessage(const char *Text);
LLVM_C_ABI void LLVMDisposeMessage(char *Text);
LLVM_C_ABI LLVMContextRef LLVMContextCreate(void);
LLVM_C_ABI LLVMContextRef LLVMGetGlobalContext(void);

/* Frees all that is in the context, its modules too. */
LLVM_C_ABI void LLVMContextDispose(LLVMContextRef Context);

LLVM_C_ABI void LLVMContextSetDiagnosticHandler(LLVMContextRef Context, LLVMDiagnosticHandler Handler,
    void *HandlerContext);
LLVM_C_ABI LLVMDiagnosticHandler LLVMContextGetDiagnosticHandler(LLVMContextRef Context);
LLVM_C_ABI void *LLVMContextGetDiagnosticContext(LLVMContextRef Context);

/* The callback is never called. */
LLVM_C_ABI void LLVMContextSetYieldCallback(LLVMContextRef Context, LLVMYieldCallback Callback, void *Handle);

LLVM_C_ABI LLVMBool LLVMContextShouldDiscardValueNames(LLVMContextRef Context);
LLVM_C_ABI void LLVMContextSetDiscardValueNames(LLVMContextRef Context, LLVMBool Discards);
LLVM_C_ABI char *LLVMGetDiagInfoDescription(LLVMDiagnosticInfoRef Diagnostic);
LLVM_C_ABI LLVMDiagnosticSeverity LLVMGetDiagInfoSeverity(LLVMDiagnosticInfoRef Diagnostic);
LLVM_C_ABI unsigned LLVMGetMDKindIDInContext(LLVMContextRef Context, const char *Name, unsigned Len);
LLVM_C_ABI unsigned LLVMGetMDKindID(const char *Name, unsigned Len);
LLVM_C_ABI unsigned LLVMGetSyncScopeID(LLVMContextRef Context, const char *Name, size_t Len);
LLVM_C_ABI LLVMBool LLVMStartMultithreaded(void);
LLVM_C_ABI void LLVMStopMultithreaded(void);
LLVM_C_ABI LLVMBool LLVMIsMultithreaded(void);
LLVM_C_ABI LLVMValueRef LLVMAddFunction(LLVMModuleRef Module, const char *Name, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMGetOrInsertFunction(LLVMModuleRef Module, const char *Name, size_t Len, LLVMTypeRef Ty);
LLVM_C_ABI LLVMValueRef LLVMGetNamedFunction(LLVMModuleRef Module, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMGetNamedFunctionWithLength(LLVMModuleRef Module, const char *Name, size_t Len);
LLVM_C_ABI void LLVMDeleteFunction(LLVMValueRef Function);
LLVM_C_ABI LLVMBool LLVMHasPersonalityFn(LLVMValueRef Function);
LLVM_C_ABI LLVMValueRef LLVMGetPersonalityFn(LLVMValueRef Function);
LLVM_C_ABI void LLVMSetPersonalityFn(LLVMValueRef Function, LLVMValueRef Personality);
LLVM_C_ABI LLVMBool LLVMHasPrefixData(LLVMValueRef Function);
LLVM_C_ABI LLVMValueRef LLVMGetPrefixData(LLVMValueRef Function);
LLVM_C_ABI void LLVMSetPrefixData(LLVMValueRef Function, LLVMValueRef Data);
LLVM_C_ABI LLVMBool LLVMHasPrologueData(LLVMValueRef Function);
LLVM_C_ABI LLVMValueRef LLVMGetPrologueData(LLVMValueRef Function);
LLVM_C_ABI void LLVMSetPrologueData(LLVMValueRef Function, LLVMValueRef Data);
LLVM_C_ABI unsigned LLVMGetFunctionCallConv(LLVMValueRef Function);
LLVM_C_ABI void LLVMSetFunctionCallConv(LLVMValueRef Function, unsigned Convention);
LLVM_C_ABI const char *LLVMGetGC(LLVMValueRef Function);
LLVM_C_ABI void LLVMSetGC(LLVMValueRef Function, const char *Name);
LLVM_C_ABI unsigned LLVMCountParams(LLVMValueRef Function);
LLVM_C_ABI void LLVMGetParams(LLVMValueRef Function, LLVMValueRef *Out);
LLVM_C_ABI LLVMValueRef LLVMGetParam(LLVMValueRef Function, unsigned Index);
LLVM_C_ABI LLVMValueRef LLVMGetParamParent(LLVMValueRef Arg);
LLVM_C_ABI LLVMValueRef LLVMGetFirstParam(LLVMValueRef Function);
LLVM_C_ABI LLVMValueRef LLVMGetLastParam(LLVMValueRef Function);
LLVM_C_ABI LLVMValueRef LLVMGetNextParam(LLVMValueRef Arg);
LLVM_C_ABI LLVMValueRef LLVMGetPreviousParam(LLVMValueRef Arg);

/* Zero for an unknown name. The numbers are limpid's own. */
LLVM_C_ABI unsigned LLVMLookupIntrinsicID(const char *Name, size_t Len);

LLVM_C_ABI unsigned LLVMGetIntrinsicID(LLVMValueRef Function);
LLVM_C_ABI LLVMValueRef LLVMGetIntrinsicDeclaration(LLVMModuleRef Module, unsigned Id, LLVMTypeRef *Overloads,
    size_t Count);
LLVM_C_ABI LLVMTypeRef LLVMIntrinsicGetType(LLVMContextRef Context, unsigned Id, LLVMTypeRef *Overloads, size_t Count);
LLVM_C_ABI const char *LLVMIntrinsicGetName(unsigned Id, size_t *OutLen);
LLVM_C_ABI char *LLVMIntrinsicCopyOverloadedName(unsigned Id, LLVMTypeRef *Overloads, size_t Count, size_t *OutLen);
LLVM_C_ABI char *LLVMIntrinsicCopyOverloadedName2(LLVMModuleRef Module, unsigned Id, LLVMTypeRef *Overloads,
    size_t Count, size_t *OutLen);
LLVM_C_ABI LLVMBool LLVMIntrinsicIsOverloaded(unsigned Id);
LLVM_C_ABI LLVMValueRef LLVMGetFirstGlobal(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetLastGlobal(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetFirstFunction(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetLastFunction(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetFirstGlobalAlias(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetLastGlobalAlias(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetFirstGlobalIFunc(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetLastGlobalIFunc(LLVMModuleRef Module);
LLVM_C_ABI LLVMValueRef LLVMGetNextGlobal(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetPreviousGlobal(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetNextFunction(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetPreviousFunction(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetNextGlobalAlias(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetPreviousGlobalAlias(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetNextGlobalIFunc(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetPreviousGlobalIFunc(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetInitializer(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMAliasGetAliasee(LLVMValueRef Global);
LLVM_C_ABI LLVMValueRef LLVMGetGlobalIFuncResolver(LLVMValueRef Global);
LLVM_C_ABI LLVMModuleRef LLVMGetGlobalParent(LLVMValueRef Global);
LLVM_C_ABI LLVMBool LLVMIsDeclaration(LLVMValueRef Global);
LLVM_C_ABI LLVMTypeRef LLVMGlobalGetValueType(LLVMValueRef Global);
LLVM_C_ABI LLVMLinkage LLVMGetLinkage(LLVMValueRef Global);

/* As in LLVM, a linkage that is obsolete changes nothing. */
LLVM_C_ABI void LLVMSetLinkage(LLVMValueRef Global, LLVMLinkage Linkage);

LLVM_C_ABI const char *LLVMGetSection(LLVMValueRef Global);
LLVM_C_ABI void LLVMSetSection(LLVMValueRef Global, const char *Section);
LLVM_C_ABI LLVMVisibility LLVMGetVisibility(LLVMValueRef Global);
LLVM_C_ABI void LLVMSetVisibility(LLVMValueRef Global, LLVMVisibility Visibility);
LLVM_C_ABI LLVMDLLStorageClass LLVMGetDLLStorageClass(LLVMValueRef Global);
LLVM_C_ABI void LLVMSetDLLStorageClass(LLVMValueRef Global, LLVMDLLStorageClass Class);
LLVM_C_ABI LLVMUnnamedAddr LLVMGetUnnamedAddress(LLVMValueRef Global);
LLVM_C_ABI void LLVMSetUnnamedAddress(LLVMValueRef Global, LLVMUnnamedAddr Kind);
LLVM_C_ABI LLVMBool LLVMHasUnnamedAddr(LLVMValueRef Global);
LLVM_C_ABI void LLVMSetUnnamedAddr(LLVMValueRef Global, LLVMBool IsUnnamed);

/* Of a global, or of an instruction that allocates or accesses memory. */
LLVM_C_ABI unsigned LLVMGetAlignment(LLVMValueRef Value);

LLVM_C_ABI void LLVMSetAlignment(LLVMValueRef Value, unsigned Bytes);
LLVM_C_ABI LLVMValueRef LLVMAddGlobal(LLVMModuleRef Module, LLVMTypeRef Ty, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMAddGlobalInAddressSpace(LLVMModuleRef Module, LLVMTypeRef Ty, const char *Name,
    unsigned AddressSpace);
LLVM_C_ABI LLVMValueRef LLVMGetNamedGlobal(LLVMModuleRef Module, const char *Name);
LLVM_C_ABI LLVMValueRef LLVMGetNamedGlobalWithLength(LLVMModuleRef Module, const char *Name, size_t Len);
LLVM_C_ABI void LLVMDeleteGlobal(LLVMValueRef Variable);
LLVM_C_ABI void LLVMSetInitializer(LLVMValueRef Variable, LLVMValueRef Initializer);
LLVM_C_ABI LLVMBool LLVMIsThreadLocal(LLVMValueRef Variable);
LLVM_C_ABI void LLVMSetThreadLocal(LLVMValueRef Variable, LLVMBool IsLocal);
LLVM_C_ABI LLVMThreadLocalMode LLVMGetThreadLocalMode(LLVMValueRef Variable);
LLVM_C_ABI void LLVMSetThreadLocalMode(LLVMValueRef Variable, LLVMThreadLocalMode Mode);
LLVM_C_ABI LLVMBool LLVMIsGlobalConstant(LLVMValueRef Variable);
LLVM_C_ABI void LLVMSetGlobalConstant(LLVMValueRef Variable, LLVMBool IsConstant);
LLVM_C_ABI LLVMBool LLVMIsExternallyInitialized(LLVMValueRef Variable);
LLVM_C_ABI void LLVMSetExternallyInitialized(LLVMValueRef Variable, LLVMBool IsExternal);
LLVM_C_ABI LLVMValueRef LLVMAddAlias2(LLVMModuleRef Module, LLVMTypeRef Ty, unsigned AddressSpace, LLVMValueRef Target,
    const char *Name);
LLVM_C_ABI LLVMValueRef LLVMGetNamedGlobalAlias(LLVMModuleRef Module, const char *Name, size_t Len);
LLVM_C_ABI void LLVMAliasSetAliasee(LLVMValueRef Alias, LLVMValueRef Target);
LLVM_C_ABI LLVMValueRef LLVMAddGlobalIFunc(LLVMModuleRef Module, const char *Name, size_t Len, LLVMTypeRef Ty,
    unsigned AddressSpace, LLVMValueRef Resolver);
LLVM_C_ABI LLVMValueRef LLVMGetNamedGlobalIFunc(LLVMModuleRef Module, const char *Name, size_t Len);
LLVM_C_ABI void LLVMSetGlobalIFuncResolver(LLVMValueRef Ifunc, LLVMValueRef Resolver);
LLVM_C_ABI void LLVMEraseGlobalIFunc(LLVMValueRef Ifunc);
LLVM_C_ABI void LLVMRemoveGlobalIFunc(LLVMValueRef Ifunc);
LLVM_C_ABI LLVMBool LLVMGetNUW(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetNSW(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetExact(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetNNeg(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetIsDisjoint(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetICmpSameSign(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetVolatile(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMGetWeak(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMIsInBounds(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMIsCleanup(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMIsAtomic(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMIsAtomicSingleThread(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMIsConditional(LLVMValueRef Inst);
LLVM_C_ABI LLVMBool LLVMCanValueUseFastMathFlags(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetNUW(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetNSW(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetExact(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetNNeg(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetIsDisjoint(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetICmpSameSign(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetVolatile(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetWeak(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetCleanup(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetIsInBounds(LLVMValueRef Inst, LLVMBool IsOn);
LLVM_C_ABI void LLVMSetAtomicSingleThread(LLVMValueRef Inst, LLVMBool IsOn);

/* Zero for a value that is no instruction. */
LLVM_C_ABI LLVMOpcode LLVMGetInstructionOpcode(LLVMValueRef Inst);

LLVM_C_ABI LLVMIntPredicate LLVMGetICmpPredicate(LLVMValueRef Inst);
LLVM_C_ABI LLVMRealPredicate LLVMGetFCmpPredicate(LLVMValueRef Inst);
LLVM_C_ABI LLVMFastMathFlags LLVMGetFastMathFlags(LLVMValueRef Inst);

/* As in LLVM, this adds to the flags that the instruction has. */
LLVM_C_ABI void LLVMSetFastMathFlags(LLVMValueRef Inst, LLVMFastMathFlags Flags);

LLVM_C_ABI LLVMTypeRef LLVMGetAllocatedType(LLVMValueRef Alloca);
LLVM_C_ABI LLVMTypeRef LLVMGetGEPSourceElementType(LLVMValueRef Address);
LLVM_C_ABI LLVMGEPNoWrapFlags LLVMGEPGetNoWrapFlags(LLVMValueRef Address);
LLVM_C_ABI void LLVMGEPSetNoWrapFlags(LLVMValueRef Address, LLVMGEPNoWrapFlags Flags);
LLVM_C_ABI LLVMAtomicOrdering LLVMGetOrdering(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetOrdering(LLVMValueRef Inst, LLVMAtomicOrdering Ordering);
LLVM_C_ABI LLVMAtomicOrdering LLVMGetCmpXchgSuccessOrdering(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetCmpXchgSuccessOrdering(LLVMValueRef Inst, LLVMAtomicOrdering Ordering);
LLVM_C_ABI LLVMAtomicOrdering LLVMGetCmpXchgFailureOrdering(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetCmpXchgFailureOrdering(LLVMValueRef Inst, LLVMAtomicOrdering Ordering);
LLVM_C_ABI LLVMAtomicRMWBinOp LLVMGetAtomicRMWBinOp(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetAtomicRMWBinOp(LLVMValueRef Inst, LLVMAtomicRMWBinOp Operation);
LLVM_C_ABI unsigned LLVMGetAtomicSyncScopeID(LLVMValueRef Inst);
LLVM_C_ABI void LLVMSetAtomicSyncScopeID(LLVMValueRef Inst, unsigned Scope);
LLVM_C_ABI unsigned LLVMGetNumSuccessors(LLVMValueRef Terminator);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetSuccessor(LLVMValueRef Terminator, unsigned Index);
LLVM_C_ABI void LLVMSetSuccessor(LLVMValueRef Terminator, unsigned Index, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMValueRef LLVMGetCondition(LLVMValueRef Branch);
LLVM_C_ABI void LLVMSetCondition(LLVMValueRef Branch, LLVMValueRef Condition);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetSwitchDefaultDest(LLVMValueRef Inst);

/* `successor` counts the default, so the first case is 1. */
LLVM_C_ABI LLVMValueRef LLVMGetSwitchCaseValue(LLVMValueRef Inst, unsigned Successor);

LLVM_C_ABI void LLVMSetSwitchCaseValue(LLVMValueRef Inst, unsigned Successor, LLVMValueRef Case);
LLVM_C_ABI void LLVMAddCase(LLVMValueRef Inst, LLVMValueRef Case, LLVMBasicBlockRef Block);
LLVM_C_ABI void LLVMAddDestination(LLVMValueRef Branch, LLVMBasicBlockRef Block);
LLVM_C_ABI void LLVMAddIncoming(LLVMValueRef Phi, LLVMValueRef *Values, LLVMBasicBlockRef *Blocks, unsigned Count);
LLVM_C_ABI unsigned LLVMCountIncoming(LLVMValueRef Phi);
LLVM_C_ABI LLVMValueRef LLVMGetIncomingValue(LLVMValueRef Phi, unsigned Index);
LLVM_C_ABI LLVMBasicBlockRef LLVMGetIncomingBlock(LLVMValueRef Phi, unsigned Index);
LLVM_C_ABI unsigned LLVMGetNumIndices(LLVMValueRef Inst);
LLVM_C_ABI const unsigned *LLVMGetIndices(LLVMValueRef Inst);
LLVM_C_ABI unsigned LLVMGetNumMaskElements(LLVMValueRef Shuffle);
LLVM_C_ABI int LLVMGetMaskValue(LLVMValueRef Shuffle, unsigned Lane);
LLVM_C_ABI int LLVMGetUndefMaskElem(void);
LLVM_C_ABI LLVMMetadataRef LLVMMDStringInContext2(LLVMContextRef Context, const char *Text, size_t Len);
LLVM_C_ABI LLVMValueRef LLVMMDStringInContext(LLVMContextRef Context, const char *Text, unsigned Len);
LLVM_C_ABI LLVMValueRef LLVMMDString(const char *Text, unsigned Len);
LLVM_C_ABI LLVMMetadataRef LLVMMDNodeInContext2(LLVMContextRef Context, LLVMMetadataRef *Elements, size_t Count);
LLVM_C_ABI LLVMValueRef LLVMMDNodeInContext(LLVMContextRef Context, LLVMValueRef *Elements, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMMDNode(LLVMValueRef *Elements, unsigned Count);
LLVM_C_ABI LLVMValueRef LLVMMetadataAsValue(LLVMContextRef Context, LLVMMetadataRef Metadata);
LLVM_C_ABI LLVMMetadataRef LLVMValueAsMetadata(LLVMValueRef Value);
LLVM_C_ABI const char *LLVMGetMDString(LLVMValueRef Value, unsigned *OutLen);
LLVM_C_ABI unsigned LLVMGetMDNodeNumOperands(LLVMValueRef Value);
LLVM_C_ABI void LLVMGetMDNodeOperands(LLVMValueRef Value, LLVMValueRef *Out);
LLVM_C_ABI void LLVMReplaceMDNodeOperandWith(LLVMValueRef Value, unsigned Index, LLVMMetadataRef Replacement);
LLVM_C_ABI int LLVMHasMetadata(LLVMValueRef Inst);
LLVM_C_ABI LLVMValueRef LLVMGetMetadata(LLVMValueRef Inst, unsigned Kind);
LLVM_C_ABI void LLVMSetMetadata(LLVMValueRef Inst, unsigned Kind, LLVMValueRef Node);
LLVM_C_ABI void LLVMGlobalSetMetadata(LLVMValueRef Global, unsigned Kind, LLVMMetadataRef Node);
LLVM_C_ABI void LLVMGlobalAddMetadata(LLVMValueRef Global, unsigned Kind, LLVMMetadataRef Node);
LLVM_C_ABI void LLVMGlobalAddDebugInfo(LLVMValueRef Global, LLVMMetadataRef Expression);
LLVM_C_ABI void LLVMGlobalEraseMetadata(LLVMValueRef Global, unsigned Kind);
LLVM_C_ABI void LLVMGlobalClearMetadata(LLVMValueRef Global);
LLVM_C_ABI LLVMValueMetadataEntry *LLVMGlobalCopyAllMetadata(LLVMValueRef Value, size_t *OutCount);
LLVM_C_ABI LLVMValueMetadataEntry *LLVMInstructionGetAllMetadataOtherThanDebugLoc(LLVMValueRef Inst, size_t *OutCount);
LLVM_C_ABI void LLVMDisposeValueMetadataEntries(LLVMValueMetadataEntry *Entries);
LLVM_C_ABI unsigned LLVMValueMetadataEntriesGetKind(LLVMValueMetadataEntry *Entries, unsigned Index);
LLVM_C_ABI LLVMMetadataRef LLVMValueMetadataEntriesGetMetadata(LLVMValueMetadataEntry *Entries, unsigned Index);
LLVM_C_ABI const char *LLVMGetDebugLocDirectory(LLVMValueRef Value, unsigned *OutLen);
LLVM_C_ABI const char *LLVMGetDebugLocFilename(LLVMValueRef Value, unsigned *OutLen);
LLVM_C_ABI unsigned LLVMGetDebugLocLine(LLVMValueRef Value);
LLVM_C_ABI unsigned LLVMGetDebugLocColumn(LLVMValueRef Value);
LLVM_C_ABI char *LLVMPrintDbgRecordToString(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMDbgRecordRef LLVMGetFirstDbgRecord(LLVMValueRef Inst);
LLVM_C_ABI LLVMDbgRecordRef LLVMGetLastDbgRecord(LLVMValueRef Inst);
LLVM_C_ABI LLVMDbgRecordRef LLVMGetNextDbgRecord(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMDbgRecordRef LLVMGetPreviousDbgRecord(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMMetadataRef LLVMDbgRecordGetDebugLoc(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMDbgRecordKind LLVMDbgRecordGetKind(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMValueRef LLVMDbgVariableRecordGetValue(LLVMDbgRecordRef Record, unsigned Index);
LLVM_C_ABI LLVMMetadataRef LLVMDbgVariableRecordGetVariable(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMMetadataRef LLVMDbgVariableRecordGetExpression(LLVMDbgRecordRef Record);
LLVM_C_ABI LLVMModuleRef LLVMModuleCreateWithNameInContext(const char *Name, LLVMContextRef Context);
LLVM_C_ABI LLVMModuleRef LLVMModuleCreateWithName(const char *Name);
LLVM_C_ABI LLVMModuleRef LLVMCloneModule(LLVMModuleRef Module);
LLVM_C_ABI void LLVMDisposeModule(LLVMModuleRef Module);
LLVM_C_ABI LLVMContextRef LLVMGetModuleContext(LLVMModuleRef Module);

/* Debug info is always in records. */
LLVM_C_ABI LLVMBool LLVMIsNewDbgInfoFormat(LLVMModuleRef Module);

LLVM_C_ABI void LLVMSetIsNewDbgInfoFormat(LLVMModuleRef Module, LLVMBool UsesRecords);
LLVM_C_ABI const char *LLVMGetModuleIdentifier(LLVMModuleRef Module, size_t *OutLen);
LLVM_C_ABI void LLVMSetModuleIdentifier(LLVMModuleRef Module, const char *Text, size_t Len);
LLVM_C_ABI const char *LLVMGetSourceFileName(LLVMModuleRef Module, size_t *OutLen);
LLVM_C_ABI void LLVMSetSourceFileName(LLVMModuleRef Module, const char *Text, size_t Len);
LLVM_C_ABI const char *LLVMGetDataLayoutStr(LLVMModuleRef Module);
LLVM_C_ABI const char *LLVMGetDataLayout(LLVMModuleRef Module);
LLVM_C_ABI void LLVMSetDataLayout(LLVMModuleRef Module, const char *Text);
LLVM_C_ABI const char *LLVMGetTarget(LLVMModuleRef Module);
LLVM_C_ABI void LLVMSetTarget(LLVMModuleRef Module, const char *Triple);
LLVM_C_ABI const char *LLVMGetModuleInlineAsm(LLVMModuleRef Module, size_t *OutLen);
LLVM_C_ABI void LLVMSetModuleInlineAsm2(LLVMModuleRef Module, const char *Text, size_t Len);
LLVM_C_ABI void LLVMSetModuleInlineAsm(LLVMModuleRef Module, const char *Text);
LLVM_C_ABI void LLVMAppendModuleInlineAsm(LLVMModuleRef Module, const char *Text, size_t Len);
LLVM_C_ABI void LLVMDumpModule(LLVMModuleRef Module);
LLVM_C_ABI LLVMBool LLVMPrintModuleToFile(LLVMModuleRef Module, const char *Path, char **OutMessage);
LLVM_C_ABI char *LLVMPrintModuleToString(LLVMModuleRef Module);
LLVM_C_ABI LLVMModuleFlagEntry *LLVMCopyModuleFlagsMetadata(LLVMModuleRef Module, size_t *OutLen);
LLVM_C_ABI void LLVMDisposeModuleFlagsMetadata(LLVMModuleFlagEntry *Entries);
LLVM_C_ABI LLVMModuleFlagBehavior LLVMModuleFlagEntriesGetFlagBehavior(LLVMModuleFlagEntry *Entries, unsigned Index);
LLVM_C_ABI const char *LLVMModuleFlagEntriesGetKey(LLVMModuleFlagEntry *Entries, unsigned Index, size_t *OutLen);
LLVM_C_ABI LLVMMetadataRef LLVMModuleFlagEntriesGetMetadata(LLVMModuleFlagEntry *Entries, unsigned Index);
LLVM_C_ABI LLVMMetadataRef LLVMGetModuleFlag(LLVMModuleRef Module, const char *Key, size_t Len);
LLVM_C_ABI void LLVMAddModuleFlag(LLVMModuleRef Module, LLVMModuleFlagBehavior Behavior, const char *Key, size_t Len,
    LLVMMetadataRef Value);
LLVM_C_ABI LLVMNamedMDNodeRef LLVMGetFirstNamedMetadata(LLVMModuleRef Module);
LLVM_C_ABI LLVMNamedMDNodeRef LLVMGetLastNamedMetadata(LLVMModuleRef Module);
LLVM_C_ABI LLVMNamedMDNodeRef LLVMGetNextNamedMetadata(LLVMNamedMDNodeRef Named);
LLVM_C_ABI LLVMNamedMDNodeRef LLVMGetPreviousNamedMetadata(LLVMNamedMDNodeRef Named);
LLVM_C_ABI LLVMNamedMDNodeRef LLVMGetNamedMetadata(LLVMModuleRef Module, const char *Name, size_t Len);
LLVM_C_ABI LLVMNamedMDNodeRef LLVMGetOrInsertNamedMetadata(LLVMModuleRef Module, const char *Name, size_t Len);
LLVM_C_ABI const char *LLVMGetNamedMetadataName(LLVMNamedMDNodeRef Named, size_t *OutLen);
LLVM_C_ABI unsigned LLVMGetNamedMetadataNumOperands(LLVMModuleRef Module, const char *Name);
LLVM_C_ABI void LLVMGetNamedMetadataOperands(LLVMModuleRef Module, const char *Name, LLVMValueRef *Out);
LLVM_C_ABI void LLVMAddNamedMetadataOperand(LLVMModuleRef Module, const char *Name, LLVMValueRef Node);
LLVM_C_ABI LLVMPassManagerRef LLVMCreatePassManager(void);
LLVM_C_ABI LLVMPassManagerRef LLVMCreateFunctionPassManagerForModule(LLVMModuleRef Module);
LLVM_C_ABI LLVMPassManagerRef LLVMCreateFunctionPassManager(LLVMModuleProviderRef Provider);
LLVM_C_ABI LLVMBool LLVMRunPassManager(LLVMPassManagerRef Manager, LLVMModuleRef Module);
LLVM_C_ABI LLVMBool LLVMInitializeFunctionPassManager(LLVMPassManagerRef Manager);
LLVM_C_ABI LLVMBool LLVMRunFunctionPassManager(LLVMPassManagerRef Manager, LLVMValueRef Function);
LLVM_C_ABI LLVMBool LLVMFinalizeFunctionPassManager(LLVMPassManagerRef Manager);
LLVM_C_ABI void LLVMDisposePassManager(LLVMPassManagerRef Manager);
LLVM_C_ABI LLVMModuleProviderRef LLVMCreateModuleProviderForExistingModule(LLVMModuleRef Module);
LLVM_C_ABI void LLVMDisposeModuleProvider(LLVMModuleProviderRef Provider);
LLVM_C_ABI LLVMTypeRef LLVMInt1TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMInt8TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMInt16TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMInt32TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMInt64TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMInt128TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMHalfTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMBFloatTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMFloatTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMDoubleTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMX86FP80TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMFP128TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMPPCFP128TypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMVoidTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMLabelTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMX86AMXTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMTokenTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMMetadataTypeInContext(LLVMContextRef Context);
LLVM_C_ABI LLVMTypeRef LLVMInt1Type(void);
LLVM_C_ABI LLVMTypeRef LLVMInt8Type(void);
LLVM_C_ABI LLVMTypeRef LLVMInt16Type(void);
LLVM_C_ABI LLVMTypeRef LLVMInt32Type(void);
LLVM_C_ABI LLVMTypeRef LLVMInt64Type(void);
LLVM_C_ABI LLVMTypeRef LLVMInt128Type(void);
LLVM_C_ABI LLVMTypeRef LLVMHalfType(void);
LLVM_C_ABI LLVMTypeRef LLVMBFloatType(void);
LLVM_C_ABI LLVMTypeRef LLVMFloatType(void);
LLVM_C_ABI LLVMTypeRef LLVMDoubleType(void);
LLVM_C_ABI LLVMTypeRef LLVMX86FP80Type(void);
LLVM_C_ABI LLVMTypeRef LLVMFP128Type(void);
LLVM_C_ABI LLVMTypeRef LLVMPPCFP128Type(void);
LLVM_C_ABI LLVMTypeRef LLVMVoidType(void);
LLVM_C_ABI LLVMTypeRef LLVMLabelType(void);
LLVM_C_ABI LLVMTypeRef LLVMX86AMXType(void);
LLVM_C_ABI LLVMTypeKind LLVMGetTypeKind(LLVMTypeRef Ty);
LLVM_C_ABI LLVMBool LLVMTypeIsSized(LLVMTypeRef Ty);
LLVM_C_ABI LLVMContextRef LLVMGetTypeContext(LLVMTypeRef Ty);
LLVM_C_ABI void LLVMDumpType(LLVMTypeRef Ty);
LLVM_C_ABI char *LLVMPrintTypeToString(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMIntTypeInContext(LLVMContextRef Context, unsigned Bits);
LLVM_C_ABI LLVMTypeRef LLVMIntType(unsigned Bits);
LLVM_C_ABI unsigned LLVMGetIntTypeWidth(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMFunctionType(LLVMTypeRef Result, LLVMTypeRef *Params, unsigned Count, LLVMBool IsVariadic);
LLVM_C_ABI LLVMBool LLVMIsFunctionVarArg(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMGetReturnType(LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMCountParamTypes(LLVMTypeRef Ty);
LLVM_C_ABI void LLVMGetParamTypes(LLVMTypeRef Ty, LLVMTypeRef *Out);
LLVM_C_ABI LLVMTypeRef LLVMStructTypeInContext(LLVMContextRef Context, LLVMTypeRef *Fields, unsigned Count,
    LLVMBool IsPacked);
LLVM_C_ABI LLVMTypeRef LLVMStructType(LLVMTypeRef *Fields, unsigned Count, LLVMBool IsPacked);
LLVM_C_ABI LLVMTypeRef LLVMStructCreateNamed(LLVMContextRef Context, const char *Name);
LLVM_C_ABI LLVMTypeRef LLVMGetTypeByName2(LLVMContextRef Context, const char *Name);
LLVM_C_ABI LLVMTypeRef LLVMGetTypeByName(LLVMModuleRef Module, const char *Name);
LLVM_C_ABI const char *LLVMGetStructName(LLVMTypeRef Ty);
LLVM_C_ABI void LLVMStructSetBody(LLVMTypeRef Ty, LLVMTypeRef *Fields, unsigned Count, LLVMBool IsPacked);
LLVM_C_ABI unsigned LLVMCountStructElementTypes(LLVMTypeRef Ty);
LLVM_C_ABI void LLVMGetStructElementTypes(LLVMTypeRef Ty, LLVMTypeRef *Out);
LLVM_C_ABI LLVMTypeRef LLVMStructGetTypeAtIndex(LLVMTypeRef Ty, unsigned Index);
LLVM_C_ABI LLVMBool LLVMIsPackedStruct(LLVMTypeRef Ty);
LLVM_C_ABI LLVMBool LLVMIsOpaqueStruct(LLVMTypeRef Ty);
LLVM_C_ABI LLVMBool LLVMIsLiteralStruct(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMGetElementType(LLVMTypeRef Ty);
LLVM_C_ABI void LLVMGetSubtypes(LLVMTypeRef Ty, LLVMTypeRef *Out);
LLVM_C_ABI unsigned LLVMGetNumContainedTypes(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMArrayType(LLVMTypeRef Element, unsigned Len);
LLVM_C_ABI LLVMTypeRef LLVMArrayType2(LLVMTypeRef Element, uint64_t Len);
LLVM_C_ABI unsigned LLVMGetArrayLength(LLVMTypeRef Ty);
LLVM_C_ABI uint64_t LLVMGetArrayLength2(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMPointerType(LLVMTypeRef Pointee, unsigned AddressSpace);
LLVM_C_ABI LLVMTypeRef LLVMPointerTypeInContext(LLVMContextRef Context, unsigned AddressSpace);
LLVM_C_ABI LLVMBool LLVMPointerTypeIsOpaque(LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMGetPointerAddressSpace(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMVectorType(LLVMTypeRef Element, unsigned Len);
LLVM_C_ABI LLVMTypeRef LLVMScalableVectorType(LLVMTypeRef Element, unsigned Len);
LLVM_C_ABI unsigned LLVMGetVectorSize(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMTargetExtTypeInContext(LLVMContextRef Context, const char *Name, LLVMTypeRef *Types,
    unsigned TypeCount, unsigned *Integers, unsigned IntegerCount);
LLVM_C_ABI const char *LLVMGetTargetExtTypeName(LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMGetTargetExtTypeNumTypeParams(LLVMTypeRef Ty);
LLVM_C_ABI LLVMTypeRef LLVMGetTargetExtTypeTypeParam(LLVMTypeRef Ty, unsigned Index);
LLVM_C_ABI unsigned LLVMGetTargetExtTypeNumIntParams(LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMGetTargetExtTypeIntParam(LLVMTypeRef Ty, unsigned Index);
LLVM_C_ABI LLVMTypeRef LLVMTypeOf(LLVMValueRef Value);
LLVM_C_ABI LLVMContextRef LLVMGetValueContext(LLVMValueRef Value);
LLVM_C_ABI LLVMValueKind LLVMGetValueKind(LLVMValueRef Value);
LLVM_C_ABI const char *LLVMGetValueName2(LLVMValueRef Value, size_t *OutLen);
LLVM_C_ABI const char *LLVMGetValueName(LLVMValueRef Value);
LLVM_C_ABI void LLVMSetValueName2(LLVMValueRef Value, const char *Name, size_t Len);
LLVM_C_ABI void LLVMSetValueName(LLVMValueRef Value, const char *Name);
LLVM_C_ABI void LLVMDumpValue(LLVMValueRef Value);
LLVM_C_ABI char *LLVMPrintValueToString(LLVMValueRef Value);
LLVM_C_ABI void LLVMReplaceAllUsesWith(LLVMValueRef Old, LLVMValueRef New);
LLVM_C_ABI LLVMBool LLVMIsConstant(LLVMValueRef Value);
LLVM_C_ABI LLVMBool LLVMIsUndef(LLVMValueRef Value);
LLVM_C_ABI LLVMBool LLVMIsPoison(LLVMValueRef Value);
LLVM_C_ABI LLVMBool LLVMIsNull(LLVMValueRef Value);

/* As in LLVM, a plain constant has no list of its uses. */
LLVM_C_ABI LLVMUseRef LLVMGetFirstUse(LLVMValueRef Value);

LLVM_C_ABI LLVMUseRef LLVMGetNextUse(LLVMUseRef This);
LLVM_C_ABI LLVMValueRef LLVMGetUser(LLVMUseRef This);
LLVM_C_ABI LLVMValueRef LLVMGetUsedValue(LLVMUseRef This);
LLVM_C_ABI LLVMValueRef LLVMGetOperand(LLVMValueRef Value, unsigned Index);
LLVM_C_ABI LLVMUseRef LLVMGetOperandUse(LLVMValueRef Value, unsigned Index);
LLVM_C_ABI void LLVMSetOperand(LLVMValueRef User, unsigned Index, LLVMValueRef Value);
LLVM_C_ABI int LLVMGetNumOperands(LLVMValueRef Value);

#define LLVM_FOR_EACH_VALUE_SUBCLASS(macro) \
  macro(Argument) \
  macro(BasicBlock) \
  macro(InlineAsm) \
  macro(User) \
  macro(Constant) \
  macro(BlockAddress) \
  macro(ConstantDataSequential) \
  macro(ConstantAggregateZero) \
  macro(ConstantArray) \
  macro(ConstantDataArray) \
  macro(ConstantDataVector) \
  macro(ConstantExpr) \
  macro(ConstantFP) \
  macro(ConstantInt) \
  macro(ConstantPointerNull) \
  macro(ConstantStruct) \
  macro(ConstantTokenNone) \
  macro(ConstantVector) \
  macro(ConstantPtrAuth) \
  macro(GlobalValue) \
  macro(GlobalObject) \
  macro(GlobalAlias) \
  macro(Function) \
  macro(GlobalVariable) \
  macro(GlobalIFunc) \
  macro(UndefValue) \
  macro(PoisonValue) \
  macro(Instruction) \
  macro(BinaryOperator) \
  macro(CastInst) \
  macro(UnaryInstruction) \
  macro(CmpInst) \
  macro(FuncletPadInst) \
  macro(UnaryOperator) \
  macro(PHINode) \
  macro(BranchInst) \
  macro(ReturnInst) \
  macro(CleanupReturnInst) \
  macro(CatchReturnInst) \
  macro(CallInst) \
  macro(FCmpInst) \
  macro(ICmpInst) \
  macro(ExtractElementInst) \
  macro(GetElementPtrInst) \
  macro(InsertElementInst) \
  macro(InsertValueInst) \
  macro(LandingPadInst) \
  macro(SelectInst) \
  macro(ShuffleVectorInst) \
  macro(StoreInst) \
  macro(IndirectBrInst) \
  macro(InvokeInst) \
  macro(SwitchInst) \
  macro(UnreachableInst) \
  macro(ResumeInst) \
  macro(CatchSwitchInst) \
  macro(CallBrInst) \
  macro(CatchPadInst) \
  macro(CleanupPadInst) \
  macro(AllocaInst) \
  macro(AddrSpaceCastInst) \
  macro(BitCastInst) \
  macro(FPExtInst) \
  macro(FPToSIInst) \
  macro(FPToUIInst) \
  macro(FPTruncInst) \
  macro(IntToPtrInst) \
  macro(PtrToIntInst) \
  macro(SExtInst) \
  macro(SIToFPInst) \
  macro(TruncInst) \
  macro(UIToFPInst) \
  macro(ZExtInst) \
  macro(ExtractValueInst) \
  macro(LoadInst) \
  macro(VAArgInst) \
  macro(FreezeInst) \
  macro(AtomicCmpXchgInst) \
  macro(AtomicRMWInst) \
  macro(FenceInst) \
  macro(IntrinsicInst) \
  macro(DbgInfoIntrinsic) \
  macro(DbgVariableIntrinsic) \
  macro(DbgDeclareInst) \
  macro(DbgLabelInst) \
  macro(MemIntrinsic) \
  macro(MemCpyInst) \
  macro(MemMoveInst) \
  macro(MemSetInst)

LLVM_C_EXTERN_C_END

#endif
