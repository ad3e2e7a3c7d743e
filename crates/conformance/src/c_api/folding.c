// Every operation on every pair of some awkward constants.
#include "common.h"

static void operations(Value *values, int count) {
    Type ty = LLVMTypeOf(values[0]);
    Type lane = LLVMGetTypeKind(ty) == LLVMVectorTypeKind ? LLVMGetElementType(ty) : ty;
    int is_int = LLVMGetTypeKind(lane) == LLVMIntegerTypeKind, is_pointer = lane == ptr;
    int is_float = !is_int && !is_pointer;
    for (int i = 0; i < count; i++) {
        if (!is_pointer) show(is_float ? LLVMBuildFNeg(b, values[i], "") : LLVMBuildNSWNeg(b, values[i], ""));
        for (int j = 0; j < count; j++) {
            Value x = values[i], y = values[j];
            printf("-- %d %d\n", i, j);
            for (LLVMOpcode op = LLVMAdd; op <= LLVMXor && !is_pointer; op++) {
                int for_floats = op == LLVMFAdd || op == LLVMFSub || op == LLVMFMul || op == LLVMFDiv || op == LLVMFRem;
                if (for_floats == is_float) show(LLVMBuildBinOp(b, op, x, y, "r"));
            }
            for (int predicate = 0; predicate < (is_float ? 16 : 10); predicate++)
                show(is_float ? LLVMBuildFCmp(b, predicate, x, y, "r") : LLVMBuildICmp(b, 32 + predicate, x, y, "r"));
            show(LLVMBuildSelect(b, LLVMGetUndef(i1), x, y, "r"));
        }
        if (lane != ty) continue;
        Type targets[] = {i1,
                          i8,
                          i32,
                          i64,
                          LLVMInt128TypeInContext(context),
                          LLVMHalfTypeInContext(context),
                          f32,
                          f64,
                          LLVMX86FP80TypeInContext(context),
                          LLVMFP128TypeInContext(context),
                          ptr};
        for (int t = 0; t < COUNT(targets); t++) {
            int to_float = targets[t] != ptr && LLVMGetTypeKind(targets[t]) != LLVMIntegerTypeKind;
            if ((is_float && targets[t] == ptr) || (is_pointer && to_float)) continue;
            for (int sign = 0; sign < 2; sign++)
                show(
                    LLVMBuildCast(b, LLVMGetCastOpcode(values[i], sign, targets[t], sign), values[i], targets[t], "r"));
        }
    }
}

int main(void) {
    start();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("folding", context);
    Value g = LLVMAddGlobal(module, i64, "g"), weak = LLVMAddGlobal(module, i64, "weak");
    LLVMSetAlignment(g, 8);
    LLVMSetLinkage(weak, LLVMExternalWeakLinkage);
    Value function = define(module, "f", none, NULL, 0);
    // Detached instructions keep the same name.
    LLVMClearInsertionPosition(b);
    LLVMPositionBuilderAtEnd(b, LLVMCreateBasicBlockInContext(context, "scratch"));

    Type ints[] = {i1, i8, i64, LLVMIntTypeInContext(context, 100)};
    for (int i = 0; i < COUNT(ints); i++) {
        Type ty = ints[i];
        Value one = LLVMConstInt(ty, 1, 0), top = LLVMConstInt(ty, LLVMGetIntTypeWidth(ty) - 1, 0);
        Value seven = LLVMConstInt(ty, ty == i1 ? 1 : 7, 0), address = LLVMConstPtrToInt(g, ty);
        operations(LIST(Value, LLVMConstNull(ty), one, seven, LLVMConstAllOnes(ty), LLVMBuildShl(b, one, top, ""),
                        LLVMGetUndef(ty), LLVMGetPoison(ty)));
        if (ty == i64) operations(LIST(Value, LLVMConstNull(ty), one, seven, address, LLVMConstAdd(address, seven)));
    }
    Type floats[] = {LLVMHalfTypeInContext(context), f32, f64, LLVMX86FP80TypeInContext(context)};
    for (int i = 0; i < COUNT(floats); i++) {
        Type ty = floats[i];
        operations(LIST(Value, LLVMConstNull(ty), LLVMConstReal(ty, -0.0), LLVMConstReal(ty, 1),
                        LLVMConstReal(ty, -2.75), LLVMConstRealOfString(ty, "3.141592"), LLVMConstReal(ty, 1e30),
                        LLVMConstRealOfString(ty, "inf"), LLVMGetUndef(ty), LLVMGetPoison(ty)));
    }
    operations(LIST(Value, LLVMConstNull(ptr), g, weak, function, LLVMConstInBoundsGEP2(i8, g, LIST(Value, int32(4)))));

    Type pair = LLVMVectorType(i32, 2);
    Value mixed = LLVMConstVector(LIST(Value, int32(3), int32(-4))),
          holed = LLVMConstVector(LIST(Value, int32(0), LLVMGetUndef(i32)));
    Value splat = LLVMConstVector(LIST(Value, int32(5), int32(5)));
    operations(LIST(Value, mixed, holed, LLVMConstNull(pair), splat, LLVMGetUndef(pair)));
    for (int lane = 0; lane < 3; lane++) {
        show(LLVMBuildExtractElement(b, mixed, int32(lane), "r"));
        show(LLVMBuildInsertElement(b, holed, int32(9), int32(lane), "r"));
    }
    show(LLVMBuildShuffleVector(b, mixed, holed, LLVMConstVector(LIST(Value, int32(1), LLVMGetPoison(i32), int32(2))),
                                "r"));
    show(LLVMBuildSIToFP(b, mixed, LLVMVectorType(f64, 2), "r"));
    show(LLVMBuildBitCast(b, mixed, i64, "r"));
    show(LLVMBuildBitCast(b, LLVMConstInt(i64, 5, 0), pair, "r"));
    show(LLVMBuildBitCast(b, LLVMConstReal(f32, 1.5), i32, "r"));

    Type record = LLVMStructTypeInContext(context, LIST(Type, i8, ptr), 0);
    Value filled = LLVMBuildInsertValue(b, LLVMGetUndef(record), g, 1, "r");
    show(filled);
    show(LLVMBuildExtractValue(b, filled, 0, "r"));
    show(LLVMBuildStructGEP2(b, record, g, 0, "r"));
    show(LLVMBuildStructGEP2(b, record, g, 1, "r"));
    show(LLVMSizeOf(record));
    show(LLVMAlignOf(record));
    show(LLVMConstIntOfString(LLVMInt128TypeInContext(context), "-123456789012345678901234567890", 10));
    show(LLVMConstStringInContext2(context, TEXT("a\\b\"\n"), 0));
    show(LLVMConstStringInContext2(context, TEXT(""), 0));
    show(LLVMConstArray2(f32, LIST(Value, LLVMConstReal(f32, 0.1), LLVMConstReal(f32, 123456))));
    show(LLVMConstAllOnes(LLVMScalableVectorType(i32, 4)));
    NUMBER(LLVMConstArray2(i8, LIST(Value, LLVMConstInt(i8, 'x', 0))) ==
           LLVMConstStringInContext2(context, TEXT("x"), 1));

    LLVMAppendExistingBasicBlock(function, LLVMGetInsertBlock(b));
    return finish();
}
