; As in llc, a call marked `tail` that is followed by its return is a jump at every level: these frames fit no stack.

define fastcc i64 @down(i64 %count, ptr %next) {
  %done = icmp eq i64 %count, 0
  br i1 %done, label %exit, label %again
exit:
  ret i64 7
again:
  %less = sub i64 %count, 1
  %result = tail call fastcc i64 %next(i64 %less)
  ret i64 %result
}

define fastcc i64 @bounce(i64 %count) {
  %unused = alloca i8
  call void @llvm.lifetime.start.p0(ptr %unused)
  %result = tail call i64 (i64, ...) @variadic(i64 %count, double 1.0)
  call void @llvm.lifetime.end.p0(ptr %unused)
  ret i64 %result
}

define i64 @variadic(i64 %count, ...) {
  %result = tail call fastcc i64 @down(i64 %count, ptr @bounce)
  ret i64 %result
}

define i8 @low_byte(i32 %word) noinline {
  %byte = trunc i32 %word to i8
  ret i8 %byte
}

; These must return to do something more.
define signext i8 @extended(i32 %word) noinline {
  %byte = tail call i8 @low_byte(i32 %word)
  ret i8 %byte
}

define i32 @other_result(i32 %word) noinline {
  %byte = tail call i8 @low_byte(i32 %word)
  ret i32 %word
}

define i64 @ninth(i64, i64, i64, i64, i64, i64, i64, i64, i64 %last) noinline {
  ret i64 %last
}

define i64 @with_stack(i64 %x) noinline {
  %result = tail call i64 @ninth(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x)
  ret i64 %result
}

define i32 @main() {
  %seven = call fastcc i64 @bounce(i64 2000000)
  %still.seven = call i64 @with_stack(i64 %seven)
  %narrow = trunc i64 %still.seven to i32
  %minus.one = call signext i8 @extended(i32 511)
  %wide = sext i8 %minus.one to i32
  %word = call i32 @other_result(i32 256)
  %six = add i32 %narrow, %wide
  %sum = add i32 %six, %word
  %wrong = icmp ne i32 %sum, 262
  %status = zext i1 %wrong to i32
  ret i32 %status
}
