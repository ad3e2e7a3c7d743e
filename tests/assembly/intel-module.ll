; As in llc, the module's own assembly is in the syntax that the flag names.
; ONLY: x86_64
; EXECUTE: -x86-asm-syntax=intel

module asm "difference: mov eax, 7; sub eax, 7; ret"

declare dso_local i32 @difference()

define i32 @main() {
  %status = call i32 @difference()
  ret i32 %status
}
