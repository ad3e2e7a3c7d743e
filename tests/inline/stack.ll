; Static allocas and byval copies move to the entry block, dynamic ones are undone, and no copied call is a tail call.
; RUN: inline --max-size 10
; CHECK: define void @caller(
; CHECK-NEXT: alloca i32
; CHECK-NEXT: alloca [3 x i64], align 16
; CHECK: loop:
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %{{\d+}}, ptr %p, i64 24, i1 false)
; CHECK-NEXT: call ptr @llvm.stacksave.p0()
; CHECK-NEXT: alloca i8, i64 %n
; CHECK-NOT: tail
; CHECK: call void @use(
; CHECK-NEXT: call void @llvm.stackrestore.p0(
declare void @use(ptr)

define void @callee(ptr byval([3 x i64]) align 16 %copy, ptr %other, i64 %n) {
  %fixed = alloca i32
  %grown = alloca i8, i64 %n
  tail call void @use(ptr %other)
  ret void
}

define void @caller(ptr %p, i64 %n) {
  br label %loop
loop:
  call void @callee(ptr byval([3 x i64]) align 16 %p, ptr %p, i64 %n)
  br label %loop
}
