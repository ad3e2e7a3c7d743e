; Inline and module-level assembly, with labels, vector and memory operands, flags and `asm goto`.
; ONLY: aarch64

module asm ".globl twice; .type twice, %function; .p2align 2"
module asm "twice: .cfi_startproc; lsl w0, w0, #1; ret; .cfi_endproc"
declare i32 @twice(i32)

define i32 @sum_to(i32 %n) noinline {
  %pair = call { i32, i32 } asm "mov ${0:w}, #0\0A1: add ${0:w}, ${0:w}, ${1:w}\0Asubs ${1:w}, ${1:w}, 1\0Ab.ne 1b", "=&r,=r,1,~{cc}"(i32 %n)
  %sum = extractvalue { i32, i32 } %pair, 0
  ret i32 %sum
}

define i32 @across(ptr %memory) noinline {
  %vector = call <4 x i32> asm "ldr ${0:q}, $1", "=w,*Q"(ptr elementtype(<4 x i32>) %memory)
  %sum = call i32 asm "addv s31, $1.4s\0Afmov ${0:w}, s31", "=r,w,~{v31}"(<4 x i32> %vector)
  ret i32 %sum
}

define i32 @is_less(i64 %a, i64 %b) noinline {
  %less = call i32 asm "cmp $1, $2", "={@cclt},r,r"(i64 %a, i64 %b)
  ret i32 %less
}

define i32 @is_zero(i64 %x) noinline {
  callbr void asm "cbz $0, ${1:l}", "r,!i"(i64 %x) to label %no [label %yes]
no:
  ret i32 0
yes:
  ret i32 1
}

define i32 @main() {
  %a = call i32 @sum_to(i32 10)
  %b = call i32 @twice(i32 %a)
  %c = call i32 @across(ptr @lanes)
  %d = call i32 @is_less(i64 -1, i64 1)
  %e = call i32 @is_zero(i64 0)
  %f = call i32 @is_zero(i64 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  ret i32 0
}

; PRINTS: 110 10 1 1 0
@lanes = constant <4 x i32> <i32 1, i32 2, i32 3, i32 4>
@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
