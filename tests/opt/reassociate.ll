; RUN: opt -S -passes=reassociate -verify-each

; CHECK: @row
; CHECK: sext i32 %start to i64
; CHECK-NEXT: getelementptr [8 x i8], ptr %p
; CHECK: loop:
; CHECK: sext i32 %i to i64
; CHECK-NOT: %start
; CHECK: exit:
define void @row(ptr %p, i32 %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = add nsw i32 %start, %i
  %index = sext i32 %sum to i64
  %to = getelementptr inbounds double, ptr %p, i64 %index
  store double 1.0, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @sum_that_may_wrap
; CHECK: loop:
; CHECK: add i32 %start, %i
define void @sum_that_may_wrap(ptr %p, i32 %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = add i32 %start, %i
  %index = sext i32 %sum to i64
  %to = getelementptr inbounds double, ptr %p, i64 %index
  store double 1.0, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @column
; CHECK: getelementptr [4 x i8], ptr %p, i64 %column
; CHECK: loop:
; CHECK: getelementptr [400 x i8], ptr {{.*}}, i64 %i
; CHECK-NEXT: store
define void @column(ptr %p, i64 %column, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %to = getelementptr inbounds [100 x i32], ptr %p, i64 %i, i64 %column
  store i32 1, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @product
; CHECK: mul i32 {{%a, %b|%b, %a}}
; CHECK: loop:
; CHECK: mul i32 {{.*}}, %x
; CHECK-NEXT: store
define void @product(ptr %p, i32 %a, i32 %b, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [0, %entry], [%next, %loop]
  %first = mul nsw i32 %a, %x
  %second = mul nsw i32 %first, %b
  store volatile i32 %second, ptr %p
  %next = add i32 %x, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
