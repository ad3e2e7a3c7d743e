; A vector's shape may follow the mnemonic, as in Apple's syntax.
; RUN: llc -O0 -mtriple=aarch64-linux-gnu -mattr=+sha2
; CHECK: add v0.4s, v1.4s, v2.4s
; CHECK-NEXT: orr v0.16b, v3.16b, v3.16b
; CHECK-NEXT: mul v0.8h, v1.8h, v2.h[3]
; CHECK-NEXT: ld1 {{.*}}v4.2d, v5.2d{{.*}}, [x0]
; CHECK-NEXT: addv s0, v1.4s
; CHECK-NEXT: sha256h q0, q1, v2.4s

define void @apple() {
  call void asm sideeffect "add.4s v0, v1, v2; mov.4s v0, v3; mul.8h v0, v1, v2[3]; ld1.2d {v4, v5}, [x0]; addv.4s s0, v1; sha256h.4s v0, v1, v2", ""()
  ret void
}
