; RUN: opt -S -mtriple=x86_64-linux-gnu -passes=slp-vectorizer -verify-each
; RUN: opt -S -mtriple=aarch64-linux-gnu -passes=slp-vectorizer -verify-each

declare void @may_unwind() memory(none)

; CHECK: @pair
; CHECK: load <2 x double>
; CHECK-NEXT: fadd <2 x double>
; CHECK-NEXT: store <2 x double>
; CHECK-NEXT: ret
define void @pair(ptr noalias %a, ptr %b) {
  %a0 = getelementptr double, ptr %a, i64 0
  %b0 = getelementptr double, ptr %b, i64 0
  %x0 = load double, ptr %a0
  %y0 = fadd double %x0, 1.0
  store double %y0, ptr %b0
  %a1 = getelementptr double, ptr %a, i64 1
  %b1 = getelementptr double, ptr %b, i64 1
  %x1 = load double, ptr %a1
  %y1 = fadd double %x1, 2.0
  store double %y1, ptr %b1
  ret void
}

; CHECK: @may_overlap
; CHECK-NOT: load <2 x double>
define void @may_overlap(ptr %a, ptr %b) {
  %a0 = getelementptr double, ptr %a, i64 0
  %b0 = getelementptr double, ptr %b, i64 0
  %x0 = load double, ptr %a0
  %y0 = fadd double %x0, 1.0
  store double %y0, ptr %b0
  %a1 = getelementptr double, ptr %a, i64 1
  %b1 = getelementptr double, ptr %b, i64 1
  %x1 = load double, ptr %a1
  %y1 = fadd double %x1, 2.0
  store double %y1, ptr %b1
  ret void
}

; CHECK: @may_leave
; CHECK-NOT: x double>
define void @may_leave(ptr noalias %a, ptr %b) {
  %a0 = getelementptr double, ptr %a, i64 0
  %b0 = getelementptr double, ptr %b, i64 0
  %x0 = load double, ptr %a0
  %y0 = fadd double %x0, 1.0
  store double %y0, ptr %b0
  call void @may_unwind()
  %a1 = getelementptr double, ptr %a, i64 1
  %b1 = getelementptr double, ptr %b, i64 1
  %x1 = load double, ptr %a1
  %y1 = fadd double %x1, 2.0
  store double %y1, ptr %b1
  ret void
}

; CHECK: @volatile
; CHECK-NOT: x double>
define void @volatile(ptr noalias %a, ptr %b) {
  %a0 = getelementptr double, ptr %a, i64 0
  %b0 = getelementptr double, ptr %b, i64 0
  %x0 = load double, ptr %a0
  %y0 = fadd double %x0, 1.0
  store volatile double %y0, ptr %b0
  %a1 = getelementptr double, ptr %a, i64 1
  %b1 = getelementptr double, ptr %b, i64 1
  %x1 = load double, ptr %a1
  %y1 = fadd double %x1, 2.0
  store volatile double %y1, ptr %b1
  ret void
}

; CHECK: @no_implicit_float
; CHECK-NOT: x double>
define void @no_implicit_float(ptr noalias %a, ptr %b) noimplicitfloat {
  %a0 = getelementptr double, ptr %a, i64 0
  %b0 = getelementptr double, ptr %b, i64 0
  %x0 = load double, ptr %a0
  %y0 = fadd double %x0, 1.0
  store double %y0, ptr %b0
  %a1 = getelementptr double, ptr %a, i64 1
  %b1 = getelementptr double, ptr %b, i64 1
  %x1 = load double, ptr %a1
  %y1 = fadd double %x1, 2.0
  store double %y1, ptr %b1
  ret void
}

; CHECK: @used_later
; CHECK: fadd <2 x double>
; CHECK: extractelement <2 x double>
define double @used_later(ptr noalias %a, ptr %b) {
  %a0 = getelementptr double, ptr %a, i64 0
  %b0 = getelementptr double, ptr %b, i64 0
  %x0 = load double, ptr %a0
  %y0 = fadd double %x0, 1.0
  store double %y0, ptr %b0
  %a1 = getelementptr double, ptr %a, i64 1
  %b1 = getelementptr double, ptr %b, i64 1
  %x1 = load double, ptr %a1
  %y1 = fadd double %x1, 2.0
  store double %y1, ptr %b1
  ret double %y1
}

; CHECK: @constants
; CHECK: store <4 x i32> <i32 0, i32 1, i32 2, i32 3>
define void @constants(ptr %a) {
  %a0 = getelementptr i32, ptr %a, i64 0
  store i32 0, ptr %a0
  %a1 = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %a1
  %a2 = getelementptr i32, ptr %a, i64 2
  store i32 2, ptr %a2
  %a3 = getelementptr i32, ptr %a, i64 3
  store i32 3, ptr %a3
  ret void
}

; CHECK: @ordered_sum
; CHECK-NOT: x float>
define float @ordered_sum(ptr %a) {
  %a0 = getelementptr float, ptr %a, i64 0
  %x0 = load float, ptr %a0
  %a1 = getelementptr float, ptr %a, i64 1
  %x1 = load float, ptr %a1
  %s1 = fadd float %x0, %x1
  %a2 = getelementptr float, ptr %a, i64 2
  %x2 = load float, ptr %a2
  %s2 = fadd float %s1, %x2
  %a3 = getelementptr float, ptr %a, i64 3
  %x3 = load float, ptr %a3
  %s3 = fadd float %s2, %x3
  %a4 = getelementptr float, ptr %a, i64 4
  %x4 = load float, ptr %a4
  %s4 = fadd float %s3, %x4
  %a5 = getelementptr float, ptr %a, i64 5
  %x5 = load float, ptr %a5
  %s5 = fadd float %s4, %x5
  %a6 = getelementptr float, ptr %a, i64 6
  %x6 = load float, ptr %a6
  %s6 = fadd float %s5, %x6
  %a7 = getelementptr float, ptr %a, i64 7
  %x7 = load float, ptr %a7
  %s7 = fadd float %s6, %x7
  ret float %s7
}

; CHECK: @sum
; CHECK: load <8 x i32>
; CHECK-NEXT: @llvm.vector.reduce.add.v8i32
; CHECK-NEXT: ret
define i32 @sum(ptr %a) {
  %a0 = getelementptr i32, ptr %a, i64 0
  %x0 = load i32, ptr %a0
  %a1 = getelementptr i32, ptr %a, i64 1
  %x1 = load i32, ptr %a1
  %s1 = add nsw i32 %x0, %x1
  %a2 = getelementptr i32, ptr %a, i64 2
  %x2 = load i32, ptr %a2
  %s2 = add nsw i32 %s1, %x2
  %a3 = getelementptr i32, ptr %a, i64 3
  %x3 = load i32, ptr %a3
  %s3 = add nsw i32 %s2, %x3
  %a4 = getelementptr i32, ptr %a, i64 4
  %x4 = load i32, ptr %a4
  %s4 = add nsw i32 %s3, %x4
  %a5 = getelementptr i32, ptr %a, i64 5
  %x5 = load i32, ptr %a5
  %s5 = add nsw i32 %s4, %x5
  %a6 = getelementptr i32, ptr %a, i64 6
  %x6 = load i32, ptr %a6
  %s6 = add nsw i32 %s5, %x6
  %a7 = getelementptr i32, ptr %a, i64 7
  %x7 = load i32, ptr %a7
  %s7 = add nsw i32 %s6, %x7
  ret i32 %s7
}
