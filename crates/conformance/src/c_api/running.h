// What the programs that compile and run modules share.
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))

static inline void must(LLVMErrorRef error) {
    if (error) {
        fprintf(stderr, "%s\n", LLVMGetErrorMessage(error));
        exit(1);
    }
}

// Whether there is an error whose message holds `part`.
static inline int fails_with(LLVMErrorRef error, const char *part) {
    if (!error) return 0;
    char *text = LLVMGetErrorMessage(error);
    int holds = strstr(text, part) != NULL;
    LLVMDisposeErrorMessage(text);
    return holds;
}

static inline void say(char *message) {
    puts(message);
    LLVMDisposeMessage(message);
}

static inline LLVMModuleRef parse(LLVMContextRef context, const char *text) {
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(context, LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "test"), &module, &message)) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
    return module;
}

static inline LLVMTargetMachineRef machine_for(const char *triple) {
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) exit(1);
    return LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
}

static inline LLVMTargetMachineRef host_machine(void) {
    char *triple = LLVMGetDefaultTargetTriple();
    LLVMTargetMachineRef machine = machine_for(triple);
    LLVMDisposeMessage(triple);
    return machine;
}

static inline void initialize(void) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    LLVMInitializeAllDisassemblers();
}
