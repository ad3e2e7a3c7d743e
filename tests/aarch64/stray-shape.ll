; A shape after the mnemonic is never ignored: this is a slip for `b.hs`, not a plain branch.
; FAIL: llc -O0 -mtriple=aarch64-linux-gnu
; CHECK: no form of `b.s`

define void @slip() {
  call void asm sideeffect "1: b.s 1b", ""()
  ret void
}
