; An x87 encoding whose integer bit contradicts its exponent is a NaN, of neither kind, and in no other class.
; Each line is: NaN, signalling, quiet, infinite, normal, subnormal, zero, finite.
; ONLY: x86_64
; EXECUTE:
; PRINTS: 10000000
; PRINTS: 10000000
; PRINTS: 10000000
; PRINTS: 10000000
; PRINTS: 10000000
; PRINTS: 11000000
; PRINTS: 00001001
; PRINTS: 00000101

@format = private constant [18 x i8] c"%d%d%d%d%d%d%d%d\0A\00"
declare i32 @printf(ptr, ...)

define void @classify(i80 %bits) {
  %x = bitcast i80 %bits to x86_fp80
  %is3 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 3)
  %c3 = zext i1 %is3 to i32
  %is1 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 1)
  %c1 = zext i1 %is1 to i32
  %is2 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 2)
  %c2 = zext i1 %is2 to i32
  %is516 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 516)
  %c516 = zext i1 %is516 to i32
  %is264 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 264)
  %c264 = zext i1 %is264 to i32
  %is144 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 144)
  %c144 = zext i1 %is144 to i32
  %is96 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 96)
  %c96 = zext i1 %is96 to i32
  %is504 = call i1 @llvm.is.fpclass.f80(x86_fp80 %x, i32 504)
  %c504 = zext i1 %is504 to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %c3, i32 %c1, i32 %c2, i32 %c516, i32 %c264, i32 %c144, i32 %c96, i32 %c504)
  ret void
}

define i32 @main() {
  call void @classify(i80 u0x7FFF0000000000000077)  ; pseudo-NaN
  call void @classify(i80 u0x7FFF4000000000000000)  ; pseudo-NaN with the quiet bit
  call void @classify(i80 u0xFFFF0000000000000000)  ; pseudo-infinity
  call void @classify(i80 u0x3FFF0000000000000000)  ; unnormal
  call void @classify(i80 u0x00008000000000000001)  ; pseudo-denormal
  call void @classify(i80 u0x7FFF8000000000000001)  ; signalling NaN
  call void @classify(i80 u0x3FFF8000000000000000)  ; one
  call void @classify(i80 u0x00000000000000000001)  ; subnormal
  ret i32 0
}
