// Usage: copy INPUT [OUTPUT]. Copies a module through the getters and the builder, without its debug info. The copy is
// printed, or written as bitcode. It shares the original's context, and so its types, attributes and metadata.
#include "common.h"

static LLVMModuleRef module;

// From each original to its copy, with open addressing.
enum { SLOTS = 1 << 22 };
static struct {
    Value original, copy;
} *map;

static Value *slot(Value original) {
    size_t index = (size_t)original * 0x9e3779b97f4a7c15u >> 42;
    while (map[index].original && map[index].original != original) index = (index + 1) % SLOTS;
    map[index].original = original;
    return &map[index].copy;
}

static void fail(Value value) {
    fprintf(stderr, "cannot copy %s\n", LLVMPrintValueToString(value));
    exit(1);
}

static Value value(Value original);
static Block block(Block original) { return LLVMValueAsBasicBlock(*slot(LLVMBasicBlockAsValue(original))); }

static Value *operands(Value user) {
    Value *copies = calloc(LLVMGetNumOperands(user) + 1, sizeof *copies);
    for (int i = 0; i < LLVMGetNumOperands(user); i++) copies[i] = value(LLVMGetOperand(user, i));
    return copies;
}

static Value composite(Value old, Value *parts) {
    Type ty = LLVMTypeOf(old);
    unsigned count = LLVMGetNumOperands(old);
    if (LLVMIsAConstantArray(old)) return LLVMConstArray2(LLVMGetElementType(ty), parts, count);
    if (LLVMIsAConstantStruct(old)) return LLVMConstNamedStruct(ty, parts, count);
    if (LLVMIsAConstantVector(old)) return LLVMConstVector(parts, count);
    if (LLVMIsABlockAddress(old))
        return LLVMBlockAddress(value(LLVMGetBlockAddressFunction(old)), block(LLVMGetBlockAddressBasicBlock(old)));
    if (!LLVMIsAConstantExpr(old)) fail(old);
    LLVMOpcode opcode = LLVMGetConstOpcode(old);
    if (opcode == LLVMGetElementPtr)
        return LLVMConstGEPWithNoWrapFlags(LLVMGetGEPSourceElementType(old), parts[0], parts + 1, count - 1,
                                           LLVMGEPGetNoWrapFlags(old));
    return count == 1 ? LLVMBuildCast(b, opcode, parts[0], ty, "") : LLVMBuildBinOp(b, opcode, parts[0], parts[1], "");
}

static Value value(Value old) {
    Value *copy = slot(old);
    if (*copy) return *copy;
    // A stand-in, until the instruction itself is copied.
    if (LLVMIsAInstruction(old)) return *copy = LLVMBuildFreeze(b, LLVMGetPoison(LLVMTypeOf(old)), "");
    if (!LLVMIsAConstant(old) || LLVMGetNumOperands(old) == 0) return old;
    Value *parts = operands(old);
    *copy = composite(old, parts);
    free(parts);
    return *copy;
}

static Value call(Value old, Value *parts) {
    unsigned count = LLVMGetNumArgOperands(old), bundle_count = LLVMGetNumOperandBundles(old), next = count;
    LLVMOperandBundleRef bundles[bundle_count + 1];
    for (unsigned i = 0; i < bundle_count; i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(old, i);
        size_t length;
        const char *tag = LLVMGetOperandBundleTag(bundle, &length);
        bundles[i] = LLVMCreateOperandBundle(tag, length, parts + next, LLVMGetNumOperandBundleArgs(bundle));
        next += LLVMGetNumOperandBundleArgs(bundle);
        LLVMDisposeOperandBundle(bundle);
    }
    Type ty = LLVMGetCalledFunctionType(old);
    Value callee = value(LLVMGetCalledValue(old)), new;
    if (LLVMIsAInvokeInst(old)) {
        Block normal = block(LLVMGetNormalDest(old)), unwind = block(LLVMGetUnwindDest(old));
        new = LLVMBuildInvokeWithOperandBundles(b, ty, callee, parts, count, normal, unwind, bundles, bundle_count, "");
    } else if (LLVMIsACallBrInst(old)) {
        Block first = block(LLVMGetCallBrDefaultDest(old)), others[LLVMGetCallBrNumIndirectDests(old) + 1];
        for (unsigned i = 0; i + 1 < COUNT(others); i++) others[i] = block(LLVMGetCallBrIndirectDest(old, i));
        new = LLVMBuildCallBr(b, ty, callee, first, others, COUNT(others) - 1, parts, count, bundles, bundle_count, "");
    } else {
        new = LLVMBuildCallWithOperandBundles(b, ty, callee, parts, count, bundles, bundle_count, "");
        LLVMSetTailCallKind(new, LLVMGetTailCallKind(old));
    }
    for (unsigned i = 0; i < bundle_count; i++) LLVMDisposeOperandBundle(bundles[i]);
    LLVMSetInstructionCallConv(new, LLVMGetInstructionCallConv(old));
    for (int index = -1; index <= (int)count; index++) {
        LLVMAttributeRef attributes[LLVMGetCallSiteAttributeCount(old, index) + 1];
        LLVMGetCallSiteAttributes(old, index, attributes);
        for (unsigned i = 0; i + 1 < COUNT(attributes); i++) LLVMAddCallSiteAttribute(new, index, attributes[i]);
    }
    return new;
}

// The builder takes one index at a time.
static Value insert(Value aggregate, Value member, const unsigned *path, unsigned depth) {
    if (depth > 1) member = insert(LLVMBuildExtractValue(b, aggregate, *path, ""), member, path + 1, depth - 1);
    return LLVMBuildInsertValue(b, aggregate, member, *path, "");
}

static Value build(Value old, Value *o) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    Type ty = LLVMTypeOf(old);
    unsigned count = LLVMGetNumOperands(old);
    Value new;
    if (LLVMIsABinaryOperator(old)) return LLVMBuildBinOp(b, opcode, o[0], o[1], "");
    if (LLVMIsACastInst(old)) return LLVMBuildCast(b, opcode, o[0], ty, "");
    switch (opcode) {
    case LLVMRet: return count ? LLVMBuildRet(b, o[0]) : LLVMBuildRetVoid(b);
    case LLVMBr:
        if (!LLVMIsConditional(old)) return LLVMBuildBr(b, block(LLVMGetSuccessor(old, 0)));
        return LLVMBuildCondBr(b, o[0], block(LLVMGetSuccessor(old, 0)), block(LLVMGetSuccessor(old, 1)));
    case LLVMSwitch:
        new = LLVMBuildSwitch(b, o[0], block(LLVMGetSwitchDefaultDest(old)), LLVMGetNumSuccessors(old));
        for (unsigned i = 1; i < LLVMGetNumSuccessors(old); i++)
            LLVMAddCase(new, LLVMGetSwitchCaseValue(old, i), block(LLVMGetSuccessor(old, i)));
        return new;
    case LLVMIndirectBr:
        new = LLVMBuildIndirectBr(b, o[0], count);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(old); i++)
            LLVMAddDestination(new, block(LLVMGetSuccessor(old, i)));
        return new;
    case LLVMUnreachable: return LLVMBuildUnreachable(b);
    case LLVMResume: return LLVMBuildResume(b, o[0]);
    case LLVMLandingPad:
        new = LLVMBuildLandingPad(b, ty, NULL, count, "");
        LLVMSetCleanup(new, LLVMIsCleanup(old));
        for (unsigned i = 0; i < count; i++) LLVMAddClause(new, o[i]);
        return new;
    case LLVMCall:
    case LLVMCallBr:
    case LLVMInvoke: return call(old, o);
    case LLVMAlloca: return LLVMBuildArrayAlloca(b, LLVMGetAllocatedType(old), o[0], "");
    case LLVMLoad: return LLVMBuildLoad2(b, ty, o[0], "");
    case LLVMStore: return LLVMBuildStore(b, o[0], o[1]);
    case LLVMFence: return LLVMBuildFenceSyncScope(b, LLVMGetOrdering(old), LLVMGetAtomicSyncScopeID(old), "");
    case LLVMAtomicRMW:
        return LLVMBuildAtomicRMWSyncScope(b, LLVMGetAtomicRMWBinOp(old), o[0], o[1], LLVMGetOrdering(old),
                                           LLVMGetAtomicSyncScopeID(old));
    case LLVMAtomicCmpXchg:
        new = LLVMBuildAtomicCmpXchgSyncScope(b, o[0], o[1], o[2], LLVMGetCmpXchgSuccessOrdering(old),
                                              LLVMGetCmpXchgFailureOrdering(old), LLVMGetAtomicSyncScopeID(old));
        LLVMSetWeak(new, LLVMGetWeak(old));
        return new;
    case LLVMGetElementPtr:
        return LLVMBuildGEPWithNoWrapFlags(b, LLVMGetGEPSourceElementType(old), o[0], o + 1, count - 1, "",
                                           LLVMGEPGetNoWrapFlags(old));
    case LLVMFNeg: return LLVMBuildFNeg(b, o[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(b, o[0], "");
    case LLVMICmp: return LLVMBuildICmp(b, LLVMGetICmpPredicate(old), o[0], o[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(old), o[0], o[1], "");
    case LLVMSelect: return LLVMBuildSelect(b, o[0], o[1], o[2], "");
    case LLVMVAArg: return LLVMBuildVAArg(b, o[0], ty, "");
    case LLVMExtractElement: return LLVMBuildExtractElement(b, o[0], o[1], "");
    case LLVMInsertElement: return LLVMBuildInsertElement(b, o[0], o[1], o[2], "");
    case LLVMShuffleVector: {
        Value mask[LLVMGetNumMaskElements(old)];
        for (unsigned i = 0; i < COUNT(mask); i++)
            mask[i] = LLVMGetMaskValue(old, i) == LLVMGetUndefMaskElem() ? LLVMGetPoison(i32)
                                                                         : int32(LLVMGetMaskValue(old, i));
        return LLVMBuildShuffleVector(b, o[0], o[1], LLVMConstVector(mask, COUNT(mask)), "");
    }
    case LLVMExtractValue:
        new = o[0];
        for (unsigned i = 0; i < LLVMGetNumIndices(old); i++)
            new = LLVMBuildExtractValue(b, new, LLVMGetIndices(old)[i], "");
        return new;
    case LLVMInsertValue: return insert(o[0], o[1], LLVMGetIndices(old), LLVMGetNumIndices(old));
    default: fail(old); return NULL;
    }
}

static void details(Value old, Value new) {
    LLVMOpcode op = LLVMGetInstructionOpcode(old);
    if (op == LLVMAdd || op == LLVMSub || op == LLVMMul || op == LLVMShl || op == LLVMTrunc) {
        LLVMSetNSW(new, LLVMGetNSW(old));
        LLVMSetNUW(new, LLVMGetNUW(old));
    }
    if (op == LLVMUDiv || op == LLVMSDiv || op == LLVMLShr || op == LLVMAShr) LLVMSetExact(new, LLVMGetExact(old));
    if (op == LLVMOr) LLVMSetIsDisjoint(new, LLVMGetIsDisjoint(old));
    if (op == LLVMZExt) LLVMSetNNeg(new, LLVMGetNNeg(old));
    if (op == LLVMICmp) LLVMSetICmpSameSign(new, LLVMGetICmpSameSign(old));
    if (LLVMCanValueUseFastMathFlags(old)) LLVMSetFastMathFlags(new, LLVMGetFastMathFlags(old));
    int accesses = op == LLVMLoad || op == LLVMStore || op == LLVMAtomicRMW || op == LLVMAtomicCmpXchg;
    if (accesses || op == LLVMAlloca) LLVMSetAlignment(new, LLVMGetAlignment(old));
    if (accesses) LLVMSetVolatile(new, LLVMGetVolatile(old));
    if (op == LLVMLoad || op == LLVMStore) LLVMSetOrdering(new, LLVMGetOrdering(old));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(old, &count);
    for (unsigned i = 0; i < count; i++) {
        Value node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        LLVMSetMetadata(new, LLVMValueMetadataEntriesGetKind(entries, i), node);
    }
    LLVMDisposeValueMetadataEntries(entries);
    LLVMSetValueName(new, LLVMGetValueName(old));
}

static void body(Value function) {
    EACH_BLOCK (old_block, function)
        EACH_INSTRUCTION (old, old_block) {
            LLVMPositionBuilderAtEnd(b, block(old_block));
            Value *parts = LLVMIsAPHINode(old) ? NULL : operands(old);
            Value new = parts ? build(old, parts) : LLVMBuildPhi(b, LLVMTypeOf(old), ""), stand_in = *slot(old);
            free(parts);
            if (LLVMIsAInstruction(new)) details(old, new);
            if (stand_in) {
                LLVMReplaceAllUsesWith(stand_in, new);
                LLVMInstructionEraseFromParent(stand_in);
            }
            *slot(old) = new;
        }
    EACH_BLOCK (old_block, function)
        EACH_INSTRUCTION (old, old_block) {
            for (unsigned i = 0; LLVMIsAPHINode(old) && i < LLVMCountIncoming(old); i++)
                LLVMAddIncoming(value(old), &(Value){value(LLVMGetIncomingValue(old, i))},
                                &(Block){block(LLVMGetIncomingBlock(old, i))}, 1);
        }
}

static Value global(Value old, Value new) {
    LLVMSetLinkage(new, LLVMGetLinkage(old));
    LLVMSetVisibility(new, LLVMGetVisibility(old));
    LLVMSetUnnamedAddress(new, LLVMGetUnnamedAddress(old));
    if (!LLVMIsAGlobalAlias(old)) {
        LLVMSetAlignment(new, LLVMGetAlignment(old));
        if (LLVMGetSection(old)) LLVMSetSection(new, LLVMGetSection(old));
        // Nothing tells a comdat's name, so the copy is in one that is named after its first member.
        Value *group = LLVMGetComdat(old) ? slot((Value)LLVMGetComdat(old)) : NULL;
        if (group && !*group) *group = (Value)LLVMGetOrInsertComdat(module, LLVMGetValueName(old));
        if (group) LLVMSetComdat(new, (LLVMComdatRef)*group);
    }
    return *slot(old) = new;
}

static void declare_function(Value old) {
    Value new = global(old, LLVMAddFunction(module, LLVMGetValueName(old), LLVMGlobalGetValueType(old)));
    LLVMSetFunctionCallConv(new, LLVMGetFunctionCallConv(old));
    for (int index = -1; index <= (int)LLVMCountParams(old); index++) {
        LLVMAttributeRef attributes[LLVMGetAttributeCountAtIndex(old, index) + 1];
        LLVMGetAttributesAtIndex(old, index, attributes);
        for (unsigned i = 0; i + 1 < COUNT(attributes); i++) LLVMAddAttributeAtIndex(new, index, attributes[i]);
        if (index > 0) *slot(LLVMGetParam(old, index - 1)) = LLVMGetParam(new, index - 1);
    }
    EACH_BLOCK (each, old)
        *slot(LLVMBasicBlockAsValue(each)) =
            LLVMBasicBlockAsValue(LLVMAppendBasicBlockInContext(context, new, LLVMGetBasicBlockName(each)));
}

int main(int argc, char **argv) {
    start();
    map = calloc(SLOTS, sizeof *map);
    LLVMModuleRef original = parse_file(argv[1]);
    LLVMStripModuleDebugInfo(original);
    module = LLVMModuleCreateWithNameInContext("copy", context);
    LLVMSetTarget(module, LLVMGetTarget(original));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(original));
    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(original, &length);
    LLVMSetModuleInlineAsm2(module, assembly, length);
    EACH_VARIABLE (old, original) {
        Value new = global(old, LLVMAddGlobal(module, LLVMGlobalGetValueType(old), LLVMGetValueName(old)));
        LLVMSetGlobalConstant(new, LLVMIsGlobalConstant(old));
        LLVMSetThreadLocalMode(new, LLVMGetThreadLocalMode(old));
    }
    EACH_FUNCTION (old, original) declare_function(old);
    EACH_ALIAS (old, original)
        global(old, LLVMAddAlias2(module, LLVMGlobalGetValueType(old), 0, LLVMConstNull(ptr), LLVMGetValueName(old)));
    EACH_ALIAS (old, original) LLVMAliasSetAliasee(value(old), value(LLVMAliasGetAliasee(old)));
    EACH_VARIABLE (old, original)
        if (LLVMGetInitializer(old)) LLVMSetInitializer(value(old), value(LLVMGetInitializer(old)));
    EACH_FUNCTION (old, original) {
        if (LLVMHasPersonalityFn(old)) LLVMSetPersonalityFn(value(old), value(LLVMGetPersonalityFn(old)));
        body(old);
    }
    LLVMDisposeModule(original);
    free(map);
    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    if (argc < 3)
        show_module(module);
    else if (LLVMWriteBitcodeToFile(module, argv[2]))
        return 1;
    return finish();
}
