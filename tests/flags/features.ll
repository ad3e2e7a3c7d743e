; A feature that only permits instructions may be ignored. One that demands something of the code may not.

; FAIL: llc -O0 -mattr=+avx2,+soft-float
; CHECK: not supported: the target feature +soft-float

; FAIL: llc -O2 -mattr=-sse4.1
; CHECK: in function @hardened: not supported: the target feature +retpoline-indirect-calls

define void @hardened(ptr %callee) "target-features"="+sse2,+retpoline-indirect-calls" {
  call void %callee()
  ret void
}
