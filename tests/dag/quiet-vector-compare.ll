; A quiet compare of vectors raises no "invalid" for a quiet NaN.

@input = global <4 x float> <float 0x7FF8000000000000, float 1.0, float 3.0, float 0x7FF8000000000000>

declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define i32 @main() strictfp {
  call i32 @feclearexcept(i32 1) strictfp
  %x = load volatile <4 x float>, ptr @input
  %less = call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> splat (float 2.0),
                                                                  metadata !"olt", metadata !"fpexcept.strict") strictfp
  %invalid = call i32 @fetestexcept(i32 1) strictfp
  %mask = bitcast <4 x i1> %less to i4
  %bits = zext i4 %mask to i32
  %wrong = xor i32 %bits, 2
  %status = or i32 %wrong, %invalid
  ret i32 %status
}
