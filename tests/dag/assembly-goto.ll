; The outputs of `asm goto` hold on every edge, also as inputs of phis.
; ONLY: x86_64
; EXECUTE: -mtriple=x86_64-linux-gnu
; PRINTS: 105 6 -4

@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @sort(i32 %x) {
entry:
  %y = callbr i32 asm "lea 5(${1:q}), $0; test $1, $1; jz ${2:l}; js ${3:l}", "=&{ax},r,!i,!i,~{flags}"(i32 %x)
      to label %positive [label %zero, label %exit]
positive:
  br label %exit
zero:
  %more = add i32 %y, 100
  br label %exit
exit:
  %r = phi i32 [ %y, %positive ], [ %more, %zero ], [ %y, %entry ]
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @sort(i32 0)
  %b = call i32 @sort(i32 1)
  %c = call i32 @sort(i32 -9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
