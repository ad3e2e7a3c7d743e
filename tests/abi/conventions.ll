; Each convention, called from C's with values that must outlive the call.

declare i32 @getpid()

define preserve_mostcc i64 @most(i64 %x) noinline {
  call i32 @getpid()
  %result = add i64 %x, 1
  ret i64 %result
}

define coldcc double @cold(double %x) noinline {
  call i32 @getpid()
  %result = fadd double %x, 1.0
  ret double %result
}

; Arguments of different sizes are in dag/guaranteed-tail-calls.ll, since only x86-64 has them.
define tailcc i64 @ping(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %left) noinline {
  %result = musttail call tailcc i64 @pong(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %left)
  ret i64 %result
}

define tailcc i64 @pong(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %left) noinline {
  %is.done = icmp eq i64 %left, 0
  br i1 %is.done, label %done, label %more
more:
  %fewer = sub i64 %left, 1
  %result = musttail call tailcc i64 @ping(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %fewer)
  ret i64 %result
done:
  ret i64 300
}

define i32 @main(i32 %one) {
  %live = zext i32 %one to i64
  %float = sitofp i32 %one to double
  %two = call preserve_mostcc i64 @most(i64 %live)
  %two.float = call coldcc double @cold(double %float)
  %hundreds = call tailcc i64 @ping(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1000000)
  %three.float = fadd double %float, %two.float
  %three = fptosi double %three.float to i64
  %five = add i64 %two, %three
  %six = add i64 %five, %live
  %sum = add i64 %six, %hundreds
  %wrong = icmp ne i64 %sum, 306
  %status = zext i1 %wrong to i32
  ret i32 %status
}
