// Makes every kind of debug-info node and record.
#include "common.h"

int main(void) {
    start();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("debug", context);
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, TEXT("Debug Info Version"), LLVMValueAsMetadata(int32(3)));
    LLVMDIBuilderRef d = LLVMCreateDIBuilder(module);
    Md file = LLVMDIBuilderCreateFile(d, TEXT("a.c"), TEXT("/src"));
    Md summed = LLVMDIBuilderCreateFileWithChecksum(d, TEXT("b.c"), TEXT(""), CSK_MD5,
                                                    TEXT("0123456789abcdef0123456789abcdef"), TEXT("int x;"));
    Md unit = LLVMDIBuilderCreateCompileUnit(d, LLVMDWARFSourceLanguageC17, file, TEXT("test"), 1, TEXT("-g"), 0,
                                             TEXT(""), LLVMDWARFEmissionFull, 0, 0, 0, TEXT("/"), TEXT(""));
    Md package = LLVMDIBuilderCreateModule(d, unit, TEXT("package"), TEXT(""), TEXT("/include"), TEXT(""));
    Md space = LLVMDIBuilderCreateNameSpace(d, package, TEXT("space"), 1);
    Md import = LLVMDIBuilderCreateImportedModuleFromModule(d, unit, package, file, 1, NULL, 0);
    LLVMDIBuilderCreateImportedModuleFromAlias(d, space, import, file, 2, NULL, 0);
    LLVMDIBuilderCreateImportedModuleFromNamespace(d, unit, space, file, 3);
    Md header = LLVMDIBuilderCreateTempMacroFile(d, NULL, 4, summed);
    LLVMDIBuilderCreateMacro(d, header, 5, LLVMDWARFMacinfoRecordTypeDefine, TEXT("ONE"), TEXT("1"));

    Md integer = LLVMDIBuilderCreateBasicType(d, TEXT("int"), 32, 5, LLVMDIFlagZero);
    Md forward = LLVMDIBuilderCreateReplaceableCompositeType(d, 0x13, TEXT("list"), space, file, 6, 0, 0, 0,
                                                             LLVMDIFlagFwdDecl, TEXT(""));
    Md link = LLVMDIBuilderCreatePointerType(d, forward, 64, 0, 0, TEXT(""));
    Md list = LLVMDIBuilderCreateStructType(
        d, space, TEXT("list"), file, 6, 128, 64, LLVMDIFlagPublic, NULL,
        LIST(Md, LLVMDIBuilderCreateMemberType(d, forward, TEXT("next"), file, 7, 64, 64, 0, LLVMDIFlagZero, link),
             LLVMDIBuilderCreateBitFieldMemberType(d, forward, TEXT("bits"), file, 8, 3, 66, 64, LLVMDIFlagZero,
                                                   integer),
             LLVMDIBuilderCreateStaticMemberType(d, forward, TEXT("max"), file, 9, integer, LLVMDIFlagZero, int32(9),
                                                 0)),
        0, NULL, TEXT("id"));
    LLVMMetadataReplaceAllUsesWith(forward, list);
    NUMBER(LLVMDIBuilderCreatePointerType(d, list, 64, 0, 0, TEXT("")) == link);
    Md range = LLVMDIBuilderGetOrCreateSubrange(d, 0, 4), empty = LLVMDIBuilderCreateExpression(d, NULL, 0);
    Md property = LLVMDIBuilderCreateObjCProperty(d, TEXT("p"), file, 10, TEXT("get"), TEXT("set"), 1, integer);
    Md colors = LLVMDIBuilderCreateEnumerationType(
        d, unit, TEXT("colors"), file, 11, 32, 0,
        LIST(Md, LLVMDIBuilderCreateEnumerator(d, TEXT("low"), -1, 0),
             LLVMDIBuilderCreateEnumerator(d, TEXT("high"), -1, 1),
             LLVMDIBuilderCreateEnumeratorOfArbitraryPrecision(d, TEXT("wide"), 128, (uint64_t[]){1, 2}, 0)),
        integer);
    Md types[] = {
        link,
        colors,
        LLVMDIBuilderCreateNullPtrType(d),
        LLVMDIBuilderCreateArrayType(d, 128, 32, integer, &range, 1),
        LLVMDIBuilderCreateVectorType(d, 128, 0, integer, &range, 1),
        LLVMDIBuilderCreateQualifiedType(d, 0x26, integer),
        LLVMDIBuilderCreateReferenceType(d, 0x10, integer),
        LLVMDIBuilderCreateArtificialType(d, link),
        LLVMDIBuilderCreateObjectPointerType(d, link, 1),
        LLVMDIBuilderCreateTypedef(d, list, TEXT("alias"), file, 12, unit, 8),
        LLVMDIBuilderCreateMemberPointerType(d, integer, list, 64, 64, LLVMDIFlagZero),
        LLVMDIBuilderCreateUnionType(d, unit, TEXT("either"), file, 13, 32, 0, LLVMDIFlagZero, NULL, 0, 0, TEXT("")),
        LLVMDIBuilderCreateClassType(
            d, unit, TEXT("class"), file, 14, 8, 0, 0, LLVMDIFlagZero, NULL,
            LIST(Md, LLVMDIBuilderCreateInheritance(d, list, list, 0, 4, LLVMDIFlagZero),
                 LLVMDIBuilderCreateObjCIVar(d, TEXT("i"), file, 15, 32, 0, 0, LLVMDIFlagZero, integer, property)),
            NULL, NULL, TEXT("")),
        LLVMDIBuilderCreateForwardDecl(d, 0x13, TEXT("later"), unit, file, 16, 0, 0, 0, TEXT("")),
        LLVMDIBuilderCreateSetType(d, unit, TEXT("set"), file, 17, 32, 0, colors),
        LLVMDIBuilderCreateSubrangeType(d, unit, TEXT("digit"), 18, file, 32, 0, LLVMDIFlagZero, integer,
                                        LLVMValueAsMetadata(int32(0)), LLVMValueAsMetadata(int32(9)), NULL, NULL),
        LLVMDIBuilderCreateDynamicArrayType(d, unit, TEXT("open"), 19, file, 0, 0, integer, &range, 1, empty, NULL,
                                            NULL, NULL, NULL),
    };
    for (int i = 0; i < COUNT(types); i++) {
        size_t length;
        const char *name = LLVMDITypeGetName(types[i], &length);
        printf("'%.*s': kind %d, tag %d, line %d, size %d, flags %d\n", (int)length, length ? name : "",
               LLVMGetMetadataKind(types[i]), LLVMGetDINodeTag(types[i]), LLVMDITypeGetLine(types[i]),
               (int)LLVMDITypeGetSizeInBits(types[i]), LLVMDITypeGetFlags(types[i]));
    }
    Value variable = LLVMAddGlobal(module, i32, "variable");
    LLVMGlobalSetMetadata(
        variable, 0,
        LLVMDIBuilderCreateGlobalVariableExpression(d, unit, TEXT("variable"), TEXT(""), file, 20, integer, 1,
                                                    LLVMDIBuilderCreateConstantValueExpression(d, 7), NULL, 0));

    Value f = define(module, "f", i32, LIST(Type, i32)), x = LLVMGetParam(f, 0);
    Md signature = LLVMDIBuilderCreateSubroutineType(d, file, types, COUNT(types), LLVMDIFlagZero);
    Md subprogram = LLVMDIBuilderCreateFunction(d, file, TEXT("f"), TEXT("_f"), file, 21, signature, 0, 1, 22,
                                                LLVMDIFlagPrototyped, 1);
    LLVMSetSubprogram(f, subprogram);
    Md scope =
        LLVMDIBuilderCreateLexicalBlockFile(d, LLVMDIBuilderCreateLexicalBlock(d, subprogram, file, 23, 1), summed, 0);
    Md at = LLVMDIBuilderCreateDebugLocation(context, 24, 5, scope, NULL);
    LLVMDIBuilderCreateImportedDeclaration(d, scope, list, file, 25, TEXT("renamed"), NULL, 0);
    LLVMSetCurrentDebugLocation2(b, at);
    Value slot = LLVMBuildAlloca(b, i32, "slot");
    Block entry = LLVMGetInsertBlock(b);
    Md local = LLVMDIBuilderCreateAutoVariable(d, scope, TEXT("local"), file, 26, integer, 1, LLVMDIFlagZero, 32);
    Md parameter =
        LLVMDIBuilderCreateParameterVariable(d, subprogram, TEXT("x"), 1, file, 21, integer, 0, LLVMDIFlagZero);
    LLVMDIBuilderInsertDeclareRecordAtEnd(d, slot, local, empty, at, entry);
    Value doubled = LLVMBuildAdd(b, x, x, "doubled"), doomed = LLVMBuildMul(b, x, x, "doomed");
    LLVMDIBuilderInsertDbgValueRecordAtEnd(d, doubled, parameter,
                                           LLVMDIBuilderCreateExpression(d, LIST(uint64_t, 0x23, 1, 0x9f)), at, entry);
    Value ret = LLVMBuildRet(b, x);
    LLVMDIBuilderInsertDbgValueRecordBefore(d, doomed, parameter, empty, at, ret);
    LLVMDIBuilderInsertLabelBefore(d, LLVMDIBuilderCreateLabel(d, scope, TEXT("label"), file, 27, 1), at, doomed);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(b, doubled);
    LLVMReplaceAllUsesWith(doubled, LLVMBuildShl(b, x, int32(1), "shifted"));
    LLVMInstructionEraseFromParent(doomed);
    Md self = LLVMTemporaryMDNode(context, NULL, 0), id = LLVMMDNodeInContext2(context, LIST(Md, self, at));
    LLVMMetadataReplaceAllUsesWith(self, id);
    LLVMSetMetadata(ret, LLVMGetMDKindIDInContext(context, TEXT("llvm.loop")), LLVMMetadataAsValue(context, id));
    LLVMDIBuilderFinalize(d);
    LLVMDisposeDIBuilder(d);

    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(ret); record; record = LLVMGetNextDbgRecord(record))
        say(LLVMPrintDbgRecordToString(record));
    Value placed[] = {ret, f, variable};
    for (int i = 0; i < COUNT(placed); i++) {
        unsigned length;
        const char *name = LLVMGetDebugLocFilename(placed[i], &length);
        printf("%.*s:%d\n", length, name, LLVMGetDebugLocLine(placed[i]));
        show(placed[i]);
    }
    verdict(module);
    show_module(module);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMModuleRef again;
    NUMBER(LLVMParseBitcodeInContext2(context, bitcode, &again));
    LLVMDisposeMemoryBuffer(bitcode);
    show(LLVMGetNamedFunction(again, "f"));
    show_module(LLVMCloneModule(module));
    NUMBER(LLVMStripModuleDebugInfo(module));
    show_module(module);
    return finish();
}
