; FAIL: llc -filetype=obj
; CHECK: in @sum: a constant expression is not an address plus a number

@a = global i32 0
@b = global i32 0
@sum = global i64 add (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))
