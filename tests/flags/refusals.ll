; A flag that is unknown, or that would change the program and is not implemented, is never ignored.

; FAIL: llc -relocation-modle=pic
; CHECK: unknown flag -relocation-modle; did you mean -relocation-model?

; FAIL: llc -march=x86_64
; CHECK: did you mean x86-64?

; FAIL: llc -Os
; CHECK: -O=s: the supported values are 0, 1, 2, 3

; FAIL: llc -code-model=large
; FAIL: llc -float-abi=soft
; FAIL: llc -relocation-model=ropi
; CHECK: the supported values are

; FAIL: llc -stop-after=greedi
; CHECK: did you mean greedy?

; FAIL: llc -mtriple=aarch64 -stop-after=x86-cmov-conversion
; CHECK: this target has no pass x86-cmov-conversion

; FAIL: llc -run-pass=machine-cse
; FAIL: llc -start-after=greedy
; CHECK: read machine IR, which -stop-after=PASS writes

; FAIL: llc -fast-isel-skip=Add,Stoer
; CHECK: did you mean Store?

; FAIL: llc -O2 -fast-isel-abort=1
; CHECK: needs the fast selector

; FAIL: llc -mtriple=riscv64-linux-gnu
; FAIL: llc -mtriple=x86_64-apple-darwin23
; FAIL: llc -mtriple x86_64-pc-windows-msvc
; FAIL: llc --mtriple=x86_64-linux-gnux32
; CHECK: is not supported: limpid writes 64-bit ELF

; RUN: llc -mattr=+avx2,+avx3 -mattr=-fma
; CHECK: warning: ignoring features that are unknown or never used: +avx3{{$}}

; RUN: llc -mcpu=imaginary -enable-tbaa -asm-verbose=false -regalloc=greedy -code-model small --O=1
; CHECK: warning: "imaginary" is not a recognized processor
; CHECK: f:

define void @f() {
  ret void
}
