; A return gives back exactly the frame, also when the frame grows, or starts to move, after it.
; EXECUTE:
; RUN: llc -O0 -mtriple=x86_64
; CHECK: leaf:
; CHECK-NOT: rsp
; CHECK: pushq %rbp
; CHECK: movq %rsp, %rbp
; CHECK-NOT: rsp
; CHECK: popq %rbp
; CHECK: grows_later:
; CHECK: subq $32, %rsp
; CHECK: addq $32, %rsp
; CHECK-NEXT: popq %rbp
; CHECK: moves_later:
; CHECK: leaq {{0?}}(%rbp), %rsp
; CHECK-NEXT: popq %rbp

define i64 @leaf(i64 %x) {
  ret i64 %x
}

define i64 @grows_later(i64 %x) {
  %done = icmp eq i64 %x, 0
  br i1 %done, label %early, label %late
early:
  ret i64 1
late:
  %a = call i64 @leaf(i64 %x)
  %b = call i64 @leaf(i64 %x)
  %c = call i64 @leaf(i64 %x)
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  ret i64 %abc
}

define i64 @moves_later(i64 %x) {
  br label %again
again:
  %count = load i64, ptr @rounds
  %done = icmp eq i64 %count, 3
  br i1 %done, label %early, label %late
early:
  ret i64 %count
late:
  %room = alloca i64, i64 %x
  store volatile i64 0, ptr %room
  %next = add i64 %count, 1
  store i64 %next, ptr @rounds
  br label %again
}

@rounds = global i64 0

define i32 @main() {
  %one = call i64 @grows_later(i64 0)
  %six = call i64 @grows_later(i64 2)
  %three = call i64 @moves_later(i64 100)
  %seven = add i64 %one, %six
  %ten = add i64 %seven, %three
  %wrong = icmp ne i64 %ten, 10
  %status = zext i1 %wrong to i32
  ret i32 %status
}
