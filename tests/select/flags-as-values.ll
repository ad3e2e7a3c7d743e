; Comparisons that become the carry of an addition, a test for the most negative number, and a locked count.
; EXECUTE:
; RUN: llc -O2
; CHECK: count:
; CHECK-NOT: set
; CHECK: is_minimum:
; CHECK-NOT: movabs
; CHECK: release:
; CHECK: lock
; CHECK-NOT: xadd
; CHECK: main:

define i64 @count(i64 %x, i64 %a, i64 %b) noinline {
  %less = icmp ult i64 %a, %b
  %1 = zext i1 %less to i64
  %2 = add i64 %x, %1
  %nonzero = icmp ne i64 %a, 0
  %3 = zext i1 %nonzero to i64
  %4 = shl i64 %2, 4
  %5 = sub i64 %4, %3
  %above = icmp ugt i64 %b, 9
  %6 = zext i1 %above to i64
  %7 = shl i64 %5, 4
  %8 = add i64 %6, %7
  ret i64 %8
}

define i64 @is_minimum(i64 %x) noinline {
  %same = icmp eq i64 %x, u0x8000000000000000
  %wide = zext i1 %same to i64
  ret i64 %wide
}

define i64 @release(ptr %p) noinline {
  %old = atomicrmw sub ptr %p, i64 1 release
  %last = icmp eq i64 %old, 1
  br i1 %last, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

define i32 @main() {
  %1 = call i64 @count(i64 1, i64 0, i64 10)
  call void @expect(i64 %1, i64 u0x201)
  %2 = call i64 @count(i64 1, i64 9, i64 9)
  call void @expect(i64 %2, i64 u0xF0)
  %3 = call i64 @is_minimum(i64 u0x8000000000000000)
  call void @expect(i64 %3, i64 1)
  %4 = call i64 @is_minimum(i64 0)
  call void @expect(i64 %4, i64 0)
  %p = alloca i64
  store i64 2, ptr %p
  %5 = call i64 @release(ptr %p)
  call void @expect(i64 %5, i64 0)
  %6 = call i64 @release(ptr %p)
  call void @expect(i64 %6, i64 1)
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
