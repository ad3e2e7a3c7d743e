; Neighbouring accesses become pairs, and a pointer's step joins its access, but a store between two loads keeps them apart.
; RUN: llc -O2 -mtriple=aarch64-linux-gnu

; CHECK: pair:
; CHECK: ldp
define i64 @pair(ptr %p) {
  %q = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  %b = load i64, ptr %q
  %sum = add i64 %a, %b
  ret i64 %sum
}

; CHECK: apart:
; CHECK-NOT: ldp
; CHECK: ret
define i64 @apart(ptr %p, ptr %other) {
  %q = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  store i64 0, ptr %other
  %b = load i64, ptr %q
  %sum = add i64 %a, %b
  ret i64 %sum
}

; CHECK: step:
; CHECK: str x1, [x0], #8
define ptr @step(ptr %p, i64 %value) {
  store i64 %value, ptr %p
  %next = getelementptr i64, ptr %p, i64 1
  ret ptr %next
}
