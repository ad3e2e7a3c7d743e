; Lazy binding would destroy registers that the vector convention preserves, so such a call avoids the PLT.
; RUN: llc -O0 -mtriple=aarch64-linux-gnu -relocation-model=pic
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -relocation-model=pic
; CHECK: :got:sines
; CHECK: blr

declare aarch64_vector_pcs <4 x float> @sines(<4 x float>)

define <4 x float> @plus_sines(<4 x float> %x) {
  %sines = call aarch64_vector_pcs <4 x float> @sines(<4 x float> %x)
  %sum = fadd <4 x float> %x, %sines
  ret <4 x float> %sum
}
