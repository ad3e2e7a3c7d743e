; The length of SVE's vectors is not guessed.
; FAIL: llc -O0 -mtriple=aarch64-linux-gnu -mattr=+sve
; FAIL: llc -O2 -mtriple=aarch64-linux-gnu -mattr=+sve
; CHECK: in function @unknown: not supported: llvm.vscale
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: fixed:
; CHECK: #4

define i32 @fixed() vscale_range(4, 4) {
  %scale = call i32 @llvm.vscale.i32()
  ret i32 %scale
}

define i32 @unknown() {
  %scale = call i32 @llvm.vscale.i32()
  ret i32 %scale
}
