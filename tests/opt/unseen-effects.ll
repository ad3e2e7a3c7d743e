; What calls do behind the graph's back: they set errno, and leave by longjmp.
; EXECUTE: -optimize -verify-each
; LINK: -lm
; PRINTS: errno 33
; PRINTS: heap 1
; PRINTS: noalias 3
; PRINTS: copy 7

@jump = global [64 x i64] zeroinitializer, align 16
@fuse = global i32 0
@format = constant [7 x i8] c"%s %d\0A\00"
@name.errno = constant [6 x i8] c"errno\00"
@name.heap = constant [5 x i8] c"heap\00"
@name.noalias = constant [8 x i8] c"noalias\00"
@name.copy = constant [5 x i8] c"copy\00"

declare i32 @_setjmp(ptr) returns_twice nounwind
declare void @longjmp(ptr, i32) noreturn nounwind
declare ptr @__errno_location() memory(none) nounwind willreturn
declare double @log(double) nounwind
declare ptr @malloc(i64) nounwind
declare i32 @printf(ptr, ...)

; Jumps once the fuse has burnt down.
define void @burn() noinline nounwind {
  %left = load i32, ptr @fuse
  %less = sub i32 %left, 1
  store i32 %less, ptr @fuse
  %out = icmp eq i32 %less, 0
  br i1 %out, label %leave, label %stay
leave:
  call void @longjmp(ptr @jump, i32 1)
  unreachable
stay:
  ret void
}

define i32 @errno_in_loop(double %first, i32 %n) noinline {
entry:
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %x = phi double [%first, %entry], [%y, %loop]
  %y = call double @log(double %x)
  %seen = load i32, ptr %errno
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %seen
}

define i32 @heap_after_jump() noinline {
  %p = call ptr @malloc(i64 4)
  store i32 0, ptr %p
  %again = call i32 @_setjmp(ptr @jump)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %first, label %second
first:
  store i32 1, ptr %p
  call void @longjmp(ptr @jump, i32 1)
  unreachable
second:
  %value = load i32, ptr %p
  ret i32 %value
}

define void @count(ptr noalias %p, i32 %n) noinline nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  call void @burn()
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@counter = global i32 0

define i32 @noalias_after_jump() noinline {
  store i32 3, ptr @fuse
  %again = call i32 @_setjmp(ptr @jump)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %first, label %second
first:
  call void @count(ptr @counter, i32 10)
  br label %second
second:
  %value = load i32, ptr @counter
  ret i32 %value
}

define void @put(ptr %p, i32 %value) noinline nounwind {
  store i32 %value, ptr %p
  ret void
}

define i32 @get(ptr %p) noinline nounwind {
  %value = load i32, ptr %p
  ret i32 %value
}

; The original is not changed after the setjmp, so it keeps its value.
define i32 @original_after_jump() noinline {
  %original = alloca [16 x i32]
  %copy = alloca [16 x i32]
  store i32 1, ptr @fuse
  call void @put(ptr %original, i32 7)
  %again = call i32 @_setjmp(ptr @jump)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %first, label %second
first:
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %original, i64 64, i1 false)
  call void @put(ptr %copy, i32 8)
  call void @burn()
  ret i32 0
second:
  %value = call i32 @get(ptr %original)
  ret i32 %value
}

define i32 @main() {
  %errno = call i32 @errno_in_loop(double 2.0, i32 4)
  call i32 (ptr, ...) @printf(ptr @format, ptr @name.errno, i32 %errno)
  %heap = call i32 @heap_after_jump()
  call i32 (ptr, ...) @printf(ptr @format, ptr @name.heap, i32 %heap)
  %noalias = call i32 @noalias_after_jump()
  call i32 (ptr, ...) @printf(ptr @format, ptr @name.noalias, i32 %noalias)
  %copy = call i32 @original_after_jump()
  call i32 (ptr, ...) @printf(ptr @format, ptr @name.copy, i32 %copy)
  ret i32 0
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
