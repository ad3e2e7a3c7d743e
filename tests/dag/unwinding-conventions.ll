; The unwinder restores only the registers that C preserves, whatever the callee's convention promises on return.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: mov{{.*}}%rsi, {{%rbx|%rbp|%r1[2-5]}}
; CHECK: call{{.*}}may_throw

declare preserve_mostcc void @may_throw()
declare i32 @__gxx_personality_v0(...)

define i64 @kept(i64 %unused, i64 %x) personality ptr @__gxx_personality_v0 {
  invoke preserve_mostcc void @may_throw() to label %done unwind label %caught
done:
  ret i64 0
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i64 %x
}
