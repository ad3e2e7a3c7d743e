; RUN: opt -S -passes=lower-constant-intrinsics,instcombine -verify-each

@small = global [8 x i8] zeroinitializer
@large = global [32 x i8] zeroinitializer

declare ptr @allocate(i64, i32) allocsize(0, 1)
declare void @use(ptr, i64)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

; CHECK: @bounds
; CHECK: i64 30)
; CHECK-NEXT: i64 6)
define void @bounds(i1 %c) {
  %either = select i1 %c, ptr @small, ptr @large
  %p = getelementptr i8, ptr %either, i64 2
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  call void @use(ptr %p, i64 %most)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  call void @use(ptr %p, i64 %least)
  ret void
}

; CHECK: @allocated
; CHECK: zext i32 %count to i64
; CHECK-NEXT: mul i64
; CHECK-NEXT: call i64 @llvm.usub.sat.i64(i64 %{{\d+}}, i64 %at)
define i64 @allocated(i64 %size, i32 %count, i64 %at) {
  %object = call ptr @allocate(i64 %size, i32 %count)
  %p = getelementptr i8, ptr %object, i64 %at
  %left = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %left
}

; CHECK: @not_dynamic
; CHECK: ret i64 -1
define i64 @not_dynamic(i64 %size) {
  %object = call ptr @allocate(i64 %size, i32 1)
  %left = call i64 @llvm.objectsize.i64.p0(ptr %object, i1 false, i1 true, i1 false)
  ret i64 %left
}

; CHECK: @merged
; CHECK: shl i64 %count, 2
; CHECK: join:
; CHECK: phi i64 [ 8, %entry ]
; CHECK: ret i64 %
define i64 @merged(i1 %c, i64 %count) {
entry:
  br i1 %c, label %stack, label %join
stack:
  %array = alloca i32, i64 %count
  br label %join
join:
  %p = phi ptr [@small, %entry], [%array, %stack]
  %left = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %left
}

; CHECK: @walked
; CHECK: call i64 @llvm.usub.sat.i64(i64 32,
define void @walked(ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [@large, %entry], [%next, %loop]
  %left = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  call void @use(ptr %p, i64 %left)
  %next = getelementptr i8, ptr %p, i64 4
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @partly_unknown
; CHECK-NEXT: ret i64 -1
define i64 @partly_unknown(i1 %c, ptr %other) {
  %p = select i1 %c, ptr @small, ptr %other
  %left = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %left
}
