; Under +strict-align no access is wider than its alignment, and the pieces make the right values.
; The DAG's checker, which every mode runs, looks at each access.

; ONLY: aarch64
; EXECUTE: -mattr=+strict-align

; RUN: llc -O0 -mtriple=aarch64-linux-gnu -mattr=+strict-align -verify-machineinstrs
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -mattr=+strict-align -verify-machineinstrs
; CHECK: bytes_only:
; CHECK-NOT: {{(ld|st)(u?rs?[hw]?|p) [wxsdq][0-9z].*\[x[0-8]\b}}
; CHECK: words_only:
; CHECK-NOT: {{(ld|st)(u?r|p) [xdq][0-9z].*\[x[0-8]\b}}
; CHECK: aligned:
; CHECK: ldr q
; CHECK: main:

@source = global [64 x i8] c"\00\81\82\83\84\85\86\87\88\89\8a\8b\8c\8d\8e\8f\90\91\92\93\94\95\96\97\98\99\9a\9b\9c\9d\9e\9f\a0\a1\a2\a3\a4\a5\a6\a7\a8\a9\aa\ab\ac\ad\ae\af\b0\b1\b2\b3\b4\b5\b6\b7\b8\b9\ba\bb\bc\bd\be\bf", align 16
@target = global [128 x i8] zeroinitializer, align 16

declare i32 @memcmp(ptr, ptr, i64)

; Copies 63 bytes by way of every kind of register.
define i64 @bytes_only(ptr %to, ptr %from) {
  %vector = load <4 x i32>, ptr %from, align 1
  store <4 x i32> %vector, ptr %to, align 1
  %from16 = getelementptr i8, ptr %from, i64 16
  %to16 = getelementptr i8, ptr %to, i64 16
  %rest = load <{ fp128, double, float, <2 x i16>, i64, i24 }>, ptr %from16, align 1
  store <{ fp128, double, float, <2 x i16>, i64, i24 }> %rest, ptr %to16, align 1
  %from59 = getelementptr i8, ptr %from, i64 59
  %to59 = getelementptr i8, ptr %to, i64 59
  call void @llvm.memcpy.inline(ptr %to59, ptr %from59, i64 4, i1 false)
  %short = load i16, ptr %from, align 1
  %signed = sext i16 %short to i64
  ret i64 %signed
}

; Neighbours are not merged, and a part is not read from an odd offset.
define i64 @words_only(ptr %to, ptr %from) {
  %to4 = getelementptr i8, ptr %to, i64 4
  store i32 0, ptr %to, align 4
  store i32 0, ptr %to4, align 4
  %to8 = getelementptr i8, ptr %to, i64 8
  call void @llvm.memset(ptr align 4 %to8, i8 7, i64 23, i1 false)
  %whole = load i64, ptr %from, align 4
  %shifted = lshr i64 %whole, 8
  %part = and i64 %shifted, 4294967295
  ret i64 %part
}

define void @aligned(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 16, i1 false)
  ret void
}

define i32 @main() {
  %from = getelementptr i8, ptr @source, i64 1
  %to = getelementptr i8, ptr @target, i64 3
  %signed = call i64 @bytes_only(ptr %to, ptr %from)
  %order = call i32 @memcmp(ptr %to, ptr %from, i64 63)
  %words = getelementptr i8, ptr @target, i64 68
  %from4 = getelementptr i8, ptr @source, i64 4
  %part = call i64 @words_only(ptr %words, ptr %from4)
  %end = getelementptr i8, ptr @target, i64 96
  %filled = load i32, ptr %end
  %a = icmp ne i64 %signed, -32127
  %b = icmp ne i32 %order, 0
  %c = icmp ne i64 %part, u0x88878685
  %d = icmp ne i32 %filled, u0x070707
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}
