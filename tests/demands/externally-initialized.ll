; A constant that something else initializes is read, not folded.

; RUN: llc -O2
; CHECK: copy:
; CHECK: patched
; CHECK: ret

@patched = internal externally_initialized constant [4 x i8] c"abcd"

define void @copy(ptr %to) {
  call void @llvm.memcpy(ptr %to, ptr @patched, i64 4, i1 false)
  ret void
}
