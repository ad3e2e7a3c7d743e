; Equal calls share their code, unless they are marked `nomerge`, so that a report can say where it came from.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: shared:
; CHECK: call{{.*}}report
; CHECK-NOT: report
; CHECK: apart:
; CHECK: call{{.*}}report
; CHECK: call{{.*}}report
; CHECK: traps:
; CHECK: ud1
; CHECK: ud1

declare void @report() noreturn
declare i1 @fails()

define void @shared() {
  %first = call i1 @fails()
  br i1 %first, label %one, label %next
next:
  %second = call i1 @fails()
  br i1 %second, label %other, label %exit
one:
  call void @report()
  unreachable
other:
  call void @report()
  unreachable
exit:
  ret void
}

define void @apart() {
  %first = call i1 @fails()
  br i1 %first, label %one, label %next
next:
  %second = call i1 @fails()
  br i1 %second, label %other, label %exit
one:
  call void @report() nomerge
  unreachable
other:
  call void @report() nomerge
  unreachable
exit:
  ret void
}

define void @traps() {
  %first = call i1 @fails()
  br i1 %first, label %one, label %next
next:
  %second = call i1 @fails()
  br i1 %second, label %other, label %exit
one:
  call void @llvm.ubsantrap(i8 1) nomerge
  unreachable
other:
  call void @llvm.ubsantrap(i8 1) nomerge
  unreachable
exit:
  ret void
}
