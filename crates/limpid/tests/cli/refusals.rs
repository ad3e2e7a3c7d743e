//! Files that are not ours, and input past a limit: each gets status 1 and a message that names the cause.

use crate::{Folder, PROGRAM, fails_saying};

#[track_caller]
fn is_refused(input: impl AsRef<[u8]>, words: &str) {
    let folder = Folder::new();
    folder.write("in.ll", input);
    for level in ["-O0", "-O2"] {
        fails_saying(&mut folder.limpid(&format!("llc -mtriple=x86_64-linux-gnu {level} in.ll")), words);
    }
    assert_eq!(folder.names(), ["in.ll"]);
}

#[test]
fn other_kinds_of_file_are_named() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    is_refused(utf16(&format!("\u{feff}{PROGRAM}"), u16::to_le_bytes), "UTF-16 text; save it as UTF-8");
    is_refused(utf16(PROGRAM, u16::to_le_bytes), "UTF-16LE text");
    is_refused(utf16(PROGRAM, u16::to_be_bytes), "UTF-16BE text");
    is_refused("#include <stdio.h>\nint main() {}\n", "C or C++ source, not LLVM IR; compile it with `clang");
    is_refused("\nint main() { return 0; }\n", "C or C++ source");
    is_refused("fn main() {}\n", "Rust source");
    is_refused("\t.text\nmain: ret\n", "assembly");
    is_refused(b"\x7fELF\x02\x01\x01\0", "an ELF object");
    is_refused(b"!<arch>\n", "an archive");
    is_refused(b"\x1f\x8b\x08\0", "compressed");
}

#[test]
fn what_copying_and_pasting_brings_is_named() {
    is_refused(PROGRAM.replace("add", "\x1b[1madd\x1b[0m"), "a terminal's colour code");
    is_refused(PROGRAM.replace("  ", "\u{a0}"), "the character U+00A0");
    is_refused("source_filename = \u{201c}a\u{201d}", "the character U+201C");
}

#[test]
fn another_target_is_named() {
    let folder = Folder::new();
    folder.write("in.ll", format!("target triple = \"wasm32-wasi\"\n{PROGRAM}"));
    fails_saying(&mut folder.limpid("llc in.ll"), "the target \"wasm32-wasi\" is not supported");
    is_refused("target datalayout = \"e-p:32:32\"", "is another target's");
}

#[test]
fn a_system_that_is_not_listed_is_named() {
    let folder = Folder::new();
    folder.write("in.ll", PROGRAM);
    fails_saying(&mut folder.limpid("llc -mtriple=x86_64-unknown-plan9 in.ll"), "no system or environment \"plan9\"");
}

#[test]
fn a_module_for_another_system_is_not_run() {
    let folder = Folder::new();
    folder.write("in.ll", PROGRAM);
    for triple in ["x86_64-unknown-haiku", "x86_64-linux-android30"] {
        fails_saying(&mut folder.limpid(&format!("run -mtriple={triple} in.ll")), "is for another system");
    }
}

#[test]
fn what_a_convention_cannot_honour_is_named() {
    is_refused("define ghccc void @f() { ret void }", "the calling convention ghccc");
    is_refused("define preserve_nonecc void @f(ptr swiftself %p) { ret void }", "swiftself");
    let list = "%list = alloca [3 x i64]\ncall void @llvm.va_start(ptr %list)";
    is_refused(format!("define preserve_nonecc void @f(...) {{\n{list}\nret void\n}}"), "unnamed arguments");
    is_refused(format!("define void @f(...) {{\n{list}\nva_arg ptr %list, <4 x i1>\nret void\n}}"), "va_arg of");
    is_refused(
        "define preserve_mostcc void @f(i64 %x) {\nmusttail call preserve_mostcc void @f(i64 1)\nret void\n}",
        "changes an argument in a callee-saved register",
    );
    is_refused(
        "define win64cc <8 x i64> @f() \"target-features\"=\"+avx512f\" { ret <8 x i64> zeroinitializer }",
        "a 512-bit register",
    );
}

#[test]
fn each_limit_is_named() {
    let function = |body: &str| format!("declare void @g(ptr)\ndefine void @f(ptr %p) {{\n{body}\nret void\n}}\n");
    let assembly = |text: &str| format!("module asm \"{text}\"\n");
    is_refused(format!("@a = external global {}i8{}", "[1 x ".repeat(300), "]".repeat(300)), "limit of 256");
    is_refused(format!("!0 = {}{}", "!{".repeat(300), "}".repeat(300)), "limit of 256");
    is_refused("@a = external global i8388609", "limit of 8388608 bits");
    is_refused("@a = external global <65537 x i8>", "limit of 65536 elements");
    is_refused("@a = external global [4611686018427387904 x i8]", "limit of 2305843009213693952 bytes");
    is_refused("@a = global { i8, [2000000000 x i8] } { i8 1, [2000000000 x i8] undef }", "limit of 1073741824 bytes");
    is_refused(
        function("%a = load [16777217 x i8], ptr %p\ncall void @g([16777217 x i8] %a)"),
        "limit of 16777216 bytes",
    );
    is_refused(function("%a = alloca [3000000000 x i8]\ncall void @g(ptr %a)"), "limit of 2146435072 bytes");
    let on_loaded = |ty: &str, rest: &str| function(&format!("%a = load {ty}, ptr %p\n{}", rest.replace('T', ty)));
    is_refused(on_loaded("[300000 x i8]", "call void @g(T %a)"), "more pieces than the limit of 262144");
    for (ty, operation) in [
        ("i1048576", "mul T %a, %a"),
        ("<64 x i2048>", "sdiv T %a, %a"),
        ("i8192", "call T @llvm.clmul(T %a, T %a)"),
        ("i4096", "call T @llvm.udiv.fix(T %a, T %a, i32 1)"),
    ] {
        is_refused(
            on_loaded(ty, &format!("%b = {operation}\nstore T %b, ptr %p")),
            "more steps than the limit of 262144",
        );
    }
    is_refused(function("%a = call ptr @llvm.frameaddress(i32 -1)\ncall void @g(ptr %a)"), "limit of 4096");
    is_refused(assembly(".macro again; again; .endm; again"), "more than 100 deep");
    is_refused(assembly(&format!(".rept 1000000; .ident {}; .endr", "a".repeat(4000))), "more than 64 MiB of text");
    is_refused(assembly(&format!(".byte {}1{}", "(".repeat(200), ")".repeat(200))), "more than 100 deep");
    is_refused(assembly(".rept 10000000; nop; .endr"), "more than 64 MiB of text");
    is_refused(assembly(".p2align 25"), "more than 2^24");
    let (constraints, arguments) = (["i"; 61].join(","), ["i8 0"; 61].join(", "));
    is_refused(function(&format!("call void asm \"\", \"{constraints}\"({arguments})")), "60");
    is_refused(format!("@a = global i8388608 {}", "9".repeat(20_001)), "limit of 20000");
    is_refused(assembly(".fill 300000000, 1, 1"), "more than 256 MiB");
}
