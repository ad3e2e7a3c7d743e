; The limit on what assembly makes is for a function's pieces together.
; FAIL: llc -O0 -filetype=obj
; FAIL: llc -O2 -filetype=obj
; CHECK: more than 256 MiB

define void @f() {
  call void asm sideeffect ".zero 100000", ""()
  call void asm sideeffect ".zero 268400000", ""()
  ret void
}
