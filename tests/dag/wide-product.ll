; A word that is widened outside a loop still makes a product of two words inside it.
; RUN: llc -O2 -mtriple=x86_64
; CHECK-NOT: imul
; CHECK: mulq
; CHECK-NOT: imul

define void @scale(ptr %words, i64 %count, i64 %factor) {
entry:
  %wide = zext i64 %factor to i128
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i128, ptr %words, i64 %index
  %word = load i64, ptr %place
  %other = zext i64 %word to i128
  %product = mul i128 %other, %wide
  store i128 %product, ptr %place
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
