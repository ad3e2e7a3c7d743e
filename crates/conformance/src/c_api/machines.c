// Targets, data layouts, output, and pipelines.
#include "running.h"
#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

static const char TWO_FUNCTIONS[] =
    "@unused = internal global i32 0\n"
    "define internal i32 @identity(i32 %x) {\n %p = alloca i32\n store i32 %x, ptr %p\n %y = load i32, ptr %p\n ret i32 %y\n}\n"
    "define i32 @outer() {\n %p = alloca i32\n store i32 -4, ptr %p\n %y = load i32, ptr %p\n"
    " %z = call i32 @identity(i32 %y)\n ret i32 %z\n}\n";

static void show_opcodes(LLVMModuleRef module) {
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        size_t length;
        printf("%s:", LLVMGetValueName2(f, &length));
        for (LLVMValueRef i = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(f)); i; i = LLVMGetNextInstruction(i))
            printf(" %d", LLVMGetInstructionOpcode(i));
        puts("");
    }
    SHOW(LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
}

static void layouts_and_output(LLVMContextRef context, const char *triple) {
    LLVMTargetMachineRef machine = machine_for(triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    puts(LLVMGetTargetName(LLVMGetTargetMachineTarget(machine)));
    say(LLVMCopyStringRepOfTargetData(layout));
    LLVMTypeRef fields[] = {LLVMInt8TypeInContext(context), LLVMInt128TypeInContext(context), LLVMInt16TypeInContext(context)};
    LLVMTypeRef record = LLVMStructTypeInContext(context, fields, 3, 0);
    SHOW(LLVMABISizeOfType(layout, record));
    SHOW(LLVMOffsetOfElement(layout, record, 2));
    SHOW(LLVMElementAtOffset(layout, record, 17));
    SHOW(LLVMPreferredAlignmentOfType(layout, fields[2]));
    SHOW(LLVMGetIntTypeWidth(LLVMIntPtrTypeForASInContext(context, layout, 270)));
    for (int kind = LLVMAssemblyFile; kind <= LLVMObjectFile && strstr(triple, "linux"); kind++) {
        LLVMModuleRef module = parse(context, TWO_FUNCTIONS);
        LLVMMemoryBufferRef output;
        char *message;
        SHOW(LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &message, &output));
        const char *bytes = LLVMGetBufferStart(output);
        SHOW(kind == LLVMObjectFile ? bytes[18] : strstr(bytes, "outer:") != NULL);
        SHOW(LLVMTargetMachineEmitToFile(machine, module, "/no/such/folder/x", kind, &message));
        say(message);
        puts(LLVMGetDataLayoutStr(module));
        LLVMDisposeMemoryBuffer(output);
        LLVMDisposeModule(module);
    }
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(machine);
}

static void pipelines(LLVMContextRef context) {
    LLVMTargetMachineRef machine = host_machine();
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetVerifyEach(options, 1);
    LLVMPassBuilderOptionsSetLoopUnrolling(options, 0);
    const char *texts[] = {
        "default<O0>", "default<O2>", "mem2reg", "sroa,instcombine<no-verify-fixpoint>,reassociate,gvn,simplifycfg",
        "annotation2metadata,forceattrs,function<eager-inv>(sroa<modify-cfg>,early-cse<>,bdce),"
        "coro-cond(coro-early),cgscc(devirt<4>(inline,function(loop-mssa(loop-simplifycfg,licm)))),globaldce,verify",
    };
    for (unsigned i = 0; i < sizeof texts / sizeof *texts; i++) {
        LLVMModuleRef module = parse(context, TWO_FUNCTIONS);
        must(LLVMRunPasses(module, texts[i], i % 2 ? machine : NULL, options));
        show_opcodes(module);
        LLVMDisposeModule(module);
    }
    LLVMModuleRef module = parse(context, TWO_FUNCTIONS);
    must(LLVMRunPassesOnFunction(LLVMGetNamedFunction(module, "outer"), "mem2reg,instcombine<no-verify-fixpoint>", machine, options));
    show_opcodes(module);
    SHOW(fails_with(LLVMRunPasses(module, "sroaa", machine, options), "unknown pass name 'sroaa'"));
    SHOW(fails_with(LLVMRunPassesOnFunction(LLVMGetFirstFunction(module), "globaldce", machine, options), "globaldce"));
    LLVMDisposeModule(module);
    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeTargetMachine(machine);
}

int main(void) {
    initialize();
    LLVMContextRef context = LLVMContextCreate();
    const char *triples[] = {"x86_64-linux-gnu", "aarch64-unknown-linux-gnu", "arm64-apple-macosx14", "x86_64-pc-windows"};
    for (int i = 0; i < 4; i++) layouts_and_output(context, triples[i]);
    const char *spellings[] = {"x86_64-linux-gnu", "aarch64-linux", "arm-none-eabi", "x86_64-w64-mingw32", "x86_64-pc-windows",
                               "wasm32-unknown-unknown", "arm64-apple-darwin23", "x86_64--linux-musl", "x86_64"};
    for (int i = 0; i < 9; i++) say(LLVMNormalizeTargetTriple(spellings[i]));
    LLVMTargetRef target;
    char *message;
    SHOW(LLVMGetTargetFromTriple("nonsense", &target, &message));
    say(message);
    pipelines(context);

    LLVMErrorRef error = LLVMCreateStringError("mine");
    SHOW(LLVMGetErrorTypeId(error) == LLVMGetStringErrorTypeId());
    SHOW(fails_with(error, "mine"));
    LLVMAddSymbol("added", &target);
    SHOW(LLVMSearchForAddressOfSymbol("added") == &target);
    SHOW(LLVMLoadLibraryPermanently("libm.so.6"));
    SHOW(LLVMLoadLibraryPermanently("/no/such/library.so"));
    SHOW(LLVMSearchForAddressOfSymbol("cbrt") != NULL);
    LLVMContextDispose(context);
}
