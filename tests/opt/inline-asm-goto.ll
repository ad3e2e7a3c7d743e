; The operand is an immediate only once the callee is inlined.
; RUN: llc -O2 -optimize -verify-each -mtriple=x86_64-linux-gnu
; CHECK: choose:
; CHECK: cmpl $7,

define internal i32 @is(i32 %x, i32 %wanted) alwaysinline {
  callbr void asm sideeffect "cmpl $1, $0; je ${2:l}", "r,i,!i,~{flags}"(i32 %x, i32 %wanted) to label %no [label %yes]
no:
  ret i32 0
yes:
  ret i32 1
}

define i32 @choose(i32 %x) {
  %found = call i32 @is(i32 %x, i32 7)
  ret i32 %found
}
