// Reads, writes, clones and links modules.
#include "common.h"

static void report(LLVMDiagnosticInfoRef diagnostic, void *label) {
    printf("%s: severity %d\n", (char *)label, LLVMGetDiagInfoSeverity(diagnostic));
}

static int by_name(const void *a, const void *b) {
    return strcmp(LLVMGetValueName(*(Value *)a), LLVMGetValueName(*(Value *)b));
}

// The order of linked globals is not specified.
static void link_and_show(const char *first, const char *second) {
    LLVMModuleRef module = parse_text(first);
    int failed = LLVMLinkModules2(module, parse_text(second));
    printf("failed: %d\n", failed);
    Value globals[32];
    int count = 0;
    EACH_VARIABLE (v, module) globals[count++] = v;
    EACH_FUNCTION (f, module) globals[count++] = f;
    qsort(globals, count, sizeof *globals, by_name);
    for (int i = 0; i < count && !failed; i++) show(globals[i]);
    Md flag = LLVMGetModuleFlag(module, TEXT("level"));
    if (flag && !failed) show(LLVMMetadataAsValue(context, flag));
    if (!failed) verdict(module);
    LLVMDisposeModule(module);
}

int main(void) {
    start();
    LLVMContextSetDiagnosticHandler(context, report, "diagnostic");
    link_and_show(
        "@a = external global i32  @w = weak global i32 1  @c = common global i8 0  @k = internal global i8 1\n"
        "@list = appending global [1 x ptr] [ptr @k]  declare hidden void @f()\n"
        "define void @g() { call void @f()  ret void }",
        "@a = global i32 2  @w = global i32 3  @c = common global i64 0  @l = global i8 2\n"
        "@list = appending global [1 x ptr] [ptr @used]  declare void @g()  declare void @never()\n"
        "define void @f() { call void @g()  ret void }  define linkonce_odr void @unused() { ret void }\n"
        "define internal void @used() { ret void }");
    link_and_show("$k = comdat any  @k = linkonce_odr global i32 1, comdat",
                  "$k = comdat any  @k = linkonce_odr global i32 2, comdat  @p = global ptr @k");
    link_and_show("define void @f() { ret void }", "define void @f() { ret void }");
    link_and_show("target triple = \"x86_64-unknown-linux-gnu\"", "target triple = \"aarch64-unknown-linux-gnu\"");
    for (int behavior = 1; behavior <= 8; behavior += behavior == 2 ? 5 : 1) {
        char texts[2][100];
        for (int i = 0; i < 2; i++)
            sprintf(texts[i], "!llvm.module.flags = !{!0} !0 = !{i32 %d, !\"level\", i32 %d}", behavior, i);
        link_and_show(texts[0], texts[1]);
    }

    LLVMModuleRef module =
        parse_text("@t = global ptr blockaddress(@f, %next), !own !0\n"
                   "define i32 @f(i32 %x) { br label %next\n"
                   "next: %y = phi i32 [ %x, %0 ], [ %z, %next ]  %z = add i32 %y, 1  br label %next, !llvm.loop !1 }\n"
                   "!0 = !{ptr @f}  !1 = distinct !{!1}");
    LLVMModuleRef clone = LLVMCloneModule(module);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMDisposeModule(module);
    show_module(clone);
    NUMBER(LLVMParseBitcodeInContext2(context, bitcode, &module));
    LLVMDisposeMemoryBuffer(bitcode);
    show_module(module);

    char *message;
    LLVMMemoryBufferRef junk = LLVMCreateMemoryBufferWithMemoryRange(TEXT("junk"), "junk", 1);
    NUMBER(LLVMParseBitcodeInContext2(context, junk, &module));
    NUMBER(LLVMParseIRInContext(context, junk, &module, &message));
    printf("%.16s\n", message);
    LLVMDisposeMessage(message);
    NUMBER(LLVMCreateMemoryBufferWithContentsOfFile("no such file", &junk, &message));
    say(message);
    return finish();
}
