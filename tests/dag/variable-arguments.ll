; `va_arg` takes integers and floats from their registers and then from the stack; a `musttail` thunk passes them on.

define double @sum(i32 %count, ...) {
entry:
  %list = alloca [32 x i8], align 8
  %copy = alloca [32 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %total, %loop ]
  %integer = va_arg ptr %copy, i64
  %real = va_arg ptr %copy, double
  %factor = sitofp i64 %integer to double
  %product = fmul double %factor, %real
  %total = fadd double %sum, %product
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret double %total
}

define double @thunk(i32 %count, ...) {
  %more = add i32 %count, 1
  %r = musttail call double (i32, ...) @sum(i32 %more, ...)
  ret double %r
}

define i32 @main() {
  %sum = call double (i32, ...) @thunk(i32 9, i64 1, double 0.5, i64 2, double 0.5, i64 3, double 0.5, i64 4, double 0.5,
      i64 5, double 0.5, i64 6, double 0.5, i64 7, double 0.5, i64 8, double 0.5, i64 9, double 2.0, i64 10, double 4.0)
  %wrong = fcmp une double %sum, 76.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
