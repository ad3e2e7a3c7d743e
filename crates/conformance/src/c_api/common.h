// What the programs share. Each prints all that it learns, and is run against both libraries.
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef Block;
typedef LLVMMetadataRef Md;

#define COUNT(array) (sizeof(array) / sizeof *(array))
// An array and its length, or a string and its length, as two arguments.
#define LIST(type, ...) (type[]){__VA_ARGS__}, COUNT(((type[]){__VA_ARGS__}))
#define TEXT(literal) literal, sizeof(literal) - 1
#define NUMBER(expression) printf("%s = %lld\n", #expression, (long long)(expression))

static LLVMContextRef context;
static LLVMBuilderRef b;
static Type i1, i8, i32, i64, f32, f64, ptr, none;

static inline void say(char *message) {
    puts(message);
    LLVMDisposeMessage(message);
}

static inline void show(Value value) { say(LLVMPrintValueToString(value)); }
static inline void show_module(LLVMModuleRef module) { say(LLVMPrintModuleToString(module)); }
static inline Value int32(int value) { return LLVMConstInt(i32, value, 1); }

// The libraries' messages differ, so only the verdict is printed.
static inline void verdict(LLVMModuleRef module) {
    char *message;
    int broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    printf("broken: %d, has a message: %d\n", broken, *message != 0);
    fputs(message, stderr);
    LLVMDisposeMessage(message);
}

static inline void start(void) {
    context = LLVMContextCreate();
    b = LLVMCreateBuilderInContext(context);
    i1 = LLVMInt1TypeInContext(context);
    i8 = LLVMInt8TypeInContext(context);
    i32 = LLVMInt32TypeInContext(context);
    i64 = LLVMInt64TypeInContext(context);
    f32 = LLVMFloatTypeInContext(context);
    f64 = LLVMDoubleTypeInContext(context);
    ptr = LLVMPointerTypeInContext(context, 0);
    none = LLVMVoidTypeInContext(context);
}

static inline int finish(void) {
    LLVMDisposeBuilder(b);
    LLVMContextDispose(context);
    return 0;
}

// Adds a function, and puts the builder into its entry block.
static inline Value define(LLVMModuleRef module, const char *name, Type result, Type *params, unsigned count) {
    Value function = LLVMAddFunction(module, name, LLVMFunctionType(result, params, count, 0));
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, function, "entry"));
    return function;
}

static inline LLVMModuleRef parse(LLVMMemoryBufferRef buffer) {
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(context, buffer, &module, &message)) {
        fputs(message, stderr);
        exit(1);
    }
    return module;
}

static inline LLVMModuleRef parse_text(const char *text) {
    return parse(LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "text"));
}

static inline LLVMModuleRef parse_file(const char *path) {
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        fputs(message, stderr);
        exit(1);
    }
    return parse(buffer);
}

#define EACH_FUNCTION(f, module) for (Value f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
#define EACH_VARIABLE(v, module) for (Value v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v))
#define EACH_ALIAS(a, module) for (Value a = LLVMGetFirstGlobalAlias(module); a; a = LLVMGetNextGlobalAlias(a))
#define EACH_BLOCK(block, f) for (Block block = LLVMGetFirstBasicBlock(f); block; block = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(i, block) for (Value i = LLVMGetFirstInstruction(block); i; i = LLVMGetNextInstruction(i))
