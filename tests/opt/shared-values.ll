; RUN: opt -S -passes=sroa,globalopt,gvn,instcombine -verify-each

@named = internal global i32 0
@passed = internal global i32 0

declare void @keep(ptr)

; CHECK: @no_pointer_leads_to_a_variable_that_is_only_named
; CHECK: load i32, ptr @passed
; CHECK-NEXT: add i32 {{.*}}, 1
define i32 @no_pointer_leads_to_a_variable_that_is_only_named(ptr %p) {
  call void @keep(ptr @passed)
  store i32 1, ptr @named
  store i32 2, ptr @passed
  store i32 3, ptr %p
  %a = load i32, ptr @named
  %b = load i32, ptr @passed
  %sum = add i32 %b, %a
  ret i32 %sum
}

; CHECK: @loads_after_a_join_share_one_phi
; CHECK: phi i32
; CHECK-NOT: {{phi|load}}
; CHECK: ret
define i32 @loads_after_a_join_share_one_phi(ptr %p, i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %left, label %right
left:
  store i32 %x, ptr %p
  br label %join
right:
  store i32 %y, ptr %p
  br label %join
join:
  %first = load i32, ptr %p
  %second = load i32, ptr %p
  %product = mul i32 %first, %second
  ret i32 %product
}

; CHECK: @a_latch_tests_the_next_count
; CHECK: icmp ult i32 %next, 100
define void @a_latch_tests_the_next_count(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
