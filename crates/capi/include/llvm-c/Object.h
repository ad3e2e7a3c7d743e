/* LLVM 22's Object.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_OBJECT_H
#define LLVM_C_OBJECT_H

#include "llvm/Config/llvm-config.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef struct LLVMOpaqueBinary *LLVMBinaryRef;
typedef struct LLVMOpaqueObjectFile *LLVMObjectFileRef;
typedef struct LLVMOpaqueSectionIterator *LLVMSectionIteratorRef;
typedef struct LLVMOpaqueSymbolIterator *LLVMSymbolIteratorRef;
typedef struct LLVMOpaqueRelocationIterator *LLVMRelocationIteratorRef;

/* The format of a file. */
typedef enum {
  LLVMBinaryTypeArchive = 0,
  LLVMBinaryTypeMachOUniversalBinary = 1,
  LLVMBinaryTypeCOFFImportFile = 2,
  LLVMBinaryTypeIR = 3,
  LLVMBinaryTypeWinRes = 4,
  LLVMBinaryTypeCOFF = 5,
  LLVMBinaryTypeELF32L = 6,
  LLVMBinaryTypeELF32B = 7,
  LLVMBinaryTypeELF64L = 8,
  LLVMBinaryTypeELF64B = 9,
  LLVMBinaryTypeMachO32L = 10,
  LLVMBinaryTypeMachO32B = 11,
  LLVMBinaryTypeMachO64L = 12,
  LLVMBinaryTypeMachO64B = 13,
  LLVMBinaryTypeWasm = 14,
  LLVMBinaryTypeOffload = 15,
  LLVMBinaryTypeDXcontainer = 16
} LLVMBinaryType;

/* Reads a 64-bit little-endian ELF file. Any other is an error. The buffer stays the caller's. */
LLVM_C_ABI LLVMBinaryRef LLVMCreateBinary(LLVMMemoryBufferRef Buffer, LLVMContextRef Context, char **Error);

/* As `LLVMCreateBinary`, but it takes the buffer and gives no message. */
LLVM_C_ABI LLVMObjectFileRef LLVMCreateObjectFile(LLVMMemoryBufferRef Buffer);

/* Always an error, since no Mach-O file is read. */
LLVM_C_ABI LLVMBinaryRef LLVMMachOUniversalBinaryCopyObjectForArch(LLVMBinaryRef File, const char *Arch,
    size_t ArchLen, char **Error);

LLVM_C_ABI void LLVMDisposeBinary(LLVMBinaryRef File);
LLVM_C_ABI void LLVMDisposeObjectFile(LLVMObjectFileRef File);
LLVM_C_ABI LLVMBinaryType LLVMBinaryGetType(LLVMBinaryRef File);
LLVM_C_ABI LLVMMemoryBufferRef LLVMBinaryCopyMemoryBuffer(LLVMBinaryRef File);
LLVM_C_ABI LLVMSectionIteratorRef LLVMObjectFileCopySectionIterator(LLVMBinaryRef File);
LLVM_C_ABI LLVMSectionIteratorRef LLVMGetSections(LLVMObjectFileRef File);
LLVM_C_ABI LLVMBool LLVMObjectFileIsSectionIteratorAtEnd(LLVMBinaryRef File, LLVMSectionIteratorRef Section);
LLVM_C_ABI LLVMBool LLVMIsSectionIteratorAtEnd(LLVMObjectFileRef File, LLVMSectionIteratorRef Section);
LLVM_C_ABI void LLVMMoveToNextSection(LLVMSectionIteratorRef Section);
LLVM_C_ABI void LLVMDisposeSectionIterator(LLVMSectionIteratorRef Section);
LLVM_C_ABI const char *LLVMGetSectionName(LLVMSectionIteratorRef Section);

/* A section that starts as zeros has none. */
LLVM_C_ABI const char *LLVMGetSectionContents(LLVMSectionIteratorRef Section);

LLVM_C_ABI uint64_t LLVMGetSectionSize(LLVMSectionIteratorRef Section);
LLVM_C_ABI uint64_t LLVMGetSectionAddress(LLVMSectionIteratorRef Section);
LLVM_C_ABI LLVMBool LLVMGetSectionContainsSymbol(LLVMSectionIteratorRef Section, LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI void LLVMMoveToContainingSection(LLVMSectionIteratorRef Section, LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI LLVMSymbolIteratorRef LLVMObjectFileCopySymbolIterator(LLVMBinaryRef File);
LLVM_C_ABI LLVMSymbolIteratorRef LLVMGetSymbols(LLVMObjectFileRef File);
LLVM_C_ABI LLVMBool LLVMObjectFileIsSymbolIteratorAtEnd(LLVMBinaryRef File, LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI LLVMBool LLVMIsSymbolIteratorAtEnd(LLVMObjectFileRef File, LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI void LLVMMoveToNextSymbol(LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI void LLVMDisposeSymbolIterator(LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI const char *LLVMGetSymbolName(LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI uint64_t LLVMGetSymbolAddress(LLVMSymbolIteratorRef Symbol);
LLVM_C_ABI uint64_t LLVMGetSymbolSize(LLVMSymbolIteratorRef Symbol);

/* The relocations that a section such as `.rela.text` holds. */
LLVM_C_ABI LLVMRelocationIteratorRef LLVMGetRelocations(LLVMSectionIteratorRef Section);

LLVM_C_ABI LLVMBool LLVMIsRelocationIteratorAtEnd(LLVMSectionIteratorRef Section, LLVMRelocationIteratorRef Relocation);
LLVM_C_ABI void LLVMMoveToNextRelocation(LLVMRelocationIteratorRef Relocation);
LLVM_C_ABI void LLVMDisposeRelocationIterator(LLVMRelocationIteratorRef Relocation);
LLVM_C_ABI uint64_t LLVMGetRelocationOffset(LLVMRelocationIteratorRef Relocation);
LLVM_C_ABI uint64_t LLVMGetRelocationType(LLVMRelocationIteratorRef Relocation);
LLVM_C_ABI LLVMSymbolIteratorRef LLVMGetRelocationSymbol(LLVMRelocationIteratorRef Relocation);

/* The caller frees it. */
LLVM_C_ABI const char *LLVMGetRelocationTypeName(LLVMRelocationIteratorRef Relocation);

/* Empty, as in LLVM. The caller frees it. */
LLVM_C_ABI const char *LLVMGetRelocationValueString(LLVMRelocationIteratorRef Relocation);

LLVM_C_EXTERN_C_END

#endif
