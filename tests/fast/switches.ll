; Tables, ranges and lone cases at both ends of a type, with phis behind repeated successors.
; PRINTS: 1 2 2 3 5 6 0 0 | 1 2 0 | 1 0 2

@format = private constant [47 x i8] c"%d %d %d %d %d %d %d %d | %d %d %d | %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @word(i64 %value) noinline {
entry:
  switch i64 %value, label %done [
    i64 -9223372036854775808, label %least
    i64 -3, label %range  i64 -2, label %range  i64 -1, label %range
    i64 5000000000, label %a  i64 5000000001, label %b  i64 5000000003, label %a  i64 5000000004, label %c
    i64 5000000006, label %done
    i64 9223372036854775807, label %most
  ]
least: br label %done
range: br label %done
a: br label %done
b: br label %done
c: br label %done
most: br label %done
done:
  %found = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %least ], [ 2, %range ], [ 3, %a ], [ 4, %b ], [ 5, %c ], [ 6, %most ]
  ret i32 %found
}

define i32 @odd(i32 %wide) noinline {
  %value = trunc i32 %wide to i5
  switch i5 %value, label %other [ i5 -16, label %least  i5 15, label %most ]
least: ret i32 1
most: ret i32 2
other: ret i32 0
}

define i32 @wide(i100 %value) noinline {
  switch i100 %value, label %other [ i100 -1, label %ones  i100 18446744073709551616, label %high ]
ones: ret i32 1
high: ret i32 2
other: ret i32 0
}

define i32 @main() {
  %a = call i32 @word(i64 -9223372036854775808)
  %b = call i32 @word(i64 -3)
  %c = call i32 @word(i64 -1)
  %d = call i32 @word(i64 5000000003)
  %e = call i32 @word(i64 5000000004)
  %f = call i32 @word(i64 9223372036854775807)
  %g = call i32 @word(i64 5000000002)
  %h = call i32 @word(i64 705032704)
  %i = call i32 @odd(i32 48)
  %j = call i32 @odd(i32 -17)
  %k = call i32 @odd(i32 0)
  %l = call i32 @wide(i100 -1)
  %m = call i32 @wide(i100 18446744073709551615)
  %n = call i32 @wide(i100 18446744073709551616)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h,
                              i32 %i, i32 %j, i32 %k, i32 %l, i32 %m, i32 %n)
  ret i32 0
}
