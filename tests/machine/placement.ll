; An unlikely block goes after the return, and a loop is turned so that it takes one branch an iteration.
; RUN: llc -O2 -verify-machineinstrs
; CHECK: unlikely:
; CHECK: usual
; CHECK: ret
; CHECK: rare
; CHECK: turned:
; CHECK: jmp
; CHECK: step
; CHECK: more
; CHECK-NOT: jmp
; CHECK: ret

target triple = "x86_64-unknown-linux-gnu"

declare void @rare()
declare void @usual()
declare void @step()
declare i1 @more()

define void @unlikely(i1 %c) {
  br i1 %c, label %cold, label %join, !prof !{!"branch_weights", i32 1, i32 2000}
cold:
  call void @rare()
  br label %join
join:
  call void @usual()
  ret void
}

define void @turned() {
entry:
  br label %test
test:
  %c = call i1 @more()
  br i1 %c, label %body, label %done
body:
  call void @step()
  br label %test
done:
  ret void
}
