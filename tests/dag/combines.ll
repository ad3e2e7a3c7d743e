; `-debug-only=isel` names each combine that fires.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -debug-only=isel -filetype=null
; CHECK: === tenth
; CHECK: Combine: divide-by-constant
; CHECK: = mul t{{[0-9]+}}, Constant:i64<3435973837>
; CHECK: === big_endian
; CHECK: Combine: merge-loads
; CHECK: = bswap
; CHECK: === fields
; CHECK: Combine: merge-stores
; CHECK: store<(store (s16), align 1)> t0, Constant:i16<513>
; CHECK: === high_half
; CHECK: Combine: shift-is-narrow-load
; CHECK: ISEL: rule

define i32 @tenth(i32 %x) {
  %r = udiv i32 %x, 10
  ret i32 %r
}

define i32 @big_endian(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %wide_a = zext i8 %a to i32
  %wide_b = zext i8 %b to i32
  %high = shl i32 %wide_a, 8
  %r = or i32 %high, %wide_b
  ret i32 %r
}

define void @fields(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

define i64 @high_half(ptr %p) {
  %x = load i64, ptr %p
  %r = lshr i64 %x, 32
  ret i64 %r
}
