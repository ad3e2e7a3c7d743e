; A load that is speculated keeps a type that memory may not have. What is found for it serves no other access.

define i32 @bytes(ptr dereferenceable(4) align 4 %p, ptr %q, i1 %writes, i1 %is_int) noinline {
entry:
  store i32 1, ptr %p, !tbaa !4
  br i1 %writes, label %write, label %written
write:
  store float 2.0, ptr %q, !tbaa !5
  br label %written
written:
  br i1 %is_int, label %read, label %join
read:
  %int = load i32, ptr %p, !tbaa !4
  br label %join
join:
  %x = phi i32 [%int, %read], [0, %written]
  %bytes = load i32, ptr %p, !tbaa !6
  %sum = add i32 %x, %bytes
  ret i32 %sum
}

define i32 @restore(ptr dereferenceable(4) align 4 %p, ptr %q, i1 %writes, i1 %is_int) noinline {
entry:
  store i32 1, ptr %p, !tbaa !4
  br i1 %writes, label %write, label %written
write:
  store float 2.0, ptr %q, !tbaa !5
  br label %written
written:
  br i1 %is_int, label %read, label %join
read:
  %int = load i32, ptr %p, !tbaa !4
  br label %join
join:
  %x = phi i32 [%int, %read], [0, %written]
  store i32 1, ptr %p, !tbaa !4
  ret i32 %x
}

define i32 @main() {
  %cell = alloca i32
  %bytes = call i32 @bytes(ptr %cell, ptr %cell, i1 true, i1 false)
  call i32 @restore(ptr %cell, ptr %cell, i1 true, i1 false)
  %restored = load volatile i32, ptr %cell
  %both = sub i32 %bytes, %restored
  %wrong = icmp ne i32 %both, u0x3FFFFFFF
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
