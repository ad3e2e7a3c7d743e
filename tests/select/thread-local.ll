; Each model of thread-local storage reaches its variable, with and without an offset.

@general = thread_local global [2 x i64] [i64 1, i64 2]
@local = internal thread_local(localdynamic) global [2 x i64] [i64 3, i64 4]
@initial = thread_local(initialexec) global [2 x i64] [i64 5, i64 6]
@exec = dso_local thread_local(localexec) global [2 x i64] [i64 7, i64 8]

define i64 @sum(i64 %index) noinline {
  %1 = getelementptr i64, ptr @general, i64 %index
  %2 = getelementptr i64, ptr @local, i64 %index
  %3 = getelementptr i64, ptr @initial, i64 %index
  %4 = getelementptr i64, ptr @exec, i64 %index
  %a = load i64, ptr %1
  %b = load i64, ptr %2
  %c = load i64, ptr %3
  %d = load i64, ptr %4
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %all = add i64 %ab, %cd
  ret i64 %all
}

define void @clear(ptr %p) noinline {
  store i64 0, ptr %p
  ret void
}

define i32 @main() {
  %1 = call i64 @sum(i64 1)
  call void @expect(i64 %1, i64 20)
  call void @clear(ptr @exec)
  call void @clear(ptr @local)
  store i64 0, ptr @initial
  %2 = call i64 @sum(i64 0)
  call void @expect(i64 %2, i64 1)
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
