; A path that needs no frame sets none up.
; RUN: llc -O2 -verify-machineinstrs
; CHECK: early_exit:
; CHECK-NOT: push
; CHECK: test
; CHECK: push
; CHECK: call

target triple = "x86_64-unknown-linux-gnu"

declare void @work()

define void @early_exit(ptr %p) {
  %none = icmp eq ptr %p, null
  br i1 %none, label %done, label %slow
slow:
  call void @work()
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
