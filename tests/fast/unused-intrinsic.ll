; An intrinsic that nothing calls has no effect. LLVM 22 leaves the mistyped one behind when it upgrades old bitcode.
; RUN: llc -O0
; CHECK: .note.GNU-stack,""

declare void @llvm.lifetime.start.i64(i64)
declare void @llvm.init.trampoline(ptr, ptr, ptr)

define i32 @main() {
  ret i32 0
}
