; A loop that would wait for a condition gets a branch, unless the condition is marked or is a search.
; EXECUTE:
; RUN: llc -O2 -mtriple=x86_64
; CHECK: descend:
; CHECK-NOT: cmov
; CHECK: marked:
; CHECK: cmov
; CHECK: search:
; CHECK: cmov
; CHECK: widest:
; RUN: llc -O2 -mtriple=x86_64 -stats -filetype=null
; CHECK: 2 x86-cmov-conversion - Number of optimized CMOV-groups

@heap = global [16 x i64] [i64 0, i64 9, i64 7, i64 8, i64 1, i64 2, i64 3, i64 6, i64 0, i64 0, i64 0, i64 0, i64 4, i64 1, i64 5, i64 2]

; Follows the larger child down a heap, and adds up the places.
define i64 @descend(ptr %heap, i64 %size) {
entry:
  br label %loop
loop:
  %at = phi i64 [ 1, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %left = shl i64 %at, 1
  %right = or i64 %left, 1
  %p = getelementptr i64, ptr %heap, i64 %left
  %q = getelementptr i64, ptr %heap, i64 %right
  %a = load i64, ptr %p
  %b = load i64, ptr %q
  %less = icmp slt i64 %a, %b
  %next = select i1 %less, i64 %right, i64 %left
  %more = add i64 %sum, %next
  %inside = icmp ult i64 %next, %size
  br i1 %inside, label %loop, label %done
done:
  ret i64 %more
}

define i64 @marked(ptr %heap, i64 %size) {
entry:
  br label %loop
loop:
  %at = phi i64 [ 1, %entry ], [ %next, %loop ]
  %left = shl i64 %at, 1
  %right = add i64 %left, 3
  %p = getelementptr i64, ptr %heap, i64 %left
  %a = load i64, ptr %p
  %less = icmp slt i64 %a, 5
  %next = select i1 %less, i64 %right, i64 %left, !unpredictable !{}
  %inside = icmp ult i64 %next, %size
  br i1 %inside, label %loop, label %done
done:
  ret i64 %next
}

define ptr @search(ptr %root, i64 %key) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %root, %entry ], [ %child, %loop ]
  %value = load i64, ptr %node
  %less = icmp slt i64 %key, %value
  %left = getelementptr i8, ptr %node, i64 8
  %right = getelementptr i8, ptr %node, i64 16
  %side = select i1 %less, ptr %left, ptr %right
  %child = load ptr, ptr %side
  %end = icmp eq ptr %child, null
  br i1 %end, label %done, label %loop
done:
  ret ptr %node
}

; The inputs of the choice have other bits above them, which its extension must clear.
define i64 @widest(ptr %heap, i64 %low, i64 %high) {
entry:
  br label %loop
loop:
  %at = phi i64 [ 1, %entry ], [ %wide, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %p = getelementptr i64, ptr %heap, i64 %at
  %value = load i64, ptr %p
  %less = icmp slt i64 %value, 8
  %a = trunc i64 %low to i32
  %b = trunc i64 %high to i32
  %next = select i1 %less, i32 %a, i32 %b
  %wide = zext i32 %next to i64
  %more = add i64 %sum, %wide
  %again = icmp ult i64 %more, 20
  br i1 %again, label %loop, label %done
done:
  ret i64 %more
}

define i32 @main() {
  %places = call i64 @descend(ptr @heap, i64 8)
  %sum = call i64 @widest(ptr @heap, i64 u0x500000003, i64 u0x700000002)
  %first = icmp ne i64 %places, 24
  %second = icmp ne i64 %sum, 20
  %wrong = or i1 %first, %second
  %status = zext i1 %wrong to i32
  ret i32 %status
}
