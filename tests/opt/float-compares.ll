; Tests of floats that have one answer. C programs guard calls of functions that do not exist with them.
; RUN: opt -S -O2

declare void @never()

; CHECK: @beyond_infinity(
; CHECK-NEXT: ret i1 false
define i1 @beyond_infinity(double %x) {
  %above = fcmp ogt double %x, 0x7FF0000000000000
  %below = fcmp ogt double 0xFFF0000000000000, %x
  %either = or i1 %above, %below
  ret i1 %either
}

; CHECK: @beyond_infinity_or_nan(
; CHECK-NEXT: fcmp
define i1 @beyond_infinity_or_nan(double %x) {
  %test = fcmp ugt double %x, 0x7FF0000000000000
  ret i1 %test
}

; CHECK: @below_infinity(
; CHECK-NEXT: fcmp olt
define i1 @below_infinity(double %x) {
  %test = fcmp olt double %x, 0x7FF0000000000000
  ret i1 %test
}

; CHECK: @magnitude_is_not_negative(
; CHECK-NEXT: ret i1 true
define i1 @magnitude_is_not_negative(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %test = fcmp uge float %size, 0.0
  ret i1 %test
}

; CHECK: @magnitude_may_be_zero(
; CHECK: fcmp ole
; CHECK: ret i1
define i1 @magnitude_may_be_zero(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %test = fcmp ole float %size, -0.0
  ret i1 %test
}

; CHECK: @ordered_and_unequal(
; CHECK-NEXT: fcmp one float %x, %y
; CHECK-NEXT: ret i1
define i1 @ordered_and_unequal(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %greater = fcmp olt float %y, %x
  %either = or i1 %less, %greater
  ret i1 %either
}

; CHECK: @each_less_than_the_other(
; CHECK-NOT: @never
; CHECK: ret void
define void @each_less_than_the_other(double %x, double %y) {
  %less = fcmp olt double %x, %y
  br i1 %less, label %again, label %done
again:
  %greater = fcmp olt double %y, %x
  br i1 %greater, label %both, label %done
both:
  call void @never()
  br label %done
done:
  ret void
}
