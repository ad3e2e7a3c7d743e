; Under a stack protector a tailcc call is still a jump, after the check. Ten million frames would overflow the stack.

; EXECUTE:

; RUN: llc -O0
; RUN: llc -O2
; CHECK: count_down:
; CHECK: __stack_chk_fail
; CHECK: main:

define tailcc i32 @count_down(i32 %left) sspreq {
  %local = alloca [64 x i8]
  store volatile i8 0, ptr %local
  %is_done = icmp eq i32 %left, 0
  br i1 %is_done, label %done, label %again
again:
  %fewer = sub i32 %left, 1
  %result = tail call tailcc i32 @count_down(i32 %fewer)
  ret i32 %result
done:
  call void @exit(i32 0) nounwind
  unreachable
}

declare void @exit(i32)

define i32 @main() {
  %status = call tailcc i32 @count_down(i32 10000000)
  ret i32 1
}
