; A sibling call that passes a 256-bit vector leaves the stack pointer where it was at entry.
; NEEDS-CPU: avx2

@cell = global i32 0

define i32 @last_lane(<8 x i32> %vector) "target-features"="+avx2" {
  %lane = extractelement <8 x i32> %vector, i32 7
  ret i32 %lane
}

define void @touch() {
  store volatile i32 1, ptr @cell
  ret void
}

define i32 @with_frame(<8 x i32> %vector) "target-features"="+avx2" {
  call void @touch()
  %lane = tail call i32 @last_lane(<8 x i32> %vector)
  ret i32 %lane
}

define i32 @main() "target-features"="+avx2" {
  %lane = call i32 @with_frame(<8 x i32> splat (i32 9))
  %status = sub i32 %lane, 9
  ret i32 %status
}
