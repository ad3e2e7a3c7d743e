; The words of !func_sanitize lie just below the entry, which keeps its alignment.

define i32 @signed() align 64 !func_sanitize !0 {
  ret i32 9
}

define i32 @main() {
  %below = getelementptr i8, ptr @signed, i64 -8
  %words = load volatile i64, ptr %below, align 4
  %slot = alloca ptr
  store volatile ptr @signed, ptr %slot
  %address = load volatile i64, ptr %slot
  %low = and i64 %address, 63
  %nine = call i32 @signed()
  %a = icmp ne i64 %words, u0x12345678C105CAFE
  %b = icmp ne i64 %low, 0
  %c = icmp ne i32 %nine, 9
  %ab = or i1 %a, %b
  %wrong = or i1 %ab, %c
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{i32 -1056584962, i32 305419896}
