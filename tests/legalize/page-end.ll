; Nothing past a value's own bytes, and no lane that a mask leaves out, is touched: the next page is unmapped.
target triple = "x86_64-unknown-linux-gnu"

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @mprotect(ptr, i64, i32)

define void @odd_sizes(ptr %end) noinline {
  %three = getelementptr i8, ptr %end, i64 -3
  %a = load volatile i24, ptr %three, align 1
  store volatile i24 %a, ptr %three, align 1
  %b = load volatile <3 x i8>, ptr %three, align 1
  store volatile <3 x i8> %b, ptr %three, align 1
  %c = load volatile <19 x i1>, ptr %three, align 1
  store volatile <19 x i1> %c, ptr %three, align 1
  %twelve = getelementptr i8, ptr %end, i64 -12
  %d = load volatile <3 x float>, ptr %twelve, align 4
  store volatile <3 x float> %d, ptr %twelve, align 4
  %e = load volatile i96, ptr %twelve, align 4
  store volatile i96 %e, ptr %twelve, align 4
  ret void
}

define i32 @masked(ptr %end, <4 x i1> %mask) noinline {
  %last = getelementptr i8, ptr %end, i64 -8
  call void @llvm.masked.store.v4i32.p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr align 4 %last, <4 x i1> %mask)
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %last, <4 x i1> %mask, <4 x i32> splat (i32 10))
  %each = getelementptr i32, ptr %last, <4 x i64> <i64 1, i64 0, i64 2, i64 3>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %loaded, <4 x ptr> align 4 %each, <4 x i1> %mask)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %each, <4 x i1> %mask, <4 x i32> %loaded)
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %gathered)
  ret i32 %sum
}

define i32 @main() {
  ; Readable and writable; private and anonymous.
  %pages = call ptr @mmap(ptr null, i64 8192, i32 3, i32 34, i32 -1, i64 0)
  %end = getelementptr i8, ptr %pages, i64 4096
  %failed = call i32 @mprotect(ptr %end, i64 4096, i32 0)
  call void @odd_sizes(ptr %end)
  %sum = call i32 @masked(ptr %end, <4 x i1> <i1 true, i1 true, i1 false, i1 false>)
  %wrong = xor i32 %sum, 23
  %status = or i32 %wrong, %failed
  ret i32 %status
}
