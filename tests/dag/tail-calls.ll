; Ten million calls deep, any of these would overflow the stack unless it were a jump.

%pair = type { i64, i64, i64 }

define i64 @rotate(i64 %n, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i64 %r7, i64 %a, i64 %b) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %again
again:
  %left = sub i64 %n, 1
  %r = musttail call i64 @rotate(i64 %left, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i64 %r7, i64 %b, i64 %a)
  ret i64 %r
exit:
  %difference = sub i64 %a, %b
  ret i64 %difference
}

define i64 @count(i64 %n, ptr byval(%pair) %sums) {
  %sum = load i64, ptr %sums
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %again
again:
  %more = add i64 %sum, 2
  store i64 %more, ptr %sums
  %left = sub i64 %n, 1
  %r = musttail call i64 @count(i64 %left, ptr byval(%pair) %sums)
  ret i64 %r
exit:
  ret i64 %sum
}

define i32 @main() {
  %sums = alloca %pair
  store %pair zeroinitializer, ptr %sums
  %swapped = call i64 @rotate(i64 10000001, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 3, i64 10)
  %total = call i64 @count(i64 10000000, ptr byval(%pair) %sums)
  %c1 = icmp ne i64 %swapped, 7
  %c2 = icmp ne i64 %total, 20000000
  %wrong = or i1 %c1, %c2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
