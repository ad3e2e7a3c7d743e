; A dump shows each call that has several results, whether or not they are used.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -filetype=null -debug-only=isel-dump -dump-sorted-dags
; CHECK: Selected selection DAG: %bb.0 'unused:'
; CHECK: i64,f64,ch =
; CHECK: Selected selection DAG: %bb.0 'second:'
; CHECK: i64,f64,ch =

; `BL` also writes the link register.
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -filetype=null -debug-only=isel-dump -dump-sorted-dags
; CHECK: Selected selection DAG: %bb.0 'unused:'
; CHECK: i64,f64,i64,ch = BL
; CHECK: Selected selection DAG: %bb.0 'second:'
; CHECK: i64,f64,i64,ch = BL

declare { i64, double } @both()

define void @unused() {
  %both = call { i64, double } @both()
  ret void
}

define double @second() {
  %both = call { i64, double } @both()
  %second = extractvalue { i64, double } %both, 1
  ret double %second
}
