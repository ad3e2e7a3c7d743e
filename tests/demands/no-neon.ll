; Under -neon, scalar floating point stays, and no Advanced SIMD instruction is used.

; ONLY: aarch64
; EXECUTE: -mattr=-neon

; RUN: llc -O0 -mtriple=aarch64-linux-gnu -mattr=-neon
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -mattr=-neon
; CHECK-NOT: {{\bv[0-9]+\.|movi}}

define i32 @lanes(ptr %p, i32 %bits) {
  %vector = load <4 x i32>, ptr %p
  %doubled = add <4 x i32> %vector, %vector
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %doubled)
  %count = call i32 @llvm.ctpop(i32 %bits)
  %total = add i32 %sum, %count
  ret i32 %total
}

define double @second(double %a, double %b) noinline {
  ret double %b
}

define fp128 @quad(fp128 %a, fp128 %b, i1 %which) noinline {
  %negated = fneg fp128 %a
  %chosen = select i1 %which, fp128 %negated, fp128 %b
  ret fp128 %chosen
}

define double @swapping(double %x, double %y, i32 %times) noinline {
start:
  br label %again
again:
  %a = phi double [ %x, %start ], [ %b, %again ]
  %b = phi double [ %y, %start ], [ %a, %again ]
  %left = phi i32 [ %times, %start ], [ %fewer, %again ]
  %fewer = sub i32 %left, 1
  %goes_on = icmp ne i32 %fewer, 0
  br i1 %goes_on, label %again, label %done
done:
  %difference = fsub double %a, %b
  ret double %difference
}

define double @unnamed(i32 %count, ...) {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, double
  ret double %value
}

@numbers = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>

define i32 @main() {
  %total = call i32 @lanes(ptr @numbers, i32 7)
  %minus = call double @second(double 0.0, double -1.0)
  %swapped = call double @swapping(double 1.0, double 4.0, i32 2)
  %signed = call double @llvm.copysign(double %swapped, double %minus)
  %passed = call double (i32, ...) @unnamed(i32 1, double %signed)
  %wide = fpext double %passed to fp128
  %negated = call fp128 @quad(fp128 %wide, fp128 0xL00000000000000000000000000000000, i1 true)
  %three = fptosi fp128 %negated to i32
  %sum = add i32 %total, %three
  %wrong = icmp ne i32 %sum, 26
  %status = zext i1 %wrong to i32
  ret i32 %status
}
