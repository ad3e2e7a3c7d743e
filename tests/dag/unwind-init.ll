; After `llvm.eh.unwind.init` every callee-saved register is in the frame, even on a path that needs no frame.
; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: pushq %{{rbx|rbp|r1[2-5]}}
; CHECK: pushq %{{rbx|rbp|r1[2-5]}}
; CHECK: pushq %{{rbx|rbp|r1[2-5]}}
; CHECK: pushq %{{rbx|rbp|r1[2-5]}}
; CHECK: pushq %{{rbx|rbp|r1[2-5]}}
; CHECK: pushq %{{rbx|rbp|r1[2-5]}}
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: x27
; CHECK: d15

define void @spill_roots() {
  call void @llvm.eh.unwind.init()
  ret void
}
