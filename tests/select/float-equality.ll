; Equality of floats takes two flags, in a branch, a boolean and a select. Each function sets one bit for each form.

define i64 @equal(double %a, double %b) noinline {
  %c = fcmp oeq double %a, %b
  %bit = zext i1 %c to i64
  %chosen = select i1 %c, i64 2, i64 0
  %real = select i1 %c, double 4.0, double 0.0
  %whole = fptosi double %real to i64
  %low = or i64 %bit, %chosen
  %all = or i64 %low, %whole
  br i1 %c, label %yes, label %no
yes:
  %more = or i64 %all, 8
  ret i64 %more
no:
  ret i64 %all
}

define i64 @unequal(float %a, float %b) noinline {
  %c = fcmp une float %a, %b
  %bit = zext i1 %c to i64
  %chosen = select i1 %c, i64 2, i64 0
  %real = select i1 %c, double 4.0, double 0.0
  %whole = fptosi double %real to i64
  %low = or i64 %bit, %chosen
  %all = or i64 %low, %whole
  br i1 %c, label %yes, label %no
yes:
  %more = or i64 %all, 8
  ret i64 %more
no:
  ret i64 %all
}

define i32 @main() {
  %1 = call i64 @equal(double 1.0, double 1.0)
  call void @expect(i64 %1, i64 15)
  %2 = call i64 @equal(double 1.0, double 2.0)
  call void @expect(i64 %2, i64 0)
  %3 = call i64 @equal(double 0x7FF8000000000000, double 0x7FF8000000000000)
  call void @expect(i64 %3, i64 0)
  %4 = call i64 @unequal(float 1.0, float 1.0)
  call void @expect(i64 %4, i64 0)
  %5 = call i64 @unequal(float 1.0, float 2.0)
  call void @expect(i64 %5, i64 15)
  %6 = call i64 @unequal(float 0x7FF8000000000000, float 1.0)
  call void @expect(i64 %6, i64 15)
  ret i32 0
}

define internal void @expect(i64 %got, i64 %wanted) noinline {
  %same = icmp eq i64 %got, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call i32 (ptr, ...) @printf(ptr @message, i64 %got, i64 %wanted)
  call void @exit(i32 1)
  unreachable
}

@message = private constant [21 x i8] c"got %lx, wanted %lx\0A\00"
declare i32 @printf(ptr, ...)
declare void @exit(i32)
