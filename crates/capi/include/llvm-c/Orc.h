/* LLVM 22's Orc.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_ORC_H
#define LLVM_C_ORC_H

#include "llvm-c/Error.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef struct LLVMOrcOpaqueJITDylib *LLVMOrcJITDylibRef;

/* The inside of an `Arc`. */
typedef struct LLVMOrcOpaqueResourceTracker *LLVMOrcResourceTrackerRef;

typedef struct LLVMOrcOpaqueDefinitionGenerator *LLVMOrcDefinitionGeneratorRef;

/* Hears how a lookup that the client has suspended is to go on. */
typedef struct LLVMOrcOpaqueLookupState *LLVMOrcLookupStateRef;

typedef void (*LLVMOrcDisposeCAPIDefinitionGeneratorFunction)(void *Context);
typedef struct LLVMOrcOpaqueObjectLayer *LLVMOrcObjectLayerRef;
typedef struct LLVMOrcOpaqueObjectLinkingLayer *LLVMOrcObjectLinkingLayerRef;
typedef struct LLVMOrcOpaqueIRTransformLayer *LLVMOrcIRTransformLayerRef;
typedef struct LLVMOrcOpaqueObjectTransformLayer *LLVMOrcObjectTransformLayerRef;
typedef struct LLVMOrcOpaqueDumpObjects *LLVMOrcDumpObjectsRef;
typedef LLVMErrorRef (*LLVMOrcObjectTransformLayerTransformFunction)(void *Context, LLVMMemoryBufferRef *Object);

/* It holds nothing, since stubs belong to their unit. */
typedef struct LLVMOrcOpaqueIndirectStubsManager *LLVMOrcIndirectStubsManagerRef;

/* It holds the address of the function that is called in place of one that cannot be found. */
typedef struct LLVMOrcOpaqueLazyCallThroughManager *LLVMOrcLazyCallThroughManagerRef;

typedef struct LLVMOrcOpaqueJITTargetMachineBuilder *LLVMOrcJITTargetMachineBuilderRef;
typedef struct LLVMOrcOpaqueThreadSafeContext *LLVMOrcThreadSafeContextRef;
typedef struct LLVMOrcOpaqueThreadSafeModule *LLVMOrcThreadSafeModuleRef;
typedef LLVMErrorRef (*LLVMOrcGenericIRModuleOperationFunction)(void *Context, LLVMModuleRef Module);
typedef struct LLVMOrcOpaqueMaterializationResponsibility *LLVMOrcMaterializationResponsibilityRef;
typedef LLVMErrorRef (*LLVMOrcIRTransformLayerTransformFunction)(void *Context, LLVMOrcThreadSafeModuleRef *Module,
    LLVMOrcMaterializationResponsibilityRef Responsibility);
typedef struct LLVMOrcOpaqueExecutionSession *LLVMOrcExecutionSessionRef;
typedef void (*LLVMOrcErrorReporterFunction)(void *Context, LLVMErrorRef Error);
typedef uint64_t LLVMOrcJITTargetAddress;
typedef uint64_t LLVMOrcExecutorAddress;
typedef uint8_t LLVMJITSymbolTargetFlags;
typedef struct LLVMOrcOpaqueSymbolStringPool *LLVMOrcSymbolStringPoolRef;

/* The inside of an [`Entry`]. */
typedef struct LLVMOrcOpaqueSymbolStringPoolEntry *LLVMOrcSymbolStringPoolEntryRef;

typedef int (*LLVMOrcSymbolPredicate)(void *Context, LLVMOrcSymbolStringPoolEntryRef Name);

typedef struct {
  LLVMOrcSymbolStringPoolEntryRef *Symbols;
  size_t Length;
} LLVMOrcCSymbolsList;

typedef struct {
  LLVMOrcJITDylibRef JD;
  LLVMOrcCSymbolsList Names;
} LLVMOrcCDependenceMapPair;

typedef LLVMOrcCDependenceMapPair *LLVMOrcCDependenceMapPairs;

typedef struct {
  LLVMOrcCSymbolsList Symbols;
  LLVMOrcCDependenceMapPairs Dependencies;
  size_t NumDependencies;
} LLVMOrcCSymbolDependenceGroup;

typedef enum {
  LLVMJITSymbolGenericFlagsNone = 0,
  LLVMJITSymbolGenericFlagsExported = 1,
  LLVMJITSymbolGenericFlagsWeak = 2,
  LLVMJITSymbolGenericFlagsCallable = 4,
  LLVMJITSymbolGenericFlagsMaterializationSideEffectsOnly = 8
} LLVMJITSymbolGenericFlags;

typedef enum {
  LLVMOrcLookupKindStatic = 0,
  LLVMOrcLookupKindDLSym = 1
} LLVMOrcLookupKind;

typedef enum {
  LLVMOrcJITDylibLookupFlagsMatchExportedSymbolsOnly = 0,
  LLVMOrcJITDylibLookupFlagsMatchAllSymbols = 1
} LLVMOrcJITDylibLookupFlags;

typedef struct {
  LLVMOrcJITDylibRef JD;
  LLVMOrcJITDylibLookupFlags JDLookupFlags;
} LLVMOrcCJITDylibSearchOrderElement;

typedef LLVMOrcCJITDylibSearchOrderElement *LLVMOrcCJITDylibSearchOrder;

typedef enum {
  LLVMOrcSymbolLookupFlagsRequiredSymbol = 0,
  LLVMOrcSymbolLookupFlagsWeaklyReferencedSymbol = 1
} LLVMOrcSymbolLookupFlags;

typedef struct {
  uint8_t GenericFlags;
  uint8_t TargetFlags;
} LLVMJITSymbolFlags;

typedef struct {
  LLVMOrcSymbolStringPoolEntryRef Name;
  LLVMJITSymbolFlags Flags;
} LLVMOrcCSymbolAliasMapEntry;

typedef struct {
  LLVMOrcSymbolStringPoolEntryRef Name;
  LLVMOrcCSymbolAliasMapEntry Entry;
} LLVMOrcCSymbolAliasMapPair;

typedef LLVMOrcCSymbolAliasMapPair *LLVMOrcCSymbolAliasMapPairs;

typedef struct {
  LLVMOrcExecutorAddress Address;
  LLVMJITSymbolFlags Flags;
} LLVMJITEvaluatedSymbol;

typedef struct {
  LLVMOrcSymbolStringPoolEntryRef Name;
  LLVMJITSymbolFlags Flags;
} LLVMOrcCSymbolFlagsMapPair;

typedef LLVMOrcCSymbolFlagsMapPair *LLVMOrcCSymbolFlagsMapPairs;

typedef struct {
  LLVMOrcSymbolStringPoolEntryRef Name;
  LLVMJITEvaluatedSymbol Sym;
} LLVMOrcCSymbolMapPair;

typedef LLVMOrcCSymbolMapPair *LLVMOrcCSymbolMapPairs;
typedef void (*LLVMOrcExecutionSessionLookupHandleResultFunction)(LLVMErrorRef Error, LLVMOrcCSymbolMapPairs Result,
    size_t Count, void *Context);

typedef struct {
  LLVMOrcSymbolStringPoolEntryRef Name;
  LLVMOrcSymbolLookupFlags LookupFlags;
} LLVMOrcCLookupSetElement;

typedef LLVMOrcCLookupSetElement *LLVMOrcCLookupSet;
typedef LLVMErrorRef (*LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction)(LLVMOrcDefinitionGeneratorRef Generator,
    void *Context, LLVMOrcLookupStateRef *State, LLVMOrcLookupKind Kind, LLVMOrcJITDylibRef Dylib,
    LLVMOrcJITDylibLookupFlags Flags, LLVMOrcCLookupSet Names, size_t Count);
typedef struct LLVMOrcOpaqueMaterializationUnit *LLVMOrcMaterializationUnitRef;
typedef void (*LLVMOrcMaterializationUnitMaterializeFunction)(void *Context,
    LLVMOrcMaterializationResponsibilityRef Responsibility);
typedef void (*LLVMOrcMaterializationUnitDiscardFunction)(void *Context, LLVMOrcJITDylibRef Dylib,
    LLVMOrcSymbolStringPoolEntryRef Name);
typedef void (*LLVMOrcMaterializationUnitDestroyFunction)(void *Context);
LLVM_C_ABI LLVMOrcResourceTrackerRef LLVMOrcJITDylibCreateResourceTracker(LLVMOrcJITDylibRef Dylib);
LLVM_C_ABI LLVMOrcResourceTrackerRef LLVMOrcJITDylibGetDefaultResourceTracker(LLVMOrcJITDylibRef Dylib);
LLVM_C_ABI void LLVMOrcReleaseResourceTracker(LLVMOrcResourceTrackerRef Tracker);
LLVM_C_ABI void LLVMOrcResourceTrackerTransferTo(LLVMOrcResourceTrackerRef From, LLVMOrcResourceTrackerRef To);

/* Code that other modules were linked to stays in memory until they go too. */
LLVM_C_ABI LLVMErrorRef LLVMOrcResourceTrackerRemove(LLVMOrcResourceTrackerRef Tracker);

LLVM_C_ABI LLVMErrorRef LLVMOrcJITDylibClear(LLVMOrcJITDylibRef Dylib);
LLVM_C_ABI void LLVMOrcJITDylibAddGenerator(LLVMOrcJITDylibRef Dylib, LLVMOrcDefinitionGeneratorRef Generator);
LLVM_C_ABI void LLVMOrcDisposeDefinitionGenerator(LLVMOrcDefinitionGeneratorRef Generator);
LLVM_C_ABI LLVMOrcDefinitionGeneratorRef LLVMOrcCreateCustomCAPIDefinitionGenerator(LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction Generate,
    void *Context, LLVMOrcDisposeCAPIDefinitionGeneratorFunction Dispose);
LLVM_C_ABI void LLVMOrcLookupStateContinueLookup(LLVMOrcLookupStateRef State, LLVMErrorRef Error);
LLVM_C_ABI LLVMErrorRef LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(LLVMOrcDefinitionGeneratorRef *OutGenerator,
    char Prefix, LLVMOrcSymbolPredicate Filter, void *Context);
LLVM_C_ABI LLVMErrorRef LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(LLVMOrcDefinitionGeneratorRef *OutGenerator,
    const char *Path, char Prefix, LLVMOrcSymbolPredicate Filter, void *Context);
LLVM_C_ABI LLVMErrorRef LLVMOrcCreateStaticLibrarySearchGeneratorForPath(LLVMOrcDefinitionGeneratorRef *OutGenerator,
    LLVMOrcObjectLayerRef Layer, const char *Path);
LLVM_C_ABI LLVMErrorRef LLVMOrcObjectLayerAddObjectFile(LLVMOrcObjectLayerRef Jit, LLVMOrcJITDylibRef Dylib,
    LLVMMemoryBufferRef Buffer);
LLVM_C_ABI LLVMErrorRef LLVMOrcObjectLayerAddObjectFileWithRT(LLVMOrcObjectLayerRef Jit,
    LLVMOrcResourceTrackerRef Tracker, LLVMMemoryBufferRef Buffer);
LLVM_C_ABI void LLVMOrcObjectLayerEmit(LLVMOrcObjectLayerRef Jit,
    LLVMOrcMaterializationResponsibilityRef Responsibility, LLVMMemoryBufferRef Buffer);

/* Does nothing: the layer is a part of its JIT. */
LLVM_C_ABI void LLVMOrcDisposeObjectLayer(LLVMOrcObjectLayerRef Layer);

LLVM_C_ABI void LLVMOrcIRTransformLayerEmit(LLVMOrcIRTransformLayerRef Jit,
    LLVMOrcMaterializationResponsibilityRef Responsibility, LLVMOrcThreadSafeModuleRef Module);
LLVM_C_ABI void LLVMOrcIRTransformLayerSetTransform(LLVMOrcIRTransformLayerRef Jit,
    LLVMOrcIRTransformLayerTransformFunction Transform, void *Context);
LLVM_C_ABI void LLVMOrcObjectTransformLayerSetTransform(LLVMOrcObjectTransformLayerRef Jit,
    LLVMOrcObjectTransformLayerTransformFunction Transform, void *Context);
LLVM_C_ABI LLVMOrcDumpObjectsRef LLVMOrcCreateDumpObjects(const char *Folder, const char *Name);
LLVM_C_ABI void LLVMOrcDisposeDumpObjects(LLVMOrcDumpObjectsRef Dumper);
LLVM_C_ABI LLVMErrorRef LLVMOrcDumpObjects_CallOperator(LLVMOrcDumpObjectsRef Dumper, LLVMMemoryBufferRef *Buffer);
LLVM_C_ABI LLVMOrcMaterializationUnitRef LLVMOrcLazyReexports(LLVMOrcLazyCallThroughManagerRef Calls,
    LLVMOrcIndirectStubsManagerRef Stubs, LLVMOrcJITDylibRef Source, LLVMOrcCSymbolAliasMapPairs Aliases, size_t Count);
LLVM_C_ABI LLVMOrcIndirectStubsManagerRef LLVMOrcCreateLocalIndirectStubsManager(const char *Triple);
LLVM_C_ABI void LLVMOrcDisposeIndirectStubsManager(LLVMOrcIndirectStubsManagerRef Manager);
LLVM_C_ABI LLVMErrorRef LLVMOrcCreateLocalLazyCallThroughManager(const char *Triple, LLVMOrcExecutionSessionRef Jit,
    LLVMOrcJITTargetAddress ErrorHandler, LLVMOrcLazyCallThroughManagerRef *OutManager);
LLVM_C_ABI void LLVMOrcDisposeLazyCallThroughManager(LLVMOrcLazyCallThroughManagerRef Manager);
LLVM_C_ABI LLVMErrorRef LLVMOrcJITTargetMachineBuilderDetectHost(LLVMOrcJITTargetMachineBuilderRef *OutBuilder);
LLVM_C_ABI LLVMOrcJITTargetMachineBuilderRef LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(LLVMTargetMachineRef Machine);
LLVM_C_ABI void LLVMOrcDisposeJITTargetMachineBuilder(LLVMOrcJITTargetMachineBuilderRef Builder);
LLVM_C_ABI char *LLVMOrcJITTargetMachineBuilderGetTargetTriple(LLVMOrcJITTargetMachineBuilderRef Builder);
LLVM_C_ABI void LLVMOrcJITTargetMachineBuilderSetTargetTriple(LLVMOrcJITTargetMachineBuilderRef Builder,
    const char *Triple);
LLVM_C_ABI LLVMOrcThreadSafeContextRef LLVMOrcCreateNewThreadSafeContext(void);
LLVM_C_ABI LLVMOrcThreadSafeContextRef LLVMOrcCreateNewThreadSafeContextFromLLVMContext(LLVMContextRef Context);
LLVM_C_ABI void LLVMOrcDisposeThreadSafeContext(LLVMOrcThreadSafeContextRef Context);
LLVM_C_ABI LLVMOrcThreadSafeModuleRef LLVMOrcCreateNewThreadSafeModule(LLVMModuleRef Module,
    LLVMOrcThreadSafeContextRef Context);
LLVM_C_ABI void LLVMOrcDisposeThreadSafeModule(LLVMOrcThreadSafeModuleRef Module);
LLVM_C_ABI LLVMErrorRef LLVMOrcThreadSafeModuleWithModuleDo(LLVMOrcThreadSafeModuleRef Module,
    LLVMOrcGenericIRModuleOperationFunction Operation, void *Context);
LLVM_C_ABI void LLVMOrcDisposeMaterializationResponsibility(LLVMOrcMaterializationResponsibilityRef Responsibility);
LLVM_C_ABI LLVMOrcJITDylibRef LLVMOrcMaterializationResponsibilityGetTargetDylib(LLVMOrcMaterializationResponsibilityRef Responsibility);
LLVM_C_ABI LLVMOrcExecutionSessionRef LLVMOrcMaterializationResponsibilityGetExecutionSession(LLVMOrcMaterializationResponsibilityRef Responsibility);
LLVM_C_ABI LLVMOrcCSymbolFlagsMapPairs LLVMOrcMaterializationResponsibilityGetSymbols(LLVMOrcMaterializationResponsibilityRef Responsibility,
    size_t *OutCount);
LLVM_C_ABI void LLVMOrcDisposeCSymbolFlagsMap(LLVMOrcCSymbolFlagsMapPairs Pairs);
LLVM_C_ABI LLVMOrcSymbolStringPoolEntryRef LLVMOrcMaterializationResponsibilityGetInitializerSymbol(LLVMOrcMaterializationResponsibilityRef Responsibility);

/* All of the unit's symbols count as requested. */
LLVM_C_ABI LLVMOrcSymbolStringPoolEntryRef *LLVMOrcMaterializationResponsibilityGetRequestedSymbols(LLVMOrcMaterializationResponsibilityRef Responsibility,
    size_t *OutCount);

LLVM_C_ABI void LLVMOrcDisposeSymbols(LLVMOrcSymbolStringPoolEntryRef *Symbols);
LLVM_C_ABI LLVMErrorRef LLVMOrcMaterializationResponsibilityNotifyResolved(LLVMOrcMaterializationResponsibilityRef Responsibility,
    LLVMOrcCSymbolMapPairs Pairs, size_t Count);

/* The dependencies are not looked at: the client has looked them up, and so they are linked. */
LLVM_C_ABI LLVMErrorRef LLVMOrcMaterializationResponsibilityNotifyEmitted(LLVMOrcMaterializationResponsibilityRef Responsibility,
    LLVMOrcCSymbolDependenceGroup *Groups, size_t Count);

LLVM_C_ABI void LLVMOrcMaterializationResponsibilityFailMaterialization(LLVMOrcMaterializationResponsibilityRef Responsibility);

/* The unit must have all of the symbols. */
LLVM_C_ABI LLVMErrorRef LLVMOrcMaterializationResponsibilityReplace(LLVMOrcMaterializationResponsibilityRef Responsibility,
    LLVMOrcMaterializationUnitRef Unit);

/* Not implemented: it returns an error. */
LLVM_C_ABI LLVMErrorRef LLVMOrcMaterializationResponsibilityDefineMaterializing(LLVMOrcMaterializationResponsibilityRef Responsibility,
    LLVMOrcCSymbolFlagsMapPairs Pairs, size_t Count);

/* Not implemented: it returns an error. */
LLVM_C_ABI LLVMErrorRef LLVMOrcMaterializationResponsibilityDelegate(LLVMOrcMaterializationResponsibilityRef Responsibility,
    LLVMOrcSymbolStringPoolEntryRef *Symbols, size_t Count, LLVMOrcMaterializationResponsibilityRef *OutResponsibility);

LLVM_C_ABI void LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcExecutionSessionRef Jit,
    LLVMOrcErrorReporterFunction Reporter, void *Context);
LLVM_C_ABI LLVMOrcSymbolStringPoolRef LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcExecutionSessionRef Jit);
LLVM_C_ABI LLVMOrcSymbolStringPoolEntryRef LLVMOrcExecutionSessionIntern(LLVMOrcExecutionSessionRef Jit,
    const char *Name);

/* `handle_result` is called before this returns. */
LLVM_C_ABI void LLVMOrcExecutionSessionLookup(LLVMOrcExecutionSessionRef Jit, LLVMOrcLookupKind Kind,
    LLVMOrcCJITDylibSearchOrder Order, size_t OrderLen, LLVMOrcCLookupSet Symbols, size_t Count,
    LLVMOrcExecutionSessionLookupHandleResultFunction HandleResult, void *Context);

LLVM_C_ABI LLVMOrcJITDylibRef LLVMOrcExecutionSessionCreateBareJITDylib(LLVMOrcExecutionSessionRef Jit,
    const char *Name);
LLVM_C_ABI LLVMErrorRef LLVMOrcExecutionSessionCreateJITDylib(LLVMOrcExecutionSessionRef Jit,
    LLVMOrcJITDylibRef *OutDylib, const char *Name);
LLVM_C_ABI LLVMOrcJITDylibRef LLVMOrcExecutionSessionGetJITDylibByName(LLVMOrcExecutionSessionRef Jit,
    const char *Name);
LLVM_C_ABI void LLVMOrcSymbolStringPoolClearDeadEntries(LLVMOrcSymbolStringPoolRef Pool);
LLVM_C_ABI void LLVMOrcRetainSymbolStringPoolEntry(LLVMOrcSymbolStringPoolEntryRef Entry);
LLVM_C_ABI void LLVMOrcReleaseSymbolStringPoolEntry(LLVMOrcSymbolStringPoolEntryRef Entry);
LLVM_C_ABI const char *LLVMOrcSymbolStringPoolEntryStr(LLVMOrcSymbolStringPoolEntryRef Entry);
LLVM_C_ABI void LLVMOrcDisposeMaterializationUnit(LLVMOrcMaterializationUnitRef Unit);

/* `discard` is never called: a weak symbol that another overrides stays, in case that one is removed. */
LLVM_C_ABI LLVMOrcMaterializationUnitRef LLVMOrcCreateCustomMaterializationUnit(const char *Name, void *Context,
    LLVMOrcCSymbolFlagsMapPairs Pairs, size_t Count, LLVMOrcSymbolStringPoolEntryRef Initializer,
    LLVMOrcMaterializationUnitMaterializeFunction Materialize, LLVMOrcMaterializationUnitDiscardFunction Discard,
    LLVMOrcMaterializationUnitDestroyFunction Destroy);

LLVM_C_ABI LLVMOrcMaterializationUnitRef LLVMOrcAbsoluteSymbols(LLVMOrcCSymbolMapPairs Pairs, size_t Count);
LLVM_C_ABI LLVMErrorRef LLVMOrcJITDylibDefine(LLVMOrcJITDylibRef Dylib, LLVMOrcMaterializationUnitRef Unit);

LLVM_C_EXTERN_C_END

#endif
