; A condition's register is cleared before the comparison, unless the comparison still reads it.
; RUN: llc -O2 -mtriple=x86_64
; CHECK: free:
; CHECK: xorl %eax, %eax
; CHECK-NEXT: cmpl
; CHECK-NEXT: setl %al
; CHECK-NEXT: ret
; CHECK: busy:
; CHECK: sete %al
; CHECK-NEXT: movzbl %al, %eax

declare i32 @source()

define i32 @free(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %wide = zext i1 %less to i32
  ret i32 %wide
}

define i32 @busy() {
  %value = call i32 @source()
  %same = icmp eq i32 %value, 7
  %wide = zext i1 %same to i32
  ret i32 %wide
}
