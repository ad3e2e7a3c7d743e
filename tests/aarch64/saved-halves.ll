; A callee keeps the low halves of v8 to v15, so its caller saves them only if the callee is `preserve_none`.
; EXECUTE:
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

define void @nothing() {
  ret void
}

; CHECK: wide:
; CHECK-NOT: d8
; CHECK: ret
define <2 x i64> @wide(<2 x i64> %kept) {
  call void @nothing()
  ret <2 x i64> %kept
}

define preserve_nonecc i64 @last(i64 %a, i64 %b, double %x, double %y) {
  call void @nothing()
  %product = fmul double %x, %y
  %whole = fptosi double %product to i64
  %sum = add i64 %a, %whole
  %r = sub i64 %sum, %b
  ret i64 %r
}

define preserve_nonecc i64 @first(i64 %a, i64 %b, double %x, double %y) {
  %r = musttail call preserve_nonecc i64 @last(i64 %b, i64 %a, double %x, double %y)
  ret i64 %r
}

; CHECK: careful:
; CHECK: d8
; CHECK: x20
define i64 @careful(i64 %n) {
  %r = call preserve_nonecc i64 @first(i64 1, i64 %n, double 2.0, double 3.0)
  %sum = add i64 %r, %n
  ret i64 %sum
}

@real = global double 0.5

define i32 @main() {
  %before = load volatile double, ptr @real
  %r = call i64 @careful(i64 10)
  %a = icmp ne i64 %r, 25
  %after = load volatile double, ptr @real
  %b = fcmp une double %before, %after
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
