; Old spellings of attributes, the recorded command line, and a missing x87.

; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: old_spelling:
; CHECK: %rsp, %rbp
; CHECK: .section {{"?}}special

; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: .GCC.command.line
; CHECK: cc -O2 unit.c

; FAIL: llc -O0 -mtriple=x86_64-linux-gnu -mattr=-x87
; FAIL: llc -O2 -mtriple=x86_64-linux-gnu -mattr=-x87
; CHECK: in function @extended: not supported: x86_fp80 without the feature x87

define void @old_spelling() "no-frame-pointer-elim"="true" {
  call void @by_pragma()
  ret void
}

define void @by_pragma() "implicit-section-name"="special" {
  ret void
}

define void @extended(ptr %p) {
  %value = load x86_fp80, ptr %p
  %square = fmul x86_fp80 %value, %value
  store x86_fp80 %square, ptr %p
  ret void
}

!llvm.commandline = !{!0}
!0 = !{!"cc -O2 unit.c"}
