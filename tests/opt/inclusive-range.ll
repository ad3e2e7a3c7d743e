; RUN: opt -S -passes=correlated-propagation -verify-each
; CHECK: %next = add i64 %i, 1

define void @inclusive(ptr %p, i64 %last) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  store volatile i64 %i, ptr %p
  %more = icmp ult i64 %i, %last
  %step = zext i1 %more to i64
  %next = add i64 %i, %step
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
