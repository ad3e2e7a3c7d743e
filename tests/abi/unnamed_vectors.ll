; `va_arg` finds a short vector where a call puts it: in registers, and on the stack when those run out.
; PRINTS: 77 2.0 9

@format = constant [12 x i8] c"%d %.1f %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show([7 x double], ...) noinline {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %one = va_arg ptr %list, <1 x i32>
  %skipped = va_arg ptr %list, <2 x float>
  %also_skipped = va_arg ptr %list, <2 x float>
  %floats = va_arg ptr %list, <2 x float>
  %ints = va_arg ptr %list, <3 x i32>
  %a = extractelement <1 x i32> %one, i32 0
  %lane = extractelement <2 x float> %floats, i32 1
  %b = fpext float %lane to double
  %c = extractelement <3 x i32> %ints, i32 2
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, double %b, i32 %c)
  ret void
}

define i32 @main() {
  call void ([7 x double], ...) @show([7 x double] zeroinitializer, <1 x i32> <i32 77>, <2 x float> zeroinitializer,
      <2 x float> zeroinitializer, <2 x float> <float 1.0, float 2.0>, <3 x i32> <i32 7, i32 8, i32 9>)
  ret i32 0
}
