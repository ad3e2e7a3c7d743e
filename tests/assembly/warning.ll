; `.warning` is a warning like clang's.
; RUN: llc -O0
; RUN: llc -O2
; CHECK: warning: module-level assembly: old interface [-Winline-asm]
; CHECK: warning: inline assembly: slow path [-Winline-asm]

module asm ".warning \22old interface\22"

define void @f() {
  call void asm sideeffect ".warning \22slow path\22", ""()
  ret void
}
