//! Text as people save it, and as LLVM 14 and 23 write it, reads the same as LLVM 22's.

use crate::{LANGUAGE, printed};

#[test]
fn line_ends_blanks_and_stray_bytes_change_nothing() {
    let clean = printed(LANGUAGE);
    assert_eq!(printed(format!("\u{feff}{}", LANGUAGE.trim_end().replace('\n', "\r\n"))), clean);
    assert_eq!(printed(LANGUAGE.replace('\n', "\r").replace("  ", "\t")), clean);
    assert_eq!(printed([b"; caf\xe9 \"{(\n/* \" } */", LANGUAGE.as_bytes(), b"; \xff"].concat()), clean);
    assert_eq!(printed(b"@\"\xe9\" = global [1 x i8] c\"\xff\""), "@\"\\E9\" = global [1 x i8] c\"\\FF\"\n");
    assert_eq!(printed("define void @f() { ; } \"\n ret void }"), printed("define void @f() { ret void }"));
    assert_eq!(printed(""), "");
}

#[test]
fn typed_pointers_become_opaque() {
    let typed = "
        %node = type { %node*, [2 x %node]*, void (%node)*, i8 addrspace(1)* }
        @first = global %node zeroinitializer
        @bytes = global i8* bitcast (%node** getelementptr (%node, %node* @first, i32 0, i32 0) to i8*)
        define i8* @f(i32 (i8*, ...)** %p) {
          %g = load i32 (i8*, ...)*, i32 (i8*, ...)** %p
          call i32 (i8*, ...) %g(i8* null)
          ret i8* null
        }";
    let opaque = "
        %node = type { ptr, ptr, ptr, ptr addrspace(1) }
        @first = global %node zeroinitializer
        @bytes = global ptr @first
        define ptr @f(ptr %p) {
          %g = load ptr, ptr %p
          call i32 (ptr, ...) %g(ptr null)
          ret ptr null
        }";
    assert_eq!(printed(typed), printed(opaque));
}

#[test]
fn debug_calls_become_records() {
    let module = |statement: &str| {
        printed(format!(
            "declare void @llvm.dbg.value(metadata, metadata, metadata)
             define void @f(i32 %x) !dbg !0 {{ {statement}  %y = add i32 %x, 1  ret void }}
             !0 = distinct !DISubprogram(name: \"f\")  !1 = !DILocalVariable(scope: !0)  !2 = !DILocation(scope: !0)"
        ))
    };
    let record = module("#dbg_value(!DIArgList(i32 %y), !1, !DIExpression(), !2)");
    assert!(record.contains("#dbg_value(!DIArgList(i32 %y), "));
    let call = "tail call void @llvm.dbg.value(metadata !DIArgList(i32 %y), metadata !1, metadata !DIExpression()) #0, !dbg !2";
    assert_eq!(module(call), record);
}

#[test]
fn llvm_23_reads_as_llvm_22() {
    let newer = r#"
        module asm(target_cpu: "x86-64") "one" "two"
        @a = global [6 x float] [float 1.1, float +inf, float -nan(0x3), float +snan(0x200000), float f0x3F9E0651, float -0x1.8p1]
        @b = global { x86_fp80, fp128, b8 } { x86_fp80 1.1, fp128 f0x3FFF0000000000000000000000000001, b8 1 }
        declare void @f(ptr dead_on_return(4)) denormal_fpenv(preservesign) prefalign(16)"#;
    let older = r#"
        module asm "one"
        module asm "two"
        @a = global [6 x float] [float 0x3FF19999A0000000, float 0x7FF0000000000000, float 0xFFF8000060000000,
                                 float 0x7FF4000000000000, float 0x3FF3C0CA20000000, float -3.0]
        @b = global { x86_fp80, fp128, i8 } { x86_fp80 0xK3FFF8CCCCCCCCCCCCCCD, fp128 0xL00000000000000013FFF000000000000, i8 1 }
        declare void @f(ptr)"#;
    assert_eq!(printed(newer), printed(older));
}

#[test]
fn an_intrinsic_needs_no_declaration() {
    let body = "define <2 x i8> @f() { %r = tail call noundef <2 x i8> @llvm.abs.v2i8(<2 x i8> <i8 1, i8 2>, i1 false)  ret <2 x i8> %r }";
    assert_eq!(printed(body), printed(format!("{body} declare <2 x i8> @llvm.abs.v2i8(<2 x i8>, i1)")));
}

#[test]
fn the_last_definition_of_an_attribute_group_counts() {
    let module = |groups: &str| printed(format!("declare void @f() #0  {groups}"));
    assert_eq!(module("attributes #0 = { cold }  attributes #0 = { hot }"), module("attributes #0 = { hot }"));
}

#[test]
fn shortcuts_read_what_the_grammar_does() {
    let text = "%pair = type { i8, [2 x i16] }
define i1 @f(ptr noundef align 4 %p, i128 %wide, ptr noundef align 4 %\"q r\") {
  %1 = alloca %pair, align 2
  %far = alloca i64, align 8
    , addrspace(5)
  %field = getelementptr inbounds nuw %pair, ptr %1, i32 0, i32 1, !note !{}
  %lane = getelementptr nuw %pair, ptr %p, i64 1, i32 1, i64 1
  %split = getelementptr inbounds %pair, ptr %p, i64 1
    , i32 0
  %2 = load i16, ptr %field, align 2
  %3 = load i128, ptr %\"q r\", align 16
  store i8 257, ptr %lane, align 1, !note !{}
  store i16 %2, ptr %split, align 1
  store i128 %3, ptr %p, align 1
  %4 = icmp ult i16 %2, 65537
  call i1 @f(ptr noundef align 4 %p, i128 noundef 0, ptr noundef align 4 %1)
  br i1 %4, label %next, label %6
next:
  br label %6
6:
  ret i1 %4
}";
    // No shortcut takes a tab for a space.
    assert_eq!(printed(text), printed(text.replace(' ', "\t").replace("q\tr", "q r")));
}
