; Objects whose lifetimes are apart share their bytes; the one that is alive across both keeps its own.
; RUN: llc -O2 -stats
; CHECK: 1 stack-coloring
; EXECUTE:

define void @set(ptr %p, i32 %value) noinline {
  store volatile i32 %value, ptr %p
  ret void
}

define i32 @main() {
  %long = alloca [100 x i32]
  %first = alloca [100 x i32]
  %second = alloca [100 x i32]
  call void @llvm.lifetime.start.p0(ptr %long)
  call void @set(ptr %long, i32 0)
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @set(ptr %first, i32 1)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @set(ptr %second, i32 2)
  call void @llvm.lifetime.end.p0(ptr %second)
  %r = load i32, ptr %long
  call void @llvm.lifetime.end.p0(ptr %long)
  ret i32 %r
}
