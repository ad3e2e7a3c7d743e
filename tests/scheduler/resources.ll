; Stores are what limits this region, so one is started before arithmetic that can wait.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -enable-post-misched
; CHECK: Cand SU({{\d}}) RES-DEMAND Store
; CHECK: Pick Top RES-DEMAND [post-RA]

define i64 @f(ptr %p, i64 %x) {
  %result = add i64 %x, 7
  %p0 = getelementptr i64, ptr %p, i64 0
  store i64 0, ptr %p0
  %p1 = getelementptr i64, ptr %p, i64 2
  store i64 1, ptr %p1
  %p2 = getelementptr i64, ptr %p, i64 4
  store i64 2, ptr %p2
  %p3 = getelementptr i64, ptr %p, i64 6
  store i64 3, ptr %p3
  %p4 = getelementptr i64, ptr %p, i64 8
  store i64 4, ptr %p4
  %p5 = getelementptr i64, ptr %p, i64 10
  store i64 5, ptr %p5
  ret i64 %result
}
