; Read-modify-writes that no one instruction does become loops, and values live across them.

define i32 @main() {
  %word = alloca i32
  %real = alloca double
  store i32 12, ptr %word
  store double 1.5, ptr %real
  %a = atomicrmw nand ptr %word, i32 10 seq_cst
  %b = atomicrmw max ptr %word, i32 3 seq_cst
  %c = atomicrmw uinc_wrap ptr %word, i32 3 seq_cst
  %d = atomicrmw udec_wrap ptr %word, i32 7 seq_cst
  %e = atomicrmw usub_cond ptr %word, i32 8 seq_cst
  %f = atomicrmw or ptr %word, i32 8 seq_cst
  %g = load atomic i32, ptr %word acquire, align 4
  %x = atomicrmw fadd ptr %real, double 2.0 seq_cst
  %y = load atomic double, ptr %real monotonic, align 8
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, double %x, double %y)
  ret i32 0
}
; EXECUTE:
; PRINTS: 12 -9 3 0 7 7 15 1.5 3.5

@format = private constant [28 x i8] c"%d %d %d %d %d %d %d %g %g\0A\00"
declare i32 @printf(ptr, ...)
