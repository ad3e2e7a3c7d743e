; Each loop gets one remark: its width, or what keeps it scalar.
; RUN: opt -S -mtriple=x86_64-linux-gnu -passes=loop-vectorize -verify-each -pass-remarks=loop-vectorize -pass-remarks-missed=loop-vectorize

declare void @unknown()

; CHECK: vectorized loop (vectorization width: 4, interleaved count: 2)
define void @may_overlap(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 2, interleaved count: 2)
define void @distance_two(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %j = add i64 %i, 2
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: unsafe dependent memory operations in loop
define void @distance_one(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %j = add i64 %i, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: a dependence would prevent store-to-load forwarding
define void @distance_three(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %j = add i64 %i, 3
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 4, interleaved count: 2)
define float @reassociated_sum(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 1.0, %entry ], [ %t, %loop ]
  %px = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %px
  %t = fadd reassoc float %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %t
}

; CHECK-NEXT: loop not vectorized: cannot prove it is safe to reorder floating-point operations
define float @ordered_sum(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 1.0, %entry ], [ %t, %loop ]
  %px = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %px
  %t = fadd float %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %t
}

; CHECK-NEXT: loop not vectorized: a value that one iteration passes to the next is no induction or reduction
define void @prefix_sum(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %y, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %s, %x
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: store that is conditionally executed
define void @conditional_store(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %latch
then:
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %x, ptr %to
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: a load that may trap is conditionally executed
define void @conditional_load(ptr %a, ptr %b, ptr %t, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %latch
then:
  %pz = getelementptr inbounds i32, ptr %t, i64 %i
  %z = load i32, ptr %pz
  br label %latch
latch:
  %y = phi i32 [ %z, %then ], [ 0, %loop ]
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 4, interleaved count: 2)
define void @conditional_load_in_bounds(ptr %a, ptr %b, ptr dereferenceable(256) %t, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %latch
then:
  %pz = getelementptr inbounds i32, ptr %t, i64 %i
  %z = load i32, ptr %pz
  br label %latch
latch:
  %y = phi i32 [ %z, %then ], [ 0, %loop ]
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: a load that may trap is conditionally executed
define void @conditional_load_past_bounds(ptr %a, ptr %b, ptr dereferenceable(255) %t, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %latch
then:
  %pz = getelementptr inbounds i32, ptr %t, i64 %i
  %z = load i32, ptr %pz
  br label %latch
latch:
  %y = phi i32 [ %z, %then ], [ 0, %loop ]
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: an instruction that may trap is conditionally executed
define void @conditional_division(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %latch
then:
  %z = udiv i32 7, %x
  br label %latch
latch:
  %y = phi i32 [ %z, %then ], [ 0, %loop ]
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: call instruction cannot be vectorized
define void @call(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  call void @unknown()
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: read with atomic ordering or volatile read
define void @volatile(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load volatile i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: the loop has an early exit that depends on its data
define void @search(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp eq i32 %x, 0
  br i1 %c, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 4, interleaved count: 2)
define void @bounds_check(ptr %a, ptr %b, i64 %len, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %c = icmp ult i64 %i, %len
  br i1 %c, label %latch, label %exit
latch:
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: the cost-model indicates that vectorization is not beneficial
define void @division(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = sdiv i32 7, %x
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: the function is noimplicitfloat
define void @no_implicit_float(ptr %a, ptr %b, i64 %n) noimplicitfloat {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: the function is strictfp
define void @strict(ptr %a, ptr %b, i64 %n) strictfp {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: runtime pointer checks are needed, and size comes first
define void @small_with_checks(ptr %a, ptr %b, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: a scalar remainder loop is needed, and size comes first
define void @small_with_remainder(ptr noalias %a, ptr %b, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 4, interleaved count: 1)
define void @small(ptr noalias %a, ptr %b, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 16, interleaved count: 4)
define void @pragma(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret void
}

; CHECK-NEXT: vectorized loop (vectorization width: 2, interleaved count: 4)
define void @pragma_beyond_dependence(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %j = add i64 %i, 2
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !1
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: vectorization is explicitly disabled
define void @disabled(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !2
exit:
  ret void
}

; CHECK-NEXT: loop not vectorized: the loop has already been vectorized
define void @done(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !3
exit:
  ret void
}

!0 = distinct !{!0, !4, !5}
!1 = distinct !{!1, !4, !5}
!2 = distinct !{!2, !6}
!3 = distinct !{!3, !7}
!4 = !{!"llvm.loop.vectorize.width", i32 16}
!5 = !{!"llvm.loop.interleave.count", i32 4}
!6 = !{!"llvm.loop.vectorize.enable", i1 false}
!7 = !{!"llvm.loop.isvectorized", i32 1}
