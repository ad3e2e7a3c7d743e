; Large variables lie after all others, and are reached wherever they are.
; ONLY: x86_64
; EXECUTE:
; EXECUTE: -code-model=medium -large-data-threshold=16
; RUN: llc -mtriple=x86_64-linux-gnu -relocation-model=pic
; CHECK: movabsq $beyond@GOTOFF
; RUN: llc -mtriple=x86_64-linux-gnu
; CHECK: movabsq $beyond,
; CHECK: .section .lbss,"awl",@nobits
; CHECK: .section .ldata,"awl",@progbits
; CHECK: .section .lrodata,"al",@progbits
; CHECK: .section .bss
; CHECK: table:
; RUN: llc -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=16
; CHECK: .section .lbss,"awl",@nobits
; CHECK-NOT: .section
; CHECK: table:
; FAIL: llc -mtriple=aarch64-linux-gnu -code-model=medium
; CHECK: only x86-64 has a medium code model

@huge = dso_local global [2200000000 x i8] zeroinitializer, code_model "large"
@beyond = internal global i32 0, code_model "large"
@also = dso_local alias i32, ptr @beyond
@filled = dso_local global i32 5, code_model "large"
@text = private unnamed_addr constant [3 x i8] c"ab\00", code_model "large"
@table = dso_local global [17 x i8] zeroinitializer
@near = dso_local global i32 0

define i32 @main() {
  store volatile i8 1, ptr getelementptr (i8, ptr @huge, i64 2199999999)
  store volatile i32 2, ptr @beyond
  store volatile i32 3, ptr @near
  store volatile i8 4, ptr @table
  %two = load volatile i32, ptr @also
  %five = load volatile i32, ptr @filled
  %letter = load volatile i8, ptr getelementptr (i8, ptr @text, i64 1)
  %code = zext i8 %letter to i32
  %seven = add i32 %two, %five
  %sum = add i32 %seven, %code
  %status = sub i32 %sum, 105
  ret i32 %status
}
