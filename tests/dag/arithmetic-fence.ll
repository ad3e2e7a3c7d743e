; Nothing is contracted across a fence.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -mattr=+fma
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: mul
; CHECK-NOT: madd

define double @unfused(double %a, double %b, double %c) {
  %product = fmul fast double %a, %b
  %fenced = call double @llvm.arithmetic.fence.f64(double %product)
  %sum = fadd fast double %fenced, %c
  ret double %sum
}
