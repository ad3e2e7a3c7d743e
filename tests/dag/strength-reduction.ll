; A counter's multiple is stepped by an addition, also where the counter starts anywhere and the stride is a variable.
; EXECUTE:
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -print-after=isel -filter-print-funcs=column -filetype=null
; CHECK: bb.1:
; CHECK-NOT: MUL
; CHECK: bb.2:

@rows = global [4 x [3 x i32]] [[3 x i32] [i32 1, i32 2, i32 3], [3 x i32] [i32 4, i32 5, i32 6],
                                [3 x i32] [i32 7, i32 8, i32 9], [3 x i32] [i32 10, i32 11, i32 12]]

define i32 @column(ptr %rows, i64 %first, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %by_type = getelementptr [3 x i32], ptr %rows, i64 %i, i64 2
  %index = mul i64 %stride, %i
  %by_stride = getelementptr i32, ptr %rows, i64 %index
  %a = load i32, ptr %by_type
  %b = load i32, ptr %by_stride
  %both = add i32 %a, %b
  %total = add i32 %sum, %both
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define i32 @main() {
  %sum = call i32 @column(ptr @rows, i64 1, i64 3)
  %status = sub i32 %sum, 48
  ret i32 %status
}
