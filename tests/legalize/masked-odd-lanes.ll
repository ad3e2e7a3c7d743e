; The lanes of a masked access lie as those of a plain one do: three bytes apart for `i24`.
@bytes = global [12 x i8] c"\01\02\03\04\05\06\07\08\09\0A\0B\0C"
@mask = global <4 x i1> <i1 false, i1 true, i1 false, i1 true>

define i32 @main() {
  %mask = load volatile <4 x i1>, ptr @mask
  %loaded = call <4 x i24> @llvm.masked.load.v4i24.p0(ptr align 1 @bytes, <4 x i1> %mask, <4 x i24> zeroinitializer)
  %bits = bitcast <4 x i24> %loaded to i96
  %load.wrong = icmp ne i96 %bits, u0x0C0B0A000000060504000000
  call void @llvm.masked.store.v4i24.p0(<4 x i24> splat (i24 -1), ptr align 1 @bytes, <4 x i1> %mask)
  %stored = load i96, ptr @bytes, align 1
  %store.wrong = icmp ne i96 %stored, u0xFFFFFF090807FFFFFF030201
  %wrong = or i1 %load.wrong, %store.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
