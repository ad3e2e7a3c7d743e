// The execution engine.
#include "running.h"
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/Support.h>
#include <sys/mman.h>

static int64_t triple(int64_t x) { return 3 * x; }
static int64_t outside = 100;

static const char FIRST[] =
    "@state = global i64 0\n@outside = external global i64\n"
    "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]\n"
    "@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @end, ptr null}]\n"
    "declare i64 @triple(i64)\ndeclare i64 @later()\ndeclare i64 @strlen(ptr)\n"
    "define void @start() {\n store i64 5, ptr @state\n ret void\n}\n"
    "define void @end() {\n store i64 -5, ptr @state\n ret void\n}\n"
    "define i64 @sum() {\n %a = call i64 @later()\n %b = call i64 @triple(i64 %a)\n %c = load i64, ptr @outside\n"
    " %d = add i64 %b, %c\n ret i64 %d\n}\n"
    "define i32 @main(i32 %argc, ptr %argv) {\n %at = getelementptr ptr, ptr %argv, i64 1\n %word = load ptr, ptr %at\n"
    " %n = call i64 @strlen(ptr %word)\n %m = trunc i64 %n to i32\n %r = add i32 %m, %argc\n ret i32 %r\n}\n"
    "define i32 @negate(i32 %x) {\n %y = sub i32 0, %x\n ret i32 %y\n}\n"
    "define float @half() {\n ret float 0.5\n}\n";

static void modules_and_mappings(LLVMContextRef context) {
    LLVMModuleRef first = parse(context, FIRST), second = LLVMModuleCreateWithNameInContext("second", context), back;
    LLVMExecutionEngineRef engine;
    char *message;
    SHOW(LLVMCreateJITCompilerForModule(&engine, first, 0, &message));
    LLVMAddModule(engine, second);
    // A module may still grow once the engine has it.
    LLVMTypeRef i64 = LLVMInt64TypeInContext(context), i32 = LLVMInt32TypeInContext(context);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMValueRef later = LLVMAddFunction(second, "later", LLVMFunctionType(i64, NULL, 0, 0)), function;
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, later, ""));
    LLVMBuildRet(builder, LLVMConstInt(i64, 7, 0));
    LLVMDisposeBuilder(builder);
    LLVMAddGlobalMapping(engine, LLVMGetNamedFunction(first, "triple"), triple);
    LLVMAddSymbol("outside", &outside);

    SHOW(((int64_t (*)(void))LLVMGetFunctionAddress(engine, "sum"))());
    SHOW(LLVMGetFunctionAddress(engine, "absent"));
    int64_t *state = (int64_t *)LLVMGetGlobalValueAddress(engine, "state");
    SHOW(*state);
    LLVMRunStaticConstructors(engine);
    SHOW(*state);
    LLVMRunStaticDestructors(engine);
    SHOW(*state);
    SHOW(((int64_t (*)(void))LLVMGetPointerToGlobal(engine, later))());
    SHOW(LLVMFindFunction(engine, "triple", &function));
    SHOW(LLVMFindFunction(engine, "main", &function));
    const char *words[] = {"program", "four"}, *environment[] = {NULL};
    SHOW(LLVMRunFunctionAsMain(engine, function, 2, words, environment));

    LLVMGenericValueRef argument = LLVMCreateGenericValueOfInt(i32, 9, 1);
    LLVMGenericValueRef result = LLVMRunFunction(engine, LLVMGetNamedFunction(first, "negate"), 1, &argument);
    SHOW(LLVMGenericValueToInt(result, 1));
    SHOW(LLVMGenericValueIntWidth(result));
    LLVMGenericValueRef half = LLVMRunFunction(engine, LLVMGetNamedFunction(first, "half"), 0, NULL);
    SHOW(100 * LLVMGenericValueToFloat(LLVMFloatTypeInContext(context), half));
    LLVMDisposeGenericValue(argument), LLVMDisposeGenericValue(result), LLVMDisposeGenericValue(half);

    SHOW(LLVMRemoveModule(engine, second, &back, &message));
    LLVMDisposeModule(back);
    SHOW(((int64_t (*)(void))LLVMGetFunctionAddress(engine, "sum"))());
    SHOW(LLVMPointerSize(LLVMGetExecutionEngineTargetData(engine)));
    SHOW(LLVMExecutionEngineGetErrMsg(engine, &message));
    LLVMDisposeExecutionEngine(engine);
}

enum { HALF = 1 << 16 };
typedef struct { uint8_t *start; size_t used[2]; } Arena;

static uint8_t *take(Arena *arena, int half, uintptr_t size, unsigned align) {
    size_t offset = (arena->used[half] + align - 1) / align * align;
    arena->used[half] = offset + size;
    return arena->start + half * HALF + offset;
}
static uint8_t *code(void *arena, uintptr_t size, unsigned align, unsigned id, const char *name) { return take(arena, 0, size, align); }
static uint8_t *data(void *arena, uintptr_t size, unsigned align, unsigned id, const char *name, LLVMBool is_constant) {
    return take(arena, 1, size, align);
}
static LLVMBool finalize(void *arena, char **message) { return mprotect(((Arena *)arena)->start, HALF, PROT_READ | PROT_EXEC); }
static void destroy(void *arena) { SHOW(munmap(((Arena *)arena)->start, 2 * HALF)); }

static void memory_manager(LLVMContextRef context) {
    Arena arena = {mmap(NULL, 2 * HALF, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    memset(arena.start, 0xff, 2 * HALF);
    struct LLVMMCJITCompilerOptions options;
    LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
    options.MCJMM = LLVMCreateSimpleMCJITMemoryManager(&arena, code, data, finalize, destroy);
    LLVMModuleRef module = parse(context, "@step = constant i64 4, align 64\n@count = global i64 0\n"
                                          "define i64 @next() {\n %by = load volatile i64, ptr @step\n"
                                          " %old = atomicrmw add ptr @count, i64 %by monotonic\n ret i64 %old\n}");
    LLVMExecutionEngineRef engine;
    char *message;
    SHOW(LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &message));
    int64_t (*next)(void) = (int64_t (*)(void))LLVMGetFunctionAddress(engine, "next");
    SHOW(((uint8_t *)next - arena.start) / HALF);
    SHOW(((uint8_t *)LLVMGetGlobalValueAddress(engine, "count") - arena.start) / HALF);
    SHOW(LLVMGetGlobalValueAddress(engine, "step") % 64);
    SHOW(next());
    SHOW(next());
    LLVMDisposeExecutionEngine(engine);
}

int main(void) {
    initialize();
    LLVMLinkInMCJIT();
    LLVMContextRef context = LLVMContextCreate();
    modules_and_mappings(context);
    memory_manager(context);
    LLVMContextDispose(context);
}
