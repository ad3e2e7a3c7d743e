; An access that claims more alignment than its global has may never run. The program must link all the same.
; EXECUTE:

@packed = internal global [32 x i8] zeroinitializer, align 8
@never = internal global i8 0

define i32 @main() {
  %flag = load volatile i8, ptr @never
  %runs = icmp ne i8 %flag, 0
  br i1 %runs, label %wrong, label %end
wrong:
  store i64 0, ptr getelementptr (i8, ptr @packed, i64 21), align 8
  %word = load i32, ptr getelementptr (i8, ptr @packed, i64 2), align 4
  ret i32 %word
end:
  ret i32 0
}
