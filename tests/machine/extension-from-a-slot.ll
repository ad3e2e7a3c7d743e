; A zero extension with a spill slot folded into it has a reload's opcode. It is no copy of the register that was just
; spilled, whose upper bits are set. The wide values are there to take the callee-saved registers.
@word = global i64 -9223090801691545539
@small = global i200 10
@large = global i200 614842166552952526671368989880508779709796383432313357462298
@amount = global i16 4
@extended = global i32 0
@sink = global [4 x i64] zeroinitializer, align 16

define i64 @crowded(i64 %a, i64 %b, i64 %size, ptr %bytes) noinline {
entry:
  %word = load volatile i64, ptr @word
  %small = load volatile i200, ptr @small
  %low = trunc i200 %small to i64
  %large = load volatile i200, ptr @large
  %sum = add i200 %large, %small
  %other = shl i64 %word, poison
  %common = and i200 %large, %small
  %amount = load volatile i16, ptr @amount
  %narrow = lshr i16 -32767, %amount
  br i1 true, label %side, label %join
side:
  br label %join
join:
  %x = phi i64 [%a, %entry], [%other, %side]
  %y = phi i64 [%b, %entry], [%other, %side]
  %wide = zext i16 %narrow to i32
  store i32 %wide, ptr @extended
  call void @llvm.memset.p0.i64(ptr %bytes, i8 9, i64 %size, i1 false)
  %is_odd_one = icmp eq i200 %common, -21778071482940061661655974875633165533184
  %chosen = select i1 %is_odd_one, i64 %y, i64 -9223372036854775807
  %grew = icmp sgt i200 %sum, %large
  %least = select i1 %grew, i200 %large, i200 %sum
  store i200 %least, ptr @sink
  store i64 %chosen, ptr @sink
  store i64 %x, ptr @sink
  store i64 %other, ptr @sink
  store i16 %narrow, ptr @sink
  store i64 %word, ptr @sink
  ret i64 %low
}

define i32 @main() {
  call i64 @crowded(i64 32767, i64 1, i64 1, ptr @sink)
  %found = load i32, ptr @extended
  %wrong = icmp ne i32 %found, 2048
  %status = zext i1 %wrong to i32
  ret i32 %status
}
