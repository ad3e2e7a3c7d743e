; A short vector or a `half` on the stack takes only its own slot, though its register is larger.

define void @touch(ptr %cell) {
  ret void
}

define i16 @short_vector([8 x double], <4 x i16> %vector) {
  %lane = extractelement <4 x i16> %vector, i32 3
  ret i16 %lane
}

define i16 @halves([8 x double], i64, i64, i64, i64, i64, i64, i64, i64, i64, [4 x half] %block) {
  %last = extractvalue [4 x half] %block, 3
  %bits = bitcast half %last to i16
  ret i16 %bits
}

; In both callers, the local is right above the outgoing arguments.
define i64 @pass_vector(i16 %lane) {
  %cell = alloca i64
  store i64 -1, ptr %cell
  call void @touch(ptr %cell)
  %vector = insertelement <4 x i16> zeroinitializer, i16 %lane, i32 3
  %back = call i16 @short_vector([8 x double] zeroinitializer, <4 x i16> %vector)
  %kept = load i64, ptr %cell
  %wide = zext i16 %back to i64
  %sum = add i64 %kept, %wide
  ret i64 %sum
}

define i64 @pass_halves() {
  %cell = alloca i64
  store i64 -1, ptr %cell
  call void @touch(ptr %cell)
  %back = call i16 @halves([8 x double] zeroinitializer, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0,
                           [4 x half] [half 0.0, half 0.0, half 0.0, half 0xH0009])
  %kept = load i64, ptr %cell
  %wide = zext i16 %back to i64
  %sum = add i64 %kept, %wide
  ret i64 %sum
}

define i32 @main() {
  %six = call i64 @pass_vector(i16 7)
  %eight = call i64 @pass_halves()
  %a = icmp ne i64 %six, 6
  %b = icmp ne i64 %eight, 8
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
