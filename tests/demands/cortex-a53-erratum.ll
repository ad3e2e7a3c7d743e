; No 64-bit multiply-accumulate comes straight after an access.

; RUN: llc -O2 -mtriple=aarch64-linux-gnu -mattr=+fix-cortex-a53-835769
; CHECK: ldr
; CHECK-NEXT: nop
; CHECK-NEXT: madd x

; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK-NOT: nop

define i64 @f(ptr %p, i64 %a, i64 %b) {
  %loaded = load i64, ptr %p
  %product = mul i64 %loaded, %a
  %sum = add i64 %product, %b
  ret i64 %sum
}
