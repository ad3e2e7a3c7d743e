; Each system has the stack guard in its own place. One with another ABI is refused.

; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; RUN: llc -O0 -mtriple=x86_64-unknown-linux-musl
; RUN: llc -O2 -mtriple=x86_64-unknown-linux-musl
; RUN: llc -O0 -mtriple=x86_64-linux-android30
; RUN: llc -O2 -mtriple=x86_64-linux-android30
; RUN: llc -O0 -mtriple=x86_64-unknown-hurd-gnu
; RUN: llc -O2 -mtriple=x86_64-unknown-hurd-gnu
; CHECK: %fs:{{40|0x28}}
; CHECK: __stack_chk_fail

; RUN: llc -O0 -mtriple=x86_64-unknown-freebsd14
; RUN: llc -O2 -mtriple=x86_64-unknown-freebsd14
; RUN: llc -O0 -mtriple=x86_64-unknown-netbsd
; RUN: llc -O2 -mtriple=x86_64-unknown-netbsd
; RUN: llc -O0 -mtriple=x86_64-unknown-none-elf
; RUN: llc -O2 -mtriple=x86_64-unknown-none-elf
; RUN: llc -O0 -mtriple=x86_64-unknown-redox
; RUN: llc -O2 -mtriple=x86_64-unknown-redox
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK-NOT: {{%fs|tpidr}}
; CHECK: __stack_chk_guard
; CHECK-NOT: {{%fs|tpidr}}

; RUN: llc -O0 -mtriple=x86_64-unknown-openbsd7.5
; RUN: llc -O2 -mtriple=x86_64-unknown-openbsd7.5
; RUN: llc -O0 -mtriple=aarch64-unknown-openbsd
; RUN: llc -O2 -mtriple=aarch64-unknown-openbsd
; CHECK: __guard_local
; CHECK: __stack_smash_handler

; RUN: llc -O0 -mtriple=x86_64-unknown-fuchsia
; RUN: llc -O2 -mtriple=x86_64-unknown-fuchsia
; CHECK: %fs:{{16|0x10}}

; RUN: llc -O0 -mtriple=aarch64-unknown-fuchsia
; RUN: llc -O2 -mtriple=aarch64-unknown-fuchsia
; CHECK: {{(?i)tpidr_el0}}
; CHECK: #-{{16|0x10}}]

; RUN: llc -O0 -mtriple=aarch64-linux-android30
; RUN: llc -O2 -mtriple=aarch64-linux-android30
; CHECK: {{(?i)tpidr_el0}}
; CHECK: #{{40|0x28}}]

; FAIL: llc -mtriple=x86_64-scei-ps4
; FAIL: llc -mtriple=x86_64-unknown-linux-code16
; FAIL: llc -mtriple=x86_64-unknown-none-macho
; FAIL: llc -mtriple=aarch64-unknown-linux-coff
; FAIL: llc -mtriple=aarch64-linux-pauthtest
; FAIL: llc -mtriple=arm64-apple-tvos
; CHECK: is not supported

define void @guarded() sspreq {
  ret void
}
