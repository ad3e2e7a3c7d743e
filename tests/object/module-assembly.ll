; Module assembly defines symbols, sections and unwind rules beside the IR's own.
; PRINTS: 42 7
; ONLY: x86_64

module asm ".text"
module asm ".type doubled, @function"
module asm "doubled: .cfi_startproc"
module asm "  pushq %rbx"
module asm "  .cfi_def_cfa_offset 16"
module asm "  call half"
module asm "  addl %eax, %eax"
module asm "  popq %rbx"
module asm "  .cfi_def_cfa_offset 8"
module asm "  ret"
module asm "  .cfi_endproc"
module asm ".section .rodata"
module asm ".globl number"
module asm "number: .long 7"

@number = external dso_local constant i32
@format = private unnamed_addr constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)
declare dso_local i32 @doubled()

define hidden i32 @half() {
  ret i32 21
}

define i32 @main() {
  %doubled = call i32 @doubled()
  %number = load i32, ptr @number, align 1
  call i32 (ptr, ...) @printf(ptr @format, i32 %doubled, i32 %number)
  ret i32 0
}
