; Constrained operations raise the exceptions that they should, used or not, and no others.
; EXECUTE:
; LINK: -lm
; PRINTS: 0 1 0 1 3 9223372036854777856

@format = private constant [21 x i8] c"%d %d %d %d %lu %lu\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fetestexcept(i32)
declare i32 @feclearexcept(i32)

; 1 if any exception was raised since the last call.
define i32 @raised() strictfp {
  %flags = call i32 @fetestexcept(i32 -1) strictfp
  call i32 @feclearexcept(i32 -1) strictfp
  %any = icmp ne i32 %flags, 0
  %wide = zext i1 %any to i32
  ret i32 %wide
}

define i32 @main() strictfp {
  call i32 @raised() strictfp
  call i1 @llvm.experimental.constrained.fcmp.f64(double 0x7FF8000000000000, double 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %quiet = call i32 @raised() strictfp
  call i1 @llvm.experimental.constrained.fcmps.f64(double 0x7FF8000000000000, double 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %signalling = call i32 @raised() strictfp
  call i1 @llvm.experimental.constrained.fcmps.f64(double 2.0, double 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %small = call i64 @llvm.experimental.constrained.fptoui.i64.f64(double 3.0, metadata !"fpexcept.strict") strictfp
  %large = call i64 @llvm.experimental.constrained.fptoui.i64.f64(double 0x43E0000000000001, metadata !"fpexcept.strict") strictfp
  %exact = call i32 @raised() strictfp
  call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %unused = call i32 @raised() strictfp
  call i32 (ptr, ...) @printf(ptr @format, i32 %quiet, i32 %signalling, i32 %exact, i32 %unused, i64 %small, i64 %large) strictfp
  ret i32 0
}
