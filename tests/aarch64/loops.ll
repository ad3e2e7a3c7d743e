; A loop steps a pointer where an indexed address would need an addition, and makes its constants once.
; EXECUTE:
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

@cells = global [8 x { i64, i64 }] zeroinitializer
@last = global ptr null

; CHECK: fill:
; CHECK: #77
; CHECK: .L
; CHECK: stp {{x[0-9]+, x[0-9]+, \[x[0-9]+\], #16}}
define void @fill(ptr %cells, i64 %start, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %index = add i64 %start, %i
  %cell = getelementptr { i64, i64 }, ptr %cells, i64 %index
  %second = getelementptr i8, ptr %cell, i64 8
  store i64 77, ptr %cell
  store i64 %start, ptr %second
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i64 @sum_down() {
entry:
  br label %loop
loop:
  %i = phi i64 [8, %entry], [%below, %loop]
  %sum = phi i64 [0, %entry], [%more, %loop]
  %below = add i64 %i, -1
  %second = getelementptr [8 x { i64, i64 }], ptr @cells, i64 0, i64 %below, i32 1
  %value = load i64, ptr %second
  %weighted = mul i64 %value, %below
  %more = add i64 %sum, %weighted
  %done = icmp eq i64 %below, 0
  br i1 %done, label %exit, label %loop
exit:
  store ptr %second, ptr @last
  ret i64 %more
}

define i32 @main() {
  call void @fill(ptr @cells, i64 2, i64 3)
  %sum = call i64 @sum_down()
  %last = load ptr, ptr @last
  %a = icmp ne ptr %last, getelementptr (i8, ptr @cells, i64 8)
  %b = icmp ne i64 %sum, 18
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
