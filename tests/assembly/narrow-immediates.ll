; An immediate operand is sign-extended, but a boolean and AArch64's bit patterns are not.
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; CHECK: add x0, x0, #1
; CHECK-NEXT: sub x0, x0, #128
; CHECK-NEXT: mov x0, #128
; CHECK-NEXT: mov x0, #4294901760

define void @immediates() {
  call void asm sideeffect "add x0, x0, $0; add x0, x0, $1; mov x0, $2; mov x0, $3", "i,i,N,M"(i1 true, i8 -128, i8 -128, i32 -65536)
  ret void
}
