; RUN: opt -S -passes=instcombine,lower-constant-intrinsics,instcombine,sink -verify-each

@buffer = global [16 x i8] zeroinitializer

; CHECK: @known_size
; CHECK-NEXT: ret i64 12
define i64 @known_size() {
  %result = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @buffer, i64 4), i1 false, i1 true, i1 false)
  ret i64 %result
}

; CHECK: @unknown_size
; CHECK-NEXT: ret i64 -1
define i64 @unknown_size(ptr %p) {
  %result = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %result
}

; CHECK: @not_constant
; CHECK-NEXT: ret i1 false
define i1 @not_constant(i32 %x) {
  %result = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %result
}

; CHECK: @assumed
; CHECK-NEXT: ret i1 true
define i1 @assumed(i1 %c) {
  call void @llvm.assume(i1 %c)
  ret i1 %c
}

; CHECK: @sinks_but_not_past_a_store
; CHECK-NEXT: %early = load
; CHECK-NEXT: store
; CHECK-NEXT: br
; CHECK: %late = load
; CHECK-NEXT: %sum = add
define i32 @sinks_but_not_past_a_store(ptr %p, ptr %q, i1 %c) {
  %early = load i32, ptr %p
  store i32 0, ptr %q
  %late = load i32, ptr %p
  %sum = add i32 %early, %late
  br i1 %c, label %needs, label %spared
needs:
  ret i32 %sum
spared:
  ret i32 0
}

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare i1 @llvm.is.constant.i32(i32)
declare void @llvm.assume(i1)
