; Aggregates with too many leaves for registers live in memory: as arguments, results, phis and selects.

%big = type { [20 x i32], i1, double }

define %big @bump(%big %x, i32 %by) {
  %old = extractvalue %big %x, 0, 19
  %new = add i32 %old, %by
  %y = insertvalue %big %x, i32 %new, 0, 19
  ret %big %y
}

define i32 @main() {
entry:
  %half = insertvalue %big zeroinitializer, double 0.5, 2
  %first = insertvalue %big %half, i1 true, 1
  br label %loop

; The two phis change places on each trip.
loop:
  %a = phi %big [ %first, %entry ], [ %b, %loop ]
  %b = phi %big [ zeroinitializer, %entry ], [ %bumped, %loop ]
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %bumped = call %big @bump(%big %a, i32 %i)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 6
  br i1 %done, label %exit, label %loop

exit:
  %flag = extractvalue %big %a, 1
  %chosen = select i1 %flag, %big %bumped, %big %b
  %slot = alloca %big
  store %big %chosen, ptr %slot
  %copy = load %big, ptr %slot
  %numbers = extractvalue %big %copy, 0
  %odd = extractvalue [20 x i32] %numbers, 19
  %even = extractvalue %big %b, 0, 19
  %before = extractvalue %big %a, 0, 19
  %real = extractvalue %big %copy, 2
  %c1 = icmp eq i32 %odd, 9
  %c2 = icmp eq i32 %even, 6
  %c3 = icmp eq i32 %before, 4
  %c4 = fcmp oeq double %real, 0.5
  %c12 = and i1 %c1, %c2
  %c34 = and i1 %c3, %c4
  %ok = and i1 %c12, %c34
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
