; Two stores to neighbouring bytes come together, past one that is known to be elsewhere.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null
; CHECK: Scheduling SU(3)
; CHECK: Pick Bot CLUSTER [pre-RA]
; CHECK-NEXT: Scheduling SU(1)

define void @f(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 8
  %far = getelementptr i8, ptr %p, i64 64
  store ptr %p, ptr %p
  store i32 2, ptr %far
  store ptr %p, ptr %next
  ret void
}
