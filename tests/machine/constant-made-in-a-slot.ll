; ONLY: x86_64
; A copy of a constant to a spilled register becomes a store of an immediate, which the allocation checker accepts.
@again = global i8 0

define i32 @main() {
entry:
  br label %spin
spin:
  %start = phi i32 [1234, %entry], [%start, %spin]
  %spins = load volatile i1, ptr @again
  br i1 %spins, label %spin, label %crowded
crowded:
  call void asm sideeffect "", "~{ax},~{bx},~{cx},~{dx},~{si},~{di},~{bp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  br label %count
count:
  %value = phi i32 [%start, %crowded], [5, %count]
  call void asm sideeffect "", "~{ax},~{bx},~{cx},~{dx},~{si},~{di},~{bp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %counts = load volatile i1, ptr @again
  br i1 %counts, label %count, label %end
end:
  %sum = add i32 %value, %start
  %wrong = icmp ne i32 %sum, 2468
  %status = zext i1 %wrong to i32
  ret i32 %status
}
