; Differences of addresses: a table of strings relative to itself, a relative function pointer, and block offsets.
; PRINTS: second
; PRINTS: ond
; GNU ld has no relocation for the distance to an AArch64 function's PLT entry.
; ONLY: x86_64

@first = private unnamed_addr constant [6 x i8] c"first\00"
@second = private unnamed_addr constant [7 x i8] c"second\00"
@table = private unnamed_addr constant [3 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @puts to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
@tail = constant ptr getelementptr (i8, ptr @second, i64 3)
@jump = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@main, %good) to i64),
                                              i64 ptrtoint (ptr blockaddress(@main, %bad) to i64)) to i32)

declare i32 @puts(ptr)

define internal ptr @entry(i64 %index) noinline {
  %place = getelementptr i32, ptr @table, i64 %index
  %distance = load i32, ptr %place
  %address = getelementptr i8, ptr @table, i32 %distance
  ret ptr %address
}

define i32 @main() {
  %text = call ptr @entry(i64 1)
  %print = call ptr @entry(i64 2)
  call i32 %print(ptr %text)
  %tail = load volatile ptr, ptr @tail
  call i32 @puts(ptr %tail)
  %distance = load volatile i32, ptr @jump
  %target = getelementptr i8, ptr blockaddress(@main, %bad), i32 %distance
  indirectbr ptr %target, [label %bad, label %good]
bad:
  ret i32 1
good:
  ret i32 0
}
