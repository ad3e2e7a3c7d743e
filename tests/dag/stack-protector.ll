; A protected function checks its guard on the way out: an intact one returns, and an overwritten one does not.
; UNOPTIMIZED: it overruns a buffer.

define void @__stack_chk_fail() {
  call void @exit(i32 0)
  unreachable
}

declare void @exit(i32)

define i32 @fill(i64 %size) sspstrong {
  %buffer = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %buffer, i8 7, i64 %size, i1 true)
  %first = load i8, ptr %buffer
  %wide = zext i8 %first to i32
  ret i32 %wide
}

define i32 @main() {
  %room = alloca [256 x i8]
  store volatile i8 0, ptr %room
  %seven = call i32 @fill(i64 16)
  %is_seven = icmp eq i32 %seven, 7
  br i1 %is_seven, label %overflow, label %fail
overflow:
  call i32 @fill(i64 96)
  br label %fail
fail:
  ret i32 1
}
