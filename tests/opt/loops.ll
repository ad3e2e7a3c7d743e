; RUN: opt -S -passes=loop-rotate,indvars,simple-loop-unswitch,loop-idiom,loop-deletion,simplifycfg -verify-each

declare void @use(i64)
declare void @fail(i64) noreturn

; CHECK: @rotates_and_widens
; CHECK: icmp {{s[lg]t i32 (0, %n|%n, 0)}}
; CHECK: phi i64
; CHECK-NOT: sext
; CHECK: call void @use
; CHECK: icmp slt i64
; CHECK: !llvm.loop
define void @rotates_and_widens(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %wide = sext i32 %i to i64
  call void @use(i64 %wide)
  %next = add nsw i32 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret void
}

; CHECK: @counter_that_may_wrap_stays_narrow
; CHECK: phi i32
; CHECK: zext
define void @counter_that_may_wrap_stays_narrow(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [%start, %entry], [%next, %loop]
  %wide = zext i32 %i to i64
  call void @use(i64 %wide)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @check_that_a_guard_decides
; CHECK-NOT: @fail
; CHECK: }
define void @check_that_a_guard_decides(i64 %n, i64 %len) {
entry:
  %fits = icmp ule i64 %n, %len
  br i1 %fits, label %test, label %exit
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %exit
check:
  %inside = icmp ult i64 %i, %len
  br i1 %inside, label %body, label %panic
body:
  call void @use(i64 %i)
  %next = add nuw i64 %i, 1
  br label %test
panic:
  call void @fail(i64 %i)
  unreachable
exit:
  ret void
}

; CHECK: @check_that_fails_in_the_last_iteration
; CHECK: @fail
define void @check_that_fails_in_the_last_iteration(i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %exit
check:
  %next = add nuw i64 %i, 1
  %inside = icmp ult i64 %next, %n
  br i1 %inside, label %body, label %panic
body:
  call void @use(i64 %i)
  br label %test
panic:
  call void @fail(i64 %i)
  unreachable
exit:
  ret void
}

; CHECK: @check_moves_before_a_loop_that_only_reads
; CHECK: label %panic
; CHECK: load i32
; CHECK-NOT: label %panic
; CHECK: }
define i32 @check_moves_before_a_loop_that_only_reads(ptr %p, i64 %n, i64 %len) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%new, %body]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %exit
check:
  %inside = icmp ult i64 %i, %len
  br i1 %inside, label %body, label %panic
body:
  %at = getelementptr i32, ptr %p, i64 %i
  %element = load i32, ptr %at
  %new = add i32 %sum, %element
  %next = add nuw i64 %i, 1
  br label %test
panic:
  call void @fail(i64 %i)
  unreachable
exit:
  ret i32 %sum
}

; CHECK: @exit_value
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 1002
define i32 @exit_value() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 3
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK: @may_run_for_ever
; CHECK: br i1 %more
define void @may_run_for_ever(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [0, %entry], [%next, %loop]
  %next = add i8 %i, 2
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @must_end
; CHECK-NEXT: entry:
; CHECK-NEXT: ret void
define void @must_end(ptr %list) {
entry:
  br label %loop
loop:
  %node = phi ptr [%list, %entry], [%next, %loop]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK: @fills_pairs
; CHECK: call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 800, i1 false)
; CHECK-NEXT: ret void
define void @fills_pairs(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %first = getelementptr [8 x i8], ptr %p, i64 %i
  %second = getelementptr i8, ptr %first, i64 4
  store i32 0, ptr %first
  store float 0.0, ptr %second
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @moves_down
; CHECK: call void @llvm.memmove
define void @moves_down(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %from = getelementptr i16, ptr %p, i64 %next
  %to = getelementptr i16, ptr %p, i64 %i
  %element = load i16, ptr %from
  store i16 %element, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @smears_up
; CHECK: store i16
define void @smears_up(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %from = getelementptr i16, ptr %p, i64 %i
  %to = getelementptr i16, ptr %p, i64 %next
  %element = load i16, ptr %from
  store i16 %element, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @without_builtins
; CHECK: store i8 %byte
define void @without_builtins(ptr %p, i8 %byte, i64 %n) "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %to = getelementptr i8, ptr %p, i64 %i
  store i8 %byte, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: define ptr @memcpy
; CHECK: store i8
define ptr @memcpy(ptr noalias %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %from = getelementptr i8, ptr %q, i64 %i
  %to = getelementptr i8, ptr %p, i64 %i
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %p
}

; CHECK: @unswitches
; CHECK-NEXT: entry:
; CHECK-NEXT: freeze i1 %flag
; CHECK-NOT: br i1 %flag
; CHECK: }
define void @unswitches(ptr %p, i1 %flag, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  store volatile i64 %i, ptr %p
  br i1 %flag, label %then, label %latch
then:
  store volatile i64 0, ptr %p
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
