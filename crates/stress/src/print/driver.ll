
; Runs the cases, from the index in its argument if it has one. It prints a line for each, and stops at the first wrong one.
@right = internal constant [4 x i8] c"ok\0A\00"
@wrong = internal constant [32 x i8] c"byte %d is %02x instead of %.2s\00"
@digits = internal constant [16 x i8] c"0123456789abcdef"

declare i32 @alarm(i32)
declare i32 @atoi(ptr)
declare i32 @dprintf(i32, ptr, ...)

define i32 @main(i32 %count, ptr %arguments) {
entry:
  %has_argument = icmp sgt i32 %count, 1
  br i1 %has_argument, label %parse, label %next_case
parse:
  %second = getelementptr ptr, ptr %arguments, i64 1
  %text = load ptr, ptr %second
  %first = call i32 @atoi(ptr %text)
  br label %next_case
next_case:
  %index = phi i32 [0, %entry], [%first, %parse], [%following, %passed]
  %case = getelementptr %case, ptr @cases, i32 %index
  %run = load ptr, ptr %case
  %is_last = icmp eq ptr %run, null
  br i1 %is_last, label %done, label %start
start:
  call i32 @alarm(i32 10)
  call void @llvm.memcpy.p0.p0.i64(ptr @memory, ptr @table, i64 256, i1 false)
  call void @llvm.memset.p0.i64(ptr @results, i8 165, i64 8192, i1 false)
  call void %run()
  %field = getelementptr ptr, ptr %case, i64 1
  %expected = load ptr, ptr %field
  br label %next_digit
next_digit:
  %at = phi i32 [0, %start], [%after, %compare]
  %place = getelementptr i8, ptr %expected, i32 %at
  %wanted = load i8, ptr %place
  %is_end = icmp eq i8 %wanted, 0
  br i1 %is_end, label %passed, label %compare
compare:
  %offset = lshr i32 %at, 1
  %source = getelementptr i8, ptr @results, i32 %offset
  %byte = load i8, ptr %source
  %wide = zext i8 %byte to i32
  %is_low = trunc i32 %at to i1
  %shift = select i1 %is_low, i32 0, i32 4
  %shifted = lshr i32 %wide, %shift
  %nibble = and i32 %shifted, 15
  %spelling = getelementptr i8, ptr @digits, i32 %nibble
  %found = load i8, ptr %spelling
  %is_same = icmp eq i8 %found, %wanted
  %is_open = icmp eq i8 %wanted, 63
  %is_right = or i1 %is_same, %is_open
  %after = add i32 %at, 1
  br i1 %is_right, label %next_digit, label %failed
passed:
  call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @right)
  %following = add i32 %index, 1
  br label %next_case
failed:
  %pair = getelementptr i16, ptr %expected, i32 %offset
  call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @wrong, i32 %offset, i32 %wide, ptr %pair)
  ret i32 1
done:
  ret i32 0
}
