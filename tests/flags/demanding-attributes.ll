; An attribute that asks for code that we do not make is refused, unless its value turns it off.

; FAIL: llc -O0
; FAIL: llc -O2
; CHECK: in function @profiled: not supported: the attribute fentry-call, which comes from -mfentry

define void @plain() "patchable-function-entry"="0" "zero-call-used-regs"="skip" "use-soft-float"="false" {
  ret void
}

define void @profiled() "fentry-call"="true" {
  ret void
}
