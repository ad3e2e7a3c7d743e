; The flags and each function's attributes choose the vectors.
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=x86_64-linux-gnu
; CHECK: @plain
; CHECK: store <4 x i32>
; CHECK: @own_features
; CHECK: store <8 x i32>
; CHECK: @prefers_128
; CHECK: store <4 x i32>
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=x86_64-linux-gnu -mcpu=haswell
; CHECK: @plain
; CHECK: store <8 x i32>
; CHECK: @own_features
; CHECK: store <8 x i32>
; CHECK: @prefers_128
; CHECK: store <4 x i32>
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=x86_64-linux-gnu -mattr=-avx
; CHECK: @plain
; CHECK: store <4 x i32>
; CHECK: @own_features
; CHECK: store <4 x i32>
; CHECK: @prefers_128
; CHECK: store <4 x i32>
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=aarch64-linux-gnu -mcpu=neoverse-n1
; CHECK: @plain
; CHECK: store <4 x i32>
; CHECK: @own_features
; CHECK: store <4 x i32>
; CHECK: @prefers_128
; CHECK: store <4 x i32>
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=aarch64-linux-gnu -mattr=-neon
; RUN: opt -S -passes=loop-vectorize -verify-each -mtriple=aarch64-linux-gnu -mattr=+strict-align
; CHECK-NOT: x i32>

define void @plain(ptr %a, ptr %b, i64 %n) {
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

define void @own_features(ptr %a, ptr %b, i64 %n) "target-features"="+avx2" {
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

define void @prefers_128(ptr %a, ptr %b, i64 %n) "target-features"="+avx2" "prefer-vector-width"="128" {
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
