; The copy to the result's register stays right above the return.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null
; CHECK: Pick Bot PHYS-REG [pre-RA]
; CHECK-NEXT: Scheduling SU({{\d}}) $rax = COPY

define i64 @f(ptr %p, i64 %x) {
  store i32 1, ptr %p
  ret i64 %x
}
