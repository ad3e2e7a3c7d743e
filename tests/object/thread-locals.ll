; Each thread has its own copy of a variable, in every model.
; LINK: -pthread
; EXECUTE:
; EXECUTE: -emulated-tls
; EXECUTE: -enable-tlsdesc
; PRINTS: 11 12 13 10
; PRINTS: 11 12 13 10
; PRINTS: 21 22 23 20

@general = thread_local global i32 1
@local = internal thread_local(localdynamic) global i32 2
@initial = thread_local(initialexec) global i32 3
@exec = dso_local thread_local(localexec) global i32 0, align 64
@format = private unnamed_addr constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define internal i32 @bump(ptr %variable) {
  %old = load i32, ptr %variable
  %new = add i32 %old, 10
  store i32 %new, ptr %variable
  ret i32 %new
}

define internal ptr @report(ptr %unused) {
  %general = call ptr @llvm.threadlocal.address.p0(ptr @general)
  %a = call i32 @bump(ptr %general)
  %b = call i32 @bump(ptr @local)
  %c = call i32 @bump(ptr @initial)
  %d = call i32 @bump(ptr @exec)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret ptr null
}

define i32 @main() {
  %handle = alloca i64
  call ptr @report(ptr null)
  call i32 @pthread_create(ptr %handle, ptr null, ptr @report, ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  call ptr @report(ptr null)
  ret i32 0
}
