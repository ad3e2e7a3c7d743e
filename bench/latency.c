// The JIT's latency, through LLVM's C API: each round builds a small function, compiles it, runs it and removes it.
// Usage: latency LEVEL ROUNDS. It links with libLLVM or with liblimpid_llvm, and the checksum is the same with both.
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { STEPS = 24, INPUTS = 32 };
enum { BUILD, OPTIMIZE, COMPILE, REMOVE, PHASES };

static double spent[PHASES];

// Charges the time since the last call to a phase, or to none.
static void charge(int phase) {
    static double last;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = time.tv_sec * 1e6 + time.tv_nsec / 1e3;
    if (phase < PHASES) spent[phase] += now - last;
    last = now;
}

static void check(LLVMErrorRef error) {
    if (!error) return;
    fprintf(stderr, "latency: %s\n", LLVMGetErrorMessage(error));
    exit(1);
}

// A hash of an array, whose steps depend on the round. The state is in memory, as a simple front end keeps it.
static LLVMModuleRef hash_module(LLVMContextRef context, uint64_t round) {
    static const LLVMOpcode OPERATIONS[] = {LLVMAdd, LLVMMul, LLVMXor, LLVMSub};
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("round", context);
    LLVMTypeRef word = LLVMInt64TypeInContext(context), parameters[] = {LLVMPointerTypeInContext(context, 0), word};
    LLVMValueRef function = LLVMAddFunction(module, "hash", LLVMFunctionType(word, parameters, 2, 0));
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, function, "");
    LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(context, function, "");
    LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(context, function, "");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);

    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMValueRef state = LLVMBuildAlloca(builder, word, ""), left = LLVMBuildAlloca(builder, word, "");
    LLVMBuildStore(builder, LLVMConstInt(word, round, 0), state);
    LLVMBuildStore(builder, LLVMGetParam(function, 1), left);
    LLVMBuildBr(builder, loop);

    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef index = LLVMBuildSub(builder, LLVMBuildLoad2(builder, word, left, ""), LLVMConstInt(word, 1, 0), "");
    LLVMValueRef input = LLVMBuildLoad2(builder, word, LLVMBuildGEP2(builder, word, LLVMGetParam(function, 0), &index, 1, ""), "");
    for (int step = 0; step < STEPS; step++) {
        uint64_t choice = (round * STEPS + step + 1) * 0x9e3779b97f4a7c15u;
        LLVMValueRef old = LLVMBuildLoad2(builder, word, state, "");
        LLVMValueRef shifted = LLVMBuildLShr(builder, old, LLVMConstInt(word, 1 + (choice >> 40) % 31, 0), "");
        LLVMValueRef mixed = LLVMBuildBinOp(builder, OPERATIONS[choice >> 62], old, input, "");
        LLVMBuildStore(builder, LLVMBuildXor(builder, mixed, shifted, ""), state);
    }
    LLVMBuildStore(builder, index, left);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, index, ""), end, loop);

    LLVMPositionBuilderAtEnd(builder, end);
    LLVMBuildRet(builder, LLVMBuildLoad2(builder, word, state, ""));
    LLVMDisposeBuilder(builder);
    return module;
}

static LLVMTargetMachineRef host_machine(int level) {
    char *triple = LLVMGetDefaultTargetTriple(), *message;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) check(LLVMCreateStringError(message));
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triple, "", "", level, LLVMRelocPIC, LLVMCodeModelJITDefault);
    LLVMDisposeMessage(triple);
    return machine;
}

int main(int argc, char **argv) {
    int level = argc == 3 ? atoi(argv[1]) : -1, rounds = argc == 3 ? atoi(argv[2]) : 0;
    if (level < 0 || level > 3 || rounds < 1) check(LLVMCreateStringError("usage: latency 0|1|2|3 ROUNDS"));
    char pipeline[16];
    snprintf(pipeline, sizeof pipeline, "default<O%d>", level);
    uint64_t inputs[INPUTS], checksum = 0;
    for (int i = 0; i < INPUTS; i++) inputs[i] = 2 * i * i + 1;

    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMTargetMachineRef machine = host_machine(level);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(host_machine(level)));
    LLVMOrcLLJITRef jit;
    check(LLVMOrcCreateLLJIT(&jit, builder));

    for (int round = 0; round < rounds; round++) {
        charge(PHASES);
        LLVMContextRef context = LLVMContextCreate();
        LLVMModuleRef module = hash_module(context, round);
        charge(BUILD);
        if (level) check(LLVMRunPasses(module, pipeline, machine, options));
        charge(OPTIMIZE);
        LLVMOrcThreadSafeContextRef shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
        LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
        check(LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, tracker, LLVMOrcCreateNewThreadSafeModule(module, shared)));
        LLVMOrcDisposeThreadSafeContext(shared);
        LLVMOrcExecutorAddress address;
        check(LLVMOrcLLJITLookup(jit, &address, "hash"));
        charge(COMPILE);
        checksum += ((uint64_t (*)(uint64_t *, uint64_t))address)(inputs, INPUTS);
        charge(PHASES);
        check(LLVMOrcResourceTrackerRemove(tracker));
        LLVMOrcReleaseResourceTracker(tracker);
        charge(REMOVE);
    }
    check(LLVMOrcDisposeLLJIT(jit));
    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeTargetMachine(machine);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("checksum %016llx\n", (unsigned long long)checksum);
    printf("microseconds a round: build %.1f, optimize %.1f, compile and link %.1f, remove %.1f\n", spent[BUILD] / rounds,
           spent[OPTIMIZE] / rounds, spent[COMPILE] / rounds, spent[REMOVE] / rounds);
    printf("peak memory %ld KiB\n", usage.ru_maxrss);
}
