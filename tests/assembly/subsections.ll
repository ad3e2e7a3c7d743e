; Subsection 0 goes back to the section that the text was in, so `answer` runs on into its own `ret`.
; ONLY: x86_64

module asm ".section .text.own,\22ax\22,@progbits"
module asm ".globl answer; answer: movl $42, %eax"
module asm ".subsection 1; ud2; .subsection 0"
module asm "ret"
module asm ".section .text.own; ud2"

declare i32 @answer()

define i32 @main() {
  %answer = call i32 @answer()
  %status = sub i32 %answer, 42
  ret i32 %status
}
