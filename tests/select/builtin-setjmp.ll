; A value that is live across __builtin_setjmp survives the jump back.
; ONLY: x86_64

@buffer = global [5 x ptr] zeroinitializer

define void @leave() noinline {
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

define i64 @resume(i64 %kept) noinline {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr @buffer
  %stack = call ptr @llvm.stacksave.p0()
  store ptr %stack, ptr getelementptr (ptr, ptr @buffer, i64 2)
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %go, label %back
go:
  call void @leave()
  ret i64 0
back:
  ret i64 %kept
}

define i32 @main() {
  %1 = call i64 @resume(i64 42)
  call void @expect(i64 %1, i64 42)
  ret i32 0
}

define internal void @expect(i64 %got, i64 %wanted) noinline {
  %same = icmp eq i64 %got, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call i32 (ptr, ...) @printf(ptr @message, i64 %got, i64 %wanted)
  call void @exit(i32 1)
  unreachable
}

@message = private constant [21 x i8] c"got %lx, wanted %lx\0A\00"
declare i32 @printf(ptr, ...)
declare void @exit(i32)
