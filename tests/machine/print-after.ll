; RUN: llc -O2 -print-after=isel
; CHECK: # *** IR Dump After isel ***:
; CHECK-NEXT: # Machine code for function sum:
; CHECK: %{{\d+}}:gr32 = ADD32rr %{{\d+}}(tied-def 0), %{{\d+}}, implicit-def $eflags
; CHECK: # End machine code for function sum.
; CHECK-NOT: IR Dump
; RUN: llc -O2 -print-after-all
; CHECK: IR Dump After register-coalescer
; CHECK: IR Dump After greedy
; CHECK: = ADD32rr $r

target triple = "x86_64-unknown-linux-gnu"

define i32 @sum(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  ret i32 %s
}
