; RUN: opt -S -passes=simplifycfg -verify-each

; CHECK: @both_arms
; CHECK: select i1 %c, i32 %x, i32 0
; CHECK-NEXT: store i32 {{.*}}, align 2
; CHECK-NEXT: ret
define void @both_arms(ptr %p, i64 %i, i1 %c, i32 %x) {
  br i1 %c, label %left, label %right
left:
  %a = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %a, align 4
  br label %join
right:
  %twice = add i32 %x, %x
  %b = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %b, align 2
  br label %join
join:
  ret void
}

; CHECK: @written_just_before
; CHECK: select i1 %c, i32 %x, i32 0
; CHECK-NEXT: store
; CHECK-NEXT: ret
define void @written_just_before(ptr %p, i1 %c, i32 %x) {
  store i32 %x, ptr %p
  br i1 %c, label %join, label %clear
clear:
  store i32 0, ptr %p
  br label %join
join:
  ret void
}

; CHECK: @another_thread_may_own_it_after_a_fence
; CHECK: br i1 %c
define void @another_thread_may_own_it_after_a_fence(ptr %p, i1 %c, i32 %x) {
  store i32 %x, ptr %p
  fence release
  br i1 %c, label %join, label %clear
clear:
  store i32 0, ptr %p
  br label %join
join:
  ret void
}

; CHECK: @other_places
; CHECK: br i1 %c
define void @other_places(ptr %p, ptr %q, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 0, ptr %q
  br label %join
join:
  ret void
}

; CHECK: @both_edges_come_to_lead_to_one_arm
; CHECK: store i32 1
; CHECK-NOT: store
define void @both_edges_come_to_lead_to_one_arm(ptr %p, i1 %c, i1 %d) {
  br i1 %d, label %head, label %join
head:
  br i1 %c, label %left, label %right
left:
  br label %arm
right:
  br label %arm
arm:
  store i32 1, ptr %p
  br label %join
join:
  ret void
}
