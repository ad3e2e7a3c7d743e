; RUN: opt -S -passes=sroa -verify-each

declare void @use(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK: @variable_in_a_loop
; CHECK-NOT: alloca
; CHECK: phi i32
; CHECK-NOT: load
define i32 @variable_in_a_loop(i32 %n) {
entry:
  %i = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %new = add i32 %old, 1
  store i32 %new, ptr %i
  %done = icmp eq i32 %new, %n
  br i1 %done, label %exit, label %loop
exit:
  %last = load i32, ptr %i
  ret i32 %last
}

; CHECK: @fields_through_a_copy
; CHECK-NEXT: ret ptr %p
define ptr @fields_through_a_copy(i32 %x, ptr %p) {
  %a = alloca {i32, ptr}
  %b = alloca {i32, ptr}
  store i32 %x, ptr %a
  %a.1 = getelementptr {i32, ptr}, ptr %a, i32 0, i32 1
  store ptr %p, ptr %a.1
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  %b.1 = getelementptr i8, ptr %b, i64 8
  %r = load ptr, ptr %b.1
  ret ptr %r
}

; CHECK: @filled
; CHECK-NEXT: ret i16 257
define i16 @filled() {
  %a = alloca [100 x i8]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 100, i1 false)
  %p = getelementptr i8, ptr %a, i64 31
  %r = load i16, ptr %p
  ret i16 %r
}

; A poison lane must not spoil its neighbour.
; CHECK: @one_lane
; CHECK-NEXT: extractelement <2 x i32> %v, i64 1
define i32 @one_lane(<2 x i32> %v) {
  %a = alloca <2 x i32>
  store <2 x i32> %v, ptr %a
  %p = getelementptr i8, ptr %a, i64 4
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: @least_by_reference
; CHECK-NOT: alloca
; CHECK: select i1 %c, i32 %x, i32 %y
define i32 @least_by_reference(i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %c = icmp slt i32 %x, %y
  %p = select i1 %c, ptr %a, ptr %b
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: @escaped_or_volatile
; CHECK-NEXT: %a = alloca
; CHECK-NEXT: %b = alloca
; CHECK: load volatile
define i32 @escaped_or_volatile() {
  %a = alloca i32
  %b = alloca i32
  call void @use(ptr %a)
  store i32 1, ptr %b
  %r = load volatile i32, ptr %b
  ret i32 %r
}
