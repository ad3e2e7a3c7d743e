; In a `strictfp` function, an `atomicrmw` and a target's intrinsic see the rounding mode and raise their own flags.
; ONLY: x86_64
; EXECUTE:
; PRINTS: 0 16257 3 2 1
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: narrow:
; CHECK: fstps
; CHECK: wait

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fetestexcept(i32)
declare i32 @feclearexcept(i32)

; An enabled exception traps here, and not at some later use of the x87.
define float @narrow(x86_fp80 %x) strictfp {
  %r = call float @llvm.experimental.constrained.fptrunc.f32.f80(x86_fp80 %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}

define i32 @main() strictfp {
  %place = alloca double
  store double 0x7FF8000000000000, ptr %place
  call i32 @feclearexcept(i32 -1) strictfp
  atomicrmw fmax ptr %place, double 1.0 seq_cst
  %raised = call i32 @fetestexcept(i32 -1) strictfp

  call void @llvm.set.rounding(i32 2) strictfp
  store bfloat 1.0, ptr %place
  atomicrmw fadd ptr %place, bfloat 0xR3000 seq_cst
  %bits = load i16, ptr %place
  %sum = zext i16 %bits to i32
  %up = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> splat (double 2.5)) strictfp
  call void @llvm.set.rounding(i32 3) strictfp
  %down = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> splat (double 2.5)) strictfp

  call i32 @llvm.x86.sse2.comieq.sd(<2 x double> splat (double 0x7FF8000000000000), <2 x double> zeroinitializer) strictfp
  %invalid = call i32 @fetestexcept(i32 1) strictfp
  call i32 (ptr, ...) @printf(ptr @format, i32 %raised, i32 %sum, i32 %up, i32 %down, i32 %invalid) strictfp
  ret i32 0
}
