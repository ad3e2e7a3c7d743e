//! The enumerations, and what their numbers stand for.

use limpid_ir::{AtomicOrdering, InstFlags, Linkage, Opcode};

c_enum! {
    LLVMOpcode {
        LLVMRet = 1, LLVMBr = 2, LLVMSwitch = 3, LLVMIndirectBr = 4, LLVMInvoke = 5, LLVMUnreachable = 7,
        LLVMCallBr = 67, LLVMFNeg = 66, LLVMAdd = 8, LLVMFAdd = 9, LLVMSub = 10, LLVMFSub = 11, LLVMMul = 12,
        LLVMFMul = 13, LLVMUDiv = 14, LLVMSDiv = 15, LLVMFDiv = 16, LLVMURem = 17, LLVMSRem = 18, LLVMFRem = 19,
        LLVMShl = 20, LLVMLShr = 21, LLVMAShr = 22, LLVMAnd = 23, LLVMOr = 24, LLVMXor = 25, LLVMAlloca = 26,
        LLVMLoad = 27, LLVMStore = 28, LLVMGetElementPtr = 29, LLVMTrunc = 30, LLVMZExt = 31, LLVMSExt = 32,
        LLVMFPToUI = 33, LLVMFPToSI = 34, LLVMUIToFP = 35, LLVMSIToFP = 36, LLVMFPTrunc = 37, LLVMFPExt = 38,
        LLVMPtrToInt = 39, LLVMPtrToAddr = 69, LLVMIntToPtr = 40, LLVMBitCast = 41, LLVMAddrSpaceCast = 60,
        LLVMICmp = 42, LLVMFCmp = 43, LLVMPHI = 44, LLVMCall = 45, LLVMSelect = 46, LLVMUserOp1 = 47, LLVMUserOp2 = 48,
        LLVMVAArg = 49, LLVMExtractElement = 50, LLVMInsertElement = 51, LLVMShuffleVector = 52, LLVMExtractValue = 53,
        LLVMInsertValue = 54, LLVMFreeze = 68, LLVMFence = 55, LLVMAtomicCmpXchg = 56, LLVMAtomicRMW = 57,
        LLVMResume = 58, LLVMLandingPad = 59, LLVMCleanupRet = 61, LLVMCatchRet = 62, LLVMCatchPad = 63,
        LLVMCleanupPad = 64, LLVMCatchSwitch = 65,
    }
}

c_enum! {
    LLVMTypeKind {
        LLVMVoidTypeKind = 0, LLVMHalfTypeKind = 1, LLVMFloatTypeKind = 2, LLVMDoubleTypeKind = 3,
        LLVMX86_FP80TypeKind = 4, LLVMFP128TypeKind = 5, LLVMPPC_FP128TypeKind = 6, LLVMLabelTypeKind = 7,
        LLVMIntegerTypeKind = 8, LLVMFunctionTypeKind = 9, LLVMStructTypeKind = 10, LLVMArrayTypeKind = 11,
        LLVMPointerTypeKind = 12, LLVMVectorTypeKind = 13, LLVMMetadataTypeKind = 14, LLVMTokenTypeKind = 16,
        LLVMScalableVectorTypeKind = 17, LLVMBFloatTypeKind = 18, LLVMX86_AMXTypeKind = 19, LLVMTargetExtTypeKind = 20,
    }
}

c_enum! {
    LLVMLinkage {
        LLVMExternalLinkage = 0, LLVMAvailableExternallyLinkage = 1, LLVMLinkOnceAnyLinkage = 2,
        LLVMLinkOnceODRLinkage = 3, LLVMLinkOnceODRAutoHideLinkage = 4, LLVMWeakAnyLinkage = 5, LLVMWeakODRLinkage = 6,
        LLVMAppendingLinkage = 7, LLVMInternalLinkage = 8, LLVMPrivateLinkage = 9, LLVMDLLImportLinkage = 10,
        LLVMDLLExportLinkage = 11, LLVMExternalWeakLinkage = 12, LLVMGhostLinkage = 13, LLVMCommonLinkage = 14,
        LLVMLinkerPrivateLinkage = 15, LLVMLinkerPrivateWeakLinkage = 16,
    }
}

c_enum! {
    LLVMVisibility {
        LLVMDefaultVisibility = 0, LLVMHiddenVisibility = 1, LLVMProtectedVisibility = 2,
    }
}

c_enum! {
    LLVMUnnamedAddr {
        LLVMNoUnnamedAddr = 0, LLVMLocalUnnamedAddr = 1, LLVMGlobalUnnamedAddr = 2,
    }
}

c_enum! {
    LLVMDLLStorageClass {
        LLVMDefaultStorageClass = 0, LLVMDLLImportStorageClass = 1, LLVMDLLExportStorageClass = 2,
    }
}

c_enum! {
    LLVMCallConv {
        LLVMCCallConv = 0, LLVMFastCallConv = 8, LLVMColdCallConv = 9, LLVMGHCCallConv = 10, LLVMHiPECallConv = 11,
        LLVMAnyRegCallConv = 13, LLVMPreserveMostCallConv = 14, LLVMPreserveAllCallConv = 15, LLVMSwiftCallConv = 16,
        LLVMCXXFASTTLSCallConv = 17, LLVMX86StdcallCallConv = 64, LLVMX86FastcallCallConv = 65,
        LLVMARMAPCSCallConv = 66, LLVMARMAAPCSCallConv = 67, LLVMARMAAPCSVFPCallConv = 68, LLVMMSP430INTRCallConv = 69,
        LLVMX86ThisCallCallConv = 70, LLVMPTXKernelCallConv = 71, LLVMPTXDeviceCallConv = 72, LLVMSPIRFUNCCallConv = 75,
        LLVMSPIRKERNELCallConv = 76, LLVMIntelOCLBICallConv = 77, LLVMX8664SysVCallConv = 78, LLVMWin64CallConv = 79,
        LLVMX86VectorCallCallConv = 80, LLVMHHVMCallConv = 81, LLVMHHVMCCallConv = 82, LLVMX86INTRCallConv = 83,
        LLVMAVRINTRCallConv = 84, LLVMAVRSIGNALCallConv = 85, LLVMAVRBUILTINCallConv = 86, LLVMAMDGPUVSCallConv = 87,
        LLVMAMDGPUGSCallConv = 88, LLVMAMDGPUPSCallConv = 89, LLVMAMDGPUCSCallConv = 90, LLVMAMDGPUKERNELCallConv = 91,
        LLVMX86RegCallCallConv = 92, LLVMAMDGPUHSCallConv = 93, LLVMMSP430BUILTINCallConv = 94,
        LLVMAMDGPULSCallConv = 95, LLVMAMDGPUESCallConv = 96,
    }
}

c_enum! {
    LLVMValueKind {
        LLVMArgumentValueKind = 0, LLVMBasicBlockValueKind = 1, LLVMMemoryUseValueKind = 2, LLVMMemoryDefValueKind = 3,
        LLVMMemoryPhiValueKind = 4, LLVMFunctionValueKind = 5, LLVMGlobalAliasValueKind = 6,
        LLVMGlobalIFuncValueKind = 7, LLVMGlobalVariableValueKind = 8, LLVMBlockAddressValueKind = 9,
        LLVMConstantExprValueKind = 10, LLVMConstantArrayValueKind = 11, LLVMConstantStructValueKind = 12,
        LLVMConstantVectorValueKind = 13, LLVMUndefValueValueKind = 14, LLVMConstantAggregateZeroValueKind = 15,
        LLVMConstantDataArrayValueKind = 16, LLVMConstantDataVectorValueKind = 17, LLVMConstantIntValueKind = 18,
        LLVMConstantFPValueKind = 19, LLVMConstantPointerNullValueKind = 20, LLVMConstantTokenNoneValueKind = 21,
        LLVMMetadataAsValueValueKind = 22, LLVMInlineAsmValueKind = 23, LLVMInstructionValueKind = 24,
        LLVMPoisonValueValueKind = 25, LLVMConstantTargetNoneValueKind = 26, LLVMConstantPtrAuthValueKind = 27,
    }
}

c_enum! {
    LLVMIntPredicate {
        LLVMIntEQ = 32, LLVMIntNE = 33, LLVMIntUGT = 34, LLVMIntUGE = 35, LLVMIntULT = 36, LLVMIntULE = 37,
        LLVMIntSGT = 38, LLVMIntSGE = 39, LLVMIntSLT = 40, LLVMIntSLE = 41,
    }
}

c_enum! {
    LLVMRealPredicate {
        LLVMRealPredicateFalse = 0, LLVMRealOEQ = 1, LLVMRealOGT = 2, LLVMRealOGE = 3, LLVMRealOLT = 4, LLVMRealOLE = 5,
        LLVMRealONE = 6, LLVMRealORD = 7, LLVMRealUNO = 8, LLVMRealUEQ = 9, LLVMRealUGT = 10, LLVMRealUGE = 11,
        LLVMRealULT = 12, LLVMRealULE = 13, LLVMRealUNE = 14, LLVMRealPredicateTrue = 15,
    }
}

c_enum! {
    LLVMThreadLocalMode {
        LLVMNotThreadLocal = 0, LLVMGeneralDynamicTLSModel = 1, LLVMLocalDynamicTLSModel = 2,
        LLVMInitialExecTLSModel = 3, LLVMLocalExecTLSModel = 4,
    }
}

c_enum! {
    LLVMAtomicOrdering {
        LLVMAtomicOrderingNotAtomic = 0, LLVMAtomicOrderingUnordered = 1, LLVMAtomicOrderingMonotonic = 2,
        LLVMAtomicOrderingAcquire = 4, LLVMAtomicOrderingRelease = 5, LLVMAtomicOrderingAcquireRelease = 6,
        LLVMAtomicOrderingSequentiallyConsistent = 7,
    }
}

c_enum! {
    LLVMAtomicRMWBinOp {
        LLVMAtomicRMWBinOpXchg = 0, LLVMAtomicRMWBinOpAdd = 1, LLVMAtomicRMWBinOpSub = 2, LLVMAtomicRMWBinOpAnd = 3,
        LLVMAtomicRMWBinOpNand = 4, LLVMAtomicRMWBinOpOr = 5, LLVMAtomicRMWBinOpXor = 6, LLVMAtomicRMWBinOpMax = 7,
        LLVMAtomicRMWBinOpMin = 8, LLVMAtomicRMWBinOpUMax = 9, LLVMAtomicRMWBinOpUMin = 10, LLVMAtomicRMWBinOpFAdd = 11,
        LLVMAtomicRMWBinOpFSub = 12, LLVMAtomicRMWBinOpFMax = 13, LLVMAtomicRMWBinOpFMin = 14,
        LLVMAtomicRMWBinOpUIncWrap = 15, LLVMAtomicRMWBinOpUDecWrap = 16, LLVMAtomicRMWBinOpUSubCond = 17,
        LLVMAtomicRMWBinOpUSubSat = 18, LLVMAtomicRMWBinOpFMaximum = 19, LLVMAtomicRMWBinOpFMinimum = 20,
    }
}

c_enum! {
    LLVMDiagnosticSeverity {
        LLVMDSError = 0, LLVMDSWarning = 1, LLVMDSRemark = 2, LLVMDSNote = 3,
    }
}

c_enum! {
    LLVMInlineAsmDialect {
        LLVMInlineAsmDialectATT = 0, LLVMInlineAsmDialectIntel = 1,
    }
}

c_enum! {
    LLVMModuleFlagBehavior {
        LLVMModuleFlagBehaviorError = 0, LLVMModuleFlagBehaviorWarning = 1, LLVMModuleFlagBehaviorRequire = 2,
        LLVMModuleFlagBehaviorOverride = 3, LLVMModuleFlagBehaviorAppend = 4, LLVMModuleFlagBehaviorAppendUnique = 5,
    }
}

c_enum! {
    LLVMAttributeIndex {
        LLVMAttributeReturnIndex = 0, LLVMAttributeFunctionIndex = 0xffffffff,
    }
}

c_enum! {
    LLVMTailCallKind {
        LLVMTailCallKindNone = 0, LLVMTailCallKindTail = 1, LLVMTailCallKindMustTail = 2, LLVMTailCallKindNoTail = 3,
    }
}

c_enum! {
    LLVMFastMathFlags {
        LLVMFastMathAllowReassoc = 1, LLVMFastMathNoNaNs = 2, LLVMFastMathNoInfs = 4, LLVMFastMathNoSignedZeros = 8,
        LLVMFastMathAllowReciprocal = 16, LLVMFastMathAllowContract = 32, LLVMFastMathApproxFunc = 64,
        LLVMFastMathNone = 0, LLVMFastMathAll = 127,
    }
}

c_enum! {
    LLVMGEPNoWrapFlags {
        LLVMGEPFlagInBounds = 1, LLVMGEPFlagNUSW = 2, LLVMGEPFlagNUW = 4,
    }
}

c_enum! {
    LLVMDbgRecordKind {
        LLVMDbgRecordLabel = 0, LLVMDbgRecordDeclare = 1, LLVMDbgRecordValue = 2, LLVMDbgRecordAssign = 3,
    }
}

/// C's number for each of our values. Where a value has several, the first is the one that is reported.
pub(super) struct Numbers<T: 'static>(&'static [(u32, T)]);

impl<T: Copy + PartialEq> Numbers<T> {
    pub fn find(&self, number: u32) -> Option<T> {
        self.0.iter().find(|entry| entry.0 == number).map(|entry| entry.1)
    }

    pub fn get(&self, number: u32) -> T {
        self.find(number).unwrap_or_else(|| panic!("{number} is no {}", std::any::type_name::<T>()))
    }

    /// Zero if there is none.
    pub fn number(&self, value: T) -> u32 {
        self.0.iter().find(|entry| entry.1 == value).map_or(0, |entry| entry.0)
    }
}

impl Numbers<InstFlags> {
    pub fn flags(&self, mask: u32) -> InstFlags {
        self.0.iter().filter(|entry| mask & entry.0 != 0).map(|entry| entry.1).collect()
    }

    pub fn mask(&self, flags: InstFlags) -> u32 {
        self.0.iter().filter(|entry| flags.intersects(entry.1)).fold(0, |mask, entry| mask | entry.0)
    }
}

#[rustfmt::skip]
pub(super) const OPCODES: Numbers<Opcode> = {
    use Opcode::*;
    Numbers(&[
        (LLVMRet, Ret), (LLVMBr, Br), (LLVMSwitch, Switch), (LLVMIndirectBr, IndirectBr), (LLVMInvoke, Invoke),
        (LLVMResume, Resume), (LLVMUnreachable, Unreachable), (LLVMCleanupRet, CleanupRet), (LLVMCatchRet, CatchRet),
        (LLVMCatchSwitch, CatchSwitch), (LLVMCallBr, CallBr), (LLVMFNeg, FNeg), (LLVMAdd, Add), (LLVMFAdd, FAdd),
        (LLVMSub, Sub), (LLVMFSub, FSub), (LLVMMul, Mul), (LLVMFMul, FMul), (LLVMUDiv, UDiv), (LLVMSDiv, SDiv),
        (LLVMFDiv, FDiv), (LLVMURem, URem), (LLVMSRem, SRem), (LLVMFRem, FRem), (LLVMShl, Shl), (LLVMLShr, LShr),
        (LLVMAShr, AShr), (LLVMAnd, And), (LLVMOr, Or), (LLVMXor, Xor), (LLVMAlloca, Alloca), (LLVMLoad, Load),
        (LLVMStore, Store), (LLVMGetElementPtr, GetElementPtr), (LLVMFence, Fence), (LLVMAtomicCmpXchg, AtomicCmpXchg),
        (LLVMAtomicRMW, AtomicRMW), (LLVMTrunc, Trunc), (LLVMZExt, ZExt), (LLVMSExt, SExt), (LLVMFPToUI, FPToUI),
        (LLVMFPToSI, FPToSI), (LLVMUIToFP, UIToFP), (LLVMSIToFP, SIToFP), (LLVMFPTrunc, FPTrunc), (LLVMFPExt, FPExt),
        (LLVMPtrToInt, PtrToInt), (LLVMPtrToAddr, PtrToAddr), (LLVMIntToPtr, IntToPtr), (LLVMBitCast, BitCast),
        (LLVMAddrSpaceCast, AddrSpaceCast), (LLVMCleanupPad, CleanupPad), (LLVMCatchPad, CatchPad), (LLVMICmp, ICmp),
        (LLVMFCmp, FCmp), (LLVMPHI, PHI), (LLVMCall, Call), (LLVMSelect, Select), (LLVMVAArg, VAArg),
        (LLVMExtractElement, ExtractElement), (LLVMInsertElement, InsertElement), (LLVMShuffleVector, ShuffleVector),
        (LLVMExtractValue, ExtractValue), (LLVMInsertValue, InsertValue), (LLVMLandingPad, LandingPad),
        (LLVMFreeze, Freeze),
    ])
};

#[rustfmt::skip]
pub(super) const LINKAGES: Numbers<Linkage> = {
    use Linkage::*;
    Numbers(&[
        (LLVMExternalLinkage, External), (LLVMAvailableExternallyLinkage, AvailableExternally),
        (LLVMLinkOnceAnyLinkage, LinkOnceAny), (LLVMLinkOnceODRLinkage, LinkOnceOdr), (LLVMWeakAnyLinkage, WeakAny),
        (LLVMWeakODRLinkage, WeakOdr), (LLVMAppendingLinkage, Appending), (LLVMInternalLinkage, Internal),
        (LLVMPrivateLinkage, Private), (LLVMExternalWeakLinkage, ExternWeak), (LLVMCommonLinkage, Common),
        (LLVMLinkerPrivateLinkage, Private), (LLVMLinkerPrivateWeakLinkage, Private),
    ])
};

pub(super) const ORDERINGS: Numbers<AtomicOrdering> = Numbers(&[
    (LLVMAtomicOrderingNotAtomic, AtomicOrdering::NotAtomic),
    (LLVMAtomicOrderingUnordered, AtomicOrdering::Unordered),
    (LLVMAtomicOrderingMonotonic, AtomicOrdering::Monotonic),
    (LLVMAtomicOrderingAcquire, AtomicOrdering::Acquire),
    (LLVMAtomicOrderingRelease, AtomicOrdering::Release),
    (LLVMAtomicOrderingAcquireRelease, AtomicOrdering::AcqRel),
    (LLVMAtomicOrderingSequentiallyConsistent, AtomicOrdering::SeqCst),
]);

pub(super) const FAST_MATH: Numbers<InstFlags> = Numbers(&[
    (LLVMFastMathAllowReassoc, InstFlags::REASSOC),
    (LLVMFastMathNoNaNs, InstFlags::NNAN),
    (LLVMFastMathNoInfs, InstFlags::NINF),
    (LLVMFastMathNoSignedZeros, InstFlags::NSZ),
    (LLVMFastMathAllowReciprocal, InstFlags::ARCP),
    (LLVMFastMathAllowContract, InstFlags::CONTRACT),
    (LLVMFastMathApproxFunc, InstFlags::AFN),
]);

/// `inbounds` implies `nusw`.
pub(super) const NO_WRAP: Numbers<InstFlags> = Numbers(&[
    (LLVMGEPFlagInBounds, InstFlags::INBOUNDS),
    (LLVMGEPFlagInBounds | LLVMGEPFlagNUSW, InstFlags::NUSW),
    (LLVMGEPFlagNUW, InstFlags::NUW),
]);
