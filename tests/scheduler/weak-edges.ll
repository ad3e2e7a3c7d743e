; The counter's increment goes after the old value's last use, so that the loop needs no copy.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null
; CHECK: Pick Bot WEAK [pre-RA]

define void @f(ptr %p, i64 %step, i64 %end) {
entry:
  br label %loop
loop:
  %at = phi i64 [ 1, %entry ], [ %next, %loop ]
  %next = mul i64 %at, %step
  store i64 %at, ptr %p
  %again = icmp ult i64 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
