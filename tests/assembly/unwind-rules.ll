; A statement's unwind rules join its function's in both tiers.
; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; CHECK: .cfi_startproc
; CHECK: .cfi_undefined 16
; CHECK: .cfi_endproc

define void @outermost() uwtable {
  call void asm sideeffect ".cfi_undefined 16", ""()
  ret void
}
