// A context in which modules are made and disposed of does not grow.
#include "common.h"
#include <malloc.h>

static void one_module(int number) {
    char name[32];
    sprintf(name, "name%d", number);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, context);
    Value variable = LLVMAddGlobal(module, i64, name), f = define(module, name, i32, LIST(Type, i32));
    LLVMSetComdat(f, LLVMGetOrInsertComdat(module, name));
    LLVMSetInitializer(variable, LLVMConstPtrToInt(f, i64));
    LLVMGetOrInsertNamedMetadata(module, name, strlen(name));
    Block last = LLVMAppendBasicBlockInContext(context, f, name);
    Value load = LLVMBuildLoad2(b, i32, LLVMConstGEP2(i8, variable, LIST(Value, int32(4))), name);
    Value choice = LLVMBuildSwitch(b, load, last, 0);
    for (int i = 0; i < number % 20; i++) LLVMAddCase(choice, int32(i), last);
    LLVMPositionBuilderAtEnd(b, last);
    LLVMBuildRet(b, load);
    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    LLVMDisposeModule(LLVMCloneModule(module));
    LLVMDisposeModule(module);
}

int main(void) {
    start();
    for (int i = 0; i < 100; i++) one_module(i);
    long before = mallinfo2().uordblks;
    for (int i = 100; i < 1000; i++) one_module(i);
    printf("grew by more than 16 KiB: %d\n", (long)mallinfo2().uordblks - before > 16384);
    return finish();
}
