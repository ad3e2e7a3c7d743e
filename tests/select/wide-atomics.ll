; 128-bit atomics go through cmpxchg16b.
; EXECUTE: -mattr=+cx16

@cell = global i128 0, align 16

define i32 @main() {
  store atomic i128 u0x00000000000000050000000000000007, ptr @cell seq_cst, align 16
  %old = atomicrmw add ptr @cell, i128 u0x0000000000000000FFFFFFFFFFFFFFFF seq_cst, align 16
  %missed = cmpxchg ptr @cell, i128 %old, i128 0 seq_cst seq_cst, align 16
  %swapped = extractvalue { i128, i1 } %missed, 1
  %flag = zext i1 %swapped to i64
  call void @expect(i64 %flag, i64 0)
  %now = load atomic i128, ptr @cell acquire, align 16
  %low = trunc i128 %now to i64
  %shifted = lshr i128 %now, 64
  %high = trunc i128 %shifted to i64
  call void @expect(i64 %low, i64 6)
  call void @expect(i64 %high, i64 6)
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
