/* LLVM 22's Target.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_TARGET_H
#define LLVM_C_TARGET_H

#include "llvm-c/Deprecated.h"
#include "llvm/Config/llvm-config.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef struct LLVMOpaqueTargetData *LLVMTargetDataRef;

/* Nothing makes one. */
typedef struct LLVMOpaqueTargetLibraryInfotData *LLVMTargetLibraryInfoRef;

enum LLVMByteOrdering {
  LLVMBigEndian = 0,
  LLVMLittleEndian = 1
};

LLVM_C_ABI void LLVMInitializeAArch64AsmParser(void);
LLVM_C_ABI void LLVMInitializeAArch64AsmPrinter(void);
LLVM_C_ABI void LLVMInitializeAArch64Disassembler(void);
LLVM_C_ABI void LLVMInitializeAArch64Target(void);
LLVM_C_ABI void LLVMInitializeAArch64TargetInfo(void);
LLVM_C_ABI void LLVMInitializeAArch64TargetMC(void);
LLVM_C_ABI void LLVMInitializeAMDGPUAsmParser(void);
LLVM_C_ABI void LLVMInitializeAMDGPUAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeAMDGPUDisassembler(void);
LLVM_C_ABI void LLVMInitializeAMDGPUTarget(void);
LLVM_C_ABI void LLVMInitializeAMDGPUTargetInfo(void);
LLVM_C_ABI void LLVMInitializeAMDGPUTargetMC(void);
LLVM_C_ABI void LLVMInitializeARMAsmParser(void);
LLVM_C_ABI void LLVMInitializeARMAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeARMDisassembler(void);
LLVM_C_ABI void LLVMInitializeARMTarget(void);
LLVM_C_ABI void LLVMInitializeARMTargetInfo(void);
LLVM_C_ABI void LLVMInitializeARMTargetMC(void);
LLVM_C_ABI void LLVMInitializeAVRAsmParser(void);
LLVM_C_ABI void LLVMInitializeAVRAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeAVRDisassembler(void);
LLVM_C_ABI void LLVMInitializeAVRTarget(void);
LLVM_C_ABI void LLVMInitializeAVRTargetInfo(void);
LLVM_C_ABI void LLVMInitializeAVRTargetMC(void);
LLVM_C_ABI void LLVMInitializeBPFAsmParser(void);
LLVM_C_ABI void LLVMInitializeBPFAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeBPFDisassembler(void);
LLVM_C_ABI void LLVMInitializeBPFTarget(void);
LLVM_C_ABI void LLVMInitializeBPFTargetInfo(void);
LLVM_C_ABI void LLVMInitializeBPFTargetMC(void);
LLVM_C_ABI void LLVMInitializeHexagonAsmParser(void);
LLVM_C_ABI void LLVMInitializeHexagonAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeHexagonDisassembler(void);
LLVM_C_ABI void LLVMInitializeHexagonTarget(void);
LLVM_C_ABI void LLVMInitializeHexagonTargetInfo(void);
LLVM_C_ABI void LLVMInitializeHexagonTargetMC(void);
LLVM_C_ABI void LLVMInitializeLanaiAsmParser(void);
LLVM_C_ABI void LLVMInitializeLanaiAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeLanaiDisassembler(void);
LLVM_C_ABI void LLVMInitializeLanaiTarget(void);
LLVM_C_ABI void LLVMInitializeLanaiTargetInfo(void);
LLVM_C_ABI void LLVMInitializeLanaiTargetMC(void);
LLVM_C_ABI void LLVMInitializeLoongArchAsmParser(void);
LLVM_C_ABI void LLVMInitializeLoongArchAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeLoongArchDisassembler(void);
LLVM_C_ABI void LLVMInitializeLoongArchTarget(void);
LLVM_C_ABI void LLVMInitializeLoongArchTargetInfo(void);
LLVM_C_ABI void LLVMInitializeLoongArchTargetMC(void);
LLVM_C_ABI void LLVMInitializeM68kAsmParser(void);
LLVM_C_ABI void LLVMInitializeM68kAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeM68kDisassembler(void);
LLVM_C_ABI void LLVMInitializeM68kTarget(void);
LLVM_C_ABI void LLVMInitializeM68kTargetInfo(void);
LLVM_C_ABI void LLVMInitializeM68kTargetMC(void);
LLVM_C_ABI void LLVMInitializeMSP430AsmParser(void);
LLVM_C_ABI void LLVMInitializeMSP430AsmPrinter(void);
LLVM_C_ABI void LLVMInitializeMSP430Disassembler(void);
LLVM_C_ABI void LLVMInitializeMSP430Target(void);
LLVM_C_ABI void LLVMInitializeMSP430TargetInfo(void);
LLVM_C_ABI void LLVMInitializeMSP430TargetMC(void);
LLVM_C_ABI void LLVMInitializeMipsAsmParser(void);
LLVM_C_ABI void LLVMInitializeMipsAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeMipsDisassembler(void);
LLVM_C_ABI void LLVMInitializeMipsTarget(void);
LLVM_C_ABI void LLVMInitializeMipsTargetInfo(void);
LLVM_C_ABI void LLVMInitializeMipsTargetMC(void);
LLVM_C_ABI void LLVMInitializeNVPTXAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeNVPTXTarget(void);
LLVM_C_ABI void LLVMInitializeNVPTXTargetInfo(void);
LLVM_C_ABI void LLVMInitializeNVPTXTargetMC(void);
LLVM_C_ABI void LLVMInitializePowerPCAsmParser(void);
LLVM_C_ABI void LLVMInitializePowerPCAsmPrinter(void);
LLVM_C_ABI void LLVMInitializePowerPCDisassembler(void);
LLVM_C_ABI void LLVMInitializePowerPCTarget(void);
LLVM_C_ABI void LLVMInitializePowerPCTargetInfo(void);
LLVM_C_ABI void LLVMInitializePowerPCTargetMC(void);
LLVM_C_ABI void LLVMInitializeRISCVAsmParser(void);
LLVM_C_ABI void LLVMInitializeRISCVAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeRISCVDisassembler(void);
LLVM_C_ABI void LLVMInitializeRISCVTarget(void);
LLVM_C_ABI void LLVMInitializeRISCVTargetInfo(void);
LLVM_C_ABI void LLVMInitializeRISCVTargetMC(void);
LLVM_C_ABI void LLVMInitializeSPIRVAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeSPIRVTarget(void);
LLVM_C_ABI void LLVMInitializeSPIRVTargetInfo(void);
LLVM_C_ABI void LLVMInitializeSPIRVTargetMC(void);
LLVM_C_ABI void LLVMInitializeSparcAsmParser(void);
LLVM_C_ABI void LLVMInitializeSparcAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeSparcDisassembler(void);
LLVM_C_ABI void LLVMInitializeSparcTarget(void);
LLVM_C_ABI void LLVMInitializeSparcTargetInfo(void);
LLVM_C_ABI void LLVMInitializeSparcTargetMC(void);
LLVM_C_ABI void LLVMInitializeSystemZAsmParser(void);
LLVM_C_ABI void LLVMInitializeSystemZAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeSystemZDisassembler(void);
LLVM_C_ABI void LLVMInitializeSystemZTarget(void);
LLVM_C_ABI void LLVMInitializeSystemZTargetInfo(void);
LLVM_C_ABI void LLVMInitializeSystemZTargetMC(void);
LLVM_C_ABI void LLVMInitializeVEAsmParser(void);
LLVM_C_ABI void LLVMInitializeVEAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeVEDisassembler(void);
LLVM_C_ABI void LLVMInitializeVETarget(void);
LLVM_C_ABI void LLVMInitializeVETargetInfo(void);
LLVM_C_ABI void LLVMInitializeVETargetMC(void);
LLVM_C_ABI void LLVMInitializeWebAssemblyAsmParser(void);
LLVM_C_ABI void LLVMInitializeWebAssemblyAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeWebAssemblyDisassembler(void);
LLVM_C_ABI void LLVMInitializeWebAssemblyTarget(void);
LLVM_C_ABI void LLVMInitializeWebAssemblyTargetInfo(void);
LLVM_C_ABI void LLVMInitializeWebAssemblyTargetMC(void);
LLVM_C_ABI void LLVMInitializeX86AsmParser(void);
LLVM_C_ABI void LLVMInitializeX86AsmPrinter(void);
LLVM_C_ABI void LLVMInitializeX86Disassembler(void);
LLVM_C_ABI void LLVMInitializeX86Target(void);
LLVM_C_ABI void LLVMInitializeX86TargetInfo(void);
LLVM_C_ABI void LLVMInitializeX86TargetMC(void);
LLVM_C_ABI void LLVMInitializeXCoreAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeXCoreDisassembler(void);
LLVM_C_ABI void LLVMInitializeXCoreTarget(void);
LLVM_C_ABI void LLVMInitializeXCoreTargetInfo(void);
LLVM_C_ABI void LLVMInitializeXCoreTargetMC(void);
LLVM_C_ABI void LLVMInitializeXtensaAsmParser(void);
LLVM_C_ABI void LLVMInitializeXtensaAsmPrinter(void);
LLVM_C_ABI void LLVMInitializeXtensaDisassembler(void);
LLVM_C_ABI void LLVMInitializeXtensaTarget(void);
LLVM_C_ABI void LLVMInitializeXtensaTargetInfo(void);
LLVM_C_ABI void LLVMInitializeXtensaTargetMC(void);
LLVM_C_ABI LLVMTargetDataRef LLVMGetModuleDataLayout(LLVMModuleRef Module);
LLVM_C_ABI void LLVMSetModuleDataLayout(LLVMModuleRef Module, LLVMTargetDataRef Layout);
LLVM_C_ABI LLVMTargetDataRef LLVMCreateTargetData(const char *Text);
LLVM_C_ABI void LLVMDisposeTargetData(LLVMTargetDataRef Layout);

/* Does nothing, as the old pass managers run nothing. */
LLVM_C_ABI void LLVMAddTargetLibraryInfo(LLVMTargetLibraryInfoRef Info, LLVMPassManagerRef Manager);

LLVM_C_ABI char *LLVMCopyStringRepOfTargetData(LLVMTargetDataRef Layout);
LLVM_C_ABI enum LLVMByteOrdering LLVMByteOrder(LLVMTargetDataRef Layout);
LLVM_C_ABI unsigned LLVMPointerSize(LLVMTargetDataRef Layout);
LLVM_C_ABI unsigned LLVMPointerSizeForAS(LLVMTargetDataRef Layout, unsigned Space);
LLVM_C_ABI LLVMTypeRef LLVMIntPtrType(LLVMTargetDataRef Layout);
LLVM_C_ABI LLVMTypeRef LLVMIntPtrTypeForAS(LLVMTargetDataRef Layout, unsigned Space);
LLVM_C_ABI LLVMTypeRef LLVMIntPtrTypeInContext(LLVMContextRef Context, LLVMTargetDataRef Layout);
LLVM_C_ABI LLVMTypeRef LLVMIntPtrTypeForASInContext(LLVMContextRef Context, LLVMTargetDataRef Layout, unsigned Space);
LLVM_C_ABI unsigned long long LLVMSizeOfTypeInBits(LLVMTargetDataRef Layout, LLVMTypeRef Ty);
LLVM_C_ABI unsigned long long LLVMStoreSizeOfType(LLVMTargetDataRef Layout, LLVMTypeRef Ty);
LLVM_C_ABI unsigned long long LLVMABISizeOfType(LLVMTargetDataRef Layout, LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMABIAlignmentOfType(LLVMTargetDataRef Layout, LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMCallFrameAlignmentOfType(LLVMTargetDataRef Layout, LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMPreferredAlignmentOfType(LLVMTargetDataRef Layout, LLVMTypeRef Ty);
LLVM_C_ABI unsigned LLVMPreferredAlignmentOfGlobal(LLVMTargetDataRef Layout, LLVMValueRef Variable);
LLVM_C_ABI unsigned LLVMElementAtOffset(LLVMTargetDataRef Layout, LLVMTypeRef Ty, unsigned long long Offset);
LLVM_C_ABI unsigned long long LLVMOffsetOfElement(LLVMTargetDataRef Layout, LLVMTypeRef Ty, unsigned Index);

static inline void LLVMInitializeAllTargetInfos(void) {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeX86TargetInfo();
}

static inline void LLVMInitializeAllTargets(void) {
  LLVMInitializeAArch64Target();
  LLVMInitializeX86Target();
}

static inline void LLVMInitializeAllTargetMCs(void) {
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeX86TargetMC();
}

static inline void LLVMInitializeAllAsmPrinters(void) {
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeX86AsmPrinter();
}

static inline void LLVMInitializeAllAsmParsers(void) {
  LLVMInitializeAArch64AsmParser();
  LLVMInitializeX86AsmParser();
}

static inline void LLVMInitializeAllDisassemblers(void) {
  LLVMInitializeAArch64Disassembler();
  LLVMInitializeX86Disassembler();
}

static inline LLVMBool LLVMInitializeNativeTarget(void) {
  LLVM_NATIVE_TARGETINFO();
  LLVM_NATIVE_TARGET();
  LLVM_NATIVE_TARGETMC();
  return 0;
}

static inline LLVMBool LLVMInitializeNativeAsmPrinter(void) {
  LLVM_NATIVE_ASMPRINTER();
  return 0;
}

static inline LLVMBool LLVMInitializeNativeAsmParser(void) {
  LLVM_NATIVE_ASMPARSER();
  return 0;
}

static inline LLVMBool LLVMInitializeNativeDisassembler(void) {
  LLVM_NATIVE_DISASSEMBLER();
  return 0;
}

LLVM_C_EXTERN_C_END

#endif
