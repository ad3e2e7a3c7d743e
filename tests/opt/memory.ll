; RUN: opt -S -passes=gvn,memcpyopt,dse -verify-each -pass-remarks-missed=gvn
; CHECK: load of type i32 not eliminated because it is clobbered by store

declare void @unknown()
declare void @produce(ptr sret([8 x i64]) captures(none)) nounwind memory(argmem: write) willreturn
declare void @consume(ptr readonly captures(none))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK: @may_alias
; CHECK: load i32
define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: @other_type
; CHECK: ret i32 1
define i32 @other_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !3
  ret i32 %r
}

; CHECK: @private_across_a_call
; CHECK: ret i32 1
define i32 @private_across_a_call(ptr noalias %p) {
  store i32 1, ptr %p
  call void @unknown()
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: @across_a_fence
; CHECK: store i32 1
; CHECK: load i32
define i32 @across_a_fence(ptr %p) {
  store i32 1, ptr %p
  fence seq_cst
  %r = load i32, ptr %p
  store i32 2, ptr %p
  ret i32 %r
}

; CHECK: @partly_known
; CHECK: other:
; CHECK: load i32
; CHECK: phi i32
define i32 @partly_known(i1 %c, ptr %p) {
  br i1 %c, label %known, label %other
known:
  store i32 1, ptr %p
  br label %join
other:
  call void @unknown()
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: @overwritten_in_halves
; CHECK-NEXT: store volatile i64 5
; CHECK-NEXT: store i32 2
define void @overwritten_in_halves(ptr %p) {
  store volatile i64 5, ptr %p
  store i64 1, ptr %p
  store i32 2, ptr %p
  %high = getelementptr i8, ptr %p, i64 4
  store i32 3, ptr %high
  ret void
}

; CHECK: @seen_by_a_handler
; CHECK-NEXT: store i32 1
define void @seen_by_a_handler(ptr noalias %p) {
  store i32 1, ptr %p
  call void @unknown()
  store i32 2, ptr %p
  ret void
}

; CHECK: @result_in_place
; CHECK-NOT: alloca
; CHECK: call void @produce(ptr {{.*}}%out)
; CHECK-NEXT: ret void
define void @result_in_place(ptr noalias sret([8 x i64]) align 8 %out) {
  %temporary = alloca [8 x i64], align 8
  call void @produce(ptr sret([8 x i64]) %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %temporary, i64 64, i1 false)
  ret void
}

; The callee may change what %p points to while it reads its copy.
; CHECK: @copy_must_stay
; CHECK: @llvm.memcpy
define void @copy_must_stay(ptr align 8 %p) {
  %copy = alloca [8 x i64], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 64, i1 false)
  call void @consume(ptr %copy)
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"float", !1, i64 0}
!5 = !{!4, !4, i64 0}
