; Android's `sinl` takes an fp128 on x86-64 too, so no function there takes an x87 number.
; RUN: llc -O0 -mtriple=x86_64-unknown-freebsd
; RUN: llc -O2 -mtriple=x86_64-unknown-freebsd
; CHECK: sinl

; FAIL: llc -O0 -mtriple=x86_64-linux-android30
; FAIL: llc -O2 -mtriple=x86_64-linux-android30
; CHECK: sinl of x86_fp80 on a system whose long double is fp128

define x86_fp80 @sine(x86_fp80 %x) {
  %sine = call x86_fp80 @llvm.sin.f80(x86_fp80 %x)
  ret x86_fp80 %sine
}
