; A saturating difference of widened lanes is made in the narrow ones, also where the subtrahend does not fit them.

define i64 @subtract(i64 %lanes, <4 x i32> %amounts) noinline {
  %narrow = bitcast i64 %lanes to <4 x i16>
  %wide = zext <4 x i16> %narrow to <4 x i32>
  %difference = call <4 x i32> @llvm.usub.sat.v4i32(<4 x i32> %wide, <4 x i32> %amounts)
  %result = trunc <4 x i32> %difference to <4 x i16>
  %bits = bitcast <4 x i16> %result to i64
  ret i64 %bits
}

define i32 @main() {
  %bits = call i64 @subtract(i64 u0xFFFFFFFF00058000, <4 x i32> <i32 1, i32 6, i32 65537, i32 65534>)
  %wrong = icmp ne i64 %bits, u0x0001000000007FFF
  %status = zext i1 %wrong to i32
  ret i32 %status
}

; EXECUTE:
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: psubusw
