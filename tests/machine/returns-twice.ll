; Values that only the second return of `setjmp` reads survive the code that runs in between.

@buffer = global [64 x i64] zeroinitializer, align 16
@cell = global i64 3

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define void @touch() noinline {
  store volatile i64 3, ptr @cell
  ret void
}

define i32 @main() {
  %a = load volatile i64, ptr @cell
  %b = load volatile i64, ptr @cell
  %c = load volatile i64, ptr @cell
  %d = load volatile i64, ptr @cell
  %e = load volatile i64, ptr @cell
  %f = load volatile i64, ptr @cell
  %g = load volatile i64, ptr @cell
  %h = load volatile i64, ptr @cell
  %again = call i32 @_setjmp(ptr @buffer) returns_twice
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %first, label %second
first:
  %a1 = add i64 %a, 1
  %b1 = add i64 %b, 1
  %c1 = add i64 %c, 1
  %d1 = add i64 %d, 1
  %e1 = add i64 %e, 1
  %f1 = add i64 %f, 1
  %g1 = add i64 %g, 1
  %h1 = add i64 %h, 1
  br label %call
call:
  call void @touch()
  store volatile i64 %a1, ptr @cell
  store volatile i64 %b1, ptr @cell
  store volatile i64 %c1, ptr @cell
  store volatile i64 %d1, ptr @cell
  store volatile i64 %e1, ptr @cell
  store volatile i64 %f1, ptr @cell
  store volatile i64 %g1, ptr @cell
  store volatile i64 %h1, ptr @cell
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
second:
  %s1 = add i64 %a, %b
  %s2 = add i64 %s1, %c
  %s3 = add i64 %s2, %d
  %s4 = add i64 %s3, %e
  %s5 = add i64 %s4, %f
  %s6 = add i64 %s5, %g
  %s7 = add i64 %s6, %h
  %wrong = icmp ne i64 %s7, 24
  %r = zext i1 %wrong to i32
  ret i32 %r
}
