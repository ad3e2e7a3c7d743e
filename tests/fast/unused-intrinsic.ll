; LLVM 22 leaves this declaration behind when it upgrades old bitcode. Nothing calls it, so it is no error.

declare void @llvm.lifetime.start.i64(i64)

define i32 @main() {
  ret i32 0
}
