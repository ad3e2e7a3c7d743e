; RUN: opt -S -passes=licm -verify-each

declare void @opaque()
declare void @may_throw() memory(none)
declare i32 @reads(ptr) memory(argmem: read) nounwind willreturn

; CHECK: @hoists
; CHECK: mul i32 %x, %x
; CHECK-NEXT: load i32, ptr %p
; CHECK-NEXT: call i32 @reads
; CHECK: loop:
define void @hoists(ptr %p, ptr noalias %out, i32 %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %square = mul i32 %x, %x
  %loaded = load i32, ptr %p
  %read = call i32 @reads(ptr %p)
  %a = add i32 %square, %loaded
  %b = add i32 %a, %read
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %b, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @load_that_a_store_may_change
; CHECK: loop:
; CHECK: load i32, ptr %p
define void @load_that_a_store_may_change(ptr %p, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %loaded = load i32, ptr %p
  %sum = add i32 %loaded, 1
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %sum, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @what_may_trap_stays_behind_a_call
; CHECK: call void @may_throw
; CHECK-NEXT: udiv
; CHECK-NEXT: load
define i32 @what_may_trap_stays_behind_a_call(ptr %p, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @may_throw()
  %step = udiv i32 %x, %y
  %limit = load i32, ptr %p
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK: @promotes
; CHECK: load i32, ptr %total
; CHECK: loop:
; CHECK-NOT: %total
; CHECK: exit:
; CHECK-NEXT: store i32 %sum, ptr %total
define void @promotes(ptr %total, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %old = load i32, ptr %total
  %sum = add i32 %old, %i
  store i32 %sum, ptr %total
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A store at the exit would race with another thread's where the loop made none.
; CHECK: @conditional_store_stays
; CHECK: load i32, ptr %total
; CHECK: then:
; CHECK: store i32
; CHECK: exit:
; CHECK-NEXT: ret void
define void @conditional_store_stays(ptr %total, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %old = load i32, ptr %total
  %is_new = icmp ugt i32 %i, %old
  br i1 %is_new, label %then, label %latch
then:
  store i32 %i, ptr %total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @store_before_unwinding_stays
; CHECK: store i32 %i, ptr %last
; CHECK-NEXT: call void @may_throw
define void @store_before_unwinding_stays(ptr %last, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store i32 %i, ptr %last
  call void @may_throw()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: @spins
; CHECK: loop:
; CHECK-NEXT: load atomic
; CHECK-NEXT: load i32, ptr %data
define i32 @spins(ptr %flag, ptr %data) {
entry:
  br label %loop
loop:
  %ready = load atomic i32, ptr %flag acquire, align 4
  %value = load i32, ptr %data
  %waits = icmp eq i32 %ready, 0
  br i1 %waits, label %loop, label %exit
exit:
  ret i32 %value
}

; CHECK: @sinks
; CHECK: exit:
; CHECK-NEXT: mul i32 %i, %i
define i32 @sinks(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @opaque()
  %square = mul i32 %i, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %square
}
