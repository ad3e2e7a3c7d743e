; Both tiers probe as often as "stack-probe-size" says.

; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: sub{{q?}} ${{512|0x200}}, %rsp

; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: sub sp, sp, #{{512|0x200}}

declare void @use(ptr)

define void @f() "probe-stack"="inline-asm" "stack-probe-size"="512" {
  %local = alloca [900 x i8]
  call void @use(ptr %local)
  ret void
}
