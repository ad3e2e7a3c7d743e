; Extensions, single lanes and further comparisons become part of the instructions that use them.
; EXECUTE:
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

; CHECK: long_products:
; CHECK-NOT: ext
; CHECK: umlal2
define <4 x i64> @long_products(<4 x i64> %sum, <4 x i32> %a, <4 x i32> %b) {
  %x = zext <4 x i32> %a to <4 x i64>
  %y = zext <4 x i32> %b to <4 x i64>
  %product = mul <4 x i64> %x, %y
  %r = add <4 x i64> %sum, %product
  ret <4 x i64> %r
}

; CHECK: wide_difference:
; CHECK: ssubw2
define <16 x i32> @wide_difference(<16 x i32> %from, <16 x i8> %bytes) {
  %wide = sext <16 x i8> %bytes to <16 x i32>
  %r = sub <16 x i32> %from, %wide
  ret <16 x i32> %r
}

; CHECK: by_lane:
; CHECK: fmla {{.*}}.d[1]
define <2 x double> @by_lane(<2 x double> %sum, <2 x double> %a, <2 x double> %b) {
  %factor = shufflevector <2 x double> %b, <2 x double> poison, <2 x i32> <i32 1, i32 1>
  %r = call <2 x double> @llvm.fma.v2f64(<2 x double> %a, <2 x double> %factor, <2 x double> %sum)
  ret <2 x double> %r
}

; CHECK: in_order:
; CHECK: ccmp
; CHECK: ccmp
; CHECK-NEXT: csel
define i64 @in_order(i64 %a, i64 %b, i32 %c) {
  %first = icmp slt i64 %a, %b
  %second = icmp ugt i32 %c, 7
  %third = icmp eq i64 %a, 3
  %both = and i1 %first, %second
  %holds = or i1 %both, %third
  %r = select i1 %holds, i64 %a, i64 %b
  ret i64 %r
}

define i32 @main() {
  %products = call <4 x i64> @long_products(<4 x i64> splat (i64 1), <4 x i32> <i32 1, i32 2, i32 3, i32 -1>, <4 x i32> splat (i32 2))
  %product = extractelement <4 x i64> %products, i32 3
  %differences = call <16 x i32> @wide_difference(<16 x i32> zeroinitializer, <16 x i8> <i8 0, i8 -1, i8 -2, i8 -3, i8 -4,
      i8 -5, i8 -6, i8 -7, i8 -8, i8 -9, i8 -10, i8 -11, i8 -12, i8 -13, i8 -14, i8 -15>)
  %difference = extractelement <16 x i32> %differences, i32 13
  %sums = call <2 x double> @by_lane(<2 x double> splat (double 1.0), <2 x double> splat (double 2.0), <2 x double> <double 3.0, double 4.0>)
  %sum = extractelement <2 x double> %sums, i32 0
  %one = call i64 @in_order(i64 1, i64 20, i32 8)
  %twenty = call i64 @in_order(i64 1, i64 20, i32 7)
  %three = call i64 @in_order(i64 3, i64 -300, i32 9)
  %minus = call i64 @in_order(i64 4, i64 -4000, i32 9)
  %left = add i64 %one, %twenty
  %right = add i64 %three, %minus
  %chosen = add i64 %left, %right
  %a = icmp ne i64 %product, 8589934591
  %b = icmp ne i32 %difference, 13
  %c = fcmp une double %sum, 9.0
  %d = icmp ne i64 %chosen, -3976
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}
