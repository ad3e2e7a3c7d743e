; Arguments that change registers in a cycle, a callee's own copy of a `byval`, and tail calls that must not grow the stack.

define i64 @weigh(i64 %a, i64 %b, i64 %c, double %x, double %y) noinline {
  %hundreds = mul i64 %a, 100
  %tens = mul i64 %b, 10
  %upper = add i64 %hundreds, %tens
  %digits = add i64 %upper, %c
  %ratio = fdiv double %x, %y
  %thousands = fptosi double %ratio to i64
  %sum = add i64 %digits, %thousands
  ret i64 %sum
}

define i64 @rotate(i64 %a, i64 %b, i64 %c, double %x, double %y) noinline {
  %result = call i64 @weigh(i64 %c, i64 %a, i64 %b, double %y, double %x)
  ret i64 %result
}

define void @scribble(ptr byval([30 x i64]) align 32 %copy) noinline {
  store volatile [30 x i64] zeroinitializer, ptr %copy
  ret void
}

define i64 @count_down(i64 %left, i64 %sum) noinline {
  %is.done = icmp eq i64 %left, 0
  br i1 %is.done, label %done, label %more
more:
  %fewer = sub i64 %left, 1
  %larger = add i64 %sum, 2
  %result = musttail call i64 @count_down(i64 %fewer, i64 %larger)
  ret i64 %result
done:
  ret i64 %sum
}

define i32 @main() {
  %original = alloca [30 x i64], align 32
  store i64 50000, ptr %original
  call void @scribble(ptr byval([30 x i64]) align 32 %original)
  %kept = load i64, ptr %original
  %rotated = call i64 @rotate(i64 1, i64 2, i64 3, double 2.0, double 8000.0)
  %counted = call i64 @count_down(i64 3000000, i64 %kept)
  %sum = add i64 %rotated, %counted
  %wrong = icmp ne i64 %sum, 6054312
  %status = zext i1 %wrong to i32
  ret i32 %status
}
