; The rest of a function cannot follow a statement into another section.
; FAIL: llc -O0
; FAIL: llc -O2
; CHECK: it ends in another section than its function's

define void @f() {
  call void asm sideeffect ".section .rodata", ""()
  call void asm sideeffect ".byte 1; .previous", ""()
  ret void
}
