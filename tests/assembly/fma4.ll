; Rust's libm has AMD's four-operand form behind a run-time test. The third operand's byte follows the fourth's address.
; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: vfmaddsd %xmm3, %xmm2, %xmm1, %xmm0
; CHECK-NEXT: vfnmsubss 8(%r12), %xmm11, %xmm10, %xmm9

define void @f() {
  call void asm sideeffect inteldialect "vfmaddsd xmm0, xmm1, xmm2, xmm3\0Avfnmsubss xmm9, xmm10, xmm11, dword ptr [r12+8]", ""()
  ret void
}
