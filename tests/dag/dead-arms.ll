; What `llvm.is.constant` or `llvm.objectsize` rules out is not compiled: `@missing` is defined nowhere.
; EXECUTE:
; PRINTS: 5 2 3 4
; PRINTS: 30 0 48 10 40 0 -1 21
; RUN: llc -O0 -stats -filetype=null
; CHECK: 5 lower-is-constant-intrinsic - Number of branches that their answers decided
; UNOPTIMIZED: inlining makes the arguments constant.

@four = private constant [13 x i8] c"%d %d %d %d\0A\00"
@eight = private constant [33 x i8] c"%ld %ld %ld %ld %ld %ld %ld %ld\0A\00"
@table = global [10 x i32] zeroinitializer
@replaceable = weak global [10 x i32] zeroinitializer
declare i32 @printf(ptr, ...)
declare void @missing()
declare ptr @calloc(i64, i64) allocsize(0, 1)

; The dead arm holds a loop and assembly that needs a constant, and feeds a phi that decides another branch.
define i32 @nested(i32 %x) {
entry:
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %known, label %loop, label %join
loop:
  call void asm sideeffect "", "i"(i32 %x)
  %again = icmp slt i32 %x, 0
  br i1 %again, label %loop, label %join
join:
  %both = phi i1 [ false, %entry ], [ %again, %loop ]
  %result = phi i32 [ %x, %entry ], [ 0, %loop ]
  br i1 %both, label %dead, label %done
dead:
  call void @missing()
  br label %done
done:
  ret i32 %result
}

define i32 @switched(i32 %x) {
entry:
  %known = call i1 @llvm.is.constant.f64(double 1.5)
  %address = call i1 @llvm.is.constant.p0(ptr getelementptr (i8, ptr @table, i64 4))
  %low = zext i1 %known to i32
  %high = select i1 %address, i32 2, i32 0
  %both = or i32 %low, %high
  switch i32 %both, label %dead [ i32 1, label %done
                                  i32 3, label %done ]
dead:
  call void @missing()
  br label %done
done:
  %result = phi i32 [ %x, %entry ], [ %x, %entry ], [ 0, %dead ]
  ret i32 %result
}

; No length exceeds the size of an unknown object.
define i32 @fortified(ptr %to, i64 %length) {
  %size = call i64 @llvm.objectsize.i64.p0(ptr %to, i1 false, i1 true, i1 false)
  %overflows = icmp ugt i64 %length, %size
  br i1 %overflows, label %dead, label %done
dead:
  call void @missing()
  unreachable
done:
  ret i32 3
}

define i32 @conjunction(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %callee = select i1 %known, ptr @missing, ptr @nested
  call i32 %callee(i32 %x)
  %negative = icmp slt i32 %x, 0
  %both = and i1 %negative, %known
  br i1 %both, label %dead, label %done
dead:
  call void @missing()
  unreachable
done:
  ret i32 %x
}

define void @sizes(i1 %which, i64 %count) {
  %local = alloca [10 x i8]
  %inside = getelementptr i8, ptr @table, i64 10
  %past = getelementptr i8, ptr %local, i64 11
  %heap = call ptr @calloc(i64 6, i64 8)
  %either = select i1 %which, ptr %local, ptr @table
  %varying = alloca [3 x i8], i64 %count
  %a = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %b = call i64 @llvm.objectsize.i64.p0(ptr %past, i1 false, i1 true, i1 false)
  %c = call i64 @llvm.objectsize.i64.p0(ptr %heap, i1 false, i1 true, i1 false)
  %d = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 true, i1 true, i1 false)
  %e = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 false, i1 true, i1 false)
  %f = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 false, i1 false)
  %g = call i64 @llvm.objectsize.i64.p0(ptr @replaceable, i1 false, i1 true, i1 false)
  %h = call i64 @llvm.objectsize.i64.p0(ptr %varying, i1 false, i1 true, i1 true)
  call i32 (ptr, ...) @printf(ptr @eight, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h)
  ret void
}

define i32 @main() {
  %a = call i32 @nested(i32 5)
  %b = call i32 @switched(i32 2)
  %c = call i32 @fortified(ptr @table, i64 8)
  %d = call i32 @conjunction(i32 4)
  call i32 (ptr, ...) @printf(ptr @four, i32 %a, i32 %b, i32 %c, i32 %d)
  call void @sizes(i1 true, i64 7)
  ret i32 0
}
