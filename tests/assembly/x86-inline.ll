; Inline assembly in both syntaxes, with labels, macros, symbols, another section and `asm goto`.
; ONLY: x86_64

@counter = internal global i32 5

define i32 @sum_to(i32 %n) noinline {
  %pair = call { i32, i32 } asm "xorl $0, $0\0A1: addl $1, $0\0Adecl $1\0Ajnz 1b", "=&r,=r,1,~{flags}"(i32 %n)
  %sum = extractvalue { i32, i32 } %pair, 0
  ret i32 %sum
}

define i64 @in_intel(i64 %x) noinline {
  %y = call i64 asm inteldialect "lea ${0:q}, [${1:q} + 4*${1:q} + $2]", "=r,r,i"(i64 %x, i64 3)
  ret i64 %y
}

define i32 @from_elsewhere() noinline {
  %value = call i32 asm ".pushsection .rodata\0Av${:uid}: .rept 2\0A.short 1\0A.endr\0A.popsection\0Amovl v${:uid}(%rip), $0\0Aaddl $1, $0", "=&r,*m,~{flags}"(ptr elementtype(i32) @counter)
  ret i32 %value
}

define i32 @is_zero(i32 %x) noinline {
  callbr void asm "testl $0, $0; jz ${1:l}", "r,!i,~{flags}"(i32 %x) to label %no [label %yes]
no:
  ret i32 0
yes:
  ret i32 1
}

define i32 @main() {
  %a = call i32 @sum_to(i32 10)
  %b = call i64 @in_intel(i64 7)
  %c = call i32 @from_elsewhere()
  %d = call i32 @is_zero(i32 0)
  %e = call i32 @is_zero(i32 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i64 %b, i32 %c, i32 %d, i32 %e)
  ret i32 0
}

; PRINTS: 55 38 10006 1 0
@format = private constant [17 x i8] c"%d %ld %x %d %d\0A\00"
declare i32 @printf(ptr, ...)
