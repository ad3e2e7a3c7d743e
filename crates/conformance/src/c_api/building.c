// Builds every instruction and every kind of global, and then edits them.
#include "common.h"

static LLVMModuleRef module;

static LLVMAttributeRef attribute(const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name, strlen(name)), value);
}

static void show_users(Value value) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) show(LLVMGetUser(use));
}

static void globals(void) {
    Type node = LLVMStructCreateNamed(context, "node"), twin = LLVMStructCreateNamed(context, "node");
    Type unnamed = LLVMStructCreateNamed(context, "");
    LLVMStructSetBody(unnamed, LIST(Type, i8, i64), 1);
    LLVMStructSetBody(node, LIST(Type, ptr, LLVMArrayType2(unnamed, 2)), 0);
    say(LLVMPrintTypeToString(LLVMArrayType2(node, 3)));
    say(LLVMPrintTypeToString(twin));
    say(LLVMPrintTypeToString(LLVMTargetExtTypeInContext(context, "t", LIST(Type, i8), LIST(unsigned, 1, 2))));
    NUMBER(LLVMTypeIsSized(twin));
    LLVMAddGlobal(module, twin, "1 needs\\quotes");
    for (LLVMLinkage linkage = LLVMExternalLinkage; linkage <= LLVMLinkerPrivateWeakLinkage; linkage++) {
        Value variable = LLVMAddGlobal(module, LLVMArrayType2(node, 1), linkage % 4 ? "v" : "");
        LLVMSetLinkage(variable, linkage);
        if (linkage != LLVMExternalWeakLinkage)
            LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
        LLVMSetThreadLocalMode(variable, linkage % 5);
        LLVMSetUnnamedAddress(variable, linkage % 3);
        NUMBER(LLVMGetLinkage(variable));
    }
    Value placed = LLVMAddGlobalInAddressSpace(module, i32, "placed", 1);
    LLVMSetInitializer(placed, int32(1));
    LLVMSetSection(placed, ".mine");
    LLVMSetAlignment(placed, 64);
    LLVMSetVisibility(placed, LLVMProtectedVisibility);
    LLVMSetExternallyInitialized(placed, 1);
    LLVMSetComdat(placed, LLVMGetOrInsertComdat(module, "group"));
    LLVMSetComdatSelectionKind(LLVMGetComdat(placed), LLVMLargestComdatSelectionKind);
    LLVMGlobalSetMetadata(placed, LLVMGetMDKindIDInContext(context, TEXT("own")),
                          LLVMMDNodeInContext2(context, NULL, 0));
    show(LLVMAddAlias2(module, i32, 1, placed, "other"));
    Value resolver = define(module, "resolver", ptr, NULL, 0);
    LLVMBuildRet(b, LLVMBuildGlobalString(b, "text", ""));
    show(LLVMAddGlobalIFunc(module, TEXT("chosen"), LLVMFunctionType(none, NULL, 0, 0), 0, resolver));
    LLVMAppendModuleInlineAsm(module, TEXT("nop\nnop"));
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, TEXT("flag"), LLVMValueAsMetadata(int32(4)));
    LLVMAddNamedMetadataOperand(
        module, "list",
        LLVMMDNodeInContext(context, LIST(Value, placed, NULL, LLVMMDStringInContext(context, TEXT("s")))));
    LLVMAddNamedMetadataOperand(module, "list", LLVMMDNodeInContext(context, LIST(Value, int32(1))));
}

static void memory_and_operations(void) {
    Type lanes = LLVMVectorType(f32, 4), pair = LLVMStructTypeInContext(context, LIST(Type, i64, f64), 0);
    Value f = define(module, "operations", pair, LIST(Type, ptr, i64, f64, lanes));
    Value p = LLVMGetParam(f, 0), n = LLVMGetParam(f, 1), x = LLVMGetParam(f, 2), v = LLVMGetParam(f, 3);
    LLVMSetValueName2(n, TEXT("n"));
    LLVMSetParamAlignment(p, 16);
    LLVMAddAttributeAtIndex(f, 1, attribute("noalias", 0));
    LLVMAddAttributeAtIndex(f, 1,
                            LLVMCreateTypeAttribute(context, LLVMGetEnumAttributeKindForName(TEXT("byval")), pair));
    LLVMAddAttributeAtIndex(f, 2,
                            LLVMCreateConstantRangeAttribute(context, LLVMGetEnumAttributeKindForName(TEXT("range")),
                                                             64, (uint64_t[]){-1}, (uint64_t[]){9}));
    const char *own[] = {"uwtable", "nounwind", "alignstack", "cold", "memory"};
    for (int i = 0; i < COUNT(own); i++) LLVMAddAttributeAtIndex(f, -1, attribute(own[i], i % 2 ? 0 : 2));
    LLVMAddTargetDependentFunctionAttr(f, "key", "value");
    LLVMRemoveEnumAttributeAtIndex(f, -1, LLVMGetEnumAttributeKindForName(TEXT("cold")));
    LLVMSetFunctionCallConv(f, LLVMFastCallConv);
    Type stored[] = {i1,
                     i64,
                     LLVMIntTypeInContext(context, 200),
                     LLVMX86FP80TypeInContext(context),
                     lanes,
                     pair,
                     LLVMArrayType2(i8, 40)};
    for (int i = 0; i < COUNT(stored); i++)
        LLVMBuildStore(b, LLVMBuildLoad2(b, stored[i], p, "n"), LLVMBuildAlloca(b, stored[i], "slot"));
    LLVMBuildArrayAlloca(b, i8, n, "");
    Value load = LLVMBuildLoad2(b, i64, LLVMBuildInBoundsGEP2(b, pair, p, LIST(Value, n, int32(0)), ""), "");
    LLVMSetVolatile(load, 1);
    LLVMSetOrdering(load, LLVMAtomicOrderingAcquire);
    LLVMSetAtomicSyncScopeID(load, LLVMGetSyncScopeID(context, TEXT("agent")));
    LLVMSetMetadata(load, LLVMGetMDKindIDInContext(context, TEXT("invariant.load")),
                    LLVMMDNodeInContext(context, NULL, 0));
    LLVMBuildAtomicRMW(b, LLVMAtomicRMWBinOpUMax, p, n, LLVMAtomicOrderingMonotonic, 1);
    LLVMSetWeak(LLVMBuildAtomicCmpXchg(b, p, n, load, LLVMAtomicOrderingAcquireRelease, LLVMAtomicOrderingAcquire, 0),
                1);
    LLVMBuildFence(b, LLVMAtomicOrderingRelease, 0, "");
    LLVMBuildFree(b, LLVMBuildMalloc(b, pair, "one"));
    Value many = LLVMBuildArrayMalloc(b, pair, n, "many");
    LLVMBuildMemCpy(b, many, 8, p, 0, n);
    LLVMBuildMemMove(b, many, 1, p, 4, int32(3));
    LLVMBuildMemSet(b, many, LLVMConstNull(i8), LLVMBuildPtrDiff2(b, pair, many, p, "distance"), 2);
    for (int flags = 0; flags < 8; flags++)
        NUMBER(LLVMGEPGetNoWrapFlags(LLVMBuildGEPWithNoWrapFlags(b, i8, p, &n, 1, "", flags)));
    LLVMSetIsDisjoint(
        LLVMBuildOr(b, LLVMBuildNot(b, n, ""), LLVMBuildExactUDiv(b, n, LLVMBuildNUWMul(b, n, n, ""), ""), ""), 1);
    LLVMSetNNeg(LLVMBuildIntCast2(b, LLVMBuildIntCast2(b, n, i8, 0, ""), i32, 0, ""), 1);
    Value sum = LLVMBuildFAdd(b, x, LLVMBuildFNeg(b, LLVMBuildFreeze(b, x, ""), ""), "");
    LLVMSetFastMathFlags(sum, LLVMFastMathNoNaNs | LLVMFastMathAllowReassoc);
    LLVMSetFastMathFlags(sum, LLVMFastMathAllowContract);
    Value narrow = LLVMBuildFPCast(b, LLVMBuildSelect(b, LLVMBuildIsNull(b, p, ""), sum, x, ""), f32, "");
    Value mask = LLVMConstVector(LIST(Value, int32(7), LLVMGetUndef(i32), int32(7)));
    LLVMBuildExtractElement(b, LLVMBuildShuffleVector(b, LLVMBuildInsertElement(b, v, narrow, n, ""), v, mask, ""), n,
                            "");
    LLVMBuildVAArg(b, p, i32, "");
    LLVMBuildAggregateRet(b, LIST(Value, n, sum));
}

static void control(void) {
    Type callee_type = LLVMFunctionType(i32, LIST(Type, i32), 1),
         caught = LLVMStructTypeInContext(context, LIST(Type, ptr, i32), 0);
    Value callee = LLVMAddFunction(module, "callee", callee_type), f = define(module, "control", i32, LIST(Type, i32));
    Value x = LLVMGetParam(f, 0);
    Block blocks[6], entry = LLVMGetEntryBasicBlock(f);
    for (int i = 0; i < COUNT(blocks); i++) blocks[i] = LLVMAppendBasicBlockInContext(context, f, i % 2 ? "" : "block");
    Value choice = LLVMBuildSwitch(b, x, blocks[0], 1);
    for (int i = 0; i < 7; i++) LLVMAddCase(choice, int32(i), blocks[i % 3]);
    LLVMPositionBuilderAtEnd(b, blocks[0]);
    LLVMOperandBundleRef bundle = LLVMCreateOperandBundle(TEXT("deopt"), LIST(Value, x, int32(2)));
    Value result = LLVMBuildInvokeWithOperandBundles(b, callee_type, callee, LIST(Value, x, f), blocks[4], blocks[3],
                                                     &bundle, 1, "result");
    LLVMDisposeOperandBundle(bundle);
    LLVMAddCallSiteAttribute(result, 1, attribute("signext", 0));
    LLVMAddCallSiteAttribute(result, -1, attribute("noinline", 0));
    LLVMPositionBuilderAtEnd(b, blocks[1]);
    Type asm_type = LLVMFunctionType(none, NULL, 0, 0);
    Value code = LLVMGetInlineAsm(asm_type, TEXT("jmp ${0:l}"), TEXT("!i"), 1, 0, LLVMInlineAsmDialectATT, 0);
    LLVMBuildCallBr(b, asm_type, code, blocks[2], &blocks[5], 1, NULL, 0, NULL, 0, "");
    LLVMPositionBuilderAtEnd(b, blocks[2]);
    LLVMSetTailCall(LLVMBuildCall2(b, callee_type, callee, &x, 1, ""), 1);
    LLVMAddDestination(LLVMBuildIndirectBr(b, LLVMBlockAddress(f, blocks[5]), 0), blocks[5]);
    LLVMPositionBuilderAtEnd(b, blocks[3]);
    Value pad = LLVMBuildLandingPad(b, caught, callee, 0, "pad");
    LLVMSetCleanup(pad, 1);
    LLVMAddClause(pad, LLVMConstNull(ptr));
    LLVMAddClause(pad, LLVMConstArray2(ptr, NULL, 0));
    LLVMBuildResume(b, pad);
    LLVMPositionBuilderAtEnd(b, blocks[4]);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntSLT, result, x, ""), blocks[5], blocks[2]);
    LLVMPositionBuilderAtEnd(b, blocks[5]);
    Value phi = LLVMBuildPhi(b, i32, "phi");
    LLVMAddIncoming(phi, (Value[]){x, x, result}, (Block[]){blocks[1], blocks[2], blocks[4]}, 3);
    LLVMBuildRet(b, phi);
    show_users(x);
    show(LLVMBasicBlockAsValue(entry));

    f = define(module, "funclets", none, NULL, 0);
    LLVMSetPersonalityFn(f, callee);
    for (int i = 0; i < 4; i++) blocks[i] = LLVMAppendBasicBlockInContext(context, f, "");
    LLVMBuildInvoke2(b, callee_type, callee, LIST(Value, int32(0)), blocks[3], blocks[0], "");
    LLVMPositionBuilderAtEnd(b, blocks[0]);
    Value dispatch = LLVMBuildCatchSwitch(b, NULL, blocks[2], 1, "");
    LLVMAddHandler(dispatch, blocks[1]);
    LLVMPositionBuilderAtEnd(b, blocks[1]);
    LLVMBuildCatchRet(b, LLVMBuildCatchPad(b, dispatch, LIST(Value, int32(1)), ""), blocks[3]);
    LLVMPositionBuilderAtEnd(b, blocks[2]);
    LLVMBuildCleanupRet(b, LLVMBuildCleanupPad(b, NULL, NULL, 0, ""), NULL);
    LLVMPositionBuilderAtEnd(b, blocks[3]);
    LLVMBuildUnreachable(b);
}

static void intrinsics(void) {
    Type lanes = LLVMVectorType(i32, 4);
    struct {
        const char *name;
        Type types[3];
    } uses[] = {
        {"llvm.trap"},
        {"llvm.sadd.with.overflow", {lanes}},
        {"llvm.scmp", {i8, i64}},
        {"llvm.lifetime.start", {ptr}},
        {"llvm.masked.gather", {lanes, LLVMVectorType(ptr, 4)}},
        {"llvm.vector.reduce.add", {lanes}},
        {"llvm.coro.id"},
        {"llvm.vector.deinterleave2", {lanes}},
        {"llvm.experimental.stackmap"},
        {"llvm.x86.sse2.pmadd.wd"},
        {"llvm.aarch64.neon.smull", {lanes}},
        {"llvm.powi", {f64, i32}},
        {"llvm.memcpy.p0.p0.i8", {ptr, ptr, i8}},
    };
    for (int i = 0; i < COUNT(uses); i++) {
        unsigned id = LLVMLookupIntrinsicID(uses[i].name, strlen(uses[i].name)), count = 0;
        while (count < 3 && uses[i].types[count]) count++;
        NUMBER(LLVMIntrinsicIsOverloaded(id));
        NUMBER(LLVMGetIntrinsicID(LLVMGetIntrinsicDeclaration(module, id, uses[i].types, count)) == id);
    }
    NUMBER(LLVMLookupIntrinsicID(TEXT("llvm.trap.i32")));
    LLVMAddFunction(module, "llvm.sqrt.f32", LLVMFunctionType(f32, &f32, 1, 0));
    LLVMAddFunction(module, "llvm.lifetime.end.i64", LLVMFunctionType(none, &i64, 1, 0));
    LLVMAddFunction(module, "llvm.assume", LLVMFunctionType(none, &f32, 1, 0));
    LLVMAddFunction(module, "llvm.unheard.of", LLVMFunctionType(f32, &f32, 1, 0));
}

// What each instruction and each operand says of itself.
static void inspect(Value value) {
    printf("kind %d:", LLVMGetValueKind(value));
#define CLASS(name)                                                                                                    \
    if (LLVMIsA##name(value)) printf(" " #name);
    LLVM_FOR_EACH_VALUE_SUBCLASS(CLASS)
    puts("");
    if (!LLVMIsAInstruction(value)) return;
    show(value);
    printf("opcode %d, fast-math %d\n", LLVMGetInstructionOpcode(value), LLVMCanValueUseFastMathFlags(value));
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        Value operand = LLVMGetOperand(value, i);
        LLVMIsAInstruction(operand) ? show(operand) : inspect(operand);
    }
    for (unsigned i = 0; LLVMIsATerminatorInst(value) && i < LLVMGetNumSuccessors(value); i++)
        puts(LLVMGetBasicBlockName(LLVMGetSuccessor(value, i)));
}

static void edit(void) {
    Value old = LLVMAddGlobal(module, i32, "old"), new = LLVMAddGlobal(module, i32, "new"),
          holder = LLVMAddGlobal(module, ptr, "holder");
    Value field = LLVMConstGEP2(i8, old, LIST(Value, int32(2)));
    LLVMSetInitializer(holder, field);
    Value f = define(module, "edited", i32, LIST(Type, i32)), x = LLVMGetParam(f, 0);
    Value load = LLVMBuildLoad2(b, i32, old, "a"), sum = LLVMBuildAdd(b, load, load, "a"), ret = LLVMBuildRet(b, sum);
    LLVMReplaceAllUsesWith(old, new);
    LLVMDeleteGlobal(old);
    show(field);
    LLVMSetValueName2(new, TEXT("holder"));
    Value copy = LLVMInstructionClone(sum);
    show(copy);
    LLVMPositionBuilderBefore(b, ret);
    LLVMInsertIntoBuilderWithName(b, copy, "a");
    LLVMSetOperand(copy, 1, x);
    LLVMReplaceAllUsesWith(sum, copy);
    LLVMInstructionEraseFromParent(sum);
    show_users(load);
    Block loose = LLVMCreateBasicBlockInContext(context, "entry");
    LLVMPositionBuilderAtEnd(b, loose);
    LLVMBuildRet(b, LLVMBuildMul(b, x, x, "a"));
    show(LLVMBasicBlockAsValue(loose));
    LLVMAppendExistingBasicBlock(f, loose);
    Block empty = LLVMInsertBasicBlockInContext(context, loose, "");
    show(f);
    NUMBER(LLVMVerifyFunction(f, LLVMReturnStatusAction));
    LLVMMoveBasicBlockAfter(empty, loose);
    LLVMDeleteBasicBlock(empty);
    NUMBER(LLVMVerifyFunction(f, LLVMReturnStatusAction));
}

int main(void) {
    start();
    const char *layouts[] = {"", "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
                             "E-p:32:32-i64:32-a:0:32"};
    for (int i = 0; i < COUNT(layouts); i++) {
        module = LLVMModuleCreateWithNameInContext("built", context);
        LLVMSetDataLayout(module, layouts[i]);
        globals();
        memory_and_operations();
        control();
        intrinsics();
        edit();
        verdict(module);
        show_module(module);
        EACH_FUNCTION (f, module)
            EACH_BLOCK (block, f)
                EACH_INSTRUCTION (inst, block)
                    if (i == 0) inspect(inst);
        // The last module goes with its context.
        if (i < 2) LLVMDisposeModule(module);
    }
    return finish();
}
