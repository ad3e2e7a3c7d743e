; RUN: llc -O0 -mtriple=x86_64-unknown-none-elf
; RUN: llc -O2 -mtriple=x86_64-unknown-none-elf
; CHECK: %fs:{{96|0x60}}

define void @guarded() sspreq {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard", !"tls"}
!1 = !{i32 1, !"stack-protector-guard-offset", i32 96}
