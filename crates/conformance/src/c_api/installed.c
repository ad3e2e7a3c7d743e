// A client that knows nothing but the installed prefix. It prints the version twice, and what a JIT computes.

#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <stdio.h>

#ifndef LIMPID_LLVM
#error "these are LLVM's headers"
#endif

int main(void) {
  unsigned major, minor, patch;
  LLVMGetVersion(&major, &minor, &patch);
  LLVMInitializeAllTargets();
  if (LLVMInitializeNativeTarget() || LLVMInitializeNativeAsmPrinter())
    return 1;
  LLVMModuleRef module = LLVMModuleCreateWithName("installed");
  LLVMValueRef function = LLVMAddFunction(module, "answer", LLVMFunctionType(LLVMInt32Type(), NULL, 0, 0));
  LLVMBuilderRef builder = LLVMCreateBuilder();
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, ""));
  LLVMBuildRet(builder, LLVMConstInt(LLVMInt32Type(), 42, 0));
  LLVMExecutionEngineRef engine;
  char *error;
  if (LLVMCreateExecutionEngineForModule(&engine, module, &error))
    return 1;
  int (*answer)(void) = (int (*)(void))LLVMGetFunctionAddress(engine, "answer");
  printf("%s %u.%u.%u %d\n", LLVM_VERSION_STRING, major, minor, patch, answer());
}
