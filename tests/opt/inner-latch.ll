; The outer loop must end, and the inner one need not. Bypassing the outer latch would say so of both.
; RUN: opt -S -passes=simplifycfg -verify-each
; CHECK: br i1 %again, label %inner, label %latch{{$}}
; CHECK: br label %outer, !llvm.loop

declare i1 @more()

define void @nest(i1 %again) {
entry:
  br label %outer
outer:
  %more = call i1 @more()
  br i1 %more, label %inner, label %exit
inner:
  %i = phi i32 [0, %outer], [%next, %inner]
  %next = add i32 %i, 1
  br i1 %again, label %inner, label %latch
latch:
  br label %outer, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
