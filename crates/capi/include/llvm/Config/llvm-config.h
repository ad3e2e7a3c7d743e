/* The version of LLVM whose C API this is, and the host. */

#ifndef LLVM_CONFIG_H
#define LLVM_CONFIG_H

/* Only limpid defines this. */
#define LIMPID_LLVM 1

#define LLVM_VERSION_MAJOR 22
#define LLVM_VERSION_MINOR 1
#define LLVM_VERSION_PATCH 8
#define LLVM_VERSION_STRING "22.1.8"

#define LLVM_ON_UNIX 1
#define LLVM_ENABLE_THREADS 1

#if defined(__x86_64__)
#define LLVM_HOST_TRIPLE "x86_64-unknown-linux-gnu"
#define LLVM_NATIVE_ARCH X86
#define LLVM_NATIVE_TARGETINFO LLVMInitializeX86TargetInfo
#define LLVM_NATIVE_TARGET LLVMInitializeX86Target
#define LLVM_NATIVE_TARGETMC LLVMInitializeX86TargetMC
#define LLVM_NATIVE_ASMPRINTER LLVMInitializeX86AsmPrinter
#define LLVM_NATIVE_ASMPARSER LLVMInitializeX86AsmParser
#define LLVM_NATIVE_DISASSEMBLER LLVMInitializeX86Disassembler
#elif defined(__aarch64__)
#define LLVM_HOST_TRIPLE "aarch64-unknown-linux-gnu"
#define LLVM_NATIVE_ARCH AArch64
#define LLVM_NATIVE_TARGETINFO LLVMInitializeAArch64TargetInfo
#define LLVM_NATIVE_TARGET LLVMInitializeAArch64Target
#define LLVM_NATIVE_TARGETMC LLVMInitializeAArch64TargetMC
#define LLVM_NATIVE_ASMPRINTER LLVMInitializeAArch64AsmPrinter
#define LLVM_NATIVE_ASMPARSER LLVMInitializeAArch64AsmParser
#define LLVM_NATIVE_DISASSEMBLER LLVMInitializeAArch64Disassembler
#endif

#define LLVM_DEFAULT_TARGET_TRIPLE LLVM_HOST_TRIPLE

#endif
