; Each thing that LLVM compiles differently for some system with ELF, or might.

@local = thread_local global i32 1
@imported = external thread_local global i32
@type_info = external constant ptr
@kept = internal global i32 3
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 101, ptr @guarded, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @guarded, ptr null }
]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @guarded, ptr null }]

declare void @may_throw(ptr)
declare i32 @__gxx_personality_v0(...)

define void @guarded() sspreq nounwind {
  ret void
}

define i32 @thread_locals() {
  %p = call ptr @llvm.threadlocal.address(ptr @local)
  %q = call ptr @llvm.threadlocal.address(ptr @imported)
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @unwinds() personality ptr @__gxx_personality_v0 {
  %large = alloca [20000 x i8]
  invoke void @may_throw(ptr %large) to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @type_info
  call void @may_throw(ptr null)
  resume { ptr, i32 } %exception
}

define { double, double } @sine_and_cosine(double %x) {
  %both = call { double, double } @llvm.sincos.f64(double %x)
  ret { double, double } %both
}

define { float, float } @sine_and_cosine_of_float(float %x) {
  %both = call { float, float } @llvm.sincos.f32(float %x)
  ret { float, float } %both
}

define double @library(double %x, i32 %n) {
  %a = call double @llvm.exp10.f64(double %x)
  %b = call double @llvm.powi.f64.i32(double %a, i32 %n)
  %c = call double @llvm.ldexp.f64.i32(double %b, i32 %n)
  %d = frem double %c, %x
  ret double %d
}

define fp128 @quad(fp128 %x, fp128 %y) {
  %a = fmul fp128 %x, %y
  %b = call fp128 @llvm.tan.f128(fp128 %a)
  %c = frem fp128 %b, %y
  ret fp128 %c
}

define i128 @runtime(ptr %to, ptr %from, i64 %size, i128 %a, i128 %b) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  call void @llvm.memset.p0.i64(ptr %from, i8 0, i64 %size, i1 false)
  call void @llvm.clear_cache(ptr %to, ptr %from)
  %quotient = sdiv i128 %a, %b
  ret i128 %quotient
}
