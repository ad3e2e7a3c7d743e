; With fourteen values passing through and a pointer, there is no room for two loads at once.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null
; CHECK: Pick Bot REG-EXCESS [pre-RA]
; RUN: llc -O2 -mtriple=x86_64 -debug-only=misched -filetype=null
; CHECK: PCANDBotQ GPR:-1

declare void @boundary(ptr)

define void @f(ptr %p) {
  %kept0 = load volatile i64, ptr %p
  %kept1 = load volatile i64, ptr %p
  %kept2 = load volatile i64, ptr %p
  %kept3 = load volatile i64, ptr %p
  %kept4 = load volatile i64, ptr %p
  %kept5 = load volatile i64, ptr %p
  %kept6 = load volatile i64, ptr %p
  %kept7 = load volatile i64, ptr %p
  %kept8 = load volatile i64, ptr %p
  %kept9 = load volatile i64, ptr %p
  %kept10 = load volatile i64, ptr %p
  %kept11 = load volatile i64, ptr %p
  %kept12 = load volatile i64, ptr %p
  %kept13 = load volatile i64, ptr %p
  call void @boundary(ptr %p)
  %from0 = getelementptr i64, ptr %p, i64 0
  %v0 = load i64, ptr %from0
  %from1 = getelementptr i64, ptr %p, i64 4
  %v1 = load i64, ptr %from1
  %to0 = getelementptr i64, ptr %p, i64 2
  store i64 %v0, ptr %to0
  %to1 = getelementptr i64, ptr %p, i64 6
  store i64 %v1, ptr %to1
  fence seq_cst
  store volatile i64 %kept0, ptr %p
  store volatile i64 %kept1, ptr %p
  store volatile i64 %kept2, ptr %p
  store volatile i64 %kept3, ptr %p
  store volatile i64 %kept4, ptr %p
  store volatile i64 %kept5, ptr %p
  store volatile i64 %kept6, ptr %p
  store volatile i64 %kept7, ptr %p
  store volatile i64 %kept8, ptr %p
  store volatile i64 %kept9, ptr %p
  store volatile i64 %kept10, ptr %p
  store volatile i64 %kept11, ptr %p
  store volatile i64 %kept12, ptr %p
  store volatile i64 %kept13, ptr %p
  ret void
}
