// LLJIT, and the ORC calls around it.
#include "running.h"
#include <llvm-c/LLJIT.h>
#include <llvm-c/LLJITUtils.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Transforms/PassBuilder.h>

static LLVMOrcLLJITRef jit;
static LLVMOrcJITDylibRef main_dylib;
static LLVMOrcExecutionSessionRef session;
static const LLVMJITSymbolFlags CALLABLE = {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};

static int64_t eleven(void) { return 11; }

// A module in which `name` returns `value`, plus what `callee` returns if there is one.
static LLVMModuleRef adder(LLVMContextRef context, const char *name, int value, const char *callee) {
    char text[300];
    if (callee)
        sprintf(text, "declare i64 @%s()\ndefine i64 @%s() {\n %%x = call i64 @%s()\n %%y = add i64 %%x, %d\n ret i64 %%y\n}",
                callee, name, callee, value);
    else
        sprintf(text, "define i64 @%s() {\n ret i64 %d\n}", name, value);
    return parse(context, text);
}

static LLVMOrcThreadSafeModuleRef shared(const char *name, int value, const char *callee) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = adder(context, name, value, callee);
    LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
    LLVMOrcThreadSafeModuleRef result = LLVMOrcCreateNewThreadSafeModule(module, owner);
    LLVMOrcDisposeThreadSafeContext(owner);
    return result;
}

static void add(const char *name, int value, const char *callee) {
    must(LLVMOrcLLJITAddLLVMIRModule(jit, main_dylib, shared(name, value, callee)));
}

static int64_t call(const char *name) {
    LLVMOrcExecutorAddress address;
    must(LLVMOrcLLJITLookup(jit, &address, name));
    return ((int64_t (*)(void))address)();
}

static int lookup_fails(const char *name, const char *part) {
    LLVMOrcExecutorAddress address;
    return fails_with(LLVMOrcLLJITLookup(jit, &address, name), part);
}

static LLVMOrcMaterializationUnitRef absolute(const char *name) {
    LLVMOrcCSymbolMapPair pair = {LLVMOrcLLJITMangleAndIntern(jit, name), {(uintptr_t)eleven, CALLABLE}};
    return LLVMOrcAbsoluteSymbols(&pair, 1);
}

static int reports;
static void report(void *context, LLVMErrorRef error) { reports += fails_with(error, "Symbols not found: [ nowhere ]"); }

static void trackers(void) {
    LLVMOrcResourceTrackerRef first = LLVMOrcJITDylibCreateResourceTracker(main_dylib);
    LLVMOrcResourceTrackerRef second = LLVMOrcJITDylibCreateResourceTracker(main_dylib);
    must(LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, first, shared("tracked", 1, NULL)));
    SHOW(call("tracked"));
    SHOW(fails_with(LLVMOrcLLJITAddLLVMIRModule(jit, main_dylib, shared("tracked", 2, NULL)), "uplicate definition of symbol 'tracked'"));
    LLVMOrcResourceTrackerTransferTo(first, second);
    LLVMOrcReleaseResourceTracker(first);
    SHOW(call("tracked"));
    must(LLVMOrcResourceTrackerRemove(second));
    LLVMOrcReleaseResourceTracker(second);
    SHOW(lookup_fails("tracked", "Symbols not found: [ tracked ]"));
    LLVMOrcResourceTrackerRef released = LLVMOrcJITDylibCreateResourceTracker(main_dylib);
    must(LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, released, shared("tracked", 3, NULL)));
    LLVMOrcReleaseResourceTracker(released);
    SHOW(call("tracked"));
}

static LLVMErrorRef generate(LLVMOrcDefinitionGeneratorRef generator, void *context, LLVMOrcLookupStateRef *state,
                             LLVMOrcLookupKind kind, LLVMOrcJITDylibRef dylib, LLVMOrcJITDylibLookupFlags flags,
                             LLVMOrcCLookupSet names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcmp(LLVMOrcSymbolStringPoolEntryStr(names[i].Name), "generated")) must(LLVMOrcJITDylibDefine(dylib, absolute("generated")));
    return NULL;
}
static void say_context(void *context) { puts(context); }
static int allow_getpid(void *context, LLVMOrcSymbolStringPoolEntryRef name) { return !strcmp(LLVMOrcSymbolStringPoolEntryStr(name), "getpid"); }

static void handle(LLVMErrorRef error, LLVMOrcCSymbolMapPairs pairs, size_t count, void *context) {
    must(error);
    for (size_t i = 0; i < count; i++) printf("found %s\n", LLVMOrcSymbolStringPoolEntryStr(pairs[i].Name));
}

static void symbols(void) {
    must(LLVMOrcJITDylibDefine(main_dylib, absolute("eleven")));
    LLVMOrcMaterializationUnitRef again = absolute("eleven");
    SHOW(fails_with(LLVMOrcJITDylibDefine(main_dylib, again), "eleven"));
    LLVMOrcDisposeMaterializationUnit(again);
    add("outer", 100, "inner");
    add("inner", 10, "eleven");
    SHOW(call("outer"));
    add("pages", 0, "getpagesize");
    SHOW((int)call("pages") >= 4096);
    add("broken", 0, "nowhere");
    SHOW(lookup_fails("broken", "Failed to materialize symbols: { (main, { broken }) }"));
    SHOW(reports);

    LLVMOrcJITDylibAddGenerator(main_dylib, LLVMOrcCreateCustomCAPIDefinitionGenerator(generate, "generator gone", say_context));
    add("uses_generated", 1, "generated");
    SHOW(call("uses_generated"));

    LLVMOrcJITDylibRef other = LLVMOrcExecutionSessionCreateBareJITDylib(session, "other");
    SHOW(LLVMOrcExecutionSessionGetJITDylibByName(session, "other") == other);
    LLVMOrcDefinitionGeneratorRef process;
    must(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&process, LLVMOrcLLJITGetGlobalPrefix(jit), allow_getpid, NULL));
    LLVMOrcJITDylibAddGenerator(other, process);
    LLVMOrcCJITDylibSearchOrderElement order = {other, LLVMOrcJITDylibLookupFlagsMatchExportedSymbolsOnly};
    LLVMOrcCLookupSetElement wanted[] = {
        {LLVMOrcExecutionSessionIntern(session, "getpid"), LLVMOrcSymbolLookupFlagsRequiredSymbol},
        {LLVMOrcExecutionSessionIntern(session, "getuid"), LLVMOrcSymbolLookupFlagsWeaklyReferencedSymbol},
    };
    LLVMOrcExecutionSessionLookup(session, LLVMOrcLookupKindStatic, &order, 1, wanted, 2, handle, NULL);
    must(LLVMOrcJITDylibClear(other));
    LLVMOrcSymbolStringPoolClearDeadEntries(LLVMOrcExecutionSessionGetSymbolStringPool(session));
}

static void materialize(void *name, LLVMOrcMaterializationResponsibilityRef responsibility) {
    printf("materializing %s\n", (char *)name);
    LLVMOrcThreadSafeModuleRef module = shared(name, 5, "eleven");
    LLVMOrcIRTransformLayerEmit(LLVMOrcLLJITGetIRTransformLayer(jit), responsibility, module);
}
static void discard(void *context, LLVMOrcJITDylibRef dylib, LLVMOrcSymbolStringPoolEntryRef name) {}

static void define_custom(char *name) {
    LLVMOrcCSymbolFlagsMapPair pair = {LLVMOrcLLJITMangleAndIntern(jit, name), CALLABLE};
    must(LLVMOrcJITDylibDefine(main_dylib, LLVMOrcCreateCustomMaterializationUnit("unit", name, &pair, 1, NULL, materialize, discard, say_context)));
}

static LLVMErrorRef prepare(void *context, LLVMModuleRef module) {
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(jit));
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, "instcombine", NULL, options);
    LLVMDisposePassBuilderOptions(options);
    return error;
}

static LLVMErrorRef transform(void *context, LLVMOrcThreadSafeModuleRef *module, LLVMOrcMaterializationResponsibilityRef responsibility) {
    size_t count;
    LLVMOrcCSymbolFlagsMapPairs pairs = LLVMOrcMaterializationResponsibilityGetSymbols(responsibility, &count);
    printf("transforming %zu: %s\n", count, LLVMOrcSymbolStringPoolEntryStr(pairs[0].Name));
    LLVMOrcDisposeCSymbolFlagsMap(pairs);
    return LLVMOrcThreadSafeModuleWithModuleDo(*module, prepare, NULL);
}

static LLVMErrorRef see_object(void *context, LLVMMemoryBufferRef *object) {
    printf("object %.3s\n", LLVMGetBufferStart(*object) + 1);
    return NULL;
}

static LLVMOrcIndirectStubsManagerRef stubs;
static LLVMOrcLazyCallThroughManagerRef calls;

static void laziness(void) {
    LLVMOrcIRTransformLayerSetTransform(LLVMOrcLLJITGetIRTransformLayer(jit), transform, NULL);
    add("transformed", 8, NULL);
    puts("added");
    SHOW(call("transformed"));
    LLVMOrcObjectTransformLayerSetTransform(LLVMOrcLLJITGetObjTransformLayer(jit), see_object, NULL);

    stubs = LLVMOrcCreateLocalIndirectStubsManager(LLVMOrcLLJITGetTripleString(jit));
    must(LLVMOrcCreateLocalLazyCallThroughManager(LLVMOrcLLJITGetTripleString(jit), session, 0, &calls));
    define_custom("body");
    LLVMOrcCSymbolAliasMapPair alias = {LLVMOrcLLJITMangleAndIntern(jit, "lazy"), {LLVMOrcLLJITMangleAndIntern(jit, "body"), CALLABLE}};
    must(LLVMOrcJITDylibDefine(main_dylib, LLVMOrcLazyReexports(calls, stubs, main_dylib, &alias, 1)));
    LLVMOrcExecutorAddress address;
    must(LLVMOrcLLJITLookup(jit, &address, "lazy"));
    puts("looked up");
    SHOW(((int64_t (*)(void))address)());
    SHOW(call("lazy"));

    LLVMContextRef context = LLVMContextCreate();
    LLVMTargetMachineRef machine = host_machine();
    LLVMMemoryBufferRef object;
    char *message;
    SHOW(LLVMTargetMachineEmitToMemoryBuffer(machine, adder(context, "from_object", 9, "eleven"), LLVMObjectFile, &message, &object));
    must(LLVMOrcLLJITAddObjectFile(jit, main_dylib, object));
    SHOW(call("from_object"));
    LLVMDisposeTargetMachine(machine);
    LLVMContextDispose(context);
}

static LLVMOrcObjectLayerRef create_layer(void *context, LLVMOrcExecutionSessionRef session, const char *triple) {
    LLVMOrcObjectLayerRef layer;
    must(LLVMOrcCreateObjectLinkingLayerWithInProcessMemoryManager(&layer, session));
    return layer;
}

int main(void) {
    initialize();
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, NULL);
    must(LLVMOrcCreateLLJIT(&jit, builder));
    main_dylib = LLVMOrcLLJITGetMainJITDylib(jit);
    session = LLVMOrcLLJITGetExecutionSession(jit);
    LLVMOrcExecutionSessionSetErrorReporter(session, report, NULL);
    puts(LLVMOrcLLJITGetDataLayoutStr(jit));
    trackers();
    symbols();
    laziness();
    LLVMOrcDisposeIndirectStubsManager(stubs);
    LLVMOrcDisposeLazyCallThroughManager(calls);
    must(LLVMOrcDisposeLLJIT(jit));
}
