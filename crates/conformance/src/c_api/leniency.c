// What LLVM does not promise, and clients rely on all the same.

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>

static const char TEXT[] = "define void @f() personality ptr @f {\n"
                           "  invoke void @f() to label %done unwind label %pad\n"
                           "pad:\n"
                           "  %exception = landingpad i32 cleanup\n"
                           "  br label %done\n"
                           "done:\n"
                           "  ret void\n"
                           "}";

int main(void) {
  printf("before: %d\n", LLVMSearchForAddressOfSymbol("puts") != NULL);
  LLVMLoadLibraryPermanently(NULL);
  printf("after: %d\n", LLVMSearchForAddressOfSymbol("puts") != NULL);

  // The buffer includes the text's zero.
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module;
  char *error;
  if (LLVMParseIRInContext(context, LLVMCreateMemoryBufferWithMemoryRangeCopy(TEXT, sizeof TEXT, ""), &module, &error))
    return 1;
  LLVMValueRef function = LLVMGetFirstFunction(module);
  LLVMValueRef invoke = LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
  LLVMSetTailCall(invoke, 1);
  printf("%d %s\n", LLVMIsTailCall(invoke), LLVMPrintValueToString(invoke));
  puts(LLVMGetErrorMessage(LLVMRunPassesOnFunction(function, "sroa,sroaa", NULL, LLVMCreatePassBuilderOptions())));
  puts(LLVMGetErrorMessage(LLVMRunPassesOnFunction(function, "sroaa,sroa", NULL, LLVMCreatePassBuilderOptions())));

  const char *bare = "function(loop(loop-deletion,extra-simple-loop-unswitch-passes))";
  printf("bare adaptor: %d\n", LLVMRunPasses(module, bare, NULL, LLVMCreatePassBuilderOptions()) == NULL);

  LLVMValueRef numbers[] = {LLVMConstInt(LLVMInt16TypeInContext(context), 1, 0),
                            LLVMConstInt(LLVMInt16TypeInContext(context), 2, 0)};
  puts(LLVMPrintValueToString(LLVMConstArray2(LLVMInt8TypeInContext(context), numbers, 2)));
}
