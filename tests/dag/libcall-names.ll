; The platform decides what libm's `fp128` functions are called, and whether it has `sincos`. The names are llc's.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; CHECK: fmodf128
; CHECK: sinf128
; CHECK: sincosf
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; RUN: llc -O0 -mtriple=x86_64-linux-android
; CHECK: fmodl
; CHECK: sinl
; CHECK: sincosf
; RUN: llc -O2 -mtriple=aarch64-freebsd
; RUN: llc -O0 -mtriple=aarch64-freebsd
; CHECK: fmodl
; CHECK: sinl
; CHECK-NOT: sincosf
; CHECK: bl {{(sin|cos)f}}
; CHECK: bl {{(sin|cos)f}}

define fp128 @quad(fp128 %x, fp128 %y) {
  %rest = frem fp128 %x, %y
  %sine = call fp128 @llvm.sin.f128(fp128 %rest)
  ret fp128 %sine
}

define { float, float } @both(float %x) {
  %both = call { float, float } @llvm.sincos.f32(float %x)
  ret { float, float } %both
}
