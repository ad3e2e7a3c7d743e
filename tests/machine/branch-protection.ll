; Under `-fcf-protection`, whatever an indirect branch may reach starts with `endbr64`, and jump tables go untracked.
; RUN: llc -O0 -fast-isel=false -relocation-model=pic
; RUN: llc -O2 -relocation-model=pic -verify-machineinstrs
; CHECK: twice:
; CHECK: endbr64
; CHECK: _setjmp
; CHECK-NEXT: endbr64
; CHECK: computed:
; CHECK: endbr64
; CHECK: jmpq *
; CHECK: endbr64
; CHECK: endbr64
; CHECK: unwinds:
; CHECK: endbr64
; CHECK: work
; CHECK: endbr64
; CHECK: table:
; CHECK: endbr64
; CHECK: {{notrack|0x3e}}

target triple = "x86_64-unknown-linux-gnu"

declare i32 @_setjmp(ptr) returns_twice
declare void @work(i32)
declare i32 @__gxx_personality_v0(...)

define void @twice(ptr %buffer) {
  %r = call i32 @_setjmp(ptr %buffer)
  call void @work(i32 %r)
  ret void
}

define i32 @computed(ptr %to) {
  indirectbr ptr %to, [ label %one, label %two ]
one:
  ret i32 1
two:
  ret i32 2
}

@labels = constant [2 x ptr] [ ptr blockaddress(@computed, %one), ptr blockaddress(@computed, %two) ]

define i32 @unwinds() personality ptr @__gxx_personality_v0 {
  invoke void @work(i32 0) to label %done unwind label %pad
done:
  ret i32 0
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

define i32 @table(i32 %x) {
  switch i32 %x, label %e [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %f ]
a:
  ret i32 7
b:
  ret i32 3
c:
  ret i32 19
d:
  ret i32 4
f:
  ret i32 31
e:
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
