; With AVX, a 16-byte atomic load works on read-only memory.
; NEEDS-CPU: avx
; EXECUTE: -mattr=+avx,+cx16
; PRINTS: 12 9 36 27
; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx,+cx16
; CHECK: main:
; CHECK: vmovaps %xmm
; CHECK: mfence
; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+cx16
; CHECK: cmpxchg16b

@format = private constant [17 x i8] c"%ld %ld %ld %ld\0A\00"
@fixed = constant i128 u0x30000000000000004, align 16
@shared = global i128 0, align 16
declare i32 @printf(ptr, ...)

define i128 @read(ptr %place) {
  %relaxed = load atomic i128, ptr %place monotonic, align 16
  %acquired = load atomic fp128, ptr %place acquire, align 16
  %ordered = load atomic i128, ptr %place seq_cst, align 16
  %bits = bitcast fp128 %acquired to i128
  %two = add i128 %relaxed, %bits
  %three = add i128 %two, %ordered
  ret i128 %three
}

define i32 @main() {
  %constant = call i128 @read(ptr @fixed)
  store atomic i128 1, ptr @shared monotonic, align 16
  store atomic i128 2, ptr @shared release, align 16
  store atomic i128 %constant, ptr @shared seq_cst, align 16
  %variable = call i128 @read(ptr @shared)
  %first = bitcast i128 %constant to <2 x i64>
  %second = bitcast i128 %variable to <2 x i64>
  %a = extractelement <2 x i64> %first, i32 0
  %b = extractelement <2 x i64> %first, i32 1
  %c = extractelement <2 x i64> %second, i32 0
  %d = extractelement <2 x i64> %second, i32 1
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d)
  ret i32 0
}
