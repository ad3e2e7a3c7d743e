; RUN: opt -S -passes=simplify-libcalls -verify-each
; CHECK: private unnamed_addr constant [6 x i8] c"hello\00"

@hello = private constant [7 x i8] c"hello\0A\00"

declare i64 @strlen(ptr)
declare i32 @printf(ptr, ...)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)

; CHECK: @length
; CHECK-NEXT: ret i64 4
define i64 @length() {
  %r = call i64 @strlen(ptr getelementptr (i8, ptr @hello, i64 2))
  ret i64 %r
}

; CHECK: @freestanding
; CHECK-NEXT: call i64 @strlen
define i64 @freestanding() "no-builtins" {
  %r = call i64 @strlen(ptr @hello)
  ret i64 %r
}

; CHECK: @greet
; CHECK-NEXT: call i32 @puts
; CHECK-NEXT: call i32 (ptr, ...) @printf
define i32 @greet() {
  call i32 (ptr, ...) @printf(ptr @hello)
  %count = call i32 (ptr, ...) @printf(ptr @hello)
  ret i32 %count
}

; CHECK: @equal
; CHECK-NOT: @memcmp
; CHECK: load i32
; CHECK: ret i1
define i1 @equal(ptr %p, ptr %q) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 7)
  %r = icmp eq i32 %order, 0
  ret i1 %r
}

; Only a check that must pass may go.
; CHECK: @fortified
; CHECK-NEXT: @llvm.memcpy
; CHECK-NEXT: @__memcpy_chk
define void @fortified(ptr %p, ptr %q) {
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 8, i64 8)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 9, i64 8)
  ret void
}
