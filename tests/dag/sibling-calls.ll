; A call in tail position is a jump, also where the return is in a shared block, but not if its result must change.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: through_phi:
; CHECK: jmp{{.*}}wide
; CHECK: copies:
; CHECK: jmp{{.*}}memcpy
; CHECK: extends:
; CHECK: call{{.*}}flag

declare i64 @wide(i64)
declare i1 @flag()

define i64 @through_phi(i64 %x) {
entry:
  %zero = icmp eq i64 %x, 0
  br i1 %zero, label %exit, label %call
call:
  %r = tail call i64 @wide(i64 %x)
  br label %exit
exit:
  %result = phi i64 [ 1, %entry ], [ %r, %call ]
  ret i64 %result
}

define void @copies(ptr %to, ptr %from, i64 %size) {
  tail call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}

define zeroext i1 @extends() {
  %r = tail call i1 @flag()
  ret i1 %r
}
