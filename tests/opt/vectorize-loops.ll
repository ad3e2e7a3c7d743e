; What the vector loops compute with.
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=x86_64-linux-gnu

; CHECK: @bytes
; CHECK: add <16 x i16>
; CHECK: lshr <16 x i16>
; CHECK: store <16 x i8>
define void @bytes(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load i8, ptr %px
  %pz = getelementptr inbounds i8, ptr %b, i64 %i
  %z = load i8, ptr %pz
  %l = zext i8 %x to i32
  %r = zext i8 %z to i32
  %s = add i32 %l, %r
  %h = lshr i32 %s, 1
  %y = trunc i32 %h to i8
  %to = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: @sum_may_wrap_in_lanes
; CHECK: add <4 x i32>
; CHECK: @llvm.vector.reduce.add.v4i32
define i32 @sum_may_wrap_in_lanes(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 5, %entry ], [ %t, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %t = add nsw i32 %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %t
}

; CHECK: @sum_keeps_negative_zero
; CHECK: splat (float -0.000000e+00)
; CHECK: call reassoc float @llvm.vector.reduce.fadd.v4f32
define float @sum_keeps_negative_zero(ptr %a, i64 %n) {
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

; CHECK: @reversed
; CHECK: <i32 3, i32 2, i32 1, i32 0>
define void @reversed(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = sub i64 %n, %i
  %px = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %px
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: @previous
; CHECK: <i32 3, i32 4, i32 5, i32 6>
define void @previous(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %x, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = sub i32 %x, %before
  %to = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The last iteration must not read the gap after its element, so the scalar loop always runs it.
; CHECK: @gap
; CHECK: add i64 %n, -1
; CHECK: load <8 x i32>
; CHECK-NOT: label %exit
; CHECK: loop:
define void @gap(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = shl i64 %i, 1
  %px = getelementptr inbounds i32, ptr %a, i64 %j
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
