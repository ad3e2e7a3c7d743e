; On a processor that runs in order, other work fills the wait for a multiplication.
; RUN: llc -O2 -mtriple=x86_64 -mtune=atom -debug-only=machine-scheduler -misched-prera-direction=topdown -filetype=null
; CHECK: Pick Top STALL [pre-RA]
; CHECK: Estimated cycles:

define void @f(ptr %p, i64 %x, i64 %y) {
  %product = mul i64 %x, %y
  store i64 %product, ptr %p
  %far = getelementptr i8, ptr %p, i64 64
  store i32 1, ptr %far
  ret void
}
