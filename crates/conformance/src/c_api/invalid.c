// Functions that are unfinished or wrong are printed, and refused by the verifier.
#include "common.h"

int main(void) {
    start();
    for (int fault = 0;; fault++) {
        LLVMModuleRef module = LLVMModuleCreateWithNameInContext("invalid", context);
        Value other = define(module, "other", i32, LIST(Type, i32));
        LLVMBuildRet(b, LLVMGetParam(other, 0));
        Value f = define(module, "f", i32, LIST(Type, i32, f64)), x = LLVMGetParam(f, 0), y = LLVMGetParam(f, 1), made;
        Block entry = LLVMGetInsertBlock(b), last = LLVMAppendBasicBlockInContext(context, f, "");
        switch (fault) {
        case 0: break;
        case 1: LLVMAppendBasicBlockInContext(context, f, "empty"); break;
        case 2: LLVMBuildRet(b, x); break;
        case 3: LLVMBuildAdd(b, x, y, ""); break;
        case 4: LLVMBuildFAdd(b, x, x, ""); break;
        case 5: LLVMBuildAdd(b, x, LLVMGetParam(other, 0), ""); break;
        case 6: LLVMBuildCall2(b, LLVMGlobalGetValueType(other), other, LIST(Value, y), ""); break;
        case 7: LLVMBuildCall2(b, LLVMGlobalGetValueType(other), other, NULL, 0, ""); break;
        case 8:
            LLVMBuildAdd(b, x, x, "");
            LLVMBuildPhi(b, i32, "");
            break;
        case 9: LLVMBuildLoad2(b, i32, x, ""); break;
        case 10: LLVMBuildZExt(b, x, i8, ""); break;
        case 11:
            made = LLVMBuildAdd(b, x, x, "");
            LLVMSetOperand(made, 0, made);
            break;
        case 12: LLVMSetLinkage(LLVMAddGlobal(module, i32, "g"), LLVMInternalLinkage); break;
        case 13:
            LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, f, ""));
            LLVMBuildRet(b, y);
            break;
        case 14:
            LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, f, ""));
            LLVMBuildBr(b, entry);
            break;
        case 15: LLVMBuildSelect(b, x, x, x, ""); break;
        default: return finish();
        }
        LLVMPositionBuilderAtEnd(b, entry);
        LLVMBuildBr(b, last);
        LLVMPositionBuilderAtEnd(b, last);
        LLVMBuildRet(b, x);
        printf("fault %d: %d\n", fault, LLVMVerifyFunction(f, LLVMReturnStatusAction));
        verdict(module);
        show_module(module);
        LLVMDisposeModule(module);
    }
}
