; A call of a "dontcall" function is reported if it has code, whichever tier makes that.

; FAIL: llc -O0
; FAIL: llc -O0 -fast-isel=false
; FAIL: llc -O2 -threads=3
; FAIL: llc -O0 -mtriple=aarch64-linux-gnu
; FAIL: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK-NOT: unreached
; CHECK: warning: in function 'first': call to unwise marked "dontcall-warn": think again [-Wattribute-warning]
; CHECK-NEXT: warning: in function 'last': call to unwise
; CHECK-NEXT: error: {{.*}}in function 'first': call to banned marked "dontcall-error": not this one
; CHECK-NEXT: in function 'unwinds': call to banned
; CHECK-NOT: unreached

; FAIL: llc -Wno=attribute-warning -Werror=all
; CHECK-NOT: unwise

declare void @unwise() "dontcall-warn"="think again"
declare void @banned() "dontcall-error"="not this one"
declare i32 @__gxx_personality_v0(...)

define void @first() {
  call void @banned()
  call void @unwise()
  ret void
}

define ptr @unreached() {
  ret ptr @banned
dead:
  call void @banned()
  ret ptr null
}

define void @unwinds() personality ptr @__gxx_personality_v0 {
  invoke void @banned() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @last() {
  tail call void @unwise()
  ret void
}
