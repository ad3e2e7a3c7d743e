; RUN: opt -S -passes=loop-unroll-full,loop-unroll,simplifycfg,instcombine -verify-each

target triple = "x86_64-unknown-linux-gnu"

declare void @use(i32)

; CHECK: @fully
; CHECK-NEXT: entry:
; CHECK-NEXT: @use(i32 7)
; CHECK-NEXT: @use(i32 5)
; CHECK-NEXT: @use(i32 3)
; CHECK-NEXT: ret i32 1
define i32 @fully() {
entry:
  br label %loop
loop:
  %i = phi i32 [7, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = add i32 %i, -2
  %more = icmp sgt i32 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK: @shifting
; CHECK-NEXT: entry:
; CHECK-NEXT: @use(i32 4)
; CHECK-NEXT: @use(i32 2)
; CHECK-NEXT: @use(i32 1)
; CHECK-NEXT: ret void
define void @shifting() {
entry:
  br label %loop
loop:
  %i = phi i32 [4, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = lshr i32 %i, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @for_size
; CHECK: @use(i32 %i)
define void @for_size() optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @forbidden
; CHECK: @use(i32 %i)
define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 4
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK: @by_three
; CHECK: urem i64 {{.*}}, 3
; CHECK: call void @use
; CHECK: call void @use
; CHECK: call void @use
; CHECK: call void @use
; CHECK-NOT: call void @use
; CHECK: }
define void @by_three(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !2
exit:
  ret void
}

; CHECK: @at_run_time
; CHECK: and i64 %n, 7
define void @at_run_time(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %to = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @peels
; CHECK: @use(i32 91)
; CHECK: @use(i32 44)
define void @peels(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %separator = phi i32 [91, %entry], [44, %loop]
  call void @use(i32 %separator)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 3}
