; A constrained operation is done where it stands, so equal ones differ across a change of the rounding mode.
; EXECUTE:
; LINK: -lm

declare i32 @fesetround(i32)

define i32 @main() strictfp {
  %nearest = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.set.rounding(i32 2) strictfp
  %up = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %narrow = call half @llvm.experimental.constrained.fptrunc.f16.f32(float 2.5, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call i32 @fesetround(i32 0) strictfp
  %whole = call i128 @llvm.experimental.constrained.fptosi.i128.f64(double 7.9, metadata !"fpexcept.strict") strictfp
  %c1 = call i1 @llvm.experimental.constrained.fcmp.f64(double %up, double %nearest, metadata !"ogt", metadata !"fpexcept.strict") strictfp
  %bits = bitcast half %narrow to i16
  %c2 = icmp eq i16 %bits, 16640
  %c3 = icmp eq i128 %whole, 7
  %c12 = and i1 %c1, %c2
  %ok = and i1 %c12, %c3
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
