; The probe loop of a realigned frame makes no room for outgoing arguments when there are none.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: andq $-64, %r11
; CHECK-NOT: , %r11
; CHECK: movq %r11, %rsp
; CHECK-NOT: , %r11
; CHECK: call

declare void @use(ptr)

define void @f() "probe-stack"="inline-asm" {
  %local = alloca [8192 x i8], align 64
  call void @use(ptr %local)
  ret void
}
