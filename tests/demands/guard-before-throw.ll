; The guard is checked before a call that can only throw, since unwinding trusts the frame.
; UNOPTIMIZED: it overruns a buffer.

; EXECUTE:

; RUN: llc -O0
; RUN: llc -O2
; CHECK: invokes:
; CHECK: __stack_chk_fail
; CHECK: aborts:
; CHECK-NOT: __stack_chk_fail
; CHECK: main:

declare void @exit(i32)
declare void @abort() noreturn nounwind
declare i32 @__gcc_personality_v0(...)

define void @__stack_chk_fail() {
  call void @exit(i32 0)
  unreachable
}

define void @throw(i32 %status) noreturn {
  call void @exit(i32 %status)
  unreachable
}

define void @overflows(i64 %size, i32 %status) sspstrong {
  %buffer = alloca [16 x i8]
  call void @llvm.memset(ptr %buffer, i8 7, i64 %size, i1 true)
  %next = add i32 %status, 1
  call void @throw(i32 %next)
  unreachable
}

define void @invokes(i32 %status) sspreq personality ptr @__gcc_personality_v0 {
start:
  invoke void @throw(i32 %status) to label %never unwind label %pad
never:
  unreachable
pad:
  %kept = phi i32 [ %status, %start ]
  %exception = landingpad { ptr, i32 } cleanup
  call void @exit(i32 %kept)
  unreachable
}

define void @aborts() sspreq {
  call void @abort()
  unreachable
}

define i32 @main() {
  %room = alloca [256 x i8]
  store volatile i8 0, ptr %room
  call void @overflows(i64 96, i32 1)
  ret i32 1
}
