; RUN: opt -S -passes=simplifycfg,jump-threading,instcombine,simplifycfg,switch-to-lookup,tailcallelim -verify-each
; CHECK: private unnamed_addr constant [4 x i64] [i64 10, i64 3, i64 77, i64 5]

declare void @first()
declare void @second()
declare void @quiet() nounwind
declare i32 @personality(...)

; CHECK: @diamond
; CHECK: select i1 %c, i32 %sum, i32 %y
define i32 @diamond(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  %sum = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [%sum, %then], [%y, %entry]
  ret i32 %r
}

; CHECK: @division_stays_guarded
; CHECK: br i1 %c
; CHECK: udiv
define i32 @division_stays_guarded(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  %q = udiv i32 %x, %y
  br label %join
join:
  %r = phi i32 [%q, %then], [0, %entry]
  ret i32 %r
}

; CHECK: @threaded
; CHECK-NOT: phi
; CHECK: ret void
define void @threaded(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @first()
  br label %join
b:
  call void @second()
  br label %join
join:
  %tag = phi i32 [1, %a], [2, %b]
  %is = icmp eq i32 %tag, 1
  br i1 %is, label %again, label %exit
again:
  call void @second()
  br label %exit
exit:
  ret void
}

; CHECK: @bounds_check
; CHECK-NOT: @first
; CHECK: ret void
define void @bounds_check(i64 %i, i64 %n, i64 %length) {
  %fits = icmp ule i64 %n, %length
  br i1 %fits, label %inner, label %exit
inner:
  call void @second()
  %within = icmp ult i64 %i, %n
  br i1 %within, label %check, label %exit
check:
  call void @second()
  %safe = icmp ult i64 %i, %length
  br i1 %safe, label %exit, label %panic
panic:
  call void @first()
  br label %exit
exit:
  ret void
}

; CHECK: @table
; CHECK-NOT: switch
; CHECK: load i64
define i64 @table(i32 %x) {
entry:
  switch i32 %x, label %join [i32 5, label %a i32 6, label %b i32 7, label %c i32 8, label %d]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %r = phi i64 [10, %a], [3, %b], [77, %c], [5, %d], [0, %entry]
  ret i64 %r
}

; CHECK: @chain
; CHECK: switch i32 %x
define void @chain(i32 %x) {
  %one = icmp eq i32 %x, 10
  br i1 %one, label %a, label %next
next:
  %two = icmp eq i32 %x, 20
  br i1 %two, label %b, label %last
last:
  %three = icmp eq i32 %x, 35
  br i1 %three, label %c, label %exit
a:
  call void @first()
  ret void
b:
  call void @second()
  ret void
c:
  call void @quiet()
  ret void
exit:
  ret void
}

; CHECK: @needless_pads
; CHECK-NOT: invoke
; CHECK: ret void
define void @needless_pads() personality ptr @personality {
  invoke void @quiet() to label %next unwind label %pad
next:
  invoke void @first() to label %exit unwind label %pad
pad:
  %e = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %e
exit:
  ret void
}

; CHECK: @factorial
; CHECK-NOT: call
; CHECK: ret i64
define i64 @factorial(i64 %n) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i64 1
step:
  %less = sub i64 %n, 1
  %rest = call i64 @factorial(i64 %less)
  %r = mul nsw i64 %n, %rest
  ret i64 %r
}

; As unsigned, the product does not fit 127 bits.
; CHECK: @large_product
; CHECK-NOT: ret i64 -1
define i64 @large_product(i64 %x) {
  %is = icmp eq i64 %x, -2
  br i1 %is, label %yes, label %no
yes:
  %r = mul i64 %x, -3
  ret i64 %r
no:
  ret i64 0
}
