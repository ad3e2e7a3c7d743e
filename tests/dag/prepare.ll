; Each pass before the DAG shows its decisions, and only where it is asked to.
; RUN: llc -O2 -verify-machineinstrs -print-after=break-crit-edges -filetype=null
; CHECK: ; *** IR Dump After break-crit-edges on find ***
; CHECK: br i1 %stops, label %exit, label %latch ; to %exit through crit_edge.{{[01]}}
; CHECK: br i1 %more, label %loop, label %exit ; to %exit through crit_edge.{{[01]}}
; CHECK-NOT: IR Dump
; RUN: llc -O2 -verify-machineinstrs -print-after=loop-reduce -filetype=null
; CHECK: ; *** IR Dump After loop-reduce on find ***
; CHECK: %i = phi i64 [ 0, %entry ], [ %next, %latch ] ; lsr.iv.0 = %i * %stride
; RUN: llc -O2 -verify-machineinstrs -print-after=codegenprepare -filetype=null
; CHECK: ; *** IR Dump After codegenprepare on find ***
; CHECK-NEXT: ; argument ptr %rows: exported
; CHECK: %is_empty = icmp eq i64 %count, 0 ; sunk into its users' blocks
; CHECK-NEXT: %dead = add i64 %count, 1 ; not built
; CHECK: %byte = load i8, ptr %at{{.*}} ; exported, zero-extended, to 64 bits
; CHECK: %stops = or i1 %is_zero, %is_empty ; becomes branches
; CHECK: %next = add i64 %i, 1 ; stepped last
; RUN: llc -O2 -time-passes -filetype=null
; CHECK: loop-reduce

target triple = "x86_64-unknown-linux-gnu"

define i32 @find(ptr %rows, i64 %stride, i64 %count) {
entry:
  %is_empty = icmp eq i64 %count, 0
  %dead = add i64 %count, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %offset = mul i64 %i, %stride
  %at = getelementptr i8, ptr %rows, i64 %offset
  %byte = load i8, ptr %at
  %is_zero = icmp eq i8 %byte, 0
  %stops = or i1 %is_zero, %is_empty
  br i1 %stops, label %exit, label %latch
latch:
  %limit = zext i8 %byte to i64
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %limit
  br i1 %more, label %loop, label %exit
exit:
  %found = phi i32 [ 1, %loop ], [ 2, %latch ]
  ret i32 %found
}
