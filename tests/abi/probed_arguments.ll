; The loop that probes a large frame takes no register that holds an argument.

define preserve_nonecc i64 @sum([12 x i64] %words) noinline "probe-stack"="inline-asm" {
  %large = alloca [9000 x i64]
  store volatile i64 0, ptr %large
  %eleventh = extractvalue [12 x i64] %words, 10
  %twelfth = extractvalue [12 x i64] %words, 11
  %sum = add i64 %eleventh, %twelfth
  ret i64 %sum
}

define i32 @main() {
  %sum = call preserve_nonecc i64 @sum([12 x i64] [i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 30, i64 12])
  %is_wrong = icmp ne i64 %sum, 42
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
