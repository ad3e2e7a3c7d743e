; An intrinsic of each shape: a row of the table, a shift by a variable count, flags as a result, a fixed register, and
; a carry. An early-clobber output may be tied to an input in a fixed register.
; EXECUTE: -mattr=+sse4.2,+crc32
; NEEDS-CPU: sse4_2

define i64 @mask_of_shifted(<4 x i32> %x, i32 %count) noinline {
  %shifted = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %x, i32 %count)
  %real = bitcast <4 x i32> %shifted to <4 x float>
  %mask = call i32 @llvm.x86.sse.movmsk.ps(<4 x float> %real)
  %wide = zext i32 %mask to i64
  ret i64 %wide
}

define i64 @disjoint(<2 x i64> %a, <2 x i64> %b) noinline {
  %none = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %a, <2 x i64> %b)
  %wide = zext i32 %none to i64
  ret i64 %wide
}

define i64 @blended(<2 x double> %a, <2 x double> %b, <2 x double> %signs) noinline {
  %both = call <2 x double> @llvm.x86.sse41.blendvpd(<2 x double> %a, <2 x double> %b, <2 x double> %signs)
  %whole = call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> %both)
  ret i64 %whole
}

define i64 @carried(i64 %a, i64 %b) noinline {
  %low = call { i8, i64 } @llvm.x86.addcarry.64(i8 0, i64 %a, i64 %b)
  %carry = extractvalue { i8, i64 } %low, 0
  %high = call { i8, i64 } @llvm.x86.addcarry.64(i8 %carry, i64 10, i64 %b)
  %sum = extractvalue { i8, i64 } %high, 1
  %next = call i64 asm "incq $0", "=&{rax},0"(i64 %sum)
  ret i64 %next
}

define i32 @main() {
  %1 = call i64 @mask_of_shifted(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 30)
  call void @expect(i64 %1, i64 6)
  %2 = call i64 @mask_of_shifted(<4 x i32> splat (i32 -1), i32 256)
  call void @expect(i64 %2, i64 0)
  %3 = call i64 @disjoint(<2 x i64> <i64 1, i64 2>, <2 x i64> <i64 2, i64 1>)
  call void @expect(i64 %3, i64 1)
  %4 = call i64 @blended(<2 x double> splat (double 3.0), <2 x double> splat (double 7.5), <2 x double> splat (double -1.0))
  call void @expect(i64 %4, i64 7)
  %5 = call i64 @carried(i64 -1, i64 2)
  call void @expect(i64 %5, i64 14)
  ret i32 0
}

define internal void @expect(i64 %got, i64 %wanted) noinline {
  %same = icmp eq i64 %got, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call i32 (ptr, ...) @printf(ptr @message, i64 %got, i64 %wanted)
  call void @exit(i32 1)
  unreachable
}

@message = private constant [21 x i8] c"got %lx, wanted %lx\0A\00"
declare i32 @printf(ptr, ...)
declare void @exit(i32)
