; FAIL: opt -S -O2
; FAIL: llc -optimize
; CHECK: coroutines need LLVM's passes

define void @generator() presplitcoroutine {
  ret void
}
