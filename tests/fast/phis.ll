; Phis that read each other change at once, whether they live in registers or in the frame.
; PRINTS: 3 1 2 7.0 5.0 12 11

@format = private constant [31 x i8] c"%ld %ld %ld %.1f %.1f %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main(i32 %one) {
entry:
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i64 [ 1, %entry ], [ %b, %loop ]
  %b = phi i64 [ 2, %entry ], [ %c, %loop ]
  %c = phi i64 [ 3, %entry ], [ %a, %loop ]
  %x = phi double [ 5.0, %entry ], [ %y, %loop ]
  %y = phi double [ 7.0, %entry ], [ %x, %loop ]
  %p = phi [3 x i64] [ [i64 0, i64 0, i64 11], %entry ], [ %q, %loop ]
  %q = phi [3 x i64] [ [i64 0, i64 0, i64 12], %entry ], [ %p, %loop ]
  %next = add i32 %round, %one
  %again = icmp ult i32 %next, 6
  br i1 %again, label %loop, label %done
done:
  %last.p = extractvalue [3 x i64] %p, 2
  %last.q = extractvalue [3 x i64] %q, 2
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, double %x, double %y, i64 %last.p, i64 %last.q)
  ret i32 0
}
