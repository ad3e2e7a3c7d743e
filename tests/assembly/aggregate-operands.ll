; A structure is never an immediate. It goes whole into a register if it fits one, and else into memory.
; ONLY: x86_64

define i64 @small() noinline {
  %bits = call i64 asm "movq $1, $0", "=r,ir"({ i32, i32 } { i32 1, i32 2 })
  ret i64 %bits
}

define i32 @large({ i32, [2 x float] } %a) noinline {
  %first = call i32 asm "movl $1, $0", "=r,irm"({ i32, [2 x float] } %a)
  ret i32 %first
}

define i32 @main() {
  %bits = call i64 @small()
  %first = call i32 @large({ i32, [2 x float] } { i32 7, [2 x float] zeroinitializer })
  %a = icmp ne i64 %bits, u0x200000001
  %b = icmp ne i32 %first, 7
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
