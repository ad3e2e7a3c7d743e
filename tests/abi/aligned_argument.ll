; An over-aligned stack argument is aligned, also after the stack pointer has moved.
; ONLY: x86_64

%Wide = type { [9 x i64] }
@source = global %Wide zeroinitializer, align 64

define i64 @misalignment(ptr byval(%Wide) align 64 %wide) noinline {
  %cell = alloca ptr
  store volatile ptr %wide, ptr %cell
  %place = load volatile ptr, ptr %cell
  %address = ptrtoint ptr %place to i64
  %low = and i64 %address, 63
  ret i64 %low
}

define i32 @main() {
entry:
  br label %loop

loop:
  %size = phi i64 [ 1, %entry ], [ %next, %again ]
  %bytes = alloca i8, i64 %size
  store volatile i8 7, ptr %bytes
  %low = call i64 @misalignment(ptr byval(%Wide) align 64 @source)
  %kept = load volatile i8, ptr %bytes
  %deeper = call i64 @without_alloca()
  %both = or i64 %low, %deeper
  %is_aligned = icmp eq i64 %both, 0
  %is_kept = icmp eq i8 %kept, 7
  %is_right = and i1 %is_aligned, %is_kept
  br i1 %is_right, label %again, label %wrong

again:
  %next = add i64 %size, 15
  %goes_on = icmp ult i64 %next, 200
  br i1 %goes_on, label %loop, label %right

right:
  ret i32 0

wrong:
  ret i32 1
}

define i64 @without_alloca() noinline {
  %low = call i64 @misalignment(ptr byval(%Wide) align 64 @source)
  %same = freeze i64 %low
  ret i64 %same
}
