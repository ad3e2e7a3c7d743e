; Under `tailcc` a callee may take more or fewer stack arguments than its caller, and the stack still does not grow.
; EXECUTE:
; EXECUTE: -frame-pointer=all

define i64 @same(i64 %x) {
  ret i64 %x
}

define tailcc i64 @few(i64 %left, i64 %sum) {
  %kept = call i64 @same(i64 %sum)
  %r = musttail call tailcc i64 @many(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 %kept, i64 2, i64 %left)
  ret i64 %r
}

define tailcc i64 @many(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %one, i64 %sum, i64 %two, i64 %left) {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %exit, label %again
again:
  %fewer = sub i64 %left, %one
  %more = add i64 %sum, %two
  %r = tail call tailcc i64 @few(i64 %fewer, i64 %more)
  ret i64 %r
exit:
  ret i64 %sum
}

define i32 @main() {
  %sum = call tailcc i64 @few(i64 1000000, i64 1)
  %wrong = icmp ne i64 %sum, 2000001
  %status = zext i1 %wrong to i32
  ret i32 %status
}
