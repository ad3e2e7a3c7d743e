; With AVX-512, a 512-bit vector travels in one register, or from the ninth on in an aligned slot.
; NEEDS-CPU: avx512f
; LINK: zmm_arguments.c

declare <8 x i64> @in_c(double, <8 x i64>, <8 x i64>, <8 x i64>, <8 x i64>, <8 x i64>, <8 x i64>, <8 x i64>, <8 x i64>)
declare i32 @call_from_c()

define <8 x i64> @in_ir(double %x, <8 x i64> %a, <8 x i64> %b, <8 x i64> %c, <8 x i64> %d, <8 x i64> %e, <8 x i64> %f,
                        <8 x i64> %g, <8 x i64> %h) "target-features"="+avx512f" {
  %r = call <8 x i64> @in_c(double %x, <8 x i64> %h, <8 x i64> %g, <8 x i64> %f, <8 x i64> %e, <8 x i64> %d,
                            <8 x i64> %c, <8 x i64> %b, <8 x i64> %a)
  %sum = tail call <8 x i64> @add(<8 x i64> %r, <8 x i64> %b)
  ret <8 x i64> %sum
}

define <8 x i64> @add(<8 x i64> %a, <8 x i64> %b) "target-features"="+avx512f" {
  %sum = add <8 x i64> %a, %b
  ret <8 x i64> %sum
}

define i32 @main() {
  %status = call i32 @call_from_c()
  ret i32 %status
}
