; The wait for a load is filled by a store that needs no register, rather than by a constant that needs one.
; RUN: llc -O2 -mtriple=x86_64 -mtune=atom -debug-only=machine-scheduler -filetype=null -misched-prera-direction=topdown
; CHECK: Pick Top REG-MAX [pre-RA]
; RUN: llc -O2 -mtriple=x86_64 -mtune=atom -debug-only=misched -filetype=null -misched-prera-direction=topdown
; CHECK: MCANDTopQ GPR:

define void @f(ptr %p) {
  %loaded = load volatile i64, ptr %p
  store volatile i64 1, ptr %p
  store volatile i64 %loaded, ptr %p
  store volatile i64 81985529216486895, ptr %p
  ret void
}
