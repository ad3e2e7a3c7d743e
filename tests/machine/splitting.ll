; Values that outnumber the callee-saved registers are spilled around the call, and not in the loop that uses them.
; RUN: llc -O2 -verify-machineinstrs
; CHECK: call
; CHECK: imulq
; CHECK-NOT: rsp
; CHECK: jne

target triple = "x86_64-unknown-linux-gnu"

declare void @work()

define i64 @after_call(ptr %p, i64 %n) {
entry:
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %p
  %c = load volatile i64, ptr %p
  %d = load volatile i64, ptr %p
  %e = load volatile i64, ptr %p
  %f = load volatile i64, ptr %p
  %g = load volatile i64, ptr %p
  %h = load volatile i64, ptr %p
  call void @work()
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %left, %loop ]
  %x = phi i64 [ 1, %entry ], [ %x8, %loop ]
  %x1 = mul i64 %x, %a
  %x2 = xor i64 %x1, %b
  %x3 = mul i64 %x2, %c
  %x4 = xor i64 %x3, %d
  %x5 = mul i64 %x4, %e
  %x6 = xor i64 %x5, %f
  %x7 = mul i64 %x6, %g
  %x8 = xor i64 %x7, %h
  %left = add i64 %i, -1
  %again = icmp ne i64 %left, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %x8
}
