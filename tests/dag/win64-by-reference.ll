; `win64cc` passes a vector, a `long double` or a `byval` structure as the address of a copy.
; ONLY: x86_64
; LINK: win64-by-reference.c

@pair = global [2 x i64] [i64 10, i64 20]

declare win64cc i64 @in_c(<4 x i32>, x86_fp80, ptr byval([2 x i64]), i64, <4 x i32>)
declare i64 @call_from_c()

define win64cc i64 @in_ir(<4 x i32> %first, x86_fp80 %real, ptr byval([2 x i64]) %pair, i64 %n, <4 x i32> %last) {
  %inner = call win64cc i64 @in_c(<4 x i32> %last, x86_fp80 %real, ptr byval([2 x i64]) %pair, i64 %n, <4 x i32> %first)
  %kept = load i64, ptr %pair
  %sum = add i64 %inner, %kept
  ret i64 %sum
}

define i32 @main() {
  %theirs = call i64 @call_from_c()
  %ours = call win64cc i64 @in_ir(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, x86_fp80 0xK4001A000000000000000,
                                  ptr byval([2 x i64]) @pair, i64 100, <4 x i32> <i32 5, i32 6, i32 7, i32 8>)
  %a = icmp ne i64 %theirs, 141
  %b = icmp ne i64 %ours, 141
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
