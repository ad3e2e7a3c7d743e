; A nocf_check call is not tracked, and a nocf_check function is no target for calls that are.

; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: unmarked:
; CHECK-NOT: endbr64
; CHECK: calls:
; CHECK: endbr64
; CHECK: {{^call.*\*}}
; CHECK: notrack call
; CHECK: notrack jmp
; CHECK: either:
; CHECK: notrack call

; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: either:
; CHECK: {{^call.*\*}}

define void @unmarked() nocf_check {
  ret void
}

define void @calls(ptr %callee) {
  call void %callee()
  call void %callee() nocf_check
  tail call void %callee() nocf_check
  ret void
}

; The two calls are not one tail.
define i32 @either(ptr %callee, i1 %is_tracked) {
  br i1 %is_tracked, label %tracked, label %untracked
tracked:
  call void %callee()
  br label %done
untracked:
  call void %callee() nocf_check
  br label %done
done:
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
