; After allocation, the longest paths go first at either end, and a resource that has been busy gets a rest.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -enable-post-misched
; CHECK: Pick Top TOP-PATH [post-RA]
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -enable-post-misched
; CHECK: Pick Top TOP-DEPTH [post-RA]
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -enable-post-misched
; CHECK: Pick Top RES-REDUCE [post-RA]
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -enable-post-misched -misched-postra-direction=bottomup
; CHECK: Pick Bot BOT-PATH [post-RA]
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -enable-post-misched -misched-postra-direction=bottomup
; CHECK: Pick Bot BOT-HEIGHT [post-RA]

define void @f(ptr %p, double %x, double %y, i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %q = getelementptr i8, ptr %p, i64 64
  store i64 %sum, ptr %q
  %product = fmul double %x, %y
  %ratio = fadd double %product, %x
  store double %ratio, ptr %p
  %r = getelementptr i8, ptr %p, i64 128
  store i32 1, ptr %r
  %s = getelementptr i8, ptr %p, i64 192
  store i32 2, ptr %s
  %t = getelementptr i8, ptr %p, i64 256
  store i32 3, ptr %t
  ret void
}
