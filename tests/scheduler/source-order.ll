; With nothing to choose between two nodes, they stay in source order; a lone node is picked too.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null
; CHECK: Queue BotQ.A: 2 1
; CHECK-NEXT: Cand SU(2) FIRST
; CHECK-NEXT: Runner-up SU(1)
; CHECK-NEXT: Pick Bot ORDER [pre-RA]
; CHECK-NEXT: Scheduling SU(2)
; CHECK: Pick Bot ONLY1 [pre-RA]
; CHECK-NEXT: Scheduling SU(1)

define void @f(ptr %p) {
  %far = getelementptr i8, ptr %p, i64 64
  store i32 1, ptr %p
  store i32 2, ptr %far
  ret void
}
