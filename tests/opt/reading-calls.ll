; RUN: opt -S -passes=gvn,licm,correlated-propagation -verify-each

declare i32 @reads(ptr) memory(read) nounwind

; CHECK: @repeated
; CHECK-NEXT: %a = call
; CHECK-NEXT: store i32 %a
; CHECK-NEXT: %c = call
define i32 @repeated(ptr %p) {
  %a = call i32 @reads(ptr %p)
  %b = call i32 @reads(ptr %p)
  store i32 %b, ptr %p
  %c = call i32 @reads(ptr %p)
  ret i32 %c
}

; CHECK: @invariant
; CHECK: call i32 @reads
; CHECK: loop:
define i32 @invariant(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %step = call i32 @reads(ptr %p)
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK: @result_is_the_arm_that_the_branch_chose
; CHECK: ret i32 %found
define i32 @result_is_the_arm_that_the_branch_chose(ptr %p) {
entry:
  br label %loop
loop:
  %kept = phi i32 [undef, %entry], [%result, %loop]
  %found = load volatile i32, ptr %p
  %is_done = icmp ne i32 %found, 0
  %result = select i1 %is_done, i32 %found, i32 %kept
  br i1 %is_done, label %exit, label %loop
exit:
  ret i32 %result
}
