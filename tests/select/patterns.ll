; Trees that become one instruction, and the name of the rule in the selection log.
; RUN: llc -O2
; CHECK: sum:
; CHECK: leaq 5(%rdi,%rsi,4), %rax
; CHECK: folded:
; CHECK: xorl 8(%rdi,%rsi,4), %e
; CHECK: updated:
; CHECK: orw %si, (%rdi)
; CHECK: bit:
; CHECK: btq %rsi, %rdi
; CHECK: field:
; CHECK: andl $4080,
; CHECK: unaligned:
; CHECK: movups (%rdi),
; RUN: llc -O2 -mcpu=x86-64-v3
; CHECK: unaligned:
; CHECK: vaddps (%rdi), %xmm0, %xmm0
; CHECK: lowest:
; CHECK: blsrq %rdi, %rax
; RUN: llc -O2 -mcpu=x86-64-v3 -debug-only=isel
; CHECK: ISEL: rule update gives

define i64 @sum(i64 %a, i64 %b) {
  %scaled = shl i64 %b, 2
  %both = add i64 %a, %scaled
  %all = add i64 %both, 5
  ret i64 %all
}

define i32 @folded(ptr %p, i64 %i, i32 %x) {
  %element = getelementptr i32, ptr %p, i64 %i
  %later = getelementptr i32, ptr %element, i64 2
  %loaded = load i32, ptr %later
  %mixed = xor i32 %loaded, %x
  ret i32 %mixed
}

define void @updated(ptr %p, i16 %x) {
  %old = load i16, ptr %p
  %new = or i16 %x, %old
  store i16 %new, ptr %p
  ret void
}

define i1 @bit(i64 %x, i64 %n) {
  %one = shl i64 1, %n
  %masked = and i64 %one, %x
  %set = icmp ne i64 %masked, 0
  ret i1 %set
}

define i64 @field(i32 %x) {
  %shifted = lshr i32 %x, 7
  %masked = and i32 %shifted, 255
  %wide = zext i32 %masked to i64
  %scaled = shl i64 %wide, 4
  ret i64 %scaled
}

define <4 x float> @unaligned(ptr %p, <4 x float> %x) {
  %loaded = load <4 x float>, ptr %p, align 4
  %sum = fadd <4 x float> %x, %loaded
  ret <4 x float> %sum
}

define i64 @lowest(i64 %x) {
  %less = add i64 %x, -1
  %cleared = and i64 %less, %x
  ret i64 %cleared
}
