; Short comparisons of memory and square roots are inline, and still answer as the library does.
; EXECUTE:
; LINK: -lm
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; CHECK: same:
; CHECK-NOT: memcmp
; CHECK: main:

@text = global [12 x i8] c"abcdefgabcxz"

declare i32 @memcmp(ptr, ptr, i64)
declare double @sqrt(double)
declare ptr @__errno_location()

define i1 @same(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 3)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

define i32 @order(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 4)
  ret i32 %order
}

define double @root(double %x) {
  %root = call double @sqrt(double %x)
  ret double %root
}

define i32 @main() {
  %second = getelementptr i8, ptr @text, i64 7
  %c1 = call i1 @same(ptr @text, ptr %second)
  %differs = call i1 @same(ptr getelementptr (i8, ptr @text, i64 1), ptr getelementptr (i8, ptr @text, i64 8))
  %c2 = xor i1 %differs, true
  %order = call i32 @order(ptr @text, ptr %second)
  %c3 = icmp slt i32 %order, 0
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %three = call double @root(double 9.0)
  %c4 = fcmp oeq double %three, 3.0
  %nan = call double @root(double -1.0)
  %domain = load i32, ptr %errno
  %c5 = icmp eq i32 %domain, 33
  %c12 = and i1 %c1, %c2
  %c34 = and i1 %c3, %c4
  %c14 = and i1 %c12, %c34
  %ok = and i1 %c14, %c5
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
