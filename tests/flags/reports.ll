; Counters, timings and remarks, in LLVM's formats.

; RUN: llc -O0 -filetype=null -stats -fast-isel-skip=Add
; CHECK: ... Statistics Collected ...
; CHECK: 2 isel - Fast isel fails on Add
; CHECK-NEXT: 2 isel - Number of instructions fast isel failed on
; CHECK-NEXT: 3 isel - Number of instructions fast isel selected

; RUN: llc -O0 -filetype=null -stats -stats-json -stats-per-function -fast-isel-skip=Add
; CHECK: "isel.NumFastIselFailAdd": 2,
; CHECK: "functions": {"f":{{.*}}"isel.NumFastIselFailAdd":1{{.*}}"g":

; RUN: llc -O0 -filetype=null -time-passes
; CHECK: Pass execution timing report
; CHECK: (100.0%) Total

; RUN: llc -O0 -filetype=null -pass-remarks-missed=isel -fast-isel-skip=Mul -fast-isel-report-on-fallback
; CHECK: remark: <unknown>:0:0: FastISel missed: %square = mul i32 %sum, %sum (in function: g)
; CHECK-NEXT: warning: Instruction selection used fallback path for g

; RUN: llc -O0 -filetype=null -pass-remarks-output=- -fast-isel-skip=Mul
; CHECK: --- !Missed
; CHECK-NEXT: Pass: sdagisel
; CHECK-NEXT: Name: FastISelFailure
; CHECK-NEXT: Function: "g"

; RUN: llc -O2 -filetype=null -trace-json=- -filter-print-funcs=g
; CHECK: {"format":"limpid-trace","version":1}
; CHECK-NOT: "function":"f"
; CHECK: "function":"g"

; FAIL: llc -O0 -fast-isel-abort=1 -fast-isel-skip=Mul
; CHECK: FastISel missed: %square = mul i32 %sum, %sum (in function: g)

define i32 @f(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @g(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %square = mul i32 %sum, %sum
  ret i32 %square
}
