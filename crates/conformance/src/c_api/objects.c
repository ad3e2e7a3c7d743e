// Prints all that Object.h tells of an object file.

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdio.h>
#include <string.h>

static void print_relocations(LLVMBinaryRef file, LLVMSectionIteratorRef section) {
  LLVMRelocationIteratorRef it = LLVMGetRelocations(section);
  for (; !LLVMIsRelocationIteratorAtEnd(section, it); LLVMMoveToNextRelocation(it)) {
    LLVMSymbolIteratorRef symbol = LLVMGetRelocationSymbol(it);
    const char *kind = LLVMGetRelocationTypeName(it);
    // LLVM does not end this name with a zero.
    printf("  %lu %lu %.11s %s\n", LLVMGetRelocationOffset(it), LLVMGetRelocationType(it), kind,
           LLVMObjectFileIsSymbolIteratorAtEnd(file, symbol) ? "" : LLVMGetSymbolName(symbol));
    LLVMDisposeMessage((char *)kind);
    LLVMDisposeSymbolIterator(symbol);
  }
  LLVMDisposeRelocationIterator(it);
}

int main(int count, char **words) {
  char *error = NULL;
  LLVMMemoryBufferRef buffer, junk = LLVMCreateMemoryBufferWithMemoryRangeCopy("\177ELF\2\1", 6, "");
  printf("junk: %d\n", LLVMCreateBinary(junk, NULL, &error) == NULL && error != NULL);
  LLVMDisposeMessage(error);
  printf("junk: %d\n", LLVMCreateObjectFile(junk) == NULL);
  if (count != 2 || LLVMCreateMemoryBufferWithContentsOfFile(words[1], &buffer, &error))
    return 1;
  LLVMBinaryRef file = LLVMCreateBinary(buffer, NULL, &error);
  LLVMMemoryBufferRef copy = LLVMBinaryCopyMemoryBuffer(file);
  printf("type %d, %zu bytes\n", LLVMBinaryGetType(file), LLVMGetBufferSize(copy));
  LLVMDisposeMemoryBuffer(copy);

  LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(file);
  for (; !LLVMObjectFileIsSectionIteratorAtEnd(file, section); LLVMMoveToNextSection(section)) {
    const char *name = LLVMGetSectionName(section);
    printf("%s: %lu at %lu\n", name ? name : "", LLVMGetSectionSize(section), LLVMGetSectionAddress(section));
    if (name && !strcmp(name, ".comment"))
      puts(LLVMGetSectionContents(section) + 1);
    print_relocations(file, section);
  }
  LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(file);
  for (; !LLVMObjectFileIsSymbolIteratorAtEnd(file, symbol); LLVMMoveToNextSymbol(symbol)) {
    printf("%s: %lu at %lu\n", LLVMGetSymbolName(symbol), LLVMGetSymbolSize(symbol), LLVMGetSymbolAddress(symbol));
    LLVMMoveToContainingSection(section, symbol);
    if (!LLVMObjectFileIsSectionIteratorAtEnd(file, section))
      printf("  in %s: %d\n", LLVMGetSectionName(section), LLVMGetSectionContainsSymbol(section, symbol));
  }
  LLVMDisposeSymbolIterator(symbol);
  LLVMDisposeSectionIterator(section);
  LLVMDisposeBinary(file);
  LLVMDisposeMemoryBuffer(buffer);
}
