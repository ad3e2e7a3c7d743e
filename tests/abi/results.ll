; Results that LLVM spreads over every kind of register, and those that it returns through a hidden pointer.
; PRINTS: 1.5 2.5 3.5 | 1 2 3 | 1 -2 | 7 | 9.0

@format = private constant [52 x i8] c"%.1f %.1f %.1f | %ld %ld %ld | %d %ld | %ld | %.1f\0A\00"
declare i32 @printf(ptr, ...)

define { double, double, double } @floats(double %first) noinline {
  %all = insertvalue { double, double, double } { double 0.0, double 2.5, double 3.5 }, double %first, 0
  ret { double, double, double } %all
}

define [3 x i64] @words() noinline {
  ret [3 x i64] [i64 1, i64 2, i64 3]
}

define <{ i1, i24 }> @packed(i32 %bits) noinline {
  %flag = trunc i32 %bits to i1
  %field = trunc i32 -2 to i24
  %half = insertvalue <{ i1, i24 }> poison, i1 %flag, 0
  %all = insertvalue <{ i1, i24 }> %half, i24 %field, 1
  ret <{ i1, i24 }> %all
}

define [40 x i64] @in_memory(i64 %last) noinline {
  %all = insertvalue [40 x i64] zeroinitializer, i64 %last, 39
  ret [40 x i64] %all
}

define <3 x float> @short_vector(<3 x float> %lanes) noinline {
  ret <3 x float> %lanes
}

define i32 @main() {
  %floats = call { double, double, double } @floats(double 1.5)
  %a = extractvalue { double, double, double } %floats, 0
  %b = extractvalue { double, double, double } %floats, 1
  %c = extractvalue { double, double, double } %floats, 2
  %words = call [3 x i64] @words()
  %d = extractvalue [3 x i64] %words, 0
  %e = extractvalue [3 x i64] %words, 1
  %f = extractvalue [3 x i64] %words, 2
  %packed = call <{ i1, i24 }> @packed(i32 255)
  %flag = extractvalue <{ i1, i24 }> %packed, 0
  %g = zext i1 %flag to i32
  %field = extractvalue <{ i1, i24 }> %packed, 1
  %h = sext i24 %field to i64
  %many = call [40 x i64] @in_memory(i64 7)
  %i = extractvalue [40 x i64] %many, 39
  %lanes = call <3 x float> @short_vector(<3 x float> <float 7.0, float 8.0, float 9.0>)
  %lane = extractelement <3 x float> %lanes, i32 2
  %j = fpext float %lane to double
  call i32 (ptr, ...) @printf(ptr @format, double %a, double %b, double %c, i64 %d, i64 %e, i64 %f, i32 %g, i64 %h, i64 %i,
                              double %j)
  ret i32 0
}
